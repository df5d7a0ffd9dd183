"""The checks on conversations in plain Python: the oracle of the differential test.

It follows the manual's words and takes no care over time. It reads well-formed requests only,
whose outputs are KIP 2.0 responses or plain text.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from reference.recall import NO_ERROR, split_footer

Findings = list[tuple[str, str]]

_NAMED_ID = re.compile(r"(?<!\w)(?<!\w-)[CPA]-[0-9]+(?!\w)(?!-\w)", re.ASCII)
_ID_KEY = re.compile(r"(?:^|[_.-])(?i:ids?)$|[a-z0-9]I[dD][sS]?$")
_SPEAKERS = {"model": "assistant", "ai": "assistant", "human": "user"}


@dataclass(eq=False)
class Event:
    """Something `said`, an `image`, a `call` or a `result`."""

    kind: str
    value: Any
    id: str | None = None
    name: str | None = None
    is_error: bool = False
    is_broken: bool = False
    interrupted_by: tuple[str, ...] = ()
    speaker: str = ""
    turn: int = 0
    path: str = ""
    partner: Event | None = None


def _decoded(text: Any) -> Any:
    try:
        return json.loads(text) if isinstance(text, str) else text
    except ValueError:
        return text


def _call(id: str | None, name: str, arguments: Any, *interrupted_by: str) -> Event:
    value = _decoded(arguments)
    is_broken = isinstance(arguments, str) and value is arguments and arguments != ""
    return Event("call", value, id or None, name, False, is_broken, interrupted_by)


def _result(id: str | None, name: str | None, output: Any, is_error: Any) -> Event:
    if isinstance(output, dict) and "structuredContent" in output:
        output, is_error = output["structuredContent"], is_error or output["isError"]
    return Event("result", _decoded(output), id or None, name, bool(is_error))


def _part(part: dict[str, Any]) -> Event:
    match part:
        case {"text": text}:
            return Event("said", text)
        case {"type": "image"} | {"inlineData": _} | {"image": _}:
            return Event("image", None)
        case {"type": "ToolCall"}:
            return Event("call", part["args"], part["callId"] or None, part["name"])
        case {"type": "ToolOutput"}:
            failed = part.get("isError", False)
            return Event("result", part["output"], part["callId"] or None, part["name"], failed)
        case {"type": "tool_use"}:
            return _call(part["id"], part["name"], part["input"], "user", "system")
        case {"type": "tool_result"}:
            return _result(part["tool_use_id"], None, part["content"], part.get("is_error"))
        case {"type": "function_call"}:
            return _call(part["call_id"], part["name"], part["arguments"])
        case {"type": "function_call_output"}:
            return _result(part["call_id"], None, part["output"], False)
        case {"functionCall": call}:
            return _call(call.get("id"), call["name"], call["args"])
        case {"functionResponse": {"response": response} as result}:
            output = response.get("output", response)
            failed = response.get("error") not in NO_ERROR
            return _result(result.get("id"), result["name"], output, failed)
        case {"toolUse": call}:
            return _call(call["toolUseId"], call["name"], call["input"])
        case {"toolResult": {"content": [block]} as result}:
            output = block["text"] if "text" in block else block["json"]
            return _result(result["toolUseId"], None, output, result["status"] == "error")
    raise ValueError(f"the reference does not read {part}")


def _message(message: dict[str, Any]) -> Iterator[tuple[str, Event]]:
    """The events of a message, each after its path within it."""
    if "tool_call_id" in message:
        failed = message.get("status") == "error"
        yield "", _result(message["tool_call_id"], message.get("name"), message["content"], failed)
    elif "content" not in message and "parts" not in message:
        yield "", _part(message)
    elif isinstance(message.get("content"), str):
        yield "", Event("said", message["content"])
    else:
        key = "parts" if "parts" in message else "content"
        yield from ((f"/{key}/{at}", _part(part)) for at, part in enumerate(message[key] or ()))
    for at, call in enumerate(message.get("tool_calls", ())):
        if function := call.get("function"):
            anyone = "user", "system", "assistant"
            event = _call(call["id"], function["name"], function["arguments"], *anyone)
        else:
            event = _call(call["id"], call["name"], call["args"])
        yield f"/tool_calls/{at}", event


def events(request: dict[str, Any]) -> list[Event]:
    """All that happened in a request, in order, with calls and results paired."""
    key = next(key for key in ("messages", "input", "contents") if key in request)
    found: list[Event] = []
    for number, message in enumerate(request[key]):
        role = message.get("role") or message["type"]
        is_parallel = role == "function_call" and found and found[-1].kind == "call"
        turn = found[-1].turn if is_parallel else number
        for path, event in _message(message):
            event.speaker, event.turn = _SPEAKERS.get(role, role), turn
            event.path = f"/{key}/{number}{path}"
            if event.kind == "result":
                _pair(event, [call for call in found if call.kind == "call" and not call.partner])
            found.append(event)
    return found


def _pair(result: Event, open_calls: list[Event]) -> None:
    by_name = [call for call in open_calls if call.name == result.name]
    if result.id:
        by_id = [call for call in open_calls if call.id == result.id]
        without_id = [call for call in by_name if not call.id]
        fitting = [call for call in by_id if call in by_name] or by_id or without_id
    elif result.name:
        fitting = by_name
    else:
        fitting = open_calls if len(open_calls) == 1 else []
    if fitting:
        result.partner = max(fitting, key=lambda call: call.turn)
        result.partner.partner = result


def check(request: dict[str, Any]) -> Findings:
    """The code and path of each finding, in no particular order."""
    happened = events(request)
    found = [("recall-failed", "/status")] * (request.get("status") == "failed")
    if not happened:
        found.append(("record-empty", ""))
    return found + list(_check_calls(happened)) + list(_check_answer(happened))


def _check_calls(happened: list[Event]) -> Iterator[tuple[str, str]]:
    passed = set()
    for at, event in enumerate(happened):
        before = happened[:at]
        later = [other for other in happened if other.turn > event.turn]
        if event.kind == "result" and not event.partner:
            yield "output-unpaired", event.path
        if event.kind != "call":
            continue
        siblings = [call for call in before if call.kind == "call" and call.turn == event.turn]
        if event.id and any(call.id == event.id for call in siblings):
            yield "duplicate-call", event.path
        if event.is_broken:
            yield "arguments-not-json", event.path
        if event.partner:
            between = happened[at : happened.index(event.partner)]
            said = [other for other in between if other.kind != "result" and other in later]
            if any(other.speaker in event.interrupted_by for other in said):
                yield "output-late", event.partner.path
        elif any(e.kind in ("said", "image") or (e.kind == "result" and e.partner) for e in later):
            yield "call-unanswered", event.path
        if any(other.kind == "image" for other in before):
            continue
        given = json.dumps([[e.id, e.value] for e in before if _is_given(e)]).lower()
        for id in map(str.lower, _ids(event.value, is_id=False)):
            if id not in given and _bare(id) not in _bare(given) and id not in passed:
                yield "id-not-seen", event.path
            passed.add(id)


def _bare(text: str) -> str:
    return re.sub(r"\\+(?:[nrt]|u....)|[^a-z0-9]", "", text)


def _is_given(event: Event) -> bool:
    return event.kind == "result" or (event.kind == "said" and event.speaker != "assistant")


def _ids(value: Any, is_id: bool) -> Iterator[str]:
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _ids(member, bool(_ID_KEY.search(key)))
    elif isinstance(value, list):
        for item in value:
            yield from _ids(item, is_id)
    elif is_id and isinstance(value, str) and re.fullmatch(r"(?=.*[0-9])\S{4,}", value):
        yield value


def _is_envelope(value: Any) -> bool:
    return isinstance(value, dict) and "kip" in value


def _rows(result: Event) -> list[Any]:
    """The rows and hits of what succeeded, less the beliefs that nothing stands behind."""
    if result.is_error or not _is_envelope(result.value) or result.value["status"] != "succeeded":
        return []
    results = [entry["result"] for entry in result.value["results"]]
    rows = [row for one in results for row in (one["hits"] if isinstance(one, dict) else one)]
    return [row for row in rows if not isinstance(row, dict) or row.get("status") != "insufficient"]


def _found_something(result: Event) -> bool:
    if isinstance(result.value, str):
        return not result.is_error and bool(_NAMED_ID.search(result.value))
    arguments = result.partner.value if result.partner else None
    command = arguments.get("command", "") if isinstance(arguments, dict) else ""
    is_value = command.startswith("FIND(?")
    has_row = any(is_value or row != 0 for row in _rows(result))
    return has_row and not command.startswith(("LIST", "DESCRIBE"))


def _check_answer(happened: list[Event]) -> Iterator[tuple[str, str]]:
    results = [event for event in happened if event.kind == "result"]
    own = [
        event
        for event in happened
        if event.kind in ("call", "result") or event.speaker == "assistant"
    ]
    last = own[-1] if own and own[-1].kind == "said" else None
    answer, report = split_footer(last.value) if last else ("", None)
    has_footer = last is not None and "<memory_meta>" in last.value
    uses_kip = has_footer or any(_is_envelope(result.value) for result in results)
    prose = [result for result in results if isinstance(result.value, str) and not result.is_error]
    for result in prose:
        if uses_kip and _NAMED_ID.search(result.value):
            yield "output-not-json", result.path
    if last is None:
        return
    if has_footer and report is None:
        yield "footer-malformed", last.path
    if report and report[0] and not any(map(_found_something, results)):
        yield "found-without-retrieval", last.path
    said = [event.value for event in happened if event.kind == "said" and _is_given(event)]
    seen = json.dumps([said, [result.value for result in prose], list(map(_rows, results))])
    unseen = set(_NAMED_ID.findall(answer)) - set(_NAMED_ID.findall(seen))
    yield from [("cited-not-retrieved", last.path)] * (len(unseen) if uses_kip else 0)
