"""From a record of any kind to its transcript."""

from collections.abc import Sequence

from onrecord._archive import Extracted
from onrecord._errors import RecordError
from onrecord._transcript.findings import Findings
from onrecord._transcript.view import Passage, Transcript


def transcribe(
    record: Extracted, tools: Sequence[str] | None = None, *, only_witnesses: bool = False
) -> Transcript:
    """The transcript of a record, with each of its findings in it once."""
    findings = Findings(record)
    try:
        transcript = _of_its_kind(record, findings, tools, only_witnesses=only_witnesses)
    except RecordError as error:
        # One record must not cost the rest of the archive.
        findings = Findings(record)
        why = Passage("gap", "Not shown", str(error), remark=True)
        transcript = Transcript("Unreadable record", [why])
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


def _of_its_kind(
    record: Extracted, findings: Findings, tools: Sequence[str] | None, *, only_witnesses: bool
) -> Transcript:
    text = record.text
    # Each kind imports its own models, which takes longer than showing a record does.
    match record.kind:
        case "testimony":
            from onrecord._transcript.council import transcribe_testimony

            return transcribe_testimony(text, findings)
        case "decision":
            from onrecord._transcript.council import transcribe_decision

            return transcribe_decision(text, findings, only_witnesses=only_witnesses)
        case "conversation":
            from onrecord._transcript.recall import transcribe_conversation

            return transcribe_conversation(text, findings, tools)
        case "redacted":
            return Transcript("Redacted record", [])
        case "chain":
            why = Passage("fact", "Skipped", "It is for `onrecord verify` to check", remark=True)
            return Transcript("Part of a signed log", [why])
        case "skipped":
            why = Passage("fact", "Skipped", "It is neither a decision nor a test", remark=True)
            return Transcript("Log entry", [why])
        case _:
            return Transcript("Unreadable record", [])
