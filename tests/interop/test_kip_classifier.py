"""The classifier against `anda_kip`'s parser."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onrecord.kip import KipError, ReadCommand, classify_command
from tests.kip import commands, engine

MANY = settings(max_examples=max(1000, settings().max_examples))


@pytest.fixture(scope="module")
def parse():
    with engine.started() as running:
        yield lambda command: running.post("/parse", command)


def patterns(clauses):
    """The kind of every pattern, at any depth."""
    for clause in clauses:
        ((kind, body),) = clause.items()
        yield kind
        if kind in ("Not", "Optional", "Union"):
            yield from patterns(body)


def columns(query):
    expressions = query["find_clause"]["expressions"]
    functions = [column.get("Aggregation", {}).get("func") for column in expressions]
    if all(functions):
        return "count" if functions == ["Count"] else "aggregates"
    bound = [
        clause["Belief"]["variable"] for clause in query["where_clauses"] if "Belief" in clause
    ]
    whole = [[{"Variable": {"var": name, "path": []}}] for name in bound]
    return "belief" if expressions in whole else "values"


def read_in(tree):
    """What the classifier must say of a syntax tree: None for all but the four reads."""
    if query := tree.get("Kql"):
        kinds = set(patterns(query["where_clauses"]))
        has_belief = bool(kinds & {"Belief", "BeliefSlot"})
        continues = query["cursor"] is not None
        return ReadCommand("FIND", columns(query), has_belief, "Search" in kinds, continues)
    verbs = {"Search", "List", "Describe"}.intersection(tree.get("Meta", ()))
    return ReadCommand(verbs.pop().upper()) if verbs else None


def classified(command):
    try:
        return classify_command(command)
    except KipError:
        return None


@pytest.mark.parametrize("command", [*commands.META_READS, *commands.WRITES, *commands.OTHERS])
def test_every_kind_of_statement(parse, command):
    assert classified(command) == read_in(parse(command))


@MANY
@given(commands.finds())
def test_generated_finds(parse, case):
    command, expected = case
    assert classified(command) == read_in(parse(command)) == expected


@MANY
@given(st.data())
def test_damaged_commands(parse, data):
    command = data.draw(commands.damaged())
    if tree := parse(command):
        assert classified(command) == read_in(tree)
