"""The tool calls of a conversation, and the memories that they returned."""

import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

from onrecord._core import decode_json, encode_json
from onrecord._core import recall as _core
from onrecord._errors import RecordError
from onrecord.recall._models import MemoryCitation, ToolTrace, expect_object

Tools = str | Iterable[str] | None

_READ_AS_IS = (list, str, bytes, bytearray, memoryview, Mapping)


class UnreadOutputWarning(UserWarning):
    """An output holds elements as text, or outside a KIP response, so citations may be missing."""


@dataclass(frozen=True, slots=True)
class RecallTrace:
    """The tool calls of a conversation, in order, each with its result."""

    tools: tuple[ToolTrace, ...] = ()

    def __post_init__(self) -> None:
        if type(self.tools) is not tuple:
            object.__setattr__(self, "tools", tuple(self.tools))

    @classmethod
    def from_messages(cls, messages: str | bytes | Iterable[Any] | Mapping[str, Any]) -> Self:
        """Reads Anda, Anthropic, OpenAI Chat, OpenAI Responses or MCP messages.

        They may be JSON text, dicts or the SDKs' own objects, in a list or under `messages`.
        Raises `RecordError` for a shape that is none of these.
        """
        # Not any iterable: an SDK's object is one too, of its fields.
        if not isinstance(messages, _READ_AS_IS) and isinstance(messages, (Collection, Iterator)):
            messages = list(messages)
        return cls(_core.read_messages(messages))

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
        checked = (ToolTrace._checked(tool, f"/tools/{at}") for at, tool in enumerate(tools))
        return cls(tuple(ToolTrace(**tool) for tool in checked))

    def to_json(self, *, pretty: bool = False) -> str:
        """This trace as JSON text."""
        tools = [tool.to_dict() for tool in self.tools]
        return encode_json({"tools": tools} if tools else {}, pretty)

    def entity_ids(self, *, tools: Tools = None) -> list[str]:
        """The distinct ids of the memories that were returned, sorted as strings."""
        ids, unread = _core.trace_entity_ids(self.tools, tool_names(tools))
        if unread:
            self._warn(unread)
        return ids

    def unread_outputs(self, *, tools: Tools = None) -> list[ToolTrace]:
        """The calls whose output holds elements that cannot be cited."""
        _, unread = _core.trace_entity_ids(self.tools, tool_names(tools))
        return [self.tools[index] for index, *_ in unread]

    def _warn(self, unread: list[tuple[int, str, str]]) -> None:
        for index, entity, reason in unread:
            tool = self.tools[index]
            _warn(
                f"the output of {tool.name[:60]!r} (tools[{index}])", entity, reason, stacklevel=4
            )


def extract_memory_citations(trace: RecallTrace, *, tools: Tools = None) -> list[MemoryCitation]:
    """One citation for each memory that a tool returned, in the order they first came.

    `tools` names the tools that count, so that another's output cannot pose as memory. An output
    that could not be read gives an `UnreadOutputWarning`.
    """
    citations, unread = _core.trace_citations(trace.tools, tool_names(tools))
    if unread:
        trace._warn(unread)
    return citations


def citations_from_json(value: object) -> list[MemoryCitation]:
    """One citation for each memory in a KIP response or a part of one, as JSON text or as values.

    Text that is not JSON raises `RecordError`. Elements in a string, or where no KIP response
    has them, give an `UnreadOutputWarning`.
    """
    citations, unread = _core.value_citations(value)
    for _, entity, reason in unread:
        _warn("the value", entity, reason, stacklevel=3)
    return citations


def tool_names(tools: Tools) -> list[str] | None:
    if tools is None:
        return None
    return [tools] if isinstance(tools, str) else list(tools)


def _warn(subject: str, entity: str, reason: str, stacklevel: int) -> None:
    message = f"{subject} holds {entity[:60]} {reason}"
    warnings.warn(message, UnreadOutputWarning, stacklevel=stacklevel)
