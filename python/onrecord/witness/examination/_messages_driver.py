"""The driver for witnesses behind a Messages API."""

import re
from typing import TYPE_CHECKING, Any, Self

from onrecord._core import decode_json
from onrecord._errors import ExaminationError, RecordError
from onrecord._extras import live_extra
from onrecord.witness import AnthropicSource, Unheard
from onrecord.witness.examination._hearing import Hearing, Outcome
from onrecord.witness.examination._secrets import ANTHROPIC_KEY_VARIABLES, from_env, own_endpoint

if TYPE_CHECKING:
    import httpx2

    from onrecord.witness.examination._messages_client import MessagesClient


class MessagesDriver:
    """Sends each witness its conversation so far, and takes the reply's blocks as they come.

    A failed connection, a rate limit and a server error are tried again `retries` times.
    `transport` replaces the network, as in httpx.
    """

    def __init__(
        self, *, retries: int = 4, transport: "httpx2.AsyncBaseTransport | None" = None
    ) -> None:
        self._retries = retries
        self._transport = transport
        self._client: MessagesClient | None = None
        self._users = 0

    async def __aenter__(self) -> Self:
        with live_extra("Hearing a Messages API witness"):
            from onrecord.witness.examination._messages_client import MessagesClient

        self._client = self._client or MessagesClient(self._transport)
        self._users += 1
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._users -= 1
        if self._client and not self._users:
            client, self._client = self._client, None
            await client.close()

    async def hear(self, hearing: Hearing) -> Outcome:
        witness, source = hearing.witness.id, hearing.witness.source
        if not isinstance(source, AnthropicSource) or hearing.request is None:
            raise ExaminationError(f"witness {witness}: it is not behind a Messages API")
        key = _key(witness, source)
        body = hearing.request.to_json().encode()
        async with self:
            from onrecord.witness.examination._transport import error_text

            assert self._client
            response = await self._client.create(
                own_endpoint(source), key, body, self._retries, hearing.wait, hearing.report
            )
        if isinstance(response, Unheard):
            return response
        if response.status_code in (401, 403):
            trouble = "rejected its key" if key else "wants a key, which api_key_env must name"
            raise ExaminationError(
                f"witness {witness}: the server {trouble} (HTTP {response.status_code})"
            )
        if not response.is_success:
            return Unheard("other", error_text(response))
        return read_reply(response.content)


def _key(witness: str, source: AnthropicSource) -> str:
    """The key for `source`, which is empty for an endpoint that takes none."""
    anthropic_keys = [key for name in ANTHROPIC_KEY_VARIABLES if (key := from_env(name))]
    elsewhere = own_endpoint(source) is not None
    if source.api_key_env is None:
        key = "" if elsewhere else next(iter(anthropic_keys), "")
        problem = None if elsewhere or key else "ANTHROPIC_API_KEY is not set"
    # The variable's name is not quoted: people paste the key itself there by mistake.
    elif not (key := from_env(source.api_key_env)):
        problem = "the variable that its api_key_env names is not set"
    elif elsewhere and key in anthropic_keys:
        problem = "its api_key_env names Anthropic's key, which goes to Anthropic's API only"
    elif source.api_key_env.upper() in ("AGORA_SIGNING_KEY", "AGORA_ENCRYPTION_KEY"):
        problem = "its api_key_env names a key of the Council's account, which goes nowhere"
    else:
        problem = None
    if problem is None and not re.fullmatch("[ -~]*", key):
        problem = "its key holds a line break or another character that a header cannot"
    if problem:
        raise ExaminationError(f"witness {witness}: {problem}")
    return key


def read_reply(body: bytes) -> list[dict[str, Any]] | Unheard:
    """The content blocks of a finished reply, or why it is no answer."""
    try:
        reply = decode_json(body)  # Unlike json.loads, it remembers how numbers are spelled.
    except RecordError:
        return Unheard("unparsed")
    match reply:
        case {"stop_reason": "refusal", "stop_details": dict(details)}:
            given = {
                name: details[name]
                for name in ("category", "explanation")
                if isinstance(details.get(name), str)
            }
            return Unheard("api_refusal", **given)
        case {"stop_reason": "refusal" | "max_tokens" as reason}:
            return Unheard(reason)
        case {"stop_reason": "end_turn" | "stop_sequence", "content": list(blocks)}:
            return blocks
        case {"stop_reason": "tool_use"}:
            return Unheard("other", "the witness called a tool instead of answering")
        case {"stop_reason": str(reason), "content": list()}:
            return Unheard("other", f"the reply stopped with {reason}")
        case _:
            return Unheard("unparsed")
