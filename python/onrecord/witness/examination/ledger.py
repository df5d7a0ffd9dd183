"""The bookkeeping of an examination: which steps are allowed, and what they add up to. No I/O."""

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
from onrecord.witness.examination.dossier import Dispatch, Dossier, Turn
from onrecord.witness.examination.steps import (
    Addressed,
    Answered,
    Enrolled,
    Enrolment,
    Failed,
    InboxMessage,
    PartSent,
    Question,
    Queued,
    Received,
    Replied,
    Step,
)


class Ledger:
    """The state that a sequence of steps leads to."""

    def __init__(self) -> None:
        self.dossiers: dict[str, Dossier] = {}
        self.questions: list[Question] = []
        self.inbox: dict[UUID, InboxMessage] = {}
        self._by_agent: dict[UUID, Dossier] = {}
        self._latest_round = -1

    def apply(self, step: Step) -> None:
        match step:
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
                self._advance(step)

    def _enrol(self, witnesses: Iterable[Enrolment]) -> None:
        known, self.dossiers, self._by_agent = self.dossiers, {}, {}
        for enrolment in witnesses:
            dossier = known.get(enrolment.witness.id) or Dossier(enrolment)
            dossier.enrolment = enrolment
            self.dossiers[enrolment.witness.id] = dossier
            if enrolment.agent is not None:
                self._by_agent[enrolment.agent] = dossier

    def _queue(self, question: Question) -> None:
        turns = self.dossiers[question.witness].turns
        self.questions.append(question)
        turns.setdefault(question.round, Turn(question.round)).questions.append(
            BatchedQuestion(id=len(self.questions), seat=question.seat, question=question.question)
        )

    def _advance(self, step: Replied | Addressed | PartSent | Answered | Failed) -> None:
        dossier = self.dossiers[step.witness]
        turn = dossier.turns[step.round]
        self._latest_round = max(self._latest_round, step.round)
        match step:
            case Replied(conversation=conversation):
                dossier.replies = conversation
                turn.message_index = len(conversation.messages) - 2
            case Addressed(parts=parts, at=at):
                turn.dispatch = Dispatch(parts, moved_at=at, sent_at=at)
            case PartSent(sent_at=sent_at, at=at):
                assert turn.dispatch
                turn.dispatch.note_sent(sent_at, at)
            case Answered(message=message):
                turn.answer = message
            case Failed(why=why):
                turn.why = why

    def enrolling(self, witnesses: tuple[Enrolment, ...]) -> Enrolled | None:
        """The step that makes these the witnesses, or None when they already are."""
        new = {enrolment.witness.id: enrolment for enrolment in witnesses}
        for id, dossier in self.dossiers.items():
            if id not in new and dossier.turns:
                raise ExaminationError(
                    f"witness {id} has been asked in this examination, and must stay among its "
                    "witnesses; another agenda item needs another folder"
                )
            if dossier.has_spoken and new[id] != dossier.enrolment:
                raise ExaminationError(
                    f"witness {id} has been heard in this examination, so only its endpoint and "
                    "api_key_env may change; put the rest back, or use another folder"
                )
        enrolled = tuple(dossier.enrolment for dossier in self.dossiers.values())
        return None if witnesses == enrolled else Enrolled(witnesses)

    def check_question(self, question: Question) -> None:
        dossier = self.dossiers.get(question.witness)
        if dossier is None:
            raise ExaminationError(f"there is no witness {question.witness}")
        if dossier.withdrawn:
            raise ExaminationError(f"witness {question.witness} refused, and is withdrawn")
        self._check_forward(question.round)
        if question.round == self._latest_round:
            turn = dossier.turns.get(question.round)
            if (turn and turn.begun) or question.round not in self.open_rounds():
                raise ExaminationError(
                    f"round {question.round} has been heard, and rounds only go forward"
                )

    def to_hear(self, round: int) -> list[Dossier]:
        """The witnesses whose batch of `round` is still open."""
        self._check_forward(round)
        first = min(self.open_rounds(), default=round)
        if first < round:
            raise ExaminationError(f"round {first} still has questions queued: hear it first")
        return [
            dossier
            for dossier in self.dossiers.values()
            if round in dossier.turns and not dossier.turns[round].settled
        ]

    def _check_forward(self, round: int) -> None:
        if round < self._latest_round:
            raise ExaminationError(
                f"round {round} is before round {self._latest_round}, and rounds only go forward"
            )

    def open_rounds(self) -> list[int]:
        return sorted({turn.round for turn in self._turns() if not turn.settled})

    def _turns(self) -> Iterable[Turn]:
        return (turn for dossier in self.dossiers.values() for turn in dossier.turns.values())

    def receiving(self, messages: Iterable[InboxMessage]) -> Received | None:
        """The step that keeps what is new in `messages`, or None when nothing is."""
        news: dict[UUID, InboxMessage] = {}
        for message in messages:
            held = news.get(message.id) or self.inbox.get(message.id)
            if held is None:
                news[message.id] = message
            elif held.text is None and held.problem != message.problem:
                news[message.id] = replace(message, received_at=held.received_at)
        return Received(tuple(news.values())) if news else None

    def pointers(self, round: int) -> list[WitnessQuestion]:
        found = [at for dossier in self.dossiers.values() for at in dossier.pointers(round)]
        return sorted(found, key=lambda pointer: pointer.id or 0)

    def attachments(self) -> list[Attachment]:
        return [
            Attachment(
                name=testimony_attachment_name(id),
                note=f"Testimony of {dossier.enrolment.witness.name}",
                content=dossier.testimony().to_json(pretty=True),
            )
            for id, dossier in self.dossiers.items()
        ]

    def decision(self) -> Decision:
        rounds = [
            CouncilRound(
                number=round,
                round_type="independent" if round == 1 else "deliberation",
                witness_questions=self.pointers(round),
            )
            for round in sorted({turn.round for turn in self._turns() if turn.settled})
        ]
        return Decision("DRAFT", "Examination of witnesses", rounds, self.attachments())

    def other_messages(self) -> list[InboxMessage]:
        """Everything that was read from the inbox and is in no testimony."""
        recorded = {
            message.id
            for dossier in self._by_agent.values()
            for round, messages in dossier.mail().items()
            if dossier.turns[round].settled
            for message in messages
            if message.text is not None
        }
        return [message for message in self.inbox.values() if message.id not in recorded]
