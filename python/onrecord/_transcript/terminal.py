"""A transcript for a terminal.

Every row of every text starts with a gutter, and left of the gutter stand only our own labels.
On a terminal texts are wrapped here, because its own wrapping would carry them into the margin.
"""

import re
from collections.abc import Iterator
from unicodedata import category, east_asian_width

from click import style

from onrecord._transcript.text import safe_lines
from onrecord._transcript.view import Group, Passage, Tone, Transcript

_MARGIN = 16
# Longer rows are hard to read, however wide the terminal is.
WIDEST = 110
_UNWRAPPED_RULE = 80
# In a terminal narrower than this, labels stand above their texts.
_NARROWEST_WITH_MARGIN = 50
_NARROWEST = 24
# Stands for the second cell of a wide character while a line is wrapped. Safe text has no NUL.
_SECOND_CELL = "\0"
# Before a space, after a comma of JSON, or after a wide character that nothing is joined to.
_GOOD_BREAK = r"""(?<=\S)(?= )|(?<=,)(?=["{\[])|(?<=\0)(?![\u200d\ufe0f\U0001f3fb-\U0001f3ff])"""
# All but the alphabets, and the dashes and quotation marks that most prose has.
_PERHAPS_WIDE = re.compile("[^\0-\u10ff\u2010-\u2027]")


def _codes(fg: str | None = None, **attributes: bool) -> str:
    return style("", fg=fg, reset=False, **attributes)


_RESET = style("")
_BOLD = _codes(bold=True)
_DIM = _codes(dim=True)
# Of the label and its gutter, and of the text.
_COLORS: dict[Tone, tuple[str, str]] = {
    "title": (_DIM, _BOLD),
    "fact": (_DIM, ""),
    "witness": (_BOLD, _BOLD),
    "position": (_codes("magenta", bold=True), ""),
    "vote": (_DIM, _BOLD),
    "question": (_codes("cyan"), ""),
    "answer": (_codes("green"), ""),
    "late": (_codes("magenta"), ""),
    "aside": (_DIM, _codes(dim=True, italic=True)),
    "call": (_codes("cyan"), _BOLD),
    "memory": (_codes("green"), ""),
    "gap": (_codes("yellow"), ""),
    "error": (_codes("red", bold=True), _codes("red")),
    "warning": (_codes("yellow", bold=True), _codes("yellow")),
}
# These follow the passage before them without an empty row.
_CLOSE: set[Tone] = {"fact", "vote", "error", "warning"}


class Terminal:
    """Renders transcripts for a terminal that is `columns` wide. For None, nothing is wrapped."""

    def __init__(self, columns: int | None, *, color: bool) -> None:
        self._color = color
        self._wraps = columns is not None
        self._width = max(columns or _UNWRAPPED_RULE, _NARROWEST)
        self._margin = _MARGIN if self._width >= _NARROWEST_WITH_MARGIN else 0
        self._room = self._width - self._margin - len(" │ ")
        # As much as fits, up to a good place to break if there is one.
        most = f".{{1,{self._room}}}"
        self._rows = re.compile(rf"({most}(?:$|{_GOOD_BREAK})|{most}(?!\0)) *").findall

    def render(self, transcript: Transcript) -> Iterator[str]:
        """The transcript, in pieces that end with an LF."""
        yield self._heading(transcript.heading, "━")
        yield from self._group(transcript.summary)
        for section in transcript.sections:
            yield self._heading(section.heading, "─")
            for index, group in enumerate(section.groups):
                if index and group[0].tone in ("witness", "position"):
                    yield "\n"
                yield from self._group(group)

    def _paint(self, codes: str, text: str) -> str:
        return f"{codes}{text}{_RESET}" if self._color and codes else text

    def _heading(self, heading: str, rule: str) -> str:
        before, after = rule * 2, rule * (self._width - len(heading) - 4)
        parts = (_DIM, before), (_BOLD, heading), (_DIM, after)
        return " ".join(self._paint(*part) for part in parts) + "\n\n"

    def _group(self, group: Group) -> Iterator[str]:
        for index, passage in enumerate(group):
            if index and passage.tone not in _CLOSE:
                yield "\n"
            yield self._passage(passage)
        yield "\n"

    def _passage(self, passage: Passage) -> str:
        tone, label, text, remark, time = passage
        accent, ink = _COLORS[tone]
        rows = safe_lines(text)
        if self._wraps:
            rows = self._wrap(rows)
        if self._color and ink:
            rows = [self._paint(ink, row) for row in rows]
        gutter = self._paint(accent, " ┆ " if remark else " │ ")
        next_row = f"\n{' ' * self._margin}{gutter}"
        margin = self._paint(accent, label.rjust(self._margin))
        if len(label) > self._margin:
            below = f"\n{self._paint(_DIM, time)}" if time else ""
            return f"{margin}{below}{next_row}{next_row.join(rows)}\n"
        if time:
            second = f"\n{self._paint(_DIM, time.rjust(self._margin))}{gutter}"
            rows[:2] = [rows[0] + second + "".join(rows[1:2])]
        return f"{margin}{gutter}{next_row.join(rows)}\n"

    def _wrap(self, lines: list[str]) -> list[str]:
        rows = []
        for line in lines:
            if len(line) * (1 if line.isascii() else 2) <= self._room:
                rows.append(line)
            elif line.isascii() or not _PERHAPS_WIDE.search(line):
                rows += self._rows(line)
            else:
                cells = line.translate(_CELLS)
                rows += [row.replace(_SECOND_CELL, "") for row in self._rows(cells)]
        return rows


class _Cells(dict[int, str]):
    """One item for each cell that a character may take. Terminals differ, so this errs high."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        wide = east_asian_width(character) in "WF" or category(character) == "Cn"
        return self.setdefault(code, character + _SECOND_CELL if wide else character)


_CELLS = _Cells()
