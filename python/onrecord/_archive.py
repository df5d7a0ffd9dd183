"""Driving one of the core's jobs over an archive."""

from collections.abc import Callable, Iterable
from os import PathLike
from typing import NamedTuple

from onrecord import _core
from onrecord._report import Finding

type StrPath = str | PathLike[str]
type Tools = str | Iterable[str] | None
STDIN = "-"


class Extracted(NamedTuple):
    """A record as the core hands it over: with its first findings, and the counts of them all."""

    file: str
    line: int
    kind: str
    text: bytes
    findings: list[Finding]
    errors: int
    warnings: int
    # Only if an earlier record starts on the same line.
    column: int | None
    id: str | None
    # These two are what its download says, and are not signed.
    created_at: str | None
    standing: str | None
    # Only for a log, whose text is an array: the line on which each of its items starts.
    item_lines: list[int]


class Progress(NamedTuple):
    """How far a job has got, in bytes as they are stored. A stream's total is unknown."""

    done: int
    total: int | None


type OnProgress = Callable[[Progress], object]


class Options(NamedTuple):
    """What the user chose, for any job. None stands for all cores, all tools and all findings.

    `messages` is a JSON pointer to the conversation within each record. `suppressed` has the codes
    of the findings to leave out.
    """

    jobs: int | None = None
    tools: list[str] | None = None
    max_findings: int | None = None
    messages: str | None = None
    suppressed: tuple[str, ...] = ()


def tool_names(tools: Tools) -> list[str] | None:
    """The names in `tools`, which may be one name."""
    if tools is None:
        return None
    return [tools] if isinstance(tools, str) else list(tools)


def follow[Batch, Outcome](
    scan: _core.Scan[Batch, Outcome],
    listing: _core.Listing,
    progress: OnProgress | None = None,
    take: Callable[[Batch], object] | None = None,
) -> Outcome:
    """Run the scan of `listing` to its end. `take` gets what it gives on the way, in order.

    The scan comes back to Python twenty times a second, which is what lets Ctrl-C stop it.
    """
    try:
        goes_on = True
        while goes_on:
            batch, done, goes_on = scan.advance()
            if take and batch:
                take(batch)
            if progress:
                progress(Progress(done, listing.bytes))
        return scan.finish()
    finally:
        scan.close()
