"""Saving a copy of a signed log, for `verify` to check."""

from onrecord._download._job import Downloaded, download

__all__ = ["Downloaded", "download"]
