"""Recorded text, made safe to show."""

from onrecord._terminal import inert


def safe_lines(text: str) -> list[str]:
    """The lines of `text`, whichever break ends them, without anything that acts on a display."""
    if text.isprintable():
        return [text]
    lines = text.expandtabs(4).splitlines() or [""]
    return [line if line.isprintable() else inert(line) for line in lines]
