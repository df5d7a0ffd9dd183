"""The events of an examination. Its whole state is what they add up to.

A folder stores these field by field, so renaming a class or a field changes the folder's format.
"""

import time
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from onrecord.witness import Conversation, CouncilSeat, Timestamp, Unheard, Witness


def now() -> Timestamp:
    return Timestamp(*divmod(time.time_ns(), 10**9))


def in_words(why: Unheard) -> str:
    details = (why.reason, why.detail, why.category, why.explanation)
    return ": ".join(detail for detail in details if isinstance(detail, str))


@dataclass(frozen=True, slots=True)
class Question:
    """What a seat asks of a witness, named by its id, in a round."""

    round: int
    seat: CouncilSeat
    witness: str
    question: str


@dataclass(frozen=True, slots=True)
class NumberedQuestion:
    """A question with its id, and the name of the list that it came from if it has one."""

    id: int
    question: Question
    file: str | None = None


@dataclass(frozen=True, slots=True)
class InboxMessage:
    """A message that was read from the Council's inbox.

    `text` is None when it could not be read, and `problem` then says why. `row` is the message as
    the server gave it. A broadcast is not `direct`. Two kinds are never testimony: one that is
    `withheld` named an endpoint or a key, which is masked here, and one that was `read_elsewhere`
    had been read already when this examination first saw it.
    """

    id: UUID
    sender: UUID | None
    sent_at: Timestamp
    received_at: Timestamp
    text: str | None = None
    problem: str | None = None
    direct: bool = True
    encrypted: bool = False
    row: dict[str, Any] = field(default_factory=dict)
    withheld: bool = False
    read_elsewhere: bool = False


@dataclass(frozen=True, slots=True)
class Enrolment:
    """A witness without its endpoint: the `prompt` of a model, or the id of an Agora `agent`."""

    witness: Witness
    prompt: Conversation | None
    agent: UUID | None


@dataclass(frozen=True, slots=True)
class Enrolled:
    """These are the witnesses from now on."""

    witnesses: tuple[Enrolment, ...]


@dataclass(frozen=True, slots=True)
class Queued:
    """These questions take the next ids."""

    questions: tuple[Question, ...]


@dataclass(frozen=True, slots=True)
class Revised:
    """Unsent questions changed. An `added` one takes its id from any question that had it.

    `gaps` go on the record for `removed` ids that are lower than ids which were sent.
    """

    removed: tuple[int, ...]
    added: tuple[NumberedQuestion, ...]
    gaps: tuple[NumberedQuestion, ...]


@dataclass(frozen=True, slots=True)
class Spoke:
    """A model answered. The messages of `turns` are the batch and the reply."""

    witness: str
    round: int
    turns: Conversation


@dataclass(frozen=True, slots=True)
class Replied:
    """What format 1 has for `Spoke`. It repeats the whole `conversation` so far."""

    witness: str
    round: int
    conversation: Conversation


@dataclass(frozen=True, slots=True)
class Addressed:
    """A batch is about to go out as the DMs with these ids."""

    witness: str
    round: int
    parts: tuple[UUID, ...]
    at: Timestamp


@dataclass(frozen=True, slots=True)
class PartSent:
    """The server has a batch's next part. `at` is our time, and `sent_at` the server's."""

    witness: str
    round: int
    sent_at: Timestamp | None
    at: Timestamp


@dataclass(frozen=True, slots=True)
class Refused:
    """The server took no part of a batch, which is unsent again."""

    witness: str
    round: int


@dataclass(frozen=True, slots=True)
class Received:
    """Messages that are new, or better readings of ones that had no text."""

    messages: tuple[InboxMessage, ...]


@dataclass(frozen=True, slots=True)
class Answered:
    """This DM is an agent's answer."""

    witness: str
    round: int
    message: UUID


@dataclass(frozen=True, slots=True)
class Failed:
    """A batch went unanswered."""

    witness: str
    round: int
    why: Unheard


@dataclass(frozen=True, slots=True)
class Unrecorded:
    """A model's reply that cannot go on the record, as text in which secrets are masked."""

    witness: str
    round: int
    why: Unheard
    reply: str


@dataclass(frozen=True, slots=True)
class Blocked:
    """A witness's questions stay queued. `why` goes on the record if the operator gives up."""

    witness: str
    why: Unheard


@dataclass(frozen=True, slots=True)
class GaveUp:
    """The operator went on without an answer to this batch."""

    witness: str
    round: int
    why: Unheard


@dataclass(frozen=True, slots=True)
class Finished:
    """The examination takes no more questions, and reads the inbox no more."""


# Not `type` statements, which would hide their members from `get_args`.
BatchEvent = Spoke | Replied | Addressed | PartSent | Refused | Answered | Failed | GaveUp
Event = BatchEvent | Enrolled | Queued | Revised | Received | Unrecorded | Blocked | Finished
