"""Running `onrecord show`, and reading its output back as a person or a browser would."""

import re
from html.parser import HTMLParser

from click.testing import CliRunner

from onrecord.cli import main
from tests.cases import compact

HEADING = re.compile(r"[━─]{2} ([A-Za-z0-9 :]+) [━─]+")
ROW = re.compile(r"([A-Za-z0-9 #:-]*) [│┆] (.*)")


def run(*args, columns=80):
    width = ["--width", columns] if columns else []
    return CliRunner().invoke(main, ["show", *map(str, [*args, *width])], catch_exceptions=False)


def show(folder, record, *args, columns=80):
    path = folder / "record.json"
    path.write_text(compact(record), encoding="utf-8")
    result = run(path, *args, columns=columns)
    assert (result.exit_code, result.stderr) == (0, "")
    return result.stdout


def script(output):
    """A terminal transcript as headings and `label: text` lines, with wrapped rows joined."""
    lines = []
    for row in filter(None, output.split("\n")):
        if heading := HEADING.fullmatch(row):
            lines.append(f"# {heading[1]}")
            continue
        label, text = ROW.fullmatch(row).groups()
        if label.strip()[:1].isalpha():
            lines.append(f"{label.strip()}: {text}")
        elif text:
            lines[-1] += f" {text}"
    return lines


class Parsed(HTMLParser):
    """A page's tags with their attributes, and its texts with the tag that each follows."""

    def __init__(self, page):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(page)
        self.close()

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        if data.strip():
            self.texts.append((self.tags[-1][0], data))

    def within(self, *tags):
        return [text for tag, text in self.texts if tag in tags]


def is_telling(path):
    """Whether a change at `path` tells anything new. One response of a round stands for all."""
    return "responses" not in path[:-1] or path[1:4] in ((0, "responses", 0), (1, "responses", 0))
