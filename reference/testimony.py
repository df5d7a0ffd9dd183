"""The checks of one testimony."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from msgspec import DecodeError, Struct
from msgspec.json import decode

from reference.batch import DM_BYTES, OPENING, Batch, render, scan, split_for_dms
from reference.lenient import Gap, Loader, is_marker, items, known
from reference.records import (
    Exchange,
    LoneQuestion,
    Message,
    Testimony,
    is_blank,
    is_withheld,
    text_of,
)

Findings = list[tuple[str, str]]
"""Each finding's code and path."""

Place = tuple[str, int]
"""`message` or `unanswered`, and an index."""

_ODD_BREAKS = "\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
_AFTER_ODD_BREAKS = re.compile(rf"[{_ODD_BREAKS}][ \t]*([^ \t\n{_ODD_BREAKS}])").findall
_PART_OPENS_WITH_MARKUP = re.compile(r"\[.*\]\n\n[ \t]*[#>]").match
_OPENS_LIKE_BATCH = re.compile(r"[\W\d_]*(?ai:questions from the council)").match
_PRIVATE_KEYS = {"source", "endpoint", "api_key_env", "anthropic"}
_ASKED = r"(/(id|seat|round|question))?"
_IS_NEEDED = re.compile(
    rf"""/witness(/id)? | /unanswered(/\d+{_ASKED})? | /record(/messages(/\d+(/role)?)?)?
    | /record/\d+(/round | /questions(/\d+{_ASKED})? | /sent(/\d+)? | /sent_at | /late
        | /(answer|late/\d+)(/message|/sent_at)?)?""",
    re.VERBOSE,
).fullmatch
# Rendering makes no character longer than a quoted, indented LF.
_MAX_BYTES_A_CHARACTER = 15
_MAX_BYTES_AROUND_A_QUESTION = 100


class Asked(Struct, gc=False, eq=False):
    """One mention of a question. What is not known is None."""

    place: Place
    path: str
    id: int | None
    seat: str | None
    round: int | None
    text: str | None
    answered: bool | None
    # For a question of the record, its entry in `unanswered`, and the other way round.
    twin: Asked | None = None

    @property
    def is_copy(self) -> bool:
        return self.twin is not None and self.place[0] == "unanswered"

    def differs(self, seat: str | None, round: int | None) -> bool:
        return _differ(self.seat, seat) or _differ(self.round, round)


def _differ(ours: Any, theirs: Any) -> bool:
    return ours != theirs and ours is not None and theirs is not None


@dataclass(slots=True)
class Heard:
    """A testimony's questions. `unreadable` has the places or whole lists that may hide more."""

    found: Findings
    asked: list[Asked] = field(default_factory=list)
    by_id: dict[int, list[Asked]] = field(default_factory=dict)
    unreadable: set[Place | str] = field(default_factory=set)
    redacted: bool = False
    latest_round: int = 0

    def hides(self, place: Place) -> bool:
        return place in self.unreadable or place[0] in self.unreadable

    def enter_round(self, number: int | None, path: str) -> None:
        if number is not None:
            if number < self.latest_round:
                self.found.append(("round-order", path))
            self.latest_round = number


def check_testimony(testimony: Testimony, redacted: list[str], path: str, found: Findings) -> Heard:
    """`redacted` has the path, within the testimony, of each marker that the loader met."""
    heard = Heard(found, redacted=any(map(_IS_NEEDED, redacted)))
    _check_sources(testimony, path, found)
    record = testimony.record
    if type(record) is list:
        _check_exchanges(record, f"{path}/record", heard)
    elif type(record) is Gap or type(record.messages) is Gap:
        heard.unreadable.add("message")
    else:
        _check_turns(record.messages, f"{path}/record/messages", heard)
    hidden = _add_unanswered(testimony.unanswered, f"{path}/unanswered", heard)

    for asked in heard.asked:
        if asked.id is not None:
            heard.by_id.setdefault(asked.id, []).append(asked)
    for mentions in heard.by_id.values():
        if len(mentions) > 1:
            _check_shared_id(mentions, found)
        if type(record) is list and not hidden and mentions[-1].place[0] == "message":
            silent = [asked.path for asked in mentions if not asked.answered]
            found += [("unanswered-missing", path) for path in silent[:1]]
    _check_line_breaks(heard.asked, found)
    if heard.redacted:
        found.append(("testimony-redacted", path))
    return heard


def _check_sources(testimony: Testimony, path: str, found: Findings) -> None:
    holders = [(path, testimony.unknown)]
    if witness := known(testimony.witness):
        holders.append((f"{path}/witness", witness.unknown | {"source": witness.source}))
    for within, members in holders:
        for key, value in members.items():
            if key.strip().lower() in _PRIVATE_KEYS and not is_withheld(value):
                found.append(("source-leaked", f"{within}/{key}"))


def _check_turns(turns: list[Message], path: str, heard: Heard) -> None:
    roles = [None if type(turn) is Gap else known(turn.role) for turn in turns]
    has_begun, first_opening = False, None
    for index, (turn, role) in enumerate(zip(turns, roles, strict=True)):
        if role == "assistant":
            continue
        place, here = ("message", index), f"{path}/{index}"
        texts = _texts(turn) if role == "user" else []
        text = text_of(texts[-1]) if texts else ""
        if role is None or type(text) is Gap:
            heard.unreadable.add(place)
            heard.redacted |= text is Gap.REDACTED
            continue
        try:
            batch = _read_batch(text, here, heard)
        except ValueError:
            heard.found.append(("batch-malformed", here))
            heard.unreadable.add(place)
            asks, due_blocks = True, 1
        else:
            if asks := batch is not None:
                number, questions, due_blocks = batch
                next_role = roles[index + 1] if index + 1 < len(turns) else "nobody"
                answered = next_role and next_role == "assistant"
                heard.enter_round(number, here)
                heard.asked += [
                    Asked(place, here, id, seat, number, text, answered)
                    for id, seat, text in questions
                ]
                if answered is False:
                    heard.found.append(("answer-missing", here))
                elif answered and all(map(is_blank, _texts(turns[index + 1]))):
                    heard.found.append(("answer-empty", f"{path}/{index + 1}"))
        blocks = len(turn.content) if type(turn.content) is list else 1
        opening = "".join(f"{text_of(text)}\n\n" for text in texts[:-1])
        repeats_opening = opening and (first_opening or "").endswith(opening)
        says_more = not asks or blocks > min(due_blocks, 2 if repeats_opening else 1)
        if asks and first_opening is None:
            first_opening = opening
        may_be_batch = asks and due_blocks == 1
        hides_batch = (says_more or blocks > 1) and _count_batches(turn) > may_be_batch
        if hides_batch or (says_more and has_begun):
            heard.found.append(("turn-unlisted", here))
            has_begun = True
        has_begun |= asks


def _texts(turn: Message) -> list[Any]:
    """The text of each block that is a text block, or a gap for each that may be."""
    if type(turn.content) is not list:
        return [turn.content]
    texts = []
    for block in turn.content:
        kind = block if type(block) is Gap else block.type
        if kind == "text" or type(kind) is Gap:
            texts.append(block.text if kind == "text" else kind)
    return texts


def _read_batch(text: str, path: str, heard: Heard) -> tuple[Any, list[tuple], int] | None:
    """The round that a turn's last text asks in, the id, seat and text of its questions, and how
    many blocks the turn may have without saying more.
    """
    if text.startswith(OPENING):
        number, questions, canonical = scan(text)
        if not canonical:
            heard.found.append(("batch-not-canonical", path))
        if "[redacted" in text:
            heard.redacted |= any(is_marker(text) for _, _, text in questions)
            questions = [(id, seat, None if is_marker(t) else t) for id, seat, t in questions]
        return number, questions, 1
    try:
        value = decode(text)
    except DecodeError:
        return None
    loader = Loader()
    lone = loader.load_object(value if type(value) is dict else {}, LoneQuestion)
    if loader.wrong:
        return None
    heard.redacted |= bool(loader.redacted)
    is_from_before_batches = not heard.asked or heard.asked[0].id is None
    due_blocks = 0 if lone.unknown else 2 if is_from_before_batches else 1
    return known(lone.round), [(None, known(lone.asked_by), known(lone.question))], due_blocks


def _count_batches(turn: Message) -> int:
    """How many of a turn's texts are batches, whatever their blocks' types and first lines."""
    blocks = [block.text for block in items(turn.content) if type(block) is not Gap]
    texts = map(text_of, [turn.content, *blocks])
    return sum(type(text) is str and _looks_like_batch(text) for text in texts)


def _looks_like_batch(text: str) -> bool:
    try:
        scan(f"{OPENING}0)\n### " + text.partition("### ")[2])
    except ValueError:
        return bool(_OPENS_LIKE_BATCH(text))
    return True


def _check_exchanges(exchanges: list[Exchange], path: str, heard: Heard) -> None:
    seen = set()
    for index, exchange in enumerate(exchanges):
        place, here = ("message", index), f"{path}/{index}"
        if type(exchange) is Gap or type(exchange.questions) is Gap:
            heard.unreadable.add(place)
        if type(exchange) is Gap:
            continue
        number, answered = known(exchange.round), exchange.answer is not None
        heard.enter_round(number, here)
        first = len(heard.asked)
        for nth, question in enumerate(items(exchange.questions)):
            _add(question, number, place, f"{here}/questions/{nth}", answered, heard)
        parts = _parts(exchange, heard.asked[first:])
        for before, part in pairwise(parts):
            if not before.endswith("\n") and _PART_OPENS_WITH_MARKUP(part):
                heard.found.append(("forged-line", here))
                break
        if type(exchange.sent) is list and len(exchange.sent) < len(parts):
            heard.found.append(("parts-missing", f"{here}/sent"))

        messages = [(id, f"{here}/sent/{nth}") for nth, id in enumerate(items(exchange.sent))]
        for id, at in messages + _check_replies(exchange, here, heard.found):
            if type(id) is str:
                digits = id.strip("{}").replace("-", "")[-32:].lower()
                if digits in seen:
                    heard.found.append(("duplicate-message", at))
                seen.add(digits)


def _check_replies(exchange: Exchange, path: str, found: Findings) -> list[tuple[Any, str]]:
    """Gives the id and path of each reply."""
    replies = [(late, f"{path}/late/{nth}") for nth, late in enumerate(items(exchange.late))]
    if answer := known(exchange.answer):
        replies.insert(0, (answer, f"{path}/answer"))
        if is_blank(answer.text):
            found.append(("answer-empty", f"{path}/answer"))
    messages, previous = [], known(exchange.sent_at)
    for reply, at in replies:
        if type(reply) is not Gap:
            messages.append((reply.message, at))
            sent_at = known(reply.sent_at) or previous
            if previous and sent_at < previous:
                found.append(("time-order", f"{at}/sent_at"))
            previous = sent_at
    return messages


def _parts(exchange: Exchange, asked: list[Asked]) -> list[str]:
    """The direct messages that carry a batch. Where it must be one, its text is left out."""
    characters = sum([len(question.text or "") for question in asked])
    around = len(asked) * _MAX_BYTES_AROUND_A_QUESTION
    if (
        characters * _MAX_BYTES_A_CHARACTER + around <= DM_BYTES
        or len(asked) < len(exchange.questions)
        or any(None in (q.id, q.seat, q.round, q.text) for q in asked)
    ):
        return [""]
    return split_for_dms(render(Batch(exchange.round, exchange.questions)))


def _add(
    question: Any, number: int | None, place: Place, path: str, answered: bool, heard: Heard
) -> None:
    if type(question) is Gap or type(question.id) is Gap:
        heard.unreadable.add(place)
    if type(question) is not Gap:
        id, seat, text = known(question.id), known(question.seat), known(question.question)
        heard.asked.append(Asked(place, path, id, seat, number, text, answered))


def _add_unanswered(entries: Any, path: str, heard: Heard) -> bool:
    """Tells whether they may hide a question."""
    before = len(heard.unreadable)
    if type(entries) is Gap:
        heard.unreadable.add("unanswered")
    for index, entry in enumerate(items(entries)):
        number = None if type(entry) is Gap else known(entry.round)
        _add(entry, number, ("unanswered", index), f"{path}/{index}", False, heard)
    return len(heard.unreadable) > before


def _check_shared_id(mentions: list[Asked], found: Findings) -> None:
    """An entry of `unanswered` repeats a question that was put. Other mentions are duplicates."""
    put = [asked for asked in mentions if asked.place[0] == "message"]
    silent_first = sorted(put, key=lambda asked: bool(asked.answered))
    for asked, entry in zip(silent_first, mentions[len(put) :], strict=False):
        is_reworded = _differ(asked.text, entry.text)
        if asked.answered and is_reworded:
            continue
        asked.twin, entry.twin = entry, asked
        if asked.answered:
            found.append(("answered-and-unanswered", entry.path))
        elif is_reworded or asked.differs(entry.seat, entry.round):
            found.append(("question-mismatch", entry.path))
    found += [("duplicate-id", asked.path) for asked in mentions[1:] if not asked.is_copy]


def _check_line_breaks(questions: list[Asked], found: Findings) -> None:
    all_text = "".join([asked.text or "" for asked in questions])
    # One `in` for each break runs at memchr's speed; a pattern for all of them does not.
    if not any(odd_break in all_text for odd_break in _ODD_BREAKS):
        return
    for asked in questions:
        openings = () if asked.is_copy else _AFTER_ODD_BREAKS(asked.text or "")
        if "#" in openings or ">" in openings:
            found.append(("forged-line", asked.path))
        elif openings:
            found.append(("unquoted-text", asked.path))
