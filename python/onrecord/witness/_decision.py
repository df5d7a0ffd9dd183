"""A Council decision, typed as far as it concerns witnesses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from onrecord._core import witness as core
from onrecord._errors import RecordError
from onrecord.witness._batch import CouncilSeat, as_seat
from onrecord.witness._model import NO_EXTRA, Model, as_marker, as_tuple
from onrecord.witness._testimony import Asked, ResolvedQuestion, Testimony


@dataclass(frozen=True, slots=True)
class WitnessQuestion(Model):
    """A round's pointer to a question in a testimony. One from before batches has no `id`."""

    seat: CouncilSeat
    witness: str
    at: Asked
    id: int | None = None
    extra: Mapping[str, Any] = field(default=NO_EXTRA, kw_only=True, repr=False, hash=False)

    _coercions = {"seat": as_seat, "witness": core.witness_id}


@dataclass(frozen=True, slots=True)
class CouncilRound(Model):
    """One round of deliberation. What the seats and the steward said is plain JSON."""

    number: int
    round_type: str
    responses: Sequence[Any] = field(default=(), hash=False)
    steward_contribution: Any = field(default=None, hash=False)
    witness_questions: Sequence[WitnessQuestion] = ()
    extra: Mapping[str, Any] = field(default=NO_EXTRA, kw_only=True, repr=False, hash=False)
    key_order: Sequence[str] = field(default=(), kw_only=True, repr=False, compare=False)

    _coercions = {"responses": as_tuple, "witness_questions": as_tuple}


@dataclass(frozen=True, slots=True)
class Attachment(Model):
    """A file attached to a decision. `content` is None where a download left it out."""

    name: str
    note: str
    content: str | None = field(default=None, repr=False)
    extra: Mapping[str, Any] = field(default=NO_EXTRA, kw_only=True, repr=False, hash=False)


@dataclass(frozen=True, slots=True)
class Decision(Model):
    """The record of one agenda item. Its many other keys, such as `outcome`, are in `extra`.

    `from_json` also opens the API's and a test sitting's wrappers, and `to_json` leaves them off.
    `listed_attachments` has the names that a download listed beside the decision.
    """

    id: str
    title: str
    rounds: Sequence[CouncilRound]
    attachments: Sequence[Attachment] = ()
    extra: Mapping[str, Any] = field(default=NO_EXTRA, kw_only=True, repr=False, hash=False)
    key_order: Sequence[str] = field(default=(), kw_only=True, repr=False, compare=False)
    listed_attachments: Sequence[str] = field(default=(), kw_only=True, repr=False, compare=False)

    _coercions = {"rounds": as_tuple, "attachments": as_tuple}

    def testimony(self, witness_id: str) -> Testimony | None:
        """A witness's testimony. None if it is not attached, is redacted or was left out."""
        names = [item.name if isinstance(item, Attachment) else "" for item in self.attachments]
        index = core.attachment_index(names, witness_id)
        content = None if index is None else self.attachments[index].content
        if content is None or as_marker(content):
            return None
        try:
            return Testimony.from_json(content)
        except RecordError as error:
            path = f"/attachments/{index}/content{error.path}"
            raise RecordError(error.cause, error.code, path) from None

    def questions(self) -> list[ResolvedQuestion]:
        """The question of every pointer with its answer, in the order of the rounds."""
        return core.decision_questions(self)
