"""Outputs in strings, text blocks and MCP results, and outputs that cannot be read."""

import json
import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from onrecord import UncalledToolWarning, check
from onrecord.recall import (
    RecallTrace,
    UnreadOutputWarning,
    extract_memory_citations,
    read_conversation,
)
from tests.recall.builders import (
    assistant,
    call,
    carried,
    cited,
    codes,
    concept,
    footer,
    output,
    reply,
    text,
    tool,
    trace_of,
)

REPLY = reply(concept())
DUMPED = json.dumps(REPLY)
IMAGE = {"type": "image", "source": {"data": "AAAA"}}


@pytest.mark.parametrize(
    "content",
    [
        DUMPED,
        REPLY,
        text(REPLY),
        [text(REPLY)],
        [IMAGE, text(REPLY)],
        [IMAGE | {"bytes": 3}, text(REPLY) | {"id": "lc_1", "cache_control": {}, "other": None}],
        {"content": [text(REPLY)], "isError": False, "elapsed": 1},
        [{"type": "input_text", "text": DUMPED}],
        [{"type": "resource", "resource": {"uri": "kip://reply", "text": DUMPED}}],
        {"content": [text(REPLY)]},
        {"content": [text(REPLY)], "structuredContent": None, "isError": False},
        {"content": [], "structuredContent": REPLY},
        {"content": [text(concept(2))], "structured_content": REPLY},
        {"content": [text(REPLY)], "structuredContent": {"result": DUMPED}},
        json.dumps({"content": [text("Done.")], "structuredContent": REPLY}),
        json.dumps({"content": [text(REPLY)], "isError": False}),
    ],
)
def test_the_outer_carrier_is_decoded(content):
    chat = {"role": "tool", "tool_call_id": "t1", "content": content}
    item = {"type": "function_call_output", "call_id": "t1", "output": content}
    for messages in (carried(content), [chat], [item]):
        assert trace_of(messages).tools[0].output == REPLY
        assert cited(messages) == ["C-1"]


def test_each_text_block_is_parsed_alone():
    messages = carried([text("Found C-1:"), text(concept(1)), text(concept(2)), concept(3)])
    assert trace_of(messages).tools[0].output == ["Found C-1:", *map(concept, (1, 2, 3))]
    assert cited(messages) == ["C-1", "C-2", "C-3"]


def test_data_needs_no_carrier():
    rows = [concept(1, type="Person"), concept(2, content=[text("a note")])]
    for content in (rows, rows[1]):
        messages = [{"role": "tool", "content": content}]
        assert trace_of(messages).tools[0].output == content
        assert cited(messages)[-1] == "C-2"


@pytest.mark.parametrize(
    "data",
    [
        [{"type": "file", "name": "a.txt", "id": "K1LN7"}, {"type": "dir", "name": "src"}],
        {"type": "resource", "id": "K1LN7"},
        text("Hi.") | {"message_id": "K1LN7"},
        text("Hi.") | {"id": "K1LN7"},
        {"content": [text("Hi.")], "page_id": "K1LN7"},
    ],
)
def test_data_that_looks_like_a_carrier_stays_whole(data):
    for content in (data, json.dumps(data)):
        assert trace_of(carried(content)).tools[0].output == data
        for id, expected in [("K1LN7", []), ("K1LN8", ["id-not-seen"])]:
            assert codes([*carried(content), assistant(call(args={"id": id}))]) == expected


def test_an_image_with_keys_of_its_own_stays_whole_and_may_have_shown_any_id():
    image = [{"type": "image", "url": "/a.png", "width": 9}]
    assert trace_of(carried(image)).tools[0].output == image
    assert codes([*carried(image), assistant(call(args={"id": "K1LN8"}))]) == []


@pytest.mark.parametrize("key", ["isError", "is_error"])
def test_an_mcp_error_is_an_error(key):
    result = {"content": [text(REPLY)], key: True}
    for content in (result, json.dumps(result)):
        assert trace_of(carried(content, is_error=False)).tools[0].is_error is True
        assert cited(carried(content)) == []


@pytest.mark.parametrize(
    "messages",
    [
        carried(repr(REPLY)),
        carried(DUMPED[:-9]),
        carried(json.dumps(DUMPED)),
        carried(f"```json\n{DUMPED}\n```"),
        carried(json.dumps(reply(concept(score=float("nan"))))),
        carried("[" * 200 + DUMPED + "]" * 200),
        carried([text(DUMPED[:90]), text(DUMPED[90:])]),
        carried([text({"note": "see below"}), text(repr(REPLY))]),
        carried([{"type": "search_result", "content": [text(REPLY)]}]),
        carried(json.dumps([text(REPLY)])),
        carried(json.dumps(text(REPLY))),
        carried({"content": [], "structuredContent": {"result": DUMPED}}),
        [tool(output(DUMPED))],
        [tool(output({"content": [text(REPLY)]}))],
        [tool(output({"content": [], "structuredContent": REPLY}))],
    ],
)
def test_an_output_that_cannot_be_read_is_reported(messages):
    trace = trace_of(messages)
    for use in (extract_memory_citations, RecallTrace.entity_ids):
        with pytest.warns(UnreadOutputWarning, match=r"tools\[0\]\) holds C-1") as caught:
            assert use(trace) == []
        assert caught[0].filename == __file__
    assert trace.unread_outputs() == list(trace.tools)
    with pytest.warns(UncalledToolWarning, match="'another'"):
        assert trace.unread_outputs(tools=["another"]) == []


@pytest.mark.parametrize(
    "messages",
    [
        carried("Nothing matched."),
        carried("No such concept: C-1", is_error=True),
        carried(json.dumps(reply("C-1", "a note on C-2"))),
        carried(json.dumps({"content": "Take the A-1 north."})),
    ],
)
def test_other_text_is_not_reported(messages):
    assert trace_of(messages).unread_outputs() == []
    assert cited(messages) == []


FRAGMENTS = ["C-7", "-C-7", "_C-7_", "C", "7", "-", "_", " ", "\n", "\t", "—", "Found", "1" * 1000]


def spelled(record, escaped):
    """The JSON of `record`, with each of the characters that are `escaped` as `\\uXXXX`."""
    return re.sub(
        r'"(?:[^"\\]|\\.)*"',
        lambda string: '"{}"'.format(
            "".join(
                f"\\u{ord(c):04x}" if c in escaped else json.dumps(c)[1:-1]
                for c in json.loads(string[0])
            )
        ),
        json.dumps(record),
    )


@given(st.lists(st.sampled_from(FRAGMENTS)).map("".join), st.sets(st.sampled_from("C-7_\n")))
@example("Found:\n_C-7_", set())
@example("Found C-7", {"-"})
@example("1" * 1000 + "\n", set())
def test_a_text_is_read_alike_in_each_carrier_and_spelling(prose, escaped):
    answer = assistant(text("It is C-7." + footer(found=True)))

    def read(record):
        conversation = read_conversation(record)
        return conversation.trace.tools[0].output, len(conversation.unread)

    # Two blocks are unescaped before they are searched, and so are Python's own values.
    unescaped = {"messages": [*carried([IMAGE, text(prose)]), answer]}
    expected = read(unescaped)
    for content in (prose, [text(prose)]):
        record = {"messages": [*carried(content), answer]}
        assert read(record) == read(spelled(record, escaped)) == expected
        found = [finding.code for finding in check(spelled(record, escaped))]
        assert found == codes(record)
        assert ("output-not-json" in found) == bool(expected[1])


def test_an_id_in_data_counts_however_it_is_spelled():
    record = {"messages": [*carried({"note": "See C-7."}), assistant(text("C-7" + footer()))]}
    assert [found.code for found in check(spelled(record, "C-7"))] == codes(record)
