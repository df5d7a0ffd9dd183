"""What validation found."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from onrecord._core import RULES

SEVERITIES = {code: severity for _, code, severity, *_ in RULES}


@dataclass(frozen=True, slots=True)
class Finding:
    """One thing wrong with a record.

    `line` is where the record starts, and `column` too if an earlier record shares that line.
    `path` is a JSON pointer within the record. `file` is None for a record given to `check`.
    """

    file: str | None
    line: int
    path: str
    code: str
    severity: Literal["error", "warning"]
    message: str
    column: int | None = None

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part)
        text = f"{place}: {self.severity} {self.code}: {self.message}"
        return f"{text} ({self.path})" if self.path else text


@dataclass(frozen=True, slots=True)
class Report:
    """The outcome of `validate`. Its counts are exact even when `findings` is capped.

    `invalid` counts the records with an error, `unchecked` those that a redaction or an omission
    kept from being checked whole, and `skipped` log entries of other types. `codes` counts the
    findings by code, and `problems` says why any files could not be read whole.
    """

    records: int = 0
    invalid: int = 0
    unchecked: int = 0
    skipped: int = 0
    codes: Counter[str] = field(default_factory=Counter)
    findings: list[Finding] = field(default_factory=list, repr=False)
    problems: tuple[str, ...] = ()

    @property
    def errors(self) -> int:
        """How many findings are errors."""
        return sum(count for code, count in self.codes.items() if SEVERITIES[code] == "error")

    @property
    def warnings(self) -> int:
        """How many findings are warnings."""
        return self.codes.total() - self.errors

    @property
    def ok(self) -> bool:
        """Whether everything was read, and no record has an error."""
        return not self.errors and not self.problems

    def merged(self, later: "Report", max_findings: int | None = None) -> "Report":
        """The report on this one's files and then on those of `later`."""
        return Report(
            self.records + later.records,
            self.invalid + later.invalid,
            self.unchecked + later.unchecked,
            self.skipped + later.skipped,
            self.codes + later.codes,
            (self.findings + later.findings)[:max_findings] if later.findings else self.findings,
            self.problems + later.problems,
        )
