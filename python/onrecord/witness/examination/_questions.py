"""Questions as they come in: from a file, and in the form in which they are sent."""

import json
import re
from collections.abc import Iterator
from dataclasses import fields
from os import PathLike

from onrecord._core import read_text
from onrecord._core import witness as core
from onrecord._errors import BatchError, ExaminationError, RecordError
from onrecord.witness import (
    BatchedQuestion,
    CouncilSeat,
    WitnessBatch,
    normalize_line_breaks,
)
from onrecord.witness._model import as_marker
from onrecord.witness.examination._events import Question

_KEYS = [field.name for field in fields(Question)]
_NOT_SPACE = re.compile(r"\S")


def witness_id(text: object) -> str:
    """A witness's id in its one spelling."""
    if not isinstance(text, str):
        raise ExaminationError("the witness is not an id")
    try:
        return core.witness_id(text)
    except RecordError as error:
        raise ExaminationError(error.cause) from None


def tidy(question: Question) -> Question:
    """`question` as it will be sent and recorded. Raises ExaminationError if it cannot be."""
    if not isinstance(question.question, str):
        raise ExaminationError("the question is not text")
    if not question.question.strip():
        raise ExaminationError("the question is blank")
    if as_marker(question.question):
        raise ExaminationError("the question is a redaction marker, and would be read as one")
    if type(question.round) is not int:
        raise ExaminationError("the round is not a whole number")
    seat = str(question.seat).strip().lower()
    if seat not in list(CouncilSeat):
        raise ExaminationError(f"the seat is not one of {', '.join(CouncilSeat)}")
    witness = witness_id(question.witness)
    try:
        # Only LF is followed by a quote mark in a batch, so any other break could start a heading.
        text = normalize_line_breaks(question.question)
        asked = BatchedQuestion(id=1, seat=CouncilSeat(seat), question=text)
        WitnessBatch(round=question.round, questions=[asked]).render()
    except (BatchError, RecordError) as error:
        raise ExaminationError(error.cause) from None
    return Question(question.round, asked.seat, witness, text)


def load_questions(path: str | PathLike[str]) -> list[Question]:
    """The questions in a file: objects with `round`, `seat`, `witness` and `question`.

    They stand in a JSON array, or one after another as in JSON Lines.
    """
    text = read_text(path)
    try:
        entries = list(_values(text))
    except json.JSONDecodeError as error:
        raise ExaminationError(f"{path}:{error.lineno}: not JSON: {error.msg}") from None
    except ValueError, RecursionError:
        raise ExaminationError(f"{path}: the JSON is too deep, or a number too long") from None
    if not entries:
        raise ExaminationError(f"{path}: the file is empty; write [] for no questions")
    if len(entries) == 1 and isinstance(entries[0], list):
        entries = entries[0]
    questions = []
    for number, entry in enumerate(entries, 1):
        try:
            questions.append(_question(entry))
        except ExaminationError as error:
            raise ExaminationError(f"{path}: question {number}: {error}") from None
    return questions


def _values(text: str) -> Iterator[object]:
    """Each JSON value of `text`. An object is a tuple of pairs, so that a repeated key shows."""
    decoder, end = json.JSONDecoder(object_pairs_hook=tuple), 0
    while found := _NOT_SPACE.search(text, end):
        value, end = decoder.raw_decode(text, found.start())
        yield value


def _question(entry: object) -> Question:
    if not isinstance(entry, tuple):
        raise ExaminationError(f"expected an object with {', '.join(_KEYS)}")
    keys = [key for key, _ in entry]
    for key in _KEYS:
        if keys.count(key) != 1:
            raise ExaminationError(f'"{key}" is {"repeated" if key in keys else "missing"}')
    if unknown := [key for key in keys if key not in _KEYS]:
        raise ExaminationError(f"unknown key {json.dumps(unknown[0][:120])}")
    return tidy(Question(**dict(entry)))
