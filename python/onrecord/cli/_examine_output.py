"""What `onrecord examine` prints."""

from pathlib import Path
from uuid import UUID

import click

from onrecord._terminal import inert
from onrecord.witness import WitnessBatch
from onrecord.witness.examination import Examination, HearingStatus
from onrecord.witness.examination._batch_state import BatchState
from onrecord.witness.examination._events import in_words
from onrecord.witness.examination._folder import DECISION, OTHER_MESSAGES, UNRECORDED
from onrecord.witness.examination._inbox import MAY_BE_LOST
from onrecord.witness.examination._state import State
from onrecord.witness.examination._witness_state import WitnessState


def print_batch(witness: str, batch: WitnessBatch) -> None:
    click.echo(f"To {witness}:\n")
    for line in batch.render().split("\n"):
        click.echo(f"    {inert(line)}".rstrip())


def status_in_words(status: HearingStatus) -> str:
    if status.state == "hearing":
        return inert(status.detail)
    return inert(f"{status.state}: {status.detail}" if status.detail else status.state)


def print_progress(status: HearingStatus) -> None:
    """A line on standard error as each witness finishes."""
    if status.state != "hearing":
        click.echo(f"round {status.round}, {status.witness}: {status_in_words(status)}", err=True)


def print_status(state: State) -> None:
    batches = [(b, witness) for witness in state.witnesses.values() for b in witness.in_order()]
    for batch, witness in sorted(batches, key=lambda entry: entry[0].round):
        ids = ", ".join(map(str, sorted(batch.ids)))
        asked = f"question{'s' if len(batch.ids) > 1 else ''} {ids}"
        click.echo(inert(f"round {batch.round}, {witness.id}, {asked}: {_stage(batch, witness)}"))
    if not batches:
        click.echo("No question has been asked.")
    if state.finished:
        click.echo("The examination is closed.")


def _stage(batch: BatchState, witness: WitnessState) -> str:
    if batch.settled:
        return "answered" if batch.why is None else f"unanswered: {in_words(batch.why)}"
    stage = "queued"
    if batch.delivery:
        stage = f"waiting since {batch.delivery.sent_at}" if batch.delivered else "being sent"
    return f"{stage} ({in_words(witness.blocked)})" if witness.blocked else stage


def late_messages(exam: Examination) -> dict[UUID, str]:
    """A line for each late message of the record, by its id."""
    return {
        late.message: f"Late from {testimony.witness.id} in round {exchange.round}: {late.text}"
        for testimony in exam.testimonies()
        for exchange in testimony.exchanges or ()
        for late in exchange.late
    }


def print_summary(exam: Examination, folder: Path, earlier_late: dict[UUID, str]) -> None:
    lines = [line for id, line in late_messages(exam).items() if id not in earlier_late]
    for round in exam.decision().rounds:
        places = [pointer.at.kind for pointer in round.witness_questions]
        unanswered = places.count("unanswered")
        answered = len(places) - unanswered
        lines.append(f"Round {round.number}: {answered} answered, {unanswered} unanswered")
    if queued := exam.queued_rounds():
        lines.append(
            f"Round {queued[0]} is not finished: run this command again to go on, or add "
            "--give-up WITNESS to go on without one"
        )
    lines.append(f"Record: {folder / DECISION}")
    if (folder / UNRECORDED).exists():
        lines.append(f"Replies that could not go on the record are kept in {folder / UNRECORDED}")
    others = exam.other_messages()
    losses = [message for message in others if message.problem == MAY_BE_LOST]
    if kept := len(others) - len(losses):
        lines.append(
            f"Inbox messages that are not testimony ({kept}) are kept apart, in "
            f"{folder / OTHER_MESSAGES}"
        )
    lines += (f"Messages may be missing from before {m.received_at}: {m.problem}" for m in losses)
    for line in lines:
        click.echo(inert(line))
