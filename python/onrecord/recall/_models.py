"""A tool call, a citation and a self-report, each with its JSON form."""

from dataclasses import dataclass
from types import NoneType
from typing import TYPE_CHECKING, Any, ClassVar, Self

from onrecord._core import decode_json, encode_json
from onrecord._errors import RecordError

_TEXT = (str, NoneType), "a string"
_FLAG = (bool, NoneType), "a boolean"
_NUMBER = (float, int, NoneType), "a number"
_ANY = (object,), "any value"


def expect_object(value: object, path: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise RecordError("expected an object", path=path)
    return value


class _Flat:
    """A model whose JSON is its fields, less those that are None. The first may be required."""

    __slots__ = ()
    _FIELDS: ClassVar[dict[str, tuple[tuple[type, ...], str]]]
    _REQUIRED: ClassVar[str | None] = None

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Reads what `to_json` wrote, or raises `RecordError`."""
        return cls(**cls._checked(decode_json(text), ""))

    def to_json(self, *, pretty: bool = False) -> str:
        """This object as JSON text."""
        return encode_json(self.to_dict(), pretty)

    def to_dict(self) -> dict[str, Any]:
        """The members of this object's JSON."""
        return {key: value for key in self._FIELDS if (value := getattr(self, key)) is not None}

    @classmethod
    def _checked(cls, value: object, path: str) -> dict[str, Any]:
        members = expect_object(value, path)
        if cls._REQUIRED and members.get(cls._REQUIRED) is None:
            raise RecordError(f"`{cls._REQUIRED}` is missing", path=path)
        for key, (types, expected) in cls._FIELDS.items():
            member = members.get(key)
            if not isinstance(member, types) or (int in types and isinstance(member, bool)):
                raise RecordError(f"expected {expected}", path=f"{path}/{key}")
        return {key: members[key] for key in cls._FIELDS if key in members}


@dataclass(frozen=True, slots=True)
class MemoryCitation(_Flat):
    """A concept, proposition or assertion that a tool returned.

    `type` is the local name of its schema or predicate. Only an assertion has a `confidence`, and
    `source` is who asserted it.
    """

    entity: str
    type: str | None = None
    name: str | None = None
    confidence: float | None = None
    source: str | None = None
    created_at: str | None = None

    _REQUIRED = "entity"
    _FIELDS: ClassVar = {
        "entity": _TEXT,
        "type": _TEXT,
        "name": _TEXT,
        "confidence": _NUMBER,
        "source": _TEXT,
        "created_at": _TEXT,
    }


@dataclass(frozen=True, slots=True)
class RecallMeta(_Flat):
    """What a model says of its own recall: whether it `found` anything, and its `uncertainty`."""

    found: bool | None = None
    uncertainty: float | None = None

    _FIELDS: ClassVar = {"found": _FLAG, "uncertainty": _NUMBER}


class _LazyOutput(_Flat):
    """Fills the slot `output` on first use, from an output that the core still holds as text."""

    __slots__ = ("_stored",)

    if not TYPE_CHECKING:  # or else any attribute would pass for one

        def __getattr__(self, name):
            if name == "output" and (stored := self._stored) is not None:
                object.__setattr__(self, "output", stored.decode())
                object.__setattr__(self, "_stored", None)
            return object.__getattribute__(self, name)


@dataclass(frozen=True, slots=True)
class ToolTrace(_LazyOutput):
    """One tool call and its result.

    `answered` tells a null `output` from none. A result without a call has None for `args`.
    """

    name: str
    args: Any = None
    call_id: str | None = None
    output: Any = None
    is_error: bool | None = None
    answered: bool = False

    _REQUIRED = "name"
    _FIELDS: ClassVar = {
        "name": _TEXT,
        "args": _ANY,
        "call_id": _TEXT,
        "output": _ANY,
        "is_error": _FLAG,
    }

    def __post_init__(self) -> None:
        object.__setattr__(self, "_stored", None)
        if self.output is not None:
            object.__setattr__(self, "answered", True)

    def to_dict(self) -> dict[str, Any]:
        """The members of this object's JSON."""
        members = {"name": self.name, "args": self.args}
        if self.call_id is not None:
            members["call_id"] = self.call_id
        if self.answered:
            members["output"] = self.output
        if self.is_error is not None:
            members["is_error"] = self.is_error
        return members

    @classmethod
    def _checked(cls, value: object, path: str) -> dict[str, Any]:
        members = super(ToolTrace, cls)._checked(value, path)
        return members | {"answered": "output" in members}
