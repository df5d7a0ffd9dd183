"""The case files in tests/data, and ways to change their invented records."""

import copy
import json
from pathlib import Path

import onrecord

ROOT = Path(__file__).parent.parent
MARKER = "[redacted by AMD-2026-0001]"


def read_cases(name):
    lines = (ROOT / "tests" / "data" / f"{name}.jsonl").read_bytes().splitlines()
    return [json.loads(line) for line in lines]


RECORDS = read_cases("records")


def record(what):
    return copy.deepcopy(next(case["record"] for case in RECORDS if case["what"] == what))


def example(name="decision"):
    return json.loads((ROOT / "examples" / f"{name}.json").read_bytes())


def compact(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def pretty(value):
    return json.dumps(value, ensure_ascii=False, indent=2)


def codes(value):
    text = value if isinstance(value, str | bytes) else compact(value)
    return [finding.code for finding in onrecord.check(text)]


def found(value):
    """The code and path of each finding, sorted."""
    return sorted((finding.code, finding.path) for finding in onrecord.check(value))


def paths(value, path=()):
    """The path of every value inside `value`."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*path, key)
            yield from paths(value[key], (*path, key))


def replaced(value, path, new):
    """A copy of `value` with `new` at `path`. An Ellipsis removes what is there."""
    value = parent = copy.deepcopy(value)
    for key in path[:-1]:
        parent = parent[key]
    if new is ...:
        del parent[path[-1]]
    else:
        parent[path[-1]] = new
    return value


def with_testimony(decision, index, path, new):
    """A copy of `decision` with `new` at `path` in an attached testimony."""
    testimony = json.loads(decision["attachments"][index]["content"])
    content = pretty(replaced(testimony, path, new))
    return replaced(decision, ("attachments", index, "content"), content)
