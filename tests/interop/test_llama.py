"""`onrecord examine` against a real llama-server."""

import asyncio
import json
import os
import subprocess
import sys

import httpx2
import pytest

import onrecord
from onrecord.witness import Decision, Examination, Unheard
from reference.stand_ins.witnesses import model, witnesses_json
from tests.examination.support import hear, stored_bytes
from tests.interop.llama import llama_server

KEY = "a-key-made-for-this-test"
PROMPT = {"temperature": 0, "system": "You are a witness. Answer in one short sentence."}


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with llama_server(tmp_path_factory.mktemp("llama") / "log", KEY) as url:
        yield url


def whole_reply(url, request, turns):
    """What the server answers to the first `turns` of `request`, when it is asked directly."""
    body = {**request, "messages": request["messages"][:turns]}
    options = {"headers": {"Authorization": f"Bearer {KEY}"}, "timeout": None, "trust_env": False}
    return httpx2.post(f"{url}/v1/messages", json=body, **options).json()["content"]


def test_two_rounds_in_three_runs(url, tmp_path):
    def examine(round, questions, key=KEY):
        entries = [
            {"round": round, "seat": "lawyer", "witness": witness, "question": question}
            for witness, question in questions.items()
        ]
        (tmp_path / "questions.json").write_text(json.dumps(entries))
        command = [sys.executable, "-m", "onrecord", "examine", "witnesses.json", "questions.json"]
        options = {"cwd": tmp_path, "env": {**os.environ, "LLAMA_KEY": key}, "text": True}
        return subprocess.run([*command, "--out", "out"], capture_output=True, **options)

    witnesses = [
        model("atlas", url, "LLAMA_KEY", max_tokens=400, **PROMPT),
        model("terse", url, "LLAMA_KEY", max_tokens=1, **PROMPT),
    ]
    (tmp_path / "witnesses.json").write_text(witnesses_json(witnesses))
    round_2 = dict.fromkeys(["atlas", "terse"], "What is the capital of France?")

    rejected = examine(2, round_2, key="not-that-key")
    assert (rejected.returncode, "rejected its key" in rejected.stderr) == (2, True)
    assert examine(2, round_2).returncode == 0
    assert examine(3, {"atlas": "What is the capital of Italy?"}).returncode == 0

    out = tmp_path / "out"
    decision = Decision.from_json((out / "draft-decision.json").read_bytes())
    assert [asked.why for asked in decision.questions()] == [None, Unheard("max_tokens"), None]
    request = decision.testimony("atlas").conversation.request
    assert len(request["messages"]) == 4
    for answer in (1, 3):
        assert whole_reply(url, request, answer) == request["messages"][answer]["content"]
    report = onrecord.validate(out)
    assert (report.records, report.errors, report.warnings) == (3, 0, 0)
    assert b"127.0.0.1" not in stored_bytes(out)
    assert KEY.encode() not in stored_bytes(out)


def test_two_witnesses_share_one_slot_and_a_streamed_reply_equals_a_whole_one(url, monkeypatch):
    monkeypatch.setenv("LLAMA_KEY", KEY)
    sizes = {"whole": 400, "streamed": 30_000}
    exam = Examination(
        [model(id, url, "LLAMA_KEY", max_tokens=n, **PROMPT) for id, n in sizes.items()]
    )
    assert [asyncio.run(exam.check_witness(id)) for id in sizes] == ["ready"] * 2

    heard = hear(exam, 2, *sizes, question="What is the capital of France?")

    assert [type(answer) for answer in heard] == [str, str]
    request = exam.testimonies()[1].conversation.request
    assert whole_reply(url, request, 1) == request["messages"][1]["content"]
