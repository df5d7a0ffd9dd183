"""Small invented elements, replies and messages."""

import json

import onrecord
from onrecord.recall import RecallTrace, extract_memory_citations
from reference.recall_corpus import Exchange, Step, messages


def concept(number=1, **members):
    return {"id": f"C-{number}", "schema_ref": "kip://general@1/Person", "name": "Ines"} | members


def assertion(number=1, **members):
    return {"id": f"A-{number}", "asserted_by": {"id": "C-90"}, "confidence": 0.9} | members


def belief(proposition="P-5", support=("A-6",), opposition=()):
    return {
        "status": "accepted",
        "proposition_id": proposition,
        "support": {"assertion_ids": list(support)},
        "opposition": {"assertion_ids": list(opposition)},
    }


def entry(result, status="succeeded"):
    return {"status": status, "result": result}


def reply(*rows):
    return envelope(entry(list(rows)))


def envelope(*entries, status="succeeded"):
    return {"kip": "2.0", "status": status, "results": list(entries)}


def call(call_id=None, name="kip", args=None):
    return {"type": "ToolCall", "name": name, "args": args, "callId": call_id}


def output(value, call_id=None, name="kip", **members):
    return {"type": "ToolOutput", "name": name, "output": value, "callId": call_id} | members


def assistant(*parts):
    return {"role": "assistant", "content": list(parts)}


def tool(*parts):
    return {"role": "tool", "content": list(parts)}


def carried(content, **members):
    """One Anthropic call, and its result with this content."""
    use = {"type": "tool_use", "id": "t1", "name": "kip", "input": {}}
    result = {"type": "tool_result", "tool_use_id": "t1", "content": content} | members
    return [assistant(use), {"role": "user", "content": [result]}]


def text(value):
    return {"type": "text", "text": value if isinstance(value, str) else json.dumps(value)}


def footer(**members):
    return f"\n<memory_meta>{json.dumps(members)}</memory_meta>"


def conversation(outputs, answer, shape="anda", question="Where does she live?"):
    steps = [Step(f"c{number}", {}, value) for number, value in enumerate(outputs)]
    return {"messages": messages(Exchange(question, [steps] if steps else [], answer), shape)}


def findings(record, **options):
    return [(found.code, found.path) for found in onrecord.check(json.dumps(record), **options)]


def codes(record, **options):
    return [code for code, _ in findings(record, **options)]


def user(*parts):
    return {"role": "user", "content": list(parts)}


def reordered(value):
    """The same value with the keys of every object in reverse."""
    if isinstance(value, dict):
        return {key: reordered(value[key]) for key in reversed(value)}
    return [reordered(item) for item in value] if isinstance(value, list) else value


def forms(value):
    return [value, json.dumps(value), reordered(value), json.dumps(reordered(value), indent=1)]


def trace_of(messages):
    """The trace of `messages`, which must be the same as values and as text, in any key order."""
    first, *others = [RecallTrace.from_messages(form) for form in forms(messages)]
    ids = [trace.unread_outputs() or trace.entity_ids() for trace in (first, *others)]
    assert others == [first] * len(others)
    assert ids == [ids[0]] * len(ids)
    return RecallTrace.from_messages(json.dumps(messages))


def cited(messages, **options):
    return [found.entity for found in extract_memory_citations(trace_of(messages), **options)]
