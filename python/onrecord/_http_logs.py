"""Keeping the HTTP libraries from logging a request, which may show an endpoint or a token."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_TALKATIVE_PACKAGES = ("httpcore2", "httpx2")
_unlogged = ContextVar("unlogged", default=False)


def guard_loggers() -> None:
    """Make the HTTP libraries' loggers, as far as they are imported, heed `unlogged`."""
    for name in list(logging.root.manager.loggerDict):
        if name.partition(".")[0] in _TALKATIVE_PACKAGES:
            logging.getLogger(name).addFilter(_may_log)


def _may_log(record: logging.LogRecord) -> bool:
    return not _unlogged.get()


@contextmanager
def unlogged() -> Iterator[None]:
    """Drop what the HTTP libraries log in this task."""
    token = _unlogged.set(True)
    try:
        yield
    finally:
        _unlogged.reset(token)
