"""The content of a Messages API turn."""

from typing import Any

from onrecord._core import encode_json
from onrecord._core.witness import is_marker
from onrecord._transcript.gaps import quote
from onrecord._transcript.view import Entry, Tone
from onrecord.witness._model import UNREADABLE


def role_and_content(turn: Any) -> tuple[str | None, Any]:
    """Who speaks in a turn, if that is known, and what the turn holds."""
    if not isinstance(turn, dict):
        return None, UNREADABLE if turn is None else turn
    role = turn.get("role")
    return role if role in ("user", "assistant", "system") else None, turn.get(
        "content", UNREADABLE
    )


def turn_entries(content: Any, tone: Tone, label: str) -> list[Entry]:
    """An entry for each block, in order. Text blocks get `tone` and `label`."""
    blocks = content if isinstance(content, list) else [content]
    return [_entry(block, tone, label) for block in blocks]


def answer_entries(content: Any) -> list[Entry]:
    """The entries for a reply to a batch. If it has no text, one says so."""
    entries = turn_entries(content, "answer", "Answer")
    entries = [entry for entry in entries if entry.tone != "answer" or entry.text.strip()]
    if any(entry.tone == "answer" for entry in entries):
        return entries
    return [*entries, Entry("answer", "Answer", "[no text]", remark=True)]


def framing_entries(content: Any, tone: Tone) -> list[Entry]:
    """All of a turn that puts questions, but for its last text, which holds them."""
    entries = turn_entries(content, tone, "Framing")
    del entries[max(index for index, entry in enumerate(entries) if entry.label == "Framing")]
    return entries


def _entry(block: Any, tone: Tone, label: str) -> Entry:
    match block:
        case str(text) | {"type": "text", "text": str(text)}:
            return quote(tone, label, text)
        case {"type": str(text)} if is_marker(text):
            return quote(tone, label, text)
        case {"type": "thinking", "thinking": str(text)} if text:
            return quote("aside", "Thinking", text)
        case {"type": "thinking" | "redacted_thinking"}:
            return Entry("aside", "Thinking", "[not in the record]", remark=True)
        case _:
            return Entry(
                "fact" if tone == "question" else "aside", "Other block", encode_json(block)
            )
