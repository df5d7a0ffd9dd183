"""Invented signed logs: one with every kind of entry, random ones, and damage to them."""

import copy
from collections.abc import Iterator
from contextlib import suppress
from random import Random
from typing import Any

from reference.log import SERIES, Json, Key, Log

UUID = "7d1e8c25-b04a-4e63-a9f7-30c5d2186b4e"
STANDINGS = ["non_precedential", "overruled", "superseded", "reinstated"]
UPDATES: list[Json] = [
    {"kind": "planned", "plan": UUID},
    {"kind": "discharged", "evidence": {"kind": "governance", "id": "GOV-2026-0001"}},
    {"kind": "discharged", "evidence": {"kind": "pull_request", "repo": "a/b", "number": 7}},
    {"kind": "discharged", "evidence": {"kind": "commit", "repo": "a/b", "sha": "0a1b2c3"}},
    {"kind": "discharged", "evidence": {"kind": "deploy", "date": "2026-11-02", "note": "Done."}},
    {"kind": "lapsed"},
    {"kind": "rescheduled"},
    {"kind": "rescheduled", "until": {"when": "next_sitting"}},
    {"kind": "rescheduled", "until": {"when": "sitting", "event": UUID}},
    {"kind": "rescheduled", "until": {"when": "date", "date": "2027-01-31"}},
    {"kind": "rescheduled", "until": {"when": "after_decision", "decision": "GOV-2026-0002"}},
    {"kind": "withdrawn"},
]
_PATHS = ["", "/title", "/copy", "/items", "/items/0", "/items/1/a~1b", "/items/-", "/until/when"]
_ODD_PATHS = ["/items/00", "/items/+1", "/items/9", "/items/-/a", "/new", "/kind", "/", "/title/x"]
_ODD_VALUES = [None, True, 0, 1, 2, -1, 2**64, 1.5, "", "x", "~", [], {}, [1], {"a": 1}]
_WORDS = ["routine", "compromise", "genesis", "revision", "redaction", "planned", *STANDINGS]
_KEYS = ["rationale", "authority", "update", "duplicates", "last_trusted", "texts", "data", "other"]


def note(number: int = 0) -> Json:
    """Small content, with every kind of value and some awkward strings."""
    title = f'Note {number}: "é" \\ / \n \x01 \x7f 日本 😀'
    items = [number, {"a/b": None, "é": True, "Z": -(2**63)}, 2**64 - 1]
    return {"title": title, "copy": title, "items": items, "until": {"when": "next_sitting"}}


def varied_log() -> Log:
    """A sound log with every type of entry, and every effect that an entry can have."""
    log = Log(threshold=2)
    first = log.add(note(1), "policy_change", delay=3600)
    obligation = log.add(note(2), "obligation")
    for entry_type in ("steward_record", "data_set", "anchor", "emergency_action"):
        log.add(note(), entry_type)
    log.amend(first, "overruled", rationale="It no longer holds.", authority="GOV-2026-0002")
    log.amend(first, "reinstated", version=1)
    log.revise(first, [{"op": "remove", "path": "/copy"}], duplicates=[["/copy", "/title"]])
    log.rotate()
    log.redact(first, "/title", "/copy")
    log.revise(first, [{"op": "move", "from": "/items/0", "path": "/items/-"}])
    log.amend(obligation, "planned", update=UPDATES[0])
    last_trusted = len(log.links)
    doubted = log.add(note(3), "steward_veto")
    log.rotate(last_trusted=last_trusted)
    log.amend(doubted, "reattested")
    return log


def random_log(random: Random, mistakes: float = 0.0, log: Log | None = None) -> Log:
    """A short log. With `mistakes`, that share of what its keeper signs is damaged first."""
    log = log or Log(threshold=random.choice([1, 1, 2]))
    log.before_signing = lambda value: random.random() < mistakes and damage(value, random)
    log.add(note())
    for number in range(random.randint(1, 12)):
        # A random patch or redaction may not apply, and then there is nothing to sign.
        with suppress(LookupError, TypeError, ValueError, AttributeError):
            _grow(log, random, number)
    return log


def _grow(log: Log, random: Random, number: int) -> None:
    target = random.choice(random.choice([log.links, log.links[:2], log.links[-2:]]))["id"]
    match random.randrange(12):
        case 0 | 1:
            types = [*SERIES, "obligation", "obligation", "council_decision", "steward_veto"]
            log.now += (log.now - log.now.replace(year=2025)) * random.choice([0, 0, 0, -0.001])
            entry_id = random.choice(["", "", "", "", "", "", target, "REC-2026-0009"])
            log.add(note(number), random.choice(types), entry_id, random.choice([1, 60, 61]))
        case 2:
            kind = random.choice([*STANDINGS, "correction"])
            log.amend(target, kind, random.choice([1, 2]), rationale="Because.")
        case 3 | 4:
            log.amend(target, "reattested")
        case 5:
            update = random.choice(UPDATES)
            log.amend(log.add(note(), "obligation"), update["kind"], update=update)
        case 6:
            log.redact(target, random.choice(["/title", "/items/0"]))
        case 7:
            log.revise(target, [_operation(random) for _ in range(random.randint(1, 2))])
        case 8:
            pair = ["/copy", random.choice(["/title", "/title", "/items", "/none", "title"])]
            log.revise(target, [{"op": "remove", "path": "/copy"}], duplicates=[pair])
        case 9:
            log.rotate(random.choice([None, None, None, random.choice(log.signers), Key("spare")]))
        case _:
            log.rotate(last_trusted=random.randint(1, len(log.links)))


def _operation(random: Random) -> Json:
    path, source = random.choices(_PATHS * 2 + _ODD_PATHS, k=2)
    op = random.choice(["add", "remove", "replace", "move", "copy", "test"])
    value = random.choice([None, 0, "next_sitting", [1], {"a": 1}])
    return {"op": op, "path": path, "from": source, "value": value}


def places(value: Any, path: tuple[Any, ...] = ()) -> Iterator[tuple[Any, Any, tuple[Any, ...]]]:
    """The container, key and path of everything within `value`."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key, (*path, key)
            yield from places(value[key], (*path, key))


def nudged(value: Any) -> Any:
    """Another value that is as like `value` as can be, and so is the hardest to tell from it."""
    match value:
        case bool():
            return not value
        case int():
            return value - 1 if value > 1 else value + 1
        case str() if any(map(str.isdigit, value)):
            at = max(index for index, char in enumerate(value) if char.isdigit())
            return f"{value[:at]}{int(value[at]) ^ 1}{value[at + 1 :]}"
        case str():
            return value + "s"
        case list():
            return value[:-1] if value else [0]
        case dict():
            return dict(list(value.items())[1:]) if value else {"a": 0}
    return "0" * 64


def damage(value: Any, random: Random) -> None:
    """Makes one random edit within `value`."""
    everything = list(places(value))
    if not everything:
        return
    container, key, _ = random.choice(everything)
    other, other_key, _ = random.choice(everything)
    old = container[key]
    match random.randrange(8):
        case 0:
            del container[key]
        case 1:
            container[key] = copy.deepcopy(random.choice(_ODD_VALUES + _WORDS))
        case 2:
            container[key] = copy.deepcopy(other[other_key])
        case 3 if isinstance(container, dict):
            added = random.choice([other[other_key], *_ODD_VALUES])
            container[random.choice(_KEYS)] = copy.deepcopy(added)
        case 3:
            container.insert(random.randint(0, len(container)), copy.deepcopy(old))
        case 4 if isinstance(old, str):
            container[key] = old.upper()
        case 4 if isinstance(old, dict):
            container[key] = list(old.values())
        case 5:
            container[key] = None
        case _:
            container[key] = nudged(old)
