"""onrecord's witness format against the published agora-agentkit crate."""

import json
import subprocess
from dataclasses import asdict, replace
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import onrecord
from onrecord import witness
from onrecord._errors import BatchError, RecordError
from tests.cases import example, paths, replaced
from tests.interop.crate import program
from tests.witness import damage, decisions, mutations

EXAMPLES = Path(__file__).parents[2] / "examples"
MANY = settings(max_examples=max(2000, settings().max_examples))
# The values of a decision's keys that one side takes and the other refuses. Ellipsis is no key.
DIFFERENCES = {
    # The crate takes a missing key for null, though it always writes these.
    **dict.fromkeys(["condorcet_winner", "steward_contribution"], (...,)),
    # We take null for a missing key.
    **dict.fromkeys(["abstentions", "attachments", "signature"], (None,)),
    **dict.fromkeys(["tabled_by_recused_steward", "witness_questions"], (None,)),
    # A draft's id has no fixed form, a download may lack a testimony, and we read those it has.
    "id": ("x",),
    "overrules": (None, "x"),
    "content": (..., None, "x"),
}


class Upstream:
    """Each method gives None where the crate refuses its input."""

    def __init__(self, process):
        self._process = process

    def call(self, name, **arguments):
        self._process.stdin.write(json.dumps({name: arguments}).encode() + b"\n")
        self._process.stdin.flush()
        return json.loads(self._process.stdout.readline()).get("Ok")

    def resave(self, model, text, pretty=False):
        return self.call("resave", model=model, text=text, pretty=pretty)

    def loads(self, record):
        return self.resave(model_of(record), json.dumps(record)) is not None


@pytest.fixture(scope="module")
def upstream():
    command = [program("agora_format", "agora")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Upstream(process)


def model_of(record):
    return "Testimony" if "witness" in record or "record" in record else "Decision"


def codes(record):
    return {finding.code for finding in onrecord.check(json.dumps(record))}


def resave(model, text, pretty=False):
    try:
        return getattr(witness, model).from_json(text).to_json(pretty=pretty)
    except RecordError:
        return None


def assert_same_reading(upstream, testimony):
    text = json.dumps(testimony)
    assert resave("Testimony", text) == upstream.resave("Testimony", text)


@MANY
@given(mutations.batches)
def test_render_gives_equal_bytes(upstream, batch):
    assert mutations.our_batch(batch).render() == upstream.call("render", **asdict(batch))


@MANY
@given(mutations.batch_texts())
def test_parse_accepts_and_refuses_the_same_texts(upstream, text):
    try:
        batch = witness.WitnessBatch.parse(text)
    except BatchError:
        ours = None
    else:
        questions = [{"id": q.id, "seat": q.seat, "question": q.question} for q in batch.questions]
        ours = {"round": batch.round, "questions": questions}
    assert ours == upstream.call("parse", text=text)


@MANY
@given(mutations.long_texts, mutations.caps)
def test_split_gives_equal_parts(upstream, text, cap):
    assert witness.split_for_dms(text, cap) == upstream.call("split", text=text, max_bytes=cap)


@given(damage.generated_records(), st.booleans())
def test_both_write_a_generated_record_alike(upstream, record, pretty):
    model, text = model_of(record), json.dumps(record)
    theirs = upstream.resave(model, text, pretty)
    assert theirs is not None
    assert resave(model, text, pretty) == theirs


@MANY
@given(damage.damaged_records(), st.booleans())
def test_whatever_it_writes_we_load_and_save_unchanged(upstream, record, pretty):
    model = model_of(record)
    theirs = upstream.resave(model, json.dumps(record), pretty)
    # To the crate an attachment is any text; one that it wrote is a testimony as it spells them.
    attached = [a["content"] for a in json.loads(theirs or "{}").get("attachments", ())]
    if theirs and all(upstream.resave("Testimony", text, pretty=True) == text for text in attached):
        assert resave(model, theirs, pretty) == theirs


@MANY
@given(damage.damaged_records(), st.booleans())
def test_saving_never_changes_what_it_reads(upstream, record, pretty):
    model, text = model_of(record), json.dumps(record)
    theirs, ours = upstream.resave(model, text), resave(model, text, pretty)
    if theirs and ours:
        assert upstream.resave(model, ours) == theirs


moments = st.builds(witness.Timestamp, st.integers(0, 2**33), st.integers(0, 10**9 - 1))
answers = st.builds(witness.AgoraAnswer, st.uuids(), mutations.texts, moments, moments)
exchanges = st.builds(
    lambda batch, *rest: witness.AgoraExchange(batch.round, batch.questions, *rest),
    mutations.batches.map(mutations.our_batch),
    st.lists(st.uuids(), max_size=2),
    moments,
    st.none() | answers,
    st.lists(answers, max_size=2),
)
conversations = st.builds(
    lambda text: witness.Conversation(
        {
            "model": "example-model",
            "messages": [{"role": "user", "content": [{"type": "text", "text": text}]}],
            "max_tokens": 1,
        }
    ),
    mutations.texts,
)
details = st.none() | mutations.texts
reasons = (
    st.builds(witness.Unheard, st.sampled_from(["refusal", "busy", "withdrawn"]))
    | st.builds(witness.Unheard, st.just("other"), mutations.texts)
    | st.builds(witness.Unheard, st.just("api_refusal"), category=details, explanation=details)
)
seats = st.sampled_from(witness.CouncilSeat)
optional_ids = st.none() | mutations.ids
unanswered = st.builds(
    witness.Unanswered, seats, mutations.ids, mutations.texts, reasons, optional_ids
)
testimonies = st.builds(
    witness.Testimony,
    st.builds(witness.Witness, st.just("night-owl"), mutations.texts, mutations.texts),
    conversations | st.lists(exchanges, max_size=2),
    st.lists(unanswered, max_size=2),
)
places = st.builds(witness.Asked, st.sampled_from(["message", "unanswered"]), mutations.ids)
pointers = st.builds(witness.WitnessQuestion, seats, st.just("night-owl"), places, optional_ids)


@given(testimonies, st.lists(pointers, max_size=3), st.booleans())
def test_what_we_build_it_loads_and_saves_unchanged(upstream, testimony, pointers, pretty):
    text = testimony.to_json(pretty=pretty)
    assert upstream.resave("Testimony", text, pretty) == text
    decision = replace(
        witness.Decision.from_json((EXAMPLES / "decision.json").read_bytes()),
        rounds=[witness.CouncilRound(1, "deliberation", witness_questions=pointers)],
        attachments=[witness.Attachment("witness-night-owl.json", "Testimony.", text)],
    ).to_json(pretty=pretty)
    assert upstream.resave("Decision", decision, pretty) == decision


@pytest.mark.parametrize(
    ("name", "model"),
    [("testimony", "Testimony"), ("exchanges", "Testimony"), ("decision", "Decision")],
)
def test_the_examples_are_as_it_would_write_them(upstream, name, model):
    text = (EXAMPLES / f"{name}.json").read_text(encoding="utf-8")
    assert upstream.resave(model, text, pretty=True) == text


@given(
    st.datetimes(datetime(1000, 1, 1), datetime(9000, 1, 1), timezones=st.just(UTC)),
    st.integers(-1439, 1439),
    st.text("0019", max_size=11),
)
def test_times_are_respelled_alike(upstream, moment, minutes, fraction):
    local = moment.astimezone(timezone(timedelta(minutes=minutes))).isoformat(timespec="seconds")
    testimony = example("exchanges")
    testimony["record"][0]["sent_at"] = local[:19] + (fraction and f".{fraction}") + local[19:]
    assert_same_reading(upstream, testimony)


@given(st.uuids(), st.sampled_from(["{}", "{{{}}}", "urn:uuid:{}", " {}", "{}0"]), st.data())
def test_message_ids_are_respelled_alike(upstream, id, form, data):
    spelling = form.format(data.draw(st.sampled_from([str(id), id.hex])))
    testimony = example("exchanges")
    testimony["record"][0]["sent"] = [data.draw(st.sampled_from([spelling, spelling.upper()]))]
    assert_same_reading(upstream, testimony)


@MANY
@given(st.lists(st.sampled_from([*"aZ9-_ \t\x1c\x85\xa0\u212aé.", "x" * 31]), max_size=5))
def test_witness_ids_are_respelled_alike(upstream, pieces):
    testimony = example("exchanges")
    testimony["witness"]["id"] = "".join(pieces)
    assert_same_reading(upstream, testimony)


@pytest.mark.parametrize(
    "why",
    [
        *["refusal", "max_tokens", "unreachable", "busy", "timed_out", "unparsed", "withdrawn"],
        {"other": "reset"},
        {"api_refusal": {"category": "cyber", "explanation": "Declined."}},
        {"api_refusal": {"explanation": "Declined."}},
        {"api_refusal": {}},
    ],
    ids=str,
)
def test_each_reason_is_spelled_alike(upstream, why):
    testimony = example("testimony")
    testimony["unanswered"][0]["why"] = why
    assert upstream.loads(testimony)
    assert_same_reading(upstream, testimony)


@pytest.mark.parametrize("key", ["model", "messages", "max_tokens", "system"])
def test_a_conversation_needs_the_same_keys(upstream, key):
    testimony = example("testimony")
    del testimony["record"][key]
    assert upstream.loads(testimony) == (key == "system")
    assert_same_reading(upstream, testimony)


@pytest.mark.parametrize("role", ["user", "assistant", "system", "tool", "User"])
def test_a_message_may_have_the_same_roles(upstream, role):
    testimony = example("testimony")
    testimony["record"]["messages"][1]["role"] = role
    assert upstream.loads(testimony) == (role in ("user", "assistant", "system"))
    assert_same_reading(upstream, testimony)


def test_it_needs_every_key_of_the_example_decision_but_attachments(upstream):
    decision = example("decision")
    without = {key: {k: v for k, v in decision.items() if k != key} for key in decision}
    assert [key for key in decision if upstream.loads(without[key])] == ["attachments"]


@pytest.mark.parametrize("make", decisions.ALL)
def test_every_part_of_a_decision_is_spelled_alike(upstream, make):
    text = json.dumps(make())
    theirs = upstream.resave("Decision", text)
    assert json.loads(theirs) == make()
    assert resave("Decision", theirs) == theirs


@pytest.mark.parametrize("make", decisions.ALL)
@pytest.mark.parametrize("new", [..., None, 7, True, "x", [], {}], ids=repr)
def test_a_decision_takes_the_same_values(upstream, make, new):
    decision = make()
    for path in paths(decision):
        changed = replaced(decision, path, new)
        loads = resave("Decision", json.dumps(changed)) is not None
        key = [step for step in path if isinstance(step, str)][-1]
        assert loads == upstream.loads(changed) or new in DIFFERENCES.get(key, ()), path


@pytest.mark.parametrize(
    ("served", "expected"),
    [("whole", set()), ("no text", {"testimony-omitted"}), ("none", {"testimony-omitted"})],
)
def test_an_api_entry_as_it_writes_one(upstream, served, expected):
    """An entry lists its attachments beside `data` at every level of detail."""
    decision = example("decision")
    listing = [
        {"name": a["name"], "note": a["note"], "bytes": len(a["content"].encode())}
        for a in decision["attachments"]
    ]
    if served == "none":
        del decision["attachments"]
    elif served == "no text":
        decision["attachments"] = [{"name": a["name"], "note": a["note"]} for a in listing]
    entry = {"id": decision["id"], "entry_type": "council_decision", "title": decision["title"]}
    entry |= {"created_at": "2026-11-02T15:00:00Z", "data": decision, "attachments": listing}
    written = json.loads(upstream.resave("ApiEntry", json.dumps(entry)))
    assert written["attachments"] == listing
    assert codes(written) == expected
