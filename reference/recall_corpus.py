"""Invented recall conversations, with replies shaped like those of the 0.14 KIP engine.

`python -m reference.recall_corpus FILE [--conversations N] [--shape SHAPE]` writes an archive.
"""

import argparse
import json
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from random import Random
from typing import Any, NamedTuple
from uuid import UUID

from reference.prose import Prose, Style

Json = dict[str, Any]

TOOL = "execute_kip_readonly"
_SPACE = "kip:space:default"
_NAMES = ["Ines", "Porto", "Zoë", "Harbour survey", "Tuesday stand-up", "京都", "Sourdough"]
_TYPES = ["Person", "Place", "Event", "Experience", "Topic"]
_PREDICATES = ["lives_in", "works_at", "prefers", "attended"]


class Step(NamedTuple):
    """One call and its result, before they are given a shape."""

    call_id: str
    args: Any
    output: Any


class Exchange(NamedTuple):
    """A question, rounds of parallel calls, and the answer."""

    question: str
    rounds: list[list[Step]]
    answer: str


def dumps(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def carried(output: object) -> str:
    """An output as the string that most APIs want."""
    return output if isinstance(output, str) else dumps(output)


def envelope(result: object) -> Json:
    entry = {"status": "succeeded", "result": result, "context": {"space_id": _SPACE}}
    execution = {"mode": "independent", "on_error": "stop"}
    return {"kip": "2.0", "status": "succeeded", "execution": execution, "results": [entry]}


def anda(steps: list[Step]) -> list[Json]:
    calls = [{"type": "ToolCall", "name": TOOL, "args": s.args, "callId": s.call_id} for s in steps]
    outputs = [
        {"type": "ToolOutput", "name": TOOL, "output": s.output, "callId": s.call_id} for s in steps
    ]
    return [{"role": "assistant", "content": calls}, {"role": "tool", "content": outputs}]


def anthropic(steps: list[Step]) -> list[Json]:
    calls = [{"type": "tool_use", "id": s.call_id, "name": TOOL, "input": s.args} for s in steps]
    results = [
        {"type": "tool_result", "tool_use_id": s.call_id, "content": carried(s.output)}
        for s in steps
    ]
    return [{"role": "assistant", "content": calls}, {"role": "user", "content": results}]


def chat(steps: list[Step]) -> list[Json]:
    calls = [
        {
            "id": s.call_id,
            "type": "function",
            "function": {"name": TOOL, "arguments": dumps(s.args)},
        }
        for s in steps
    ]
    results = [
        {"role": "tool", "tool_call_id": s.call_id, "content": carried(s.output)} for s in steps
    ]
    return [{"role": "assistant", "content": None, "tool_calls": calls}, *results]


def responses(steps: list[Step]) -> list[Json]:
    calls = [
        {"type": "function_call", "call_id": s.call_id, "name": TOOL, "arguments": dumps(s.args)}
        for s in steps
    ]
    results = [
        {"type": "function_call_output", "call_id": s.call_id, "output": carried(s.output)}
        for s in steps
    ]
    return calls + results


def mcp(steps: list[Step]) -> list[Json]:
    asked, answered = anthropic(steps)
    for step, result in zip(steps, answered["content"], strict=True):
        summary = [{"type": "text", "text": "The query succeeded."}]
        result["content"] = {"content": summary, "structuredContent": step.output, "isError": False}
    return [asked, answered]


def gemini(steps: list[Step]) -> list[Json]:
    calls = [{"functionCall": {"id": s.call_id, "name": TOOL, "args": s.args}} for s in steps]
    results = [
        {"functionResponse": {"id": s.call_id, "name": TOOL, "response": {"output": s.output}}}
        for s in steps
    ]
    return [{"role": "model", "parts": calls}, {"role": "user", "parts": results}]


def bedrock(steps: list[Step]) -> list[Json]:
    def result(step: Step) -> Json:
        block = {"text" if isinstance(step.output, str) else "json": step.output}
        return {"toolResult": {"toolUseId": step.call_id, "content": [block], "status": "success"}}

    calls = [{"toolUse": {"toolUseId": s.call_id, "name": TOOL, "input": s.args}} for s in steps]
    results = [result(step) for step in steps]
    return [{"role": "assistant", "content": calls}, {"role": "user", "content": results}]


def langchain(steps: list[Step]) -> list[Json]:
    calls = [{"name": TOOL, "args": s.args, "id": s.call_id, "type": "tool_call"} for s in steps]
    results = [
        {"type": "tool", "content": carried(s.output), "name": TOOL, "tool_call_id": s.call_id}
        for s in steps
    ]
    return [{"type": "ai", "content": [], "tool_calls": calls}, *results]


SHAPES: dict[str, Callable[[list[Step]], list[Json]]] = {
    shape.__name__: shape
    for shape in (anda, anthropic, chat, responses, mcp, gemini, bedrock, langchain)
}
LOGS = {"claude-code": "anthropic", "codex": "responses", "message-a-line": "chat"}
"""Each form of log, and the shape of the messages in it."""


def said(role: str, text: str, shape: str) -> Json:
    """A message of the `user` or the `assistant` that holds only text."""
    match shape:
        case "anda":
            return {"role": role, "content": [{"type": "Text", "text": text}]}
        case "gemini":
            return {"role": "user" if role == "user" else "model", "parts": [{"text": text}]}
        case "bedrock":
            return {"role": role, "content": [{"text": text}]}
        case "langchain":
            return {"type": "human" if role == "user" else "ai", "content": text}
    return {"role": role, "content": text}


def messages(exchange: Exchange, shape: str) -> list[Json]:
    tool_use = [message for steps in exchange.rounds for message in SHAPES[shape](steps)]
    asked, answered = exchange.question, exchange.answer
    return [said("user", asked, shape), *tool_use, said("assistant", answered, shape)]


def request(listed: list[Json], shape: str) -> Json:
    """The body that holds the messages `listed`, as the shape's own API has it."""
    return {{"responses": "input", "gemini": "contents"}.get(shape, "messages"): listed}


def log_lines(listed: Iterable[Json], form: str) -> Iterator[Json]:
    """The lines of a log, one for each message."""
    parent = None
    for number, message in enumerate(listed):
        time, uuid = "2026-03-01T09:00:00.000Z", str(UUID(int=number, version=4))
        if form == "claude-code":
            place = {"parentUuid": parent, "isSidechain": False, "cwd": "/srv/kiln"}
            place |= {"sessionId": str(UUID(int=0)), "version": "2.0.0", "type": message["role"]}
            yield place | {"message": message, "uuid": uuid, "timestamp": time}
        elif form == "codex":
            yield {"timestamp": time, "type": "response_item", "payload": message}
        else:
            yield message
        parent = uuid


class Memory:
    """Draws replies and exchanges over a space of `size` elements of each kind."""

    def __init__(self, seed: int, style: Style = "english", size: int = 5000) -> None:
        self._random = Random(seed)
        self._prose = Prose(self._random, style)
        self._size = size

    def search(self, hits: int) -> Json:
        concepts = [self._concept() for _ in range(hits)]
        found = [
            {
                "element": concept,
                "id": concept["id"],
                "kind": "concept",
                "retrieval": {"mode": "keyword", "score": (score := self._random.random())},
                "score": score,
                "snippet": concept["name"],
            }
            for concept in concepts
        ]
        context = {"index_seq": 412, "mode": "keyword", "score_semantics": "bm25"}
        return envelope({"exhaustive": True, "hits": found, "search_context": context})

    def find(self, rows: int) -> Json:
        return envelope([self._claim() for _ in range(rows)])

    def belief(self) -> Json:
        def side(count: int) -> Json:
            ids = [self._id("A") for _ in range(count)]
            return {"assertion_ids": ids, "root_groups": [], "score": 0.9 if count else 0.0}

        row = {
            "basis": {"policy": {"id": "kip:policy:baseline"}, "space_id": _SPACE},
            "opposition": side(0),
            "proposition_id": self._id("P"),
            "status": "accepted",
            "support": side(2),
        }
        return envelope([row])

    def exchange(self, rounds: int = 2) -> Exchange:
        random = self._random

        def step(command: str, output: Json) -> Step:
            return Step(f"call_{random.getrandbits(64):x}", {"command": command}, output)

        steps = [
            [
                step('SEARCH CONCEPT "Porto"', self.search(random.randint(2, 8))),
                step("FIND(?p, ?a) WHERE { … }", self.find(random.randint(1, 4))),
            ]
            for _ in range(rounds)
        ]
        steps.append([step("FIND(?b) WHERE { ?b BELIEF (id: :p) }", self.belief())])
        cited = steps[0][0].output["results"][0]["result"]["hits"][0]["id"]
        report = dumps({"found": random.random() < 0.9, "uncertainty": random.randint(0, 16) / 16})
        answer = f"{self._prose.text(600)} ({cited})\n<memory_meta>{report}</memory_meta>"
        return Exchange(self._prose.text(200), steps, answer)

    def _id(self, tag: str) -> str:
        return f"{tag}-{self._random.randint(1, self._size)}"

    def _element(self, kind: str, **members: object) -> Json:
        sequence = self._random.randint(1, 400)
        time = f"2026-03-{sequence % 28 + 1:02}T09:{sequence % 60:02}:16.536Z"
        system = {
            "created_at": time,
            "created_tx": f"{_SPACE}#{sequence}",
            "origin": {"channel": "engine", "principal_id": "kip:principal:system"},
            "plane_versions": {"attributes": 1, "retention": 0, "structural": 0},
            "space_seq": sequence,
            "state": "active",
            "updated_at": time,
            "updated_tx": f"{_SPACE}#{sequence}",
            "version": 1,
        }
        common = {"_system": system, "governance": {"authority_class": "descriptive"}}
        common |= {"id": self._id(kind[0].upper()), "kind": kind, "space_id": _SPACE}
        return dict(sorted((common | members).items()))

    def _concept(self) -> Json:
        return self._element(
            "concept",
            attributes={"summary": self._prose.text(250)},
            name=self._random.choice(_NAMES),
            schema_ref=f"kip://domains/general@1.0.0/{self._random.choice(_TYPES)}",
        )

    def _claim(self) -> list[Json]:
        proposition = self._element(
            "proposition",
            object={"id": self._id("C")},
            predicate_ref=f"kip://domains/general@1.0.0/{self._random.choice(_PREDICATES)}",
            subject={"id": self._id("C")},
        )
        assertion = self._element(
            "assertion",
            asserted_by={"id": self._id("C")},
            confidence=self._random.randint(1, 10) / 10,
            lifecycle={"status": "active"},
            mode="stated",
            proposition={"id": proposition["id"]},
            stance="support",
        )
        return [proposition, assertion]


class Workshop:
    """Draws the exchanges of an agent without a memory, which looks up orders and reads files."""

    def __init__(self, seed: int) -> None:
        self._random = Random(seed)
        self._prose = Prose(self._random, "english")

    def exchange(self) -> Exchange:
        random, text = self._random, self._prose.text

        def step(args: Json, output: object) -> list[Step]:
            return [Step(f"call_{random.getrandbits(64):x}", args, output)]

        def listing(lines: int) -> str:
            return "\n".join(f"{line:6}\t{text(60)}" for line in range(1, lines + 1))

        customer, order = (f"{kind}_{random.getrandbits(32)}" for kind in ("customer", "order"))
        items = [
            {"item_id": f"{random.getrandbits(32)}", "price": random.randint(1, 9000) / 100}
            | {"name": text(30), "options": {"glaze": "celadon", "size": "large"}}
            for _ in range(random.randint(2, 8))
        ]
        rounds = [
            step({"customer_id": customer}, {"name": text(20), "orders": [order]}),
            step({"order_id": order}, {"status": "pending", "items": items}),
            step({"path": "policies/returns.md"}, listing(random.randint(20, 200))),
            step({"order_id": order, "item_ids": [items[0]["item_id"]]}, "Returned."),
        ]
        return Exchange(f"{text(200)} I am {customer}.", rounds, text(600))


AGENTS = {"memory": Memory, "workshop": Workshop}


def write_archive(
    path: Path, conversations: int, shape: str, seed: int, agent: str = "memory"
) -> None:
    """Writes one conversation a line or, if `shape` is a form of log, all of them as one."""
    drawn, inner = AGENTS[agent](seed), LOGS.get(shape, shape)
    listed = (messages(drawn.exchange(), inner) for _ in range(conversations))
    if shape in LOGS:
        lines = log_lines(chain.from_iterable(listed), shape)
    else:
        lines = ({"_id": number} | request(one, shape) for number, one in enumerate(listed))
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(dumps(line) + "\n" for line in lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m reference.recall_corpus")
    parser.add_argument("file", type=Path)
    parser.add_argument("--conversations", type=int, default=1000)
    parser.add_argument("--shape", choices=[*SHAPES, *LOGS], default="anda")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--agent", choices=AGENTS, default="memory")
    options = parser.parse_args()
    write_archive(options.file, options.conversations, options.shape, options.seed, options.agent)
