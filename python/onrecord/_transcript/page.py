"""Transcripts as one HTML page that runs nothing and loads nothing."""

import re
from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from html import escape
from pathlib import Path

from onrecord._terminal import inert
from onrecord._transcript.text import safe_lines
from onrecord._transcript.view import Passage, Transcript

_OPENING = """\
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · onrecord</title>
<style>{style}</style>
</head>
<body>
"""
# The only recorded text that an anchor may hold. It has no dot, which joins an anchor's parts.
_PLAIN_ID = re.compile("[A-Za-z0-9_-]{1,64}")
_ENTRY_CHARS = 120
_FEW_SECTIONS = 2


class Page:
    """Renders transcripts, to stand between its `opening` and `closing`.

    The opening has the table of contents, so it is known only after the last transcript.
    """

    closing = "</body>\n</html>\n"

    def __init__(self, title: str) -> None:
        self._title = title
        self._entries: dict[str, str] = {}

    def opening(self) -> str:
        """The page up to its first transcript."""
        style = Path(__file__).with_name("page.css").read_text(encoding="utf-8")
        digest = b64encode(sha256(style.encode()).digest()).decode()
        policy = (
            f"default-src 'none'; style-src 'sha256-{digest}'; base-uri 'none'; form-action 'none'"
        )
        head = _OPENING.format(policy=policy, title=escape(inert(self._title)), style=style)
        if len(self._entries) < 2:
            return head
        entries = "".join(self._entries.values())
        return f"{head}<nav>\n<h1>Contents</h1>\n<ol>\n{entries}</ol>\n</nav>\n"

    def render(self, transcript: Transcript) -> Iterator[str]:
        """The transcript, in pieces."""
        record = transcript.id or ""
        if not _PLAIN_ID.fullmatch(record) or record in self._entries:
            record = f"record.{len(self._entries) + 1}"
        self._entries[record] = _entry(record, transcript)
        anchors = _Anchors(record)
        yield f'<article id="{record}">\n<header>\n'
        yield f'<h1><a href="#{record}">{transcript.heading}</a></h1>\n'
        yield from (_passage(passage, anchors) for passage in transcript.summary)
        headings = [(anchors.new(it.heading), it.heading) for it in transcript.sections]
        if len(headings) > _FEW_SECTIONS:
            jumps = " ".join(f'<a href="#{anchor}">{heading}</a>' for anchor, heading in headings)
            yield f'<div class="passage fact jumps"><b>Go to</b><p>{jumps}</p></div>\n'
        yield "</header>\n"
        for (anchor, heading), section in zip(headings, transcript.sections, strict=True):
            yield f"<section>\n<h2>{_self_link(anchor, heading)}</h2>\n"
            for group in section.groups:
                yield '<div class="group">\n'
                yield from [_passage(passage, anchors) for passage in group]
                yield "</div>\n"
            yield "</section>\n"
        yield "</article>\n"


class _Anchors:
    """Names anchors within one record after headings and labels, which are our own words."""

    def __init__(self, record: str) -> None:
        self._record = record
        self._uses: dict[str, int] = {}

    def new(self, label: str) -> str:
        """A name that the page does not have yet."""
        name = label.partition(":")[0].lower().replace(" #", "-").replace(" ", "-")
        uses = self._uses[name] = self._uses.get(name, 0) + 1
        return f"{self._record}.{name}.{uses}" if uses > 1 else f"{self._record}.{name}"


def _self_link(anchor: str, label: str) -> str:
    return f'<a id="{anchor}" href="#{anchor}">{label}</a>'


def _entry(anchor: str, transcript: Transcript) -> str:
    words = " ".join(" · ".join(filter(None, (transcript.id, transcript.title))).split())
    if len(words) > _ENTRY_CHARS:
        words = f"{words[:_ENTRY_CHARS]}…"
    findings = f' <em class="findings">{transcript.findings}</em>' if transcript.findings else ""
    named = f"<b>{transcript.heading}</b> <bdi>{_text(words)}</bdi>"
    return f'<li><a href="#{anchor}">{named}{findings}</a></li>\n'


def _text(recorded: str) -> str:
    return escape("\n".join(safe_lines(recorded)), quote=False)


def _passage(passage: Passage, anchors: _Anchors) -> str:
    tone, label, text, remark, time = passage
    body = f"<p>{_text(text)}</p>" if remark else f"<blockquote>{_text(text)}</blockquote>"
    if tone == "aside":
        return f'<details class="aside"><summary>{label}</summary>{body}</details>\n'
    if tone in ("question", "call"):
        label = _self_link(anchors.new(label), label)
    time = f" <time>{time}</time>" if time else ""
    return f'<div class="passage {tone}"><b>{label}{time}</b>{body}</div>\n'
