"""Takes each step into the ledger, and keeps the folder, if there is one, in step with it."""

import json
from collections import deque
from contextlib import suppress

from onrecord._errors import ExaminationError, RecordError
from onrecord.witness import Testimony, testimony_attachment_name
from onrecord.witness.examination.dossier import Dossier
from onrecord.witness.examination.folder import DECISION, OTHER_MESSAGES, Folder
from onrecord.witness.examination.ledger import Ledger
from onrecord.witness.examination.steps import InboxMessage, Step


class Clerk:
    """The only writer of a ledger and its folder."""

    def __init__(self, ledger: Ledger, folder: Folder | None) -> None:
        self._ledger = ledger
        self._folder = folder
        self._unsaved: deque[Step] = deque()
        self._closed = False

    def resume(self) -> None:
        if self._folder:
            self._folder.open(self._ledger.apply)
            self._check_journal_is_whole(self._folder)

    def _check_journal_is_whole(self, folder: Folder) -> None:
        """A journal that lost its end would ask again, and overwrite the answers on the record."""
        for file in folder.path.glob("witness-*.json"):
            with suppress(RecordError):  # A damaged file is written again.
                testimony = Testimony.from_json(file.read_bytes())
                dossier = self._ledger.dossiers.get(testimony.witness.id)
                settled = {turn.round for turn in dossier.settled_turns()} if dossier else set()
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

    def decide(self, step: Step) -> None:
        """Take a step of our own choosing. It counts only if it could be saved."""
        self.save()
        if self._folder:
            self._folder.append(step)
        self._ledger.apply(step)

    def record(self, step: Step) -> None:
        """Take down what has happened. It counts even on a full disk, and is saved when it can."""
        self._ledger.apply(step)
        self._unsaved.append(step)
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
            for dossier in self._ledger.dossiers.values():
                self.publish_testimony(dossier)
            self._folder.write(DECISION, self._ledger.decision().to_json(pretty=True))
            if self._ledger.inbox:
                lines = map(_as_line, self._ledger.other_messages())
                self._folder.write(OTHER_MESSAGES, "".join(lines))

    def publish_testimony(self, dossier: Dossier) -> None:
        if self._folder and dossier.settled_turns():
            name = testimony_attachment_name(dossier.enrolment.witness.id)
            self._folder.write(name, dossier.testimony().to_json(pretty=True))


def _as_line(message: InboxMessage) -> str:
    known = {"text": message.text} if message.problem is None else {"problem": message.problem}
    line = {"received_at": str(message.received_at), **known, "message": message.row}
    return f"{json.dumps(line)}\n"
