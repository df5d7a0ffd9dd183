"""The turns of a model's conversation. No I/O."""

from typing import Any

from onrecord.witness import Conversation, WitnessBatch


def asking(batch: WitnessBatch) -> dict[str, Any]:
    return {"role": "user", "content": [{"type": "text", "text": batch.render()}]}


def is_blank(block: Any) -> bool:
    match block:
        case {"type": "text", "text": str(text)}:
            return not text.strip()
    return False


def to_send(request: dict[str, Any], turn: dict[str, Any]) -> Conversation:
    """`request` with `turn` at its end, less the blank text blocks, which the API refuses."""
    messages = [
        {**message, "content": [block for block in message["content"] if not is_blank(block)]}
        if isinstance(message.get("content"), list)
        else message
        for message in (*request["messages"], turn)
    ]
    return Conversation({**request, "messages": messages})
