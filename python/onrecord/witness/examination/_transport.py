"""What the two drivers share: how they connect, and when they try again."""

import asyncio
import random
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from email.utils import parsedate_to_datetime
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any

import httpx2

from onrecord._errors import ExaminationError
from onrecord._http_logs import guard_loggers, unlogged
from onrecord.witness import Unheard

CONNECT_SECONDS = 10.0
MAX_REPLY_BYTES = 16 << 20

_BUSY = (429, 503, 529)
_FIRST_PAUSE = 0.5


def new_client(kind: type[httpx2.AsyncClient], **options: Any) -> httpx2.AsyncClient:
    """The one client that serves all of a driver's witnesses."""
    try:
        client = kind(**_safe_options(), **options)
    except (ImportError, ValueError, httpx2.InvalidURL):
        pass  # The error may quote the proxy's password.
    else:
        guard_loggers()
        return client
    raise ExaminationError(
        "the proxy that the environment names cannot be used: it must be an http or https URL, "
        "or SOCKS with the socksio package installed"
    )


def _safe_options() -> dict[str, Any]:
    return {
        # Loading the trust store is most of a client's cost, and each proxy would repeat it.
        "verify": httpx2.create_ssl_context(),
        "limits": httpx2.Limits(max_connections=None),
        # A redirect, a proxy for plain HTTP or a cookie would each take a secret elsewhere.
        "follow_redirects": False,
        "mounts": {"http://": None},
        "cookies": CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        "headers": {"Accept-Encoding": "identity"},
        "event_hooks": {"response": [_limit_size]},
    }


async def _limit_size(response: httpx2.Response) -> None:
    if response.headers.get("Content-Encoding", "identity").lower() != "identity":
        raise httpx2.DecodingError("a compressed reply, which was not asked for, has no size limit")
    assert isinstance(response.stream, httpx2.AsyncByteStream)
    response.stream = _LimitedStream(response.stream)


class _LimitedStream(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            size += len(chunk)
            if size > MAX_REPLY_BYTES:
                raise httpx2.DecodingError("the reply is too large")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


async def with_retries(
    send: Callable[[], Awaitable[httpx2.Response]],
    retries: int,
    seconds: float,
    report: Callable[[str], None],
) -> httpx2.Response | Unheard:
    """The server's last word, or why there is none. No pause ends later than `seconds` from now.

    The HTTP library's exceptions end here, because they hold the URL and the headers.
    """
    deadline = time.monotonic() + seconds
    attempt = 0
    while True:
        pause = _FIRST_PAUSE * 2 ** min(attempt, 6) * random.uniform(0.75, 1)
        result: httpx2.Response | Unheard
        try:
            with unlogged():
                result = await send()
        except httpx2.DecodingError:
            return Unheard("unparsed")
        except (httpx2.RequestError, httpx2.InvalidURL):
            result, trouble = Unheard("unreachable"), "no connection"
        else:
            status = result.status_code
            if status < 500 and status not in (408, 429):
                return result
            pause, trouble = _retry_after(result, pause), f"HTTP {status}"
            if status in _BUSY:
                result = Unheard("busy")
        if attempt >= retries or time.monotonic() + pause >= deadline:
            return result
        attempt += 1
        report(f"{trouble}; retry {attempt} of {retries} in {pause:.1f} s")
        await asyncio.sleep(pause)


def _retry_after(response: httpx2.Response, default: float) -> float:
    value = response.headers.get("Retry-After", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError, OverflowError):
        return max(0.0, float(parsedate_to_datetime(value).timestamp()) - time.time())
    return default


def error_text(response: httpx2.Response) -> str:
    """The status, and the message of an error body in either API's form."""
    error = None
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        error = response.json()["error"]
    message = error.get("message") if isinstance(error, dict) else error
    status = f"HTTP {response.status_code}"
    return f"{status}: {message}" if isinstance(message, str) else status
