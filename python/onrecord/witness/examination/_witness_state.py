"""What is known of one witness, and the testimony that it adds up to. No I/O."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from onrecord.witness import (
    AgoraAnswer,
    AgoraExchange,
    Asked,
    Conversation,
    Testimony,
    Unanswered,
    Unheard,
    WitnessQuestion,
)
from onrecord.witness.examination._batch_state import BatchState
from onrecord.witness.examination._events import Enrolment
from onrecord.witness.examination._mail import Mail, Statement

_REFUSALS = ("refusal", "api_refusal")


class WitnessState:
    """One witness's batches by round, with the turns of a model or the DMs of an agent.

    `turns` follow those of the prompt. `blocked` is why its latest batch could not be put.
    `gaps` stand for questions that were dropped unsent after later ids had gone out.
    """

    def __init__(self, enrolment: Enrolment) -> None:
        self.enrolment = enrolment
        self.batches: dict[int, BatchState] = {}
        self.turns: list[dict[str, Any]] = []
        self.mail = Mail()
        self.blocked: Unheard | None = None
        self.gaps: list[Unanswered] = []

    @property
    def id(self) -> str:
        return self.enrolment.witness.id

    @property
    def withdrawn(self) -> bool:
        return any(batch.why and batch.why.reason in _REFUSALS for batch in self.batches.values())

    @property
    def has_spoken(self) -> bool:
        """Whether the record now depends on who the witness is, and on its prompt."""
        return bool(self.turns) or any(batch.delivery for batch in self.batches.values())

    def in_order(self) -> list[BatchState]:
        return [batch for _, batch in sorted(self.batches.items())]

    def settled_batches(self) -> list[BatchState]:
        return [batch for batch in self.in_order() if batch.settled]

    def request(self) -> dict[str, Any] | None:
        """A model's conversation so far, as a new dict. An agent has none."""
        if self.enrolment.prompt is None:
            return None
        request = self.enrolment.prompt.request
        request["messages"] += self.turns
        return request

    def statements(self) -> defaultdict[int, list[Statement]]:
        return self.mail.by_round(self.in_order())

    def testimony(self) -> Testimony:
        request = self.request()
        record = self.exchanges() if request is None else Conversation(request)
        return Testimony(self.enrolment.witness, record, self._unanswered())

    def exchanges(self) -> list[AgoraExchange]:
        statements = self.statements()
        return [
            _exchange(batch, statements[batch.round])
            for batch in self.settled_batches()
            if batch.delivered or statements[batch.round]
        ]

    def _unanswered(self) -> list[Unanswered]:
        failed = [
            Unanswered(asked.seat, batch.round, asked.question, batch.why, asked.id)
            for batch in self.in_order()
            if batch.why is not None
            for asked in batch.questions
        ]
        return sorted(failed + self.gaps, key=lambda entry: entry.round)

    def pointers(self) -> Iterator[tuple[int, WitnessQuestion]]:
        """The pointer to each question of the testimony, with its round."""
        for index, entry in enumerate(self._unanswered()):
            at = Asked("unanswered", index)
            yield entry.round, WitnessQuestion(entry.seat, self.id, at, entry.id)
        exchanges = {exchange.round: index for index, exchange in enumerate(self.exchanges())}
        opening = len(self.enrolment.prompt.messages) if self.enrolment.prompt else 0
        for batch in self.settled_batches():
            if batch.why is None:
                turn = batch.turn_index
                at = Asked("message", exchanges[batch.round] if turn is None else opening + turn)
                for asked in batch.questions:
                    yield batch.round, WitnessQuestion(asked.seat, self.id, at, asked.id)


def _exchange(batch: BatchState, statements: list[Statement]) -> AgoraExchange:
    assert batch.delivery
    public = [
        message
        for statement in statements
        for message in statement.messages
        if not statement.withheld or message.id == batch.answer
    ]
    said = {
        message.id: AgoraAnswer(message.id, message.text, message.sent_at, message.received_at)
        for message in sorted(public, key=lambda message: message.sent_at)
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
