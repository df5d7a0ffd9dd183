"""A recall conversation: what the agent said, and beside it what its tools returned."""

from collections.abc import Sequence

from onrecord._core import encode_json
from onrecord._transcript.findings import Findings
from onrecord._transcript.view import Group, Passage, Section, Transcript
from onrecord.recall import (
    AssertionState,
    MemoryCitation,
    RecallMeta,
    ToolTrace,
    read_conversation,
    truncate_chars,
)

_OUTPUT_CHARS = 500
_CALL_CODES = (
    "call-unanswered",
    "output-unpaired",
    "output-late",
    "duplicate-call",
    "arguments-not-json",
    "id-not-seen",
)


def transcribe_conversation(
    text: bytes, findings: Findings, tools: Sequence[str] | None
) -> Transcript:
    """The transcript of a recall conversation. Only `tools`, if given, count as memory."""
    conversation = read_conversation(text, tools=tools)
    said = (
        []
        if conversation.question is None
        else [Passage("question", "Question", conversation.question)]
    )
    if conversation.failed_reason is not None:
        said.append(Passage("gap", "Failed", conversation.failed_reason or "No reason was given"))
    said += [
        *findings.take("recall-failed"),
        Passage("gap", "No answer", "The conversation ends before one", remark=True)
        if conversation.answer is None
        else Passage("answer", "Answer", conversation.answer),
        *findings.take("cited-not-retrieved"),
        Passage("fact", "Self-report", _self_report(conversation.meta), remark=True),
        *findings.take("footer-malformed", "found-without-retrieval"),
    ]
    calls = [_call(number, call) for number, call in enumerate(conversation.trace.tools, 1)]
    if faulty := findings.take(*_CALL_CODES):
        calls.append(faulty)
    cited = [
        _citation(citation, conversation.assertions.get(citation.entity))
        for citation in conversation.citations
    ]
    cited += findings.take("output-not-json")
    sections = [
        Section("Answer", [said]),
        Section("Tool calls", calls or [[Passage("fact", "Calls", "none", remark=True)]]),
        Section("Citations", [cited or [Passage("fact", "Retrieved", "nothing", remark=True)]]),
    ]
    named = [] if conversation.id is None else [Passage("fact", "Id", conversation.id)]
    return Transcript("Recall conversation", named, sections)


def _self_report(meta: RecallMeta | None) -> str:
    if meta is None:
        return "none"
    claims = [] if meta.found is None else ["found" if meta.found else "not found"]
    if meta.uncertainty is not None:
        claims.append(f"uncertainty {meta.uncertainty:g}")
    return ", ".join(claims) or "empty"


def _call(number: int, call: ToolTrace) -> Group:
    passages = [Passage("call", f"Call {number}", call.name or "[no name]", remark=not call.name)]
    if call.args is not None:
        passages.append(Passage("fact", "Arguments", _spelled(call.args)))
    if not call.answered:
        return [*passages, Passage("gap", "No result", "The record holds none", remark=True)]
    output = truncate_chars(_spelled(call.output), _OUTPUT_CHARS)
    result = (
        Passage("gap", "Failed", output) if call.is_error else Passage("aside", "Result", output)
    )
    return [*passages, result]


def _spelled(value: object) -> str:
    return value if isinstance(value, str) else encode_json(value)


def _citation(citation: MemoryCitation, state: AssertionState | None) -> Passage:
    details = {
        "stance": state and state.stance,
        "lifecycle": state and state.lifecycle,
        "confidence": citation.confidence,
        "asserted by": citation.source,
        "created": citation.created_at,
    }
    named = " · ".join(filter(None, (citation.entity, citation.type, citation.name)))
    told = ", ".join(f"{name} {value}" for name, value in details.items() if value is not None)
    kind = {"C": "Concept", "P": "Proposition", "A": "Assertion"}[citation.entity[0]]
    return Passage("memory", kind, f"{named}\n{told}" if told else named)
