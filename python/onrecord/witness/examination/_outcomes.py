"""What a driver brought back, as an event that is fit for the record. No I/O."""

from dataclasses import replace
from typing import Any

from onrecord._errors import RecordError
from onrecord._validation import check
from onrecord.witness import Conversation, Testimony, Unheard
from onrecord.witness.examination._events import Answered, Failed, InboxMessage, Replied
from onrecord.witness.examination._hearing import Hearing, Outcome
from onrecord.witness.examination._secrets import Secrets, text_of

_MAX_DETAIL_CHARS = 1000


def with_turn(conversation: Conversation, role: str, content: list[dict[str, Any]]) -> Conversation:
    request = conversation.request
    request["messages"].append({"role": role, "content": content})
    return Conversation(request)


def settle(hearing: Hearing, outcome: Outcome) -> Replied | Answered | Failed:
    witness, round = hearing.witness.id, hearing.batch.round
    secrets = Secrets.of([hearing.witness])
    if isinstance(outcome, InboxMessage) and hearing.post and outcome == hearing.post.answer():
        return Answered(witness, round, outcome.id)
    if isinstance(outcome, str | list) and hearing.request is not None:
        blocks = [{"type": "text", "text": outcome}] if isinstance(outcome, str) else outcome
        heard = _conversation(hearing, hearing.request, blocks, secrets)
        if isinstance(heard, Conversation):
            return Replied(witness, round, heard)
        outcome = heard
    if not isinstance(outcome, Unheard):
        raise TypeError(f"the driver's {type(outcome).__name__} is no answer of witness {witness}")
    return Failed(witness, round, _scrubbed(outcome, secrets))


def _conversation(
    hearing: Hearing, request: Conversation, blocks: list[dict[str, Any]], secrets: Secrets
) -> Conversation | Unheard:
    try:
        conversation = with_turn(request, "assistant", blocks)
        faults = check(Testimony(witness=hearing.witness, record=conversation))
    except RecordError:
        return Unheard("unparsed")
    if faults:
        return Unheard("unparsed")
    # A tool call without its result would make the API refuse every later round.
    if any(block.get("type") == "tool_use" for block in blocks):
        return Unheard("other", "the witness called a tool instead of answering")
    if not any(block.get("type") == "text" and block["text"].strip() for block in blocks):
        return Unheard("other", "the answer was empty")
    # A reply may not be edited, so one that gives a secret away is left out whole.
    if secrets.revealed_by(text_of(conversation.messages[-1]["content"])):
        return Unheard("other", "the answer was withheld: it names the witness's endpoint or key")
    return conversation


def _scrubbed(why: Unheard, secrets: Secrets) -> Unheard:
    cleaned: dict[str, Any] = {
        name: secrets.scrub(text)[:_MAX_DETAIL_CHARS].encode(errors="replace").decode()
        for name in ("detail", "category", "explanation")
        if isinstance(text := getattr(why, name), str)
    }
    return replace(why, **cleaned)
