"""The JSON shape of testimonies and decisions, as msgspec types.

Prose that no check reads is `Raw`, or left undeclared, so msgspec skips it without unescaping.
"""

from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Raw, Struct, UnsetType

from reference.batch import LARGEST_NUMBER

MARKER = r"\[redacted by AMD-[0-9]{4}-[0-9]{4}\]\Z"
_SPACE = r"[^\S\x1c-\x1f]*"
_HYPHENATED = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_UUID = rf"{_HYPHENATED}|(?i:urn:uuid:){_HYPHENATED}|\{{{_HYPHENATED}\}}|[0-9a-fA-F]{{32}}"

Seat = Literal["artist", "philosopher", "lawyer", "engineer"]
Number = Annotated[int, Meta(ge=0, le=LARGEST_NUMBER)]
Positive = Annotated[int, Meta(ge=1, le=LARGEST_NUMBER)]
Time = Annotated[datetime, Meta(tz=True)]
Marker = Annotated[str, Meta(pattern=rf"\A{MARKER}")]
WitnessId = Annotated[str, Meta(pattern=rf"\A{_SPACE}[a-zA-Z][a-zA-Z0-9_-]{{0,63}}{_SPACE}\Z")]
Uuid = Annotated[str, Meta(pattern=rf"\A(?:{_UUID})\Z")]

NULL = Raw(b"null")


class Witness(Struct, gc=False):
    id: WitnessId
    name: str
    description: str = ""
    interest: str = ""
    source: Any = "redacted"


class Block(Struct, gc=False):
    type: str
    text: Raw = NULL


class Message(Struct, gc=False):
    role: Literal["user", "assistant", "system"]
    content: str | list[Block | Marker]


class Conversation(Struct, gc=False):
    model: str
    messages: list[Message]
    max_tokens: Positive


class LoneQuestion(Struct, gc=False):
    """The last text block of a turn from before batches."""

    asked_by: Seat
    round: Number
    question: str


class Question(Struct, gc=False):
    id: Positive
    seat: Seat
    question: str


class Answer(Struct, gc=False):
    message: Uuid
    text: Raw
    sent_at: Time
    received_at: Time


class Exchange(Struct, gc=False):
    round: Number
    questions: list[Question]
    sent: list[Uuid]
    sent_at: Time
    answer: Answer | None = None
    late: list[Answer] | None = None


class Refusal(Struct, gc=False):
    category: str | None = None
    explanation: str | None = None


class Reason(Struct, gc=False):
    """The details of the reasons that have some."""

    other: str = ""
    api_refusal: Refusal | UnsetType = UNSET


class Unanswered(Struct, gc=False):
    seat: Seat
    round: Number
    question: str
    why: str | Annotated[dict[str, Any], Meta(min_length=1, max_length=1)]
    id: Positive | None = None


class Testimony(Struct, gc=False):
    witness: Witness
    record: Conversation | list[Exchange]
    unanswered: list[Unanswered] | None = None


class Pointer(Struct, gc=False):
    seat: Seat
    witness: WitnessId
    id: Positive | None = None
    message: Number | None = None
    unanswered: Number | None = None


class Round(Struct, gc=False):
    number: Number
    round_type: str
    responses: Raw
    steward_contribution: Raw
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
