"""Rewrites the tables of docs/findings.md from the core's registry of rules: `make docs`."""

import re
from pathlib import Path

from onrecord._core import RULES

PAGE = Path(__file__).parents[1] / "docs" / "findings.md"
_HEAD = "| Code | Severity | Meaning | What to do |\n|---|---|---|---|\n"


def with_tables(page: str) -> str:
    """The page, with a fresh table under each `<!-- rules: GROUP -->`."""

    def table(found: re.Match[str]) -> str:
        rows = [
            f"| `{code}` | {severity} | {summary} | {remedy} |\n"
            for group, code, severity, summary, remedy in RULES
            if group == found["group"]
        ]
        return found["marker"] + _HEAD + "".join(rows)

    return re.sub(r"(?P<marker><!-- rules: (?P<group>\w+) -->\n)(\|.*\n)*", table, page)


if __name__ == "__main__":
    PAGE.write_text(with_tables(PAGE.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")
