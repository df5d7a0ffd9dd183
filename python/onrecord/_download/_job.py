"""Bringing a folder up to date with the server."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from onrecord._download._chain import entry_id
from onrecord._download._folder import Folder
from onrecord._download._server import BusyError, FailedError, RefusedError, Server
from onrecord._http import Client

# One entry may be broken on the server. After this many in a row, the server itself is.
_MAX_FAILURES = 3


@dataclass
class Downloaded:
    """How far a download has come."""

    entries: int
    wanted: int
    fetched: int = 0
    problems: list[str] = field(default_factory=list)


async def download(
    url: str, path: Path, notify: Callable[[str], None], progress: Callable[[Downloaded], None]
) -> Downloaded:
    """Save the chain, then each entry that the folder lacks, one request at a time."""
    folder = Folder(path, notify)
    async with Client("onrecord download") as client:
        server = Server(client, url, notify)
        with folder.locked():
            chain = await server.chain()
            folder.save_chain(chain)
            ids = [entry_id(link.get("id")) for link in chain.links]
            wanted = [known for known in dict.fromkeys(ids) if known and folder.lacks(known)]
            state = Downloaded(entries=len(ids), wanted=len(wanted))
            state.problems += (
                f"link {position} has no valid id, so its entry was not fetched"
                for position, known in enumerate(ids, start=1)
                if not known
            )
            failures = 0
            for known in wanted:
                progress(state)
                try:
                    folder.save_entry(known, await server.entry(known))
                except (RefusedError, FailedError, BusyError) as error:
                    state.problems.append(str(error))
                    failures = failures + 1 if isinstance(error, FailedError) else 0
                    if isinstance(error, BusyError) or failures == _MAX_FAILURES:
                        break
                else:
                    state.fetched += 1
                    failures = 0
            return state
