"""Witnesses that the stand-ins play, and the Council's account on the stand-in for Agora."""

import json

from onrecord.witness import AgoraSource, AnthropicSource, Witness
from onrecord.witness.examination import AgoraAccount, AgoraDriver
from reference.stand_ins.agora import COUNCIL, ENCRYPTION_KEY, SIGNING_KEY, agent_id


def model(id, endpoint, api_key_env=None, **prompt):
    prompt = {"model": id, "max_tokens": 256, "messages": [], **prompt}
    return Witness(id, id.title(), source=AnthropicSource(prompt, endpoint, api_key_env))


def agent(id):
    return Witness(id, id.title(), source=AgoraSource(agent_id(id)))


def council(server, *, signing_key=SIGNING_KEY, encryption_key=ENCRYPTION_KEY, **options):
    account = AgoraAccount(server.url, COUNCIL, signing_key, encryption_key)
    return AgoraDriver(account, **{"poll": 0.01, "quiet": 0, **options})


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
