"""What is known of one witness: its batches, and what came of them. No I/O."""

from collections import defaultdict
from dataclasses import dataclass, field
from uuid import UUID

from onrecord.witness import (
    AgoraAnswer,
    AgoraExchange,
    Asked,
    BatchedQuestion,
    Conversation,
    Testimony,
    Timestamp,
    Unanswered,
    Unheard,
    WitnessBatch,
    WitnessQuestion,
)
from onrecord.witness.examination._events import Enrolment, InboxMessage

# Agora accepts a clock that is five minutes out, and an encrypted DM is dated in whole seconds.
_CLOCK_SLACK = 301
_REFUSALS = ("refusal", "api_refusal")


def seconds_between(start: Timestamp, end: Timestamp) -> float:
    return end.seconds - start.seconds + (end.nanoseconds - start.nanoseconds) / 1e9


@dataclass(slots=True)
class Delivery:
    """A batch on its way out as DMs.

    `moved_at` is our time of the latest progress, and `sent_at` the date of the latest part.
    """

    parts: tuple[UUID, ...]
    moved_at: Timestamp
    sent_at: Timestamp
    sent: int = 0
    by_server_clock: bool = False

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

    def precedes(self, message: InboxMessage) -> bool:
        if self.by_server_clock and not message.encrypted:
            return self.sent_at <= message.sent_at
        return seconds_between(self.sent_at, message.sent_at) >= -_CLOCK_SLACK

    def in_time(self, message: InboxMessage, wait: float) -> bool:
        return (
            seconds_between(self.sent_at, message.sent_at) <= wait
            or seconds_between(self.moved_at, message.received_at) <= wait
        )


@dataclass(slots=True)
class BatchState:
    """A witness's questions of one round. It is settled by one of the last three fields."""

    round: int
    questions: list[BatchedQuestion] = field(default_factory=list)
    delivery: Delivery | None = None
    message_index: int | None = None
    answer: UUID | None = None
    why: Unheard | None = None

    @property
    def as_sent(self) -> WitnessBatch:
        return WitnessBatch(round=self.round, questions=self.questions)

    @property
    def settled(self) -> bool:
        return not (self.message_index is None and self.answer is None and self.why is None)

    @property
    def begun(self) -> bool:
        return self.settled or self.delivery is not None

    @property
    def is_exchange(self) -> bool:
        return self.settled and self.delivery is not None and self.delivery.complete


class WitnessState:
    """One witness's batches by round, with the conversation of a model or the DMs of an agent."""

    def __init__(self, enrolment: Enrolment) -> None:
        self.enrolment = enrolment
        self.batches: dict[int, BatchState] = {}
        self.replies: Conversation | None = None
        self._mail: dict[UUID, InboxMessage] = {}
        self._could_follow: dict[UUID, list[BatchState]] = {}

    @property
    def conversation(self) -> Conversation | None:
        return self.enrolment.prompt if self.replies is None else self.replies

    @property
    def withdrawn(self) -> bool:
        return any(batch.why and batch.why.reason in _REFUSALS for batch in self.batches.values())

    @property
    def has_spoken(self) -> bool:
        """Whether the record now depends on who the witness is, and on its prompt."""
        return self.replies is not None or any(batch.delivery for batch in self.batches.values())

    def receive(self, message: InboxMessage) -> None:
        # Dates can be off, but a message that we already held cannot answer a later batch.
        if message.id not in self._could_follow:
            self._could_follow[message.id] = [
                batch
                for _, batch in sorted(self.batches.items(), reverse=True)
                if batch.delivery and batch.delivery.sent >= len(batch.delivery.parts) - 1
            ]
        self._mail[message.id] = message

    def mail(self) -> defaultdict[int, list[InboxMessage]]:
        """The witness's DMs under the round of the batch that each follows, oldest first."""
        by_round = defaultdict(list)
        for message in sorted(self._mail.values(), key=lambda message: message.sent_at):
            if message.direct and (batch := self._followed_by(message)):
                by_round[batch.round].append(message)
        return by_round

    def _followed_by(self, message: InboxMessage) -> BatchState | None:
        for batch in self._could_follow[message.id]:
            assert batch.delivery
            if batch.delivery.complete and batch.delivery.precedes(message):
                return batch
            if not batch.delivery.complete and not batch.settled:
                break  # Undecided until the server says when the last part arrived.
        return None

    def testimony(self) -> Testimony:
        unanswered = [
            Unanswered(
                seat=asked.seat,
                round=batch.round,
                question=asked.question,
                why=batch.why,
                id=asked.id,
            )
            for batch in self.settled_batches()
            if batch.why is not None
            for asked in batch.questions
        ]
        conversation = self.conversation
        record = self._exchanges() if conversation is None else conversation
        return Testimony(witness=self.enrolment.witness, record=record, unanswered=unanswered)

    def pointers(self, round: int) -> list[WitnessQuestion]:
        batch = self.batches.get(round)
        if batch is None or not batch.settled:
            return []
        earlier = [other for other in self.settled_batches() if other.round < round]
        if batch.why is not None:
            first = sum(len(other.questions) for other in earlier if other.why is not None)
            places = [Asked("unanswered", first + n) for n in range(len(batch.questions))]
        else:
            index = batch.message_index
            if index is None:
                index = sum(other.is_exchange for other in earlier)
            places = [Asked("message", index)] * len(batch.questions)
        witness = self.enrolment.witness.id
        return [
            WitnessQuestion(seat=asked.seat, witness=witness, id=asked.id, at=at)
            for asked, at in zip(batch.questions, places, strict=True)
        ]

    def settled_batches(self) -> list[BatchState]:
        return [batch for _, batch in sorted(self.batches.items()) if batch.settled]

    def _exchanges(self) -> tuple[AgoraExchange, ...]:
        mail = self.mail()
        return tuple(
            _exchange(batch, mail[batch.round])
            for batch in self.settled_batches()
            if batch.is_exchange
        )


def _exchange(batch: BatchState, messages: list[InboxMessage]) -> AgoraExchange:
    assert batch.delivery
    said = {
        message.id: AgoraAnswer(
            message=message.id,
            text=message.text,
            sent_at=message.sent_at,
            received_at=message.received_at,
        )
        for message in messages
        if message.text is not None
    }
    answer = None if batch.answer is None else said.pop(batch.answer)
    return AgoraExchange(
        round=batch.round,
        questions=batch.questions,
        sent=batch.delivery.parts,
        sent_at=batch.delivery.sent_at,
        answer=answer,
        late=tuple(said.values()),
    )
