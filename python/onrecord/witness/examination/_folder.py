"""An examination's folder: its journal of events, and the record that they add up to.

    FORMAT                   the version of this layout
    witness-ID.json          the record; these and the next are rewritten from the journal
    draft-decision.json
    private/
        other-messages.txt
        journal/000001.step  one event a file, never changed
        lock

Nothing private is named *.json, so that `onrecord validate FOLDER` sees the record alone.
"""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from onrecord._errors import ExaminationError
from onrecord._extras import live_extra
from onrecord.witness.examination._event_json import dump_event, load_event
from onrecord.witness.examination._events import Event

VERSION = 1
DECISION = "draft-decision.json"
OTHER_MESSAGES = "private/other-messages.txt"


class Folder:
    """A folder that this process alone holds until `close`."""

    def __init__(self, path: Path) -> None:
        with live_extra("An examination's folder"):
            import filelock

        self.path = path
        self._private = path / "private"
        self._journal_dir = self._private / "journal"
        self._unfinished = self._private / "unfinished"
        self._events = 0
        self._check_format()
        self._private.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._lock = filelock.FileLock(self._private / "lock", timeout=0, thread_local=False)
        try:
            self._lock.acquire()
        except filelock.Timeout:
            raise ExaminationError(f"{path} is in use by another examination") from None

    def _check_format(self) -> None:
        marker = self.path / "FORMAT"
        if not marker.exists():
            names = {entry.name for entry in self.path.iterdir()} if self.path.exists() else set()
            if any(name != "private" and not name.startswith(".") for name in names):
                raise ExaminationError(
                    f"{self.path} holds other files than an examination's: name a new folder"
                )
            return
        found = re.fullmatch(rb"onrecord examination (\d{1,9})\s*", marker.read_bytes())
        if found is None:
            raise ExaminationError(f"{marker} is damaged")
        if int(found[1]) != VERSION:
            raise ExaminationError(
                f"{self.path} has format {int(found[1])}, and this onrecord reads format "
                f"{VERSION}: upgrade onrecord"
            )

    def open(self, apply: Callable[[Event], None]) -> None:
        """Set the folder up if it is new, and hand its events to `apply` in order."""
        self._unfinished.unlink(missing_ok=True)
        self._journal_dir.mkdir(exist_ok=True)
        self.write("FORMAT", f"onrecord examination {VERSION}\n")
        _sync(self._private)
        _sync(self.path)
        for _ in self._journal_dir.glob("[0-9]*.step"):
            file = self._next_event()
            if not file.exists():
                raise ExaminationError(f"{file} is missing, so the examination cannot go on")
            try:
                apply(load_event(file.read_bytes()))
            except (ValueError, LookupError, AssertionError):
                raise ExaminationError(f"{file} is damaged") from None
            self._events += 1

    def append(self, event: Event) -> None:
        self._replace(self._next_event(), f"{dump_event(event)}\n".encode())
        _sync(self._journal_dir)
        self._events += 1

    def _next_event(self) -> Path:
        return self._journal_dir / f"{self._events + 1:06}.step"

    def write(self, name: str, text: str) -> None:
        file, content = self.path / name, text.encode(errors="backslashreplace")
        with suppress(FileNotFoundError):
            if file.read_bytes() == content:
                return
        self._replace(file, content)

    def _replace(self, file: Path, content: bytes) -> None:
        with self._unfinished.open("wb") as out:
            out.write(content)
            out.flush()
            os.fsync(out.fileno())
        self._unfinished.replace(file)

    def close(self) -> None:
        self._lock.release()


def _sync(directory: Path) -> None:
    """Make a rename outlast a power cut, where the system can: Windows cannot open a directory."""
    with suppress(OSError):
        descriptor = os.open(directory, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
