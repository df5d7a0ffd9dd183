"""`onrecord export`."""

import os
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import TYPE_CHECKING, BinaryIO

import click

from onrecord._archive import STDIN, Options, follow
from onrecord._core import Listing
from onrecord._core import table as core
from onrecord._terminal import inert
from onrecord._validation import expecting_records
from onrecord.cli import _options, complain, exit_on
from onrecord.cli._notices import NAMED_FINDINGS, name_findings, warn_of_uncalled
from onrecord.cli._progress import progress_bar
from onrecord.cli._signals import unwinding_on_signals

if TYPE_CHECKING:
    from pathlib import Path

_STDIN, _STDOUT = 0, 1
_FORMATS = {"": "csv", ".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".parquet": "parquet"}


def _file_to_write(_context: click.Context, _option: object, given: str | None) -> Path | None:
    if given is None or given == "-":
        return None
    from pathlib import Path

    # A `Path` forgets a closing slash, and would name a file after the folder that was meant.
    if os.path.basename(given) in ("", "."):  # noqa: PTH119
        raise click.BadParameter(inert(f"{given!r} names a folder: give the name of a file"))
    return Path(given)


@click.command()
@click.argument("name", metavar="TABLE", type=click.Choice(list(core.COLUMNS)))
@_options.paths
@click.option(
    "--format",
    "output",
    type=click.Choice(["csv", "jsonl", "parquet"]),
    help="csv is for spreadsheets; the others keep text exactly."
    "  [default: the suffix of --out, or csv]",
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, readable=False, allow_dash=True),
    callback=_file_to_write,
    help="The file to write. It is replaced only if the command succeeds."
    "  [default: standard output]",
)
@click.option(
    "--allow-partial",
    is_flag=True,
    help="Succeed even if some records cannot be read. They are still reported.",
)
@_options.jobs
@_options.tools
@_options.messages
@unwinding_on_signals()
def export(
    name: str,
    paths: Sequence[str],
    output: str | None,
    out: Path | None,
    allow_partial: bool,
    jobs: int | None,
    tools: list[str] | None,
    messages: str | None,
) -> None:
    """Write records as the rows of a table.

    TABLE is decisions, votes, questions, conversations, calls or findings. A PATH is a file, a
    folder, or - for standard input. Whatever could not be read is named on standard error.

    Exits with 0 if every record was read, 1 if one could not be, and 2 if a file could not be read
    whole or there are no records.
    """
    listing, options = Listing(paths), Options(jobs, tools, NAMED_FINDINGS, messages)
    suffix = out.suffix.lower() if out else ""
    if not (output := output or _FORMATS.get(suffix)):
        raise click.UsageError(inert(f"{suffix} names no known format: give --format"))
    if out and _is_same_file(out, _STDOUT):
        out = None
    with _opened(out, listing) as file:
        if output == "parquet" and file.isatty():
            raise click.UsageError("Parquet is not for a terminal: give --out FILE")
        if output == "jsonl" and file.isatty():
            output = "ascii-jsonl"

        def write(pieces: list[bytes]) -> None:
            file.writelines(pieces)
            file.flush()

        # A bar would draw over rows that stream to the same terminal.
        with progress_bar(wanted=not file.isatty()) as bar:
            scan = core.export(name, listing, options, output)
            report = expecting_records(follow(scan, listing, bar, write), messages)
        name_findings(report.findings, report.codes.total())
        warn_of_uncalled(report.uncalled_tools)
        exit_on(report.problems)
        if report.errors and not allow_partial:
            unwritten = f"{out} was not written" if out and _is_replaced(out) else None
            complain(
                f"{report.invalid:,} of {report.records:,} records could not be read, so "
                f"{unwritten or 'the table is incomplete'}; --allow-partial accepts what can be"
                " read"
            )
            sys.exit(1)


def _opened(out: Path | None, listing: Listing) -> AbstractContextManager[BinaryIO]:
    if out is None:
        return nullcontext(sys.stdout.buffer)
    if not _is_replaced(out):
        return out.open("wb")
    if not out.parent.is_dir():
        raise click.BadParameter(inert(f"there is no folder {out.parent}"), param_hint="--out")
    inputs = (_STDIN if file == STDIN else file for file in listing.files)
    if out.exists() and any(_is_same_file(out, file) for file in inputs):
        raise click.BadParameter(inert(f"{out} is one of the files to read"), param_hint="--out")
    from onrecord._atomic import replacing

    return replacing(out)


def _is_replaced(out: Path) -> bool:
    """A device or a pipe is written to instead."""
    return out.is_file() or not out.exists()


def _is_same_file(out: Path, file: str | int) -> bool:
    # A file that is missing is reported when its turn comes.
    with suppress(OSError):
        return os.path.samestat(out.stat(), os.stat(file))  # noqa: PTH116
    return False
