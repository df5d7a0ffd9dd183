"""How the Council voted, and what came of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from onrecord.witness._batch import CouncilSeat, as_seat
from onrecord.witness._model import NO_EXTRA, Model, as_member, as_models, optional
from onrecord.witness._thought import Thought, as_rationale


class DecisionCategory(StrEnum):
    """The kind of an agenda item, which sets the majority that it needs."""

    ROUTINE = "Routine"
    POLICY = "Policy"
    CONSTITUTIONAL = "Constitutional"
    EMERGENCY = "Emergency"
    SCHEDULE = "Schedule"


class DecisionOutcome(StrEnum):
    """What became of an agenda item."""

    APPROVED = "approved"
    REJECTED = "rejected"
    DEFERRED = "deferred"
    AMENDED = "amended"


class CouncilVote(StrEnum):
    """The vote of a seat or of the Steward. `CONCUR` is the Steward's yes."""

    YES = "yes"
    NO = "no"
    ABSTAIN = "abstain"
    DEFER = "defer"
    CONCUR = "concur"
    VETO = "veto"
    RANKED = "ranked"
    RECUSED = "recused"


class CouncilMember(StrEnum):
    """Anyone with a vote: the four seats and the Steward."""

    ARTIST = "artist"
    PHILOSOPHER = "philosopher"
    LAWYER = "lawyer"
    ENGINEER = "engineer"
    STEWARD = "steward"


@dataclass(frozen=True, slots=True)
class FinalVotes(Model):
    """The votes that count."""

    artist: CouncilVote
    philosopher: CouncilVote
    lawyer: CouncilVote
    engineer: CouncilVote
    steward: CouncilVote
    extra: Mapping[str, Any] = field(default=NO_EXTRA, kw_only=True, repr=False, hash=False)
    key_order: Sequence[str] = field(default=(), kw_only=True, repr=False, compare=False)

    _coercions = {member.value: as_member(CouncilVote) for member in CouncilMember}


@dataclass(frozen=True, slots=True)
class Abstention(Model):
    """Why a member abstained."""

    member: CouncilMember
    rationale: str
    extra: Mapping[str, Any] = field(default=NO_EXTRA, kw_only=True, repr=False, hash=False)
    key_order: Sequence[str] = field(default=(), kw_only=True, repr=False, compare=False)

    _coercions = {"member": as_member(CouncilMember)}


@dataclass(frozen=True, slots=True)
class RecusalVote(Model):
    """One seat's answer on whether the item limits the Steward's powers."""

    seat: CouncilSeat
    reason: str
    limits_steward_powers: bool
    rationale: Sequence[Thought] | str | None = None
    extra: Mapping[str, Any] = field(default=NO_EXTRA, kw_only=True, repr=False, hash=False)
    key_order: Sequence[str] = field(default=(), kw_only=True, repr=False, compare=False)

    _coercions = {"seat": as_seat, "rationale": optional(as_rationale)}


@dataclass(frozen=True, slots=True)
class StewardRecusal(Model):
    """The seats' ruling on whether the Steward must stand aside."""

    votes: Sequence[RecusalVote]
    recused: bool
    extra: Mapping[str, Any] = field(default=NO_EXTRA, kw_only=True, repr=False, hash=False)
    key_order: Sequence[str] = field(default=(), kw_only=True, repr=False, compare=False)

    _coercions = {"votes": as_models(RecusalVote)}
