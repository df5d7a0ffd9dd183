"""From an HTTP reply to a KIP response, or to the reason why it is none."""

from typing import Any

from onrecord._core import kip as core
from onrecord._errors import KipError
from onrecord.kip._token import Token

_QUOTED_CHARS = 120


def response_in(status: int, body: bytes, token: Token) -> dict[str, Any]:
    """The KIP response in `body`. A Nexus server sends one that failed under a failing status."""
    if 300 <= status < 400:
        raise KipError(f"HTTP {status}: redirects are not followed, so give the final URL")
    accepted = 200 <= status < 300
    try:
        reply = core.decoded(body)
    except KipError:
        if accepted:
            raise
        reply = body.decode(errors="replace")

    if isinstance(reply, dict) and "kip" in reply:
        if accepted or reply.get("status") != "succeeded":
            _hide_in_errors(reply, token)
            return reply
    elif accepted:
        raise KipError(f"the reply is not a KIP response{_explanation(reply, token)}")
    raise KipError(f"HTTP {status}{_explanation(reply, token)}")


def _explanation(reply: Any, token: Token) -> str:
    while isinstance(reply, dict):
        reply = reply.get("message") or reply.get("error")
    if not isinstance(reply, str) or not reply.strip():
        return ""
    # Hidden before it is cut, or the cut could leave the token's start standing.
    return f": {token.hide(reply).strip()[:_QUOTED_CHARS]}"


def _hide_in_errors(response: dict[str, Any], token: Token) -> None:
    """Results are left alone: a token such as `dev` would change the memory's own words."""
    entries = response.get("results")
    for holder in [response, *(entries if isinstance(entries, list) else [])]:
        if isinstance(holder, dict):
            for key in holder.keys() & {"error", "warnings"}:
                holder[key] = token.hide(holder[key])
