"""Reading around what is redacted or wrong. Either leaves a string in the place of any value."""

from collections.abc import Iterable
from typing import Any

from onrecord._core.witness import is_marker
from onrecord._transcript.view import Passage, Tone
from onrecord.witness import CouncilMember
from onrecord.witness._model import UNREADABLE

_SPEAKERS: dict[str, str] = {member: member.title() for member in CouncilMember}


def each[Item](items: Iterable[Item]) -> Iterable[Item | str]:
    """The items of a list. A marker in its place counts as one."""
    return (items,) if isinstance(items, str) else items


def part(model: object, name: str) -> Any:
    """A field of a model, or the marker that stands for the whole model."""
    return model if isinstance(model, str) else getattr(model, name)


def is_gap(text: str) -> bool:
    """Whether `text` stands in the place of a value that is redacted or wrong."""
    return text.startswith("[") and (text is UNREADABLE or is_marker(text))


def quote(tone: Tone, label: str, text: str, time: str = "") -> Passage:
    """The passage for a recorded text, or for the marker in its place."""
    return Passage(tone, label, text, is_gap(text), time)


def speaker(member: str, unknown: str = "") -> str:
    """The label for a seat or the Steward, or `unknown` for the marker in its place."""
    return _SPEAKERS.get(member, unknown)
