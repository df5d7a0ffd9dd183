"""All that one witness was asked and answered."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal
from uuid import UUID

from onrecord._core import witness as core
from onrecord._errors import RecordError
from onrecord.witness._batch import BatchedQuestion, CouncilSeat, as_seat
from onrecord.witness._conversation import Conversation
from onrecord.witness._model import NO_EXTRA, Model, as_tuple, as_uuid, each
from onrecord.witness._sources import Witness
from onrecord.witness._timestamp import Timestamp, as_timestamp


@dataclass(frozen=True, slots=True)
class AgoraAnswer(Model):
    """A direct message from the witness. `message` is its id."""

    message: UUID
    text: str
    sent_at: Timestamp
    received_at: Timestamp
    extra: Mapping[str, Any] = field(default=NO_EXTRA, kw_only=True, repr=False, hash=False)

    _coercions = {"message": as_uuid, "sent_at": as_timestamp, "received_at": as_timestamp}


@dataclass(frozen=True, slots=True)
class AgoraExchange(Model):
    """A batch that went out by direct message.

    `sent` has the ids of its parts, and `sent_at` the time of the last. `late` has the witness's
    further messages, none of which is the answer.
    """

    round: int
    questions: Sequence[BatchedQuestion]
    sent: Sequence[UUID]
    sent_at: Timestamp
    answer: AgoraAnswer | None = None
    late: Sequence[AgoraAnswer] = ()
    extra: Mapping[str, Any] = field(default=NO_EXTRA, kw_only=True, repr=False, hash=False)

    _coercions = {
        "questions": as_tuple,
        "sent": each(as_uuid),
        "sent_at": as_timestamp,
        "late": as_tuple,
    }


@dataclass(frozen=True, slots=True)
class Unheard(Model):
    """Why a question got no answer.

    `reason` is `refusal`, `max_tokens`, `unreachable`, `busy`, `timed_out`, `unparsed`,
    `withdrawn`, `other` with its text in `detail`, or `api_refusal` with its `category` and
    `explanation`. A later release's reason is kept, and whatever it holds is in `detail`.
    """

    reason: str
    detail: Any = field(default=None, hash=False)
    category: str | None = None
    explanation: str | None = None
    # The details as JSON, for what the other fields cannot tell, such as a refusal's other keys.
    as_read: str | None = field(default=None, kw_only=True, repr=False, compare=False)


@dataclass(frozen=True, slots=True)
class Unanswered(Model):
    """A question that got no answer. One from before batches has no `id`."""

    seat: CouncilSeat
    round: int
    question: str
    why: Unheard
    id: int | None = None
    extra: Mapping[str, Any] = field(default=NO_EXTRA, kw_only=True, repr=False, hash=False)

    _coercions = {
        "seat": as_seat,
        "why": lambda why: Unheard(why) if isinstance(why, str) else why,
    }


@dataclass(frozen=True, slots=True)
class Asked:
    """A place in a testimony: one of its messages or exchanges, or an entry of `unanswered`."""

    kind: Literal["message", "unanswered"]
    index: int


@dataclass(frozen=True, slots=True)
class ResolvedQuestion:
    """A question and what came of it. Whatever cannot be found or is redacted is None, except
    that a redacted answer or reason is its `Redacted` marker.

    It has one of three: the `answer` to its batch, `why` there is none, or under `unresolved`
    the finding code that says why the record tells neither. `at` is its place in the testimony.
    `late` has the texts of the witness's later direct messages about the batch, such as a
    correction. A reply that came in labelled parts is joined.
    """

    round: int | None
    seat: CouncilSeat | None
    witness: str | None
    id: int | None
    text: str | None
    answer: str | None
    why: Unheard | None
    at: Asked | None
    unresolved: str | None
    late: tuple[str, ...] = ()


def _without_source(witness: object) -> Witness:
    if not isinstance(witness, Witness):
        raise RecordError(f"expected a Witness, found {type(witness).__name__}")
    return witness.redacted()


# Not a `type` statement, which would hide its members from the users who inspect it.
TestimonyRecord = Conversation | Sequence[AgoraExchange]


@dataclass(frozen=True, slots=True)
class Testimony(Model):
    """One witness's part in an agenda item. It never holds the witness's source."""

    witness: Witness
    record: TestimonyRecord
    unanswered: Sequence[Unanswered] = ()
    extra: Mapping[str, Any] = field(default=NO_EXTRA, kw_only=True, repr=False, hash=False)

    __test__ = False  # pytest would take the class for a test by its name.
    _coercions = {
        "witness": _without_source,
        "record": lambda record: record if isinstance(record, Conversation) else as_tuple(record),
        "unanswered": as_tuple,
    }

    @property
    def conversation(self) -> Conversation | None:
        """The record, if the witness was heard over a Messages API."""
        return self.record if isinstance(self.record, Conversation) else None

    @property
    def exchanges(self) -> tuple[AgoraExchange, ...] | None:
        """The record, oldest first, if the witness was heard by direct message."""
        return self.record if isinstance(self.record, tuple) else None

    def questions(self) -> list[ResolvedQuestion]:
        """Each question with its answer, by round and then by id."""
        return core.testimony_questions(self)
