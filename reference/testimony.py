"""The checks of one testimony."""

import re
from dataclasses import dataclass, field

from msgspec import MsgspecError, Raw, ValidationError, convert
from msgspec.json import Decoder

from reference.batch import DM_BYTES, OPENING, Batch, render, scan, split_for_dms
from reference.records import (
    MARKER,
    Conversation,
    Exchange,
    LoneQuestion,
    Message,
    Reason,
    Record,
    Testimony,
)

Findings = list[tuple[str, str]]
"""Each finding's code and path."""

is_marker = re.compile(MARKER).match

_ODD_BREAKS = "\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
_AFTER_ODD_BREAKS = re.compile(rf"[{_ODD_BREAKS}][ \t]*([^ \t\n{_ODD_BREAKS}])").findall
_QUOTATION_MARK = ord('"')
# Rendering makes no character longer than a quoted, indented LF.
_MAX_BYTES_A_CHARACTER = 15
_MAX_BYTES_AROUND_A_QUESTION = 100

_decode_text = Decoder(str).decode
_decode_lone_question = Decoder(LoneQuestion).decode


class SchemaError(Exception):
    """A wrong field that the types let through. Its argument is the path."""


@dataclass(slots=True)
class Heard:
    """What pointers may point to.

    A question's key is its id, or its place if it has none. `places` gives each turn's or
    exchange's round and its questions' seats by key, or None where they cannot be read.
    `texts` has every question, by key.
    """

    places: dict[int, tuple[int, dict[object, str]] | None] = field(default_factory=dict)
    unanswered: list[tuple[int, dict[object, str]]] = field(default_factory=list)
    texts: dict[object, str] = field(default_factory=dict)
    redacted: bool = False


def check_testimony(testimony: Testimony | Record, path: str, found: Findings) -> Heard:
    heard = Heard()
    record = testimony.record
    source = testimony.witness.source
    if source is not None and source != "redacted" and not is_marker(str(source)):
        found.append(("source-leaked", f"{path}/witness/source"))
    # The round and seat of each question whose batch got no answer.
    silent: dict[object, tuple[int, str]] = {}
    if type(record) is Conversation:
        _check_conversation(record.messages, heard, silent, f"{path}/record/messages", found)
        owed = {}
    else:
        _check_exchanges(record, heard, silent, f"{path}/record", found)
        owed = silent

    listed = set()
    for index, entry in enumerate(testimony.unanswered or ()):
        key = entry.id or ("unanswered", index)
        heard.unanswered.append((entry.round, {key: entry.seat}))
        here = f"{path}/unanswered/{index}"
        if type(entry.why) is dict:
            try:
                convert(entry.why, Reason)
            except ValidationError:
                raise SchemaError(here) from None
        text = heard.texts.get(key)
        if text is None or key in listed:
            _check_questions(
                [(key, entry.seat, entry.question)], entry.question, heard, here, found
            )
        else:
            hidden = is_marker(entry.question) or is_marker(text)
            heard.redacted |= bool(hidden)
            same = hidden or text == entry.question
            if key not in silent:
                found.append(("answered-and-unanswered" if same else "duplicate-id", here))
            elif not same or silent[key] != (entry.round, entry.seat):
                found.append(("question-mismatch", here))
        listed.add(key)
    found += [("unanswered-missing", f"{path}/record") for id in owed if id not in listed]
    if heard.redacted:
        found.append(("testimony-redacted", path))
    return heard


def _check_conversation(
    messages: list[Message], heard: Heard, silent: dict, path: str, found: Findings
) -> None:
    latest = 0
    for index, message in enumerate(messages):
        if type(message.content) is list:
            for block in message.content:
                if type(block) is not str and block.type == "text" and not _is_text(block.text):
                    raise SchemaError(f"{path}/{index}")
        if message.role != "user":
            continue
        text = _last_text(message)
        if text.startswith(OPENING):
            try:
                number, questions, canonical = scan(text)
            except ValueError:
                found.append(("batch-malformed", f"{path}/{index}"))
                heard.places[index] = None
                continue
            if not canonical:
                found.append(("batch-not-canonical", f"{path}/{index}"))
        elif is_marker(text):
            heard.places[index] = None
            heard.redacted = True
            continue
        else:
            try:
                lone = _decode_lone_question(text)
            except MsgspecError:
                continue
            number, questions = lone.round, [(("message", index), lone.asked_by, lone.question)]
            text = lone.question
        if index + 1 == len(messages) or messages[index + 1].role != "assistant":
            found.append(("answer-missing", f"{path}/{index}"))
            silent.update({id: (number, seat) for id, seat, _ in questions})
        if number < latest:
            found.append(("round-order", f"{path}/{index}"))
        latest = number
        _check_questions(questions, text, heard, f"{path}/{index}", found)
        heard.places[index] = number, {id: seat for id, seat, _ in questions}


def _is_text(value: Raw) -> bool:
    return memoryview(value)[0] == _QUOTATION_MARK


def _last_text(message: Message) -> str:
    if type(message.content) is str:
        return message.content
    for block in reversed(message.content):
        if type(block) is str:
            return block
        if block.type == "text":
            return _decode_text(block.text)
    return ""


def _check_exchanges(
    exchanges: list[Exchange], heard: Heard, silent: dict, path: str, found: Findings
) -> None:
    latest = 0
    messages = []
    for index, exchange in enumerate(exchanges):
        here = f"{path}/{index}"
        number = exchange.round
        if number < latest:
            found.append(("round-order", here))
        latest = number
        questions = [(q.id, q.seat, q.question) for q in exchange.questions]
        text = "".join([q.question for q in exchange.questions])
        _check_questions(questions, text, heard, here, found)
        heard.places[index] = number, {id: seat for id, seat, _ in questions}
        if len(exchange.sent) < _parts(exchange, len(text)):
            found.append(("parts-missing", here))

        messages += exchange.sent
        replies = exchange.late or []
        if exchange.answer:
            replies = [exchange.answer, *replies]
        else:
            silent.update({id: (number, seat) for id, seat, _ in questions})
        previous = exchange.sent_at
        for reply in replies:
            if not _is_text(reply.text):
                raise SchemaError(here)
            if reply.sent_at < previous:
                found.append(("time-order", here))
            previous = reply.sent_at
            messages.append(reply.message)
    distinct = {id.strip("{}").replace("-", "")[-32:].lower() for id in messages}
    found += [("duplicate-message", path)] * (len(messages) - len(distinct))


def _parts(exchange: Exchange, characters: int) -> int:
    around = len(exchange.questions) * _MAX_BYTES_AROUND_A_QUESTION
    if characters * _MAX_BYTES_A_CHARACTER + around <= DM_BYTES:
        return 1
    return len(split_for_dms(render(Batch(exchange.round, exchange.questions))))


def _check_questions(
    questions: list[tuple], all_text: str, heard: Heard, path: str, found: Findings
) -> None:
    texts = heard.texts
    for key, _, text in questions:
        if key in texts:
            found.append(("duplicate-id", path))
        texts[key] = text
    if "[" in all_text and any(is_marker(text) for _, _, text in questions):
        heard.redacted = True
    # One `in` for each break runs at memchr's speed; a pattern for all of them does not.
    for odd_break in _ODD_BREAKS:
        if odd_break in all_text:
            break
    else:
        return
    for _, _, text in questions:
        openings = _AFTER_ODD_BREAKS(text)
        if "#" in openings or ">" in openings:
            found.append(("forged-line", path))
        elif openings:
            found.append(("unquoted-text", path))
