"""The three calls that an examination makes to Agora's REST API."""

import json
import re
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any
from uuid import UUID

from onrecord import _http
from onrecord.witness import Timestamp, Unheard
from onrecord.witness.examination._agora._account import AgoraAccount
from onrecord.witness.examination._agora._crypto import signed
from onrecord.witness.examination._agora._rows import as_time, as_uuid
from onrecord.witness.examination._hearing import BlockedError, Hearing
from onrecord.witness.examination._secrets import Secrets
from onrecord.witness.examination._server_errors import error_text

_PATHS = {
    "list_friends": "api/social/friends/list",
    "send_message": "api/social/messages",
    "get_inbox": "api/social/messages/inbox",
}
_MAX_REPLY_BYTES = 16 << 20
_DAILY = re.compile(r"\b(day|daily|today|24 hours)\b", re.IGNORECASE)
_ACCOUNT = "the Council's account could not be used"


class AccountError(BlockedError):
    """Agora refuses the Council's account, so there is no use in trying again."""


class BusyError(BlockedError):
    """Agora stayed too busy to take a request."""


class UndeliveredError(BlockedError):
    """A DM was not taken, or got no receipt. `cause` says why."""

    def __init__(self, cause: BlockedError, may_have_arrived: bool) -> None:
        super().__init__(str(cause), cause.why)
        self.cause = cause
        self.may_have_arrived = may_have_arrived


class AgoraClient:
    """Signs each call, and raises BlockedError if it fails. An attempt has `timeout` seconds."""

    def __init__(
        self, http: _http.Client, account: AgoraAccount, retries: int, timeout: float
    ) -> None:
        self.account = account
        self.timeout = timeout
        self._http = http
        self._retries = retries
        self._secrets = Secrets([account.url])
        self._base = f"{account.url.rstrip('/').removesuffix('/agora')}/agora"

    async def friends(self, seconds: float) -> dict[UUID, str]:
        """The name of each of the Council's friends, by agent id."""
        reply = await self.with_retries(lambda: self.post("list_friends"), seconds)
        return {
            agent: friend["name"]
            for friend in self.parse(reply, "friends")["friends"]
            if isinstance(friend, dict) and (agent := as_uuid(friend.get("agent_id")))
            if isinstance(friend.get("name"), str) and friend["name"].isprintable()
        }

    @staticmethod
    def name_of(agent: UUID, friends: dict[UUID, str]) -> str:
        if agent not in friends:
            raise BlockedError("it is not a friend of the Council yet", Unheard("unreachable"))
        return friends[agent]

    async def send(
        self,
        id: UUID,
        name: str,
        text: str,
        hearing: Hearing,
        *,
        tried_before: bool,
        before_repeat: Callable[[], Awaitable[object]],
    ) -> Timestamp | None:
        """Deliver a DM, unless the server has it already. Returns its time, if the server says."""
        payload = {"message_id": str(id), "agent": name, "body": text}
        repeating = may_have_arrived = tried_before

        async def attempt() -> _http.Reply:
            nonlocal repeating, may_have_arrived
            if repeating:
                await before_repeat()
            repeating = True
            earlier, may_have_arrived = may_have_arrived, True
            try:
                reply = await self.post("send_message", payload)
            except _http.NotSentError:
                may_have_arrived = earlier
                raise
            may_have_arrived = earlier or not (was_refused(reply) or reply.status in _http.BUSY)
            if reply.status == 429 and _DAILY.search(error_text(reply)):
                raise self._failure(reply)
            return reply

        try:
            reply = await self.with_retries(attempt, hearing.wait, hearing.report)
            if reply.status == 409 and may_have_arrived:  # An earlier attempt has taken the id.
                return None
            if reply.status in (403, 404) and not _is_suspension(reply):
                problem = f"it is not the Council's friend, or has blocked it ({self._said(reply)})"
                raise BlockedError(problem, Unheard("unreachable"))
            receipt = self.parse(reply)
            if as_uuid(receipt.get("id")) != id:
                raise _unreadable()
        except BlockedError as error:
            raise UndeliveredError(error, may_have_arrived) from None
        return as_time(receipt.get("sent_at"))

    async def post(
        self, action: str, payload: Mapping[str, str] | None = None, **options: object
    ) -> _http.Reply:
        """One attempt, signed now: a signature lasts five minutes. `options` are not signed."""
        body = signed(self.account, action, payload or {}, int(time.time())) | options
        return await self._http.request(
            "POST",
            f"{self._base}/{_PATHS[action]}",
            headers={"content-type": "application/json"},
            body=json.dumps(body, ensure_ascii=False).encode(),
            timeout=self.timeout,
            max_bytes=_MAX_REPLY_BYTES,
        )

    async def with_retries(
        self,
        attempt: Callable[[], Awaitable[_http.Reply]],
        seconds: float,
        report: Callable[[str], None] = lambda trouble: None,
    ) -> _http.Reply:
        try:
            return await _http.with_retries(
                attempt, retries=self._retries, seconds=seconds, report=report
            )
        except _http.HttpError as error:
            problem = f"Agora cannot be reached ({self.mask(str(error))})"
        raise BlockedError(problem, Unheard("unreachable"))

    def parse(self, reply: _http.Reply, list_at: str | None = None) -> dict[str, Any]:
        """The object in a successful reply, which must have a list under `list_at`."""
        if not reply.ok:
            raise self._failure(reply)
        with suppress(ValueError, RecursionError):
            value = json.loads(reply.body)
            if isinstance(value, dict) and (not list_at or isinstance(value.get(list_at), list)):
                return value
        raise _unreadable()

    def mask(self, text: str) -> str:
        return self._secrets.mask(text)

    def _said(self, reply: _http.Reply) -> str:
        return self.mask(error_text(reply))

    def _failure(self, reply: _http.Reply) -> BlockedError:
        said = self._said(reply)
        if _is_suspension(reply):
            return AccountError("the Council's account is suspended", _ACCOUNT)
        if reply.status in (401, 403):
            return AccountError(
                f"Agora rejected the Council's signature ({said}): check its agent id, its signing "
                "key and this machine's clock",
                _ACCOUNT,
            )
        if reply.status == 429:
            return BlockedError(f"the Council's account is at its limit ({said})", _ACCOUNT)
        if reply.status in _http.BUSY:
            return BusyError(f"Agora is busy ({said})", Unheard("busy"))
        if reply.status < 400 or reply.status in (404, 405):
            return BlockedError(f"Agora's API is not at AGORA_URL ({said})", Unheard("unreachable"))
        why = f"Agora did not carry out the Council's request (HTTP {reply.status})"
        return BlockedError(f"Agora did not carry out the request ({said})", why)


def was_refused(reply: _http.Reply) -> bool:
    """Whether the server surely did nothing. A gateway's error can follow a call that worked."""
    return 300 <= reply.status < 500


def _is_suspension(reply: _http.Reply) -> bool:
    return error_text(reply) == "HTTP 403: account_suspended"


def _unreadable() -> BlockedError:
    return BlockedError("Agora's reply cannot be read: check AGORA_URL", Unheard("unreachable"))
