"""What `questions()` says of late messages, and of testimonies that it cannot read."""

import pytest

import onrecord
from onrecord.witness import Decision, Redacted, Testimony, split_for_dms
from tests.cases import MARKER, compact, example, replaced

LONG = "A line of the answer.\n" * 4
PARTS = split_for_dms(LONG, 80)


def test_a_correction_comes_with_its_question():
    questions = Decision.from_json(compact(example())).questions()
    assert {question.id: question.late for question in questions if question.late} == {
        5: ("A correction to 5: it was three hours, not two.",)
    }


def replying(texts):
    testimony = example("exchanges")
    exchange = testimony["record"][0]
    exchange["answer"], *exchange["late"] = (exchange["answer"] | {"text": text} for text in texts)
    return Testimony.from_json(compact(testimony)).questions()[0]


@pytest.mark.parametrize(
    ("texts", "answer", "late"),
    [
        (PARTS, LONG, ()),
        (PARTS[::-1], LONG, ()),
        ([PARTS[0], "Wait.", PARTS[1]], LONG, ("Wait.",)),
        (["Yes.", *PARTS], "Yes.", (LONG,)),
        (PARTS * 2, LONG, (LONG,)),
        (PARTS[:1], PARTS[0], ()),
        (PARTS[:1] * 2, PARTS[0], (PARTS[0],)),
    ],
)
def test_only_a_whole_set_of_labelled_parts_is_joined(texts, answer, late):
    question = replying(texts)
    assert (question.answer, question.late) == (answer, late)


def test_a_redacted_late_message_is_its_marker():
    (late,) = replying(["Yes.", MARKER]).late
    assert isinstance(late, Redacted)


def test_a_late_message_is_no_answer():
    testimony = example("exchanges")
    testimony["record"][2]["late"] = testimony["record"][1].pop("late")
    question = Testimony.from_json(compact(testimony)).questions()[-1]
    assert (question.answer, question.why.reason, len(question.late)) == (None, "timed_out", 1)


@pytest.mark.parametrize(
    ("attachments", "listed", "code"),
    [
        (MARKER, [], "testimony-redacted"),
        ([MARKER], [], "testimony-redacted"),
        ([{"name": MARKER, "note": ""}], [], "testimony-redacted"),
        (..., ["witness-indexer.json", "witness-night-owl.json"], "testimony-omitted"),
        (..., [], "testimony-missing"),
    ],
)
def test_an_absent_testimony_has_one_explanation(attachments, listed, code):
    data = replaced(example(), ("attachments",), attachments)
    entry = {"data": data, "attachments": [{"name": name} for name in listed]}
    decision = Decision.from_json(compact(entry))
    assert {question.unresolved for question in decision.questions()} == {code}
    assert {finding.code for finding in onrecord.check(entry)} == {code}
    assert onrecord.check(decision) == onrecord.check(entry)
    assert decision.testimony("indexer") is None


def test_a_testimony_is_read_from_its_wrapper():
    text = compact(example("testimony"))
    assert Testimony.from_json(f'{{"data":{text}}}').to_json() == text
