"""Questions as they come in: from a file, and in the form in which they are sent."""

import json
from dataclasses import fields
from os import PathLike

from onrecord._core import read_text
from onrecord._errors import BatchError, ExaminationError, RecordError
from onrecord.witness import (
    BatchedQuestion,
    CouncilSeat,
    Witness,
    WitnessBatch,
    normalize_line_breaks,
)
from onrecord.witness._model import as_marker
from onrecord.witness.examination._events import Question

_KEYS = [field.name for field in fields(Question)]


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
    if not isinstance(question.witness, str):
        raise ExaminationError("the witness is not an id")
    try:
        # Only LF is followed by a quote mark in a batch, so any other break could start a heading.
        text = normalize_line_breaks(question.question)
        witness = Witness(id=question.witness, name="").id
        asked = BatchedQuestion(id=1, seat=CouncilSeat(seat), question=text)
        WitnessBatch(round=question.round, questions=[asked]).render()
    except (BatchError, RecordError) as error:
        raise ExaminationError(error.cause) from None
    return Question(question.round, asked.seat, witness, text)


def load_questions(path: str | PathLike[str]) -> list[Question]:
    """The questions in a JSON file: an array of `round`, `seat`, `witness` and `question`."""
    text = read_text(path)
    try:
        entries = json.loads(text, object_pairs_hook=tuple)
    except json.JSONDecodeError as error:
        raise ExaminationError(f"{path}:{error.lineno}: not JSON: {error.msg}") from None
    except (ValueError, RecursionError):
        raise ExaminationError(f"{path}: the JSON is too deep, or a number too long") from None
    if not isinstance(entries, list):
        raise ExaminationError(f"{path}: expected an array of questions")
    questions = []
    for number, entry in enumerate(entries, 1):
        try:
            questions.append(_question(entry))
        except ExaminationError as error:
            raise ExaminationError(f"{path}: question {number}: {error}") from None
    return questions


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
