"""The driver for witnesses who are agents on Agora."""

from typing import TYPE_CHECKING, Self
from uuid import UUID

from onrecord import _http
from onrecord._errors import ExaminationError
from onrecord._extras import live_extra
from onrecord.witness import AgoraSource, Witness
from onrecord.witness.examination._agora._account import AgoraAccount
from onrecord.witness.examination._hearing import Hearing, Outcome
from onrecord.witness.examination._inbox import Inbox

if TYPE_CHECKING:
    from onrecord.witness.examination._agora._client import AgoraClient
    from onrecord.witness.examination._agora._session import Session

_FEATURE = "Hearing an Agora witness"


class AgoraDriver:
    """Sends each batch as signed DMs from the Council's account, and reads the answers.

    Without an `account`, the environment gives it when it is first needed. The inbox is read at
    least every `poll` seconds. A request may take `timeout` seconds, and a failed connection and
    a server error are tried again `retries` times. An agent that has not numbered every question
    of its last batch gets the next once it has been silent for `quiet` seconds.
    """

    def __init__(
        self,
        account: AgoraAccount | None = None,
        *,
        poll: float = 15,
        timeout: float = 30,
        retries: int = 4,
        quiet: float = 60,
    ) -> None:
        self._account = account
        self._poll = poll
        self._timeout = timeout
        self._retries = retries
        self._quiet = quiet
        self._http = _http.Client(_FEATURE)
        self._session: Session | None = None
        self._users = 0

    async def __aenter__(self) -> Self:
        self._users += 1
        await self._http.__aenter__()
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._users -= 1
        try:
            if self._session and not self._users:
                session, self._session = self._session, None
                await session.close()
        finally:
            await self._http.__aexit__(*exception)

    def secret_keys(self) -> list[str]:
        """The keys of the account that was given, as they would be written."""
        keys = (self._account.signing_key, self._account.encryption_key) if self._account else ()
        return [key.hex() for key in keys if key]

    async def check(self, witness: Witness) -> str:
        """Try the account and the friendship. The inbox is left alone, since reading marks it."""
        client = self._client()
        client.name_of(_agent(witness), await client.friends(self._timeout))
        return "ready"

    async def hear(self, hearing: Hearing) -> Outcome:
        agent, post = _agent(hearing.witness), hearing.post
        assert post
        async with self:
            return await self._session_for(post.inbox).hear(hearing, post, agent)

    async def read_inbox(self, inbox: Inbox) -> None:
        async with self:
            await self._session_for(inbox).collect()

    def _client(self) -> AgoraClient:
        with live_extra(_FEATURE):
            from onrecord.witness.examination._agora._client import AgoraClient

        account = self._account or AgoraAccount.from_env()
        return AgoraClient(self._http, account, self._retries, self._timeout)

    def _session_for(self, inbox: Inbox) -> Session:
        if self._session is None:
            client = self._client()
            from onrecord.witness.examination._agora._session import Session

            self._session = Session(client, inbox, self._poll, self._quiet)
        if self._session.inbox is not inbox:
            raise ExaminationError("another examination is reading this account's inbox")
        return self._session


def _agent(witness: Witness) -> UUID:
    if not isinstance(witness.source, AgoraSource):
        raise ExaminationError("it is not an agent on Agora")
    return witness.source.agent
