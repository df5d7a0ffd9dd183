"""Reading one small file, however it was saved."""

from onrecord._core import read_text

__all__ = ["read_text"]
