"""`onrecord validate`."""

import json
import os
import sys
from collections.abc import Sequence

import click

from onrecord import _core
from onrecord._report import SEVERITIES, Report
from onrecord._terminal import inert
from onrecord._validation import expecting_records, scan
from onrecord.cli import _options, exit_on
from onrecord.cli._progress import progress_bar

_SHOWN_FINDINGS = 100
_COLORS = {"error": "red", "warning": "yellow"}


@click.command()
@_options.paths
@click.option(
    "--format",
    "output",
    type=click.Choice(["text", "json"]),
    default="text",
    help="text: the first findings and a summary. json: one object with every finding.",
)
@click.option("--strict", is_flag=True, help="Exit with 1 on warnings too.")
@_options.jobs
@_options.tools
def validate(
    paths: Sequence[str], output: str, strict: bool, jobs: int | None, tools: Sequence[str] | None
) -> None:
    """Check that records agree with themselves.

    Reads testimonies, decisions and recall conversations from JSON or JSON Lines, plain or
    compressed. A PATH is a file, a folder, or - for standard input.

    Exits with 0 if there are no errors, 1 if there are, and 2 if not everything could be read.
    """
    files = _core.list_files(paths)
    report = (_report_json if output == "json" else _report_text)(files, jobs, tools)
    sys.stdout.flush()
    exit_on(report.problems)
    sys.exit(1 if report.errors or (strict and report.warnings) else 0)


def _report_json(files: Sequence[str], jobs: int | None, tools: Sequence[str] | None) -> Report:
    started = False

    def write(findings: str) -> None:
        nonlocal started
        sys.stdout.write(findings if started else findings.removeprefix(","))
        started = True

    sys.stdout.write('{"findings": [')
    # A bar would draw over findings that stream to the same terminal.
    with progress_bar(wanted=not sys.stdout.isatty()) as progress:
        report = expecting_records(scan(files, jobs, tools, 0, progress, write))
    names = ["records", "invalid", "unchecked", "skipped", "errors", "warnings"]
    totals = {name: getattr(report, name) for name in names}
    if report.problems:
        totals["problems"] = report.problems
    print("\n]," if started else "],", json.dumps(totals).removeprefix("{"))
    return report


def _report_text(files: Sequence[str], jobs: int | None, tools: Sequence[str] | None) -> Report:
    with progress_bar() as progress:
        report = expecting_records(scan(files, jobs, tools, _SHOWN_FINDINGS, progress))
    lines = []
    for finding in report.findings:
        label = f": {finding.severity} {finding.code}:"
        place, _, rest = inert(str(finding)).partition(label)
        lines.append(place + click.style(label, fg=_COLORS[finding.severity]) + rest)
    if unshown := report.codes.total() - len(report.findings):
        lines.append(f"... and {unshown:,} more; --format json lists them all")
    if report.codes:
        lines += ["", *_counts_by_code(report), ""]
    lines.append(_summary(report))
    click.echo("\n".join(lines), color=False if os.environ.get("NO_COLOR") else None)
    return report


def _counts_by_code(report: Report) -> list[str]:
    width = len(f"{max(report.codes.values()):,}")
    rows = sorted((SEVERITIES[code], -count, code) for code, count in report.codes.items())
    return [
        f"  {-count:{width},}  {click.style(f'{severity:7}', fg=_COLORS[severity])}  {code}"
        for severity, count, code in rows
    ]


def _summary(report: Report) -> str:
    def count(number: int, noun: str) -> str:
        return f"{number:,} {noun}{'' if number == 1 else 's'}"

    return click.style(
        f"{count(report.records, 'record')}: {report.invalid:,} invalid, "
        f"{report.unchecked:,} unchecked, {report.skipped:,} skipped; "
        f"{count(report.errors, 'error')}, {count(report.warnings, 'warning')}"
        f"{'; incomplete' if report.problems else ''}",
        fg="red" if not report.ok else "yellow" if report.warnings else "green",
        bold=True,
    )
