"""The real engine's replies about an invented graph, and what each must be seen to show.

To record them again: `ONRECORD_RECORD=1 make interop`.
"""

import json
from dataclasses import astuple
from pathlib import Path

import pytest

from onrecord import kip

_FILE = Path(__file__).parents[1] / "data" / "kip" / "replies.jsonl"
_POLICY = "kip:policy:baseline"


def _belief(status, holds=None):
    return ("belief", 1, True, None, holds, status, _POLICY)


def _found(kind, hit_count, complete, raw_presence):
    return (kind, hit_count, complete, raw_presence, None, None, None)


# The fields of the observation, or words of the error.
EXPECTED = {
    "insufficient": _belief("insufficient"),
    "uncertain": _belief("uncertain"),
    "accepted": _belief("accepted", holds=True),
    "contested": _belief("contested"),
    "rejected": _belief("rejected", holds=False),
    "belief in nothing": _belief("insufficient"),
    "several beliefs": "exactly one belief, and the reply has 2",
    "search hit": _found("search", 1, True, None),
    "search miss": _found("search", 0, True, None),
    "search page": _found("search", 1, False, None),
    "search pattern miss": _found("rows", 0, True, None),
    "rows": _found("rows", 2, True, True),
    "rows page": _found("rows", 1, False, True),
    "rows withheld": _found("rows", 0, False, None),
    "no rows": _found("rows", 0, True, False),
    "assertions": _found("rows", 1, True, True),
    "count": _found("rows", 4, True, True),
    "count of none": _found("rows", 0, True, False),
    "count withheld": "one whole number",
    "aggregates of none": _found("rows", 1, True, None),
    "groups of none": _found("rows", 0, True, False),
    "unknown type": "SchemaSymbolNotFound",
}

GENERAL = "kip://domains/general@1.0.0/"
_UNUSED = [
    *(GENERAL + name for name in ("interested_in", "located_in", "member_of")),
    *(GENERAL + name for name in ("speaks", "timezone", "works_for")),
    *(f"kip://profiles/cognitive-memory@2.0.0/{n}" for n in ("caused_by", "prefers", "same_as")),
]
CENSUS = kip.Census(
    concepts=10,
    propositions=3,
    unconsolidated=4,
    orphans=7,
    links={**dict.fromkeys(_UNUSED, 0), GENERAL + "knows": 2, GENERAL + "lives_in": 1},
    unknown={},
)


def check(name, exchange):
    if name.startswith("census"):
        assert kip.single_read_result(exchange["response"])
    elif isinstance(EXPECTED[name], str):
        with pytest.raises(kip.KipError, match=EXPECTED[name]):
            kip.probe_observation(**exchange)
    else:
        assert astuple(kip.probe_observation(**exchange)) == EXPECTED[name], name


def load():
    exchanges = map(json.loads, _FILE.read_bytes().splitlines())
    return {exchange.pop("name"): exchange for exchange in exchanges}


def save(exchanges):
    lines = [json.dumps({"name": name, **exchange}) + "\n" for name, exchange in exchanges.items()]
    _FILE.write_text("".join(lines), newline="\n")


def succeeded(result, **more):
    """A response written by a test, around `result`."""
    entry = {"status": "succeeded", "result": result, **more}
    return {"kip": "2.0", "status": "succeeded", "results": [entry]}
