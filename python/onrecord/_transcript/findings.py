"""Putting each of a record's findings in one place."""

from collections import defaultdict
from collections.abc import Sequence

from onrecord._report import Finding
from onrecord._transcript.view import Passage


class Findings:
    """Hands out each finding once, so inner parts of a record must ask before outer ones."""

    def __init__(self, findings: Sequence[Finding], errors: int, warnings: int) -> None:
        self._unplaced = dict(enumerate(findings))
        self._severities = {"error": errors, "warning": warnings}
        self._listed = len(findings)
        self._numbers: defaultdict[str, list[int]] = defaultdict(list)
        for number, finding in enumerate(findings):
            self._numbers[finding.code].append(number)
            path = finding.path
            while path:
                self._numbers[path].append(number)
                path = path.rpartition("/")[0]

    def __bool__(self) -> bool:
        return bool(self._unplaced)

    def take(self, *keys: str) -> list[Passage]:
        """The findings that have one of these codes, or are at or under one of these paths."""
        return [
            _passage(self._unplaced.pop(number))
            for key in keys
            for number in self._numbers.pop(key, ())
            if number in self._unplaced
        ]

    def total(self) -> str:
        """How many findings there are, in words. Empty if there are none."""
        return ", ".join(
            f"{count:,} {severity}{'s' if count > 1 else ''}"
            for severity, count in self._severities.items()
            if count
        )

    def summary(self) -> list[Passage]:
        """How many findings there are, and all those that found no better place."""
        text = self.total() or "none"
        if self._listed < sum(self._severities.values()):
            text += f", of which the first {self._listed:,} are shown"
        total = Passage("fact", "Findings", text, remark=True)
        return [total, *map(_passage, self._unplaced.values())]


def _passage(finding: Finding) -> Passage:
    text = f"{finding.code}: {finding.message}"
    text += f" ({finding.path})" if finding.path else ""
    return Passage(finding.severity, finding.severity.title(), text, remark=True)
