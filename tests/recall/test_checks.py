import json
from pathlib import Path

import pytest

import onrecord
from onrecord.recall import AssertionState, RecallMeta, read_conversation
from reference.recall_corpus import SHAPES, TOOL
from tests.recall.builders import (
    assertion,
    assistant,
    belief,
    call,
    carried,
    codes,
    concept,
    conversation,
    entry,
    envelope,
    findings,
    footer,
    output,
    reply,
    text,
    tool,
    user,
)

FOUND = footer(found=True)
NOTHING_FOUND = ["found-without-retrieval"]
MALFORMED = ["footer-malformed"]
UNBACKED = belief(support=()) | {"status": "insufficient"}
NOT_SEEN = ["cited-not-retrieved"]
FAILED = {"kip": "2.0", "status": "failed", "error": {"message": "no C-7"}, "results": []}
PARTIAL = envelope(entry(["C-1"]), entry(["C-7"], "failed"), status="partial")


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("outputs", "answer", "expected"),
    [
        ([reply(concept())], "She is C-1." + FOUND, []),
        ([], "Porto." + FOUND, NOTHING_FOUND),
        ([reply(), FAILED], "Porto." + FOUND, NOTHING_FOUND),
        ([envelope(entry({"hits": [], "search_context": {}}))], "Porto." + FOUND, NOTHING_FOUND),
        ([[reply(), reply()], "Nothing."], "Porto." + FOUND, NOTHING_FOUND),
        ([reply()], "I don't know." + footer(found=False), []),
        ([reply("Porto")], "Porto." + FOUND, []),
        ([reply(concept(id="E-1"))], "E-7 says so." + FOUND, []),
        ([reply(belief())], "P-5, on A-6." + FOUND, []),
        ([reply(concept())], "C-1, C-7 and C-7 again.", NOT_SEEN),
        ([reply(concept(17))], "C-1, or _C-7_.", NOT_SEEN * 2),
        ([reply(concept())], "記録C-7による", NOT_SEEN),
        ([reply(concept())], "RC-7, C-7b, RX-C-7 and C-7_x are parts.", []),
        ([reply(["C-7", "Porto"])], "C-7.", []),
        ([reply(concept(attributes={"error": 1, "note": "see\nC-7"}))], "C-7.", []),
        ([FAILED], "C-7.", NOT_SEEN),
        ([PARTIAL], "C-1 and C-7.", NOT_SEEN),
        ([{"weather": "fine"}], "Take the A-7.", []),
        ([], "Take the A-7." + footer(), NOT_SEEN),
        ([], "Porto.\n<memory_meta>found</memory_meta>", MALFORMED),
        ([], "Porto." + footer(found="yes"), MALFORMED),
        ([], "Porto." + footer(uncertainty="low"), MALFORMED),
        ([], "Porto." + footer(found=None, uncertainty=7), []),
        ([], 'C-7.\n<Memory-Meta>{"found": true}</Memory-Meta>', MALFORMED + NOT_SEEN),
        ([], 'C-7. <memory_meta>{"found": tr', MALFORMED + NOT_SEEN),
        ([], 'C-7. <memory_meta>{"found": true}</memory meta>', MALFORMED + NOT_SEEN),
        ([], "C-7.\n<memory_meta>", MALFORMED + NOT_SEEN),
        ([], 'C-7. Write <memory_meta>{"found": true}</memory_meta> last.', []),
        ([reply(UNBACKED)], "P-5." + FOUND, NOTHING_FOUND + NOT_SEEN),
        ([reply(belief() | {"status": "insufficient"})], "P-5." + FOUND, []),
        ([reply({"status": "insufficient", "candidate_projections": []})], FOUND, NOTHING_FOUND),
        ([reply(0), reply([0, None]), reply(None)], FOUND, NOTHING_FOUND),
        ([reply([0], [2])], FOUND, []),
        ([reply({"task": "C-7", "status": "failed"})], "C-7." + FOUND, []),
        ([reply(), {"status": "ok", "result": {"ids": ["C-7"]}}], "C-7.", []),
        ([{"id": "C:7", "type": "Person"}], "Ines.", ["output-not-json"]),
        (["Seat C-14 is free"], "Take C-14.", []),
        ([repr(reply(concept()))], "C-1." + FOUND, ["output-not-json"]),
    ],
)
def test_answer_against_outputs(shape, outputs, answer, expected):
    assert codes(conversation(outputs, answer, shape)) == expected


def test_ids_that_a_user_or_the_system_gave_are_seen():
    answer = "No C-7." + footer()
    assert codes(conversation([], answer, question="What is C-7?")) == []
    assert codes(conversation([], answer) | {"system": [text("You are C-7.")]}) == []


def test_ids_in_arguments_thinking_and_errors_are_not_seen():
    messages = [
        assistant({"type": "thinking", "thinking": "C-7"}, text("C-7?"), call(args="C-7")),
        tool(output(PARTIAL | {"results": [entry(["C-1"])]}, isError=True)),
        *carried("no C-7", is_error=True),
        assistant(text("C-1 and C-7.")),
    ]
    (finding,) = onrecord.check(json.dumps(messages))
    assert (finding.code, finding.path) == ("cited-not-retrieved", "/4/content/0")
    assert '"C-7"' in finding.message


def test_another_tools_output_cannot_pose_as_memory():
    record = conversation([reply(concept()), "C-2"], "C-1." + FOUND)
    assert codes(record, tools=[TOOL]) == ["output-not-json"]
    with pytest.warns(onrecord.UncalledToolWarning):
        assert codes(record, tools=["memory"]) == NOTHING_FOUND + NOT_SEEN


ASKED = assistant(call("a"), call("b"))


@pytest.mark.parametrize(
    ("later", "unanswered"),
    [
        ([], []),
        ([tool(output(1, "a"))], [1]),
        ([assistant(call("c"))], []),
        ([assistant(text("Done."))], [0, 1]),
        ([{"role": "user", "content": "Hello?"}], [0, 1]),
        ([assistant(call("c")), tool(output(1, "c"))], [0, 1]),
    ],
)
def test_a_call_is_unanswered_only_if_the_conversation_went_on(later, unanswered):
    expected = [("call-unanswered", f"/messages/0/content/{part}") for part in unanswered]
    assert findings({"messages": [ASKED, *later]}) == expected


def test_a_second_result_for_one_call_is_unpaired():
    messages = [ASKED, tool(output(1, "a"), output(2, "b"), output(3, "b"))]
    assert findings(messages) == [("output-unpaired", "/1/content/2")]


def test_a_wrong_shape_is_an_error():
    assert findings({"messages": [{"role": "user", "content": 7}]}) == [
        ("schema", "/messages/0/content")
    ]


def test_the_examples_are_clean():
    examples = sorted((Path(__file__).parents[2] / "examples").glob("recall*"))
    report = onrecord.validate(*examples)
    assert (report.records, report.findings) == (5, [])


def test_read_conversation():
    retracted = assertion(2, stance="reject", lifecycle={"status": "retracted"})
    record = conversation([reply(concept(), retracted), "{'id': 'C-3'}"], "Porto." + FOUND)
    read = read_conversation(json.dumps(record))
    assert (read.answer, read.meta) == ("Porto.", RecallMeta(True))
    assert [citation.entity for citation in read.citations] == ["C-1", "A-2"]
    assert read.assertions == {"A-2": AssertionState("reject", "retracted")}
    assert read.unread == read.trace.tools[1:] != ()
    other = read_conversation(json.dumps(record), tools=["memory"])
    assert (other.citations, other.assertions, other.unread) == ((), {}, ())
    assert (read.uncalled_tools, other.uncalled_tools) == ((), ("memory",))
    for form in (record, record["messages"], bytearray(json.dumps(record).encode())):
        assert read_conversation(form, tools=TOOL) == read


@pytest.mark.parametrize(
    ("messages", "answer"),
    [
        ([], None),
        ([assistant(text("Looking."), call())], None),
        ([{"role": "assistant", "tool_calls": [{"name": "kip"}], "content": "Looking."}], None),
        ([assistant(text("Looking."), call(), output(1), text("A"), text("B"))], "A\nB"),
        ([user("Why?"), assistant("A"), assistant("B"), user("Thanks.")], "B"),
        ([assistant(call(), output(1), text("A")), user("Thanks.")], "A"),
        ([assistant("How can I help?"), user("I need a kiln.")], None),
    ],
)
def test_the_final_answer_comes_after_the_last_tool(messages, answer):
    assert read_conversation(json.dumps(messages)).answer == answer
