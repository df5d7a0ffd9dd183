"""The one reader of the Council's inbox, which serves every waiting witness."""

import asyncio
import time
from dataclasses import replace
from typing import Any

from onrecord.witness import Unheard
from onrecord.witness.examination._agora._client import AgoraClient, CallError
from onrecord.witness.examination._agora._rows import LISTED, read_listing, read_row
from onrecord.witness.examination._events import now
from onrecord.witness.examination._hearing import Inbox

_INDEX_PAGE = 150
_MAX_PAGES = 50  # Under a flood, what is left stays unread until the next drain.
_SHORTEST_PAUSE = 0.25
_RETRY_SECONDS = 30  # The read after a deadline decides the record, so it too is retried.
_REFUSED_FIELD = (400, 404, 422)


class InboxReader:
    """Drains the inbox so that nothing is lost when a reply, or this process, is.

    A read marks up to 40 messages read, and only the latest 10 of those are ever listed again.
    So the index, which marks nothing when more than five are unread, is saved first, and
    whatever it listed and no read delivered is then fetched by id.
    """

    def __init__(self, client: AgoraClient, inbox: Inbox, poll: float) -> None:
        self._client = client
        self._inbox = inbox
        self._poll = poll
        self._has_index = True
        self._started = time.monotonic()
        self._next_drain = self._started
        self._drains = 0
        self._drain: asyncio.Task[Unheard | None] | None = None
        self._turn = asyncio.Lock()
        self._closing = False
        inbox.keep(
            read_row(message.row, client.account, message.received_at)
            for message in inbox.unreadable()
            if message.encrypted
        )

    async def read(self, seconds: float) -> Unheard | None:
        """Wait for a drain that starts after this call. Returns why it failed, if it did."""
        drains_before = self._drains
        async with self._turn:
            if self._drains == drains_before:
                await asyncio.sleep(min(self._next_drain - time.monotonic(), max(seconds, 0)))
                if self._drain:
                    await asyncio.wait([self._drain])
                self._drains += 1
                self._drain = asyncio.create_task(self._drain_inbox(max(seconds, _RETRY_SECONDS)))
            assert self._drain
            # Cancelling a witness must not drop a reply whose messages are now marked read.
            return await asyncio.shield(self._drain)

    async def close(self, grace: float) -> None:
        """Give a read that is under way `grace` seconds to be saved."""
        self._closing = True
        if self._drain:
            await asyncio.wait([self._drain], timeout=grace)
            self._drain.cancel()
            await asyncio.gather(self._drain, return_exceptions=True)

    async def _drain_inbox(self, seconds: float) -> Unheard | None:
        why = None
        try:
            for _ in range(_MAX_PAGES):
                news = await self._save_index(seconds)
                news |= self._keep(await self._fetch(seconds))
                if not news:
                    break
            await self._fetch_listed(seconds)
        except CallError as error:
            why = error.why
        # A quick answer is noticed quickly, and a long wait costs few requests.
        moment = time.monotonic()
        pause = max(_SHORTEST_PAUSE, (moment - self._started) / 4)
        self._next_drain = moment + min(pause, self._poll)
        return why

    async def _save_index(self, seconds: float) -> bool:
        news, offset = False, 0
        while self._has_index and offset < _INDEX_PAGE * _MAX_PAGES:
            try:
                reply = await self._fetch(seconds, view="index", limit=_INDEX_PAGE, offset=offset)
            except CallError as error:
                if error.status not in _REFUSED_FIELD:
                    raise
                self._has_index = False  # A server from before the index.
                break
            news |= self._keep(reply)
            index = reply.get("index")
            lines = index.get("refs") if isinstance(index, dict) else None
            if not isinstance(lines, list):
                break
            listed = (read_listing(line, now()) for line in lines)
            news |= self._inbox.keep(m for m in listed if m and not self._inbox.get(m.id))
            if len(lines) < _INDEX_PAGE:
                break
            offset += len(lines)
        return news

    async def _fetch_listed(self, seconds: float) -> None:
        for message in self._inbox.unreadable():
            if message.problem == LISTED:
                try:
                    self._keep(await self._fetch(seconds, message=str(message.id)))
                except CallError as error:
                    if error.status is None or error.status >= 500:
                        raise
                if self._inbox.get(message.id) == message:
                    self._inbox.keep([replace(message, problem="the server no longer has it")])

    async def _fetch(self, seconds: float, **options: object) -> dict[str, Any]:
        if self._closing:
            raise asyncio.CancelledError
        try:
            return await self._client.inbox(seconds, **options)
        except CallError as error:
            if error.body:  # Whatever it is, it may be the only copy of some messages.
                self._keep({"messages": [error.body]})
            raise

    def _keep(self, reply: dict[str, Any]) -> bool:
        received_at = now()
        account = self._client.account
        return self._inbox.keep(read_row(row, account, received_at) for row in reply["messages"])
