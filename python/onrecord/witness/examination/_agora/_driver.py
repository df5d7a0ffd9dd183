"""The driver for witnesses who are agents on Agora."""

from typing import TYPE_CHECKING, Self

from onrecord._errors import ExaminationError
from onrecord._extras import live_extra
from onrecord.witness import AgoraSource
from onrecord.witness.examination._agora._account import AgoraAccount
from onrecord.witness.examination._hearing import Hearing, Inbox, Outcome

if TYPE_CHECKING:
    from onrecord.witness.examination._agora._session import Session


class AgoraDriver:
    """Sends each batch as signed DMs from the Council's account, and reads the answers.

    Without an `account`, the environment gives it when it is first needed. The inbox is read at
    least every `poll` seconds. A request may take `timeout` seconds, and a failed connection, a
    rate limit and a server error are tried again `retries` times.
    """

    def __init__(
        self,
        account: AgoraAccount | None = None,
        *,
        poll: float = 15,
        timeout: float = 30,
        retries: int = 4,
    ) -> None:
        self._account = account
        self._poll = poll
        self._timeout = timeout
        self._retries = retries
        self._session: Session | None = None
        self._users = 0

    async def __aenter__(self) -> Self:
        self._users += 1
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._users -= 1
        if self._session and not self._users:
            session, self._session = self._session, None
            await session.close()

    async def hear(self, hearing: Hearing) -> Outcome:
        source = hearing.witness.source
        if not isinstance(source, AgoraSource) or hearing.post is None:
            raise ExaminationError(f"witness {hearing.witness.id}: it is not an agent on Agora")
        async with self:
            return await self._session_for(hearing.post.inbox).hear(
                hearing, hearing.post, source.agent
            )

    async def read_inbox(self, inbox: Inbox) -> None:
        async with self:
            why = await self._session_for(inbox).reader.read(self._timeout)
        if why:
            raise ExaminationError(f"Agora's inbox cannot be read: {why.detail or why.reason}")

    def _session_for(self, inbox: Inbox) -> "Session":
        with live_extra("Hearing an Agora witness"):
            from onrecord.witness.examination._agora._client import AgoraClient
            from onrecord.witness.examination._agora._session import Session

        if self._session is None:
            account = self._account or AgoraAccount.from_env()
            client = AgoraClient(account, self._retries, self._timeout)
            self._session = Session(client, inbox, self._poll)
        if self._session.inbox is not inbox:
            raise ExaminationError("another examination is reading this account's inbox")
        return self._session
