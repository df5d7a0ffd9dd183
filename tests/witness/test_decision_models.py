import json
import pickle
from dataclasses import fields, is_dataclass, replace
from uuid import UUID

import pytest

from onrecord import RecordError
from onrecord.witness import (
    CouncilRound,
    CouncilSeat,
    CouncilVote,
    Decision,
    DecisionOutcome,
    FinalVotes,
    RoundType,
    SeatQuestion,
    SeatResponse,
    Thought,
)
from tests.cases import MARKER, compact, example, found, paths, pretty, replaced
from tests.witness import decisions


def rebuilt(value):
    """The same value, with each model in it made by its constructor."""
    if isinstance(value, tuple):
        return [rebuilt(item) for item in value]
    if is_dataclass(value):
        return type(value)(**{f.name: rebuilt(getattr(value, f.name)) for f in fields(value)})
    return value


@pytest.mark.parametrize("make", decisions.ALL)
@pytest.mark.parametrize("sort_keys", [False, True])
def test_a_decision_is_saved_byte_for_byte_in_any_order_of_keys(make, sort_keys):
    value = make()
    if sort_keys:
        value = json.loads(json.dumps(value, sort_keys=True))
    decision = Decision.from_json(compact(value))
    assert decision.extra == {}
    for twin in decision, rebuilt(decision), pickle.loads(pickle.dumps(decision)):
        assert (twin, hash(twin)) == (decision, hash(decision))
        assert twin.to_json(pretty=True) == pretty(value)


@pytest.mark.parametrize("make", decisions.ALL)
def test_a_marker_or_an_unknown_key_is_kept_wherever_it_stands(make):
    value = make()
    for path in paths(value):
        changes = [replaced(value, path, MARKER)]
        if isinstance(path[-1], str):
            changes.append(replaced(value, (*path[:-1], "later"), [1.5]))
        for text in map(compact, changes):
            assert rebuilt(Decision.from_json(text)).to_json() == text, path


def test_the_fields_are_typed():
    decision = Decision.from_json(compact(decisions.vetoed()))
    assert decision.outcome is DecisionOutcome.REJECTED
    assert decision.final_votes.steward is CouncilVote.VETO
    assert decision.meeting_id == UUID(example()["meeting_id"])
    assert decision.blind == "5e" * 32
    first, last = decision.rounds
    assert (last.round_type, last.responses[3].vote) == (RoundType.FINAL_VOTE, None)
    assert first.responses[0] == SeatResponse(
        CouncilSeat.ARTIST,
        "As I said.",
        "yes",
        [Thought("thinking", "Is this ours to settle?", "c2ln"), decisions.THOUGHTS[1]],
        [SeatQuestion("steward", "Why?")],
        ready_to_vote=True,
    )


def test_a_decision_is_built_from_plain_values():
    value = decisions.recused()
    rounds = [CouncilRound(**council_round) for council_round in value["rounds"]]
    assert Decision(**value | {"rounds": rounds}).to_json() == compact(value)
    first = value["rounds"][0]
    assert CouncilRound(1, "independent", first["responses"]).responses == rounds[0].responses


@pytest.mark.parametrize(
    ("path", "new", "at"),
    [
        (("category",), "routine", "/category"),
        (("meeting_id",), "7", "/meeting_id"),
        (("outcome",), ..., ""),
        (("landmark",), None, ""),
        (("final_votes", "steward"), ..., "/final_votes"),
        (("_blind",), "5e", "/_blind"),
        (("summary", "accepted_by", "by"), "all", "/summary/accepted_by/by"),
        (("rounds", 0, "round_type"), "chat", "/rounds/0/round_type"),
        (("rounds", 0, "steward_contribution"), ..., "/rounds/0"),
        (
            ("rounds", 0, "responses", 0, "questions", 0, "for"),
            1,
            "/rounds/0/responses/0/questions/0/for",
        ),
        (
            ("rounds", 0, "responses", 0, "rationale", 1, "data"),
            ...,
            "/rounds/0/responses/0/rationale/1",
        ),
    ],
)
def test_a_wrong_value_is_refused_at_its_place(path, new, at):
    value = replaced(decisions.vetoed(), path, new)
    assert found(value) == [("schema", at)]
    with pytest.raises(RecordError) as caught:
        Decision.from_json(compact(value))
    assert caught.value.path == at


@pytest.mark.parametrize(
    "change",
    [
        {"outcome": "passed"},
        {"outcome": None},
        {"landmark": 1},
        {"blind": "x"},
        {"final_votes": "5-0"},
        {"final_votes": {"artist": "yes"}},
        {"extra": {"outcome": "approved"}},
    ],
)
def test_a_wrong_value_never_becomes_a_decision(change):
    with pytest.raises(RecordError):
        replace(Decision.from_json(compact(example())), **change).to_json()


def test_a_part_has_a_json_form_of_its_own():
    text = compact(example()["final_votes"])
    assert FinalVotes.from_json(text) == FinalVotes("yes", "yes", "yes", "yes", "concur")
    assert FinalVotes.from_json(text).to_json() == text
