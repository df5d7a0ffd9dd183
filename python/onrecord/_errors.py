"""The exceptions that onrecord raises, and its warnings."""

from typing import Any


class OnrecordError(Exception):
    """The base of every exception that onrecord raises."""


class BatchError(OnrecordError, ValueError):
    """A batch, or the parts of one, could not be read or written.

    `line` counts from 1, and is None when no one line is at fault.
    """

    def __init__(self, cause: str, code: str = "batch-malformed", line: int | None = None) -> None:
        super().__init__(cause, code, line)
        self.cause = cause
        self.code = code
        self.line = line

    def __str__(self) -> str:
        return self.cause if self.line is None else f"line {self.line}: {self.cause}"


class RecordError(OnrecordError, ValueError):
    """A record could not be read or written.

    `code` is the finding code, and `path` a JSON pointer to the value at fault.
    """

    def __init__(self, cause: str, code: str = "schema", path: str = "") -> None:
        super().__init__(cause, code, path)
        self.cause = cause
        self.code = code
        self.path = path

    def __str__(self) -> str:
        return f"{self.cause} ({self.path})" if self.path else self.cause


class ArchiveError(OnrecordError):
    """Files could not be read whole, or held no records.

    `args` has each problem, and `report` what was made of all that could be read.
    """

    def __init__(self, *problems: str, report: Any = None) -> None:
        super().__init__(*problems)
        self.report = report

    def __str__(self) -> str:
        more = len(self.args) - 1
        return f"{self.args[0]} (and {more} more)" if more > 0 else super().__str__()


class KipError(OnrecordError):
    """A KIP read was refused, failed, or gave a reply that cannot be interpreted.

    `code` and `hint` are the server's, when it gave them.
    """

    def __init__(self, cause: str, code: str | None = None, hint: str | None = None) -> None:
        super().__init__(cause, code, hint)
        self.cause = cause
        self.code = code
        self.hint = hint

    def __str__(self) -> str:
        text = f"{self.code}: {self.cause}" if self.code else self.cause
        return f"{text} ({self.hint})" if self.hint else text


class ExaminationError(OnrecordError):
    """An examination cannot go on until its operator puts something right."""


class MissingExtraError(OnrecordError, ImportError):
    """A feature needs packages that the base install leaves out."""


class IncompleteTableWarning(UserWarning):
    """A table may lack rows or values, since a part of the archive is redacted or was not read."""


class UncalledToolWarning(UserWarning):
    """No call has a name that was given as `tools`, so the name may be mistyped."""
