"""One round's dealings with Agora: each batch sent once, and each answer waited for."""

import asyncio
from uuid import UUID

from onrecord._errors import ExaminationError
from onrecord.witness import Unheard
from onrecord.witness.examination._agora._client import AgoraClient, CallError
from onrecord.witness.examination._agora._reader import InboxReader
from onrecord.witness.examination._agora._rows import NO_KEY
from onrecord.witness.examination._hearing import Hearing, Inbox, Outcome, Post

_GRACE_SECONDS = 5


class Session:
    """What the Agora witnesses of a round share: a client, the friends list and the reader."""

    def __init__(self, client: AgoraClient, inbox: Inbox, poll: float) -> None:
        self.inbox = inbox
        self.reader = InboxReader(client, inbox, poll)
        self._client = client
        self._friends: asyncio.Task[dict[UUID, str]] | None = None

    async def close(self) -> None:
        try:
            await self.reader.close(_GRACE_SECONDS)
        finally:
            await self._client.close()

    async def hear(self, hearing: Hearing, post: Post, agent: UUID) -> Outcome:
        try:
            if not post.delivered:
                await self._deliver(hearing, post, agent)
        except CallError as error:
            return error.why
        return await self._await_answer(hearing, post)

    async def _deliver(self, hearing: Hearing, post: Post, agent: UUID) -> None:
        self._friends = self._friends or asyncio.create_task(self._client.friends(hearing.wait))
        name = (await self._friends).get(agent)
        if name is None:
            raise CallError(Unheard("unreachable"))
        # What the witness sent earlier must be in hand, or it could be taken for the answer.
        if not post.begun and (why := await self.reader.read(hearing.wait)):
            raise CallError(why)
        parts = post.unsent()
        for number, (id, text) in enumerate(parts, 1):
            hearing.report("sending" if len(parts) == 1 else f"sending {number} of {len(parts)}")
            post.sent(await self._client.send(id, name, text, hearing.wait, hearing.report))

    async def _await_answer(self, hearing: Hearing, post: Post) -> Outcome:
        status = "waiting for the answer"
        while True:
            hearing.report(status)
            # Only a read that starts after the deadline can show that nothing came in time.
            left = post.seconds_left()
            why = await self.reader.read(left)
            problems = [message.problem for message in post.replies() if message.text is None]
            if NO_KEY in problems:
                raise ExaminationError(
                    f"witness {hearing.witness.id}: its answer is saved, but {NO_KEY}"
                )
            # After a failed drain an earlier message may still be unread.
            if (why is None or left <= 0) and (answer := post.answer()):
                return answer
            if left <= 0:
                return why or Unheard("unparsed" if problems else "timed_out")
            if why:
                status = f"waiting; the inbox cannot be read ({why.reason})"
            elif problems:
                status = f"waiting; a message was set aside, as {problems[-1]}"
            else:
                status = "waiting for the answer"
