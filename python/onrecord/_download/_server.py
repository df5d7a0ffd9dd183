"""The two requests that a download makes."""

import json
import math
from collections.abc import Callable
from typing import Any

from onrecord._download._chain import Chain
from onrecord._errors import OnrecordError
from onrecord._http import BUSY, Client, NoReplyError, Reply, TooLargeError, with_retries

# Only this form of an entry has all that was signed, and lets its revisions be replayed.
_WHOLE_ORIGINAL = "detail=full_with_attachments&version=original&attestation=true"
_MAX_CHAIN_BYTES = 512 << 20
_MAX_ENTRY_BYTES = 64 << 20
_REPLY_SECONDS = 300
_RETRIES = 3
_MAX_WAIT_SECONDS = 600


class RefusedError(OnrecordError):
    """The server works, but did not give what was asked for."""


class FailedError(OnrecordError):
    """The server failed or gave no reply, several times."""


class BusyError(OnrecordError):
    """The server wants no more requests for now."""


class Server:
    """The log's public API at `url`, with or without its final `/api`."""

    def __init__(self, client: Client, url: str, notify: Callable[[str], None]) -> None:
        self._client = client
        self._api = url.rstrip("/").removesuffix("/api") + "/api"
        self._notify = notify

    async def chain(self) -> Chain:
        served, _ = await self._get("the chain", "governance/log/chain", _MAX_CHAIN_BYTES)
        if chain := Chain.parse(served):
            return chain
        raise RefusedError("the chain: the reply is not a list of one or more links")

    async def entry(self, entry_id: str) -> bytes:
        path = f"content/{entry_id}?{_WHOLE_ORIGINAL}"
        served, entry = await self._get(entry_id, path, _MAX_ENTRY_BYTES)
        if (
            isinstance(entry, dict)
            and entry.get("id") == entry_id
            and entry.get("data") is not None
        ):
            return served
        raise RefusedError(f"{entry_id}: the reply is not that entry with its `data`")

    async def _get(self, name: str, path: str, max_bytes: int) -> tuple[bytes, Any]:
        """The reply's bytes, and their value."""
        value = None

        async def send() -> Reply:
            nonlocal value
            reply = await self._client.request(
                "GET", f"{self._api}/{path}", timeout=_REPLY_SECONDS, max_bytes=max_bytes
            )
            try:
                value = json.loads(reply.body) if reply.ok else None
            except ValueError, RecursionError:
                # A proxy can cut a reply short and leave no other sign of it.
                raise NoReplyError("the reply is cut short, or is not JSON") from None
            return reply

        try:
            reply = await with_retries(
                send,
                retries=_RETRIES,
                seconds=_MAX_WAIT_SECONDS,
                report=lambda trouble: self._notify(f"{name}: {trouble}"),
            )
        except TooLargeError as error:
            raise RefusedError(f"{name}: {error}") from None
        except NoReplyError as error:
            raise FailedError(f"{name}: {error}") from None
        if reply.ok:
            return reply.body, value
        raise _error_for(reply, f"{name}: HTTP {reply.status}")


def _error_for(reply: Reply, trouble: str) -> OnrecordError:
    if reply.retry_after or reply.status in BUSY:
        wait = reply.retry_after
        when = f"in {math.ceil(wait / 60)} min" if 0 < wait < math.inf else "later"
        return BusyError(f"{trouble}; the server is busy, so run this again {when}")
    if "location" in reply.headers:
        return RefusedError(f"{trouble}; the server has moved to {reply.headers['location']:.200}")
    return FailedError(trouble) if reply.status >= 500 else RefusedError(trouble)
