"""One stored conversation, as a person wants to read it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from onrecord._archive import Tools, tool_names
from onrecord._core import recall as _core
from onrecord.recall._models import MemoryCitation, RecallMeta, ToolTrace
from onrecord.recall._trace import Messages, RecallTrace, readable


@dataclass(frozen=True, slots=True)
class AssertionState:
    """An assertion's `stance` on its proposition, and its `lifecycle`, such as `retracted`."""

    stance: str | None = None
    lifecycle: str | None = None


@dataclass(frozen=True, slots=True)
class RecallConversation:
    """What an agent answered, what it said of its own recall, and what it really retrieved.

    `answer` has its footer removed, and is None if the conversation ends before one. `assertions`
    has an entry for each cited assertion, by id. `unread` holds the calls whose output names
    elements but could not be read, and `unread_parts` gives the reason for each part that was
    dropped, by its path. `failed_reason` is None unless Brain marked the recall as failed.
    `uncalled_tools` are the names given as `tools` that no call had.
    """

    answer: str | None
    meta: RecallMeta | None
    trace: RecallTrace
    citations: tuple[MemoryCitation, ...]
    assertions: Mapping[str, AssertionState]
    unread: tuple[ToolTrace, ...]
    id: str | None = None
    question: str | None = None
    failed_reason: str | None = None
    unread_parts: Mapping[str, str] = field(default_factory=dict)
    uncalled_tools: tuple[str, ...] = ()


def read_conversation(text: Messages, *, tools: Tools = None) -> RecallConversation:
    """Reads whatever `RecallTrace.from_messages` reads, or raises `RecordError`.

    `tools` names the tools whose outputs count as memory.
    """
    names = tool_names(tools)
    read = _core.read_conversation(readable(text), names)
    trace = RecallTrace(read.pop("trace"))
    return RecallConversation(
        trace=trace,
        assertions={entity: AssertionState(*state) for entity, *state in read.pop("assertions")},
        unread=tuple(trace.tools[index] for index, *_ in read.pop("unread")),
        unread_parts=dict(read.pop("unread_parts")),
        uncalled_tools=trace._uncalled(names),
        **read,
    )
