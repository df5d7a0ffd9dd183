"""A KIP memory over HTTP."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from onrecord._core import kip as core
from onrecord._errors import KipError
from onrecord._extras import live_extra
from onrecord._http import Client, HttpError, TooLargeError
from onrecord.kip._envelopes import Envelope
from onrecord.kip._replies import response_in
from onrecord.kip._token import Token

if TYPE_CHECKING:
    import httpx2

DEFAULT_TIMEOUT = 30.0
_MAX_REPLY_BYTES = 64 << 20
_JSON = {"accept": "application/json", "content-type": "application/json"}
_OUR_HEADERS = (*_JSON, "authorization", "content-length", "transfer-encoding")


class KipClient:
    """Reads from Anda Brain or a Nexus server, and sends neither anything but reads.

    `url` is the whole POST address: it ends in `/v1/SPACE/execute_kip_readonly` or in `/kip`.
    `timeout` is the seconds that one request may take in all. `headers` go with every request,
    such as the `Shard-Id` of a sharded Brain. Inside `async with`, requests share connections;
    outside it, each opens and closes its own.
    """

    def __init__(
        self,
        url: str,
        token: str | None = None,
        *,
        timeout: float = DEFAULT_TIMEOUT,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        if not timeout > 0:
            raise KipError("the timeout must be more than 0 seconds")
        self._url = _address(url)
        self._token = Token(token)
        self._timeout = timeout
        self._headers = _JSON | dict(map(_header, (headers or {}).items()))
        self._http = Client("KipClient")

    def __repr__(self) -> str:
        return f"KipClient({self._token.hide(str(self._url.copy_with(query=None)))!r})"

    async def __aenter__(self) -> Self:
        await self._http.__aenter__()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._http.__aexit__(*exception)

    async def execute_kip_readonly(self, request: Envelope) -> dict[str, Any]:
        """The server's response to `request`, which may report that a command failed.

        Raises `KipError` if no response came, or, before sending, if `request` could write.
        """
        try:
            reply = await self._http.request(
                "POST",
                str(self._url),
                headers=self._headers | self._token.headers(),
                body=core.body(request, self._url.path).encode(),
                timeout=self._timeout,
                max_bytes=_MAX_REPLY_BYTES,
            )
        except TooLargeError as error:
            cause = f"{error}: add a LIMIT"
        except HttpError as error:
            cause = self._token.hide(str(error))
        else:
            return response_in(reply.status, reply.body, self._token)
        # Raised out here so that the first error, which may quote the token, is not chained.
        raise KipError(f"could not read from {self._url.netloc.decode()}: {cause}")


def _header(header: tuple[str, str]) -> tuple[str, str]:
    """The errors here never repeat a value, which may be a secret."""
    name, value = header
    if not isinstance(name, str) or not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
        raise KipError("a header's name must be one word in ASCII, such as Shard-Id")
    if name.lower() in _OUR_HEADERS:
        raise KipError(f"the {name} header is set by the client, and cannot be given")
    if not isinstance(value, str) or not re.fullmatch("[ -~]*", value):
        raise KipError(f"the value of the {name} header must be one line of ASCII text")
    return name.lower(), value.strip()


def _address(url: str) -> httpx2.URL:
    """The errors here never repeat `url`, which may hold a password."""
    with live_extra("KipClient"):
        import httpx2

    try:
        address = httpx2.URL(url)
    except httpx2.InvalidURL, UnicodeError:
        address = httpx2.URL()
    if address.scheme not in ("http", "https") or not address.host:
        raise KipError("the URL must start with http:// or https:// and name a host")
    if not 0 <= (address.port or 0) < 1 << 16:
        raise KipError("the URL's port must be below 65536")
    if address.userinfo:
        raise KipError("the URL must not hold a user or a password: give a token instead")
    core.check_path(address.path)
    return address
