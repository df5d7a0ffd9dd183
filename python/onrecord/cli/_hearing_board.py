"""The live table of a round's witnesses on a terminal."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console, Group
from rich.constrain import Constrain
from rich.live import Live
from rich.spinner import Spinner
from rich.table import Column, Table
from rich.text import Text

from onrecord.cli._examine_output import status_in_words
from onrecord.witness.examination import HearingStatus

_MARKS = {"answered": ("✓", "green"), "unanswered": ("✗", "red"), "queued": ("!", "yellow")}


@contextmanager
def live_board(round: int) -> Iterator[Callable[[HearingStatus], None]]:
    console = Console(stderr=True)
    board = _Board(round)
    try:
        with Live(
            console=console,
            # Narrower than the screen, or the ^C that a terminal echoes would start a new line.
            get_renderable=lambda: Constrain(board.draw(console.height - 3), console.width - 3),
            refresh_per_second=8,
            transient=True,
        ):
            yield board.update
    finally:
        console.print(board.draw(None))


class _Board:
    def __init__(self, round: int) -> None:
        self._round = round
        self._started = time.monotonic()
        self._spinner = Spinner("dots", style="cyan")
        self._latest: dict[str, tuple[HearingStatus, float]] = {}

    def update(self, progress: HearingStatus) -> None:
        self._latest[progress.witness] = (progress, time.monotonic())

    def draw(self, room: int | None) -> Group:
        """At most `room` one-line rows, or every row in full."""
        rows = list(self._latest.values())
        counts = Counter(progress.state for progress, _ in rows)
        tally = ", ".join(f"{count} {state}" for state, count in sorted(counts.items()))
        if room is not None and len(rows) > room:
            rows = sorted(rows, key=lambda row: row[0].state == "answered")[: max(room, 1)]
        table = Table.grid(
            Column(width=1),
            Column(style="bold", no_wrap=True),
            Column(style="dim", justify="right", no_wrap=True),
            Column(ratio=1, no_wrap=room is not None),
            padding=(0, 2),
            expand=True,
        )
        for progress, changed in rows:
            hearing = progress.state == "hearing"
            mark, style = _MARKS.get(progress.state, ("·", ""))
            minutes, seconds = divmod(
                int((time.monotonic() if hearing else changed) - self._started), 60
            )
            table.add_row(
                self._spinner if hearing and room is not None else Text(mark, style),
                Text(progress.witness),
                f"{minutes}:{seconds:02}",
                Text(status_in_words(progress), style),
            )
        return Group(Text.assemble((f"Round {self._round}", "bold"), f"  {tally}"), table)
