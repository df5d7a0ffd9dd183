"""The content of a Messages API turn."""

from typing import Any

from onrecord._core import encode_json
from onrecord._core.witness import is_marker
from onrecord._transcript.gaps import quote
from onrecord._transcript.view import Passage, Tone
from onrecord.witness._model import UNREADABLE


def role_and_content(turn: Any) -> tuple[str | None, Any]:
    """Who speaks in a turn, if that is known, and what the turn holds."""
    if not isinstance(turn, dict):
        return None, UNREADABLE if turn is None else turn
    role, content = turn.get("role"), turn.get("content", UNREADABLE)
    return role if role in ("user", "assistant", "system") else None, content


def turn_passages(content: Any, tone: Tone, label: str) -> list[Passage]:
    """A passage for each block, in order. Text blocks get `tone` and `label`."""
    blocks = content if isinstance(content, list) else [content]
    return [_passage(block, tone, label) for block in blocks]


def answer_passages(content: Any) -> list[Passage]:
    """The passages for a reply to a batch. If it has no text, one says so."""
    passages = turn_passages(content, "answer", "Answer")
    passages = [passage for passage in passages if passage.tone != "answer" or passage.text.strip()]
    if any(passage.tone == "answer" for passage in passages):
        return passages
    return [*passages, Passage("answer", "Answer", "[no text]", remark=True)]


def framing_passages(content: Any, tone: Tone) -> list[Passage]:
    """All of a turn that puts questions, but for its last text, which holds them."""
    passages = turn_passages(content, tone, "Framing")
    # With a repeated key, the decoded turn may lack the text that the questions came from.
    last = [index for index, passage in enumerate(passages) if passage.label == "Framing"][-1:]
    return [passage for index, passage in enumerate(passages) if index not in last]


def _passage(block: Any, tone: Tone, label: str) -> Passage:
    match block:
        case str(text) | {"type": "text", "text": str(text)}:
            return quote(tone, label, text)
        case {"type": str(text)} if is_marker(text):
            return quote(tone, label, text)
        case {"type": "thinking", "thinking": str(text)} if text:
            return quote("aside", "Thinking", text)
        case {"type": "thinking" | "redacted_thinking"}:
            return Passage("aside", "Thinking", "[not in the record]", remark=True)
        case _:
            return Passage(
                "fact" if tone == "question" else "aside", "Other block", encode_json(block)
            )
