from collections.abc import Sequence
from typing import Any, final

from onrecord._archive import Options
from onrecord._core import Listing, Scan
from onrecord._report import Report
from onrecord.recall import MemoryCitation, RecallMeta, ToolTrace

__all__ = [
    "META_TAG_CLOSE",
    "META_TAG_OPEN",
    "StoredOutput",
    "count_usage",
    "is_assertion_entity_id",
    "is_concept_entity_id",
    "is_entity_id",
    "is_proposition_entity_id",
    "local_symbol_name",
    "parse_json_payload",
    "read_conversation",
    "read_dialogue",
    "read_messages",
    "split_recall_meta",
    "trace_citations",
    "trace_entity_ids",
    "truncate_chars",
    "value_citations",
]

type _Unread = list[tuple[int, str, str]]

META_TAG_OPEN: str
META_TAG_CLOSE: str

@final
class StoredOutput:
    def decode(self) -> Any: ...

def count_usage(listing: Listing, chosen: Options) -> Scan[None, tuple[Report, dict[str, Any]]]: ...
def read_messages(messages: object) -> tuple[tuple[ToolTrace, ...], list[tuple[str, str]]]: ...
def read_conversation(messages: object, tools: Sequence[str] | None) -> dict[str, Any]: ...
def read_dialogue(text: str | bytes) -> list[tuple[str, str]]: ...
def trace_citations(
    traces: Sequence[ToolTrace], tools: Sequence[str] | None
) -> tuple[list[MemoryCitation], _Unread]: ...
def trace_entity_ids(
    traces: Sequence[ToolTrace], tools: Sequence[str] | None
) -> tuple[list[str], _Unread]: ...
def value_citations(value: object) -> tuple[list[MemoryCitation], _Unread]: ...
def is_entity_id(text: str) -> bool: ...
def is_concept_entity_id(text: str) -> bool: ...
def is_proposition_entity_id(text: str) -> bool: ...
def is_assertion_entity_id(text: str) -> bool: ...
def local_symbol_name(reference: str) -> str: ...
def split_recall_meta(text: str) -> tuple[str, RecallMeta | None]: ...
def parse_json_payload(text: str) -> dict[str, Any]: ...
def truncate_chars(text: str, limit: int) -> str: ...
