"""Calls to one witness's Messages API."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from onrecord import _http
from onrecord._core import decode_json
from onrecord._errors import RecordError
from onrecord.witness import AnthropicSource, Conversation, Unheard
from onrecord.witness.examination._hearing import BlockedError, Unusable
from onrecord.witness.examination._messages._access import NO_ACCESS, headers_for, messages_url
from onrecord.witness.examination._messages._stream import assemble
from onrecord.witness.examination._server_errors import error_text

MAX_REPLY_BYTES = 16 << 20
_MAX_STREAM_BYTES = 64 << 20  # A stream wraps every few words in an event.
# Anthropic's API ends a request that is not streamed after ten minutes. Its own client expects
# that of its slowest models above this many tokens.
_MAX_UNSTREAMED_TOKENS = 8192
_CHECK_SECONDS = 30
_STREAM_ERRORS = {"overloaded_error": 529, "rate_limit_error": 429, "invalid_request_error": 400}
_BILLING = re.compile(r"\b(billing|credit|spend|usage limit|current quota)", re.IGNORECASE)


class _WaitEndedError(Exception):
    """The witness had the request for the whole wait, so it is not asked again."""


@dataclass(frozen=True, slots=True)
class MessagesClient:
    """Raises BlockedError for whatever shows that a request did not reach the model."""

    http: _http.Client
    source: AnthropicSource

    async def create(
        self, request: Conversation, wait: float, retries: int, report: Callable[[str], None]
    ) -> dict[str, Any] | Unusable:
        """The model's message. A busy server has `wait` seconds, and then so has the model."""
        fields = request.request
        streamed = fields["max_tokens"] > _MAX_UNSTREAMED_TOKENS
        body = (Conversation(fields | {"stream": True}) if streamed else request).to_json().encode()
        message: Any = None

        async def send() -> _http.Reply:
            nonlocal message
            try:
                reply = await self._post("", body, wait, streamed)
            except _http.TimedOutError:
                raise _WaitEndedError from None
            reply, message = _decoded(reply)
            if reply.status == 429 and _BILLING.search(error_text(reply)):
                raise self._blocked(reply)  # This limit is the account's, and will not pass.
            return reply

        try:
            reply = await _http.with_retries(send, retries=retries, seconds=wait, report=report)
        except _WaitEndedError:
            return Unusable(Unheard("timed_out"))
        except _http.UnreadableReplyError:
            return Unusable(Unheard("unparsed"))
        except _http.HttpError as error:
            raise _unreachable(error) from None
        if reply.status in _http.BUSY:
            return Unusable(Unheard("busy"))
        if not reply.ok or _is_from_another_api(reply, message):
            raise self._blocked(reply)
        if not isinstance(message, dict):
            body_as_block = {"type": "text", "text": reply.body.decode(errors="replace")}
            return Unusable(Unheard("unparsed"), [body_as_block])
        return message

    async def check(self) -> str:
        """Try the key, the endpoint and the model by counting tokens, which asks nothing."""
        model = self.source.prompt["model"]
        greeting = {"model": model, "messages": [{"role": "user", "content": "Hello."}]}
        # A server that does not count tokens shows that it is there by refusing this as invalid.
        empty = {"model": model, "max_tokens": 1, "messages": []}
        try:
            reply = await self._post("/count_tokens", json.dumps(greeting).encode(), _CHECK_SECONDS)
            if reply.ok and b'"input_tokens"' in reply.body:
                return "ready"
            # Some servers answer 200 to a path that they do not know.
            counts = reply.status not in (200, 404, 405, 501) or "model" in error_text(reply)
            if not counts:
                reply = await self._post("", json.dumps(empty).encode(), _CHECK_SECONDS)
        except _http.HttpError as error:
            raise _unreachable(error) from None
        if reply.status in _http.BUSY:
            return "its server is there, but is too busy to be checked further"
        takes_messages = reply.status in (400, 422) or (reply.ok and b'"content"' in reply.body)
        if counts or not takes_messages:
            raise self._blocked(reply)
        return "its server is there; the model could not be checked"

    async def _post(
        self, suffix: str, body: bytes, timeout: float, streamed: bool = False
    ) -> _http.Reply:
        return await self.http.request(
            "POST",
            messages_url(self.source) + suffix,
            headers=headers_for(self.source),
            body=body,
            timeout=timeout,
            max_bytes=_MAX_STREAM_BYTES if streamed else MAX_REPLY_BYTES,
        )

    def _blocked(self, reply: _http.Reply) -> BlockedError:
        if reply.status in (401, 403):
            has_key = "authorization" in headers_for(self.source)
            trouble = "rejected its key" if has_key else "wants a key, which api_key_env must name"
            return BlockedError(f"the server {trouble} (HTTP {reply.status})", NO_ACCESS)
        said = error_text(reply) + (", and no message came back" if reply.ok else "")
        if reply.status < 400 or reply.status in (404, 405):
            problem = f"its endpoint or its model is wrong ({said})"
            return BlockedError(problem, Unheard("unreachable"))
        trouble = "failed" if reply.status >= 500 else "refused the request"
        why = f"the witness's server {trouble} (HTTP {reply.status})"
        return BlockedError(f"the server {trouble} ({said})", why)


def _decoded(reply: _http.Reply) -> tuple[_http.Reply, Any]:
    """The reply, or the error that its stream ends in, and its message if that can be read."""
    with suppress(RecordError):
        if not _is_stream(reply):
            return reply, decode_json(reply.body)  # It remembers how numbers are spelled.
        match assemble(reply.body):
            case None if reply.ok:
                raise _http.NoReplyError("the stream was cut off")
            case {"type": "error", "error": {"type": str(kind)}} as event:
                status = _STREAM_ERRORS.get(kind, 500)
                return _http.Reply(status, {}, json.dumps(event).encode()), None
            case message:
                return reply, message
    return reply, None


def _is_from_another_api(reply: _http.Reply, message: Any) -> bool:
    """Whether a successful reply is no message at all, as opposed to a damaged one."""
    if isinstance(message, dict):
        return message.keys().isdisjoint({"content", "stop_reason"})
    return not (_is_stream(reply) or reply.body.lstrip().startswith(b"{"))


def _is_stream(reply: _http.Reply) -> bool:
    return reply.headers.get("content-type", "").startswith("text/event-stream")


def _unreachable(error: _http.HttpError) -> BlockedError:
    problem = f"its server cannot be reached ({error})"
    return BlockedError(problem, Unheard("unreachable"))
