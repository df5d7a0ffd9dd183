"""The ranking of proposals, by which the Council sets the agenda of a later sitting."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from onrecord.witness._batch import CouncilSeat, as_seat
from onrecord.witness._model import NO_EXTRA, Model, as_models, as_tuple, as_uuid


@dataclass(frozen=True, slots=True)
class SeatRanking(Model):
    """How many proposals a seat thinks that one sitting can take, and their numbers, best first."""

    sitting_capacity: int
    ranking: Sequence[int]
    extra: Mapping[str, Any] = field(default=NO_EXTRA, kw_only=True, repr=False, hash=False)
    key_order: Sequence[str] = field(default=(), kw_only=True, repr=False, compare=False)

    _coercions = {"ranking": as_tuple}


@dataclass(frozen=True, slots=True)
class Ballot(Model):
    """A seat's ranking, as it was counted."""

    seat: CouncilSeat
    sitting_capacity: int
    ranking: Sequence[int]
    extra: Mapping[str, Any] = field(default=NO_EXTRA, kw_only=True, repr=False, hash=False)
    key_order: Sequence[str] = field(default=(), kw_only=True, repr=False, compare=False)

    _coercions = {"seat": as_seat, "ranking": as_tuple}


@dataclass(frozen=True, slots=True)
class PlacedProposal(Model):
    """A proposal with its score, how many seats ranked it, and the sum of the places they gave."""

    number: int
    post_id: UUID
    borda: int
    seats: int
    position_sum: int
    tied_with_next: bool
    extra: Mapping[str, Any] = field(default=NO_EXTRA, kw_only=True, repr=False, hash=False)
    key_order: Sequence[str] = field(default=(), kw_only=True, repr=False, compare=False)

    _coercions = {"post_id": as_uuid}


@dataclass(frozen=True, slots=True)
class AgendaRanking(Model):
    """The ballots on `rankable` proposals. The first `cut` of `order` make the agenda."""

    rankable: int
    ballots: Sequence[Ballot]
    order: Sequence[PlacedProposal]
    cut: int
    condorcet_winner: int | None = None
    extra: Mapping[str, Any] = field(default=NO_EXTRA, kw_only=True, repr=False, hash=False)
    key_order: Sequence[str] = field(default=(), kw_only=True, repr=False, compare=False)

    _coercions = {"ballots": as_models(Ballot), "order": as_models(PlacedProposal)}
