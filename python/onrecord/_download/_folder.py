"""The folder that holds a download, which a kill at any moment leaves fit to go on with."""

from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from onrecord._atomic import PARTIAL, replace_file
from onrecord._download._chain import Chain
from onrecord._errors import OnrecordError
from onrecord._extras import live_extra


class Folder:
    """Holds `chain.json`, and `entries/ID.json` for each entry."""

    def __init__(self, path: Path) -> None:
        self._path = path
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
            for pattern in (f"chain-*{PARTIAL}", f"entries/*{PARTIAL}"):
                for leftover in self._path.glob(pattern):
                    leftover.unlink()
            yield

    def save_chain(self, chain: Chain) -> None:
        """Replace the saved chain with one that extends it, and note which entries that dates."""
        saved = self._saved_chain()
        if saved and (departure := chain.departure_from(saved)):
            # Not named as JSON, so that verifying the folder still reads one chain.
            evidence = self._path / f"refused-chain-{sha256(chain.served).hexdigest()[:12]}.txt"
            replace_file(evidence, chain.served)
            raise OnrecordError(
                f"the server's chain does not extend {self._chain}: {departure}. "
                f"The saved chain is kept, and the server's is in {evidence}"
            )
        # Marked first, because the new chain alone cannot tell which amendments are new.
        for entry_id in chain.amended_since(saved):
            if self._entry(entry_id).exists():
                self._stale_mark(entry_id).touch()
        replace_file(self._chain, chain.served)

    def lacks(self, entry_id: str) -> bool:
        """Whether the entry is not saved, or was amended after it was saved."""
        return not self._entry(entry_id).exists() or self._stale_mark(entry_id).exists()

    def save_entry(self, entry_id: str, served: bytes) -> None:
        replace_file(self._entry(entry_id), served)
        self._stale_mark(entry_id).unlink(missing_ok=True)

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
