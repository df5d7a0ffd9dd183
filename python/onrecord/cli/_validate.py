"""`onrecord validate`."""

from collections.abc import Callable, Sequence

import click

from onrecord import _core
from onrecord._archive import OnProgress, Options, follow
from onrecord._report import Report
from onrecord._validation import expecting_records
from onrecord.cli import _options
from onrecord.cli._output import CORE_FORMATS, report_and_exit


@click.command()
@_options.paths
@_options.report_format
@_options.strict
@_options.ignore
@_options.select
@_options.jobs
@_options.tools
@_options.messages
def validate(
    paths: Sequence[str],
    output: str,
    strict: bool,
    ignore: list[str] | None,
    select: list[str] | None,
    jobs: int | None,
    tools: list[str] | None,
    messages: str | None,
) -> None:
    """Check that records are well formed and agree with themselves.

    It reads agents' conversations and logs, and the decisions and testimonies of Agora's Council,
    from JSON or JSON Lines, plain or compressed. A PATH is a file, a folder, or - for standard
    input. `onrecord explain CODE` says what to do about a finding.

    Exits with 0 if there are no errors, 1 if there are, and 2 if a file could not be read to its
    end or there are no records.
    """
    core_format, kept = CORE_FORMATS[output]
    options = Options(jobs, tools, kept, messages, _options.suppressed(ignore, select))
    listing = _core.Listing(paths)

    def run(progress: OnProgress | None, write: Callable[[str], object] | None) -> Report:
        scan = _core.validate(listing, options, core_format)
        return expecting_records(follow(scan, listing, progress, write), messages)

    report_and_exit(run, output, strict)
