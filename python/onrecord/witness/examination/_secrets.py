"""Keeping endpoints and keys out of records and errors."""

import ipaddress
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Self
from urllib.parse import urlsplit

from onrecord.witness import AnthropicSource, Witness

ANTHROPIC_URL = "https://api.anthropic.com"
ANTHROPIC_KEY_VARIABLES = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")

_MIN_KEY_CHARS = 8  # Anything shorter is a placeholder, such as "none".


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


def own_endpoint(source: AnthropicSource) -> str | None:
    """The base URL of `source`, or None when that is Anthropic's API."""
    if source.endpoint is None:
        return None
    base = source.endpoint.rstrip("/").removesuffix("/v1/messages").removesuffix("/v1")
    return None if base.lower() == ANTHROPIC_URL else base


def from_env(name: str) -> str:
    return os.environ.get(name, "").strip()


def text_of(value: object) -> str:
    """Every key and string of a JSON value, a line each and unescaped."""
    if isinstance(value, dict):
        return text_of([*value, *value.values()])
    if isinstance(value, list):
        return "\n".join(map(text_of, value))
    return value if isinstance(value, str) else ""


class Secrets:
    """Finds and removes the traces of some endpoints and keys in text."""

    def __init__(self, urls: Iterable[str], keys: Iterable[str] = ()) -> None:
        telling = {re.escape(key) for key in keys if len(key) >= _MIN_KEY_CHARS}
        hosts, paths = set(), set()
        for url in urls:
            parts = urlsplit(url)
            assert parts.hostname
            for name in (parts.hostname, parts.hostname.encode("idna").decode()):
                host = re.escape(name)
                anywhere = host if "." in name else rf"(?<![^\W_]){host}(?![^\W_])"
                hosts.add(rf"{anywhere}(?:\]?:\d+)?")
                if not _is_commonplace(name):
                    telling.add(anywhere)
                elif parts.port is not None:
                    telling.add(rf"{host}\]?:{parts.port}(?!\d)")
                else:
                    telling.add(rf"//\[?{host}(?![\w.-]|\]?:\d)")
            if path := parts.path.strip("/"):
                paths.add(rf"/{re.escape(path)}(?!\w)")
        self._hosts = _any_of(hosts)
        self._telling = _any_of(telling)
        self._traces = _any_of(telling | hosts | paths)

    @classmethod
    def of(cls, witnesses: Iterable[Witness]) -> Self:
        """The endpoints of `witnesses`, and the keys that the environment has for them now."""
        sources = [w.source for w in witnesses if isinstance(w.source, AnthropicSource)]
        variables = [source.api_key_env for source in sources if source.api_key_env]
        return cls(
            {url for source in sources if (url := own_endpoint(source))},
            map(from_env, (*variables, *ANTHROPIC_KEY_VARIABLES)),
        )

    def host_in(self, text: str) -> bool:
        return self._hosts.search(text) is not None

    def revealed_by(self, text: str) -> bool:
        """Whether `text` gives one away. A host such as `localhost` does so only as an address."""
        return self._telling.search(text) is not None

    def scrub(self, text: str) -> str:
        return self._traces.sub("[private]", text)


def _is_commonplace(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return "." not in host


def _any_of(patterns: set[str]) -> re.Pattern[str]:
    longest_first = sorted(patterns, key=lambda pattern: (-len(pattern), pattern))
    return re.compile("|".join(longest_first) or "(?!)", re.IGNORECASE)
