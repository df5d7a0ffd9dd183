"""Checking that records are the ones that were signed."""

import os
import stat
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace

from onrecord import _core
from onrecord._archive import STDIN, OnProgress, Options, StrPath, Tools, follow, tool_names
from onrecord._errors import ArchiveError, RecordError
from onrecord._report import Report
from onrecord._rules import Codes, suppressed_codes


@dataclass(frozen=True, slots=True)
class LogReport(Report):
    """The outcome of `verify`.

    `head` and `head_hash` are the id and the hash of the chain's last link. `entries` counts the
    links, `contents_checked` those for which a content was checked, and `retroactive` those that
    were signed more than a minute after their entries were created.
    """

    head: str | None = None
    head_hash: str | None = None
    entries: int = 0
    contents_checked: int = 0
    retroactive: int = 0


def verify(
    *paths: StrPath,
    trust: StrPath | None = None,
    pin: StrPath | None = None,
    jobs: int | None = None,
    progress: OnProgress | None = None,
    max_findings: int | None = 10_000,
    tools: Tools = None,
    messages: str | None = None,
    ignore: Codes = None,
    select: Codes = None,
) -> LogReport:
    """Verify the signed log whose chain and contents are at `paths`, and validate its records.

    `trust` is a JSON file with the keys to trust, which by default are Agora's published ones.
    `pin` is a file that remembers the chain's head: the chain must extend it if it exists, and it
    is replaced after a run without errors. The other arguments are as for `validate`. No choice of
    findings leaves out one that says that something is not authentic.

    Raises `ArchiveError` if a file cannot be read whole, or if there is no chain. The error's
    `report` has all that was found. A `trust` or `pin` file that is malformed is a `RecordError`.
    """
    suppressed = suppressed_codes(ignore, select)
    options = Options(jobs, tool_names(tools), max_findings, messages, suppressed)
    report = run_verification(paths, trust, pin, options, "objects", progress, None)
    if report.problems:
        raise ArchiveError(*report.problems, report=report)
    return report


def run_verification(
    paths: Sequence[StrPath],
    trust: StrPath | None,
    pin: StrPath | None,
    options: Options,
    output: str,
    progress: OnProgress | None,
    write: Callable[[str], object] | None,
) -> LogReport:
    """The work of `verify`. `write` takes the findings as JSON, if that is the `output`."""
    trusted = None if trust is None else _read(trust, "trust file", _core.log.Trust)
    pinned = None
    if pin is not None and os.path.lexists(pin):
        pinned = pin, _read(pin, "pin", _core.log.Pin)
    with ExitStack() as cleanup:
        names = [os.fspath(path) for path in paths]
        copies = {name: _copy(name, cleanup) for name in dict.fromkeys(names) if _is_stream(name)}
        listing = _core.Listing([copies.get(name, name) for name in names])
        streams = {copy: name for name, copy in copies.items()}
        scan = _core.log.verify(listing, options, output, trusted, pinned, streams)
        report, last_findings, new_pin = follow(scan, listing, progress, write)
    if write:
        write(last_findings)
    return report if pin is None or new_pin is None else _save_pin(pin, new_pin, report)


def _read[Parsed](path: StrPath, what: str, parse: Callable[[str], Parsed]) -> Parsed:
    try:
        return parse(_core.read_text(path))
    except RecordError as error:
        raise RecordError(f"{path} is no {what}: {error.cause}", error.code, error.path) from None


def _save_pin(path: StrPath, text: str, report: LogReport) -> LogReport:
    from pathlib import Path

    from onrecord._atomic import replace_file

    try:
        replace_file(Path(path), text.encode())
    except OSError as error:
        return replace(report, problems=(f"{path}: the pin was not saved: {error.strerror}",))
    return report


def _is_stream(name: str) -> bool:
    with suppress(OSError):  # Reading the file will report it.
        return name == STDIN or stat.S_ISFIFO(os.stat(name).st_mode)  # noqa: PTH116
    return False


def _copy(stream: str, cleanup: ExitStack) -> str:
    """A revised entry has to be read twice, and a stream can be read only once."""
    from pathlib import Path
    from shutil import copyfileobj
    from tempfile import TemporaryDirectory

    copy = Path(cleanup.enter_context(TemporaryDirectory(prefix="onrecord-")), "stream")
    is_stdin = stream == STDIN
    with (
        open(0 if is_stdin else stream, "rb", buffering=0, closefd=not is_stdin) as source,
        copy.open("wb") as out,
    ):
        copyfileobj(source, out)
    return str(copy)
