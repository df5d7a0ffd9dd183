"""Validation on the workers of an executor."""

import os
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

from onrecord import _core
from onrecord._archive import STDIN, OnProgress, Progress
from onrecord._report import Report
from onrecord._validation import scan

# Enough tasks to keep a cluster busy, and few enough that scheduling them costs little.
_MAX_TASKS = 512


def distribute(
    executor: Executor,
    files: Sequence[str],
    jobs: int | None,
    tools: Sequence[str] | None,
    keep: int,
    progress: OnProgress | None,
) -> Report:
    """The report that `scan` gives on `files`, made by the executor's workers."""
    if STDIN in files:
        raise ValueError("an executor's workers cannot read standard input")
    size = len(files) // _MAX_TASKS + 1
    shares = [files[start : start + size] for start in range(0, len(files), size)]
    options = Path.cwd(), jobs, tools, keep, uuid4()
    tasks = deque(executor.submit(_scan_share, share, *options) for share in shares)
    report, done = Report(), 0
    total = _core.stored_bytes(files) if progress else None
    try:
        for share in shares:
            report = report.merged(tasks[0].result(), keep)
            tasks.popleft()
            if progress:
                done += _core.stored_bytes(share) or 0
                progress(Progress(done, total))
    finally:
        for task in tasks:
            task.cancel()
    return report


def _scan_share(
    files: Sequence[str],
    folder: Path,
    jobs: int | None,
    tools: Sequence[str] | None,
    keep: int,
    _run: object,
) -> Report:
    """Scan `files` as seen from the caller's `folder`, and name them as the caller does.

    `_run` is unique, so that an executor that caches by argument never answers from a past run.
    """
    # The dot tells the paths that were joined here from those that the caller gave in full.
    start = os.path.join(folder, os.curdir, "")  # noqa: PTH118
    paths = [os.path.join(start, file) if file else file for file in files]  # noqa: PTH118
    report = scan(paths, jobs, tools, keep)
    # Problems have what is not UTF-8 in a name replaced.
    shown_start = os.fsencode(start).decode(errors="replace")
    return replace(
        report,
        findings=[
            replace(finding, file=str(finding.file).removeprefix(start))
            for finding in report.findings
        ],
        problems=tuple(problem.removeprefix(shown_start) for problem in report.problems),
    )
