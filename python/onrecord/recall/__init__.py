"""The tools that an agent called, and the memories that they returned, whatever the agent says."""

from onrecord._core.recall import META_TAG_CLOSE as RECALL_META_TAG_CLOSE
from onrecord._core.recall import META_TAG_OPEN as RECALL_META_TAG_OPEN
from onrecord._core.recall import (
    is_assertion_entity_id,
    is_concept_entity_id,
    is_entity_id,
    is_proposition_entity_id,
    local_symbol_name,
    parse_json_payload,
    split_recall_meta,
    truncate_chars,
)
from onrecord.recall._conversation import AssertionState, RecallConversation, read_conversation
from onrecord.recall._models import MemoryCitation, RecallMeta, ToolTrace
from onrecord.recall._trace import (
    RecallTrace,
    UnreadOutputWarning,
    UnreadPartWarning,
    citations_from_json,
    extract_memory_citations,
)
from onrecord.recall._usage import MemoryUse, ToolCount, Usage, usage

__all__ = [
    "RECALL_META_TAG_CLOSE",
    "RECALL_META_TAG_OPEN",
    "AssertionState",
    "MemoryCitation",
    "MemoryUse",
    "RecallConversation",
    "RecallMeta",
    "RecallTrace",
    "ToolCount",
    "ToolTrace",
    "UnreadOutputWarning",
    "UnreadPartWarning",
    "Usage",
    "citations_from_json",
    "extract_memory_citations",
    "is_assertion_entity_id",
    "is_concept_entity_id",
    "is_entity_id",
    "is_proposition_entity_id",
    "local_symbol_name",
    "parse_json_payload",
    "read_conversation",
    "split_recall_meta",
    "truncate_chars",
    "usage",
]
