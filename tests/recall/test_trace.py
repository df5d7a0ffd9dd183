import copy
import json
import pickle
from collections import deque
from collections.abc import Mapping
from dataclasses import FrozenInstanceError, asdict, astuple, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onrecord import kip
from onrecord._errors import RecordError, UncalledToolWarning
from onrecord.recall import (
    MemoryCitation,
    RecallMeta,
    RecallTrace,
    ToolTrace,
    citations_from_json,
    extract_memory_citations,
    read_conversation,
)
from reference import recall as reference
from reference import recall_checks
from reference import recall_corpus as corpus
from tests.recall.builders import (
    assistant,
    call,
    carried,
    cited,
    concept,
    entry,
    envelope,
    output,
    reply,
    text,
    tool,
    trace_of,
)


def pairs(messages):
    return [(found.args, found.output) for found in trace_of(messages).tools]


@pytest.mark.parametrize("shape", corpus.SHAPES)
def test_every_shape_gives_the_same_trace(shape):
    exchange = corpus.Memory(seed=3, style="cjk").exchange()
    steps = [step for steps in exchange.rounds for step in steps]
    messages = corpus.messages(exchange, shape)
    trace = trace_of(messages)
    expected = reference.citations([step.output for step in steps])
    assert list(map(astuple, extract_memory_citations(trace))) == list(map(astuple, expected))
    assert [(found.call_id, found.args, found.output) for found in trace.tools] == steps
    assert RecallTrace.from_messages({"messages": messages}) == trace
    for held in (iter(messages), deque(messages), dict(enumerate(messages)).values()):
        assert RecallTrace.from_messages(held) == trace


def test_an_id_that_is_reused_goes_to_the_newest_call():
    first, second = assistant(call("0", args=1)), assistant(call("0", args=2))
    assert pairs([first, tool(output("a", "0")), second, tool(output("b", "0"))]) == [
        (1, "a"),
        (2, "b"),
    ]
    assert pairs([first, second, tool(output("b", "0"))]) == [(1, None), (2, "b")]


def test_parallel_results_come_in_any_order():
    calls = assistant(call("x", args=1), call("y", args=2))
    results = tool(output("b", "y", name="renamed"), output("a", "x"))
    assert pairs([calls, results]) == [(1, "a"), (2, "b")]


@pytest.mark.parametrize("no_id", [None, ""])
def test_parallel_calls_without_ids_keep_their_order(no_id):
    calls = assistant(call(no_id, args=1), call(no_id, "other", 2), call(no_id, args=3))
    assert pairs([calls, tool(output("a", no_id), output("c", no_id))]) == [
        (1, "a"),
        (2, None),
        (3, "c"),
    ]


def test_a_result_without_a_call_is_an_entry():
    messages = [{"role": "tool", "tool_call_id": "z", "content": "7"}, assistant(call("z"))]
    assert trace_of(messages).tools == (ToolTrace("", None, "z", 7), ToolTrace("kip", None, "z"))


def test_a_null_output_is_an_output():
    trace = trace_of([assistant(call("a"), call("b")), tool(output(None, "a"))])
    assert [found.answered for found in trace.tools] == [True, False]
    assert trace.to_json() == (
        '{"tools":[{"name":"kip","args":null,"call_id":"a","output":null},'
        '{"name":"kip","args":null,"call_id":"b"}]}'
    )
    assert RecallTrace.from_json(trace.to_json()) == trace


@pytest.mark.parametrize("by_id", [True, False])
def test_many_open_calls(by_id):
    numbers = range(40_000)
    calls = [call(str(n) if by_id else None, args=n) for n in numbers]
    results = [output(n, str(n) if by_id else None) for n in numbers]
    messages = [assistant(*calls), tool(*(results[::-1] if by_id else results))]
    assert [found.output for found in RecallTrace.from_messages(messages).tools] == list(numbers)


parts = st.tuples(st.booleans(), st.sampled_from([None, "a", "b"]), st.sampled_from(["f", "g"]))


@given(st.lists(st.lists(parts, max_size=6), max_size=8))
def test_pairing_is_that_of_the_reference(plan):
    numbers = iter(range(100))
    messages = [
        assistant(
            *(
                call(id, name, next(numbers)) if is_call else output(next(numbers), id, name)
                for is_call, id, name in message
            )
        )
        for message in plan
    ]
    expected = [
        (event.value, event.partner and event.partner.value)
        if event.kind == "call"
        else (None, event.value)
        for event in recall_checks.events({"messages": messages})
        if event.kind == "call" or not event.partner
    ]
    assert pairs(messages) == expected


def test_a_running_result_is_not_final():
    messages = carried("working", status="running")
    assert not trace_of(messages).tools[0].answered
    assert pairs(messages + carried("[1]")[1:]) == [({}, [1])]


@pytest.mark.parametrize("mark", [{"is_error": True}, {"status": "failed"}])
def test_errors_are_not_cited(mark):
    messages = carried(json.dumps(reply(concept())), **mark)
    assert trace_of(messages).tools[0].is_error is True
    assert cited(messages) == []


def test_the_succeeded_entries_of_a_partial_envelope_count_though_it_is_an_error():
    partial = envelope(entry([concept(1)]), entry([concept(2)], "failed"), status="partial")
    assert cited([assistant(call()), tool(output(partial, isError=True))]) == ["C-1"]
    assert cited(carried([text(partial), text(concept(3))], is_error=True)) == ["C-1"]


def test_arguments_and_prose_are_not_cited():
    assert cited([assistant(text(reply(concept())), call(args=reply(concept())))]) == []


def test_only_the_named_tools_count():
    messages = [
        assistant(call("a", "web"), call("b", "kip")),
        tool(output(concept(1), "a", "kip"), output([concept(2), concept(10)], "b")),
    ]
    assert cited(messages) == ["C-1", "C-2", "C-10"]
    assert cited(messages, tools=["kip"]) == cited(messages, tools="kip") == ["C-2", "C-10"]
    assert cited(messages, tools=[]) == []
    with pytest.warns(UncalledToolWarning, match="'kipp'") as caught:
        assert extract_memory_citations(trace_of(messages), tools="kipp") == []
    assert caught[0].filename == __file__
    assert trace_of(messages).entity_ids(tools={"kip"}) == ["C-10", "C-2"]


def test_arguments_that_are_not_json_stay_text():
    item = {"type": "function_call", "call_id": "a", "name": "kip", "arguments": '{"cut'}
    assert pairs([item]) == [('{"cut', None)]


def test_parts_of_unknown_types_may_hold_anything():
    strange = {"type": "hologram", "name": 1, "id": [], "content": {"text": 2}}
    assert trace_of([assistant(strange), strange | {"content": None}]) == RecallTrace()


@pytest.mark.parametrize(
    ("messages", "path"),
    [
        (7, ""),
        ({"conversations": [{"from": "human", "value": "Hi"}]}, ""),
        ({"messages": {}}, "/messages"),
        ([[]], "/0"),
        ([{"content": "who says?"}], "/0"),
        ([{"role": "user", "content": 7}], "/0/content"),
        ([assistant({"type": "text"})], "/0/content/0"),
        ([assistant({"type": "text", "text": 7})], "/0/content/0/text"),
        ([assistant(call(name=7))], "/0/content/0/name"),
        ([tool(output(1), output(2, name=7))], "/0/content/1/name"),
        ([tool(output(1, name=7))], "/0/content/0/name"),
        ([{"role": "assistant", "tool_calls": [{"id": "a"}]}], "/0/tool_calls/0"),
    ],
)
def test_a_wrong_shape_is_an_error_with_its_path(messages, path):
    for form in (messages, json.dumps(messages)):
        with pytest.raises(RecordError) as caught:
            RecallTrace.from_messages(form)
        assert (caught.value.code, caught.value.path) == ("schema", path)


def test_a_cyclic_output_is_an_error():
    cyclic = []
    cyclic.append(cyclic)
    trace = RecallTrace.from_messages([tool(output(cyclic))])
    for use in (extract_memory_citations, RecallTrace.to_json):
        with pytest.raises(RecordError, match="cyclic"):
            use(trace)


def test_a_cyclic_part_is_an_error():
    cited = {"citationsContent": {}}
    cited["citationsContent"]["content"] = [cited]
    with pytest.raises(RecordError):
        RecallTrace.from_messages([assistant(cited)])


class Eventful(Mapping):
    """An empty mapping that runs `action` when it is read."""

    def __init__(self, action):
        self.action = action

    def __iter__(self):
        self.action()
        return iter(())

    def __getitem__(self, key):
        raise KeyError(key)

    def __len__(self):
        return 0


@pytest.mark.parametrize("error", [KeyboardInterrupt, MemoryError])
@pytest.mark.parametrize(
    "read",
    [
        lambda value: RecallTrace.from_messages({"history": [value]}),
        lambda value: read_conversation(carried(value)),
        lambda value: citations_from_json({"astray": value}),
        kip.single_read_result,
        kip.first_integer,
    ],
)
def test_an_interruption_comes_back_as_it_was_raised(read, error):
    def interrupt():
        raise error

    with pytest.raises(error):
        read(Eventful(interrupt))


def test_a_dict_that_grows_while_it_is_read_is_an_error():
    growing = {}
    growing |= {"result": Eventful(lambda: growing.update(more=1)), "status": "succeeded"}
    with pytest.raises(RecordError, match="changed size"):
        citations_from_json(growing)


@pytest.mark.parametrize(
    "twin", [copy.copy, copy.deepcopy, replace, lambda model: pickle.loads(pickle.dumps(model))]
)
def test_an_output_that_is_not_yet_decoded_is_a_field_like_any_other(twin):
    (found,) = trace_of(carried(json.dumps([concept()]))).tools
    other = twin(found)
    assert RecallTrace([other]).entity_ids() == ["C-1"]
    assert asdict(other) == asdict(ToolTrace("kip", {}, "t1", [concept()]))
    assert found.output is found.output
    assert not hasattr(found, "outputs")
    with pytest.raises(FrozenInstanceError):
        found.output = None


def test_citations_follow_an_output_that_was_changed():
    trace = trace_of(carried(json.dumps([concept(1)])))
    trace.tools[0].output.append(concept(2))
    assert trace.entity_ids() == ["C-1", "C-2"]


@pytest.mark.parametrize(
    ("model", "saved"),
    [
        (RecallTrace(), "{}"),
        (ToolTrace("kip", [], is_error=False), '{"name":"kip","args":[],"is_error":false}'),
        (MemoryCitation("A-1", confidence=0.5), '{"entity":"A-1","confidence":0.5}'),
        (RecallMeta(found=False), '{"found":false}'),
    ],
)
def test_json_round_trip(model, saved):
    assert model.to_json() == saved
    assert (
        type(model).from_json(saved) == type(model).from_json(model.to_json(pretty=True)) == model
    )


@pytest.mark.parametrize(
    ("model", "saved", "path"),
    [
        (RecallTrace, "[]", ""),
        (RecallTrace, '{"messages":[]}', ""),
        (RecallTrace, '{"result":{"messages":[]}}', ""),
        (RecallTrace, '{"tools":1}', "/tools"),
        (RecallTrace, '{"tools":[{"args":1}]}', "/tools/0"),
        (RecallTrace, '{"tools":[{"name":"a","is_error":0}]}', "/tools/0/is_error"),
        (RecallMeta, '{"uncertainty":true}', "/uncertainty"),
    ],
)
def test_wrong_json_is_an_error_with_its_path(model, saved, path):
    with pytest.raises(RecordError) as caught:
        model.from_json(saved)
    assert caught.value.path == path


@pytest.mark.parametrize(
    "response",
    [
        {"result": {"roots": []}},
        {"result": {}},
        {"result": {"role": "assistant", "content": [text("Sampled.")]}},
        {"result": {"action": "accept", "content": {"sure": True}}},
        {"error": {"code": -32601, "message": "Method not found"}},
    ],
)
def test_a_request_of_the_server_may_have_the_id_of_an_open_call(response):
    ask, other, answer, result = (
        {"jsonrpc": "2.0", "id": 1} | members
        for members in (
            {"method": "tools/call", "params": {"name": "kip", "arguments": {}}},
            {"method": "roots/list"},
            response,
            {"result": {"content": [text([7])]}},
        )
    )
    assert pairs([ask, other, answer, result]) == [({}, [7])]
    assert pairs([ask, other, result, answer]) == [({}, [7])]
    assert pairs([other, answer, ask, result]) == [({}, [7])]
    failure = {"jsonrpc": "2.0", "id": 1, "error": {"code": -32602}}
    assert trace_of([other, ask, failure]).tools[0].is_error is True
