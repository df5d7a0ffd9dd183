"""One round's dealings with Agora: each batch sent once, and each answer waited for."""

import asyncio
import time
from uuid import UUID

from onrecord._errors import ExaminationError
from onrecord.witness.examination._agora._client import AgoraClient, BusyError, UndeliveredError
from onrecord.witness.examination._agora._crypto import NO_KEY, WRONG_KEY
from onrecord.witness.examination._agora._reader import InboxReader
from onrecord.witness.examination._events import InboxMessage
from onrecord.witness.examination._hearing import BlockedError, Hearing, Outcome
from onrecord.witness.examination._inbox import Inbox
from onrecord.witness.examination._post import Post

_GRACE_SECONDS = 5
_INBOX_DOWN = "the Council could not read its inbox, so an answer may have come"
_NO_RECEIPT = "Agora gave no receipt, so the question may not have arrived"
_LOCKED = "a message came that the Council could not decrypt"


class Session:
    """What the Agora witnesses of a round share: a client, the friends list and the reader."""

    def __init__(self, client: AgoraClient, inbox: Inbox, poll: float, quiet: float) -> None:
        self.inbox = inbox
        self.reader = InboxReader(client, inbox, poll)
        self._client = client
        self._quiet = quiet
        self._friends: asyncio.Task[dict[UUID, str]] | None = None

    async def close(self) -> None:
        await self.reader.close(_GRACE_SECONDS)

    async def collect(self) -> None:
        """Read late messages, and raise unless every one could be had and opened."""
        if error := await self.reader.read():
            raise ExaminationError(f"the inbox cannot be read: {error}")
        if problem := _missing_key(self.inbox.unreadable_from_witnesses()):
            raise ExaminationError(f"a witness's message is saved, but {problem}")

    async def hear(self, hearing: Hearing, post: Post, agent: UUID) -> Outcome:
        try:
            if not post.delivered:
                await self._deliver(hearing, post, agent)
        except BlockedError as error:
            if isinstance(error, BusyError) and not post.begun:
                return error.why
            # An answer that numbers the questions shows that the batch arrived after all.
            if post.begun and await self.reader.read() is None and (answer := post.answer()):
                return answer
            raise
        return await self._await_answer(hearing, post)

    async def _deliver(self, hearing: Hearing, post: Post, agent: UUID) -> None:
        self._friends = self._friends or asyncio.create_task(self._client.friends(hearing.wait))
        name = self._client.name_of(agent, await self._friends)
        resumed = post.begun
        if not resumed:
            await self._await_quiet(hearing, post)
        parts = post.unsent()
        for number, (id, text) in enumerate(parts, 1):
            hearing.report("sending" if len(parts) == 1 else f"sending {number} of {len(parts)}")
            first = number == 1
            try:
                sent_at = await self._client.send(
                    id,
                    name,
                    text,
                    hearing,
                    tried_before=first and resumed,
                    # What comes while a part is held up must not pass for the answer to it.
                    before_repeat=self.reader.read,
                )
            except UndeliveredError as error:
                if error.may_have_arrived:
                    raise BlockedError(f"{error}, so no receipt came", _NO_RECEIPT) from None
                if first:
                    post.refused()
                raise error.cause from None
            if number == len(parts) - 1:
                # What is in hand when the last part falls due is known not to answer it.
                await self._read_all(hearing.wait)
            post.sent(sent_at)

    async def _await_quiet(self, hearing: Hearing, post: Post) -> None:
        """Whatever the witness says to its last batch could pass for its answer to this one."""
        deadline = time.monotonic() + max(hearing.wait, self._quiet)
        await self._read_all(hearing.wait)
        while (quiet := post.seconds_quiet()) is not None:
            left = min(self._quiet - quiet, deadline - time.monotonic())
            if left <= 0:
                return
            hearing.report("waiting for it to finish its last answer")
            await self._read_all(hearing.wait, within=left)

    async def _read_all(self, seconds: float, within: float = 0) -> None:
        """Read the inbox or raise. A busy server is tried for `seconds`."""
        deadline = time.monotonic() + seconds
        while error := await self.reader.read(within):
            within = deadline - time.monotonic()
            if within <= 0 or not isinstance(error, BusyError):
                raise error

    async def _await_answer(self, hearing: Hearing, post: Post) -> Outcome:
        status = "waiting for the answer"
        while True:
            hearing.report(status)
            # Only a read that starts after the deadline can show that nothing came in time.
            left = post.seconds_left()
            if error := await self.reader.read(left):
                if left <= 0:
                    raise BlockedError(f"the inbox cannot be read: {error}", _INBOX_DOWN)
                status = f"waiting; the inbox cannot be read: {error}"
                continue
            answer = post.answer()
            replies = post.replies()
            earlier = replies[: replies.index(answer)] if answer else replies
            if problem := _missing_key(earlier):
                raise BlockedError(f"its answer is saved, but {problem}", _LOCKED)
            if outcome := answer or post.why_unanswered(wait_ended=left <= 0):
                return outcome
            status = "waiting for the answer"
            if problems := [message.problem for message in earlier if message.text is None]:
                status = f"waiting; a message was set aside, as {problems[-1]}"


def _missing_key(messages: list[InboxMessage]) -> str | None:
    """The problem of the first of `messages` that the right encryption key would open."""
    return next((m.problem for m in messages if m.problem in (NO_KEY, WRONG_KEY)), None)
