"""A tool call, a citation and a self-report, each with its JSON form."""

from dataclasses import MISSING, dataclass, fields
from typing import Any, Self

from onrecord._core import decode_json, encode_json
from onrecord._core.recall import StoredOutput
from onrecord._errors import RecordError


def expect_object(value: object, path: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise RecordError("expected an object", path=path)
    return value


@dataclass(frozen=True, slots=True)
class _Model:
    """A dataclass whose JSON is its fields, less those that are None."""

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Reads what `to_json` wrote, or raises `RecordError`."""
        return cls._from_value(decode_json(text), "")

    def to_json(self, *, pretty: bool = False) -> str:
        """This object as JSON text."""
        return encode_json(self.to_dict(), pretty)

    def to_dict(self) -> dict[str, Any]:
        """The members of this object's JSON."""
        values = ((field.name, getattr(self, field.name)) for field in fields(self))
        return {name: value for name, value in values if value is not None}

    @classmethod
    def _from_value(cls, value: object, path: str) -> Self:
        members = expect_object(value, path)
        given = [
            field for field in fields(cls) if field.name in members or field.default is MISSING
        ]
        for field in given:
            member, declared = members.get(field.name), field.type
            if member is None and field.default is MISSING:
                raise RecordError(f"`{field.name}` is missing", path=path)
            # JSON has one type of number.
            as_read = 0.0 if type(member) is int else member
            if declared is not Any and not isinstance(as_read, declared):  # type: ignore[arg-type]
                expected = getattr(declared, "__name__", declared)
                raise RecordError(f"expected {expected}", path=f"{path}/{field.name}")
        return cls(**{field.name: members[field.name] for field in given})


@dataclass(frozen=True, slots=True)
class MemoryCitation(_Model):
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


@dataclass(frozen=True, slots=True)
class RecallMeta(_Model):
    """What a model says of its own recall: whether it `found` anything, and its `uncertainty`."""

    found: bool | None = None
    uncertainty: float | None = None


@dataclass(frozen=True, slots=True)
class ToolTrace(_Model):
    """One tool call and its result.

    `answered` tells a null `output` from none. A result without a call has None for `args`.
    """

    name: str
    args: Any = None
    call_id: str | None = None
    output: Any = None
    is_error: bool | None = None
    answered: bool = False

    def __post_init__(self) -> None:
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
    def _from_value(cls, value: object, path: str) -> Self:
        members = expect_object(value, path)
        return super(ToolTrace, cls)._from_value(members | {"answered": "output" in members}, path)


def _decoded_on_first_use(slot: Any) -> property:
    """The core may leave an output in its slot as text, since few callers read it."""

    def get(trace: ToolTrace) -> Any:
        if type(output := slot.__get__(trace)) is StoredOutput:
            slot.__set__(trace, output := output.decode())
        return output

    return property(get, slot.__set__)


ToolTrace.output = _decoded_on_first_use(ToolTrace.output)  # type: ignore[misc]
