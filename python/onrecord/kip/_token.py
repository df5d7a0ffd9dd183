"""Keeping a bearer token out of everything that people see."""

import re
from typing import Any

from onrecord._errors import KipError


class Token:
    """A bearer token, or the lack of one."""

    __slots__ = ("_secret",)

    def __init__(self, secret: str | None) -> None:
        self._secret = (secret or "").strip()
        # Quotes and backslashes would be respelled, and so missed, wherever text is escaped.
        if re.search(r"""[^!-~]|["'\\]""", self._secret):
            raise KipError("the token must be ASCII without spaces, quotes or backslashes")

    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self._secret}"} if self._secret else {}

    def hide(self, value: Any) -> Any:
        """A JSON value with the token replaced in each of its strings and keys."""
        if isinstance(value, str):
            return value.replace(self._secret, "[token]") if self._secret else value
        if isinstance(value, list):
            return [self.hide(item) for item in value]
        if isinstance(value, dict):
            return {self.hide(key): self.hide(member) for key, member in value.items()}
        return value
