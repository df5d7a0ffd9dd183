"""The reasoning of the model that sits in a seat."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from onrecord.witness._model import NO_EXTRA, Model, as_member, as_models


class ThoughtKind(StrEnum):
    """Whether a block of reasoning can be read, or the API gave it encrypted."""

    THINKING = "thinking"
    REDACTED_THINKING = "redacted_thinking"


@dataclass(frozen=True, slots=True)
class Thought(Model):
    """A block of reasoning. `kind` is its JSON's `type`, and says which of `thinking` and `data`
    it has.
    """

    kind: ThoughtKind
    thinking: str | None = None
    signature: str | None = field(default=None, repr=False)
    data: str | None = field(default=None, repr=False)
    extra: Mapping[str, Any] = field(default=NO_EXTRA, kw_only=True, repr=False, hash=False)
    key_order: Sequence[str] = field(default=(), kw_only=True, repr=False, compare=False)

    _coercions = {"kind": as_member(ThoughtKind)}


def as_rationale(value: Any) -> Sequence[Thought] | str:
    return value if isinstance(value, str) else as_models(Thought)(value)
