"""What validation found."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from onrecord._rules import RULES

COUNTS = ("records", "invalid", "unchecked", "skipped", "ignored", "calls")


@dataclass(frozen=True, slots=True)
class Finding:
    """One thing wrong with a record.

    `line` is where the record starts, and `column` too if an earlier record shares that line.
    `fault_line` is the line on which the faulty value stands, and `path` a JSON pointer to it
    within the record. `id` is the record's, if it has one. `file` is None for a record given to
    `check`.
    """

    file: str | None
    line: int
    path: str
    code: str
    severity: Literal["error", "warning"]
    message: str
    column: int | None = None
    id: str | None = None
    fault_line: int = field(default=1, compare=False)

    def __str__(self) -> str:
        lines = (self.fault_line,) if self.fault_line > self.line else (self.line, self.column)
        place = ":".join(str(part) for part in (self.file, *lines) if part)
        text = f"{place}: {self.severity} {self.code}: {self.message}"
        return f"{text} ({self.path})" if self.path else text


@dataclass(frozen=True, slots=True)
class Report:
    """The outcome of `validate`. Its counts are exact even when `findings` is capped.

    `invalid` counts the records with an error, and `unchecked` those that could not be checked
    whole. `skipped` counts the log entries of other types, `ignored` the files in folders that were
    not read, and `calls` the tool calls in conversations. `codes` counts the findings by code, and
    `suppressed` those that `ignore` or `select` left out. `unconfirmed` counts the ids and claims
    of agents that could not be checked, because they may rest on an image, on earlier turns or on
    something else that the record does not hold.

    `problems` says why any files could not be read whole. `uncalled_tools` are the names given as
    `tools` that no call had. `needs_verify` tells that links or other parts of a signed log were
    skipped, which only `verify` checks. `pointer_matched` tells that some record had something at
    the pointer given as `messages`.
    """

    records: int = 0
    invalid: int = 0
    unchecked: int = 0
    skipped: int = 0
    codes: Counter[str] = field(default_factory=Counter)
    findings: list[Finding] = field(default_factory=list, repr=False)
    problems: tuple[str, ...] = ()
    ignored: int = 0
    calls: int = 0
    uncalled_tools: tuple[str, ...] = ()
    needs_verify: bool = False
    pointer_matched: bool = False
    suppressed: int = 0
    unconfirmed: int = 0

    @property
    def errors(self) -> int:
        """How many findings are errors."""
        return sum(count for code, count in self.codes.items() if RULES[code].severity == "error")

    @property
    def warnings(self) -> int:
        """How many findings are warnings."""
        return self.codes.total() - self.errors

    @property
    def ok(self) -> bool:
        """Whether everything was read, and no record has an error."""
        return not self.errors and not self.problems
