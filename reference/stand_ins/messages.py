"""A stand-in for a Messages API, which can misbehave on request."""

import json
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Any

from reference.stand_ins.server import Reply, Request, Server

_MAX_UNSTREAMED_TOKENS = 21_333


def message(content: str | list[Any], stop_reason: str | None = "end_turn", **more: Any) -> Reply:
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    body = {"id": "msg_1", "type": "message", "role": "assistant", "content": blocks}
    return Reply({**body, "stop_reason": stop_reason, "usage": {"output_tokens": 1}, **more})


def error(status: int, text: str = "Something went wrong", **headers: object) -> Reply:
    body = {"type": "error", "error": {"type": "api_error", "message": text}}
    return Reply(body, status, {name.replace("_", "-"): value for name, value in headers.items()})


def event_stream(*events: dict[str, Any]) -> Reply:
    body = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
    return Reply(body.encode(), 200, {"Content-Type": "text/event-stream; charset=utf-8"})


def events_of(body: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The events in which the API streams the message `body`."""
    ending = {name: body.get(name) for name in ("stop_reason", "stop_details")}
    yield {"type": "message_start", "message": body | {"content": []} | dict.fromkeys(ending)}
    yield {"type": "ping"}
    for index, block in enumerate(body["content"]):
        start, deltas = _in_deltas(block)
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield from ({"type": "content_block_delta", "index": index, "delta": d} for d in deltas)
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": ending, "usage": body["usage"]}
    yield {"type": "message_stop"}


def _in_deltas(block: dict[str, Any]) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    def pieces(kind: str, field: str, text: str) -> list[dict[str, Any]]:
        return [{"type": kind, field: text[at : at + 3]} for at in range(0, len(text), 3)]

    match block:
        case {"type": "text", "text": text}:
            cited = [{"type": "citations_delta", "citation": c} for c in block.get("citations", ())]
            start = block | {"text": ""} | ({"citations": []} if cited else {})
            return start, cited + pieces("text_delta", "text", text)
        case {"type": "thinking", "thinking": text, "signature": signature}:
            signed = {"type": "signature_delta", "signature": signature}
            start = block | {"thinking": "", "signature": ""}
            return start, [*pieces("thinking_delta", "thinking", text), signed]
        case {"input": given}:
            deltas = pieces("input_json_delta", "partial_json", json.dumps(given))
            return block | {"input": {}}, deltas
    return block, []


def _has_blank_text(turn: dict[str, Any]) -> bool:
    blocks = turn["content"] if isinstance(turn["content"], list) else []
    return any(block["type"] == "text" and not block["text"].strip() for block in blocks)


class MessagesServer(Server):
    """Plays each model's script, an entry a request, and then answers plainly.

    An entry is what `respond` returns, or a function from the request to that. Like Anthropic's
    API, it refuses blank text blocks and, in version 2026-10-21, sampling settings, and it fails a
    long request that is not streamed. When they are set, it has only `models`, and wants
    `required_headers`.
    """

    def __init__(self) -> None:
        super().__init__()
        self.models = None
        self.required_headers = {}
        self.counts_tokens = True
        self._scripts = defaultdict(deque)

    def script(self, model: str, *entries: object) -> None:
        self._scripts[model].extend(entries)

    def requests_of(self, model: str) -> list[Request]:
        return [request for request in self.requests if request.json["model"] == model]

    def respond(self, request: Request) -> Reply | str:
        counting = self.counts_tokens and request.path.endswith("/v1/messages/count_tokens")
        if not (counting or request.path.endswith("/v1/messages")):
            return error(404, "Not found")
        if refusal := self._check(request):
            return refusal
        if counting:
            return Reply({"input_tokens": 1})
        body = request.json
        if script := self._scripts[body["model"]]:
            entry = script.popleft()
            reply = entry(request) if callable(entry) else entry
        else:
            reply = message(f"Answer {len(body['messages']) // 2 + 1} of {body['model']}.")
        match reply:
            case Reply(body={"type": "message"}) if body.get("stream"):
                return event_stream(*events_of(reply.body))
        return reply

    def _check(self, request: Request) -> Reply | None:
        body = request.json
        if not self.required_headers.items() <= request.headers.items():
            return error(401, "Invalid key")
        if self.models is not None and body["model"] not in self.models:
            return error(404, f"model: {body['model']}")
        sampling = body.keys() & {"temperature", "top_p", "top_k"}
        if sampling and request.headers.get("anthropic-version") == "2026-10-21":
            return error(400, f"{min(sampling)}: Extra inputs are not permitted")
        if not body["messages"] or any(map(_has_blank_text, body["messages"])):
            return error(400, "messages: neither they nor their text may be empty")
        if body.get("max_tokens", 0) > _MAX_UNSTREAMED_TOKENS and not body.get("stream"):
            return error(504, "The request timed out")
        return None
