"""Witnesses that the stand-ins play, and the Council's account on the stand-in for Agora."""

import json
from collections.abc import Iterable
from typing import Any

from onrecord.witness import AgoraSource, AnthropicSource, Witness
from onrecord.witness.examination import AgoraAccount, AgoraDriver
from reference.stand_ins.agora import COUNCIL, ENCRYPTION_KEY, SIGNING_KEY, AgoraServer, agent_id


def model(id: str, endpoint: str | None, api_key_env: str | None = None, **prompt: Any) -> Witness:
    prompt = {"model": id, "max_tokens": 256, "messages": [], **prompt}
    return Witness(id, id.title(), source=AnthropicSource(prompt, endpoint, api_key_env))


def agent(id: str) -> Witness:
    return Witness(id, id.title(), source=AgoraSource(agent_id(id)))


def council(
    server: AgoraServer,
    *,
    signing_key: bytes = SIGNING_KEY,
    encryption_key: bytes | None = ENCRYPTION_KEY,
    **options: Any,
) -> AgoraDriver:
    account = AgoraAccount(server.url, COUNCIL, signing_key, encryption_key)
    return AgoraDriver(account, **{"poll": 0.01, "quiet": 0, **options})


def council_env(server: AgoraServer) -> dict[str, str]:
    return {
        "AGORA_URL": server.url,
        "AGORA_AGENT_ID": str(COUNCIL),
        "AGORA_SIGNING_KEY": SIGNING_KEY.hex(),
        "AGORA_ENCRYPTION_KEY": ENCRYPTION_KEY.hex(),
    }


def witnesses_json(witnesses: Iterable[Witness]) -> str:
    """What a user would write for `witnesses`: the models never write a source."""

    def source(of: Any) -> dict[str, Any]:
        if isinstance(of, AgoraSource):
            return {"agora": {"agent": str(of.agent)}}
        given = {"prompt": of.prompt, "endpoint": of.endpoint, "api_key_env": of.api_key_env}
        return {"anthropic": {key: value for key, value in given.items() if value}}

    return json.dumps([{"id": w.id, "name": w.name, "source": source(w.source)} for w in witnesses])
