"""From a record of any kind to its transcript."""

from collections.abc import Sequence
from typing import NamedTuple

from onrecord._report import Finding
from onrecord._transcript.council import transcribe_decision, transcribe_testimony
from onrecord._transcript.findings import Findings
from onrecord._transcript.view import Passage, Transcript


class Extracted(NamedTuple):
    """A record as the core hands it over: with its first findings, and the counts of them all."""

    file: str
    line: int
    kind: str
    text: bytes
    findings: list[Finding]
    errors: int
    warnings: int
    standing: str | None


def transcribe(record: Extracted, tools: Sequence[str] | None = None) -> Transcript:
    """The transcript of a record, with each of its findings in it once."""
    findings, text = Findings(record.findings, record.errors, record.warnings), record.text
    match record.kind:
        case "testimony":
            transcript = transcribe_testimony(text, findings)
        case "decision":
            transcript = transcribe_decision(text, findings)
        case "conversation":
            from onrecord._transcript.recall import transcribe_conversation

            transcript = transcribe_conversation(text, findings, tools)
        case "redacted":
            transcript = Transcript("Redacted record", [])
        case "chain":
            why = Passage("fact", "Skipped", "It is for `onrecord verify` to check", remark=True)
            transcript = Transcript("Part of a signed log", [why])
        case "skipped":
            why = Passage("fact", "Skipped", "It is neither a decision nor a test", remark=True)
            transcript = Transcript("Log entry", [why])
        case _:
            transcript = Transcript("Unreadable record", [])
    place = Passage("fact", "File", f"{record.file}:{record.line}", remark=True)
    standing = [Passage("fact", "Standing", record.standing)] if record.standing else []
    summary = [*transcript.summary, *standing, place, *findings.summary()]
    return transcript._replace(summary=sorted(summary, key=lambda passage: passage.tone == "aside"))
