"""The Council's own summary of a decision."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from onrecord.witness._batch import CouncilSeat, as_seat
from onrecord.witness._model import NO_EXTRA, Model, as_member, as_model, each, optional


class Acceptor(StrEnum):
    """Who accepted a summary."""

    STEWARD = "steward"
    SEATS = "seats"


@dataclass(frozen=True, slots=True)
class SummaryAcceptance(Model):
    """Who accepted a summary: the Steward, or the `seats` named."""

    by: Acceptor
    seats: Sequence[CouncilSeat] | None = None
    extra: Mapping[str, Any] = field(default=NO_EXTRA, kw_only=True, repr=False, hash=False)
    key_order: Sequence[str] = field(default=(), kw_only=True, repr=False, compare=False)

    _coercions = {"by": as_member(Acceptor), "seats": optional(each(as_seat))}


@dataclass(frozen=True, slots=True)
class DecisionSummary(Model):
    """A summary, with who wrote it and who accepted it."""

    text: str
    written_by: CouncilSeat
    accepted_by: SummaryAcceptance
    extra: Mapping[str, Any] = field(default=NO_EXTRA, kw_only=True, repr=False, hash=False)
    key_order: Sequence[str] = field(default=(), kw_only=True, repr=False, compare=False)

    _coercions = {"written_by": as_seat, "accepted_by": as_model(SummaryAcceptance)}
