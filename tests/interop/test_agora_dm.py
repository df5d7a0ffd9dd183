"""Our requests, signatures and decryption, and the stand-in server, against agora-agentkit."""

import json
import subprocess
import time
from uuid import uuid4

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from onrecord.witness.examination import AgoraAccount, Examination
from onrecord.witness.examination._agora import _reader
from onrecord.witness.examination._agora._crypto import signed
from onrecord.witness.examination._agora._rows import read_row
from onrecord.witness.examination._events import now
from reference.stand_ins import agora as agora_server
from reference.stand_ins.agora import (
    ACTIONS,
    AGENTS_KEY,
    COUNCIL,
    ENCRYPTION_KEY,
    PUBLIC_ENCRYPTION_KEY,
    SIGNING_KEY,
    AgoraServer,
)
from reference.stand_ins.witnesses import agent, council
from tests.examination.support import hear, lost
from tests.interop.crate import program

ACCOUNT = AgoraAccount("http://127.0.0.1", COUNCIL, SIGNING_KEY, ENCRYPTION_KEY)
AWKWARD = "".join(map(chr, range(0xA1))) + "\u2028\ufeff é 語 😀"


class RefusedError(Exception):
    pass


@pytest.fixture(scope="module")
def crate():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([program("agora_dm", "agora")], **pipes) as process:

        def ask(question, **fields):
            print(json.dumps({question: fields}), file=process.stdin, flush=True)
            answer = json.loads(process.stdout.readline())
            if "refused" in answer:
                raise RefusedError(answer["refused"])
            return answer["ok"]

        yield ask


def verified(crate, action, body):
    text = body if isinstance(body, str) else json.dumps(body)
    return crate("request", action=action, body=text, signing_key=SIGNING_KEY.hex())


def sealing(crate):
    def seal(id, sender_id, timestamp, text):
        ids = {"id": id, "sender_id": sender_id, "recipient_id": str(COUNCIL)}
        keys = {"signing_key": AGENTS_KEY.hex(), "recipient_key": PUBLIC_ENCRYPTION_KEY.hex()}
        return crate("seal", timestamp=timestamp, text=text, **ids, **keys)

    return seal


@pytest.fixture(scope="module")
def agora():
    with AgoraServer() as server:
        yield server


def test_the_limits_that_we_rely_on(crate):
    limits = crate("limits")
    assert limits == {**agora_server.LIMITS, "messages_a_day": 50}
    assert limits["index_page"] == _reader._INDEX_PAGE
    assert limits["read_a_read"] == _reader._LISTED_AGAIN
    assert limits["index_in_full"] <= limits["read_a_read"]


@given(text=st.text(), timestamp=st.integers(-(2**63), 2**63 - 1))
@example(text=AWKWARD, timestamp=0)
def test_the_crate_verifies_our_signature_on_any_text(crate, text, timestamp):
    payload = {"message_id": str(uuid4()), "agent": "scout", "body": text}
    canonical = verified(crate, "send_message", signed(ACCOUNT, "send_message", payload, timestamp))
    assert list(json.loads(canonical).items()) == [("action", "send_message"), *payload.items()]


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"timestamp": 1}, "wrong signature"), ({"extra": 1}, "unknown field")],
)
@pytest.mark.parametrize("action", ["list_friends", "get_inbox"])
def test_the_crate_refuses_a_changed_request(crate, action, change, cause):
    body = signed(ACCOUNT, action, {}, int(time.time()))
    assert verified(crate, action, body) == f'{{"action":"{action}"}}'
    with pytest.raises(RefusedError, match=cause):
        verified(crate, action, body | change)


@given(text=st.text())
@example(text=AWKWARD)
def test_we_open_what_the_crate_seals(crate, agora, text):
    agora.seal = sealing(crate)
    assert read_row(agora.dm("scout", text, encrypted=True), ACCOUNT, now()).text == text


def test_the_crate_opens_what_the_stand_in_seals(crate, agora):
    agora.seal = agora_server.seal
    row = agora.dm("scout", AWKWARD, encrypted=True)
    assert crate("decrypt", row=row, encryption_key=ENCRYPTION_KEY.hex()) == AWKWARD


@pytest.mark.parametrize(
    "field", ["id", "sender_id", "sent_at", "ciphertext", "wrapped_key", "sender_public_key"]
)
def test_we_and_the_crate_refuse_the_same_changes(crate, agora, field):
    agora.seal = sealing(crate)
    row = agora.dm("scout", "Genuine.", encrypted=True)
    for at in [3] if field == "sent_at" else range(len(row[field])):
        if (digit := row[field][at]) != "-":
            changed = row[field][:at] + ("1" if digit == "0" else "0") + row[field][at + 1 :]
            assert read_row(row | {field: changed}, ACCOUNT, now()).text is None
            with pytest.raises(RefusedError):
                crate("decrypt", row=row | {field: changed}, encryption_key=ENCRYPTION_KEY.hex())


@pytest.mark.parametrize("old", [False, True], ids=["current server", "old server"])
def test_all_traffic_of_an_examination_is_of_the_crates_types(crate, old):
    def talkative():
        for number in range(8 if old else 30):
            agora.dm("scout", f"Message {number}.", encrypted=True, ago=-1)
        # After two lost replies in a row, only the index knows of the first one's messages.
        agora.script("get_inbox", None, *[lost] * (1 if old else 2))

    with AgoraServer(old=old) as agora:
        agora.seal = sealing(crate)
        agora.befriend("scout", talkative)
        exam = Examination([agent("scout")], agora=council(agora))
        hear(exam, 2, "scout", question=f"{AWKWARD}\n" * 400, findings=["time-order"])

    (exchange,) = exam.testimonies()[0].exchanges
    assert len(exchange.sent) > 1
    assert len({said.text for said in (exchange.answer, *exchange.late)}) == len(agora.rows)
    assert any("message" in body for body in agora.requests_for("get_inbox")) != old
    for request, reply in agora.exchanges:
        action = ACTIONS[request.path]
        assert verified(crate, action, request.body.decode())
        replied_to = action if reply.status == 200 else None
        assert crate("reply", action=replied_to, body=reply.bytes.decode())
