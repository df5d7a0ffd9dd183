"""Witnesses, and short ways to hear them and to read the result."""

import asyncio
import json

import onrecord
from onrecord.witness import AgoraSource, AnthropicSource, Witness
from onrecord.witness.examination import AgoraAccount, AgoraDriver
from tests.examination.agora_server import COUNCIL, ENCRYPTION_KEY, SIGNING_KEY, agent_id


def model(id, endpoint, api_key_env=None, **prompt):
    prompt = {"model": id, "max_tokens": 256, "messages": [], **prompt}
    return Witness(id, id.title(), source=AnthropicSource(prompt, endpoint, api_key_env))


def agent(id):
    return Witness(id, id.title(), source=AgoraSource(agent_id(id)))


def council(server, *, signing_key=SIGNING_KEY, encryption_key=ENCRYPTION_KEY, **options):
    account = AgoraAccount(server.url, COUNCIL, signing_key, encryption_key)
    return AgoraDriver(account, **{"poll": 0.01, **options})


def council_env(server):
    return {
        "AGORA_URL": server.url,
        "AGORA_AGENT_ID": str(COUNCIL),
        "AGORA_SIGNING_KEY": SIGNING_KEY.hex(),
        "AGORA_ENCRYPTION_KEY": ENCRYPTION_KEY.hex(),
    }


def witnesses_json(witnesses):
    """What a user would write for `witnesses`: the models never write a source."""

    def source(of):
        if isinstance(of, AgoraSource):
            return {"agora": {"agent": str(of.agent)}}
        given = {"prompt": of.prompt, "endpoint": of.endpoint, "api_key_env": of.api_key_env}
        return {"anthropic": {key: value for key, value in given.items() if value}}

    return json.dumps([{"id": w.id, "name": w.name, "source": source(w.source)} for w in witnesses])


def codes(exam):
    return [finding.code for finding in onrecord.check(exam.decision())]


def hear(exam, round, *witnesses, question="Why?", progress=None, findings=()):
    """Ask each of `witnesses`, hear the round, and give each question's answer or reason."""
    for witness in witnesses:
        exam.ask(round, "lawyer", witness, question)
    asyncio.run(exam.hear(round, progress))
    assert set(codes(exam)) <= set(findings)
    return [
        asked.answer if asked.why is None else asked.why
        for asked in exam.decision().questions()
        if asked.round == round
    ]


def stored_bytes(folder):
    return b"\n".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())


class Scripted:
    """A driver that gives each witness what `outcomes` holds for it, or raises that."""

    def __init__(self, **outcomes):
        self.outcomes = outcomes
        self.hearings = []

    async def hear(self, hearing):
        self.hearings.append(hearing)
        outcome = self.outcomes.get(hearing.witness.id, "Because.")
        if isinstance(outcome, Exception):
            raise outcome
        return outcome
