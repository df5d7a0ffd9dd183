"""The one way in which onrecord speaks HTTP, and its rule for trying a request again.

The HTTP library is imported by the first request, so this module needs no extra until then. Its
exceptions end here, because they hold the URL and the headers.
"""

import asyncio
import random
import re
import socket
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import urlsplit

from onrecord import __version__
from onrecord._errors import OnrecordError
from onrecord._extras import live_extra
from onrecord._http_logs import guard_loggers, unlogged

if TYPE_CHECKING:
    import httpx2

BUSY = (429, 503, 529)

_CONNECT_SECONDS = 10.0
_KEEP_ALIVE_SECONDS = 60
_FIRST_PAUSE = 0.5
_MAX_PAUSE = 10.0


class HttpError(OnrecordError):
    """A request got no reply that can be used. The text may quote the server."""


class SettingsError(HttpError):
    """The environment's proxy or certificate settings cannot be used."""


class NoReplyError(HttpError):
    """There was no connection, or it broke before the reply was complete."""


class NotSentError(NoReplyError):
    """There was no connection, so the server did nothing."""


class TimedOutError(NoReplyError):
    """The request went out, and its reply was not complete in time."""


class UnreadableReplyError(HttpError):
    """A reply came, and cannot be read."""


class TooLargeError(UnreadableReplyError):
    """The reply is larger than the request allowed."""


@dataclass(frozen=True, slots=True)
class Reply:
    """A server's reply. The names of its `headers` are in lower case."""

    status: int
    headers: Mapping[str, str] = field(repr=False)
    body: bytes = field(repr=False)

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def retry_after(self) -> float:
        """The seconds that the server asks us to wait, which are 0 when it does not say."""
        from email.utils import parsedate_to_datetime

        value = self.headers.get("retry-after", "")
        with suppress(ValueError):
            return max(0.0, float(value))
        with suppress(ValueError, OverflowError):
            return max(0.0, float(parsedate_to_datetime(value).timestamp()) - time.time())
        return 0.0


def url_problem(url: str) -> str | None:
    """What makes `url` unfit as the base of an API, in words that do not quote it."""
    try:
        parts = urlsplit(url)
        reachable = parts.hostname and parts.hostname.encode("idna") and parts.port != 0
    except ValueError:
        reachable = False
    if not reachable or parts.scheme not in ("http", "https") or re.search(r"[\s\0-\x1f\x7f]", url):
        return "is not an http or https URL"
    if "@" in parts.netloc or "?" in url or "#" in url:
        return "may not hold credentials, a query or a fragment"
    return None


class Client:
    """Makes requests for `feature`, which is named if the `live` extra is missing.

    Inside `async with`, which may be nested, requests share connections. Outside it, each opens
    and closes its own. `transport` replaces the network, as in httpx.

    Nothing is sent anywhere but to the URL: no redirect is followed, no cookie is kept, plain
    HTTP never goes through a proxy, and the library's log records are dropped.
    """

    def __init__(self, feature: str, transport: httpx2.AsyncBaseTransport | None = None) -> None:
        self._feature = feature
        self._transport = transport
        self._pool: httpx2.AsyncClient | None = None
        self._users = 0

    async def __aenter__(self) -> Self:
        self._users += 1
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._users -= 1
        if not self._users and self._pool is not None:
            pool, self._pool = self._pool, None
            with unlogged():
                await pool.aclose()

    async def request(
        self,
        method: str,
        url: str,
        *,
        timeout: float,
        max_bytes: int,
        headers: Mapping[str, str] | None = None,
        body: bytes | None = None,
    ) -> Reply:
        """The reply, whatever its status. Raises an `HttpError` when there is none.

        `timeout` covers the whole reply, and `max_bytes` limits it once it is decompressed.
        """
        with live_extra(self._feature):
            import httpx2

        progress = _Progress()
        deadline = asyncio.timeout(timeout)
        try:
            with unlogged():
                async with self, deadline:
                    self._pool = self._pool or _new_pool(self._transport)
                    async with self._pool.stream(
                        method, url, content=body, headers=headers, extensions={"trace": progress}
                    ) as response:
                        return await _read(response, max_bytes)
        except TimeoutError:
            if not deadline.expired():
                raise
            kind: type[HttpError] = TimedOutError
            cause = f"no complete reply within {timeout:g} s"
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            kind = UnreadableReplyError if isinstance(error, httpx2.DecodingError) else NoReplyError
            cause = f"{type(error).__name__}: {error}".removesuffix(": ")
        except ExceptionGroup as errors:  # A proxy's port over 65535 ends here.
            kind, cause = NoReplyError, str(errors.exceptions[0])
        # Out here, the library's error is not chained to ours.
        raise NotSentError(cause) if progress.connecting else kind(cause)


def _new_pool(transport: httpx2.AsyncBaseTransport | None) -> httpx2.AsyncClient:
    from http.cookiejar import CookieJar, DefaultCookiePolicy

    import httpx2

    try:
        pool = httpx2.AsyncClient(
            transport=transport,
            # Loading the trust store is most of a client's cost, and each proxy would repeat it.
            verify=httpx2.create_ssl_context(),
            limits=httpx2.Limits(max_connections=None),
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            follow_redirects=False,
            mounts={"http://": None},
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
            headers={"User-Agent": f"onrecord/{__version__}"},
        )
    except (ImportError, OSError, ValueError, httpx2.InvalidURL) as error:
        # The error's whole text may quote the proxy's password.
        cause = getattr(error, "strerror", None) or type(error).__name__
    else:
        guard_loggers()
        return pool
    raise SettingsError(
        f"the environment's proxy or certificate settings cannot be used ({cause}): a proxy must "
        "be an http or https URL, or SOCKS with the socksio package installed"
    )


class _Progress:
    """Follows one request through the library's `trace` extension."""

    connecting = False

    async def __call__(self, event: str, details: dict[str, Any]) -> None:
        if event.endswith("connect_tcp.started"):
            self.connecting = True
        elif event.endswith("connect_tcp.complete"):
            _keep_alive(details["return_value"].get_extra_info("socket"))
        elif event.endswith("send_request_headers.started"):
            self.connecting = details["request"].method == b"CONNECT"


def _keep_alive(connection: socket.socket) -> None:
    """Routers drop a connection that stays silent while a model thinks."""
    with suppress(OSError):  # A connection that is closed already fails when it is used.
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, True)
        for name in ("TCP_KEEPIDLE", "TCP_KEEPALIVE", "TCP_KEEPINTVL"):  # Systems differ.
            if hasattr(socket, name):
                option = getattr(socket, name)
                connection.setsockopt(socket.IPPROTO_TCP, option, _KEEP_ALIVE_SECONDS)


async def _read(response: httpx2.Response, max_bytes: int) -> Reply:
    import httpx2

    pieces: list[bytes] = []
    size = 0
    try:
        async for piece in response.aiter_bytes():
            size += len(piece)
            if size > max_bytes:
                raise TooLargeError(f"the reply is over {max_bytes / 2**20:g} MiB")
            pieces.append(piece)
    except TooLargeError, httpx2.DecodingError:
        if response.is_success:  # An error's status says enough without its body.
            raise
    return Reply(response.status_code, dict(response.headers), b"".join(pieces))


async def with_retries(
    send: Callable[[], Awaitable[Reply]],
    *,
    retries: int,
    seconds: float,
    report: Callable[[str], None] = lambda trouble: None,
) -> Reply:
    """The server's last reply to `send`, or the last `NoReplyError` if it gave none.

    A busy server is tried until `seconds` have passed, and one that fails or gives no reply is
    tried again `retries` times within them. A server that sends `x-should-retry: false`, or a
    `Retry-After` beyond those seconds, is left alone. Any other error of `send` ends the attempts.
    """
    deadline = time.monotonic() + seconds
    backoff, failures = _FIRST_PAUSE, 0
    while True:
        try:
            reply = await send()
        except NoReplyError:
            failures += 1
            if failures > retries or time.monotonic() >= deadline:
                raise
            trouble, asked = "no reply", 0.0
        else:
            failures += reply.status not in BUSY
            trouble, asked = f"HTTP {reply.status}", reply.retry_after
            if not _may_pass(reply) or failures > retries or time.monotonic() + asked >= deadline:
                return reply
        pause = max(asked, min(backoff * random.uniform(0.75, 1), deadline - time.monotonic()))
        backoff = min(2 * backoff, _MAX_PAUSE)
        report(f"{trouble}; trying again in {pause:.1f} s")
        await asyncio.sleep(pause)


def _may_pass(reply: Reply) -> bool:
    """Whether the reply tells of trouble that a later attempt may not meet."""
    passing = reply.status >= 500 or reply.status in (408, 429)
    return passing and reply.headers.get("x-should-retry") != "false"
