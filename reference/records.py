"""The JSON shape of testimonies, as msgspec types.

Long prose is `Annotated[Raw, T]`, so that msgspec skips it without unescaping. A type's `fault`
gives the path, within it, of what its fields' types let through.
"""

from datetime import datetime
from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta, Raw, Struct
from msgspec.json import decode

from reference.batch import LARGEST_NUMBER
from reference.lenient import Gap, is_marker

_SPACE = r"[^\S\x1c-\x1f]*"
_HYPHENATED = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_UUID = rf"{_HYPHENATED}|(?i:urn:uuid:){_HYPHENATED}|\{{{_HYPHENATED}\}}|[0-9a-fA-F]{{32}}"
_PLAIN_REASONS = {
    "refusal",
    "max_tokens",
    "unreachable",
    "busy",
    "timed_out",
    "unparsed",
    "withdrawn",
}
_QUOTATION_MARK = ord('"')

WITNESS_ID = rf"\A{_SPACE}[a-zA-Z][a-zA-Z0-9_-]{{0,63}}{_SPACE}\Z"

Seat = Literal["artist", "philosopher", "lawyer", "engineer"]
Number = Annotated[int, Meta(ge=0, le=LARGEST_NUMBER)]
Positive = Annotated[int, Meta(ge=1, le=LARGEST_NUMBER)]
Time = Annotated[datetime, Meta(tz=True)]
WitnessId = Annotated[str, Meta(pattern=WITNESS_ID)]
Uuid = Annotated[str, Meta(pattern=rf"\A(?:{_UUID})\Z")]
Prose = Annotated[Raw, str]
# Text that a check reads. msgspec refuses a marker there, which leaves the record to the loader.
Text = Annotated[str, Meta(pattern=r"\A(?!\[redacted by AMD-[0-9]{4}-[0-9]{4,9}\]\Z)")]

ABSENT = Raw(b"null")


def witness_id(spelling: str) -> str:
    return spelling.strip().lower().replace("_", "-")


def is_string(value: Raw) -> bool:
    return memoryview(value)[0] == _QUOTATION_MARK


def text_of(prose: Raw | str | Gap) -> str | Gap:
    text = decode(prose) if type(prose) is Raw else prose
    return Gap.REDACTED if type(text) is str and is_marker(text) else text


def is_blank(prose: Raw | str | Gap) -> bool:
    if type(prose) is Raw and bytes(memoryview(prose)[1:2]).isalnum():
        return False
    text = text_of(prose)
    # Python counts four control characters as space, and Unicode does not.
    return type(text) is str and not text.strip() and not set(text) & set("\x1c\x1d\x1e\x1f")


def is_withheld(source: Any) -> bool:
    return source in (None, "redacted", Gap.REDACTED) or bool(is_marker(str(source)))


class Verified(Struct, gc=False):
    """An object that has a `fault` method."""

    def __post_init__(self) -> None:
        if self.fault() is not None:
            raise ValueError


class Witness(Verified, forbid_unknown_fields=True):
    id: WitnessId
    name: str
    description: str = ""
    interest: str = ""
    source: Any = None
    unknown: ClassVar[dict[str, Any]] = {}

    def fault(self) -> str | None:
        return "" if self.unknown and not is_withheld(self.source) else None


class Block(Struct, gc=False):
    type: Text
    text: Annotated[Raw, Any] = ABSENT

    def __post_init__(self) -> None:
        if self.type == "text" and not is_string(self.text):
            raise ValueError

    def fault(self) -> str | None:
        if self.type != "text" or type(self.text) in (str, Gap):
            return None
        within = "" if self.text is ABSENT else "/text"
        self.text = Gap.WRONG
        return within


class Message(Struct, gc=False):
    role: Literal["user", "assistant", "system"]
    content: Text | list[Block]


class Conversation(Struct, gc=False):
    model: str
    messages: list[Message]
    max_tokens: Positive


class LoneQuestion(Struct, gc=False):
    """The last text block of a turn from before batches."""

    asked_by: Seat
    round: Number
    question: Text


class Question(Struct, gc=False):
    id: Positive
    seat: Seat
    question: Text


class Answer(Struct, gc=False):
    message: Uuid
    text: Prose
    sent_at: Time
    received_at: Time

    def __post_init__(self) -> None:
        if not is_string(self.text):
            raise ValueError


class Exchange(Struct, gc=False):
    round: Number
    questions: list[Question]
    sent: list[Uuid]
    sent_at: Time
    answer: Answer | None = None
    late: list[Answer] | None = None


class Unanswered(Verified):
    seat: Seat
    round: Number
    question: Text
    why: str | Annotated[dict[str, Any], Meta(min_length=1, max_length=1)]
    id: Positive | None = None

    def fault(self) -> str | None:
        match self.why:
            case "other" | "api_refusal":
                return "/why"
            case {"other": text} if type(text) is not str:
                return "/why/other"
            case {"api_refusal": dict(details)}:
                texts = (key for key in details if key in ("category", "explanation"))
                wrong = (key for key in texts if not isinstance(details[key], str | None))
                return next((f"/why/api_refusal/{key}" for key in wrong), None)
            case {"api_refusal": details} if not is_marker(str(details)):
                return "/why/api_refusal"
            case dict(why) if why.keys() & _PLAIN_REASONS:
                return "/why"
        return None


class Testimony(Struct, gc=False, forbid_unknown_fields=True):
    witness: Witness
    record: Conversation | list[Exchange]
    unanswered: list[Unanswered] | None = None
    unknown: ClassVar[dict[str, Any]] = {}
