"""A progress bar on standard error, for jobs that take long enough to need one."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from onrecord._archive import OnProgress, Progress

if TYPE_CHECKING:
    import rich.progress

_QUIET_SECONDS = 0.25


@contextmanager
def progress_bar(*, wanted: bool = True) -> Iterator[OnProgress | None]:
    """Give a callback that draws the bar, or None when standard error is no terminal."""
    if not (wanted and sys.stderr.isatty()):
        yield None
        return
    with ExitStack() as stack:
        due = time.monotonic() + _QUIET_SECONDS
        bar = None

        def draw(progress: Progress) -> None:
            nonlocal bar
            if bar is None and time.monotonic() > due:
                bar = stack.enter_context(_new_bar())
                bar.add_task("", total=progress.total, completed=progress.done)
            if bar is not None:
                bar.update(bar.task_ids[0], completed=progress.done)

        yield draw


def _new_bar() -> rich.progress.Progress:
    from rich import console, progress

    return progress.Progress(
        progress.BarColumn(),
        progress.DownloadColumn(),
        progress.TransferSpeedColumn(),
        progress.TimeRemainingColumn(),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
