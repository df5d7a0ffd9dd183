"""pydantic models equivalent to onrecord's: frozen, the same values typed, unknown keys kept."""

from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import AwareDatetime, BaseModel, Field

Seat = Literal["artist", "philosopher", "lawyer", "engineer"]
Number = Annotated[int, Field(strict=True, ge=0, lt=2**32)]
QuestionId = Annotated[int, Field(strict=True, ge=1, lt=2**32)]
WitnessId = Annotated[str, Field(pattern="^[a-z][a-z0-9-]*$", max_length=64)]


class Model(BaseModel, frozen=True, extra="allow"):
    pass


class Witness(Model):
    id: WitnessId
    name: str
    description: str = ""
    interest: str = ""


class Question(Model):
    id: QuestionId
    seat: Seat
    question: str


class Answer(Model):
    message: UUID
    text: str
    sent_at: AwareDatetime
    received_at: AwareDatetime


class Exchange(Model):
    round: Number
    questions: tuple[Question, ...]
    sent: tuple[UUID, ...]
    sent_at: AwareDatetime
    answer: Answer | None = None
    late: tuple[Answer, ...] = ()


class Conversation(Model):
    model: str
    messages: list[dict[str, Any]]
    max_tokens: Number


class Unanswered(Model):
    seat: Seat
    round: Number
    question: str
    why: str | dict[str, Any]
    id: QuestionId | None = None


class Testimony(Model):
    witness: Witness
    record: Annotated[Conversation | tuple[Exchange, ...], Field(union_mode="left_to_right")]
    unanswered: tuple[Unanswered, ...] = ()


class Pointer(Model):
    seat: Seat
    witness: WitnessId
    id: QuestionId | None = None
    message: Number | None = None
    unanswered: Number | None = None


class Round(Model):
    number: Number
    round_type: str
    responses: Any
    steward_contribution: Any
    witness_questions: tuple[Pointer, ...] = ()


class Attachment(Model):
    name: str
    note: str
    content: str


class Decision(Model):
    id: str
    title: str
    rounds: tuple[Round, ...]
    attachments: tuple[Attachment, ...] = ()
