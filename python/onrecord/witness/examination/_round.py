"""Hearing the witnesses of one round, all at once."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Literal

from onrecord._errors import ExaminationError
from onrecord.witness import Unheard, Witness
from onrecord.witness.examination._batch_state import BatchState
from onrecord.witness.examination._events import Blocked, Failed, in_words
from onrecord.witness.examination._hearing import BlockedError, Driver, Hearing, Outcome
from onrecord.witness.examination._inbox import Inbox
from onrecord.witness.examination._journal import Journal
from onrecord.witness.examination._messages._driver import MessagesDriver
from onrecord.witness.examination._outcomes import settle
from onrecord.witness.examination._post import Post
from onrecord.witness.examination._secrets import Secrets
from onrecord.witness.examination._turns import asking, to_send
from onrecord.witness.examination._witness_state import WitnessState

Stage = Literal["hearing", "answered", "unanswered", "queued"]


@dataclass(frozen=True, slots=True)
class HearingStatus:
    """How one witness's hearing stands. It ends as `queued` when its driver raised."""

    witness: str
    round: int
    state: Stage
    detail: str = ""


@asynccontextmanager
async def entered(drivers: Iterable[Driver]) -> AsyncIterator[None]:
    """Enter each of `drivers` that is a context manager, once."""
    async with AsyncExitStack() as stack:
        for driver in {id(driver): driver for driver in drivers}.values():
            if isinstance(driver, AbstractAsyncContextManager):
                await stack.enter_async_context(driver)
        yield


def check_sendable(batch: BatchState, secrets: Secrets) -> None:
    """A key may have been set, or a witness added, since the questions were queued."""
    for asked in batch.questions:
        if not batch.begun and secrets.revealed_by(asked.question):
            raise ExaminationError(f"question {asked.id} names an endpoint or a key: reword it")


@dataclass(frozen=True, slots=True)
class Round:
    """What the hearings of a round share."""

    number: int
    wait: float
    journal: Journal
    inbox: Inbox
    secrets: Secrets
    progress: Callable[[HearingStatus], None] | None

    async def hear(self, witnesses: list[tuple[Witness, Driver]]) -> None:
        async with entered(driver for _, driver in witnesses):
            hearings = [self._hear_one(witness, driver) for witness, driver in witnesses]
            results = await asyncio.gather(*hearings, return_exceptions=True)
        by_problem: dict[str, list[str]] = {}
        for (witness, _), error in zip(witnesses, results, strict=True):
            if isinstance(error, ExaminationError):
                by_problem.setdefault(self.secrets.mask(str(error)), []).append(witness.id)
            elif error is not None:
                raise error
        if by_problem:
            causes = "; ".join(
                f"witness{'es' if len(ids) > 1 else ''} {', '.join(ids)}: {problem}"
                for problem, ids in by_problem.items()
            )
            raise ExaminationError(f"{causes}. Those questions stay queued for round {self.number}")

    async def _hear_one(self, witness: Witness, driver: Driver) -> None:
        def report(detail: str, stage: Stage = "hearing") -> None:
            if self.progress:
                masked = self.secrets.mask(detail)
                self.progress(HearingStatus(witness.id, self.number, stage, masked))

        known = self.journal.state.witnesses[witness.id]
        hearing = self._hearing(witness, known, report)
        report("asking")
        try:
            check_sendable(known.batches[self.number], self.secrets)
            outcome = Unheard("withdrawn") if known.withdrawn else await _outcome(driver, hearing)
            events = settle(hearing, outcome, self.secrets)
        except Exception as error:
            report(str(error), "queued")
            if isinstance(error, BlockedError) and error.why != known.blocked:
                self.journal.record(Blocked(witness.id, error.why))
            raise
        self.journal.record(*events)
        self.journal.publish_testimony(known)
        if isinstance(verdict := events[-1], Failed):
            report(in_words(verdict.why), "unanswered")
        else:
            report("", "answered")

    def _hearing(
        self, witness: Witness, known: WitnessState, report: Callable[[str], None]
    ) -> Hearing:
        batch = known.batches[self.number].as_sent
        if (request := known.request()) is not None:
            return Hearing(witness, batch, self.wait, report, to_send(request, asking(batch)))
        post = Post(known, self.number, self.wait, self.inbox, self.journal.record)
        return Hearing(witness, batch, self.wait, report, post=post)


async def _outcome(driver: Driver, hearing: Hearing) -> Outcome:
    # The wait starts once the witness has its batch, and only these drivers know when that is.
    keeps_time = hearing.post is not None or isinstance(driver, MessagesDriver)
    deadline = asyncio.timeout(None if keeps_time else hearing.wait)
    try:
        async with deadline:
            return await driver.hear(hearing)
    except TimeoutError:
        if not deadline.expired():
            raise
        return Unheard("timed_out")
