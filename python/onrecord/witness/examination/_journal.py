"""Takes each event into the state, and keeps the folder, if there is one, in event with it."""

import json
from collections import deque
from contextlib import suppress

from onrecord._errors import ExaminationError, RecordError
from onrecord.witness import Testimony, testimony_attachment_name
from onrecord.witness.examination._events import Event, InboxMessage
from onrecord.witness.examination._folder import DECISION, OTHER_MESSAGES, Folder
from onrecord.witness.examination._state import State
from onrecord.witness.examination._witness_state import WitnessState


class Journal:
    """The only writer of a state and its folder."""

    def __init__(self, state: State, folder: Folder | None) -> None:
        self._state = state
        self._folder = folder
        self._unsaved: deque[Event] = deque()
        self._closed = False

    def resume(self) -> None:
        if self._folder:
            self._folder.open(self._state.apply)
            self._check_journal_is_whole(self._folder)

    def _check_journal_is_whole(self, folder: Folder) -> None:
        """A journal that lost its end would ask again, and overwrite the answers on the record."""
        for file in folder.path.glob("witness-*.json"):
            with suppress(RecordError):  # A damaged file is written again.
                testimony = Testimony.from_json(file.read_bytes())
                witness_state = self._state.witnesses.get(testimony.witness.id)
                settled = (
                    {batch.round for batch in witness_state.settled_batches()}
                    if witness_state
                    else set()
                )
                if any(asked.round not in settled for asked in testimony.questions()):
                    raise ExaminationError(
                        f"{file} holds more than the journal in private/, which must be restored "
                        "for the examination to go on"
                    )

    def close(self) -> None:
        if not self._closed:
            with suppress(OSError):  # A disk that was full has been reported already.
                self.save()
        self._closed = True
        if self._folder:
            self._folder.close()

    def decide(self, event: Event) -> None:
        """Take an event of our own choosing. It counts only if it could be saved."""
        self.save()
        if self._folder:
            self._folder.append(event)
        self._state.apply(event)

    def record(self, event: Event) -> None:
        """Take down what has happened. It counts even on a full disk, and is saved when it can."""
        self._state.apply(event)
        self._unsaved.append(event)
        self.save()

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
            for witness_state in self._state.witnesses.values():
                self.publish_testimony(witness_state)
            self._folder.write(DECISION, self._state.decision().to_json(pretty=True))
            if self._state.inbox:
                lines = map(_as_line, self._state.other_messages())
                self._folder.write(OTHER_MESSAGES, "".join(lines))

    def publish_testimony(self, witness_state: WitnessState) -> None:
        if self._folder and witness_state.settled_batches():
            name = testimony_attachment_name(witness_state.enrolment.witness.id)
            self._folder.write(name, witness_state.testimony().to_json(pretty=True))


def _as_line(message: InboxMessage) -> str:
    known = {"text": message.text} if message.problem is None else {"problem": message.problem}
    line = {"received_at": str(message.received_at), **known, "message": message.row}
    return f"{json.dumps(line)}\n"
