"""`onrecord show`."""

import gc
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from onrecord import _core
from onrecord._archive import Extracted, Options, follow
from onrecord._terminal import inert, wants_color
from onrecord._validation import NO_RECORDS, unmatched_pointer
from onrecord.cli import _options, exit_on

if TYPE_CHECKING:
    from onrecord._transcript.view import Transcript

_SHOWN_FINDINGS = 1000
_PIECES_AT_ONCE = 4096
_BYTES_AT_ONCE = 1 << 20

type _Display = Callable[[Transcript], None]


@click.command()
@_options.paths
@click.option(
    "--format",
    "output",
    type=click.Choice(["text", "html"]),
    default="text",
    help="text is for a terminal, and html gives one self-contained web page.",
)
@click.option("--id", metavar="ID", help="Show only the records with this id.")
@click.option(
    "--line",
    type=click.IntRange(1, 2**63),
    metavar="N",
    help="Show only the record at this line, such as the line of a finding.",
)
@click.option(
    "--only",
    type=click.Choice(["witnesses"]),
    help="Of a decision, show only what its witnesses were asked and answered.",
)
@click.option(
    "--width",
    type=click.IntRange(24, 1000),
    metavar="N",
    help="Wrap text at this many columns.  [default: as the terminal; not at all in a pipe]",
)
@_options.tools
@_options.messages
def show(
    paths: Sequence[str],
    output: str,
    id: str | None,
    line: int | None,
    only: str | None,
    width: int | None,
    tools: list[str] | None,
    messages: str | None,
) -> None:
    """Show records as a transcript, with their findings in place.

    Decisions and testimonies are shown round by round, and conversations in the order of their
    messages and tool calls. A PATH is a file, a folder, or - for standard input.

    Exits with 0 whatever the findings, and with 2 if not everything could be read or there is
    nothing to show.
    """
    listing = _core.Listing(paths)
    if line and (id is not None or len(listing.files) > 1):
        raise click.UsageError("--line needs one file, and cannot go with --id")
    scan = _core.extract(listing, Options(None, tools, _SHOWN_FINDINGS, messages), line, id)
    problems: Sequence[str] = ()
    screen: AbstractContextManager[_Display] = _page(paths) if output == "html" else _text(width)
    with screen as display, suppress(_PastLineError):
        printer = _Printer(display, line, tools, only_witnesses=only == "witnesses")
        problems, matched = follow(scan, listing, take=printer.print)
        problems = problems or unmatched_pointer(messages, matched)
    for file, why in listing.unread:
        click.echo(inert(f"warning: {file} was not read: {why}"), err=True)
    if passed_over := printer.passed_over():
        click.echo(inert(f"warning: {passed_over}"), err=True)
    if not (printer.started or problems):
        none = "no readable record" if passed_over or listing.unread else "no record"
        why = printer.why_nothing() if id is None else f"{none} has the id {id!r}"
        problems = [f"{paths[0]}: {why}" if len(paths) == 1 else why]
    exit_on(problems)


@contextmanager
def _text(width: int | None) -> Iterator[_Display]:
    from onrecord._transcript.terminal import WIDEST, Terminal

    if width is None and sys.stdout.isatty():
        from shutil import get_terminal_size

        width = min(get_terminal_size().columns, WIDEST)
    terminal = Terminal(width, color=wants_color())
    yield lambda transcript: _write(_joined(terminal.render(transcript)))


@contextmanager
def _page(paths: Sequence[str]) -> Iterator[_Display]:
    """The records wait in a temporary file, since the table of contents comes before them."""
    from tempfile import SpooledTemporaryFile

    from onrecord._transcript.page import Page

    name = Path(paths[0]).name or paths[0]
    page = Page(name if len(paths) == 1 else f"{name} and {len(paths) - 1:,} more")
    with SpooledTemporaryFile(_BYTES_AT_ONCE) as records:

        def store(transcript: Transcript) -> None:
            for text in _joined(page.render(transcript)):
                records.write(text.encode())

        yield store
        if records.tell():
            records.seek(0)
            stored = iter(partial(records.read, _BYTES_AT_ONCE), b"")
            _write(chain([page.opening().encode()], stored, [page.closing.encode()]))


class _PastLineError(Exception):
    """Ends the reading, as no later record can stand on the wanted line."""


class _Printer:
    """Displays records as they come."""

    def __init__(
        self, display: _Display, line: int | None, tools: list[str] | None, *, only_witnesses: bool
    ) -> None:
        self.started = False
        self._display = display
        self._line = line
        self._tools = tools
        self._only_witnesses = only_witnesses
        self._before = self._after = 0
        self._unidentified, self._first_unidentified = 0, ""

    def print(self, records: Iterable[tuple[Any, ...]]) -> None:
        from onrecord._transcript.build import transcribe

        for record in map(Extracted._make, records):
            if self._line and record.line > self._line:
                self._after = record.line
                raise _PastLineError
            if record.kind == "elsewhere":
                self._before = record.line
                continue
            if record.kind == "unidentified":
                self._unidentified += 1
                self._first_unidentified = (
                    self._first_unidentified or f"{record.file}:{record.line}"
                )
                continue
            self.started = True
            with _collector_paused():
                self._display(transcribe(record, self._tools, only_witnesses=self._only_witnesses))

    def passed_over(self) -> str:
        """What to say of the broken records that may have had the wanted id, if there were any."""
        count, first = self._unidentified, self._first_unidentified
        if count > 1:
            return f"{count:,} unreadable records were passed over, the first at {first}"
        return first and f"an unreadable record was passed over, at {first}"

    def why_nothing(self) -> str:
        nearest = [f"on line {line}" for line in (self._before, self._after) if line]
        if not nearest:
            return NO_RECORDS
        return f"no record stands on line {self._line}; there is one {' and one '.join(nearest)}"


def _joined(pieces: Iterator[str]) -> Iterator[str]:
    while text := "".join(islice(pieces, _PIECES_AT_ONCE)):
        yield text


def _write(texts: Iterable[str | bytes]) -> None:
    for text in texts:
        # Colour has been decided, so click need not search the text for it.
        click.echo(text, nl=False, color=True)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A transcript has no cycles, and searching a large one for them doubles its cost."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
