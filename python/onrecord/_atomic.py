"""Replacing a file so that a crash leaves either the old one or the new one."""

import os
from pathlib import Path

PARTIAL = ".partial"


def replace_file(path: Path, data: bytes) -> None:
    """Write `data` beside `path`, and then give it that name."""
    path = path.resolve()
    # Without the file's own suffix, so that nothing takes what a crash leaves for a record.
    partial = path.with_name(f"{path.stem}-{os.getpid()}{PARTIAL}")
    try:
        with partial.open("wb") as out:
            out.write(data)
            out.flush()
            os.fsync(out.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
