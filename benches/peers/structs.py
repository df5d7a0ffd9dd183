"""msgspec types that decode every value of the corpus's records, and check nothing more."""

from datetime import datetime
from typing import Any
from uuid import UUID

import msgspec


class Struct(msgspec.Struct, gc=False):
    pass


class Witness(Struct):
    id: str
    name: str
    description: str = ""
    interest: str = ""


class Block(Struct):
    type: str
    text: str = ""
    thinking: str = ""
    signature: str = ""


class Message(Struct):
    role: str
    content: list[Block]


class Conversation(Struct):
    model: str
    messages: list[Message]
    max_tokens: int
    system: tuple[Block, ...] = ()


class Question(Struct):
    id: int
    seat: str
    question: str


class Answer(Struct):
    message: UUID
    text: str
    sent_at: datetime
    received_at: datetime


class Exchange(Struct):
    round: int
    questions: list[Question]
    sent: list[UUID]
    sent_at: datetime
    answer: Answer | None = None
    late: tuple[Answer, ...] = ()


class Unanswered(Question):
    round: int
    why: Any


class Testimony(Struct):
    witness: Witness
    record: Conversation | list[Exchange]
    unanswered: tuple[Unanswered, ...] = ()


class SeatQuestion(Struct):
    for_: str = msgspec.field(name="for")
    question: str


class Response(Struct):
    role: str
    position: str
    vote: str
    rationale: str
    questions: list[SeatQuestion]
    ready_to_vote: bool


class Pointer(Struct):
    seat: str
    witness: str
    id: int
    message: int | None = None
    unanswered: int | None = None


class Round(Struct):
    number: int
    round_type: str
    responses: list[Response]
    steward_contribution: str | None
    witness_questions: tuple[Pointer, ...] = ()


class Attachment(Struct):
    name: str
    note: str
    content: str


class Decision(Struct):
    id: str
    meeting_id: UUID
    category: str
    title: str
    rounds: list[Round]
    final_votes: dict[str, str]
    outcome: str
    vote_tally: str
    landmark: bool
    attachments: list[Attachment]
