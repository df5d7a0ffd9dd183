"""Batch text and its direct messages. Bad input is a `ValueError`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

SEATS = ("artist", "philosopher", "lawyer", "engineer")
OPENING = "## Questions from the Council (round "
LARGEST_NUMBER = 2**32 - 1
DM_BYTES = 65536
LABEL_BYTES = 32

_HEADINGS = {seat: f"\n\n### {seat.title()}\n" for seat in SEATS}
_SEAT_INDEX = {f"### {seat.title()}": index for index, seat in enumerate(SEATS)}
_QUOTES = ["\n> " + " " * (digits + 2) for digits in range(11)]
_DIGITS = frozenset("0123456789")

# Patterns open with a literal where they can, which lets `re` skip ahead to it.
_ID_LIKE = re.compile(r"[0-9]+(?=\\*\.)").match
_LATER_ID_LIKE = re.compile(r"\n[0-9]+(?=\\*\.)").sub
_LATER_ESCAPED = re.compile(r"(\n[0-9]+)(?:\\(?=\\*\.)|(\.))").split
_TITLE = re.compile(re.escape(OPENING) + r"(\+?0*)([0-9]{1,10})\)(?=\n)").match
_QUESTIONS_AND_LINES = re.compile(
    r"\n(?:> ([1-9][0-9]{0,9})\.( .*|(?!.))((?:\n>  .*)*)|(.*))"
).findall
_LABEL = re.compile(r"\[part ([1-9][0-9]*) of ([1-9][0-9]*)\]\n\n").match


@dataclass(frozen=True, slots=True)
class Question:
    id: int
    seat: str
    question: str


@dataclass(frozen=True, slots=True)
class Batch:
    round: int
    questions: tuple[Question, ...]


def escape(line: str) -> str:
    if digits := _ID_LIKE(line):
        return f"{digits[0]}\\{line[digits.end() :]}"
    return line


def unescape(line: str) -> str:
    if digits := _ID_LIKE(line):
        end = digits.end()
        if line[end] == ".":
            raise ValueError("an id-like line is not escaped")
        return line[:end] + line[end + 1 :]
    return line


def render(batch: Batch) -> str:
    if not batch.questions:
        raise ValueError("a batch has no questions")
    by_seat: dict[str, list[str]] = {"artist": [], "philosopher": [], "lawyer": [], "engineer": []}
    for question in batch.questions:
        number = str(question.id)
        text = question.question
        first = text[:1]
        if first in _DIGITS:
            text = escape(text)
        if "\n" in text:
            text = _LATER_ID_LIKE(_with_backslash, text).replace("\n", _QUOTES[len(number)])
        by_seat[question.seat].append(
            f"> {number}. {text}" if first and first != "\n" else f"> {number}.{text}"
        )
    pieces = [f"{OPENING}{batch.round})"]
    for seat, quoted in by_seat.items():
        if quoted:
            pieces += _HEADINGS[seat], "\n>\n".join(quoted)
    pieces.append("\n")
    return "".join(pieces)


def _with_backslash(digits: re.Match[str]) -> str:
    return digits[0] + "\\"


def parse(text: str) -> Batch:
    number, questions, _ = scan(text)
    return Batch(number, tuple([Question(*question) for question in questions]))


def scan(text: str) -> tuple[int, list[tuple[int, str, str]], bool]:
    """A batch's round, its questions as (id, seat, text), and whether `render` writes it so."""
    title = _TITLE(text)
    if not title or (number := int(title[2])) > LARGEST_NUMBER:
        raise ValueError("the first line is not the heading")
    ended = text[-1] == "\n"
    canonical = ended and not title[1]
    questions = []
    seat = -1
    last = "title"
    for digits, first, later, line in _QUESTIONS_AND_LINES(text, title.end(), len(text) - ended):
        if digits:
            if seat < 0 or last == "question" or (id := int(digits)) > LARGEST_NUMBER:
                raise ValueError("a question is out of place, or its id out of range")
            if last == "empty" or first == " ":
                canonical = False
            question = first[1:]
            if question[:1] in _DIGITS:
                question = unescape(question)
            if later:
                question += _unquote(later, _QUOTES[len(digits)])
            questions.append((id, SEATS[seat], question))
            last = "question"
        elif line == ">" and last == "question":
            last = "separator"
        elif last == "separator":
            raise ValueError("no question follows a separator")
        elif not line:
            canonical = canonical and last in ("title", "question")
            last = "empty"
        elif line in _SEAT_INDEX:
            canonical = canonical and last == "empty" and _SEAT_INDEX[line] > seat
            seat = _SEAT_INDEX[line]
            last = "heading"
        else:
            raise ValueError("a line is of no known kind")
    if last == "separator" or not questions:
        raise ValueError("a question is missing")
    return number, questions, canonical and last == "question"


def _unquote(lines: str, quote: str) -> str:
    text = lines.replace(quote, "\n")
    if len(lines) - len(text) != lines.count("\n") * (len(quote) - 1):
        raise ValueError("a later line lacks its indent")
    pieces = _LATER_ESCAPED(text)
    if len(pieces) == 1:
        return text
    if any(pieces[2::3]):
        raise ValueError("an id-like line is not escaped")
    del pieces[2::3]
    return "".join(pieces)


def split_for_dms(text: str, max_bytes: int = DM_BYTES) -> list[str]:
    if max_bytes < 2 * LABEL_BYTES:
        raise ValueError("the cap is under 64 bytes")
    room = max_bytes - LABEL_BYTES
    if text.isascii():
        return [text] if len(text) <= max_bytes else _labelled(_cut_ascii(text, room))
    if len(text) * 4 <= max_bytes or len(data := text.encode()) <= max_bytes:
        return [text]
    return _labelled(_cut_utf8(data, room))


def _cut_ascii(text: str, room: int) -> list[str]:
    pieces = []
    start = 0
    while len(text) - start > room:
        end = text.rfind("\n", start, start + room) + 1 or start + room
        pieces.append(text[start:end])
        start = end
    return [*pieces, text[start:]]


def _cut_utf8(data: bytes, room: int) -> list[str]:
    view = memoryview(data)
    pieces = []
    start = 0
    while len(data) - start > room:
        end = data.rfind(b"\n", start, start + room) + 1 or start + room
        while data[end] & 0xC0 == 0x80:
            end -= 1
        pieces.append(str(view[start:end], "utf-8"))
        start = end
    return [*pieces, str(view[start:], "utf-8")]


def _labelled(pieces: list[str]) -> list[str]:
    count = len(pieces)
    return [f"[part {k} of {count}]\n\n{piece}" for k, piece in enumerate(pieces, 1)]


def join_dms(parts: Iterable[str]) -> str:
    parts = list(parts)
    count = len(parts)
    if count == 1 and not _LABEL(parts[0]):
        return parts[0]
    pieces = {}
    for part in parts:
        label = _LABEL(part)
        if not label or int(label[2]) != count:
            raise ValueError("a part is foreign, or one is missing")
        pieces[int(label[1])] = part[label.end() :]
    if count < 2 or len(pieces) != count or max(pieces) != count:
        raise ValueError("a part is missing or repeated")
    return "".join([pieces[k] for k in range(1, count + 1)])
