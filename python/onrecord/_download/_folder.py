"""The folder that holds a download, which a kill at any moment leaves fit to go on with."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from onrecord._atomic import PARTIAL, replace_file
from onrecord._download._chain import Chain, comparable
from onrecord._errors import OnrecordError
from onrecord._extras import live_extra


class Folder:
    """Holds `chain.json`, and `entries/ID.json` for each entry."""

    def __init__(self, path: Path, notify: Callable[[str], None]) -> None:
        self._path = path
        self._notify = notify
        self._chain = path / "chain.json"
        self._entries = path / "entries"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other downloads out, one of which could put an older chain over a newer."""
        with live_extra("onrecord download"):
            import filelock

        self._entries.mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(self._path / ".lock").acquire(timeout=0)
        except filelock.Timeout:
            raise OnrecordError(f"another download is writing to {self._path}") from None
        with lock:
            for start in ("chain-", "entries/", "refused-chain-", "replaced-"):
                for leftover in self._path.glob(f"{start}*{PARTIAL}"):
                    leftover.unlink()
            yield

    def save_chain(self, chain: Chain) -> None:
        """Replace the saved chain with one that extends it, and note which entries that dates."""
        saved = self._saved_chain()
        if saved and (departure := chain.departure_from(saved)):
            evidence = self._keep("refused-chain", chain.served)
            raise OnrecordError(
                f"the server's chain does not extend {self._chain}: {departure}. "
                f"The saved chain is kept, and the server's is in {evidence}"
            )
        if saved and not chain.has_texts_of(saved):
            self._keep_replaced("chain", saved.served, "an amendment's text is withheld or changed")
        # Marked first, because the new chain alone cannot tell which amendments are new.
        for entry_id in chain.amended_since(saved):
            if self._entry(entry_id).exists():
                self._stale_mark(entry_id).touch()
        replace_file(self._chain, chain.served)

    def lacks(self, entry_id: str) -> bool:
        """Whether the entry is not saved, or was amended after it was saved."""
        return not self._entry(entry_id).exists() or self._stale_mark(entry_id).exists()

    def save_entry(self, entry_id: str, served: bytes) -> None:
        """Save the entry, and keep an earlier copy that has other content."""
        path = self._entry(entry_id)
        if path.exists() and _content(saved := path.read_bytes()) != _content(served):
            self._keep_replaced(entry_id, saved, "its content has changed")
        replace_file(path, served)
        self._stale_mark(entry_id).unlink(missing_ok=True)

    def _keep_replaced(self, name: str, saved: bytes, change: str) -> None:
        """Nothing is verified yet, so what is about to be replaced may be the only true copy."""
        kept = self._keep(f"replaced-{name}", saved)
        self._notify(f"{name}: {change}; the earlier copy is kept as {kept.name}")

    def _keep(self, name: str, evidence: bytes) -> Path:
        # Not named as JSON, so that verifying the folder does not read it.
        path = self._path / f"{name}-{sha256(evidence).hexdigest()[:12]}.txt"
        replace_file(path, evidence)
        return path

    def _saved_chain(self) -> Chain | None:
        if not self._chain.exists():
            return None
        if saved := Chain.parse(self._chain.read_bytes()):
            return saved
        raise OnrecordError(f"{self._chain} is no chain: move it away, or use another folder")

    def _entry(self, entry_id: str) -> Path:
        return self._entries / f"{entry_id}.json"

    def _stale_mark(self, entry_id: str) -> Path:
        return self._entries / f"{entry_id}.stale"


def _content(entry: bytes) -> str | None:
    """The entry's `data` in a form to compare, or None if it has none."""
    try:
        return comparable(json.loads(entry)["data"])
    except ValueError, TypeError, KeyError, RecursionError:
        return None
