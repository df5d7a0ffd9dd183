import asyncio
import threading
from uuid import UUID

import pytest

from onrecord import ExaminationError
from onrecord.witness import Timestamp, Unheard, WitnessBatch, join_dms
from onrecord.witness.examination import Examination
from reference.stand_ins.agora import AgoraServer, refusal
from reference.stand_ins.server import HANG_UP, PATIENCE, Reply
from reference.stand_ins.witnesses import agent, council_env
from tests.examination.support import exchanges, hear, lost, on_agora, silent, texts

LONG = "Is this line, déjà vu, the same?\n" * 4000
SKEW = ["time-order"]


def test_an_exchange_with_the_account_from_the_environment(agora, monkeypatch):
    agora.befriend("scout")
    exam = Examination([agent("scout")])
    with pytest.raises(ExaminationError, match="needs AGORA_URL, AGORA_AGENT_ID, AGORA_SIGNING"):
        hear(exam, 2, "scout")
    for name, value in council_env(agora).items():
        monkeypatch.setenv(name, value)

    assert hear(exam, 2) == ["Answer 1 of scout."]

    (exchange,), (row,) = exchanges(exam), agora.rows
    receipt = next(reply.body for _, reply in agora.exchanges if "sent_at" in reply.body)
    assert exchange.sent == (UUID(receipt["id"]),)
    assert exchange.sent_at == Timestamp.parse(receipt["sent_at"])
    assert exchange.answer.message == UUID(row["id"])
    assert exchange.answer.sent_at == Timestamp.parse(row["sent_at"])


def test_a_long_batch_goes_in_order_and_only_what_follows_its_last_part_answers(agora):
    agora.befriend("scout")
    agora.script("send_message", None, lambda handle: (agora.dm("scout", "Go on."), handle())[1])
    exam = on_agora(agora)

    assert hear(exam, 2, "scout", question=LONG) == ["Answer 3 of scout."]

    parts = agora.texts_to("scout")
    assert [part[:13] for part in parts] == [f"[part {n} of 3]" for n in (1, 2, 3)]
    assert WitnessBatch.parse(join_dms(parts)).get(1).question == LONG
    assert [str(id) for id in exchanges(exam)[0].sent] == list(agora.delivered)
    assert texts(exam.other_messages()) == ["Go on."]


def test_messages_are_sorted_into_answers_late_ones_and_others(agora):
    def chatty():
        agora.dm("scout", "A broadcast.", kind="broadcast", recipient_id=None)
        agora.dm("stranger", "Buy now.")
        agora.dm("scout", "First.")
        agora.dm("scout", "Second.")

    agora.dm("scout", "Before it all.")
    agora.befriend("scout", chatty)
    exam = on_agora(agora)
    assert hear(exam, 2, "scout") == ["First."]

    agora.dm("scout", "Between rounds.")
    agora.befriend("scout")
    assert hear(exam, 3, "scout") == ["Answer 2 of scout."]
    agora.dm("scout", "Afterwards.")
    asyncio.run(exam.read_inbox())

    late = [texts(exchange.late) for exchange in exchanges(exam)]
    assert late == [["Second.", "Between rounds."], ["Afterwards."]]
    assert sorted(texts(exam.other_messages())) == ["A broadcast.", "Before it all.", "Buy now."]


def test_silence_times_out_and_what_comes_later_is_late(agora):
    agora.befriend("scout", silent)
    exam = on_agora(agora, wait=0.05)
    assert hear(exam, 2, "scout") == [Unheard("timed_out")]
    agora.dm("scout", "Sorry.")
    asyncio.run(exam.read_inbox())

    assert hear(exam, 2) == [Unheard("timed_out")]
    assert (exchanges(exam)[0].answer, texts(exchanges(exam)[0].late)) == (None, ["Sorry."])


@pytest.mark.parametrize(("delay", "heard"), [(0, "Here."), (2, Unheard("timed_out"))])
def test_after_an_outage_the_date_decides_whether_an_answer_was_in_time(
    agora, skip_ahead, delay, heard
):
    agora.befriend("scout", lambda: agora.dm("scout", "Here.", ago=-delay * PATIENCE))
    agora.script(
        "send_message", lambda handle: (agora.script("get_inbox", refusal(401)), handle())[1]
    )
    exam = on_agora(agora)
    with pytest.raises(ExaminationError):
        hear(exam, 2, "scout")

    skip_ahead(3600)
    assert hear(exam, 2) == [heard]


@pytest.mark.parametrize("trouble", [lost, HANG_UP, refusal(429, retry_after=0), refusal(500)])
def test_a_retried_dm_keeps_its_id_and_arrives_once(agora, trouble):
    agora.befriend("scout")
    agora.script("send_message", trouble)
    assert hear(on_agora(agora), 2, "scout") == ["Answer 1 of scout."]
    first, second = agora.requests_for("send_message")
    assert list(agora.delivered) == [first["message_id"]] == [second["message_id"]]


@pytest.mark.parametrize("offset", [-120, 0, 120])
def test_an_old_server_without_send_times_kinds_or_an_index(offset):
    with AgoraServer(old=True) as agora:
        agora.clock_offset = offset
        agora.dm("scout", "Before it all.")
        agora.befriend("scout")
        exam = on_agora(agora)
        for round in (2, 3):
            heard = hear(exam, round, "scout", findings=SKEW if offset < 0 else ())
            assert heard == [f"Answer {round - 1} of scout."]
    assert texts(exam.other_messages()) == ["Before it all."]


def test_without_a_kind_a_message_is_direct_if_it_has_a_recipient(agora):
    def answers():
        del agora.dm("scout", "A broadcast.", recipient_id=None)["kind"]
        del agora.dm("scout", "Here.")["kind"]

    agora.befriend("scout", answers)
    exam = on_agora(agora)
    assert hear(exam, 2, "scout") == ["Here."]
    assert texts(exam.other_messages()) == ["A broadcast."]


@pytest.mark.parametrize("suffix", ["", "/", "/agora", "/agora/"])
def test_the_url_is_the_origin_and_may_hold_the_apis_prefix(agora, suffix):
    agora.befriend("scout")
    agora.url += suffix
    assert hear(on_agora(agora), 2, "scout") == ["Answer 1 of scout."]
    assert all(request.path.startswith("/agora/api/") for request in agora.requests)


@pytest.mark.parametrize("status", [400, 404, 422])
def test_a_server_that_refuses_the_index_is_read_without_it(agora, status):
    agora.befriend("scout")
    agora.script("get_inbox", Reply(b"No such view", status))
    assert hear(on_agora(agora), 2, "scout") == ["Answer 1 of scout."]
    assert sum("view" in body for body in agora.requests_for("get_inbox")) == 1


@pytest.mark.parametrize("count", [3, 45, 200])
@pytest.mark.parametrize("lost_read", range(4))
@pytest.mark.parametrize("agora", [{}, {"index": False}], indirect=True, ids=["index", "no index"])
def test_nothing_is_lost_with_the_reply_to_any_read(agora, count, lost_read):
    def flood():
        for number in range(count):
            agora.dm("scout", str(number))
        agora.script("get_inbox", *[None] * lost_read, lost)

    agora.befriend("scout", flood)
    exam = on_agora(agora)
    assert hear(exam, 2, "scout") == ["0"]
    assert texts(exchanges(exam)[0].late) == [str(number) for number in range(1, count)]
    assert exam.other_messages() == []


def test_rows_that_make_no_sense_are_kept_apart(agora):
    rows = [7, {"body": "No id."}]

    def garbled():
        agora.script("get_inbox", Reply({"messages": rows}), Reply(b'{"messages": [{"body": "Cut'))
        for change in ({"sent_at": "noon"}, {"body": None}, {"body": "\ud800"}):
            rows.append(agora.dm("scout", "Garbled.", **change))
        agora.dm("scout", "Clear.")

    agora.befriend("scout", garbled)
    exam = on_agora(agora)
    assert hear(exam, 2, "scout") == ["Clear."]
    kept = exam.other_messages()
    assert [message.text for message in kept] == [None] * 6
    assert {"unreadable": '{"messages": [{"body": "Cut'} in [message.row for message in kept]


def test_a_cancelled_hearing_still_saves_the_read_that_was_under_way(agora):
    reading, cancelled = threading.Event(), threading.Event()

    def slowly(handle):
        reply = handle()
        reading.set()
        cancelled.wait(PATIENCE)
        return reply

    async def interrupt():
        hearing = asyncio.create_task(exam.hear(2))
        await asyncio.to_thread(reading.wait, PATIENCE)
        hearing.cancel()
        await asyncio.sleep(0)
        cancelled.set()
        with pytest.raises(asyncio.CancelledError):
            await hearing

    agora.befriend("scout", lambda: (agora.dm("scout", "Here."), agora.script("get_inbox", slowly)))
    exam = on_agora(agora)
    exam.ask(2, "lawyer", "scout", "Why?")
    asyncio.run(interrupt())
    assert texts(exam.other_messages()) == ["Here."]

    agora.rows.clear()
    assert hear(exam, 2) == ["Here."]
    assert len(agora.requests_for("send_message")) == 1


def test_fifty_agents_are_asked_at_once_and_share_one_reader(agora):
    names = [f"agent-{number}" for number in range(50)]
    everyone_is_asked = threading.Barrier(len(names), timeout=PATIENCE)
    for name in names:
        agora.befriend(name)
        agora.script("send_message", lambda handle: (everyone_is_asked.wait(), handle())[1])
    heard = hear(on_agora(agora, *names, poll=15), 2, *names)
    assert heard == [f"Answer 1 of {name}." for name in names]
    assert len(agora.requests_for("get_inbox")) < len(names)


@pytest.mark.parametrize("ago", [0, 299])
def test_an_encrypted_answer_counts_though_its_senders_clock_is_behind(agora, ago):
    agora.dm("scout", "Before it all.", encrypted=True)
    agora.befriend("scout", lambda: agora.dm("scout", "Déjà vu.", encrypted=True, ago=ago))
    assert hear(on_agora(agora), 2, "scout", findings=SKEW) == ["Déjà vu."]


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"sent_at": "2999-01-01T00:00:00Z"}, "signature is not its sender's"),
        ({"sender_public_key": "00" * 32}, "signature is not its sender's"),
        ({"sender_public_key": "00"}, "signature is not its sender's"),
        ({"id": "0" * 32}, "belongs to another message"),
        ({"ciphertext": "02" + "00" * 200}, "unknown form"),
        ({"wrapped_key": None, "body": "Take my word."}, "incomplete"),
    ],
)
def test_a_message_that_fails_its_check_is_never_testimony(agora, change, problem):
    def forged():
        agora.dm("scout", "Forged.", encrypted=True, **change)
        agora.dm("scout", "Genuine.")

    agora.befriend("scout", forged)
    exam = on_agora(agora)
    assert hear(exam, 2, "scout") == ["Genuine."]
    assert exchanges(exam)[0].late == ()
    (kept,) = exam.other_messages()
    assert (kept.text, problem in kept.problem) == (None, True)


def test_an_answer_that_cannot_be_opened_is_unparsed(agora):
    agora.befriend(
        "scout", lambda: agora.dm("scout", "Here.", encrypted=True, ago=1, ciphertext="")
    )
    exam = on_agora(agora, wait=0.05)
    assert hear(exam, 2, "scout") == [Unheard("unparsed")]


@pytest.mark.parametrize("key", [None, bytes(32)], ids=["no key", "wrong key"])
def test_an_encrypted_answer_waits_in_the_folder_for_the_key(agora, tmp_path, key):
    agora.befriend("scout", lambda: agora.dm("scout", "Here.", encrypted=True))
    with (
        on_agora(agora, folder=tmp_path, encryption_key=key) as exam,
        pytest.raises(ExaminationError, match=r"is saved, but .*AGORA_ENCRYPTION_KEY"),
    ):
        hear(exam, 2, "scout")

    agora.rows.clear()
    with on_agora(agora, folder=tmp_path) as exam:
        assert hear(exam, 2, findings=SKEW) == ["Here."]
    assert exam.other_messages() == []
