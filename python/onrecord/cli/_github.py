"""Findings as the workflow commands that GitHub Actions turns into annotations.

The runner takes `##[` anywhere in a line for the start of a command, unless the line is a command
already. So recorded text and file names are printed only within one, and on one line.
"""

import json
import os
import sys

from onrecord._archive import STDIN
from onrecord._report import Finding
from onrecord._terminal import inert


def print_findings(items: str) -> None:
    """Print an annotation for each finding in a stretch of the JSON report's array."""
    findings = (Finding(**item) for item in json.loads(f"[{items.removeprefix(',')}]"))
    sys.stdout.write("".join(f"{_finding_annotation(finding)}\n" for finding in findings))


def problem_annotation(problem: str) -> str:
    """The annotation for a reason why a job could not be done whole."""
    return f"::error title=onrecord::{_escaped(problem)}"


def _finding_annotation(finding: Finding) -> str:
    place = ""
    if finding.file and finding.file != STDIN:
        file = _escaped(os.path.normpath(finding.file).replace(os.sep, "/"))
        place = f"file={file.replace(':', '%3A').replace(',', '%2C')},line={finding.fault_line},"
    # The log shows only the message, so that names the place again.
    return f"::{finding.severity} {place}title={finding.code}::{_escaped(str(finding))}"


def _escaped(text: str) -> str:
    return inert(text).replace("%", "%25")
