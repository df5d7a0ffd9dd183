"""Elements that stand where no rule looks."""

import json
from datetime import date

import pytest

import onrecord
from onrecord.recall import UnreadOutputWarning, citations_from_json, extract_memory_citations
from tests.recall.builders import (
    belief,
    carried,
    concept,
    conversation,
    entry,
    envelope,
    footer,
    reply,
    text,
    trace_of,
)

ELEMENT = {"id": "C-1", "_system": {}}
DUMPED = json.dumps(reply(ELEMENT))
ASTRAY, AS_TEXT = "under a key", "as text"


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        ({"data": [ELEMENT]}, ASTRAY),
        ([{"row": ELEMENT}], ASTRAY),
        ({"results": [ELEMENT]}, ASTRAY),
        ({"data": reply(ELEMENT)}, ASTRAY),
        ({"data": {"hits": [{"id": "C-1", "element": ELEMENT}]}}, ASTRAY),
        ({"data": [belief("C-1", support=())]}, ASTRAY),
        (reply(ELEMENT) | {"kip": "2.1"}, ASTRAY),
        ({"status": "ok", "result": [ELEMENT]}, ASTRAY),
        ({"output": json.dumps([ELEMENT])}, AS_TEXT),
        ({"jsonrpc": "2.0", "id": 1, "result": {"content": [text(DUMPED)]}}, AS_TEXT),
        ([{"type": "document", "source": {"type": "text", "data": DUMPED}}], AS_TEXT),
    ],
)
def test_they_are_reported_with_the_reason(value, reason):
    for content in (value, json.dumps(value)):
        with pytest.warns(UnreadOutputWarning, match=f"holds C-1 {reason}"):
            assert extract_memory_citations(trace_of(carried(content))) == []
        assert trace_of(carried(content, is_error=True)).unread_outputs() == []
    (finding,) = onrecord.check(conversation([value], "See C-1." + footer(found=True)))
    assert finding.code == "output-not-json"
    assert reason in finding.message


@pytest.mark.parametrize(
    "value",
    [
        {"error": "Busy", "rows": [ELEMENT]},
        {"isError": True, "rows": [ELEMENT]},
        *(entry([ELEMENT], status) for status in ("failed", "skipped", "rolled_back")),
        envelope(entry([ELEMENT]), status="failed"),
        reply() | {"diagnostics": ELEMENT},
        {"hits": [{"id": "C-2", "element": ELEMENT}]},
        {"id": "C-2", "element": ELEMENT},
        {"id": "E-1", "_system": {}, "about": ELEMENT},
        {"id": "C-1", "note": "Take the A-1 north."},
    ],
)
def test_what_is_refused_on_purpose_is_not_reported(value):
    for content in (value, {"data": value}):
        assert trace_of(carried(content)).unread_outputs() == []


def test_values_that_no_rule_reads_may_be_anything():
    cyclic = {}
    cyclic["left"] = cyclic["right"] = cyclic
    assert citations_from_json(cyclic) == []
    with pytest.warns(UnreadOutputWarning, match="C-1"):
        assert citations_from_json({"on": date.min, "data": concept()}) == []
