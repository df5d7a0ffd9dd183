import json
from contextlib import suppress
from types import MappingProxyType

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onrecord import kip
from tests.kip import recorded
from tests.kip.recorded import succeeded

EXCHANGES = recorded.load()
GONE = object()
ENTRY = ("results", 0)
RESULT = (*ENTRY, "result")

json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "C-1", "2.0"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["result", "count", "error", "id"]), inner)
    ),
    max_leaves=5,
)


def altered(name, path, value):
    exchange = json.loads(json.dumps(EXCHANGES[name]))
    holder = exchange["response"]
    for step in path[:-1]:
        holder = holder[step]
    if value is GONE:
        del holder[path[-1]]
    else:
        holder[path[-1]] = value
    return exchange


def paths(value, above=()):
    steps = value if isinstance(value, dict) else range(len(value) if type(value) is list else 0)
    for step in steps:
        yield (*above, step)
        yield from paths(value[step], (*above, step))


def frozen(value):
    if isinstance(value, dict):
        return MappingProxyType({key: frozen(member) for key, member in value.items()})
    return tuple(map(frozen, value)) if isinstance(value, list) else value


def as_saved(value):
    return json.dumps(value, indent=1).replace("\n", "\r\n").encode("utf-8-sig")


@pytest.mark.parametrize("name", recorded.EXPECTED)
@pytest.mark.parametrize("form", [dict, frozen, json.dumps, as_saved])
def test_real_replies(name, form):
    recorded.check(name, {part: form(value) for part, value in EXCHANGES[name].items()})


@pytest.mark.parametrize(
    ("name", "path", "value", "words"),
    [
        ("rows", ("kip",), 2.0, "not a KIP 2.0 response"),
        ("rows", ("status",), "partial", "request did not succeed: its status is partial"),
        ("rows", ("error",), {"code": "C", "message": "m", "hint": "h"}, r"^C: m \(h\)$"),
        ("rows", ("results",), [], "exactly one result"),
        ("rows", ("results",), succeeded([])["results"] * 2, "exactly one result"),
        ("rows", (*ENTRY, "status"), "no_effect", "its status is no_effect"),
        ("rows", (*ENTRY, "error"), "plain words", "plain words"),
        ("rows", RESULT, None, "without a result"),
        ("rows", RESULT, {"hits": []}, "must be an array"),
        ("count", RESULT, [4.0], "one whole number"),
        ("search hit", (*RESULT, "search_context"), [], "needs `hits` and `search_context`"),
        ("search hit", (*RESULT, "hits"), GONE, "needs `hits` and `search_context`"),
        ("search hit", (*RESULT, "hits", 0, "id"), "C-2", "/hits/0"),
        ("search hit", (*RESULT, "hits", 0), {"id": 1, "element": {"id": 1}}, "/hits/0"),
        ("search hit", (*RESULT, "exhaustive"), 1, "not a boolean"),
        ("accepted", RESULT, [], "the reply has 0"),
        ("accepted", ("next_cursor",), "c", "a cursor to more"),
        ("accepted", (*RESULT, 0, "status"), "true", "no known status"),
        ("accepted", (*RESULT, 0, "slot_status"), "contested", "another status"),
        ("accepted", (*RESULT, 0, "basis", "policy", "id"), "", "names no policy"),
    ],
)
def test_a_reply_that_does_not_fit_is_an_error(name, path, value, words):
    with pytest.raises(kip.KipError, match=words):
        kip.probe_observation(**altered(name, path, value))


@pytest.mark.parametrize(
    "command",
    [
        "LIST TYPES",
        "FIND(?b.status) WHERE { ?b BELIEF (?p) }",
        "FIND(?b, ?p) WHERE { ?b BELIEF (?p) }",
        "FIND(COUNT(?b)) WHERE { ?b BELIEF (?p) }",
        "FIND(?p) WHERE { ?b BELIEF (?p) }",
        'FIND(?b) WHERE { ?b BELIEF SLOT (?s, "knows") }',
        "FIND(?b) WHERE { OPTIONAL { ?b BELIEF (?p) } }",
        "FIND(?b) WHERE { ?b BELIEF (?p) } CURSOR :c",
    ],
)
def test_no_verdict_comes_from_another_question(command):
    with pytest.raises(kip.KipError, match=r"a FIND (with BELIEF|or a SEARCH)"):
        kip.probe_observation(kip.read_request(command), EXCHANGES["accepted"]["response"])


def test_rows_that_look_like_a_belief_are_rows():
    seen = kip.probe_observation(EXCHANGES["rows"]["request"], EXCHANGES["accepted"]["response"])
    assert (seen.kind, seen.belief_holds) == ("rows", None)


def test_one_operation_is_observed():
    request = kip.read_request("SEARCH CONCEPT :q")
    request["operations"] *= 2
    with pytest.raises(kip.KipError, match="one operation"):
        kip.probe_observation(request, EXCHANGES["search hit"]["response"])


def test_an_empty_last_page_shows_no_absence():
    request = kip.read_request("FIND(?c) WHERE { ?c {} } CURSOR :c")
    assert kip.probe_observation(request, succeeded([])).raw_presence is None


def test_a_cursor_outranks_the_claim_to_be_exhaustive():
    page = EXCHANGES["search page"]["response"]
    assert kip.single_read_result(page)["exhaustive"] is True
    assert kip.search_observation(page).exhaustive is False
    assert kip.next_cursor(page) == page["results"][0]["next_cursor"]
    silent = altered("search hit", (*RESULT, "exhaustive"), GONE)["response"]
    seen = kip.search_observation(silent)
    assert ([hit["id"] for hit in seen.hits], seen.exhaustive) == (["C-1"], None)


@given(st.data())
def test_damage_makes_neither_a_verdict_nor_an_absence(data):
    name = data.draw(st.sampled_from(["contested", "search miss", "search pattern miss"]))
    path = data.draw(st.sampled_from(list(paths(EXCHANGES[name]["response"]))))
    with suppress(kip.KipError):
        seen = kip.probe_observation(**altered(name, path, data.draw(json_values | st.just(GONE))))
        assert seen.belief_holds is None
        assert seen.raw_presence is not False


def plain_first_integer(value):
    if isinstance(value, list) and len(value) == 1:
        return plain_first_integer(value[0])
    if isinstance(value, dict) and value.get("error") is None:
        result = value.get("result")
        return plain_first_integer(value.get("count") if result is None else result)
    return value if type(value) is int and 0 <= value < 2**64 else None


@given(json_values)
def test_first_integer(value):
    assert kip.first_integer(value) == plain_first_integer(value)


def test_first_integer_at_its_edges():
    cycle = []
    cycle.append(cycle)
    assert kip.first_integer([2**64 - 1]) == 2**64 - 1
    assert [kip.first_integer(value) for value in (2**64, True, "1", cycle)] == [None] * 4
