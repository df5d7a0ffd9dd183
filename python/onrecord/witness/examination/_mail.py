"""Which batch each of an agent's DMs belongs to. No I/O."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

from onrecord.witness.examination._batch_state import BatchState
from onrecord.witness.examination._events import InboxMessage

_LABEL = re.compile(r"\[part ([1-9]\d{0,8}) of ([1-9]\d{0,8})\]\s*", re.ASCII)
# A line that opens like "3.", "**3)**" or "## Question 3:". An indented one is a nested list's.
_NUMBER = re.compile(
    r"^ ?(?:[>#*_(\[-]{1,6} ?){0,3}(?:(?:question|answer|re|q|a):? ?#?)?(\d{1,10})"
    r"[*_]{0,2}[.):\]](?!\d)",
    re.ASCII | re.IGNORECASE | re.MULTILINE,
)


class Part(NamedTuple):
    """A DM's place among the parts of a text, and its text without the label."""

    number: int
    total: int
    text: str


def as_part(message: InboxMessage) -> Part:
    text = message.text or ""
    label = _LABEL.match(text)
    if label and int(label[1]) <= int(label[2]):
        return Part(int(label[1]), int(label[2]), text[label.end() :])
    return Part(1, 1, text)


@dataclass(slots=True)
class Statement:
    """What an agent said at one go: one DM, or the labelled parts of a long text, oldest first."""

    messages: list[InboxMessage]

    @property
    def first(self) -> InboxMessage:
        return self.messages[0]

    @property
    def complete(self) -> bool:
        return len(self.messages) == as_part(self.first).total

    @property
    def withheld(self) -> bool:
        return any(message.withheld for message in self.messages)

    def numbers(self) -> set[int]:
        """The numbers that open its lines, which are the ids of the questions that it answers."""
        texts = (as_part(message).text for message in self.messages)
        return {int(number) for text in texts for number in _NUMBER.findall(text)}


class Mail:
    """One agent's DMs."""

    def __init__(self) -> None:
        self._messages: dict[UUID, InboxMessage] = {}
        self._positions: dict[UUID, int] = {}

    def receive(self, message: InboxMessage, position: int) -> None:
        """Take `message`, which was first listed after `position` others of the whole inbox."""
        self._messages[message.id] = message
        self._positions[message.id] = position

    def direct(self) -> list[InboxMessage]:
        return [message for message in self._messages.values() if message.direct]

    def follows(self, message: InboxMessage, batch: BatchState) -> bool:
        position = self._positions[message.id]
        return batch.delivery is not None and batch.delivery.precedes(message, position)

    def by_round(self, batches: Sequence[BatchState]) -> defaultdict[int, list[Statement]]:
        """The statements that belong to each of `batches`, which are in order, oldest first."""
        answers = {batch.answer: batch for batch in batches if batch.answer}
        numbered: set[int] = set()
        found = defaultdict(list)
        for statement in _statements((m for m in self.direct() if not m.read_elsewhere), answers):
            numbers = statement.numbers()
            before = [batch for batch in batches if self.follows(statement.first, batch)]
            if batch := answers.get(statement.first.id) or _owner(numbers, before, numbered):
                found[batch.round].append(statement)
                numbered |= numbers & {id for batch in before for id in batch.ids}
        return found


def _statements(messages: Iterable[InboxMessage], answers: Container[UUID]) -> list[Statement]:
    """A recorded answer opens a statement, even if it is labelled as a later part."""
    statements = []
    latest: dict[int, tuple[Statement, set[int]]] = {}
    for message in sorted(messages, key=lambda message: (message.sent_at, as_part(message).number)):
        part = as_part(message)
        if (
            message.id in answers
            or part.total not in latest
            or part.number in latest[part.total][1]
        ):
            statements.append(Statement([]))
            latest[part.total] = statements[-1], set()
        statement, numbers = latest[part.total]
        statement.messages.append(message)
        numbers.add(part.number)
    return statements


def _owner(numbers: set[int], before: list[BatchState], numbered: set[int]) -> BatchState | None:
    """The batch of a statement that has these `numbers`, among those that went out `before` it.

    Numbers decide only for questions that are not yet `numbered`, because some agents count from
    1 in every answer. They also show that a batch arrived for which no receipt came.
    """
    if numbers <= {id for batch in before for id in batch.ids}:
        for batch in reversed(before):
            if batch.ids & numbers and (batch is before[-1] or batch.ids & numbers - numbered):
                return batch
    for batch in reversed(before):
        if batch.delivered:
            return batch
        if not batch.settled:
            break  # This is undecided until the server says when the last part arrived.
    return None
