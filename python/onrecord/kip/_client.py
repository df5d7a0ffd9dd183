"""A KIP memory over HTTP."""

import asyncio
from typing import TYPE_CHECKING, Any, Self

from onrecord._core import kip as core
from onrecord._errors import KipError
from onrecord._extras import live_extra
from onrecord._http_logs import guard_loggers, unlogged
from onrecord.kip._envelopes import Envelope
from onrecord.kip._replies import response_in
from onrecord.kip._token import Token

if TYPE_CHECKING:
    import httpx2

DEFAULT_TIMEOUT = 30.0
_MAX_REPLY_MIB = 64


class KipClient:
    """Reads from Anda Brain or a Nexus server, and sends neither anything but reads.

    `url` is the whole POST address: it ends in `/v1/SPACE/execute_kip_readonly` or in `/kip`.
    `timeout` is the seconds that one request may take in all. Inside `async with`, requests
    share connections; outside it, each opens and closes its own.
    """

    def __init__(
        self, url: str, token: str | None = None, *, timeout: float = DEFAULT_TIMEOUT
    ) -> None:
        if not timeout > 0:
            raise KipError("the timeout must be more than 0 seconds")
        self._url = _address(url)
        self._token = Token(token)
        self._timeout = timeout
        self._http: httpx2.AsyncClient | None = None
        self._users = 0

    def __repr__(self) -> str:
        return f"KipClient({self._token.hide(str(self._url.copy_with(query=None)))!r})"

    async def __aenter__(self) -> Self:
        self._users += 1
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._users -= 1
        if not self._users and self._http is not None:
            http, self._http = self._http, None
            await http.aclose()

    async def execute_kip_readonly(self, request: Envelope) -> dict[str, Any]:
        """The server's response to `request`, which may report that a command failed.

        Raises `KipError` if no response came, or, before sending, if `request` could write.
        """
        import httpx2

        body = core.body(request, self._url.path).encode()
        try:
            with unlogged():
                async with self, asyncio.timeout(self._timeout):
                    status, reply = await self._post(body)
        except TimeoutError:
            cause = f"no complete reply within {self._timeout:g} s"
        except httpx2.HTTPError as error:
            cause = self._token.hide(f"{type(error).__name__}: {error}".removesuffix(": "))
        else:
            return response_in(status, reply, self._token)
        # Raised out here so that the library's error, which may quote the server, is not chained.
        raise KipError(f"could not read from {self._url.netloc.decode()}: {cause}")

    async def _post(self, body: bytes) -> tuple[int, bytes]:
        import httpx2

        if self._http is None:
            try:
                self._http = httpx2.AsyncClient(timeout=None, follow_redirects=False)
            except (ImportError, OSError, ValueError, httpx2.InvalidURL) as error:
                cause = "the environment's proxy or certificate settings cannot be used"
                raise KipError(f"{cause} ({type(error).__name__})") from None
            guard_loggers()
        headers = {"Accept": "application/json", "Content-Type": "application/json"}
        headers |= self._token.headers()
        received = bytearray()
        async with self._http.stream("POST", self._url, content=body, headers=headers) as reply:
            async for chunk in reply.aiter_bytes():
                received += chunk
                if len(received) > _MAX_REPLY_MIB << 20:
                    raise KipError(f"the reply is over {_MAX_REPLY_MIB} MiB: add a LIMIT")
        return reply.status_code, bytes(received)


def _address(url: str) -> "httpx2.URL":
    """The errors here never repeat `url`, which may hold a password."""
    with live_extra("KipClient"):
        import httpx2

    try:
        address = httpx2.URL(url)
    except (httpx2.InvalidURL, UnicodeError):
        address = httpx2.URL()
    if address.scheme not in ("http", "https") or not address.host:
        raise KipError("the URL must start with http:// or https:// and name a host")
    if not 0 <= (address.port or 0) < 1 << 16:
        raise KipError("the URL's port must be below 65536")
    if address.userinfo:
        raise KipError("the URL must not hold a user or a password: give a token instead")
    core.check_path(address.path)
    return address
