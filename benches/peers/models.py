"""pydantic models equivalent to onrecord's on the corpus: frozen, its values typed, others kept."""

from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import AwareDatetime, BaseModel, Field

Seat = Literal["artist", "philosopher", "lawyer", "engineer"]
Vote = Literal["yes", "no", "abstain", "defer", "concur", "veto", "ranked", "recused"]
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


class Thought(Model):
    type: Literal["thinking", "redacted_thinking"]
    thinking: str | None = None
    signature: str | None = None
    data: str | None = None


class SeatQuestion(Model, serialize_by_alias=True):
    for_: str = Field(alias="for")
    question: str


class Response(Model):
    role: Seat
    position: str
    vote: Vote | None = None
    rationale: Annotated[str | tuple[Thought, ...], Field(union_mode="left_to_right")]
    questions: tuple[Annotated[SeatQuestion | str, Field(union_mode="left_to_right")], ...]
    ready_to_vote: bool


class FinalVotes(Model):
    artist: Vote
    philosopher: Vote
    lawyer: Vote
    engineer: Vote
    steward: Vote


class Round(Model):
    number: Number
    round_type: Literal["independent", "deliberation", "final_vote"]
    responses: tuple[Response, ...]
    steward_contribution: str | None
    witness_questions: tuple[Pointer, ...] = ()


class Attachment(Model):
    name: str
    note: str
    content: str


class Decision(Model):
    id: str
    meeting_id: UUID
    category: Literal["Routine", "Policy", "Constitutional", "Emergency", "Schedule"]
    title: str
    rounds: tuple[Round, ...]
    final_votes: FinalVotes
    outcome: Literal["approved", "rejected", "deferred", "amended"]
    vote_tally: str
    landmark: bool
    attachments: tuple[Attachment, ...] = ()
