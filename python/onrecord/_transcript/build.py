"""From a record of any kind to its transcript."""

from collections.abc import Sequence
from typing import NamedTuple

from onrecord._report import Finding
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
    # Only if an earlier record starts on the same line.
    column: int | None
    id: str | None
    # These two are what its download says, and are not signed.
    created_at: str | None
    standing: str | None


def transcribe(
    record: Extracted, tools: Sequence[str] | None = None, *, only_witnesses: bool = False
) -> Transcript:
    """The transcript of a record, with each of its findings in it once."""
    findings, text = Findings(record.findings, record.errors, record.warnings), record.text
    # Each kind imports its own models, which takes longer than showing a record does.
    match record.kind:
        case "testimony":
            from onrecord._transcript.council import transcribe_testimony

            transcript = transcribe_testimony(text, findings)
        case "decision":
            from onrecord._transcript.council import transcribe_decision

            transcript = transcribe_decision(text, findings, only_witnesses=only_witnesses)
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
    # What is no longer in force says so first, and in the contents, before any outcome is read.
    is_in_force = record.standing in (None, "in_force")
    titles = [passage for passage in transcript.summary if passage.tone == "title"]
    facts = [passage for passage in transcript.summary if passage.tone != "title"]
    if record.created_at:
        facts.insert(0, Passage("fact", "Date", record.created_at))
    if record.standing:
        standing = record.standing.replace("_", " ")
        facts.insert(0, Passage("fact" if is_in_force else "gap", "Standing", standing))
    place = ":".join(str(step) for step in (record.file, record.line, record.column) if step)
    facts += [Passage("fact", "File", place, remark=True), *findings.summary()]
    return transcript._replace(
        summary=titles + sorted(facts, key=lambda passage: passage.tone == "aside"),
        id=record.id,
        title=transcript.title if is_in_force else f"({record.standing}) {transcript.title or ''}",
        findings=findings.total(),
    )
