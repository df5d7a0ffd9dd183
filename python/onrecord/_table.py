"""An archive as a table, for any library that reads Arrow."""

import warnings
from typing import Literal

from onrecord._archive import Options, StrPath, Tools, tool_names
from onrecord._core import Listing
from onrecord._core.table import COLUMNS, Source
from onrecord._errors import ArchiveError, IncompleteTableWarning, UncalledToolWarning
from onrecord._report import Report
from onrecord._terminal import inert
from onrecord._validation import expecting_records

type TableName = Literal["decisions", "votes", "questions", "conversations", "calls", "findings"]


class Table:
    """Rows that have yet to be read. polars, pyarrow, pandas and DuckDB all take it as it is.

    Each use reads the files again.
    """

    def __init__(self, name: str, listing: Listing, options: Options, allow_partial: bool) -> None:
        self._name = name
        self._source = Source(name, listing, options)
        self._messages = options.messages
        self._allow_partial = allow_partial

    def __arrow_c_schema__(self) -> object:
        return self._source.schema()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._source.stream(self._conclude, not self._allow_partial)

    def __repr__(self) -> str:
        return f"<onrecord.Table {self._name}: {', '.join(COLUMNS[self._name])}>"

    def _conclude(self, report: Report) -> None:
        errors = [str(finding) for finding in report.findings if finding.severity == "error"]
        if errors and not self._allow_partial:
            raise ArchiveError(inert(f"{errors[0]}; allow_partial=True gives what can be read"))
        if problems := expecting_records(report, self._messages).problems:
            raise ArchiveError(*map(inert, problems))
        for name in report.uncalled_tools:
            warnings.warn(f"no call has the name {name!r}", UncalledToolWarning, stacklevel=2)
        if report.findings:
            more = report.codes.total() - 1
            first = (errors or report.findings)[0]
            message = f"{first} (and {more:,} more)" if more else str(first)
            warnings.warn(inert(message), IncompleteTableWarning, stacklevel=2)


def table(
    name: TableName,
    *paths: StrPath,
    jobs: int | None = None,
    tools: Tools = None,
    messages: str | None = None,
    allow_partial: bool = False,
) -> Table:
    """One of the tables of the records in the files and folders at `paths`.

    `name` is decisions, votes, questions, conversations, calls or findings.

    `jobs`, `tools` and `messages` are as for `validate`. If a record or a file cannot be read, the
    library that reads the table raises an error that names it. With `allow_partial`, a record that
    cannot be read gives an `IncompleteTableWarning` instead, as a redacted one always does.
    """
    options = Options(jobs, tool_names(tools), max_findings=1, messages=messages)
    return Table(name, Listing(paths).anchored(), options, allow_partial)
