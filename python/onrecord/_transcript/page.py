"""Transcripts as one HTML page that runs nothing and loads nothing."""

from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from html import escape
from pathlib import Path

from onrecord._terminal import inert
from onrecord._transcript.text import safe_lines
from onrecord._transcript.view import Group, Passage, Transcript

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


class Page:
    """Renders transcripts, to stand between its `opening` and `closing`."""

    closing = "</body>\n</html>\n"

    def __init__(self, title: str) -> None:
        style = Path(__file__).with_name("page.css").read_text(encoding="utf-8")
        digest = b64encode(sha256(style.encode()).digest()).decode()
        policy = (
            f"default-src 'none'; style-src 'sha256-{digest}'; base-uri 'none'; form-action 'none'"
        )
        self.opening = _OPENING.format(policy=policy, title=escape(inert(title)), style=style)

    def render(self, transcript: Transcript) -> Iterator[str]:
        """The transcript, in pieces."""
        yield f"<article>\n<header>\n<h1>{transcript.heading}</h1>\n"
        yield from map(_passage, transcript.summary)
        yield "</header>\n"
        for section in transcript.sections:
            yield f"<section>\n<h2>{section.heading}</h2>\n"
            for group in section.groups:
                yield from _group(group)
            yield "</section>\n"
        yield "</article>\n"


def _group(group: Group) -> Iterator[str]:
    yield '<div class="group">\n'
    yield from map(_passage, group)
    yield "</div>\n"


def _passage(passage: Passage) -> str:
    text = escape("\n".join(safe_lines(passage.text)), quote=False)
    body = f"<p>{text}</p>" if passage.remark else f"<blockquote>{text}</blockquote>"
    if passage.tone == "aside":
        return f'<details class="aside"><summary>{passage.label}</summary>{body}</details>\n'
    time = f" <time>{passage.time}</time>" if passage.time else ""
    return f'<div class="passage {passage.tone}"><b>{passage.label}{time}</b>{body}</div>\n'
