"""Give each target's corpus its first inputs: small, invented, and of every kind."""

import json
from datetime import timedelta
from pathlib import Path
from random import Random

from reference.log import Log
from reference.log_corpus import note, random_log

FUZZ = Path(__file__).parent
FOOTER = 'It is Tuesday.\n<memory_meta>{"found": true, "uncertainty": 0.1}</memory_meta>'
FIND = 'FIND(?b) WHERE { ?c {name: "Ada"} NOT { ?b BELIEF (?c, "likes", :x) } } LIMIT 5 // why'
RESULT = json.dumps({"kip": "2.0", "status": "succeeded", "results": [{"result": [{"id": "C-1"}]}]})
CALL = {"name": "execute_kip_readonly", "arguments": json.dumps({"command": FIND})}
CHATS = [
    [
        {"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": CALL}]},
        {"role": "tool", "tool_call_id": "1", "content": RESULT},
        {"role": "assistant", "content": f"See C-1 and C-2. {FOOTER}"},
    ],
    [
        {
            "role": "assistant",
            "content": [{"type": "tool_use", "id": "1", "name": "k", "input": {}}],
        },
        {
            "role": "user",
            "content": [{"type": "tool_result", "tool_use_id": "1", "content": RESULT}],
        },
        {"role": "assistant", "content": [{"type": "text", "text": FOOTER}]},
    ],
    [
        {"type": "function_call", "call_id": "1", **CALL},
        {"type": "function_call_output", "call_id": "1", "output": RESULT},
        {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": "C-1"}],
        },
    ],
    [
        {"role": "assistant", "content": [{"type": "ToolCall", "name": "k", "args": {}}]},
        {"role": "tool", "content": [{"type": "ToolOutput", "name": "k", "output": {"id": "C-1"}}]},
    ],
]


def cases(name):
    lines = (FUZZ.parent / "tests" / "data" / f"{name}.jsonl").read_bytes().splitlines()
    return [json.loads(line) for line in lines]


def compact(value):
    return json.dumps(value, separators=(",", ":"))


def shrunk(value):
    """`value` without the prose and the votes that no check reads."""
    match value:
        case dict():
            return {key: [] if key == "responses" else shrunk(item) for key, item in value.items()}
        case list():
            return [shrunk(item) for item in value]
        case str() if value.startswith("{"):
            return compact(shrunk(json.loads(value)))
        case str() if value.startswith("## "):
            lines = (line.partition(". ") for line in value.split("\n"))
            return "\n".join(start + dot + shrunk(rest) for start, dot, rest in lines)
        case str() if value.count(" ") > 3:
            return value[:4]
    return value


def archives():
    records = [shrunk(case["record"]) for case in cases("records")]
    yield from map(compact, [*records, *CHATS, *({"messages": chat} for chat in CHATS)])
    tiny = {"witness": {"id": "a", "name": "é"}, "record": []}
    mixed = [tiny, {"data": {"inner": tiny}}, {"result": [tiny]}, {"entry_type": "x", "data": 1}]
    for write in (compact, lambda value: json.dumps(value, indent=1)):
        yield write(mixed)
        for end in ("", "\n", "\r\n", "\njunk\n"):
            yield "\ufeff" + "".join(write(record) + end for record in [*mixed, CHATS[3]])


def chains():
    """Logs whose links the target signs itself, which it does all at one time."""
    for seed in range(200):
        log = Log()
        log.now, log.pace = log.now.replace(microsecond=0), timedelta(0)
        random_log(Random(seed), log=log)
        unsigned = [
            {key: link[key] for key in ("id", "entry_type", "texts") if key in link}
            | {"data": log.stored[link["id"]], "signer": signer.name}
            for link, signer in zip(log.links, log.signers, strict=True)
        ]
        yield compact(unsigned if seed % 10 else log.links)


STRINGS = [json.dumps(text)[1:] for text in (RESULT, FOOTER * 3, "記録 🙂\\" * 20)]

SEEDS = {
    "archive": archives(),
    "batch": (case["text"] for case in cases("parse") + cases("render")),
    "canonical": [json.dumps(note()), json.dumps(note(), ensure_ascii=False, indent=1), RESULT],
    "chain": chains(),
    "footer": [FOOTER, FOOTER.replace("true", "1") + "\nMore.", "<memory_meta></memory_meta>"],
    "kip": [FIND, 'SEARCH CONCEPT "a" LIMIT 3', "LIST TYPES CURSOR :c", "DESCRIBE PRIMER"],
    "measure": STRINGS,
    "unescape": STRINGS,
    "parts": ("|".join(case["parts"]) for case in cases("split")),
    "payload": [RESULT, f"<think>{{'a': 1}}</think>```json\n{RESULT}\n```", "{x} {'a': {}} {}"],
}

for target, texts in SEEDS.items():
    corpus = FUZZ / "corpus" / target
    corpus.mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(texts):
        (corpus / f"seed-{number}").write_bytes(text.encode())
