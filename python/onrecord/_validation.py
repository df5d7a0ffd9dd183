"""Checking that records agree with themselves."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from onrecord import _core
from onrecord._archive import OnProgress, StrPath, findings_to_keep, follow
from onrecord._errors import ArchiveError, RecordError
from onrecord._report import Finding, Report

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from onrecord.witness import Decision, Testimony


def check(
    record: "str | bytes | Mapping[str, Any] | Testimony | Decision",
    *,
    tools: Sequence[str] | None = None,
) -> list[Finding]:
    """All that is wrong with one record: its JSON, its decoded JSON or its model.

    Bad input is a finding, never an exception. `tools` is as for `validate`.
    """
    try:
        if not isinstance(record, str | bytes):
            record = _as_json(record)
        return _core.check(record, tools)
    except RecordError as error:
        return [Finding(None, 1, error.path, error.code, "error", error.cause)]


def _as_json(record: Any) -> str | bytes:
    if isinstance(record, bytearray | memoryview):
        return bytes(record)
    if hasattr(record, "to_json"):
        return str(record.to_json())
    return _core.encode_json(record)


def validate(
    *paths: StrPath,
    jobs: int | None = None,
    executor: "Executor | None" = None,
    progress: OnProgress | None = None,
    max_findings: int | None = 10_000,
    tools: Sequence[str] | None = None,
) -> Report:
    """Check every record in the files and folders at `paths`; `-` is standard input.

    `jobs` is the number of threads, by default one for each core. With an `executor`, the files
    go to its workers, which must see the same paths. `progress` is called now and then with a
    `Progress`. The report keeps the first `max_findings` findings, or all for None. `tools`
    names the only tools whose outputs count as memory in a recall conversation.

    Raises `ArchiveError` if a file cannot be read whole, or if there are no records at all.
    The error's `report` has all that was found.
    """
    keep = findings_to_keep(max_findings)
    files = _core.list_files(paths)
    if executor is None:
        report = scan(files, jobs, tools, keep, progress)
    else:
        from onrecord._distributed import distribute

        report = distribute(executor, files, jobs, tools, keep, progress)
    report = expecting_records(report)
    if report.problems:
        raise ArchiveError(*report.problems, report=report)
    return report


def scan(
    files: Sequence[str],
    jobs: int | None,
    tools: Sequence[str] | None,
    keep: int,
    progress: OnProgress | None = None,
    write_json: Callable[[str], object] | None = None,
) -> Report:
    """Validate `files` here. `write_json` gets every finding, each after a comma and an LF."""
    report = Report()
    findings: list[Finding] = []

    def take(batch: tuple[int, int, int, int, dict[str, int], list[Finding], str]) -> None:
        nonlocal report
        records, invalid, unchecked, skipped, codes, kept, as_json = batch
        report = report.merged(Report(records, invalid, unchecked, skipped, Counter(codes)))
        findings.extend(kept)
        if write_json and as_json:
            write_json(as_json)

    running = _core.validate(files, jobs, tools, keep, write_json is not None)
    problems = follow(running, files, take, progress)
    return replace(report, findings=findings, problems=problems)


def expecting_records(report: Report) -> Report:
    """The report, with one more problem if there was nothing to check."""
    if report.records or report.skipped or report.problems:
        return report
    return replace(report, problems=("no records were found",))
