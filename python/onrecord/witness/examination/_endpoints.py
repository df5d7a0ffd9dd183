"""Where witnesses are reached, and with which keys."""

import os
import re
from urllib.parse import urlsplit

from onrecord.witness import AnthropicSource

ANTHROPIC_URL = "https://api.anthropic.com"
ANTHROPIC_KEY_VARIABLES = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
AGORA_KEY_VARIABLES = ("AGORA_SIGNING_KEY", "AGORA_ENCRYPTION_KEY")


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
