"""The tool calls of a conversation, and the memories that they returned."""

import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

from onrecord._archive import Tools, tool_names
from onrecord._core import decode_json, encode_json
from onrecord._core import recall as _core
from onrecord._errors import RecordError, UncalledToolWarning
from onrecord.recall._models import MemoryCitation, ToolTrace, expect_object

Messages = str | bytes | Iterable[Any] | Mapping[str, Any]


class UnreadOutputWarning(UserWarning):
    """An output holds elements as text, or outside a KIP response, so citations may be missing."""


class UnreadPartWarning(UnreadOutputWarning):
    """A message or a part of one is in no known form, so calls and results may be missing."""


@dataclass(frozen=True, slots=True)
class RecallTrace:
    """The tool calls of a conversation, in order, each with its result."""

    tools: tuple[ToolTrace, ...] = ()

    def __post_init__(self) -> None:
        if type(self.tools) is not tuple:
            object.__setattr__(self, "tools", tuple(self.tools))

    @classmethod
    def from_messages(cls, messages: Messages) -> Self:
        """Reads a request, a response, a list of messages or a log, in any form of the manual.

        It may be JSON text, dicts or the SDKs' own objects. Raises `RecordError` for another form,
        and gives an `UnreadPartWarning` for each part that was dropped although it may matter.
        """
        tools, unread = _core.read_messages(readable(messages))
        for path, reason in unread:
            warnings.warn(f"{reason} ({path})", UnreadPartWarning, stacklevel=2)
        return cls(tools)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Reads what `to_json` wrote, or raises `RecordError`."""
        members = expect_object(decode_json(text), "")
        if "messages" in members:
            raise RecordError("this is a conversation: read it with `from_messages`")
        if members and "tools" not in members:
            raise RecordError("`tools` is missing")
        tools = members.get("tools", [])
        if not isinstance(tools, list):
            raise RecordError("expected an array", path="/tools")
        return cls(
            tuple(ToolTrace._from_value(one, f"/tools/{at}") for at, one in enumerate(tools))
        )

    def to_json(self, *, pretty: bool = False) -> str:
        """This trace as JSON text."""
        tools = [tool.to_dict() for tool in self.tools]
        return encode_json({"tools": tools} if tools else {}, pretty)

    def entity_ids(self, *, tools: Tools = None) -> list[str]:
        """The distinct ids of the memories that were returned, sorted as strings."""
        names = tool_names(tools)
        ids, unread = _core.trace_entity_ids(self.tools, names)
        if unread or names:
            self._warn(unread, names)
        return ids

    def unread_outputs(self, *, tools: Tools = None) -> list[ToolTrace]:
        """The calls whose output holds elements that cannot be cited."""
        names = tool_names(tools)
        _, unread = _core.trace_entity_ids(self.tools, names)
        self._warn([], names)
        return [self.tools[index] for index, *_ in unread]

    def _uncalled(self, names: list[str] | None) -> tuple[str, ...]:
        return tuple(name for name in names or () if all(one.name != name for one in self.tools))

    def _warn(self, unread: list[tuple[int, str, str]], names: list[str] | None) -> None:
        for name in self._uncalled(names):
            warnings.warn(f"no call has the name {name!r}", UncalledToolWarning, stacklevel=3)
        for index, entity, reason in unread:
            tool = self.tools[index]
            _warn(
                f"the output of {tool.name[:60]!r} (tools[{index}])", entity, reason, stacklevel=4
            )


def extract_memory_citations(trace: RecallTrace, *, tools: Tools = None) -> list[MemoryCitation]:
    """One citation for each memory that a tool returned, in the order they first came.

    `tools` names the tools that count, so that another's output cannot pose as memory. An output
    that could not be read gives an `UnreadOutputWarning`, and a name that no call has gives an
    `UncalledToolWarning`.
    """
    names = tool_names(tools)
    citations, unread = _core.trace_citations(trace.tools, names)
    if unread or names:
        trace._warn(unread, names)
    return citations


def citations_from_json(value: object) -> list[MemoryCitation]:
    """One citation for each memory in a KIP response or a part of one, as JSON text or as values.

    Text that is not JSON raises `RecordError`. Elements in a string, or where no KIP response
    has them, give an `UnreadOutputWarning`.
    """
    citations, unread = _core.value_citations(_as_bytes(value))
    for _, entity, reason in unread:
        _warn("the value", entity, reason, stacklevel=3)
    return citations


def readable(messages: Messages) -> object:
    """`messages` in a form that the core reads."""
    if isinstance(messages, (list, str, bytes, dict)):
        return messages
    # Not any iterable: an SDK's object is one too, of its fields.
    is_sequence = isinstance(messages, (Collection, Iterator))
    if is_sequence and not isinstance(messages, (Mapping, bytearray, memoryview)):
        return list(messages)
    return _as_bytes(messages)


def _as_bytes(value: object) -> object:
    return bytes(value) if isinstance(value, (bytearray, memoryview)) else value


def _warn(subject: str, entity: str, reason: str, stacklevel: int) -> None:
    message = f"{subject} holds {entity[:60]} {reason}"
    warnings.warn(message, UnreadOutputWarning, stacklevel=stacklevel)
