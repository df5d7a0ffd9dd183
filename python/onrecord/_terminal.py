"""Keeping recorded text from acting on a terminal."""

import os
import re
import sys

# Controls, the line breaks beyond them, lone surrogates, and the marks that reorder text.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: str) -> str:
    """One line of `text`, with whatever a terminal would act on spelled out as an escape."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], text)


def wants_color() -> bool:
    """Whether standard output is a terminal, and its user has not turned colour off."""
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")
