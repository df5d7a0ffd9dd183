"""`onrecord show`."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from onrecord import _core
from onrecord._archive import Options, follow
from onrecord._terminal import inert, wants_color
from onrecord._validation import NO_RECORDS, unmatched_pointer
from onrecord.cli import _options, exit_on

if TYPE_CHECKING:
    from onrecord._transcript.page import Page
    from onrecord._transcript.terminal import Terminal

_SHOWN_FINDINGS = 1000
_PIECES_AT_ONCE = 4096


@click.command()
@click.argument("path")
@click.option(
    "--format",
    "output",
    type=click.Choice(["text", "html"]),
    default="text",
    help="text: for a terminal. html: one self-contained page.",
)
@click.option(
    "--line",
    type=click.IntRange(1, 2**63),
    metavar="N",
    help="Show only the record that stands on this line, as validate names it.",
)
@_options.tools
@_options.messages
def show(
    path: str, output: str, line: int | None, tools: list[str] | None, messages: str | None
) -> None:
    """Show records as a transcript, with their findings in place.

    Testimonies and decisions are shown by round and witness. A recall conversation is shown as
    its answer, tool calls and citations. PATH is a file, a folder, or - for standard input.

    Exits with 0 whatever the findings, and with 2 if not everything could be read.
    """
    listing = _core.Listing([path])
    if line and len(listing.files) > 1:
        raise click.UsageError("--line needs one file, and PATH is a folder of several")
    printer = _Printer(_renderer(output, path), line, tools)
    scan = _core.extract(listing, Options(None, tools, _SHOWN_FINDINGS, messages), line)
    problems: Sequence[str] = ()
    with suppress(_PastLineError):
        problems, matched = follow(scan, listing, take=printer.print)
        problems = problems or unmatched_pointer(messages, matched)
    printer.finish()
    for file, why in listing.unread:
        click.echo(inert(f"warning: {file} was not read: {why}"), err=True)
    if not (printer.started or problems):
        problems = [f"{path}: {printer.why_nothing()}"]
    exit_on(problems)


def _renderer(output: str, path: str) -> "Page | Terminal":
    if output == "html":
        from onrecord._transcript.page import Page

        return Page(Path(path).name or path)
    from shutil import get_terminal_size

    from onrecord._transcript.terminal import Terminal

    return Terminal(get_terminal_size().columns, color=wants_color())


class _PastLineError(Exception):
    """Ends the reading, as no later record can stand on the wanted line."""


class _Printer:
    """Prints records as they come, and nothing at all if none does."""

    def __init__(
        self, renderer: "Page | Terminal", line: int | None, tools: Sequence[str] | None
    ) -> None:
        self.started = False
        self._renderer = renderer
        self._line = line
        self._tools = tools
        self._before = self._after = 0

    def print(self, records: Iterable[tuple[Any, ...]]) -> None:
        from onrecord._transcript.build import Extracted, transcribe

        for record in map(Extracted._make, records):
            if self._line and record.line > self._line:
                self._after = record.line
                raise _PastLineError
            if record.kind == "elsewhere":
                self._before = record.line
                continue
            if not self.started:
                _write(self._renderer.opening)
                self.started = True
            with _collector_paused():
                pieces = self._renderer.render(transcribe(record, self._tools))
                while text := "".join(islice(pieces, _PIECES_AT_ONCE)):
                    _write(text)

    def finish(self) -> None:
        if self.started:
            _write(self._renderer.closing)

    def why_nothing(self) -> str:
        nearest = [f"on line {line}" for line in (self._before, self._after) if line]
        if not nearest:
            return NO_RECORDS
        return f"no record stands on line {self._line}; there is one {' and one '.join(nearest)}"


def _write(text: str) -> None:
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
