"""The SDKs' own objects give the trace that their JSON gives."""

import json

import pytest
from anthropic.types import Message
from anthropic.types.beta import BetaMCPToolResultBlock, BetaMCPToolUseBlock
from mcp import types as mcp
from openai.types import responses
from openai.types.chat import ChatCompletionMessage
from openai.types.responses.response_output_item import McpCall

from onrecord.recall import RecallTrace, ToolTrace
from tests.recall.builders import assistant, carried, concept, reply, text, trace_of

REPLY = reply(concept())
DUMPED = json.dumps(REPLY)
ARGS = {"command": "FIND"}
EXPECTED = ToolTrace("kip", ARGS, "t1", REPLY)


def tools_of(messages):
    trace = RecallTrace.from_messages(messages)
    ids = trace.entity_ids()
    for by_alias in (False, True):

        def dump(model, by_alias=by_alias):
            return model.model_dump(mode="json", by_alias=by_alias)

        saved = trace_of(json.loads(json.dumps(messages, default=dump)))
        assert (saved.entity_ids(), saved) == (ids, trace)
    return trace.tools


def test_anthropic_message():
    blocks = [
        {"type": "thinking", "thinking": "Look it up.", "signature": "c2ln"},
        {"type": "text", "text": "One moment."},
        {"type": "tool_use", "id": "t1", "name": "kip", "input": ARGS},
    ]
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = Message(
        id="m", model="m", role="assistant", type="message", usage=usage, content=blocks
    )
    result = carried(DUMPED)[1]
    assert tools_of([message, result]) == (EXPECTED,)
    assert tools_of([assistant(*message.content), result]) == (EXPECTED,)


def test_anthropic_mcp_blocks():
    use = BetaMCPToolUseBlock(type="mcp_tool_use", id="t1", name="kip", input=ARGS, server_name="s")
    common = {"type": "mcp_tool_result", "tool_use_id": "t1", "is_error": False}
    running = BetaMCPToolResultBlock(**common, content="", status="running")
    done = BetaMCPToolResultBlock(**common, content=[text(REPLY)])
    assert tools_of([assistant(use, running, done)]) == (
        ToolTrace("kip", ARGS, "t1", REPLY, False),
    )


def test_openai_chat_message():
    calls = [
        {
            "id": "t1",
            "type": "function",
            "function": {"name": "kip", "arguments": json.dumps(ARGS)},
        },
        {"id": "t2", "type": "custom", "custom": {"name": "raw", "input": "FIND"}},
    ]
    message = ChatCompletionMessage(role="assistant", tool_calls=calls)
    result = {"role": "tool", "tool_call_id": "t1", "content": DUMPED}
    assert tools_of([message, result]) == (EXPECTED, ToolTrace("raw", "FIND", "t2"))


def test_openai_chat_function_call():
    message = ChatCompletionMessage(
        role="assistant", function_call={"name": "kip", "arguments": "1"}
    )
    result = {"role": "function", "name": "kip", "content": DUMPED}
    assert tools_of([message, result]) == (ToolTrace("kip", 1, None, REPLY),)


def test_openai_responses_items():
    said = {"type": "output_text", "text": "Porto.", "annotations": []}
    items = [
        responses.ResponseReasoningItem(type="reasoning", id="r", summary=[]),
        responses.ResponseFunctionToolCall(
            type="function_call", id="fc", call_id="t1", name="kip", arguments=json.dumps(ARGS)
        ),
        responses.ResponseFunctionToolCallOutputItem(
            type="function_call_output", id="fo", call_id="t1", output=DUMPED, status="completed"
        ),
        responses.ResponseOutputMessage(
            type="message", id="m", role="assistant", status="completed", content=[said]
        ),
    ]
    assert tools_of(items) == (EXPECTED,)


def test_openai_mcp_call():
    common = {"type": "mcp_call", "id": "t1", "name": "kip", "server_label": "s"}
    common["arguments"] = json.dumps(ARGS)
    assert tools_of([McpCall(**common, output=DUMPED)]) == (EXPECTED,)
    assert tools_of([McpCall(**common, status="calling")]) == (ToolTrace("kip", ARGS, "t1"),)
    failed = McpCall.model_construct(**common, error="timed out")
    assert RecallTrace.from_messages([failed]).tools == (
        ToolTrace("kip", ARGS, "t1", "timed out", True),
    )


@pytest.mark.parametrize(
    "result",
    [
        mcp.CallToolResult(content=[], structured_content=REPLY),
        mcp.CallToolResult(content=[mcp.TextContent(type="text", text=DUMPED)]),
        mcp.CallToolResult(content=[text(REPLY)], is_error=True),
    ],
)
def test_mcp_result(result):
    expected = (REPLY, result.is_error)
    for messages in (carried(result), carried(result.model_dump_json()), [result]):
        (found,) = tools_of(messages)
        assert (found.output, found.is_error) == expected
    assert tools_of(carried(result.content))[0].output == (REPLY if result.content else [])


def test_mcp_sampling_messages():
    use = mcp.ToolUseContent(type="tool_use", id="t1", name="kip", input=ARGS)
    result = mcp.ToolResultContent(type="tool_result", tool_use_id="t1", structured_content=REPLY)
    messages = [
        mcp.SamplingMessage(role="assistant", content=use),
        mcp.SamplingMessage(role="user", content=[result]),
    ]
    assert tools_of(messages) == (EXPECTED,)


def test_mcp_requests_and_responses():
    def request(id, method, **params):
        return mcp.JSONRPCRequest(jsonrpc="2.0", id=id, method=method, params=params)

    messages = [
        request(1, "tools/list"),
        mcp.JSONRPCResponse(jsonrpc="2.0", id=1, result={"tools": []}),
        request(2, "tools/call", name="kip", arguments=ARGS),
        request(3, "tools/call", name="gone"),
        mcp.JSONRPCResponse(jsonrpc="2.0", id=2, result={"content": [text(REPLY)]}),
        mcp.JSONRPCError(jsonrpc="2.0", id=3, error={"code": -32602, "message": "no such tool"}),
    ]
    found, failed = RecallTrace.from_messages(messages).tools
    assert found == ToolTrace("kip", ARGS, "2", REPLY)
    assert (failed.name, failed.is_error) == ("gone", True)
    assert json.loads(failed.to_json())["output"]["message"] == "no such tool"
