"""One stored conversation, as a person wants to read it."""

from collections.abc import Mapping
from dataclasses import dataclass

from onrecord._core import recall as _core
from onrecord.recall._models import MemoryCitation, RecallMeta, ToolTrace
from onrecord.recall._trace import RecallTrace, Tools, tool_names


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
    elements but could not be read.
    """

    answer: str | None
    meta: RecallMeta | None
    trace: RecallTrace
    citations: tuple[MemoryCitation, ...]
    assertions: Mapping[str, AssertionState]
    unread: tuple[ToolTrace, ...]


def read_conversation(text: str | bytes, *, tools: Tools = None) -> RecallConversation:
    """Reads the JSON of an object with `messages`, or of an array of messages.

    `tools` names the tools whose outputs count as memory. Raises `RecordError` for other JSON.
    """
    counted = tool_names(tools)
    answer, meta, calls, standings = _core.read_conversation(text, counted)
    citations, unread = _core.trace_citations(calls, counted)
    return RecallConversation(
        answer=answer,
        meta=meta,
        trace=RecallTrace(calls),
        citations=tuple(citations),
        assertions={entity: AssertionState(*state) for entity, *state in standings},
        unread=tuple(calls[index] for index, *_ in unread),
    )
