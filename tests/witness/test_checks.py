import json

import pytest

import onrecord
from onrecord.witness import BatchedQuestion, Testimony, Witness, WitnessBatch
from tests.cases import (
    MARKER,
    RECORDS,
    codes,
    compact,
    paths,
    pretty,
    record,
    replaced,
    with_testimony,
)

POINTER = ("rounds", 1, "witness_questions", 0)
BATCH = ("record", "messages", 0, "content", 0, "text")
QUESTION = ("record", 0, "questions", 0, "question")


def resolve(value, pointer):
    for step in pointer.split("/")[1:]:
        value = json.loads(value) if isinstance(value, str) else value
        value = value[int(step) if isinstance(value, list) else step]
    return value


@pytest.mark.parametrize("case", RECORDS, ids=lambda case: case["what"])
def test_each_case_gets_exactly_its_codes(case):
    value = case["record"]
    findings = onrecord.check(compact(value))
    assert sorted({finding.code for finding in findings}) == case["codes"]
    for finding in findings:
        assert resolve(value, finding.path) is not None
    for other in json.dumps(value, sort_keys=True).encode(), pretty(value), value:
        assert onrecord.check(other) == findings


def test_a_model_is_checked_as_its_json():
    text = compact(record("a testimony with round-order"))
    assert onrecord.check(Testimony.from_json(text)) == onrecord.check(text) != []
    assert [finding.code for finding in onrecord.check(Testimony(Witness("a", 1), []))] == [
        "schema"
    ]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("", "json-syntax"),
        ("{", "json-syntax"),
        ('{"witness": 1, "x": NaN}', "json-syntax"),
        ('{"witness": 1} and more', "json-syntax"),
        (b'{"witness": "\xe9"}', "json-syntax"),
        (b'{"a": 1}\xe9', "json-syntax"),
        ("\ud800", "json-syntax"),
        ("{}", "unknown-record"),
        ("[]", "unknown-record"),
        ("[1, 2]", "unknown-record"),
        ('{"data": []}', "unknown-record"),
        ('{"data": 1}', "unknown-record"),
        ('{"record": []}', "schema"),
        ("[" * 100_000, "too-deep"),
        ('{"data":' * 100_000, "too-deep"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_bad_input_is_one_finding(text, code):
    assert codes(text) == [code]


@pytest.mark.parametrize(("levels", "expected"), [(127, []), (128, ["too-deep"])])
def test_a_record_may_be_128_levels_deep(levels, expected):
    text = compact(record("exchanges"))[:-1] + ',"x":' + "[" * levels + "]" * levels + "}"
    assert codes(text) == codes(f'{{"data":{text}}}') == expected


def test_the_keys_tell_the_kind_in_any_order():
    testimony = record("a testimony with round-order")
    assert codes({"messages": [], "data": {}, "rounds": []} | testimony) == ["round-order"]
    assert codes({"data": testimony} | record("a decision")) == []


@pytest.mark.parametrize(
    "break_", ["\r", "\v", "\f", "\x1c", "\x1d", "\x1e", "\x85", "\u2028", "\u2029"]
)
@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (" \t# x", ["forged-line"]),
        ("> 9.", ["forged-line"]),
        ("x", ["unquoted-text"]),
        (" \n# x", []),
        ("", []),
    ],
)
def test_every_line_break_is_checked(break_, after, expected):
    question = f"ok{break_}{after}"
    batch = WitnessBatch(2, [BatchedQuestion(1, "artist", question)]).render()
    assert codes(replaced(record("a conversation"), BATCH, batch)) == expected
    assert codes(replaced(record("exchanges"), QUESTION, question)) == expected
    assert codes(json.dumps(replaced(record("exchanges"), QUESTION, question))) == expected


@pytest.mark.parametrize(("lines", "expected"), [(10_000, []), (11_000, ["parts-missing"])])
def test_parts_are_counted_on_the_rendered_batch(lines, expected):
    assert codes(replaced(record("exchanges"), QUESTION, "\n" * lines)) == expected


@pytest.mark.parametrize(
    ("path", "new", "expected"),
    [
        ((*POINTER, "seat"), "engineer", ["question-mismatch"]),
        ((*POINTER, "message"), 2, ["pointer-dangling"]),
        ((*POINTER, "message"), 2**32 - 1, ["pointer-dangling"]),
        ((*POINTER, "unanswered"), 0, ["schema"]),
        ((*POINTER, "witness"), "night-owl", ["pointer-dangling"]),
        ((*POINTER, "witness"), "nobody", ["testimony-missing"]),
        ((*POINTER, "id"), ..., ["pointer-dangling"]),
        (("attachments", 1, "name"), "witness-Night_Owl.json", ["witness-mismatch"]),
        (POINTER, ..., ["question-unlisted"]),
        (("rounds", 3, "witness_questions", 0, "unanswered"), 1, ["question-mismatch"]),
        (("attachments", 0), ..., ["testimony-missing"]),
        (("attachments", 0, "content"), "{", ["json-syntax"]),
        (("attachments", 0, "content"), "[]", ["schema"]),
    ],
)
def test_one_fault_in_a_decision_is_one_finding(path, new, expected):
    assert codes(replaced(record("a decision"), path, new)) == expected


@pytest.mark.parametrize(
    ("index", "path", "new", "expected"),
    [
        (0, BATCH, "## Questions from the Council (round two)", ["batch-malformed"]),
        (0, ("witness", "name"), 1, ["schema"]),
        (1, ("unanswered", 0, "round"), 9, ["question-mismatch"]),
    ],
)
def test_one_fault_in_an_attached_testimony_is_one_finding(index, path, new, expected):
    findings = onrecord.check(with_testimony(record("a decision"), index, path, new))
    assert [finding.code for finding in findings] == expected
    assert findings[0].path.startswith(f"/attachments/{index}/content/{path[0]}")


@pytest.mark.parametrize("index", [0, 1])
def test_a_marker_in_an_attached_testimony_is_never_an_error(index):
    decision = record("a decision")
    for path in paths(json.loads(decision["attachments"][index]["content"])):
        assert codes(with_testimony(decision, index, path, MARKER)) in (
            [],
            ["testimony-redacted"],
        ), path


def test_two_witnesses_may_not_share_an_id():
    decision = with_testimony(record("a decision"), 1, ("record", 0, "questions", 0, "id"), 1)
    assert codes(replaced(decision, ("rounds", 1, "witness_questions", 2, "id"), 1)) == [
        "duplicate-id"
    ]


def test_a_stray_pointer_from_before_batches_is_one_finding():
    decision = record("a decision from before batches, with seeded turns")
    assert codes(replaced(decision, (*POINTER, "message"), 0)) == ["pointer-dangling"]


def test_attachments_listed_beside_the_data_were_left_out():
    decision = record("a decision")
    listed = [
        {"name": attached["name"], "note": "", "bytes": 1} for attached in decision["attachments"]
    ]
    assert codes({"attachments": listed, "data": decision}) == []
    findings = onrecord.check(
        {"data": replaced(decision, ("attachments",), ...), "attachments": listed}
    )
    assert [finding.code for finding in findings] == ["testimony-omitted"] * 2
    assert "full_with_attachments" in findings[0].message


def test_other_attachments_are_not_judged():
    decision = record("a decision")
    decision["attachments"].append({"name": "minutes.md", "note": "", "content": "# Not JSON"})
    assert codes(decision) == []


def test_a_repeated_silent_question_is_one_finding():
    testimony = record("exchanges")
    questions = testimony["record"][2]["questions"]
    questions.append(questions[0])
    assert codes(testimony) == ["duplicate-id"]


def test_a_summary_download_says_how_to_get_the_rest():
    (finding,) = onrecord.check({"entry_type": "council_decision", "title": "A summary"})
    assert finding.code == "unknown-record"
    assert "full_with_attachments" in finding.message


@pytest.mark.parametrize("entry_type", [MARKER, "CouncilDecision"])
def test_breaking_a_decision_does_not_get_it_skipped(entry_type):
    broken = replaced(record("a decision"), ("title",), 1)
    assert codes({"entry_type": entry_type, "data": broken}) == ["schema"]


@pytest.mark.parametrize("attachments", [MARKER, [MARKER], [{"name": MARKER, "note": ""}]])
def test_a_redacted_attachment_is_unchecked_without_any_pointer(attachments):
    decision = {"id": "G", "title": "T", "rounds": [], "attachments": attachments}
    assert codes(decision) == ["testimony-redacted"]


def test_a_marker_within_a_batch_is_a_redaction():
    batch = WitnessBatch(2, [BatchedQuestion(1, "artist", MARKER)]).render()
    assert codes(replaced(record("a conversation"), BATCH, batch)) == ["testimony-redacted"]


def test_a_decision_may_have_a_key_of_a_testimony():
    assert codes({"record": 1} | record("a decision")) == []


@pytest.mark.parametrize(
    ("text", "cause"), [("[NaN]", "NaN and"), ("Nightly export", "expected a")]
)
def test_nan_is_blamed_only_where_it_stands(text, cause):
    assert onrecord.check(text)[0].message.startswith(cause)
