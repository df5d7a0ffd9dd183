"""The protocol between an examination and whatever reaches a witness."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

from onrecord._errors import ExaminationError
from onrecord.witness import Conversation, Unheard, Witness, WitnessBatch
from onrecord.witness.examination._events import InboxMessage
from onrecord.witness.examination._post import Post


@dataclass(frozen=True, slots=True)
class Unusable:
    """A reply that is no answer, with whatever content blocks came. They are kept in private."""

    why: Unheard
    reply: list[Any] = field(default_factory=list)


type Outcome = str | list[dict[str, Any]] | InboxMessage | Unheard | Unusable
"""A model's text or content blocks, an agent's answer from `Post.answer`, or why there is none."""


class BlockedError(ExaminationError):
    """A batch could not be put, or its answer not fetched, through no doing of the witness.

    The text tells the operator what to mend. `why` goes on the record if the operator gives up,
    so it holds none of a server's words.
    """

    def __init__(self, problem: str, why: Unheard | str) -> None:
        super().__init__(problem)
        self.why = Unheard("other", why) if isinstance(why, str) else why


@dataclass(frozen=True, slots=True)
class Hearing:
    """One witness's batch of one round, as a driver gets it.

    A Messages API witness has a `request`, which ends with the batch; an Agora witness has a
    `post`. `wait` is in seconds. `report` tells the operator how it is going.
    """

    witness: Witness
    batch: WitnessBatch
    wait: float
    report: Callable[[str], None]
    request: Conversation | None = None
    post: Post | None = None


class Driver(Protocol):
    """Reaches witnesses. `hear` is called for all of a round's witnesses at once.

    A driver that is also an async context manager is entered once for each round.
    """

    async def hear(self, hearing: Hearing) -> Outcome:
        """Put the batch to the witness. Raising leaves its questions queued."""
        ...
