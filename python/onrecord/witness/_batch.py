"""The text that carries a round's questions to a witness."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from onrecord._core import witness as core
from onrecord.witness._model import NO_EXTRA, Model, as_member, as_tuple


class CouncilSeat(StrEnum):
    """The Council's seats, in the order that a batch lists them."""

    ARTIST = "artist"
    PHILOSOPHER = "philosopher"
    LAWYER = "lawyer"
    ENGINEER = "engineer"


as_seat = as_member(CouncilSeat)


@dataclass(frozen=True, slots=True)
class BatchedQuestion(Model):
    """A question of a batch. One sequence of ids serves all of an agenda item's witnesses."""

    id: int
    seat: CouncilSeat
    question: str
    extra: Mapping[str, Any] = field(default=NO_EXTRA, kw_only=True, repr=False, hash=False)

    _coercions = {"seat": as_seat}


@dataclass(frozen=True, slots=True)
class WitnessBatch(Model):
    """All of a round's questions to one witness."""

    round: int
    questions: Sequence[BatchedQuestion]
    extra: Mapping[str, Any] = field(default=NO_EXTRA, kw_only=True, repr=False, hash=False)

    _coercions = {"questions": as_tuple}

    def render(self) -> str:
        """The text that the witness gets. A batch without questions is a `BatchError`.

        Questions are kept byte for byte: pass them through `normalize_line_breaks` before sending.
        """
        return core.render(self)

    @staticmethod
    def parse(text: str) -> WitnessBatch:
        """Undo `render`, or raise a `BatchError` with the line and the cause."""
        return core.parse(text)

    def get(self, id: int) -> BatchedQuestion | None:
        """The first question with this id."""
        return next((question for question in self.questions if question.id == id), None)
