"""A report as the commands that check records print it, and their exit status."""

import json
import sys
from collections.abc import Callable
from typing import NoReturn

import click

from onrecord._archive import OnProgress
from onrecord._report import COUNTS, Report
from onrecord._rules import RULES
from onrecord._terminal import inert, wants_color
from onrecord._validation import USE_VERIFY
from onrecord._verification import LogReport
from onrecord.cli import NOT_DONE, _github, exit_on
from onrecord.cli._notices import warn_of_uncalled
from onrecord.cli._progress import progress_bar

# What each format asks of the core: its own format, and how many findings to keep as objects.
CORE_FORMATS = {"text": ("text", 100), "json": ("json", 0), "github": ("json", 0)}
_LOG_KEYS = ("head", "head_hash", "entries", "contents_checked", "retroactive")
_KEYS_IF_ANY = ("unconfirmed", "suppressed", "uncalled_tools", "problems")
_COLORS = {"error": "red", "warning": "yellow"}

# Does the job. It is given what shows progress, and what takes the findings as JSON.
type Run = Callable[[OnProgress | None, Callable[[str], object] | None], Report]


def report_and_exit(run: Run, output: str, strict: bool) -> NoReturn:
    """Do a job, print its report in the format `output`, and exit with its status."""
    report = {"text": _print_text, "json": _print_json, "github": _print_github}[output](run)
    sys.stdout.flush()
    warn_of_uncalled(report.uncalled_tools)
    if report.needs_verify and report.records:
        click.echo(f"hint: skipped {USE_VERIFY}", err=True)
    if report.problems and output == "github":
        # They are annotations already. The runner would look for commands on standard error too.
        sys.exit(NOT_DONE)
    exit_on(report.problems)
    sys.exit(1 if report.errors or (strict and report.warnings) else 0)


def _print_json(run: Run) -> Report:
    sys.stdout.write('{"findings": [')
    # A bar would draw over findings that stream to the same terminal.
    with progress_bar(wanted=not sys.stdout.isatty()) as progress:
        report = run(progress, sys.stdout.write)
    names = (*COUNTS, "errors", "warnings", *_LOG_KEYS * isinstance(report, LogReport))
    totals = {name: getattr(report, name) for name in names}
    totals |= {name: told for name in _KEYS_IF_ANY if (told := getattr(report, name))}
    print("\n]," if report.codes else "],", json.dumps(totals).removeprefix("{"))
    return report


def _print_text(run: Run) -> Report:
    with progress_bar() as progress:
        report = run(progress, None)
    lines = []
    for finding in report.findings:
        label = f": {finding.severity} {finding.code}:"
        place, _, rest = inert(str(finding)).partition(label)
        lines.append(place + click.style(label, fg=_COLORS[finding.severity]) + rest)
    if unshown := report.codes.total() - len(report.findings):
        lines.append(f"... and {unshown:,} more; --format json lists them all")
    _print_with_totals(lines, report)
    return report


def _print_github(run: Run) -> Report:
    report = run(None, _github.print_findings)
    _print_with_totals(list(map(_github.problem_annotation, report.problems)), report)
    return report


def _print_with_totals(lines: list[str], report: Report) -> None:
    if report.codes:
        lines += ["", *_counts_by_code(report), ""]
    if isinstance(report, LogReport) and report.head:
        lines += _chain_summary(report)
    click.echo("\n".join([*lines, _summary(report)]), color=wants_color())


def _counts_by_code(report: Report) -> list[str]:
    width = len(f"{max(report.codes.values()):,}")
    rows = sorted((RULES[code].severity, -count, code) for code, count in report.codes.items())
    return [
        f"  {-count:{width},}  {click.style(f'{severity:7}', fg=_COLORS[severity])}  {code}"
        for severity, count, code in rows
    ]


def _chain_summary(report: LogReport) -> list[str]:
    entries = f"{report.entries:,} {'entry' if report.entries == 1 else 'entries'}"
    retroactive = f", {report.retroactive:,} signed retroactively" if report.retroactive else ""
    return [
        f"head {report.head}, hash {report.head_hash}",
        f"{entries}: the contents of {report.contents_checked:,} checked{retroactive}",
    ]


def _summary(report: Report) -> str:
    def count(number: int, noun: str) -> str:
        return f"{number:,} {noun}{'' if number == 1 else 's'}"

    calls = f" with {count(report.calls, 'tool call')}" if report.calls else ""
    ignored = f"; {count(report.ignored, 'file')} ignored" if report.ignored else ""
    suppressed = f"; {count(report.suppressed, 'finding')} left out" if report.suppressed else ""
    claims = "id or claim" if report.unconfirmed == 1 else "ids or claims"
    unconfirmed = f"; {report.unconfirmed:,} {claims} unconfirmed" if report.unconfirmed else ""
    is_clean = not (report.warnings or report.unchecked or report.unconfirmed)
    return click.style(
        f"{count(report.records, 'record')}{calls}: {report.invalid:,} invalid, "
        f"{report.unchecked:,} unchecked, {report.skipped:,} skipped; "
        f"{count(report.errors, 'error')}, {count(report.warnings, 'warning')}"
        f"{unconfirmed}{suppressed}{ignored}{'; incomplete' if report.problems else ''}",
        fg="red" if not report.ok else "green" if is_clean else "yellow",
        bold=True,
    )
