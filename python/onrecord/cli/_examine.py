"""`onrecord examine`: question live witnesses and write the record."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from onrecord._errors import ExaminationError, RecordError
from onrecord._terminal import inert
from onrecord.cli import complain, exit_on

if TYPE_CHECKING:
    from onrecord.witness.examination import Examination
    from onrecord.witness.examination._journal import Journal

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("witnesses", type=_FILE, required=False)
@click.argument("questions", type=_FILE, required=False)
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
@click.option(
    "--dry-run",
    is_flag=True,
    help="Print the questions as they would be sent, and check that each witness can be reached. "
    "Ask nothing and write nothing.",
)
@click.option(
    "--give-up",
    multiple=True,
    metavar="WITNESS",
    help="Record this witness's queued questions as unanswered, and go on. May be repeated.",
)
@click.option("--skip-rounds", is_flag=True, help="Allow a round that is not the next one.")
@click.option("--status", is_flag=True, help="Only say what is queued, waiting and answered.")
@click.option(
    "--close", is_flag=True, help="End the examination, so that it reads no more messages."
)
@click.option(
    "--attach",
    type=_FILE,
    metavar="DECISION",
    help="Only print the decision in this file, with the testimonies attached to it.",
)
def examine(
    witnesses: Path | None,
    questions: Path | None,
    folder: Path,
    wait: float,
    dry_run: bool,
    give_up: tuple[str, ...],
    skip_rounds: bool,
    status: bool,
    close: bool,
    attach: Path | None,
) -> None:
    """Question live witnesses and write the record.

    A witness is a model behind a Messages API, or an agent on Agora. WITNESSES is a JSON array
    that says who they are and how to reach them. QUESTIONS holds objects with the keys round,
    seat, witness and question, as a JSON array or as JSON Lines. `onrecord schema witnesses` and
    `onrecord schema questions` describe the two files, which --status, --close and --attach do
    not need.

    Run the command again with the next round's questions, or with the same ones after an
    interruption. A question that is already on the record is not asked again.

    Exits with 0 when every question is on the record, answered or not, and with 2 when some could
    not be asked. Those stay queued for the next run.
    """
    from onrecord.cli._examine_output import print_status

    if sum(map(bool, (dry_run, status, close, attach))) > 1:
        raise click.UsageError("Give only one of --dry-run, --status, --close and --attach.")
    if give_up and (status or attach):
        raise click.UsageError("--status and --attach change nothing, so they take no --give-up.")
    if status:
        print_status(_existing(folder).state)
    elif attach:
        _attach(attach, witnesses, folder)
    elif close and not (witnesses or give_up):
        with closing(_existing(folder, read_only=False)) as journal:
            journal.finish()
        click.echo("The examination is closed.")
    elif witnesses and questions:
        with _examination(witnesses, folder, wait=wait, dry_run=dry_run) as exam:
            _follow(exam, questions, skip_rounds)
            for witness in give_up:
                exam.give_up(witness)
            if dry_run:
                _rehearse(exam)
            else:
                _hear(exam, folder, close)
    else:
        raise click.UsageError("Give the WITNESSES file and the QUESTIONS file.")


@contextmanager
def _blaming(file: Path) -> Iterator[None]:
    try:
        yield
    except (ExaminationError, RecordError) as error:
        raise ExaminationError(f"{file}: {error}") from None


def _existing(folder: Path, read_only: bool = True) -> Journal:
    from onrecord.witness.examination._folder import FORMAT
    from onrecord.witness.examination._journal import Journal

    if not (folder / FORMAT).exists():
        raise ExaminationError(f"{folder} holds no examination")
    return Journal(folder, read_only=read_only)


def _examination(
    witnesses: Path, folder: Path, *, dry_run: bool, wait: float = 45 * 60
) -> Examination:
    from onrecord.witness import load_witnesses
    from onrecord.witness.examination import Examination

    with _blaming(witnesses):
        called = load_witnesses(witnesses)
        Examination(called)  # Without the folder, whatever it refuses is this file's fault.
    return Examination(called, folder, wait=wait, dry_run=dry_run)


def _follow(exam: Examination, questions: Path, skip_rounds: bool) -> None:
    from onrecord.witness.examination import load_questions

    asked = load_questions(questions)
    with _blaming(questions):
        dropped = exam.revise(asked, str(questions.resolve()), skip_rounds=skip_rounds)
    for question in dropped:
        dropping = f"Dropped from round {question.round}, as it is no longer listed"
        click.echo(inert(f"{dropping}: {question.witness}: {question.question}"), err=True)


def _rehearse(exam: Examination) -> None:
    import asyncio

    from onrecord.cli._examine_output import print_batch

    async def check(witness: str) -> str | None:
        try:
            click.echo(f"{witness}: {await exam.check_witness(witness)}")
        except ExaminationError as error:
            return f"witness {witness}: {error}"
        return None

    async def check_all() -> list[str | None]:
        return await asyncio.gather(*map(check, dict(batches)))

    batches = exam.unsent_batches()
    for witness, batch in batches:
        print_batch(witness, batch)
    if not batches:
        click.echo("Nothing is left to send.")
    exit_on([problem for problem in asyncio.run(check_all()) if problem])


def _hear(exam: Examination, folder: Path, close: bool) -> None:
    import asyncio

    from onrecord.cli._examine_output import late_messages, print_summary

    earlier = late_messages(exam)
    try:
        asyncio.run(_hear_all(exam, close))
    finally:
        print_summary(exam, folder, earlier)
    exam.check_secrets()
    if close:
        exam.finish()
        click.echo("The examination is closed.")


async def _hear_all(exam: Examination, close: bool) -> None:
    from onrecord.cli._examine_output import print_progress

    for round in exam.queued_rounds():
        if sys.stderr.isatty():
            from onrecord.cli._hearing_board import live_board

            with live_board(round) as show:
                await exam.hear(round, show)
        else:
            await exam.hear(round, print_progress)
    try:
        await exam.read_inbox()
    except ExaminationError as error:
        if close:
            raise
        complain(f"late messages were not collected: {error}")


def _attach(file: Path, witnesses: Path | None, folder: Path) -> None:
    from onrecord._core import read_text
    from onrecord.witness import Decision
    from onrecord.witness.examination._attach import attach
    from onrecord.witness.examination._secrets import SecretSources

    state = _existing(folder).state
    state.check_nothing_is_queued()
    if witnesses:
        _examination(witnesses, folder, dry_run=True).check_secrets()
    state.check_secrets(SecretSources([]).read())
    with _blaming(file):
        click.echo(attach(state, Decision.from_json(read_text(file))).to_json(pretty=True))
