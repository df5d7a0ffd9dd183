"""Checking that records agree with themselves."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from onrecord import _core
from onrecord._archive import OnProgress, Options, StrPath, Tools, follow, tool_names
from onrecord._core.recall import read_messages
from onrecord._errors import ArchiveError, RecordError, UncalledToolWarning
from onrecord._report import Finding, Report
from onrecord._rules import Codes, suppressed_codes

# Public signatures quote these names, or `inspect.signature` would fail to find them.
if TYPE_CHECKING:
    from concurrent.futures import Executor

    from onrecord.witness import Decision, Testimony

NO_RECORDS = "no records were found"
USE_VERIFY = "parts of a signed log, which `onrecord verify` checks"


def check(
    record: "str | bytes | Mapping[str, Any] | Testimony | Decision",  # noqa: UP037
    *,
    tools: Tools = None,
    messages: str | None = None,
    ignore: Codes = None,
    select: Codes = None,
) -> list[Finding]:
    """All that is wrong with one record: its JSON, its decoded JSON or its model.

    Bad input is a finding, never an exception. The options are as for `validate`, and a tool that
    no call has gives an `UncalledToolWarning`. A pointer that leads nowhere gives a `UserWarning`.
    """
    suppressed = suppressed_codes(ignore, select)
    try:
        if not isinstance(record, str | bytes):
            record = _as_json(record)
        findings, uncalled, matched = _core.check(record, tool_names(tools), messages)
    except RecordError as error:
        return [Finding(None, 1, error.path, error.code, "error", error.cause)]
    for name in uncalled:
        warnings.warn(f"no call has the name {name!r}", UncalledToolWarning, stacklevel=2)
    for problem in unmatched_pointer(messages, matched):
        warnings.warn(problem, stacklevel=2)
    return [finding for finding in findings if finding.code not in suppressed]


def unmatched_pointer(messages: str | None, matched: bool) -> tuple[str, ...]:
    """The problem, if there is one, that no record has anything at the pointer `messages`."""
    if messages is None or matched:
        return ()
    return (f"no record has anything at {messages!r}, the pointer to its messages",)


def _as_json(record: Any) -> str | bytes:
    if isinstance(record, bytearray | memoryview):
        return bytes(record)
    if hasattr(record, "to_json"):
        text = str(record.to_json())
        # What its download left out is not in a decision's JSON, so it goes into a wrapper again.
        omissions: dict[str, Any] = {}
        if listed := getattr(record, "listed_attachments", None):
            omissions["attachments"] = [{"name": name} for name in listed]
        if getattr(record, "is_narrowed", False):
            omissions["round"] = True
        return f'{{"data":{text},{_core.encode_json(omissions)[1:]}' if omissions else text
    try:
        return _core.encode_json(record)
    except RecordError as error:
        # A conversation may hold half a surrogate pair, which only JSON's escapes can spell.
        if "surrogate" not in error.cause or not _is_conversation(record):
            raise
        import json

        return json.dumps(record, default=dict)


def _is_conversation(record: Any) -> bool:
    try:
        read_messages(record)
    except RecordError:
        return False
    return True


def validate(
    *paths: StrPath,
    jobs: int | None = None,
    executor: "Executor | None" = None,  # noqa: UP037
    progress: OnProgress | None = None,
    max_findings: int | None = 10_000,
    tools: Tools = None,
    messages: str | None = None,
    ignore: Codes = None,
    select: Codes = None,
) -> Report:
    """Check every record in the files and folders at `paths`; `-` is standard input.

    `jobs` is the number of threads, by default one for each core. With an `executor`, the files
    go to its workers, which must see the same paths. `progress` is called now and then with a
    `Progress`. The report keeps the first `max_findings` findings, or all for None. `tools`
    names the only tools whose outputs count as memory in a conversation. `messages` is a JSON
    pointer to the conversation within each record, if it stands under a key of its own.

    `ignore` names the codes of findings to leave out, and `select` those to keep. What could not
    be read is always reported, and what went unchecked is left out only by `ignore`. An unknown
    code is a `ValueError`, and so is one that cannot be ignored.

    Raises `ArchiveError` if a file cannot be read whole, if there are no records at all, or if
    none has anything at `messages`. The error's `report` has all that was found.
    """
    suppressed = suppressed_codes(ignore, select)
    listing = _core.Listing(paths)
    options = Options(jobs, tool_names(tools), max_findings, messages, suppressed)
    if executor is None:
        report = follow(_core.validate(listing, options, "objects"), listing, progress)
    else:
        from onrecord._distributed import distribute

        report = distribute(executor, listing, options, progress)
    report = expecting_records(report, messages)
    if report.problems:
        raise ArchiveError(*report.problems, report=report)
    return report


def expecting_records(report: Report, messages: str | None) -> Report:
    """The report, with one more problem if there was nothing to check, or nothing at `messages`."""
    if report.problems:
        return report
    if report.records:
        unmatched = unmatched_pointer(messages, report.pointer_matched)
        return replace(report, problems=unmatched) if unmatched else report
    skipped = USE_VERIFY if report.needs_verify else "log entries of other types"
    problem = f"{NO_RECORDS}, only {skipped}" if report.skipped else NO_RECORDS
    return replace(report, problems=(problem,))
