"""An examination's folder: its journal of events, and the record that they add up to.

    FORMAT                     the version of this layout
    witness-ID.json            the record; these and the next three are rewritten from the journal
    draft-decision.json
    private/
        other-messages.txt
        unrecorded-replies.txt
        journal/000001.step    one event a file, never changed
        lost-reads             there only while a read of the inbox may have been lost
        lock

Nothing private is named *.json, so that `onrecord validate FOLDER` sees the record alone. Format 2
only adds kinds of event to format 1, so a folder moves up when it gets its next event.
"""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from onrecord._errors import ExaminationError
from onrecord._extras import live_extra
from onrecord.witness.examination._event_json import dump_event, load_event
from onrecord.witness.examination._events import Event

if TYPE_CHECKING:
    from filelock import BaseFileLock

VERSION = 2
FORMAT = "FORMAT"
DECISION = "draft-decision.json"
OTHER_MESSAGES = "private/other-messages.txt"
UNRECORDED = "private/unrecorded-replies.txt"
_LOST_READS = "private/lost-reads"


class Folder:
    """A folder that anyone may read, and that one process at a time may `hold` and write.

    `version` is None while it has not been set up.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.version = _version(path)
        self._private = path / "private"
        self._journal = self._private / "journal"
        self._unfinished = self._private / "unfinished"
        self._events = 0
        self._lock: BaseFileLock | None = None

    def hold(self) -> None:
        """Lock the folder, and set it up if it is new."""
        with live_extra("An examination's folder"):
            import filelock

        self._private.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = filelock.FileLock(self._private / "lock", timeout=0, thread_local=False)
        try:
            lock.acquire()
        except filelock.Timeout:
            raise ExaminationError(f"{self.path} is in use by another examination") from None
        self._lock = lock
        self._unfinished.unlink(missing_ok=True)
        self._journal.mkdir(exist_ok=True)
        if self.version is None:
            self._mark_version()

    def release(self) -> None:
        if self._lock:
            self._lock.release()

    def _mark_version(self) -> None:
        self.write(FORMAT, f"onrecord examination {VERSION}\n")
        _sync(self._private)
        _sync(self.path)
        self.version = VERSION

    def replay(self, apply: Callable[[Event], None]) -> None:
        """Hand the journal's events to `apply`, in order."""
        for _ in self._journal.glob("[0-9]*.step"):
            file = self._next_event()
            if not file.exists():
                raise ExaminationError(f"{file} is missing, so the examination cannot go on")
            try:
                apply(load_event(file.read_bytes()))
            except ValueError, LookupError, AssertionError:
                raise ExaminationError(f"{file} is damaged") from None
            self._events += 1

    def append(self, event: Event) -> None:
        if self.version != VERSION:
            self._mark_version()
        self._replace(self._next_event(), f"{dump_event(event)}\n".encode())
        _sync(self._journal)
        self._events += 1

    def _next_event(self) -> Path:
        return self._journal / f"{self._events + 1:06}.step"

    def lost_reads(self) -> list[tuple[float, float]]:
        file = self.path / _LOST_READS
        try:
            return [(float(start), float(end)) for start, end in json.loads(file.read_bytes())]
        except FileNotFoundError:
            return []
        except ValueError, TypeError:
            raise ExaminationError(f"{file} is damaged") from None

    def note_lost_reads(self, spans: list[tuple[float, float]]) -> None:
        if spans:
            self.write(_LOST_READS, json.dumps(spans))
        else:
            (self.path / _LOST_READS).unlink(missing_ok=True)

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


def _version(path: Path) -> int | None:
    marker = path / FORMAT
    if not marker.exists():
        names = {entry.name for entry in path.iterdir()} if path.exists() else set()
        if any(name != "private" and not name.startswith(".") for name in names):
            raise ExaminationError(
                f"{path} holds other files than an examination's: name a new folder"
            )
        return None
    found = re.fullmatch(rb"onrecord examination ([1-9]\d{0,8})\s*", marker.read_bytes())
    if found is None:
        raise ExaminationError(f"{marker} is damaged")
    if int(found[1]) > VERSION:
        raise ExaminationError(
            f"{path} has format {int(found[1])}, and this onrecord reads formats up to "
            f"{VERSION}: upgrade onrecord"
        )
    return int(found[1])


def _sync(directory: Path) -> None:
    """Make a rename outlast a power cut, where the system can: Windows cannot open a directory."""
    with suppress(OSError):
        descriptor = os.open(directory, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
