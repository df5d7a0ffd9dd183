"""The JSON shape of decisions, declared as those of testimonies are."""

from typing import Annotated, Literal

from msgspec import Meta, Raw, Struct, field
from msgspec.json import Decoder

from reference.records import (
    Number,
    Positive,
    Prose,
    Seat,
    Text,
    Uuid,
    Verified,
    WitnessId,
    is_string,
)

Vote = Literal["yes", "no", "abstain", "defer", "concur", "veto", "ranked", "recused"]


class Thought(Verified):
    type: Literal["thinking", "redacted_thinking"]
    thinking: str | None = None
    signature: str | None = None
    data: str | None = None

    def fault(self) -> str | None:
        needed = {"thinking": self.thinking, "redacted_thinking": self.data}
        return "" if needed.get(self.type, True) is None else None


_decode_thoughts = Decoder(list[Thought]).decode


class SeatQuestion(Struct, gc=False):
    for_: Text = field(name="for")
    question: Text


class SeatRanking(Struct, gc=False):
    sitting_capacity: Number
    ranking: list[Number]


class Response(Struct, gc=False):
    role: Seat
    position: Prose
    rationale: Annotated[Raw, str | list[Thought]]
    questions: list[SeatQuestion | Text]
    ready_to_vote: bool
    vote: Vote | None = None
    ranking: SeatRanking | None = None
    raw_text: str | None = None

    def __post_init__(self) -> None:
        if not is_string(self.position):
            raise ValueError
        if not is_string(self.rationale):
            _decode_thoughts(self.rationale)


class Pointer(Verified):
    seat: Seat
    witness: WitnessId
    id: Positive | None = None
    message: Number | None = None
    unanswered: Number | None = None

    def fault(self) -> str | None:
        return "" if (self.message is None) == (self.unanswered is None) else None


class Emergency(Struct, gc=False):
    reason: str


class Round(Struct, gc=False):
    number: Number
    round_type: Literal["independent", "deliberation", "final_vote"]
    responses: list[Response]
    steward_contribution: str | None
    steward_emergency: Emergency | None = None
    tabled_by_recused_steward: bool | None = None
    witness_questions: list[Pointer] | None = None


class FinalVotes(Struct, gc=False):
    artist: Vote
    philosopher: Vote
    lawyer: Vote
    engineer: Vote
    steward: Vote


class Ballot(SeatRanking):
    seat: Seat


class Placed(Struct, gc=False):
    number: Number
    post_id: Uuid
    borda: Number
    seats: Number
    position_sum: Number
    tied_with_next: bool


class AgendaRanking(Struct, gc=False):
    rankable: Number
    ballots: list[Ballot]
    order: list[Placed]
    cut: Number
    condorcet_winner: Number | None


class RecusalVote(Struct, gc=False):
    seat: Seat
    reason: str
    limits_steward_powers: bool
    rationale: str | list[Thought] | None = None


class Recusal(Struct, gc=False):
    votes: list[RecusalVote]
    recused: bool


class Abstention(Struct, gc=False):
    member: Literal[Seat, "steward"]
    rationale: str


class Attachment(Struct, gc=False):
    name: Text
    note: str
    content: Text | None = None


class SeatModels(Struct, gc=False):
    artist: str
    philosopher: str
    lawyer: str
    engineer: str


class Acceptance(Verified):
    by: Literal["steward", "seats"]
    seats: list[Seat] | None = None

    def fault(self) -> str | None:
        return "" if self.by == "seats" and self.seats is None else None


class Summary(Struct, gc=False):
    text: str
    written_by: Seat
    accepted_by: Acceptance


class Decision(Verified, forbid_unknown_fields=True):
    id: str
    title: str
    rounds: list[Round]
    meeting_id: Uuid | None = None
    category: Literal["Routine", "Policy", "Constitutional", "Emergency", "Schedule"] | None = None
    final_votes: FinalVotes | None = None
    outcome: Literal["approved", "rejected", "deferred", "amended"] | None = None
    vote_tally: Text | None = None
    landmark: bool | None = None
    veto_rationale: Text | None = None
    agenda_ranking: AgendaRanking | None = None
    steward_recusal: Recusal | None = None
    abstentions: list[Abstention] | None = None
    overrules: list[str] | None = None
    attachments: list[Attachment] | None = None
    seat_models: SeatModels | None = None
    summary: Summary | None = None
    blind: Annotated[str, Meta(pattern=r"\A[0-9a-fA-F]{64}\Z")] | None = field(
        default=None, name="_blind"
    )

    def fault(self) -> str | None:
        needed = self.meeting_id, self.category, self.landmark, *_result(self)
        return "" if None in needed and is_finished(self) else None


def _result(decision: Decision) -> tuple[object, ...]:
    return decision.final_votes, decision.outcome, decision.vote_tally


def is_finished(decision: Decision) -> bool:
    return _result(decision) != (None, None, None)
