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
from onrecord.witness.examination.agora.driver import AgoraDriver
from onrecord.witness.examination.clerk import Clerk
from onrecord.witness.examination.dossier import Dossier
from onrecord.witness.examination.enrolment import enrol
from onrecord.witness.examination.folder import Folder
from onrecord.witness.examination.hearing import Driver, Hearing, Inbox, Outcome, Post
from onrecord.witness.examination.ledger import Ledger
from onrecord.witness.examination.messages_api import MessagesDriver
from onrecord.witness.examination.outcomes import settle, with_turn
from onrecord.witness.examination.privacy import Secrets
from onrecord.witness.examination.questions import tidy
from onrecord.witness.examination.steps import Failed, InboxMessage, Question, Queued

State = Literal["hearing", "answered", "unanswered", "queued"]


@dataclass(frozen=True, slots=True)
class HearingStatus:
    """How one witness's hearing stands. It ends as `queued` when its driver raised."""

    witness: str
    round: int
    state: State
    detail: str = ""


class Examination:
    """Queues the seats' questions, hears all witnesses at once, and keeps the record.

    With a `folder`, every step is saved as it happens, and a later examination on that folder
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
        self._ledger = Ledger()
        self._clerk = Clerk(self._ledger, None if folder is None else Folder(Path(folder)))
        self._inbox = Inbox(self._ledger, self._clerk.record)
        self._busy_with: int | None = None
        try:
            self._clerk.resume()
            if step := self._ledger.enrolling(enrolments):
                self._clerk.decide(step)
            self._clerk.publish()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Free the folder. The record can still be read."""
        self._clerk.close()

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
        for id, question in enumerate(self._ledger.questions, 1):
            before.setdefault(question, deque()).append(id)
        ids: list[int] = []
        new: list[Question] = []
        for number, question in enumerate(questions, 1):
            try:
                if earlier := before.get(tidy(question)):
                    ids.append(earlier.popleft())
                else:
                    new.append(self._admit(question))
                    ids.append(len(self._ledger.questions) + len(new))
            except ExaminationError as error:
                raise ExaminationError(f"question {number}: {error}") from None
        self._queue(new)
        return ids

    def _admit(self, question: Question) -> Question:
        question = tidy(question)
        self._ledger.check_question(question)
        if self._busy_with is not None and question.round <= self._busy_with:
            raise ExaminationError(f"round {self._busy_with} is being heard")
        if self._secrets.revealed_by(question.question):
            raise ExaminationError("the question names a witness's endpoint or key")
        return question

    def _queue(self, questions: list[Question]) -> range:
        first = len(self._ledger.questions) + 1
        if questions:
            self._clerk.decide(Queued(tuple(questions)))
        return range(first, first + len(questions))

    def queued_rounds(self) -> list[int]:
        """The rounds with questions that are neither answered nor given up, in order."""
        return self._ledger.open_rounds()

    async def hear(
        self, round: int, progress: Callable[[HearingStatus], None] | None = None
    ) -> None:
        """Send each witness its batch of `round`, and wait for them all.

        A witness that fails goes on the record as unanswered. When the fault is the operator's,
        such as a missing key, its questions stay queued, and ExaminationError is raised once
        the other witnesses have been heard.
        """
        with self._working(round):
            dossiers = self._ledger.to_hear(round)
            drivers = {id(driver): driver for driver in map(self._driver, dossiers)}
            async with AsyncExitStack() as stack:
                for driver in drivers.values():
                    if isinstance(driver, AbstractAsyncContextManager):
                        await stack.enter_async_context(driver)
                hearings = [self._hear_one(dossier, round, progress) for dossier in dossiers]
                results = await asyncio.gather(*hearings, return_exceptions=True)
        errors = [result for result in results if result is not None]
        for error in errors:
            if not isinstance(error, ExaminationError):
                raise error
        if errors:
            causes = "; ".join(dict.fromkeys(map(str, errors)))
            raise ExaminationError(f"{causes}. Those questions stay queued for round {round}")

    def _driver(self, dossier: Dossier) -> Driver:
        default = self._messages if dossier.enrolment.agent is None else self._agora
        return self._drivers.get(dossier.enrolment.witness.id, default)

    async def _hear_one(
        self, dossier: Dossier, round: int, progress: Callable[[HearingStatus], None] | None
    ) -> None:
        witness = self._witnesses[dossier.enrolment.witness.id]

        def report(detail: str, state: State = "hearing") -> None:
            if progress:
                progress(HearingStatus(witness.id, round, state, self._secrets.scrub(detail)))

        batch = dossier.turns[round].batch
        if dossier.conversation is None:
            post = Post(dossier, round, self._wait, self._inbox, self._clerk.record)
            hearing = Hearing(witness, batch, self._wait, report, post=post)
        else:
            request = with_turn(
                dossier.conversation, "user", [{"type": "text", "text": batch.render()}]
            )
            hearing = Hearing(witness, batch, self._wait, report, request=request)
        report("asking")
        try:
            step = settle(hearing, await self._outcome(dossier, hearing))
        except Exception as error:
            report(str(error).removeprefix(f"witness {witness.id}: "), "queued")
            raise
        self._clerk.record(step)
        self._clerk.publish_testimony(dossier)
        if isinstance(step, Failed):
            report(_in_words(step.why), "unanswered")
        else:
            report("", "answered")

    async def _outcome(self, dossier: Dossier, hearing: Hearing) -> Outcome:
        if dossier.withdrawn:
            return Unheard("withdrawn")
        # An agent's wait starts when its batch is delivered, so its driver keeps that time.
        deadline = asyncio.timeout(None if hearing.post else self._wait)
        try:
            async with deadline:
                return await self._driver(dossier).hear(hearing)
        except TimeoutError:
            if not deadline.expired():
                raise
            return Unheard("timed_out")

    async def read_inbox(self) -> None:
        """Put on the record what Agora witnesses have sent since their hearings ended."""
        with self._working(-1):
            if any(d.has_spoken and d.enrolment.agent for d in self._ledger.dossiers.values()):
                async with self._agora:
                    await self._agora.read_inbox(self._inbox)

    @contextmanager
    def _working(self, round: int) -> Iterator[None]:
        if self._busy_with is not None:
            raise ExaminationError("this examination is already hearing witnesses")
        self._clerk.save()
        self._busy_with = round
        try:
            yield
        finally:
            self._busy_with = None
            self._clerk.publish()

    def testimonies(self) -> list[Testimony]:
        """Every witness's testimony so far. Queued questions are not in it."""
        return [dossier.testimony() for dossier in self._ledger.dossiers.values()]

    def witness_questions(self, round: int) -> list[WitnessQuestion]:
        """The pointers from `round` into the testimonies, in the order of their ids."""
        return self._ledger.pointers(round)

    def attachments(self) -> list[Attachment]:
        """The testimonies, as a decision carries them."""
        return self._ledger.attachments()

    def decision(self) -> Decision:
        """A draft that holds the pointers and attachments, and nothing of the seats' own."""
        return self._ledger.decision()

    def other_messages(self) -> list[InboxMessage]:
        """What was read from the Council's inbox, and so marked read, but is in no testimony."""
        return self._ledger.other_messages()


def _in_words(why: Unheard) -> str:
    details = (why.reason, why.detail, why.category, why.explanation)
    return ": ".join(detail for detail in details if isinstance(detail, str))
