"""Calls to a Messages API through the official SDK, with none of its ambient settings."""

from collections.abc import Callable

import anthropic
import httpx2

from onrecord._http_logs import unlogged
from onrecord.witness import Unheard
from onrecord.witness.examination._secrets import ANTHROPIC_URL
from onrecord.witness.examination._transport import CONNECT_SECONDS, new_client, with_retries


class MessagesClient:
    """One pool of connections, for any number of endpoints."""

    def __init__(self, transport: httpx2.AsyncBaseTransport | None) -> None:
        options = {} if transport is None else {"transport": transport}
        # The SDK's kind of client turns TCP keep-alive on, which a long wait for a reply needs.
        self._http = new_client(anthropic.DefaultAsyncHttpxClient, **options)

    async def close(self) -> None:
        with unlogged():
            await self._http.aclose()

    async def create(
        self,
        endpoint: str | None,
        key: str,
        body: bytes,
        retries: int,
        seconds: float,
        report: Callable[[str], None],
    ) -> httpx2.Response | Unheard:
        async def send() -> httpx2.Response:
            # An explicit key, even an empty one, and an explicit URL keep the SDK from looking
            # for others in the environment and in profiles on disk.
            sdk = anthropic.AsyncAnthropic(
                api_key=key,
                base_url=endpoint or ANTHROPIC_URL,
                http_client=self._http,
                max_retries=0,
                open_telemetry=False,
                timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
            )
            headers = {} if endpoint is None else _only_our_headers(sdk, key)
            try:
                # Bytes both ways: the SDK's typed models add null keys and respell numbers.
                return await sdk.post(
                    "/v1/messages",
                    cast_to=httpx2.Response,
                    content=body,
                    options={"headers": headers},
                )
            except anthropic.APIStatusError as error:
                return error.response
            except anthropic.APIConnectionError as error:
                cause = error.__cause__
            raise cause if isinstance(cause, httpx2.RequestError) else httpx2.ConnectError("")

        return await with_retries(send, retries, seconds, report)


def _only_our_headers(sdk: anthropic.AsyncAnthropic, key: str) -> dict[str, str | anthropic.Omit]:
    """The SDK always adds ANTHROPIC_CUSTOM_HEADERS, which may hold credentials for Anthropic."""
    dropped = {name.lower() for name in sdk.default_headers} - {"anthropic-version"}
    ours = {
        "accept": "application/json",
        "content-type": "application/json",
        "user-agent": sdk.user_agent,
        **{name.lower(): value for name, value in sdk.auth_headers.items() if key},
    }
    return {**dict.fromkeys(dropped, anthropic.omit), **ours}
