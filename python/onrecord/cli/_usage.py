"""`onrecord usage`."""

import io
import json
import sys
from collections.abc import Sequence
from operator import attrgetter
from typing import TYPE_CHECKING

import click

from onrecord._core.table import spreadsheet_cell
from onrecord._errors import ArchiveError
from onrecord._terminal import inert
from onrecord.cli import _options, exit_on
from onrecord.cli._notices import NAMED_FINDINGS, name_findings, warn_of_uncalled
from onrecord.cli._progress import progress_bar

if TYPE_CHECKING:
    from onrecord.recall import Usage

_SHOWN_ROWS = 50
_SHOWN_CHARACTERS = 60
_FIGURES = (
    "conversations",
    "with_citations",
    "citation_rate",
    "reported_found",
    "claimed_found",
    "found_rate",
    "reported_uncertainty",
    "mean_uncertainty",
    "unread_outputs",
    "unchecked",
    "failed",
    "repeated",
    "invalid",
    "skipped",
)
_COLUMNS = ("entity", "type", "name", "retrieved", "behind_beliefs")


@click.command()
@_options.paths
@click.option(
    "--format",
    "output",
    type=click.Choice(["text", "json", "csv"]),
    default="text",
    help="text gives the figures with the most used tools and memories, json gives everything, "
    "and csv gives every memory.",
)
@click.option(
    "--strict",
    is_flag=True,
    help="Also exit with 1 if an output, a message or a file was not read.",
)
@_options.jobs
@_options.tools
@_options.messages
def usage(
    paths: Sequence[str],
    output: str,
    strict: bool,
    jobs: int | None,
    tools: Sequence[str] | None,
    messages: str | None,
) -> None:
    """Count the tools that agents called and the memories they got.

    Reads what `validate` reads, and skips records that are not conversations. Records and tool
    outputs that cannot be read are named on standard error.

    Exits with 0 if every record was read, 1 if one is invalid, and 2 if a file could not be read
    whole or there are no conversations.
    """
    from onrecord import recall

    try:
        with progress_bar() as progress:
            found = recall.usage(
                *paths,
                jobs=jobs,
                tools=tools,
                progress=progress,
                max_findings=NAMED_FINDINGS,
                messages=messages,
            )
    except ArchiveError as error:
        found = error.report
    {"text": _write_text, "json": _write_json, "csv": _write_csv}[output](found)
    sys.stdout.flush()
    name_findings(found.findings, found.total_findings)
    warn_of_uncalled(found.uncalled_tools)
    exit_on(found.problems)
    sys.exit(1 if found.invalid or (strict and found.findings) else 0)


def _write_json(found: Usage) -> None:
    def present(model: object, names: Sequence[str]) -> dict[str, object]:
        return {name: value for name in names if (value := getattr(model, name)) is not None}

    report = present(found, _FIGURES)
    report["tools"] = [present(tool, ("name", "calls", "errors")) for tool in found.tools]
    report["memories"] = [present(memory, _COLUMNS) for memory in found.memories]
    if found.problems:
        report["problems"] = found.problems
    print(json.dumps(report))


def _write_csv(found: Usage) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(newline="")
    for row in (_COLUMNS, *map(attrgetter(*_COLUMNS), found.memories)):
        cells = (
            str(cell) if isinstance(cell, int) else spreadsheet_cell(cell or "") for cell in row
        )
        sys.stdout.write(",".join(cells) + "\r\n")


def _write_text(found: Usage) -> None:
    def share(count: int, rate: float | None, of: str) -> str | None:
        return None if rate is None else f"{count:,} ({rate:.1%}{of})"

    mean = found.mean_uncertainty
    figures = {
        "Conversations": f"{found.conversations:,}{' (incomplete)' if found.problems else ''}",
        "With citations": share(found.with_citations, found.citation_rate, ""),
        "Claimed found": share(
            found.claimed_found, found.found_rate, f" of the {found.reported_found:,} that said"
        ),
        "Mean uncertainty": (
            None
            if mean is None
            else f"{mean:.2f} (of the {found.reported_uncertainty:,} that said)"
        ),
        "Unread outputs": f"{found.unread_outputs:,}" if found.unread_outputs else None,
        "Not read whole": f"{found.unchecked:,}" if found.unchecked else None,
        "Failed recalls": f"{found.failed:,}" if found.failed else None,
        "Repeated": f"{found.repeated:,} (counted once)" if found.repeated else None,
        "Invalid records": f"{found.invalid:,}" if found.invalid else None,
        "Other records": f"{found.skipped:,}" if found.skipped else None,
    }
    lines = [f"{label:18}{figure}" for label, figure in figures.items() if figure is not None]
    tools = [(f"{t.calls:,}", f"{t.errors:,}", t.name) for t in found.tools[:_SHOWN_ROWS]]
    lines += _table(("Calls", "Errors", "Tool"), tools, len(found.tools), "json")
    memories = [
        (f"{m.retrieved:,}", f"{m.behind_beliefs:,}", m.entity, m.type or "", m.name or "")
        for m in found.memories[:_SHOWN_ROWS]
    ]
    headings = ("Retrieved", "Behind beliefs", "Memory", "Type", "Name")
    lines += _table(headings, memories, len(found.memories), "csv")
    print("\n".join(lines))


def _table(
    headings: Sequence[str], shown: Sequence[Sequence[str]], total: int, full_format: str
) -> list[str]:
    """The lines of a table whose rows start with two counts. There are none without rows."""
    from onrecord.recall import truncate_chars

    if not shown:
        return []
    rows = [
        [inert(truncate_chars(cell, _SHOWN_CHARACTERS)) for cell in row]
        for row in (headings, *shown)
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    padded = (map("{:{}{}}".format, row, ">><<<", widths, strict=False) for row in rows)
    lines = ["  ".join(cells).rstrip() for cells in padded]
    if unshown := total - len(shown):
        lines.append(f"... and {unshown:,} more; --format {full_format} lists them all")
    return ["", *lines]
