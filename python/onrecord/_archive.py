"""Driving one of the core's jobs over an archive."""

import sys
from collections.abc import Callable, Sequence
from os import PathLike
from typing import NamedTuple, TypeAlias, TypeVar

from onrecord import _core

StrPath: TypeAlias = str | PathLike[str]
STDIN = "-"

_Batch = TypeVar("_Batch")


class Progress(NamedTuple):
    """How far a job has got, in bytes as they are stored. A stream's total is unknown."""

    done: int
    total: int | None


OnProgress: TypeAlias = Callable[[Progress], object]


def findings_to_keep(max_findings: int | None) -> int:
    """The cap as the core takes it. None means all."""
    if max_findings is not None and max_findings < 0:
        raise ValueError("max_findings must not be negative")
    return sys.maxsize if max_findings is None else max_findings


def follow(
    scan: "_core.Scan[_Batch]",
    files: Sequence[str],
    take: Callable[[_Batch], object],
    progress: OnProgress | None = None,
) -> tuple[str, ...]:
    """Give `take` the scan's results in order, and tell why any files could not be read whole.

    The scan comes back to Python twenty times a second, which is what lets Ctrl-C stop it.
    """
    try:
        total = _core.stored_bytes(files) if progress else None
        while (batch := scan.collect()) is not None:
            take(batch)
            if progress:
                progress(Progress(scan.bytes_read(), total))
    finally:
        problems = scan.close()
    return tuple(problems)
