import asyncio
import gzip
import socket
import threading
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from onrecord import ExaminationError
from onrecord.witness import CouncilSeat, Unheard
from onrecord.witness.examination import Examination, MessagesDriver, _transport
from reference.stand_ins.messages import error, message
from reference.stand_ins.server import HANG_UP, PATIENCE, STALL, Reply
from reference.stand_ins.witnesses import model
from tests.examination.support import hear

# An empty thinking block, keys out of order, a null, an unknown block, and odd numbers.
BLOCKS = (
    '[{"signature":"c2ln","thinking":"","type":"thinking"},'
    '{"type":"redacted_thinking","data":"b3BhcXVl"},'
    '{"type":"text","text":""},'
    '{"type":"gauge","values":[1.50,1e3,-0.0,-0,1E400,123456789012345678901234567890]},'
    '{"type":"text","text":"Déjà vu.","citations":null}]'
)
TOOL_USE = {"type": "tool_use", "id": "t1", "name": "look", "input": {}}
TEXT = {"type": "text", "text": "Well"}


def raw(content):
    return Reply(b'{"stop_reason":"end_turn","content":%s}' % content)


def test_two_rounds_with_the_defaults(api):
    seeded = [{"role": "user", "content": "Ready?"}, {"role": "assistant", "content": "Yes."}]
    exam = Examination([model("indexer", api.url, system="Be brief.", messages=seeded, top_k=3)])

    async def sitting():
        assert exam.ask(2, CouncilSeat.LAWYER, "indexer", "Who runs you?") == 1
        await exam.hear(2)

    asyncio.run(sitting())
    assert hear(exam, 3, "indexer") == ["Answer 3 of indexer."]

    first, second = (request.json for request in api.requests)
    batch = "## Questions from the Council (round 2)\n\n### Lawyer\n> 1. Who runs you?\n"
    asked = {"role": "user", "content": [{"type": "text", "text": batch}]}
    assert first == {
        "model": "indexer",
        "max_tokens": 256,
        "system": "Be brief.",
        "top_k": 3,
        "messages": [*seeded, asked],
    }
    assert exam.testimonies()[0].conversation.messages[:-1] == second["messages"]
    assert [exam.witness_questions(round)[0].at.index for round in (2, 3)] == [2, 4]


def test_blocks_go_on_the_record_and_back_exactly_as_received(api, tmp_path):
    witnesses = [model("a", api.url, max_tokens=128_000)]
    api.script("a", raw(BLOCKS.encode()))
    with Examination(witnesses, tmp_path) as exam:
        hear(exam, 2, "a")
    with Examination(witnesses, tmp_path) as exam:
        hear(exam, 3, "a")

    turn = f'{{"role":"assistant","content":{BLOCKS}}}'
    assert turn in exam.testimonies()[0].to_json()
    assert turn in api.requests[1].body.decode()


CALLED_A_TOOL = Unheard("other", "the witness called a tool instead of answering")
DETAILS = {"type": "refusal", "category": "cyber", "explanation": None}
FAILURES = {
    "refusal": (message([], "refusal", stop_details=None), Unheard("refusal")),
    "details": (
        message([], "refusal", stop_details=DETAILS),
        Unheard("api_refusal", None, "cyber"),
    ),
    "max_tokens": (message("Well", "max_tokens"), Unheard("max_tokens")),
    "hang up": (HANG_UP, Unheard("unreachable")),
    "cut off": (
        Reply(b"{", 200, {"Content-Length": 9, "Connection": "close"}),
        Unheard("unreachable"),
    ),
    **{str(status): (error(status), Unheard("busy")) for status in (429, 503, 529)},
    "html": (Reply(b"<html>"), Unheard("unparsed")),
    "no message": (Reply([]), Unheard("unparsed")),
    "no stop reason": (message("Well", None), Unheard("unparsed")),
    "no blocks": (raw(b'"Well"'), Unheard("unparsed")),
    "no block": (raw(b"[7]"), Unheard("unparsed")),
    "no text": (raw(b'[{"type":"text","text":7}]'), Unheard("unparsed")),
    "not UTF-8": (raw(b'[{"type":"text","text":"\xff"}]'), Unheard("unparsed")),
    "surrogate": (raw(b'[{"type":"text","text":"\\ud800"}]'), Unheard("unparsed")),
    "NaN": (raw(b'[{"type":"text","text":"a","n":NaN}]'), Unheard("unparsed")),
    "deep": (raw(b"[" * 100_000), Unheard("unparsed")),
    "huge": (message("x" * _transport.MAX_REPLY_BYTES), Unheard("unparsed")),
    "gzip": (Reply(gzip.compress(b"{}"), 200, {"Content-Encoding": "gzip"}), Unheard("unparsed")),
    "tool use": (message([TOOL_USE], "tool_use"), CALLED_A_TOOL),
    "stray tool use": (message([TEXT, TOOL_USE]), CALLED_A_TOOL),
    "empty": (message([]), Unheard("other", "the answer was empty")),
    "blank": (message(" \n"), Unheard("other", "the answer was empty")),
    "paused": (
        message("Well", "pause_turn"),
        Unheard("other", "the reply stopped with pause_turn"),
    ),
    "400": (error(400, "Too long"), Unheard("other", "HTTP 400: Too long")),
    "400, surrogate": (error(400, "\ud800"), Unheard("other", "HTTP 400: ?")),
    "400, endless": (error(400, "x" * 5000), Unheard("other", "HTTP 400: " + "x" * 990)),
    "502": (Reply(b"<html>", 502), Unheard("other", "HTTP 502")),
}


@pytest.mark.parametrize(("reply", "why"), FAILURES.values(), ids=FAILURES)
def test_each_failure_gets_its_reason_and_leaves_others_alone(api, reply, why):
    api.script("a", reply, reply)
    witnesses = [model("a", api.url), model("b", api.url)]
    exam = Examination(witnesses, messages=MessagesDriver(retries=1))
    assert hear(exam, 2, "a", "b") == [why, "Answer 1 of b."]
    assert exam.testimonies()[0].conversation.messages == []


def test_an_unanswered_batch_is_left_out_of_the_next_request(api):
    api.script("a", message("Well", "max_tokens"))
    exam = Examination([model("a", api.url)])
    hear(exam, 2, "a")
    assert hear(exam, 3, "a") == ["Answer 1 of a."]


def test_a_closed_port_is_unreachable():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        exam = Examination([model("a", f"http://127.0.0.1:{held.getsockname()[1]}")])
        assert hear(exam, 2, "a") == [Unheard("unreachable")]


def test_a_stall_times_out(api):
    api.script("a", STALL)
    assert hear(Examination([model("a", api.url)], wait=0.2), 2, "a") == [Unheard("timed_out")]


def test_retries_wait_as_long_as_the_server_asks(api, monkeypatch):
    pauses, sleep = [], asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: pauses.append(seconds) or sleep(0))
    date = format_datetime(datetime.now(UTC) + timedelta(seconds=1000), usegmt=True)
    api.script("a", error(429, retry_after=90), error(529, retry_after=date), HANG_UP, error(500))
    statuses = []

    heard = hear(Examination([model("a", api.url)]), 2, "a", progress=statuses.append)

    assert heard == ["Answer 1 of a."]
    assert [pause for pause in pauses if pause > 1] == [90, pytest.approx(1000, abs=PATIENCE)]
    assert statuses[1].detail == "HTTP 429; retry 1 of 4 in 90.0 s"
    assert [status.state for status in statuses] == ["hearing"] * 5 + ["answered"]


@pytest.mark.parametrize("retry_after", ["3000", "inf"])
def test_a_retry_after_beyond_the_wait_is_busy_at_once(api, retry_after):
    api.script("a", error(429, retry_after=retry_after))
    assert hear(Examination([model("a", api.url)]), 2, "a") == [Unheard("busy")]
    assert len(api.requests) == 1


@pytest.mark.parametrize("status", [401, 403])
def test_a_missing_or_rejected_key_keeps_the_questions_queued(api, monkeypatch, status):
    exam = Examination([model("a", api.url, "A_KEY"), model("b", api.url)])
    with pytest.raises(ExaminationError, match=r"witness a: .* is not set.*stay queued"):
        hear(exam, 2, "a", "b")
    assert api.requests_of("a") == []

    monkeypatch.setenv("A_KEY", "the-key-of-a")
    api.script("a", error(status))
    with pytest.raises(ExaminationError, match="witness a: the server rejected its key"):
        hear(exam, 2)
    assert exam.testimonies()[0].questions() == []

    assert hear(exam, 2) == ["Answer 1 of a.", "Answer 1 of b."]
    assert len(api.requests_of("b")) == 1


@pytest.mark.parametrize("suffix", ["", "/", "/v1", "/v1/messages"])
def test_an_endpoint_may_be_written_with_the_apis_path(api, suffix):
    hear(Examination([model("a", f"{api.url}/team{suffix}")]), 2, "a")
    assert api.requests[0].path == "/team/v1/messages"


def test_no_witness_waits_for_another(api):
    # More than the 100 connections that httpx allows by default.
    ids = [f"w{number}" for number in range(110)]
    everyone_is_asked = threading.Barrier(len(ids), timeout=PATIENCE)
    for id in ids:
        api.script(id, lambda request: message(str(everyone_is_asked.wait())))
    answers = hear(Examination([model(id, api.url) for id in ids]), 2, *ids)
    assert sorted(map(int, answers)) == list(range(len(ids)))
