"""The bookkeeping of an examination: which events are allowed, and what they add up to. No I/O."""

from collections.abc import Iterable
from dataclasses import replace
from uuid import UUID

from onrecord._errors import ExaminationError
from onrecord.witness import (
    Attachment,
    BatchedQuestion,
    CouncilRound,
    Decision,
    WitnessQuestion,
    testimony_attachment_name,
)
from onrecord.witness.examination._events import (
    Addressed,
    Answered,
    Enrolled,
    Enrolment,
    Event,
    Failed,
    InboxMessage,
    PartSent,
    Question,
    Queued,
    Received,
    Replied,
)
from onrecord.witness.examination._witness_state import BatchState, Delivery, WitnessState


class State:
    """The state that a sequence of events leads to."""

    def __init__(self) -> None:
        self.witnesses: dict[str, WitnessState] = {}
        self.questions: list[Question] = []
        self.inbox: dict[UUID, InboxMessage] = {}
        self._by_agent: dict[UUID, WitnessState] = {}
        self._latest_round = -1

    def apply(self, event: Event) -> None:
        match event:
            case Enrolled(witnesses):
                self._enrol(witnesses)
            case Queued(questions):
                for question in questions:
                    self._queue(question)
            case Received(messages):
                for message in messages:
                    self.inbox[message.id] = message
                    if message.sender in self._by_agent:
                        self._by_agent[message.sender].receive(message)
            case _:
                self._advance(event)

    def _enrol(self, witnesses: Iterable[Enrolment]) -> None:
        known, self.witnesses, self._by_agent = self.witnesses, {}, {}
        for enrolment in witnesses:
            witness_state = known.get(enrolment.witness.id) or WitnessState(enrolment)
            witness_state.enrolment = enrolment
            self.witnesses[enrolment.witness.id] = witness_state
            if enrolment.agent is not None:
                self._by_agent[enrolment.agent] = witness_state

    def _queue(self, question: Question) -> None:
        batches = self.witnesses[question.witness].batches
        self.questions.append(question)
        batches.setdefault(question.round, BatchState(question.round)).questions.append(
            BatchedQuestion(id=len(self.questions), seat=question.seat, question=question.question)
        )

    def _advance(self, event: Replied | Addressed | PartSent | Answered | Failed) -> None:
        witness_state = self.witnesses[event.witness]
        batch = witness_state.batches[event.round]
        self._latest_round = max(self._latest_round, event.round)
        match event:
            case Replied(conversation=conversation):
                witness_state.replies = conversation
                batch.message_index = len(conversation.messages) - 2
            case Addressed(parts=parts, at=at):
                batch.delivery = Delivery(parts, moved_at=at, sent_at=at)
            case PartSent(sent_at=sent_at, at=at):
                assert batch.delivery
                batch.delivery.note_sent(sent_at, at)
            case Answered(message=message):
                batch.answer = message
            case Failed(why=why):
                batch.why = why

    def enrolling(self, witnesses: tuple[Enrolment, ...]) -> Enrolled | None:
        """The event that makes these the witnesses, or None when they already are."""
        new = {enrolment.witness.id: enrolment for enrolment in witnesses}
        for id, witness_state in self.witnesses.items():
            if id not in new and witness_state.batches:
                raise ExaminationError(
                    f"witness {id} has been asked in this examination, and must stay among its "
                    "witnesses; another agenda item needs another folder"
                )
            if witness_state.has_spoken and new[id] != witness_state.enrolment:
                raise ExaminationError(
                    f"witness {id} has been heard in this examination, so only its endpoint and "
                    "api_key_env may change; put the rest back, or use another folder"
                )
        enrolled = tuple(witness_state.enrolment for witness_state in self.witnesses.values())
        return None if witnesses == enrolled else Enrolled(witnesses)

    def check_question(self, question: Question) -> None:
        witness_state = self.witnesses.get(question.witness)
        if witness_state is None:
            raise ExaminationError(f"there is no witness {question.witness}")
        if witness_state.withdrawn:
            raise ExaminationError(f"witness {question.witness} refused, and is withdrawn")
        self._check_forward(question.round)
        if question.round == self._latest_round:
            batch = witness_state.batches.get(question.round)
            if (batch and batch.begun) or question.round not in self.open_rounds():
                raise ExaminationError(
                    f"round {question.round} has been heard, and rounds only go forward"
                )

    def to_hear(self, round: int) -> list[WitnessState]:
        """The witnesses whose batch of `round` is still open."""
        self._check_forward(round)
        first = min(self.open_rounds(), default=round)
        if first < round:
            raise ExaminationError(f"round {first} still has questions queued: hear it first")
        return [
            witness_state
            for witness_state in self.witnesses.values()
            if round in witness_state.batches and not witness_state.batches[round].settled
        ]

    def _check_forward(self, round: int) -> None:
        if round < self._latest_round:
            raise ExaminationError(
                f"round {round} is before round {self._latest_round}, and rounds only go forward"
            )

    def open_rounds(self) -> list[int]:
        return sorted({batch.round for batch in self._batches() if not batch.settled})

    def _batches(self) -> Iterable[BatchState]:
        return (
            batch
            for witness_state in self.witnesses.values()
            for batch in witness_state.batches.values()
        )

    def receiving(self, messages: Iterable[InboxMessage]) -> Received | None:
        """The event that keeps what is new in `messages`, or None when nothing is."""
        news: dict[UUID, InboxMessage] = {}
        for message in messages:
            held = news.get(message.id) or self.inbox.get(message.id)
            if held is None:
                news[message.id] = message
            elif held.text is None and held.problem != message.problem:
                news[message.id] = replace(message, received_at=held.received_at)
        return Received(tuple(news.values())) if news else None

    def pointers(self, round: int) -> list[WitnessQuestion]:
        found = [
            at for witness_state in self.witnesses.values() for at in witness_state.pointers(round)
        ]
        return sorted(found, key=lambda pointer: pointer.id or 0)

    def attachments(self) -> list[Attachment]:
        return [
            Attachment(
                name=testimony_attachment_name(id),
                note=f"Testimony of {witness_state.enrolment.witness.name}",
                content=witness_state.testimony().to_json(pretty=True),
            )
            for id, witness_state in self.witnesses.items()
        ]

    def decision(self) -> Decision:
        rounds = [
            CouncilRound(
                number=round,
                round_type="independent" if round == 1 else "deliberation",
                witness_questions=self.pointers(round),
            )
            for round in sorted({batch.round for batch in self._batches() if batch.settled})
        ]
        return Decision("DRAFT", "Examination of witnesses", rounds, self.attachments())

    def other_messages(self) -> list[InboxMessage]:
        """Everything that was read from the inbox and is in no testimony."""
        recorded = {
            message.id
            for witness_state in self._by_agent.values()
            for round, messages in witness_state.mail().items()
            if witness_state.batches[round].settled
            for message in messages
            if message.text is not None
        }
        return [message for message in self.inbox.values() if message.id not in recorded]
