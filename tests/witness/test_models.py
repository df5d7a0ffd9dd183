import copy
import json
import pickle
from dataclasses import FrozenInstanceError, replace
from datetime import UTC, datetime
from uuid import UUID

import pytest
from hypothesis import given
from hypothesis import strategies as st

import onrecord.witness
from onrecord import RecordError
from onrecord.witness import (
    AgoraAnswer,
    Asked,
    Conversation,
    CouncilRound,
    CouncilSeat,
    Decision,
    Redacted,
    Testimony,
    Timestamp,
    Unanswered,
    Unheard,
    WitnessQuestion,
    examination,
)
from tests.cases import (
    MARKER,
    RECORDS,
    codes,
    compact,
    paths,
    pretty,
    record,
    replaced,
)
from tests.witness import decisions

LOADABLE = [
    case["record"]
    for case in RECORDS
    if not {"schema", "source-leaked"} & set(case["codes"])
    and not {"data", "inner"} & set(case["record"])
]
SAMPLES = [record(what) for what in ("a conversation", "exchanges", "a decision")]
TIME = "2026-11-02T02:00:23.023456789Z"
ID = "b9d989c9-a842-4611-9b98-e36a38002d3a"


def model_of(value):
    return Decision if "title" in value or "rounds" in value else Testimony


@pytest.mark.parametrize("value", LOADABLE)
def test_records_are_saved_byte_for_byte(value):
    for text in compact(value), pretty(value).encode(), "\ufeff" + json.dumps(value):
        model = model_of(value).from_json(text)
        for twin in model, pickle.loads(pickle.dumps(model)), copy.deepcopy(model), replace(model):
            assert twin == model
            assert hash(twin) == hash(model)
            assert twin.to_json() == compact(value)
            assert twin.to_json(pretty=True) == pretty(value)


@pytest.mark.parametrize("value", SAMPLES)
def test_a_marker_may_stand_for_any_value(value):
    for path in paths(value):
        text = compact(replaced(value, path, MARKER))
        assert codes(text) in ([], ["testimony-redacted"], ["testimony-redacted"] * 2), path
        model = model_of(value).from_json(text)
        assert replace(model).to_json() == text, path
        model.questions()


def test_a_redacted_round_is_a_marker_in_the_model():
    decision = Decision.from_json(compact(replaced(record("a decision"), ("rounds", 1), MARKER)))
    assert isinstance(decision.rounds[1], Redacted)


def test_spellings_and_unknown_keys_survive():
    numbers = '[1.50,1E5,-0,1e-7,1e400,123456789012345678901234567890,{"a":{}},[],"\\u001f\x7f"]'
    request = f'{{"z":{numbers},"model":"m","messages":[],"max_tokens":1}}'
    witness = f'{{"id":"a","name":"A","description":"","interest":"","x":{numbers}}}'
    text = f'{{"witness":{witness},"record":{request},"later":{numbers}}}'
    testimony = pickle.loads(pickle.dumps(Testimony.from_json(text)))
    assert testimony.to_json() == text
    assert Conversation(testimony.conversation.request).to_json() == request


def test_a_decision_keeps_its_key_order_and_adds_new_keys_last():
    text = '{"z":1,"rounds":[],"title":"T","a":2,"id":"G"}'
    decision = Decision.from_json(text)
    assert decision.to_json() == text
    added = replace(decision, extra={"b": 3, **decision.extra})
    assert added.to_json() == text[:-1] + ',"b":3}'
    pointer = WitnessQuestion("artist", "Night_Owl", Asked("message", 0), id=1)
    built = CouncilRound(2, "deliberation", witness_questions=[pointer], extra={"x": 1})
    assert built.to_json() == (
        '{"number":2,"round_type":"deliberation","responses":[],"steward_contribution":null,'
        '"witness_questions":[{"seat":"artist","witness":"night-owl","id":1,"message":0}],"x":1}'
    )


@pytest.mark.parametrize("what", ["a decision as the API serves it", "a test sitting"])
def test_a_decision_is_read_from_its_wrapper(what):
    wrapper = record(what)
    inner = wrapper.get("data") or wrapper["inner"]
    assert Decision.from_json(compact(wrapper)).to_json() == compact(inner)


@pytest.mark.parametrize(
    "text",
    [
        '"busy"',
        '"from_a_later_release"',
        '{"other":"reset"}',
        '{"api_refusal":{}}',
        '{"api_refusal":{"category":null,"explanation":"e","x":1}}',
        '{"later":null}',
        '{"later":{"seconds":1.0}}',
    ],
)
def test_a_reason_stays_as_read(text):
    assert replace(Unheard.from_json(text)).to_json() == text


def test_reasons_are_built_from_their_fields():
    assert Unheard("other", "reset").to_json() == '{"other":"reset"}'
    assert Unheard("api_refusal", category="c").to_json() == '{"api_refusal":{"category":"c"}}'
    assert Unheard.from_json('{"api_refusal":{"category":"c"}}') == Unheard(
        "api_refusal", category="c"
    )


@pytest.mark.parametrize(
    "build",
    [
        lambda: Unheard("other"),
        lambda: Unheard("busy", "why"),
        lambda: Unheard("busy", category="c"),
        lambda: Unheard("api_refusal", category=1),
        lambda: Unanswered("steward", 1, "q", "busy"),
        lambda: Unanswered("artist", True, "q", "busy"),
        lambda: Unanswered("artist", 1, "\ud800", "busy"),
        lambda: Unanswered("artist", 1, "q", "busy", id=0),
        lambda: Unanswered("artist", 1, "q", "busy", extra={"id": 0}),
        lambda: Unanswered("artist", 1, "q", "busy", extra={"x": float("nan")}),
        lambda: Unanswered("artist", 1, "q", "busy", extra={1: 1}),
        lambda: AgoraAnswer("no id", "a", TIME, TIME),
        lambda: AgoraAnswer(ID, "a", datetime(2026, 1, 1), TIME),
        lambda: AgoraAnswer(ID, "a", Timestamp(10**12), TIME),
        lambda: Timestamp(True),
        lambda: WitnessQuestion("artist", "a", Asked("elsewhere", 0)),
        lambda: WitnessQuestion("artist", "9 lives", Asked("message", 0)),
        lambda: Conversation({"model": "m", "messages": [{"role": "user"}], "max_tokens": 1}),
        lambda: Testimony("nobody", []),
        lambda: Decision("G", "T", [{"number": 1}]),
        lambda: object.__new__(Testimony),
    ],
)
def test_a_wrong_value_never_becomes_a_record(build):
    with pytest.raises(RecordError):
        build().to_json()


@pytest.mark.parametrize(
    ("text", "code", "path"),
    [
        ('{"seat":"artist","seat":"artist"}', "schema", "/seat"),
        ('{"round":1.0}', "schema", "/round"),
        ('{"round":"1"}', "schema", "/round"),
        ('{"round":-0}', "schema", "/round"),
        ('{"round":true,"x":NaN}', "json-syntax", "/x"),
        ('{"question":"\\ud800"}', "json-syntax", "/question"),
        ('{"question":"\ud800"}', "json-syntax", ""),
        (b'{"x":"\xff"}', "json-syntax", ""),
        ('["artist",1,"q","busy"]', "schema", ""),
        ('{"a/b":' + "[" * 128, "too-deep", "/a~1b"),
    ],
)
def test_a_refusal_has_a_code_and_a_path(text, code, path):
    with pytest.raises(RecordError) as caught:
        Unanswered.from_json(text)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.code, error.path) == (code, path)


@pytest.mark.parametrize("id", [ID.upper(), ID.replace("-", ""), f"{{{ID}}}", f"URN:UUID:{ID}"])
def test_ids_and_times_are_respelled(id):
    fields = {
        "message": id,
        "text": "",
        "sent_at": "2026-11-02T03:00:00.10+01:00",
        "received_at": TIME,
    }
    answer = AgoraAnswer.from_json(compact(fields))
    assert answer == AgoraAnswer(UUID(ID), "", datetime(2026, 11, 2, 2, 0, 0, 100_000, UTC), TIME)
    assert answer.to_json() == compact(
        fields | {"message": ID, "sent_at": "2026-11-02T02:00:00.100Z"}
    )


@given(st.datetimes(timezones=st.just(UTC)))
def test_a_datetime_survives_json(time):
    assert Timestamp.from_json(Timestamp.from_datetime(time).to_json()).to_datetime() == time


def test_a_conversation_is_a_frozen_json_value():
    request = record("a conversation")["record"]
    conversation = Conversation(request)
    conversation.messages.clear()
    assert conversation.request == request
    assert conversation == Conversation(dict(reversed(request.items())))
    assert Conversation(request | {"x": 1}) != Conversation(request | {"x": True})
    assert replace(conversation, request=request | {"model": "m"}).request["model"] == "m"
    with pytest.raises(FrozenInstanceError):
        conversation.request = {}
    match conversation:
        case Conversation({"model": model}):
            assert model == "example-model"


def test_questions_resolve_to_their_answers():
    value = record("a decision")
    decision = Decision.from_json(compact(value))
    indexer, owl = (json.loads(attached["content"]) for attached in value["attachments"])
    questions = {question.id: question for question in decision.questions()}
    assert list(questions) == list(range(1, 13))
    assert (questions[1].round, questions[1].seat, questions[1].witness) == (
        2,
        CouncilSeat.LAWYER,
        "indexer",
    )
    assert questions[1].answer == indexer["record"]["messages"][1]["content"][1]["text"]
    assert questions[3].text == owl["record"][0]["questions"][0]["question"]
    assert questions[3].answer == owl["record"][0]["answer"]["text"]
    assert questions[11].why == Unheard.from_json(compact(owl["unanswered"][0]["why"]))
    assert (questions[11].answer, questions[11].at) == (None, Asked("message", 2))
    assert decision.testimony("Night_Owl").questions() == [
        questions[id] for id in (3, 4, 7, 8, 11, 12)
    ]
    assert decision.testimony("nobody") is None


def test_questions_from_before_batches_resolve():
    decision = Decision.from_json(
        compact(record("a decision from before batches, with seeded turns"))
    )
    assert [(q.id, q.text, q.answer, q.why) for q in decision.questions()] == [
        (None, "Who runs you?", "A volunteer.", None),
        (None, "Why?", None, Unheard("timed_out")),
    ]


@pytest.mark.parametrize(
    "code", ["testimony-missing", "testimony-redacted", "testimony-omitted", "pointer-dangling"]
)
def test_a_question_that_does_not_resolve_says_why(code):
    decision = Decision.from_json(compact(record(f"a decision with {code}")))
    assert {question.unresolved for question in decision.questions()} == {None, code}


def test_pointers_to_one_question_share_its_text():
    value = record("a decision")
    value["rounds"][1]["witness_questions"] *= 2
    first, *others = (q for q in Decision.from_json(compact(value)).questions() if q.id == 1)
    assert [other.text is first.text for other in others] == [True]


@pytest.mark.parametrize("path", [("record", 0, "answer"), ("record", 0, "answer", "text")])
def test_a_redacted_answer_is_its_marker(path):
    testimony = Testimony.from_json(compact(replaced(record("exchanges"), path, MARKER)))
    assert isinstance(testimony.questions()[0].answer, Redacted)


def test_what_is_too_deep_to_load_is_not_saved():
    testimony = Testimony.from_json(compact(record("exchanges")))
    witness = replace(testimony.witness, extra={"x": json.loads("[" * 127 + "]" * 127)})
    with pytest.raises(RecordError, match="128 levels"):
        replace(testimony, witness=witness).to_json()


def test_a_subclass_loads_as_itself():
    class Heard(Testimony):
        pass

    text = compact(record("exchanges"))
    assert type(Heard.from_json(text)) is Heard
    assert Heard.from_json(text).to_json() == text


def test_an_empty_extra_is_a_dict_that_stays_empty():
    extra = Unanswered("artist", 1, "q", "busy").extra
    assert (json.dumps(extra), extra | {"a": 1}) == ("{}", {"a": 1})
    with pytest.raises(TypeError, match="frozen"):
        extra["a"] = 1


def test_examination_is_imported_from_the_witness_package():
    assert set(examination.__all__) <= set(onrecord.witness.__all__)
    assert onrecord.witness.Examination is examination.Examination


@pytest.mark.parametrize("value", [*SAMPLES, decisions.recused()])
def test_a_repeated_unknown_key_is_saved_twice_at_any_depth(value):
    repeats = '"x":1,"y":{"z":[{"k":1,"k":2}],"z":null},"x":2,"x":1'
    for within in {path[:-1] for path in paths(value) if isinstance(path[-1], str)}:
        if "why" not in within:
            text = compact(replaced(value, (*within, "@"), 0)).replace('"@":0', repeats)
            model = model_of(value).from_json(text)
            assert pickle.loads(pickle.dumps(replace(model))).to_json() == text, within


def test_a_repeated_unknown_key_reads_as_its_last_value():
    text = compact(record("exchanges"))[:-1] + ',"x":1,"x":2}'
    assert Testimony.from_json(text).extra["x"] == 2
