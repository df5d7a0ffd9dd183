"""How far one witness's batch of one round has come. No I/O."""

from dataclasses import dataclass, field
from uuid import UUID

from onrecord.witness import BatchedQuestion, Timestamp, Unheard, WitnessBatch
from onrecord.witness.examination._events import InboxMessage

# Agora accepts a clock that is five minutes out, and an encrypted DM is dated in whole seconds.
_CLOCK_SLACK = 301


def seconds_between(start: Timestamp, end: Timestamp) -> float:
    return end.seconds - start.seconds + (end.nanoseconds - start.nanoseconds) / 1e9


@dataclass(slots=True)
class Delivery:
    """A batch on its way out as DMs.

    `moved_at` is our time of the latest progress, and `sent_at` the date of the latest part.
    `messages_before` counts the inbox messages that we held when only the last part was left.
    """

    parts: tuple[UUID, ...]
    moved_at: Timestamp
    sent_at: Timestamp
    sent: int = 0
    by_server_clock: bool = False
    messages_before: int | None = None

    @property
    def complete(self) -> bool:
        return self.sent == len(self.parts)

    def note_sent(self, sent_at: Timestamp | None, at: Timestamp) -> None:
        # Without the server's word, take our time from before the first attempt: after a retry or
        # a restart, the present could be later than the answer.
        self.sent_at = self.moved_at if sent_at is None else sent_at
        self.by_server_clock = sent_at is not None
        self.moved_at = at
        self.sent += 1

    def precedes(self, message: InboxMessage, position: int) -> bool:
        """Whether `message`, which had `position` others before it, may follow the last part."""
        # Dates can be off, but a message that we already held cannot answer what went out later.
        if self.messages_before is None or position < self.messages_before:
            return False
        if self.by_server_clock and not message.encrypted:
            return self.sent_at <= message.sent_at
        if self.by_server_clock and message.received_at < self.moved_at:
            # It was in hand before the receipt, so its early date is not put down to its clock.
            return self.sent_at.seconds <= message.sent_at.seconds
        return seconds_between(self.sent_at, message.sent_at) >= -_CLOCK_SLACK

    def in_time(self, message: InboxMessage, wait: float) -> bool:
        return (
            seconds_between(self.sent_at, message.sent_at) <= wait
            or seconds_between(self.moved_at, message.received_at) <= wait
        )


@dataclass(slots=True)
class BatchState:
    """A witness's questions of one round. `turn_index`, `answer` or `why` settles it."""

    round: int
    questions: list[BatchedQuestion] = field(default_factory=list)
    delivery: Delivery | None = None
    turn_index: int | None = None
    answer: UUID | None = None
    why: Unheard | None = None
    given_up: bool = False

    @property
    def as_sent(self) -> WitnessBatch:
        return WitnessBatch(round=self.round, questions=self.questions)

    @property
    def ids(self) -> set[int]:
        return {asked.id for asked in self.questions}

    @property
    def settled(self) -> bool:
        return not (self.turn_index is None and self.answer is None and self.why is None)

    @property
    def begun(self) -> bool:
        """Whether its questions can no longer change."""
        return self.settled or self.delivery is not None

    @property
    def delivered(self) -> bool:
        return self.delivery is not None and self.delivery.complete
