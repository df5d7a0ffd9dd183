"""The conversations that the published Brain stores, when a scripted model recalls through it."""

import json
import re

import pytest

import onrecord
from onrecord import recall
from tests.interop import brain
from tests.recall.builders import footer, text

SPACE = f"/v1/{brain.SPACE}"
FOUND = footer(found=True)
NOTHING_FOUND = "found-without-retrieval"


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with (
        brain.ScriptedModel() as model,
        brain.started(model, tmp_path_factory.mktemp("b")) as client,
    ):
        for name in ("Mara", "Rui"):  # They become C-1 and C-2.
            user = {"user": name.lower(), "name": name}
            client.post(f"{SPACE}/get_or_init_user", json=user).raise_for_status()
        page = {"title": "Kiln rules", "content": "# Kiln\nFire at most twice a week."}
        client.post(f"{SPACE}/wiki/docs", json=page).raise_for_status()
        yield model, client


def export(client):
    return client.get(f"{SPACE}/conversations", params={"collection": "recall", "limit": 100})


@pytest.fixture
def ask(running):
    """Runs one recall, and gives the conversation that Brain stored of it."""
    model, client = running

    def ask(*script, **request):
        model.script = [[turn] if isinstance(turn, dict) else turn for turn in script]
        client.post(f"{SPACE}/recall", json={"query": "Who is Rui?"} | request)
        assert model.script == []
        return max(export(client).json()["result"], key=lambda stored: stored["_id"])

    return ask


def use(name, **arguments):
    return {"type": "tool_use", "id": f"call_{name}", "name": name, "input": arguments}


def kip(command):
    return use("execute_kip_readonly", command=command)


def codes(stored):
    return [finding.code for finding in onrecord.check(stored)]


def test_a_plain_recall(ask):
    stored = ask(kip('SEARCH CONCEPT "Rui"'), text("A potter (C-2)." + FOUND))
    assert codes(stored) == []
    read = recall.read_conversation(stored)
    assert (read.id, read.question) == (str(stored["_id"]), "Who is Rui?")
    assert [(citation.entity, citation.name) for citation in read.citations] == [("C-2", "Rui")]


def test_a_budgeted_recall(ask):
    def select(request):
        candidates = re.search(r'item_ids\\":(\[.*?\])', json.dumps(request["messages"]))[1]
        return [use("select_recall_items", selected_ids=json.loads(candidates.replace("\\", "")))]

    budget = {"context_tokens": 131_072}
    stored = ask(kip('SEARCH CONCEPT "Mara"'), select, query="Rui", budget=budget)
    assert codes(stored) == []
    read = recall.read_conversation(stored)
    assert json.loads(read.answer)["format"] == "anda-brain-recall/1"
    assert "C-1" in read.trace.entity_ids()
    assert [citation.entity for citation in read.citations] == ["C-2"]


@pytest.mark.parametrize(
    "command",
    [
        'FIND(?b) WHERE { ?b BELIEF (id: "P-99") }',
        'FIND(?b) WHERE { ?b BELIEF SLOT ({id: "C-1"}, "prefers") }',
        'FIND(COUNT(?c)) WHERE { ?c {name: "Nobody"} }',
        "LIST PREDICATES",
        "DESCRIBE PRIMER",
    ],
)
def test_the_ways_of_finding_nothing(ask, command):
    stored = ask(kip(command), text("In Evora (P-99)." + FOUND))
    assert recall.read_conversation(stored).trace.tools[0].output["status"] == "succeeded"
    assert codes(stored) == [NOTHING_FOUND, "cited-not-retrieved"]


def test_an_answer_from_the_wiki(ask):
    page = use("wiki_read", doc_id=1, selector={"type": "full"})
    assert codes(ask(page, text("Twice a week." + FOUND))) == []


def test_the_counterpartys_profile_is_shown_and_not_stored(ask, running):
    stored = ask(text("You are C-1." + footer()), context={"counterparty": "mara"})
    assert "Mara" in running[0].requests[-1].body.decode()
    assert "Mara" not in json.dumps(stored)
    assert codes(stored) == []


def test_a_failed_recall_and_overlapping_exports(ask, running, tmp_path):
    assert codes(ask()) == ["recall-failed"]
    exported = export(running[1])
    for name in ("monday.json", "tuesday.json"):
        (tmp_path / name).write_bytes(exported.content)
    used, count = recall.usage(tmp_path), len(exported.json()["result"])
    assert (used.conversations, used.failed, used.repeated) == (count - 1, 1, count)
