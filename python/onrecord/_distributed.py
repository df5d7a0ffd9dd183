"""Validation on the workers of an executor."""

from collections import deque
from collections.abc import Sequence
from concurrent.futures import Executor
from pathlib import Path
from uuid import uuid4

from onrecord import _core
from onrecord._archive import STDIN, OnProgress, Options, Progress, follow
from onrecord._report import COUNTS, Report

# Enough tasks to keep a cluster busy, and few enough that scheduling them costs little.
_MAX_TASKS = 512


def distribute(
    executor: Executor, listing: _core.Listing, options: Options, progress: OnProgress | None
) -> Report:
    """The report that a local run gives on `listing`, made by the executor's workers."""
    files = listing.files
    if STDIN in files:
        raise ValueError("an executor's workers cannot read standard input")
    report, done = _validate(listing.without_files(), options), 0
    size = len(files) // _MAX_TASKS + 1
    shares = [files[start : start + size] for start in range(0, len(files), size)]
    arguments = Path.cwd(), options, uuid4()
    tasks = deque(executor.submit(_validate_share, share, *arguments) for share in shares)
    try:
        for share in shares:
            report = _merged(report, tasks[0].result(), options.max_findings)
            tasks.popleft()
            if progress:
                done += _core.Listing(share).bytes or 0
                progress(Progress(done, listing.bytes))
    finally:
        for task in tasks:
            task.cancel()
    return report


def _validate_share(files: Sequence[str], folder: Path, options: Options, _run: object) -> Report:
    """Validate `files` as seen from the caller's `folder`.

    `_run` is unique, so that an executor that caches by argument never answers from a past run.
    """
    return _validate(_core.Listing.share(files, folder), options)


def _validate(listing: _core.Listing, options: Options) -> Report:
    return follow(_core.validate(listing, options, "objects"), listing)


def _merged(earlier: Report, later: Report, max_findings: int | None) -> Report:
    findings = earlier.findings
    return Report(
        **{name: getattr(earlier, name) + getattr(later, name) for name in COUNTS},
        codes=earlier.codes + later.codes,
        findings=(findings + later.findings)[:max_findings] if later.findings else findings,
        problems=earlier.problems + later.problems,
        uncalled_tools=tuple(t for t in earlier.uncalled_tools if t in later.uncalled_tools),
        suppressed=earlier.suppressed + later.suppressed,
        unconfirmed=earlier.unconfirmed + later.unconfirmed,
        needs_verify=earlier.needs_verify or later.needs_verify,
        pointer_matched=earlier.pointer_matched or later.pointer_matched,
    )
