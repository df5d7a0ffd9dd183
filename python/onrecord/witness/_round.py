"""A round of the Council's deliberation, and what each seat said in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from onrecord._core import witness as core
from onrecord.witness._batch import CouncilSeat, as_seat
from onrecord.witness._model import (
    NO_EXTRA,
    Model,
    as_member,
    as_model,
    as_models,
    as_tuple,
    optional,
)
from onrecord.witness._ranking import SeatRanking
from onrecord.witness._testimony import Asked
from onrecord.witness._thought import Thought, as_rationale
from onrecord.witness._votes import CouncilVote


class RoundType(StrEnum):
    """What a round is for. In an independent one, no seat sees another's response."""

    INDEPENDENT = "independent"
    DELIBERATION = "deliberation"
    FINAL_VOTE = "final_vote"


@dataclass(frozen=True, slots=True)
class WitnessQuestion(Model):
    """A round's pointer to a question in a testimony. One from before batches has no `id`."""

    seat: CouncilSeat
    witness: str
    at: Asked
    id: int | None = None
    extra: Mapping[str, Any] = field(default=NO_EXTRA, kw_only=True, repr=False, hash=False)
    key_order: Sequence[str] = field(default=(), kw_only=True, repr=False, compare=False)

    _coercions = {"seat": as_seat, "witness": core.witness_id}


@dataclass(frozen=True, slots=True)
class SeatQuestion(Model):
    """A question that a seat submitted. `for_` is a witness's id, or names anyone else."""

    for_: str
    question: str
    extra: Mapping[str, Any] = field(default=NO_EXTRA, kw_only=True, repr=False, hash=False)
    key_order: Sequence[str] = field(default=(), kw_only=True, repr=False, compare=False)


@dataclass(frozen=True, slots=True)
class SeatResponse(Model):
    """What one seat said in a round. It has no `vote` if the API refused its turn.

    Older records have `raw_text`, and plain text for the `rationale` and for each question.
    """

    role: CouncilSeat
    position: str
    vote: CouncilVote | None = None
    rationale: Sequence[Thought] | str = ()
    questions: Sequence[SeatQuestion | str] = ()
    ready_to_vote: bool = False
    ranking: SeatRanking | None = None
    raw_text: str | None = field(default=None, repr=False)
    extra: Mapping[str, Any] = field(default=NO_EXTRA, kw_only=True, repr=False, hash=False)
    key_order: Sequence[str] = field(default=(), kw_only=True, repr=False, compare=False)

    _coercions = {
        "role": as_seat,
        "vote": optional(as_member(CouncilVote)),
        "rationale": as_rationale,
        "questions": as_models(SeatQuestion),
        "ranking": as_model(SeatRanking),
    }


@dataclass(frozen=True, slots=True)
class StewardEmergency(Model):
    """Why a recused Steward stepped in."""

    reason: str
    extra: Mapping[str, Any] = field(default=NO_EXTRA, kw_only=True, repr=False, hash=False)
    key_order: Sequence[str] = field(default=(), kw_only=True, repr=False, compare=False)


@dataclass(frozen=True, slots=True)
class CouncilRound(Model):
    """One round of deliberation."""

    number: int
    round_type: RoundType
    responses: Sequence[SeatResponse] = ()
    steward_contribution: str | None = None
    witness_questions: Sequence[WitnessQuestion] = ()
    steward_emergency: StewardEmergency | None = field(default=None, kw_only=True)
    tabled_by_recused_steward: bool = field(default=False, kw_only=True)
    extra: Mapping[str, Any] = field(default=NO_EXTRA, kw_only=True, repr=False, hash=False)
    key_order: Sequence[str] = field(default=(), kw_only=True, repr=False, compare=False)

    _coercions = {
        "round_type": as_member(RoundType),
        "responses": as_models(SeatResponse),
        "witness_questions": as_tuple,
        "steward_emergency": as_model(StewardEmergency),
    }
