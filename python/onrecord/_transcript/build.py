"""From a record of any kind to its transcript."""

from collections.abc import Sequence

from onrecord._report import Finding
from onrecord._transcript.council import transcribe_decision, transcribe_testimony
from onrecord._transcript.findings import Findings
from onrecord._transcript.gaps import decoded
from onrecord._transcript.view import Entry, Transcript


def transcribe(
    place: str,
    kind: str,
    text: str,
    found: Sequence[Finding],
    tools: Sequence[str] | None = None,
) -> Transcript:
    """The transcript of what the core extracted at `place`, with each finding in it once."""
    findings = Findings(found)
    match _meant_kind(text, found) if kind == "unreadable" else kind:
        case "testimony":
            transcript = transcribe_testimony(text, findings)
        case "decision":
            transcript = transcribe_decision(text, findings)
        case "conversation":
            from onrecord._transcript.recall import transcribe_conversation

            transcript = transcribe_conversation(text, findings, tools)
        case "redacted":
            transcript = Transcript("Redacted record", [])
        case "skipped":
            why = Entry("fact", "Skipped", "It is neither a decision nor a test", remark=True)
            transcript = Transcript("Log entry", [why])
        case _:
            transcript = Transcript("Unreadable record", [])
    summary = [*transcript.summary, Entry("fact", "File", place, remark=True), *findings.summary()]
    return transcript._replace(summary=sorted(summary, key=lambda entry: entry.tone == "aside"))


def _meant_kind(text: str, found: Sequence[Finding]) -> str | None:
    """What a record with a wrong field was meant to be, if it can be shown in part."""
    match decoded(text) if found[0].code == "schema" else None:
        case {"witness": _, "record": _}:
            return "testimony"
        case {"rounds": _}:
            return "decision"
        case {"witness": _} | {"record": _}:
            return "testimony"
    return None
