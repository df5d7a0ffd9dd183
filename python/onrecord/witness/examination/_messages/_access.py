"""The URL and the headers with which a witness's Messages API is called."""

import re

from onrecord.witness import AnthropicSource
from onrecord.witness.examination._endpoints import (
    AGORA_KEY_VARIABLES,
    ANTHROPIC_KEY_VARIABLES,
    ANTHROPIC_URL,
    from_env,
    own_endpoint,
)
from onrecord.witness.examination._hearing import BlockedError

NO_ACCESS = "the Council had no key that the witness's server accepts"
_VERSION = "2026-10-21"
# That version refuses a request with any of these, and the one before it takes them.
_SAMPLING_KEYS = {"temperature", "top_p", "top_k"}
_SAMPLING_VERSION = "2023-06-01"


def messages_url(source: AnthropicSource) -> str:
    return f"{own_endpoint(source) or ANTHROPIC_URL}/v1/messages"


def headers_for(source: AnthropicSource) -> dict[str, str]:
    key = _key(source)
    version = _VERSION if _SAMPLING_KEYS.isdisjoint(source.prompt) else _SAMPLING_VERSION
    headers = {"content-type": "application/json", "anthropic-version": version}
    if key:
        headers["authorization"] = f"Bearer {key}"
    if own_endpoint(source) is None:
        lines = (line.partition(":") for line in from_env("ANTHROPIC_CUSTOM_HEADERS").split("\n"))
        headers |= {name.strip().lower(): value.strip() for name, colon, value in lines if colon}
    elif key:
        headers["x-api-key"] = key  # Some gateways read only this one, and some only the other.
    if not re.fullmatch("[ -~]*", "".join([*headers, *headers.values()])):
        problem = "its key or a header holds a line break, or another character that HTTP forbids"
        raise BlockedError(problem, NO_ACCESS)
    return headers


def _key(source: AnthropicSource) -> str:
    """The key for `source`, which is empty for an endpoint that takes none."""
    anthropic_keys = [key for name in ANTHROPIC_KEY_VARIABLES if (key := from_env(name))]
    elsewhere = own_endpoint(source) is not None
    if source.api_key_env is None:
        key = "" if elsewhere else next(iter(anthropic_keys), "")
        problem = None if elsewhere or key else "ANTHROPIC_API_KEY is not set"
    # The variable's name is not quoted: people paste the key itself there by mistake.
    elif not (key := from_env(source.api_key_env)):
        problem = "the variable that its api_key_env names is not set"
    elif elsewhere and key in anthropic_keys:
        problem = "its api_key_env names Anthropic's key, which goes to Anthropic's API only"
    elif key in map(from_env, AGORA_KEY_VARIABLES):
        problem = "its api_key_env names a key of the Council's account, which goes nowhere"
    else:
        problem = None
    if problem:
        raise BlockedError(problem, NO_ACCESS)
    return key
