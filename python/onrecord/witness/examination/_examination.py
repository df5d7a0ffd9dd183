"""Questioning the witnesses of one agenda item."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Self, cast

from onrecord._errors import ExaminationError
from onrecord.witness import (
    Attachment,
    CouncilSeat,
    Decision,
    Testimony,
    Unheard,
    Witness,
    WitnessBatch,
    WitnessQuestion,
)
from onrecord.witness.examination._agora._driver import AgoraDriver
from onrecord.witness.examination._attach import attach
from onrecord.witness.examination._batch_state import BatchState
from onrecord.witness.examination._enrolment import enrol
from onrecord.witness.examination._events import Answered, GaveUp, InboxMessage, Question, Queued
from onrecord.witness.examination._hearing import Driver
from onrecord.witness.examination._inbox import Inbox
from onrecord.witness.examination._journal import Journal
from onrecord.witness.examination._messages._driver import MessagesDriver
from onrecord.witness.examination._post import Post
from onrecord.witness.examination._questions import tidy, witness_id
from onrecord.witness.examination._queue import check_cuts, check_open, recognise, revising
from onrecord.witness.examination._round import HearingStatus, Round, check_sendable
from onrecord.witness.examination._secrets import SecretSources
from onrecord.witness.examination._witness_state import WitnessState

_NOT_HEARD = Unheard("other", "the Council went on without hearing the witness")
_NOT_AWAITED = Unheard("other", "the Council went on without waiting for the answer")


class Examination:
    """Queues the seats' questions, hears all witnesses at once, and keeps the record.

    With a `folder`, every event is saved as it happens, and a later examination on that folder
    carries on from there; `close`, or the end of a `with` block, frees the folder. A witness has
    `wait` seconds to answer. `messages` and `agora` replace the default drivers, and `drivers`
    gives single witnesses, by id, their own. A `dry_run` reads the folder, writes nothing to it,
    and hears nobody.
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
        dry_run: bool = False,
    ) -> None:
        if not 0 < wait < math.inf:
            raise ExaminationError("the wait must be a positive number of seconds")
        self._wait = wait
        self._dry_run = dry_run
        self._messages = messages or MessagesDriver()
        self._agora = agora or AgoraDriver()
        self._drivers = dict(drivers or {})
        agoras = [d for d in (self._agora, *self._drivers.values()) if isinstance(d, AgoraDriver)]
        called = list(witnesses)
        self._secrets = SecretSources(
            called, (key for agora in agoras for key in agora.secret_keys())
        )
        enrolments = enrol(called, self._secrets)
        self._witnesses = {witness.id: witness for witness in called}
        if unknown := self._drivers.keys() - self._witnesses.keys():
            raise ExaminationError(f"there is no witness {min(unknown)} to give a driver")
        self._journal = Journal(None if folder is None else Path(folder), read_only=dry_run)
        self._state = self._journal.state
        self._inbox = Inbox(self._journal, self._secrets)
        self._busy_with: int | None = None
        try:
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
        asked = tidy(Question(round, cast(CouncilSeat, seat), witness, question))
        self._admit(asked)
        return next(self._queue([asked]))

    def ask_all(self, questions: Iterable[Question]) -> list[int]:
        """Queue all of `questions` or none, and return their ids.

        One that was asked before keeps its id and is not asked again, so a list can be given
        twice, or grow round by round.
        """
        listed = recognise(self._state, questions, self._admit)
        new_ids = self._queue([question for id, question in listed if id is None])
        return [id or next(new_ids) for id, _ in listed]

    def revise(
        self, questions: Iterable[Question], file: str, *, skip_rounds: bool = False
    ) -> list[Question]:
        """Make the unsent questions follow the list named `file`, and return those it drops.

        It replaces the unsent questions that came from that list before, and those of the rounds
        that it names. Their ids may change. A round may be left out only with `skip_rounds`.
        """
        with self._working():
            listed = recognise(self._state, questions, self._admit)
            event, dropped = revising(self._state, listed, file, skip_rounds)
            if event.removed or event.added:
                self._journal.decide(event)
        return dropped

    def _admit(self, question: Question) -> None:
        check_open(self._state, question)
        if self._busy_with is not None and question.round <= self._busy_with:
            raise ExaminationError(f"round {self._busy_with} is being heard")
        if self._secrets.read().revealed_by(question.question):
            raise ExaminationError("the question names an endpoint or key of this examination")

    def _queue(self, questions: list[Question]) -> Iterator[int]:
        first = self._state.next_id()
        for id, question in enumerate(questions, first):
            check_cuts(self._state, id, question)
        if questions:
            self._journal.decide(Queued(tuple(questions)))
        return iter(range(first, first + len(questions)))

    def queued_rounds(self) -> list[int]:
        """The rounds with questions that are neither answered nor given up, in order."""
        return self._state.open_rounds()

    def unsent_batches(self) -> list[tuple[str, WitnessBatch]]:
        """Each batch that is still to be sent, with its witness's id, round by round."""
        unsent = [
            (id, batch.as_sent)
            for id, witness in self._state.witnesses.items()
            for batch in witness.batches.values()
            if not (batch.settled or batch.delivered or witness.withdrawn)
        ]
        return sorted(unsent, key=lambda entry: entry[1].round)

    async def check_witness(self, witness: str) -> str:
        """Say how far `witness` is known to be within reach, without asking it anything.

        Raises ExaminationError with whatever would keep its questions queued.
        """
        id = self._state.witness(witness_id(witness)).id
        driver = self._driver(id)
        if not isinstance(driver, MessagesDriver | AgoraDriver):
            return "not checked, because it has a driver of its own"
        try:
            return await driver.check(self._witnesses[id])
        except ExaminationError as error:
            problem = self._secrets.read().mask(str(error))
        raise ExaminationError(problem)

    async def hear(
        self, round: int, progress: Callable[[HearingStatus], None] | None = None
    ) -> None:
        """Send each witness its batch of `round`, and wait for them all.

        A witness that does not answer goes on the record as unanswered. When a batch cannot be
        put to its witness, its questions stay queued, and ExaminationError is raised once the
        other witnesses have been heard.
        """
        with self._working(round):
            due = [(self._witnesses[w.id], self._driver(w.id)) for w in self._state.to_hear(round)]
            if self._dry_run:
                raise ExaminationError("a dry run hears nobody")
            secrets = self._secrets.read()
            await Round(round, self._wait, self._journal, self._inbox, secrets, progress).hear(due)

    def _driver(self, id: str) -> Driver:
        is_agent = self._state.witnesses[id].enrolment.agent is not None
        return self._drivers.get(id, self._agora if is_agent else self._messages)

    def give_up(self, witness: str) -> None:
        """Put the queued questions of `witness` on the record, with what held them up."""
        with self._working():
            known = self._state.witness(witness_id(witness))
            queued = [batch for batch in known.in_order() if not batch.settled]
            for batch in queued:
                check_sendable(batch, self._secrets.read())
            for batch in queued:
                self._journal.decide(self._giving_up(known, batch))

    def _giving_up(self, witness: WitnessState, batch: BatchState) -> Answered | GaveUp:
        post = Post(witness, batch.round, self._wait, self._inbox, self._journal.record)
        if (answer := post.answer()) and answer == post.replies()[0]:
            return Answered(witness.id, batch.round, answer.id)
        if witness.withdrawn:
            why = Unheard("withdrawn")
        elif batch.delivery:
            why = witness.blocked or _NOT_AWAITED
        else:  # What held up an earlier batch's answer says nothing of a batch that never left.
            reached = any(other.given_up and other.delivery for other in witness.batches.values())
            why = _NOT_HEARD if reached or not witness.blocked else witness.blocked
        return GaveUp(witness.id, batch.round, why)

    async def read_inbox(self) -> None:
        """Put on the record what Agora witnesses have sent since their hearings ended."""
        with self._working():
            written_to = any(batch.delivery for batch in self._state.batches())
            if written_to and not (self._state.finished or self._dry_run):
                await self._agora.read_inbox(self._inbox)

    def finish(self) -> None:
        """End the examination for good: it takes no more questions, and reads no more DMs."""
        with self._working():
            self._journal.finish()

    @contextmanager
    def _working(self, round: int = -1) -> Iterator[None]:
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
        return [witness.testimony() for witness in self._state.witnesses.values()]

    def witness_questions(self, round: int) -> list[WitnessQuestion]:
        """The pointers from `round` into the testimonies, in the order of their ids."""
        return self._state.pointers().get(round, [])

    def attachments(self) -> list[Attachment]:
        """The testimonies, as a decision carries them."""
        return self._state.attachments()

    def decision(self) -> Decision:
        """A draft that holds the pointers and attachments, and nothing of the seats' own."""
        return self._state.decision()

    def attach(self, decision: Decision) -> Decision:
        """`decision` with the pointers and attachments in place. No question may be queued."""
        self.check_secrets()
        return attach(self._state, decision)

    def check_secrets(self) -> None:
        """Raise if a testimony holds an endpoint or key that was unknown when it was given."""
        self._state.check_secrets(self._secrets.read())

    def other_messages(self) -> list[InboxMessage]:
        """What was read from the Council's inbox, and so marked read, but is in no testimony."""
        return self._state.other_messages()
