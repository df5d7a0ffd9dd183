"""Starts the real engine of tests/interop, and fills it with an invented graph."""

import asyncio
import subprocess
from contextlib import contextmanager

import httpx2

from onrecord import kip
from tests.interop.crate import program
from tests.kip.stand_in import NEXUS, TOKEN

# Three propositions link Ines, Rui and Porto. The other seven concepts stand in none.
# Only `walk` and `trip` are consolidated: one activity has no output, and one is of another class.
GRAPH = """MUTATE {
  CREATE CONCEPT ?ines { TYPE "Person" NAME "Ines" }
  CREATE CONCEPT ?rui { TYPE "Person" NAME "Rui" }
  CREATE CONCEPT ?porto { TYPE "Place" NAME "Porto" }
  CREATE CONCEPT ?tides { TYPE "Topic" NAME "Tides" }
  CREATE CONCEPT ?walk { TYPE "Event" NAME "Walk" SET ATTRIBUTES {summary: "A walk"} }
  CREATE CONCEPT ?call { TYPE "Event" NAME "Call" SET ATTRIBUTES {summary: "A call"} }
  CREATE CONCEPT ?meal { TYPE "Event" NAME "Meal" SET ATTRIBUTES {summary: "A meal"} }
  CREATE CONCEPT ?swim { TYPE "Event" NAME "Swim" SET ATTRIBUTES {summary: "A swim"} }
  CREATE CONCEPT ?trip {
    TYPE "Experience" NAME "Trip" SET ATTRIBUTES {goal: "Arrive", outcome_status: "success"}
  }
  CREATE CONCEPT ?move {
    TYPE "Experience" NAME "Move" SET ATTRIBUTES {goal: "Settle", outcome_status: "partial"}
  }
  ENSURE PROPOSITION ?home (?ines, "lives_in", ?porto)
  ENSURE PROPOSITION ?friend (?ines, "knows", ?rui)
  ENSURE PROPOSITION ?mutual (?rui, "knows", ?ines)
  CREATE ACTIVITY ?formed {
    SET FIELDS {activity_class: "experience_formation", status: "completed"}
    SET STRUCTURAL { ("inputs", ?walk) ("outputs", ?trip) }
  }
  CREATE ACTIVITY ?distilled {
    SET FIELDS {activity_class: "semantic_consolidation", status: "completed"}
    SET STRUCTURAL { ("inputs", ?trip) ("outputs", ?tides) }
  }
  CREATE ACTIVITY ?fruitless {
    SET FIELDS {activity_class: "procedural_consolidation", status: "completed"}
    SET STRUCTURAL { ("inputs", ?call) }
  }
  CREATE ACTIVITY ?unrelated {
    SET FIELDS {activity_class: "inference", status: "completed"}
    SET STRUCTURAL { ("inputs", ?meal) ("outputs", ?tides) }
  }
}"""

_CLAIM = (
    'ASSERT (:ines, "lives_in", :porto) {{by: :{}, mode: "stated", stance: "{}", confidence: {}}}'
)
_ACTORS = {"ines": {"id": "C-1"}, "rui": {"id": "C-2"}, "porto": {"id": "C-3"}}
_STEPS_TO_STATUS = {
    "insufficient": [],
    "uncertain": [_CLAIM.format("ines", "support", 0.5)],
    "accepted": [_CLAIM.format("ines", "support", 0.9)],
    "contested": [_CLAIM.format("rui", "reject", 0.9)],
    "rejected": ['TRANSITION "A-1" TO "retracted"', 'TRANSITION "A-2" TO "retracted"'],
}

_BELIEF = "FIND(?b) WHERE { ?b BELIEF (id: :p) }"
_PEOPLE = 'FIND(?c) WHERE { ?c {type: "Person"} }'
_NOBODY = 'WHERE { ?c {name: "Nobody"} }'
_READS = {
    "search hit": 'SEARCH CONCEPT "Ines"',
    "search miss": 'SEARCH CONCEPT "zeppelin"',
    "search page": 'SEARCH CONCEPT "Ines Rui" LIMIT 1',
    "search pattern miss": 'FIND(?c) WHERE { ?c SEARCH CONCEPT "zeppelin" LIMIT 5 }',
    "rows": _PEOPLE,
    "rows page": f"{_PEOPLE} LIMIT 1",
    "rows withheld": f"{_PEOPLE} LIMIT 0",
    "no rows": f"FIND(?c) {_NOBODY}",
    "assertions": 'FIND(?a) WHERE { ?a ASSERTION {stance: "reject"} }',
    "count": 'FIND(COUNT(?c)) WHERE { ?c {type: "Event"} }',
    "count of none": f"FIND(COUNT(?c)) {_NOBODY}",
    "count withheld": "FIND(COUNT(?c)) WHERE { ?c {} } LIMIT 0",
    "aggregates of none": f"FIND(COUNT(?c), MAX(?c.name)) {_NOBODY}",
    "groups of none": f"FIND(?c.name, COUNT(?c)) {_NOBODY}",
    "belief in nothing": 'FIND(?b) WHERE { ?b BELIEF (id: "P-99") }',
    "several beliefs": 'FIND(?b) WHERE { ?p (?s, "knows", ?o) ?b BELIEF (?p) }',
    "unknown type": 'FIND(?c) WHERE { ?c {type: "Zeppelin"} }',
}


def request(command, parameters=None):
    return {"kip": "2.0", "operations": [{"command": command}], "parameters": parameters or {}}


class Engine:
    def __init__(self, url, http):
        self.url = url
        self._http = http

    def post(self, path, body):
        return self._http.post(self.url + path, json=body).json()

    def write(self, command, parameters=None):
        reply = self.post(NEXUS, {"method": "execute_kip", "params": request(command, parameters)})
        assert reply["status"] == "succeeded", reply


@contextmanager
def started():
    command = [program("nexus", "nexus"), TOKEN]
    headers = {"Authorization": f"Bearer {TOKEN}"}
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as host,
        httpx2.Client(headers=headers, timeout=60, trust_env=False) as http,
    ):
        yield Engine(host.stdout.readline().strip(), http)


def interview(engine, path):
    """Every exchange that the quick tests replay, by name, from an engine that starts empty."""
    client = kip.KipClient(engine.url + path, TOKEN)
    exchanges = {}

    def ask(name, read):
        response = asyncio.run(client.execute_kip_readonly(read))
        exchanges[name] = {"request": read, "response": response}

    engine.write(GRAPH)
    for status, steps in _STEPS_TO_STATUS.items():
        for step in steps:
            engine.write(step, _ACTORS)
        ask(status, request(_BELIEF, {"p": "P-1"}))
    for name, command in _READS.items():
        ask(name, request(command))

    census = []

    class Recorder:
        async def execute_kip_readonly(self, read):
            census.append(read)
            return await client.execute_kip_readonly(read)

    asyncio.run(kip.take_census(Recorder(), orphans=True))
    for number, read in enumerate(sorted(census, key=str)):
        ask(f"census {number}", read)
    return exchanges
