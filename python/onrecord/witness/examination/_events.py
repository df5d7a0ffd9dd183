"""The events of an examination. Its whole state is what they add up to.

A folder stores these field by field, so renaming a class or a field changes the folder's format.
"""

import time
from dataclasses import dataclass, field
from typing import Any, TypeAlias
from uuid import UUID

from onrecord.witness import Conversation, CouncilSeat, Timestamp, Unheard, Witness


def now() -> Timestamp:
    return Timestamp(*divmod(time.time_ns(), 10**9))


@dataclass(frozen=True, slots=True)
class Question:
    """What a seat asks of a witness, named by its id, in a round."""

    round: int
    seat: CouncilSeat
    witness: str
    question: str


@dataclass(frozen=True, slots=True)
class InboxMessage:
    """A message that was read from the Council's inbox.

    `text` is None when it could not be read, and `problem` then says why. `row` is the message as
    the server gave it. A broadcast is not `direct`.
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
class Replied:
    """A model answered. `conversation` ends with the batch and the reply."""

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


Event: TypeAlias = Enrolled | Queued | Replied | Addressed | PartSent | Received | Answered | Failed
