"""Replacing a file so that a crash leaves either the old one or the new one."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

PARTIAL = ".partial"


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Give a file beside `path`, with its permissions, that replaces it if the block ends well."""
    path = path.resolve()
    # Without the file's own suffixes, so that nothing takes what a crash leaves for a record.
    partial = path.with_name(f"{path.stem.replace('.', '-')}-{os.getpid()}{PARTIAL}")
    try:
        with partial.open("wb") as out:
            with suppress(FileNotFoundError):
                partial.chmod(stat.S_IMODE(path.stat().st_mode))
            yield out
            out.flush()
            os.fsync(out.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def replace_file(path: Path, data: bytes) -> None:
    """Write `data` beside `path`, and then give it that name."""
    with replacing(path) as out:
        out.write(data)
