"""The JSON shape of testimonies and decisions, as msgspec types.

Prose that no check reads is `Raw`, or left undeclared, so msgspec skips it without unescaping.
"""

from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Raw, Struct, UnsetType

from benches.reference.batch import LARGEST_NUMBER

MARKER = r"\[redacted by AMD-[0-9]{4}-[0-9]{4}\]\Z"
_HYPHENATED = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"

Seat = Literal["artist", "philosopher", "lawyer", "engineer"]
RoundNumber = Annotated[int, Meta(ge=0, le=LARGEST_NUMBER)]
QuestionId = Annotated[int, Meta(ge=1, le=LARGEST_NUMBER)]
Index = Annotated[int, Meta(ge=0)]
Time = Annotated[datetime, Meta(tz=True)]
Marker = Annotated[str, Meta(pattern=rf"\A{MARKER}")]
WitnessId = Annotated[str, Meta(pattern=r"\A\s*[a-zA-Z][a-zA-Z0-9_-]{0,63}\s*\Z")]
Uuid = Annotated[
    str, Meta(pattern=rf"\A(?:(?:urn:uuid:)?{_HYPHENATED}|\{{{_HYPHENATED}\}}|[0-9a-fA-F]{{32}})\Z")
]

ABSENT = Raw()


class Witness(Struct, gc=False):
    id: WitnessId
    name: str
    description: str = ""
    interest: str = ""
    source: Any = "redacted"


class Block(Struct, gc=False):
    type: str
    text: Raw = ABSENT


class Message(Struct, gc=False):
    role: str
    content: str | list[Block | Marker]


class Conversation(Struct, gc=False):
    model: str
    messages: list[Message]
    max_tokens: RoundNumber


class LoneQuestion(Struct, gc=False):
    """The last text block of a turn from before batches."""

    asked_by: Seat
    round: RoundNumber
    question: str


class Question(Struct, gc=False):
    id: QuestionId
    seat: Seat
    question: str


class Answer(Struct, gc=False):
    message: Uuid
    text: Raw
    sent_at: Time
    received_at: Time


class Exchange(Struct, gc=False):
    round: RoundNumber
    questions: list[Question]
    sent: list[Uuid]
    sent_at: Time
    answer: Answer | None = None
    late: list[Answer] | None = None


class Unanswered(Struct, gc=False):
    seat: Seat
    round: RoundNumber
    question: str
    why: str | Annotated[dict[str, Any], Meta(min_length=1, max_length=1)]
    id: QuestionId | None = None


class Testimony(Struct, gc=False):
    witness: Witness
    record: Conversation | list[Exchange]
    unanswered: list[Unanswered] | None = None


class Pointer(Struct, gc=False):
    seat: Seat
    witness: WitnessId
    id: QuestionId | None = None
    message: Index | None = None
    unanswered: Index | None = None


class Round(Struct, gc=False):
    number: RoundNumber
    round_type: str
    responses: Raw
    steward_contribution: Raw = ABSENT
    witness_questions: list[Pointer | Marker] | Marker | None = None


class Attachment(Struct, gc=False):
    name: str
    note: str
    content: str | None = None


class Record(Struct, gc=False):
    """A testimony, a decision or a wrapper: one pass decodes it, and its keys tell which."""

    witness: Witness | UnsetType = UNSET
    record: Conversation | list[Exchange] | UnsetType = UNSET
    unanswered: list[Unanswered] | None = None

    id: str | UnsetType = UNSET
    title: str | UnsetType = UNSET
    rounds: list[Round | Marker] | UnsetType = UNSET
    attachments: list[Attachment] | None = None

    data: "Record | None" = None
    inner: "Record | None" = None
    result: "Record | None" = None
