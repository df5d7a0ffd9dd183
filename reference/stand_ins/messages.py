"""A stand-in for a Messages API, which can misbehave on request."""

from collections import defaultdict, deque

from reference.stand_ins.server import Reply, Server


def message(content, stop_reason="end_turn", **more):
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    body = {"id": "msg_1", "type": "message", "role": "assistant", "content": blocks}
    return Reply({**body, "stop_reason": stop_reason, "usage": {"output_tokens": 1}, **more})


def error(status, text="Something went wrong", **headers):
    body = {"type": "error", "error": {"type": "api_error", "message": text}}
    return Reply(body, status, {name.replace("_", "-"): value for name, value in headers.items()})


class MessagesServer(Server):
    """Plays each model's script, an entry a request, and then answers plainly.

    An entry is what `respond` returns, or a function from the request to that.
    """

    def __init__(self):
        super().__init__()
        self._scripts = defaultdict(deque)

    def script(self, model, *entries):
        self._scripts[model].extend(entries)

    def requests_of(self, model):
        return [request for request in self.requests if request.json["model"] == model]

    def respond(self, request):
        if not request.path.endswith("/v1/messages"):
            return error(404, "Not found")
        body = request.json
        if script := self._scripts[body["model"]]:
            entry = script.popleft()
            return entry(request) if callable(entry) else entry
        return message(f"Answer {len(body['messages']) // 2 + 1} of {body['model']}.")
