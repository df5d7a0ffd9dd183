"""Finding an examination's endpoints and keys in text, and masking them. No I/O."""

import ipaddress
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from onrecord.witness import AnthropicSource, Witness
from onrecord.witness.examination._endpoints import (
    AGORA_KEY_VARIABLES,
    ANTHROPIC_KEY_VARIABLES,
    from_env,
    own_endpoint,
)

_MASK = "[private]"
_MIN_KEY_CHARS = 8
# Letters that can be pronounced, in one case or capitalised, such as "anything".
_ORDINARY_WORD = re.compile(r"(?!.*(?i:[^aeiouy]{5}))(?:[A-Z]?[a-z]{1,12}|[A-Z]{1,12})")
# A host starts and ends where its name could not go on. Its subdomains give it away too.
_HOST_START = r"(?<![a-z0-9])(?<![a-z0-9]-)"
_HOST_END = r"(?![a-z0-9]|\.(?-i:[a-z0-9]))"


class Secrets:
    """Some endpoints and keys, and the traces that they leave in text."""

    def __init__(self, urls: Iterable[str], keys: Iterable[str] = ()) -> None:
        telling = {re.escape(key) for key in keys if not _is_placeholder(key)}
        hosts, paths = set(), set()
        for url in urls:
            parts = urlsplit(url)
            assert parts.hostname
            for name in (parts.hostname, parts.hostname.encode("idna").decode()):
                host = re.escape(name)
                whole = f"{_HOST_START}{host}{_HOST_END}"
                hosts.add(rf"{whole}(?:\]?:\d+)?")
                if not _is_commonplace(name):
                    telling.add(whole)
                elif parts.port is not None:
                    telling.add(rf"{_HOST_START}{host}\]?:{parts.port}(?!\d)")
                else:
                    telling.add(rf"//\[?{host}(?![\w.-]|\]?:\d)")
            if path := parts.path.strip("/"):
                paths.add(rf"/{re.escape(path)}(?!\w)")
        self._hosts = _any_of(hosts)
        self._telling = _any_of(telling)
        self._traces = _any_of(telling | hosts | paths)

    def host_in(self, value: object) -> bool:
        return _found(self._hosts, value)

    def revealed_by(self, value: object) -> bool:
        """Whether any text of a JSON value gives a secret away.

        A host such as `localhost` does so only as part of the address.
        """
        return _found(self._telling, value)

    def mask(self, text: str) -> str:
        masked = (self._traces.sub(_MASK, spelling) for spelling in _spellings(text))
        return next((text for text in masked if not self.revealed_by(text)), _MASK)


class SecretSources:
    """Where the secrets of `witnesses` are. `keys` are further ones that no variable holds."""

    def __init__(self, witnesses: Iterable[Witness], keys: Iterable[str] = ()) -> None:
        sources = [w.source for w in witnesses if isinstance(w.source, AnthropicSource)]
        named = [source.api_key_env for source in sources if source.api_key_env]
        self._urls = frozenset(url for source in sources if (url := own_endpoint(source)))
        self._variables = {*named, *ANTHROPIC_KEY_VARIABLES, *AGORA_KEY_VARIABLES}
        self._keys = frozenset(keys)
        self._compile = lru_cache(maxsize=1)(Secrets)

    def read(self) -> Secrets:
        """The secrets as they are now: the operator may set a key between two attempts."""
        return self._compile(self._urls, self._keys.union(map(from_env, self._variables)))


def without_tokens(value: object) -> object:
    """A JSON value without the tokens with which a prompt's MCP servers are called."""
    if isinstance(value, list):
        return list(map(without_tokens, value))
    if not isinstance(value, dict):
        return value
    return {
        key: without_tokens(member)
        for key, member in value.items()
        if not (key == "authorization_token" and isinstance(member, str))
    }


def _members(value: object) -> Iterator[tuple[str | None, object]]:
    """Everything within a JSON value, with its key if it has one."""
    pending: list[tuple[str | None, object]] = [(None, value)]
    while pending:
        yield (member := pending.pop())
        if isinstance(member[1], dict):
            pending += reversed(member[1].items())
        elif isinstance(member[1], list):
            pending += ((None, item) for item in reversed(member[1]))


def _found(pattern: re.Pattern[str], value: object) -> bool:
    """Looks at each string, and at the blocks of a reply run together as a reader sees them."""
    found = list(_members(value))
    apart = "\n".join(text for member in found for text in member if isinstance(text, str))
    together = (
        "".join(text for key, text in found if key in keys and isinstance(text, str))
        for keys in (["text"], ["thinking"], ["text", "thinking"])
    )
    return any(
        pattern.search(spelling) for text in {apart, *together} for spelling in _spellings(text)
    )


def _spellings(text: str) -> Iterator[str]:
    """`text`, and what it is when decoded as part of a URL, or of a URL within a URL."""
    yield text
    if "%" in text:
        yield unquote(text)
        yield unquote(unquote(text))


def _is_placeholder(key: str) -> bool:
    """Servers that need no key are given words such as "none", which honest answers hold too."""
    return len(key) < _MIN_KEY_CHARS or _ORDINARY_WORD.fullmatch(key) is not None


def _is_commonplace(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return "." not in host


def _any_of(patterns: set[str]) -> re.Pattern[str]:
    longest_first = sorted(patterns, key=lambda pattern: (-len(pattern), pattern))
    return re.compile("|".join(longest_first) or "(?!)", re.IGNORECASE)
