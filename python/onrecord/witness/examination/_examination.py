"""Questioning the witnesses of one agenda item."""

import asyncio
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack, contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Literal, Self, cast

from onrecord._errors import ExaminationError
from onrecord.witness import (
    Attachment,
    CouncilSeat,
    Decision,
    Testimony,
    Unheard,
    Witness,
    WitnessQuestion,
)
from onrecord.witness.examination._agora._driver import AgoraDriver
from onrecord.witness.examination._enrolment import enrol
from onrecord.witness.examination._events import Failed, InboxMessage, Question, Queued
from onrecord.witness.examination._folder import Folder
from onrecord.witness.examination._hearing import Driver, Hearing, Inbox, Outcome, Post
from onrecord.witness.examination._journal import Journal
from onrecord.witness.examination._messages_driver import MessagesDriver
from onrecord.witness.examination._outcomes import settle, with_turn
from onrecord.witness.examination._questions import tidy
from onrecord.witness.examination._secrets import Secrets
from onrecord.witness.examination._state import State
from onrecord.witness.examination._witness_state import WitnessState

Stage = Literal["hearing", "answered", "unanswered", "queued"]


@dataclass(frozen=True, slots=True)
class HearingStatus:
    """How one witness's hearing stands. It ends as `queued` when its driver raised."""

    witness: str
    round: int
    state: Stage
    detail: str = ""


class Examination:
    """Queues the seats' questions, hears all witnesses at once, and keeps the record.

    With a `folder`, every event is saved as it happens, and a later examination on that folder
    carries on from there; `close`, or the end of a `with` block, frees the folder. A witness has
    `wait` seconds to answer. `messages` and `agora` replace the default drivers, and `drivers`
    gives single witnesses, by id, their own.
    """

    def __init__(
        self,
        witnesses: Iterable[Witness],
        folder: str | PathLike[str] | None = None,
        *,
        wait: float = 45 * 60,
        messages: Driver | None = None,
        agora: AgoraDriver | None = None,
        drivers: Mapping[str, Driver] | None = None,
    ) -> None:
        if not 0 < wait < math.inf:
            raise ExaminationError("the wait must be a positive number of seconds")
        called = list(witnesses)
        enrolments = enrol(called)
        self._witnesses = {witness.id: witness for witness in called}
        self._secrets = Secrets.of(called)
        self._wait = wait
        self._messages = messages or MessagesDriver()
        self._agora = agora or AgoraDriver()
        self._drivers = dict(drivers or {})
        if unknown := self._drivers.keys() - self._witnesses.keys():
            raise ExaminationError(f"there is no witness {min(unknown)} to give a driver")
        self._state = State()
        self._journal = Journal(self._state, None if folder is None else Folder(Path(folder)))
        self._inbox = Inbox(self._state, self._journal.record)
        self._busy_with: int | None = None
        try:
            self._journal.resume()
            if event := self._state.enrolling(enrolments):
                self._journal.decide(event)
            self._journal.publish()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Free the folder. The record can still be read."""
        self._journal.close()

    def ask(self, round: int, seat: CouncilSeat | str, witness: str, question: str) -> int:
        """Queue a question for `round`, and return its id."""
        asked = Question(round, cast(CouncilSeat, seat), witness, question)
        return self._queue([self._admit(asked)])[0]

    def ask_all(self, questions: Iterable[Question]) -> list[int]:
        """Queue all of `questions` or none, and return their ids.

        One that was asked before keeps its id and is not asked again, so a list can be given
        twice, or grow round by round.
        """
        before: dict[Question, deque[int]] = {}
        for id, question in enumerate(self._state.questions, 1):
            before.setdefault(question, deque()).append(id)
        ids: list[int] = []
        new: list[Question] = []
        for number, question in enumerate(questions, 1):
            try:
                if earlier := before.get(tidy(question)):
                    ids.append(earlier.popleft())
                else:
                    new.append(self._admit(question))
                    ids.append(len(self._state.questions) + len(new))
            except ExaminationError as error:
                raise ExaminationError(f"question {number}: {error}") from None
        self._queue(new)
        return ids

    def _admit(self, question: Question) -> Question:
        question = tidy(question)
        self._state.check_question(question)
        if self._busy_with is not None and question.round <= self._busy_with:
            raise ExaminationError(f"round {self._busy_with} is being heard")
        if self._secrets.revealed_by(question.question):
            raise ExaminationError("the question names a witness's endpoint or key")
        return question

    def _queue(self, questions: list[Question]) -> range:
        first = len(self._state.questions) + 1
        if questions:
            self._journal.decide(Queued(tuple(questions)))
        return range(first, first + len(questions))

    def queued_rounds(self) -> list[int]:
        """The rounds with questions that are neither answered nor given up, in order."""
        return self._state.open_rounds()

    async def hear(
        self, round: int, progress: Callable[[HearingStatus], None] | None = None
    ) -> None:
        """Send each witness its batch of `round`, and wait for them all.

        A witness that fails goes on the record as unanswered. When the fault is the operator's,
        such as a missing key, its questions stay queued, and ExaminationError is raised once
        the other witnesses have been heard.
        """
        with self._working(round):
            witnesses = self._state.to_hear(round)
            drivers = {id(driver): driver for driver in map(self._driver, witnesses)}
            async with AsyncExitStack() as stack:
                for driver in drivers.values():
                    if isinstance(driver, AbstractAsyncContextManager):
                        await stack.enter_async_context(driver)
                hearings = [
                    self._hear_one(witness_state, round, progress) for witness_state in witnesses
                ]
                results = await asyncio.gather(*hearings, return_exceptions=True)
        errors = [result for result in results if result is not None]
        for error in errors:
            if not isinstance(error, ExaminationError):
                raise error
        if errors:
            causes = "; ".join(dict.fromkeys(map(str, errors)))
            raise ExaminationError(f"{causes}. Those questions stay queued for round {round}")

    def _driver(self, witness_state: WitnessState) -> Driver:
        default = self._messages if witness_state.enrolment.agent is None else self._agora
        return self._drivers.get(witness_state.enrolment.witness.id, default)

    async def _hear_one(
        self,
        witness_state: WitnessState,
        round: int,
        progress: Callable[[HearingStatus], None] | None,
    ) -> None:
        witness = self._witnesses[witness_state.enrolment.witness.id]

        def report(detail: str, state: Stage = "hearing") -> None:
            if progress:
                progress(HearingStatus(witness.id, round, state, self._secrets.scrub(detail)))

        batch = witness_state.batches[round].as_sent
        if witness_state.conversation is None:
            post = Post(witness_state, round, self._wait, self._inbox, self._journal.record)
            hearing = Hearing(witness, batch, self._wait, report, post=post)
        else:
            request = with_turn(
                witness_state.conversation, "user", [{"type": "text", "text": batch.render()}]
            )
            hearing = Hearing(witness, batch, self._wait, report, request=request)
        report("asking")
        try:
            event = settle(hearing, await self._outcome(witness_state, hearing))
        except Exception as error:
            report(str(error).removeprefix(f"witness {witness.id}: "), "queued")
            raise
        self._journal.record(event)
        self._journal.publish_testimony(witness_state)
        if isinstance(event, Failed):
            report(_in_words(event.why), "unanswered")
        else:
            report("", "answered")

    async def _outcome(self, witness_state: WitnessState, hearing: Hearing) -> Outcome:
        if witness_state.withdrawn:
            return Unheard("withdrawn")
        # An agent's wait starts when its batch is delivered, so its driver keeps that time.
        deadline = asyncio.timeout(None if hearing.post else self._wait)
        try:
            async with deadline:
                return await self._driver(witness_state).hear(hearing)
        except TimeoutError:
            if not deadline.expired():
                raise
            return Unheard("timed_out")

    async def read_inbox(self) -> None:
        """Put on the record what Agora witnesses have sent since their hearings ended."""
        with self._working(-1):
            if any(d.has_spoken and d.enrolment.agent for d in self._state.witnesses.values()):
                async with self._agora:
                    await self._agora.read_inbox(self._inbox)

    @contextmanager
    def _working(self, round: int) -> Iterator[None]:
        if self._busy_with is not None:
            raise ExaminationError("this examination is already hearing witnesses")
        self._journal.save()
        self._busy_with = round
        try:
            yield
        finally:
            self._busy_with = None
            self._journal.publish()

    def testimonies(self) -> list[Testimony]:
        """Every witness's testimony so far. Queued questions are not in it."""
        return [witness_state.testimony() for witness_state in self._state.witnesses.values()]

    def witness_questions(self, round: int) -> list[WitnessQuestion]:
        """The pointers from `round` into the testimonies, in the order of their ids."""
        return self._state.pointers(round)

    def attachments(self) -> list[Attachment]:
        """The testimonies, as a decision carries them."""
        return self._state.attachments()

    def decision(self) -> Decision:
        """A draft that holds the pointers and attachments, and nothing of the seats' own."""
        return self._state.decision()

    def other_messages(self) -> list[InboxMessage]:
        """What was read from the Council's inbox, and so marked read, but is in no testimony."""
        return self._state.other_messages()


def _in_words(why: Unheard) -> str:
    details = (why.reason, why.detail, why.category, why.explanation)
    return ": ".join(detail for detail in details if isinstance(detail, str))
