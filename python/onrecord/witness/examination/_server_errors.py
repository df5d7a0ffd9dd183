"""What a server's error reply says, in the form of either API."""

import json
from contextlib import suppress

from onrecord._http import Reply


def error_text(reply: Reply) -> str:
    """The status, and the body's message if it has one."""
    body = None
    with suppress(ValueError, RecursionError):
        body = json.loads(reply.body)
    match body:
        case {"error": {"message": str(text)}} | {"error": str(text)} | {"message": str(text)}:
            return f"HTTP {reply.status}: {text.encode(errors='replace').decode()}"
    return f"HTTP {reply.status}"
