"""What the renderers are given: a script, with labels in the margin and texts beside them.

Headings, labels and times are onrecord's own words. Whatever a record or a file name may hold
is in a passage's `text`, or in a transcript's `id` or `title`. A renderer must keep those in place.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

type Tone = Literal[
    "title",
    "fact",
    "witness",
    "position",  # What a seat or the Steward says.
    "vote",
    "question",
    "answer",
    "late",
    "aside",  # Thinking and the like, which a page folds away.
    "call",
    "memory",
    "gap",  # Something that is not there.
    "error",
    "warning",
]


class Passage(NamedTuple):
    """One labelled text. A `remark` speaks about the record, where other texts quote it."""

    tone: Tone
    label: str
    text: str
    remark: bool = False
    time: str = ""


type Group = Sequence[Passage]


class Section(NamedTuple):
    """A round, say, with a group of passages for each witness."""

    heading: str
    groups: Sequence[Group]


class Transcript(NamedTuple):
    """One record. Its `id` and `title` are recorded text, for a table of contents."""

    heading: str
    summary: Group
    sections: Sequence[Section] = ()
    id: str | None = None
    title: str | None = None
    # How many findings it has, in words. Empty if there are none.
    findings: str = ""
