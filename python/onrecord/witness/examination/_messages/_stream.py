"""Putting a streamed reply together as the API would have sent it whole. No I/O."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from onrecord._core import decode_json
from onrecord._errors import RecordError

_APPENDED = {"text_delta": "text", "thinking_delta": "thinking", "input_json_delta": "partial_json"}
_ASSIGNED = ("signature_delta", "compaction_delta")
_UNCUT = ("end_turn", "stop_sequence", "pause_turn")


class _Block:
    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = fields
        self._pieces: defaultdict[str, list[str]] = defaultdict(list)

    def apply(self, delta: dict[str, Any]) -> None:
        match delta:
            case {"type": str(kind)} if isinstance(delta.get(_APPENDED.get(kind, "")), str):
                self._pieces[_APPENDED[kind]].append(delta[_APPENDED[kind]])
            case {"type": kind} if kind in _ASSIGNED:
                self._fields |= {name: value for name, value in delta.items() if name != "type"}
            case {"type": "citations_delta", "citation": citation}:
                if not isinstance(self._fields.get("citations"), list):
                    self._fields["citations"] = []
                self._fields["citations"].append(citation)
            case _:
                raise RecordError("the stream holds a delta of an unknown kind")

    def whole(self, uncut: bool) -> dict[str, Any]:
        """The block. A tool's input is JSON only if the reply was `uncut`."""
        texts = {name: "".join(pieces) for name, pieces in self._pieces.items()}
        if given := texts.pop("partial_json", ""):
            self._fields["input"] = decode_json(given.encode()) if uncut else given
        joined = {name: f"{self._fields.get(name) or ''}{text}" for name, text in texts.items()}
        return self._fields | joined


def assemble(stream: bytes) -> dict[str, Any] | None:
    """The message that `stream` spells out, or its error event, or None if it was cut off.

    Raises RecordError if the blocks cannot be put together exactly.
    """
    message: dict[str, Any] = {}
    blocks: dict[int, _Block] = {}
    for event in _events(stream):
        match event:
            case {"type": "error"}:
                return dict(event)
            case {"type": "message_start", "message": dict(start)}:
                message = start
            case {"type": "content_block_start", "index": int(at), "content_block": dict(fields)}:
                blocks[at] = _Block(fields)
            case {"type": "content_block_delta", "index": int(at), "delta": dict()} if at in blocks:
                blocks[at].apply(event["delta"])
            case {"type": "content_block_stop", "index": int(at), "incomplete": True}:
                blocks.pop(at, None)
            case {"type": "content_block_start" | "content_block_delta"}:
                raise RecordError("an event of the stream names no block")
            case {"type": "message_delta", "delta": dict(delta)}:
                message |= delta
            case {"type": "message_stop"}:
                uncut = message.get("stop_reason") in _UNCUT
                return message | {"content": [blocks[at].whole(uncut) for at in sorted(blocks)]}
    return None


def _events(stream: bytes) -> Iterator[Any]:
    """The data of each server-sent event. One that no empty line ends has been cut off."""
    for event in re.sub(rb"\r\n?", b"\n", stream).split(b"\n\n")[:-1]:
        if data := re.findall(rb"^data:(.*)", event, re.MULTILINE):
            yield decode_json(b"\n".join(data))
