"""What a driver brought back, as events that are fit for the record. No I/O."""

import json
from dataclasses import replace
from itertools import groupby
from typing import Any

from onrecord._errors import RecordError
from onrecord._validation import check
from onrecord.witness import Conversation, Testimony, Unheard
from onrecord.witness.examination._events import (
    Answered,
    Event,
    Failed,
    InboxMessage,
    Spoke,
    Unrecorded,
)
from onrecord.witness.examination._hearing import Hearing, Outcome, Unusable
from onrecord.witness.examination._post import WITHHELD
from onrecord.witness.examination._secrets import Secrets
from onrecord.witness.examination._turns import asking, is_blank

CALLED_A_TOOL = Unheard("other", "the witness called a tool instead of answering")
_MAX_DETAIL_CHARS = 1000


def settle(hearing: Hearing, outcome: Outcome, secrets: Secrets) -> list[Event]:
    """The events that end `hearing`, of which the last is its verdict."""
    witness, round = hearing.witness.id, hearing.batch.round
    if isinstance(outcome, InboxMessage) and hearing.post and outcome == hearing.post.answer():
        return [Answered(witness, round, outcome.id)]
    if isinstance(outcome, str | list) and hearing.request is not None:
        blocks = [{"type": "text", "text": outcome}] if isinstance(outcome, str) else outcome
        turns = _turns(hearing, blocks, secrets)
        if isinstance(turns, Conversation):
            return [Spoke(witness, round, turns)]
        outcome = Unusable(turns, blocks)
    if isinstance(outcome, Unheard):
        outcome = Unusable(outcome)
    if not isinstance(outcome, Unusable):
        raise TypeError(f"the driver's {type(outcome).__name__} is no answer of witness {witness}")
    failed = Failed(witness, round, _masked(outcome.why, secrets))
    if not outcome.reply:
        return [failed]
    reply = secrets.mask(_as_text(outcome.reply))
    return [Unrecorded(witness, round, failed.why, reply), failed]


def _turns(hearing: Hearing, blocks: list[Any], secrets: Secrets) -> Conversation | Unheard:
    """The batch and the reply, or why the reply cannot go on the record."""
    if not all(isinstance(block, dict) for block in blocks):
        return Unheard("unparsed")
    # A tool call without its result would make the API refuse every later round.
    if any(block.get("type") == "tool_use" for block in blocks):
        return CALLED_A_TOOL
    if all(block.get("type") != "text" or is_blank(block) for block in blocks):
        return Unheard("other", "the answer was empty")
    messages = [asking(hearing.batch), {"role": "assistant", "content": blocks}]
    try:
        turns = Conversation({"model": "", "max_tokens": 1, "messages": messages})
        if check(Testimony(witness=hearing.witness, record=turns)):
            return Unheard("unparsed")
    except RecordError:
        return Unheard("unparsed")
    # A reply may not be edited, so one that gives a secret away is left out whole.
    return WITHHELD if secrets.revealed_by(turns.messages[-1]) else turns


def _as_text(reply: list[Any]) -> str:
    """Blocks of one kind run together, so that a secret which is split among them is masked."""
    runs = groupby(map(_kind_and_text, reply), key=lambda block: block[0])
    return "\n".join(f"{kind}{''.join(text for _, text in run)}" for kind, run in runs)


def _kind_and_text(block: Any) -> tuple[str, str]:
    match block:
        case {"type": "text", "text": str(text)}:
            return "", text
        case {"type": "thinking", "thinking": str(text)}:
            return "[thinking] ", text
    return "[block] ", json.dumps(block, ensure_ascii=False, default=repr)


def _masked(why: Unheard, secrets: Secrets) -> Unheard:
    cleaned: dict[str, Any] = {
        name: secrets.mask(text)[:_MAX_DETAIL_CHARS].encode(errors="replace").decode()
        for name in ("detail", "category", "explanation")
        if isinstance(text := getattr(why, name), str)
    }
    return replace(why, **cleaned)
