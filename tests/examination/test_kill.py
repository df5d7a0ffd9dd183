import itertools
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import onrecord
from onrecord.witness import Decision, WitnessBatch, join_dms
from reference.stand_ins.agora import AgoraServer
from reference.stand_ins.messages import MessagesServer
from reference.stand_ins.witnesses import agent, council_env, model, witnesses_json

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL")

TWO_PARTS = "Is it so?\n" * 5000
QUESTIONS = [
    {"round": 2, "seat": "lawyer", "witness": "indexer", "question": "Who runs you?"},
    {"round": 2, "seat": "artist", "witness": "scout", "question": TWO_PARTS},
    {"round": 3, "seat": "lawyer", "witness": "indexer", "question": "Since when?"},
]
# More than the ten read messages that the server lists again.
SAID = [f"Message {number}." for number in range(12)]


@pytest.fixture
def killer():
    command = [sys.executable, "-m", "tests.examination.killer"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], **pipes) as process:

        def run(last_step, arguments, variables):
            print(json.dumps([last_step, arguments, variables]), file=process.stdin, flush=True)
            return int(process.stdout.readline())

        yield run


def test_killed_at_every_step_and_run_again(killer, tmp_path):
    for last_step in itertools.count(1):
        with MessagesServer() as api, AgoraServer() as agora:
            if not killed_and_resumed(killer, last_step, tmp_path / str(last_step), api, agora):
                break
    assert last_step > 40


def killed_and_resumed(killer, last_step, place, api, agora):
    def talkative():
        agora.dm("stranger", "Not for the record.")
        for text in SAID:
            agora.dm("scout", text)

    agora.befriend("scout", talkative)
    place.mkdir()
    witnesses, questions, out = place / "witnesses.json", place / "questions.json", place / "out"
    witnesses.write_text(witnesses_json([model("indexer", api.url), agent("scout")]))
    questions.write_text(json.dumps(QUESTIONS))
    arguments = ["examine", str(witnesses), str(questions), "--out", str(out)]

    status = killer(last_step, arguments, council_env(agora))
    assert status in (0, -signal.SIGKILL)
    for record in out.glob("*.json"):
        assert onrecord.check(record.read_bytes()) == []
    saved = [json.loads(step.read_bytes()) for step in out.glob("private/journal/*")]
    replies_saved = [step["Spoke"]["round"] for step in saved if "Spoke" in step]

    assert killer(0, arguments, council_env(agora)) == 0
    assert onrecord.validate(out).findings == []
    decision = Decision.from_json((out / "draft-decision.json").read_bytes())
    assert [(asked.id, asked.answer) for asked in decision.questions()] == [
        (1, "Answer 1 of indexer."),
        (2, SAID[0]),
        (3, "Answer 2 of indexer."),
    ]
    (exchange,) = decision.testimony("scout").exchanges
    assert [message.text for message in exchange.late] == SAID[1:]
    assert "Not for the record." in (out / "private/other-messages.txt").read_text()
    assert [str(id) for id in exchange.sent] == list(agora.delivered)
    assert WitnessBatch.parse(join_dms(agora.texts_to("scout"))).get(2).question == TWO_PARTS
    for round in replies_saved:
        asked_last = [request.json["messages"][-1] for request in api.requests]
        assert str(asked_last).count(f"(round {round})") == 1
    assert not (out / "private/unfinished").exists()
    return status != 0
