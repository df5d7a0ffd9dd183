"""Reading around what is redacted or broken.

A redaction marker may stand for any value. So a wrong value is replaced with a marker of our
own, and the rest of its record is shown like that of a redacted one.
"""

import re
from collections.abc import Iterable
from typing import Any, TypeVar

from onrecord._core import decode_json, encode_json
from onrecord._core.witness import is_marker
from onrecord._errors import RecordError
from onrecord._transcript.view import Entry, Tone
from onrecord.witness._model import Model

# No amendment is from the year 0.
UNREADABLE = "[redacted by AMD-0000-0000]"
# Each repair reads the record again, so only limits keep the time linear.
_MAX_TRIES = 200
_MAX_TRIES_IF_LARGE = 8
_LARGE = 250_000
# The path of this fault leads to the object, so only its cause tells which key to fill in.
_MISSING_KEY = re.compile(r"^the key `(\w+)` is missing$")

_Model = TypeVar("_Model", bound=Model)
_Item = TypeVar("_Item")


def salvage(model: type[_Model], text: str) -> _Model | None:
    """As much of `text` as loads, or None if that is nothing."""
    for _ in range(_MAX_TRIES if len(text) < _LARGE else _MAX_TRIES_IF_LARGE):
        try:
            return model.from_json(text)
        except RecordError as error:
            value = decoded(text)
            steps = error.path.split("/")[1:] + _MISSING_KEY.findall(error.cause)
            if not _blank_out(value, steps):
                break
            text = encode_json(value)
    return None


def decoded(text: str) -> Any:
    """The value of JSON `text`, or None if it is not JSON."""
    try:
        return decode_json(text)
    except RecordError:
        return None


def _blank_out(value: Any, steps: list[str]) -> bool:
    """Put our marker at the end of `steps`, or as near to it as there is not one already."""
    if not steps or not isinstance(value, dict | list):
        return False
    key: Any = int(steps[0]) if isinstance(value, list) else steps[0]
    member = value[key] if isinstance(value, list) else value.get(key)
    if member == UNREADABLE:
        return False
    if not _blank_out(member, steps[1:]):
        value[key] = UNREADABLE
    return True


def each(items: Iterable[_Item]) -> Iterable[_Item | str]:
    """The items of a list. A marker in its place counts as one."""
    return (items,) if isinstance(items, str) else items


def part(model: object, name: str) -> Any:
    """A field of a model, or the marker that stands for the whole model."""
    return model if isinstance(model, str) else getattr(model, name)


def as_shown(text: str) -> str:
    """`text`, unless it is our own marker, which must not pass for an amendment's."""
    return "[unreadable]" if text == UNREADABLE else text


def quote(tone: Tone, label: str, text: str, time: str = "") -> Entry:
    """The entry for a recorded text, or for the marker in its place."""
    if text.startswith("[") and is_marker(text):
        return Entry(tone, label, as_shown(text), True, time)
    return Entry(tone, label, text, False, time)
