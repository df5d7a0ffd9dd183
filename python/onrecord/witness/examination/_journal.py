"""Takes each event into the state, and keeps the folder, if there is one, in step with it."""

import json
import time
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from onrecord._errors import ExaminationError, RecordError
from onrecord.witness import Testimony, testimony_attachment_name
from onrecord.witness.examination._events import Event, Finished, InboxMessage, Unrecorded
from onrecord.witness.examination._folder import DECISION, OTHER_MESSAGES, UNRECORDED, Folder
from onrecord.witness.examination._state import State
from onrecord.witness.examination._witness_state import WitnessState


class Journal:
    """The only writer of an examination's state and of its folder, which it holds until `close`.

    With `read_only`, the folder is read without being held, and later events stay in memory.
    """

    def __init__(self, path: Path | None, *, read_only: bool = False) -> None:
        self.state = State()
        self.lost_reads: list[tuple[float, float]] = []
        self._folder: Folder | None = None
        self._unsaved: deque[Event] = deque()
        self._closed = False
        if path is None:
            return
        folder = Folder(path)
        try:
            if not read_only:
                self._folder = folder
                folder.hold()
            self._resume(folder)
        except BaseException:
            self.close()
            raise

    def _resume(self, folder: Folder) -> None:
        # These are read first: a run that holds the folder meanwhile saves its events before them.
        published = {file: file.read_bytes() for file in folder.path.glob("witness-*.json")}
        folder.replay(self.state.apply)
        for file, content in published.items():
            with suppress(RecordError):  # A damaged file is written again.
                self._check_journal_holds(Testimony.from_json(content), file)
        self.lost_reads = folder.lost_reads()
        if folder.version == 1:  # It noted no lost reads, so any since a waiting batch may be one.
            waiting = (b.delivery for b in self.state.batches() if b.delivery and not b.settled)
            self.lost_reads += [(delivery.moved_at.seconds, time.time()) for delivery in waiting]

    def _check_journal_holds(self, testimony: Testimony, file: Path) -> None:
        """A journal that lost its end would ask again, and overwrite the answers on the record."""
        witness = self.state.witnesses.get(testimony.witness.id)
        known = {pointer.id for _, pointer in witness.pointers()} if witness else set()
        if any(asked.id not in known for asked in testimony.questions()):
            raise ExaminationError(
                f"{file} holds more than the journal in private/, which must be restored "
                "for the examination to go on"
            )

    def close(self) -> None:
        try:
            if not self._closed:
                with suppress(OSError):  # A disk that was full has been reported already.
                    self.save()
        finally:
            self._closed = True
            if self._folder:
                self._folder.release()

    def decide(self, event: Event) -> None:
        """Take an event of our own choosing. It counts only if it could be saved."""
        self.save()
        if self._folder:
            self._folder.append(event)
        self.state.apply(event)

    def record(self, *events: Event) -> None:
        """Take down what has happened. It counts even on a full disk, and is saved when it can."""
        for event in events:
            self.state.apply(event)
            self._unsaved.append(event)
        self.save()

    def finish(self) -> None:
        self.state.check_nothing_is_queued()
        if not self.state.finished:
            self.decide(Finished())

    def note_lost_reads(self, spans: list[tuple[float, float]]) -> None:
        if self._folder and spans != self.lost_reads:
            self._folder.note_lost_reads(spans)
        self.lost_reads = spans

    def save(self) -> None:
        if self._closed:
            raise ExaminationError("this examination is closed")
        while self._unsaved:
            if self._folder:
                self._folder.append(self._unsaved[0])
            self._unsaved.popleft()

    def publish(self) -> None:
        """Bring the folder's readable files up to date."""
        self.save()
        if self._folder:
            for witness in self.state.witnesses.values():
                self.publish_testimony(witness)
            self._folder.write(DECISION, self.state.decision().to_json(pretty=True))
            if self.state.inbox:
                others = map(_other_message, self.state.other_messages())
                self._folder.write(OTHER_MESSAGES, _json_lines(others))
            if self.state.unrecorded:
                self._folder.write(UNRECORDED, _json_lines(map(_reply, self.state.unrecorded)))

    def publish_testimony(self, witness: WitnessState) -> None:
        if self._folder and (witness.settled_batches() or witness.gaps):
            name = testimony_attachment_name(witness.id)
            self._folder.write(name, witness.testimony().to_json(pretty=True))


def _other_message(message: InboxMessage) -> dict[str, Any]:
    known = {"text": message.text} if message.problem is None else {"problem": message.problem}
    flags = {name: True for name in ("withheld", "read_elsewhere") if getattr(message, name)}
    return {"received_at": str(message.received_at), **known, **flags, "message": message.row}


def _reply(event: Unrecorded) -> dict[str, Any]:
    why = json.loads(event.why.to_json())
    return {"witness": event.witness, "round": event.round, "why": why, "reply": event.reply}


def _json_lines(entries: Iterable[dict[str, Any]]) -> str:
    return "".join(f"{json.dumps(entry)}\n" for entry in entries)
