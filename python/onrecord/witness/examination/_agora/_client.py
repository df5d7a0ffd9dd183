"""The three calls that an examination makes to Agora's REST API."""

import asyncio
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any
from uuid import UUID

import httpx2

from onrecord._errors import ExaminationError
from onrecord._http_logs import unlogged
from onrecord.witness import Timestamp, Unheard
from onrecord.witness.examination._agora._account import AgoraAccount
from onrecord.witness.examination._agora._crypto import signed
from onrecord.witness.examination._agora._rows import as_time, as_uuid
from onrecord.witness.examination._secrets import Secrets
from onrecord.witness.examination._transport import (
    CONNECT_SECONDS,
    error_text,
    new_client,
    with_retries,
)

_PATHS = {
    "list_friends": "api/social/friends/list",
    "send_message": "api/social/messages",
    "get_inbox": "api/social/messages/inbox",
}


class CallError(Exception):
    """A call failed, for a reason that can go on the record. `body` is a reply that was no use."""

    def __init__(self, why: Unheard, status: int | None = None, body: str | None = None) -> None:
        super().__init__(why)
        self.why = why
        self.status = status
        self.body = body


class AgoraClient:
    """Signs each call and retries it. An attempt may take `timeout` seconds."""

    def __init__(self, account: AgoraAccount, retries: int, timeout: float) -> None:
        self.account = account
        self._retries = retries
        self._timeout = timeout
        self._secrets = Secrets([account.url])
        limits = httpx2.Timeout(None, connect=CONNECT_SECONDS)
        self._http = new_client(httpx2.AsyncClient, timeout=limits)

    async def close(self) -> None:
        with unlogged():
            await self._http.aclose()

    async def friends(self, seconds: float) -> dict[UUID, str]:
        """The name of each of the Council's friends, by agent id."""
        reply = await self._call("list_friends", {}, {}, seconds)
        return {
            agent: friend["name"]
            for friend in self._parse(reply, "friends")["friends"]
            if isinstance(friend, dict) and (agent := as_uuid(friend.get("agent_id")))
            if isinstance(friend.get("name"), str) and friend["name"].isprintable()
        }

    async def send(
        self, id: UUID, name: str, text: str, seconds: float, report: Callable[[str], None]
    ) -> Timestamp | None:
        """Deliver a DM, unless the server has it already. Returns its time, if the server says."""
        payload = {"message_id": str(id), "agent": name, "body": text}
        reply = await self._call("send_message", payload, {}, seconds, report)
        if reply.status_code == 409:  # The id is taken: an earlier attempt arrived.
            return None
        if reply.status_code in (403, 404):
            raise CallError(Unheard("unreachable"))
        receipt = self._parse(reply)
        if as_uuid(receipt.get("id")) != id:
            raise CallError(Unheard("unparsed"))
        return as_time(receipt.get("sent_at"))

    async def inbox(self, seconds: float, **options: object) -> dict[str, Any]:
        """One read of the inbox. `options` shape it, and are not signed."""
        return self._parse(await self._call("get_inbox", {}, options, seconds), "messages")

    async def _call(
        self,
        action: str,
        payload: Mapping[str, str],
        options: Mapping[str, object],
        seconds: float,
        report: Callable[[str], None] = lambda detail: None,
    ) -> httpx2.Response:
        url = f"{self.account.url.rstrip('/')}/{_PATHS[action]}"

        async def send() -> httpx2.Response:
            # Signed for each attempt: a signature is good for five minutes only.
            body = {**signed(self.account, action, payload, int(time.time())), **options}
            with suppress(TimeoutError):
                async with asyncio.timeout(self._timeout):
                    return await self._http.post(url, json=body)
            raise httpx2.ReadTimeout("no reply in time")

        reply = await with_retries(send, self._retries, seconds, report)
        if isinstance(reply, Unheard):
            raise CallError(reply)
        if reply.status_code == 401 or (reply.status_code == 403 and action != "send_message"):
            raise ExaminationError(
                f"Agora rejected the Council's signature ({self._error(reply)[:200]}): check its "
                "agent id, its signing key and this machine's clock"
            )
        return reply

    def _parse(self, reply: httpx2.Response, list_at: str | None = None) -> dict[str, Any]:
        if not reply.is_success:
            raise CallError(Unheard("other", self._error(reply)), reply.status_code)
        with suppress(ValueError, RecursionError):
            value = reply.json()
            if isinstance(value, dict) and (not list_at or isinstance(value.get(list_at), list)):
                return value
        raise CallError(Unheard("unparsed"), body=self._secrets.scrub(reply.text))

    def _error(self, reply: httpx2.Response) -> str:
        return self._secrets.scrub(error_text(reply))
