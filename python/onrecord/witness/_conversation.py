"""A witness's conversation over a Messages API."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

from onrecord._core import decode_json
from onrecord._core import witness as core
from onrecord.witness._model import Model


def _decode(conversation: Conversation) -> Any:
    return decode_json(conversation._json)


@dataclass(frozen=True, init=False, eq=False)
class Conversation(Model):
    """A Messages API request body whose messages end with the witness's final reply.

    It is kept as JSON, so thinking blocks, signatures and the spelling of numbers all survive.
    `request` is a new dict each time, to pass to the SDK's `messages.create`.
    """

    __slots__ = ("_json",)

    request: dict[str, Any] = cast(Any, property(_decode))  # noqa: RUF009

    def __init__(self, request: Mapping[str, Any]) -> None:
        self._json: bytes
        object.__setattr__(self, "_json", core.encode_request(request))

    @property
    def messages(self) -> list[dict[str, Any]]:
        """The request's messages."""
        messages: list[dict[str, Any]] = self.request["messages"]
        return messages

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Conversation):
            return NotImplemented
        return self._json == other._json or _comparable(self.request) == _comparable(other.request)

    def __hash__(self) -> int:
        return hash(_comparable(self.request))

    def __reduce__(self) -> tuple[Any, tuple[bytes]]:
        return self.from_json, (self._json,)


def _comparable(value: Any) -> Any:
    """A hashable form of a JSON value, in which `true` is not 1."""
    if isinstance(value, dict):
        return frozenset((key, _comparable(member)) for key, member in value.items())
    if isinstance(value, list):
        return tuple(map(_comparable, value))
    return (bool, value) if isinstance(value, bool) else value
