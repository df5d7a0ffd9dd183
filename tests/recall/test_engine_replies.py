"""The recall rules on replies that the published KIP engine really gave."""

import json
from dataclasses import astuple
from pathlib import Path

import pytest

import onrecord
from onrecord.recall import extract_memory_citations, usage
from reference import recall as reference
from tests.recall.builders import conversation, footer, trace_of

LINES = (Path(__file__).parents[1] / "data" / "kip" / "replies.jsonl").read_bytes().splitlines()
REPLIES = {case["name"]: case["response"] for case in map(json.loads, LINES)}


@pytest.mark.parametrize("name", REPLIES)
def test_citations_are_those_of_the_reference(name):
    trace = trace_of(conversation([REPLIES[name]], "", "chat"))
    expected = reference.citations(REPLIES[name])
    assert list(map(astuple, extract_memory_citations(trace))) == list(map(astuple, expected))


def test_a_hit_is_a_find_and_a_miss_is_none():
    hit, miss = (
        conversation([REPLIES[name]], "Yes." + footer(found=True))
        for name in ("search hit", "search miss")
    )
    assert trace_of(hit).entity_ids() != []
    assert onrecord.check(hit) == []
    assert [finding.code for finding in onrecord.check(miss)] == ["found-without-retrieval"]


def test_both_sides_of_a_contested_belief_stand_behind_it(tmp_path):
    (row,) = REPLIES["contested"]["results"][0]["result"]
    supporting, opposing = (row[side]["assertion_ids"] for side in ("support", "opposition"))
    path = tmp_path / "contested.json"
    path.write_text(json.dumps(conversation([REPLIES["contested"]], "Perhaps.")))
    assert {use.entity: (use.retrieved, use.behind_beliefs) for use in usage(path).memories} == (
        dict.fromkeys([row["proposition_id"], *supporting, *opposing], (0, 1))
    )
