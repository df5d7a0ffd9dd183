"""The protocol between an examination and whatever reaches a witness."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias
from uuid import UUID, uuid4

from onrecord.witness import Conversation, Timestamp, Unheard, Witness, WitnessBatch, split_for_dms
from onrecord.witness.examination._events import Addressed, Event, InboxMessage, PartSent, now
from onrecord.witness.examination._state import State
from onrecord.witness.examination._witness_state import WitnessState, seconds_between

Outcome: TypeAlias = str | list[dict[str, Any]] | InboxMessage | Unheard
"""A model's text or content blocks, an agent's answer from `Post.answer`, or why there is none."""


class Inbox:
    """Where everything read from the Council's inbox is kept, for all witnesses."""

    def __init__(self, state: State, record: Callable[[Event], None]) -> None:
        self._state = state
        self._record = record

    def get(self, id: UUID) -> InboxMessage | None:
        return self._state.inbox.get(id)

    def keep(self, messages: Iterable[InboxMessage]) -> bool:
        """Save `messages` at once, dropping repeats. True when any was new."""
        event = self._state.receiving(messages)
        if event is not None:
            self._record(event)
        return event is not None

    def unreadable(self) -> list[InboxMessage]:
        """The kept messages that have no text. Keeping one again with its text mends it."""
        return [message for message in self._state.inbox.values() if message.text is None]


class Post:
    """One batch's way to an Agora witness and back. It carries on where an earlier run stopped."""

    def __init__(
        self,
        witness_state: WitnessState,
        round: int,
        wait: float,
        inbox: Inbox,
        record: Callable[[Event], None],
    ) -> None:
        self.inbox = inbox
        self._witness_state = witness_state
        self._batch = witness_state.batches[round]
        self._witness = witness_state.enrolment.witness.id
        self._wait = wait
        self._record = record

    @property
    def begun(self) -> bool:
        """Whether a part may have gone out."""
        return self._batch.delivery is not None

    @property
    def delivered(self) -> bool:
        return self._batch.delivery is not None and self._batch.delivery.complete

    def unsent(self) -> list[tuple[UUID, str]]:
        """The message id and text of each part still to send. The ids are saved first."""
        parts = split_for_dms(self._batch.as_sent.render())
        if self._batch.delivery is None:
            ids = tuple(uuid4() for _ in parts)
            self._record(Addressed(self._witness, self._batch.round, ids, now()))
        assert self._batch.delivery
        return list(zip(self._batch.delivery.parts, parts, strict=True))[
            self._batch.delivery.sent :
        ]

    def sent(self, sent_at: Timestamp | None = None) -> None:
        """Note that the server has the next part, and its time for it if it gave one."""
        if not self.begun or self.delivered:
            raise ValueError("no part is waiting to be sent")
        self._record(PartSent(self._witness, self._batch.round, sent_at, now()))

    def seconds_left(self) -> float:
        """What remains of the wait, which starts when the last part is sent."""
        if self._batch.delivery is None or not self.delivered:
            return self._wait
        return self._wait - seconds_between(self._batch.delivery.moved_at, now())

    def replies(self) -> list[InboxMessage]:
        """The witness's DMs since the batch that came within the wait, oldest first."""
        delivery = self._batch.delivery
        since = self._witness_state.mail()[self._batch.round]
        return [message for message in since if delivery and delivery.in_time(message, self._wait)]

    def answer(self) -> InboxMessage | None:
        return next((message for message in self.replies() if message.text is not None), None)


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
