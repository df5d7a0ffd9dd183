"""`onrecord examine`: question live witnesses and write the record."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from onrecord._errors import ExaminationError, RecordError
from onrecord._terminal import inert
from onrecord.cli import complain

if TYPE_CHECKING:
    from onrecord.witness.examination import Examination

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("witnesses", type=_FILE)
@click.argument("questions", type=_FILE)
@click.option(
    "--out",
    "folder",
    required=True,
    metavar="FOLDER",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where the record is written. Name it again to carry on.",
)
@click.option(
    "--wait",
    type=click.FloatRange(0, min_open=True),
    default=45 * 60,
    metavar="SECONDS",
    help="How long a witness has to answer.  [default: 2700, 45 minutes]",
)
def examine(witnesses: Path, questions: Path, folder: Path, wait: float) -> None:
    """Question live witnesses and write the record.

    WITNESSES is a JSON array of witnesses with their sources. QUESTIONS is a JSON array of
    objects with round, seat, witness and question. Run it again with the next round's questions
    to go on, or with the same ones after an interruption: no question is asked twice.

    Exits with 0 when every question is on the record, answered or not, and with 2 when some could
    not be put.
    """
    import asyncio

    from onrecord.witness import load_witnesses
    from onrecord.witness.examination import Examination, load_questions
    from onrecord.witness.examination._enrolment import enrol

    try:
        called = load_witnesses(witnesses)
        enrol(called)
    except (ExaminationError, RecordError) as error:
        raise ExaminationError(f"{witnesses}: {error}") from None
    asked = load_questions(questions)
    with Examination(called, folder, wait=wait) as exam:
        try:
            exam.ask_all(asked)
        except ExaminationError as error:
            raise ExaminationError(f"{questions}: {error}") from None
        try:
            asyncio.run(_hear_all(exam))
        finally:
            _summarise(exam, folder)


async def _hear_all(exam: "Examination") -> None:
    from onrecord.cli._hearing_status import hearing_status

    for round in exam.queued_rounds():
        with hearing_status(round) as show:
            await exam.hear(round, show)
    try:
        await exam.read_inbox()
    except ExaminationError as error:
        complain(f"late messages were not collected: {error}")


def _summarise(exam: "Examination", folder: Path) -> None:
    from onrecord.witness.examination._folder import DECISION, OTHER_MESSAGES

    for round in exam.decision().rounds:
        places = [pointer.at.kind for pointer in round.witness_questions]
        unanswered = places.count("unanswered")
        answered = len(places) - unanswered
        click.echo(f"Round {round.number}: {answered} answered, {unanswered} unanswered")
    if queued := exam.queued_rounds():
        click.echo(f"Round {queued[0]} is not finished: run this command again to go on")
    click.echo(f"Record: {inert(str(folder / DECISION))}")
    if others := len(exam.other_messages()):
        click.echo(
            f"Inbox messages that are not testimony ({others}) are kept apart, in "
            f"{inert(str(folder / OTHER_MESSAGES))}"
        )
