"""`onrecord usage`."""

import csv
import io
import json
import re
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from onrecord._errors import ArchiveError
from onrecord._terminal import inert
from onrecord.cli import _options, exit_on
from onrecord.cli._progress import progress_bar

if TYPE_CHECKING:
    from onrecord.recall import Usage

_SHOWN_FINDINGS = 20
_SHOWN_MEMORIES = 50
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
# A spreadsheet that splits at semicolons, as many locales do, starts a cell there despite quotes.
_SEMICOLON_BEFORE_FORMULA = re.compile(r';(?=[\s"]*[=+@-])')


@click.command()
@_options.paths
@click.option(
    "--format",
    "output",
    type=click.Choice(["text", "json", "csv"]),
    default="text",
    help="text: the figures and the most used memories. json: all of it. csv: every memory.",
)
@click.option("--strict", is_flag=True, help="Exit with 1 if anything was unreadable, too.")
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
    """Count which memories recall conversations retrieved.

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
                max_findings=_SHOWN_FINDINGS,
                messages=messages,
            )
    except ArchiveError as error:
        found = error.report
    {"text": _write_text, "json": _write_json, "csv": _write_csv}[output](found)
    sys.stdout.flush()
    for finding in found.findings:
        click.echo(inert(str(finding)), err=True)
    shown = sum(finding.code != "file-unread" for finding in found.findings)
    if (unshown := found.invalid + found.unread_outputs + found.unchecked - shown) > 0:
        click.echo(f"... and {unshown:,} more; onrecord validate lists them", err=True)
    _options.warn_of_uncalled(found.uncalled_tools)
    exit_on(found.problems)
    sys.exit(1 if found.invalid or (strict and found.findings) else 0)


def _write_json(found: "Usage") -> None:
    def present(model: object, names: Sequence[str]) -> dict[str, object]:
        return {name: value for name in names if (value := getattr(model, name)) is not None}

    report = present(found, _FIGURES)
    report["memories"] = [present(memory, _COLUMNS) for memory in found.memories]
    if found.problems:
        report["problems"] = found.problems
    print(json.dumps(report))


def _write_csv(found: "Usage") -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(newline="")
    writer = csv.writer(sys.stdout, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(_COLUMNS)
    writer.writerows(
        (use.entity, _cell(use.type), _cell(use.name), use.retrieved, use.behind_beliefs)
        for use in found.memories
    )


def _cell(text: str | None) -> str:
    """`text` on one line, after an apostrophe if a spreadsheet might compute or convert it."""
    cell = _SEMICOLON_BEFORE_FORMULA.sub(";'", inert(text or ""))
    return cell if not cell or cell[0].isalpha() else f"'{cell}"


def _write_text(found: "Usage") -> None:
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
    if found.memories:
        lines += ["", *_memory_table(found)]
    print("\n".join(lines))


def _memory_table(found: "Usage") -> list[str]:
    from onrecord.recall import truncate_chars

    def short(text: str | None) -> str:
        return inert(truncate_chars(text or "", _SHOWN_CHARACTERS))

    rows = [("Retrieved", "Behind beliefs", "Memory", "Type", "Name")] + [
        (f"{m.retrieved:,}", f"{m.behind_beliefs:,}", short(m.entity), short(m.type), short(m.name))
        for m in found.memories[:_SHOWN_MEMORIES]
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map("{:{}{}}".format, row, ">><<<", widths)).rstrip() for row in rows]
    if (unshown := len(found.memories) - _SHOWN_MEMORIES) > 0:
        lines.append(f"... and {unshown:,} more; --format csv lists them all")
    return lines
