"""The client, the observations and the commands against the published engine."""

import asyncio
import json
import os

import pytest
from click.testing import CliRunner

from onrecord import kip
from onrecord.cli import main
from tests.kip import engine, recorded
from tests.kip.stand_in import BRAIN, NEXUS, TOKEN, direct  # noqa: F401


@pytest.fixture(scope="module")
def memory():
    with engine.started() as running:
        running.write(engine.GRAPH)
        yield running


@pytest.fixture(params=[BRAIN, NEXUS])
def client(request, memory):
    return kip.KipClient(memory.url + request.param, TOKEN)


def read(client, command, **parameters):
    return asyncio.run(client.execute_kip_readonly(kip.read_request(command, parameters)))


@pytest.mark.parametrize("path", [BRAIN, NEXUS])
def test_the_engine_answers_as_recorded(path):
    with engine.started() as fresh:
        exchanges = engine.interview(fresh, path)
    for name, exchange in exchanges.items():
        recorded.check(name, exchange)
    if os.environ.get("ONRECORD_RECORD") and path == BRAIN:
        recorded.save(exchanges)
    kept = recorded.load()
    assert [e["request"] for e in exchanges.values()] == [e["request"] for e in kept.values()]


def test_counts_on_a_known_graph(client):
    assert asyncio.run(kip.orphan_count(client)) == recorded.CENSUS.orphans
    assert asyncio.run(kip.unconsolidated_count(client)) == recorded.CENSUS.unconsolidated
    assert asyncio.run(kip.take_census(client, orphans=True)) == recorded.CENSUS


def test_the_census_follows_the_engine_s_cursors(client, monkeypatch):
    monkeypatch.setattr("onrecord.kip._census._PREDICATES", "LIST PREDICATES LIMIT 2")
    assert asyncio.run(kip.take_census(client, orphans=True)) == recorded.CENSUS


def test_pages_hold_every_row_once(client):
    command = "FIND(?c.id) WHERE { ?c CONCEPT {} } LIMIT 3"
    response = read(client, command)
    ids = kip.single_read_result(response)
    while cursor := kip.next_cursor(response):
        response = read(client, f"{command} CURSOR :next", next=cursor)
        ids += kip.single_read_result(response)
    assert len(ids) == len(set(ids)) == recorded.CENSUS.concepts


def test_several_operations_go_in_one_request(client):
    operations = [{"command": "LIST TYPES"}, {"command": "DESCRIBE TYPE :t"}]
    operations[1]["parameters"] = {"t": "Nothing"}
    request = {"kip": "2.0", "operations": operations, "execution": {"mode": "independent"}}
    response = asyncio.run(client.execute_kip_readonly(request))
    assert [entry["status"] for entry in response["results"]] == ["succeeded", "failed"]


def test_a_write_is_refused_and_changes_nothing(client, memory):
    write = 'CREATE CONCEPT ?c { TYPE "Person" NAME "Intruder" }'
    with pytest.raises(kip.KipError, match="not a KIP read"):
        asyncio.run(client.execute_kip_readonly(engine.request(write)))
    assert memory.post(BRAIN, {"command": write})["status"] == "failed"
    assert asyncio.run(kip.take_census(client)).concepts == recorded.CENSUS.concepts


def test_a_wrong_token_gives_no_count(memory, caplog):
    client = kip.KipClient(memory.url + BRAIN, "another-token")
    assert asyncio.run(kip.orphan_count(client)) is None
    assert "HTTP 401" in caplog.text


@pytest.mark.parametrize("path", [BRAIN, NEXUS])
def test_the_commands(memory, path):
    def run(command, *arguments):
        arguments = [command, memory.url + path, *arguments, "--format", "json"]
        result = CliRunner().invoke(main, arguments, env={"KIP_TOKEN": TOKEN})
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    assert run("census")["links"] == recorded.CENSUS.links
    (citation,) = run("probe", "SEARCH CONCEPT :q LIMIT :n", "-pq=Ines", "-jn=5")["citations"]
    assert (citation["type"], citation["name"]) == ("Person", "Ines")
