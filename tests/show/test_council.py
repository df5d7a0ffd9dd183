import json

import pytest

from onrecord import _core
from onrecord._archive import Extracted, Options, follow
from onrecord._transcript.build import transcribe
from onrecord.witness import Decision
from onrecord.witness._model import UNREADABLE
from tests.cases import (
    MARKER,
    RECORDS,
    ROOT,
    codes,
    compact,
    example,
    paths,
    record,
    replaced,
    with_testimony,
)
from tests.show.reading import is_telling, run, script, show

EXAMPLE = ROOT / "examples" / "decision.json"


def after(lines, opening):
    """The lines that follow the first one with this opening."""
    return lines[next(n for n, line in enumerate(lines) if line.startswith(opening)) + 1 :]


def test_a_decision_reads_by_round_and_witness():
    lines = script(run(EXAMPLE, "--only", "witnesses").stdout)
    assert lines[:2] == ["# Decision", f"Title: {example()['title']}"]
    assert "Findings: none" in lines
    assert [line.partition(":")[0] for line in after(lines, "# Round 2")[:8]] == [
        *("Witness", "Lawyer #1", "Engineer #2", "Thinking", "Answer"),
        *("Witness", "Artist #3", "Answer"),
    ]
    assert after(lines, "Lawyer #5") == [
        "Answer: 5. No. It was read with two hours to spare.",
        "Late message: A correction to 5: it was three hours, not two.",
        "# Round 4",
        "Witness: Indexer",
        "Artist #6: What would you show a reader while the index is incomplete?",
        "No answer: No reply came in time",
        "Witness: Night Owl",
        "Engineer #7: Would a banner on the search page have been enough?",
        "No answer: No reply came in time",
    ]


@pytest.mark.parametrize("case", RECORDS, ids=lambda case: case["what"])
def test_every_finding_is_shown_once(tmp_path, case):
    lines = script(show(tmp_path, case["record"]))
    shown = [line.split(": ")[1] for line in lines if line.startswith(("Error:", "Warning:"))]
    assert sorted(shown) == sorted(codes(case["record"]))


@pytest.mark.parametrize(
    ("why", "words"),
    [
        ("refusal", "The API's classifier blocked the request"),
        ({"other": "reset"}, "Another reason: reset"),
        (
            {"api_refusal": {"category": "c", "explanation": "e"}},
            "The API refused the request: c: e",
        ),
        ({"asleep": {"hours": 2}}, 'asleep: {"hours":2}'),
        (MARKER, MARKER),
    ],
)
def test_a_reason_is_put_in_words(tmp_path, why, words):
    testimony = replaced(example("testimony"), ("unanswered", 0, "why"), why)
    assert script(show(tmp_path, testimony))[-1] == f"No answer: {words}"


@pytest.mark.parametrize(
    ("why", "row"),
    [
        ("timed_out", "┆ No reply came in time"),
        ("No reply came in time", "│ No reply came in time"),
        ({"other": "reset"}, "│ Another reason: reset"),
    ],
)
def test_a_recorded_reason_does_not_pass_for_a_remark(tmp_path, why, row):
    testimony = replaced(example("testimony"), ("unanswered", 0, "why"), why)
    assert f"No answer {row}" in show(tmp_path, testimony)


def test_a_question_that_no_round_lists_is_shown_with_its_finding(tmp_path):
    decision = replaced(example(), ("rounds", 2, "witness_questions", 1), ...)
    finding, answer, *_ = after(script(show(tmp_path, decision)), "Lawyer #5: Did the appeal")
    assert finding.startswith("Warning: question-unlisted")
    assert answer.startswith("Answer: 5. No.")


def test_a_faulty_pointer_is_reported_beside_its_question(tmp_path):
    decision = replaced(example(), ("rounds", 1, "witness_questions", 0, "message"), 9)
    lines = script(show(tmp_path, decision))
    assert after(lines, "Lawyer #1: Were agents")[0].startswith("Error: pointer-dangling")


@pytest.mark.parametrize(
    ("path", "new", "state"),
    [
        (("attachments", 0), ..., "[not attached]"),
        (("attachments", 0, "content"), ..., "[left out]"),
        (("attachments", 0, "content"), MARKER, MARKER),
        (("attachments", 0, "content"), "{ not JSON", "[unreadable]"),
        (("attachments", 0, "content"), "", "[unreadable]"),
        (("attachments", 0, "content"), 7, "[unreadable]"),
    ],
)
def test_without_one_testimony_its_pointers_and_the_other_are_shown(tmp_path, path, new, state):
    lines = script(show(tmp_path, replaced(example(), path, new)))
    assert {f"Testimony: {state}", f"Lawyer #1: {state}", f"Artist #6: {state}"} <= set(lines)
    assert "Answer: 5. No. It was read with two hours to spare." in lines


def test_a_wrong_field_costs_that_field_alone(tmp_path):
    decision = with_testimony(example(), 1, ("record", 1, "answer", "text"), 5)
    lines = script(show(tmp_path, decision))
    answer, finding, late, *_ = after(lines, "Lawyer #5: Did the appeal")
    assert answer == "Answer: [unreadable]"
    assert finding.startswith("Error: schema")
    assert late.startswith("Late message: A correction")


def test_a_missing_key_costs_that_key_alone(tmp_path):
    lines = script(show(tmp_path, replaced(example(), ("title",), ...)))
    assert "Title: [unreadable]" in lines
    assert after(lines, "# Witnesses") == after(script(run(EXAMPLE).stdout), "# Witnesses")


def test_a_malformed_batch_is_shown_as_it_stands(tmp_path):
    path = ("record", "messages", 2, "content", 0, "text")
    decision = with_testimony(example(), 0, path, "## Questions from the Council (round 3)\nWhy?")
    shown = show(tmp_path, decision, "--only", "witnesses")
    _, turn, finding, _, answer, *_ = after(script(shown), "# Round 3")
    assert turn == "User turn: ## Questions from the Council (round 3) Why?"
    assert finding.startswith("Error: batch-malformed")
    assert answer.startswith("Answer: 4. Delayed")


def test_seeded_turns_and_questions_without_ids_are_shown(tmp_path):
    decision = record("a decision from before batches, with seeded turns")
    lines = script(show(tmp_path, decision, columns=110))
    for question in Decision.from_json(compact(decision)).questions():
        opening = f"{question.seat.title()}: {question.text.split()[0]}"
        assert any(line.startswith(opening) for line in lines)
    labels = [line.partition(":")[0] for line in lines]
    assert labels.index("User turn") < labels.index("Assistant turn") < labels.index("Framing")
    assert "not found" not in "".join(lines)


@pytest.mark.parametrize("output", ["text", "html"])
@pytest.mark.parametrize("extra", [{}, {"unknown": 1}])
def test_a_leaked_source_is_not_repeated(tmp_path, output, extra):
    source = {"anthropic": {"endpoint": "https://private.example", "prompt": {}} | extra}
    testimony = replaced(example("testimony"), ("witness", "source"), source)
    shown = show(tmp_path, testimony, "--format", output)
    assert "Were agents told" in shown
    assert "private.example" not in shown


@pytest.mark.parametrize(
    "again", ['}], "content": []', ', "text": 7}]', ', "type": "image"}]', '}], "content": null']
)
def test_a_batchs_turn_with_a_repeated_key_is_shown(tmp_path, again):
    batch = json.dumps("## Questions from the Council (round 2)\n\n### Lawyer\n> 1. Who?\n")
    turn = f'{{"role": "user", "content": [{{"type": "text", "text": {batch}{again}}}'
    path = tmp_path / "a.json"
    path.write_text(f'{{"witness": {{"id": "a"}}, "record": {{"messages": [{turn}]}}}}')
    shown = run(path).stdout
    assert "Who?" in shown
    assert "the key is repeated" in shown


def changed(value, new):
    """`value` with `new` at each path in turn, those inside its attachments too."""
    for path in paths(value):
        if is_telling(path):
            yield replaced(value, path, new)
    for index, attachment in enumerate(value.get("attachments", ())):
        if attachment.get("content", "").startswith("{"):
            for path in paths(json.loads(attachment["content"])):
                yield with_testimony(value, index, path, new)


def check_findings_survive(tmp_path, values):
    archive = tmp_path / "changed.jsonl"
    archive.write_text("\n".join(map(compact, values)), encoding="utf-8")
    extracted = []
    listing = _core.Listing([archive])
    problems, _ = follow(_core.extract(listing, Options(), None), listing, take=extracted.extend)
    assert not problems
    assert extracted
    for shown_record in map(Extracted._make, extracted):
        findings = shown_record.findings
        transcript = transcribe(shown_record)
        groups = [group for section in transcript.sections for group in section.groups]
        passages = [passage for group in [transcript.summary, *groups] for passage in group]
        assert all(isinstance(passage.text, str) for passage in passages)
        shown = [e.text.partition(":")[0] for e in passages if e.tone in ("error", "warning")]
        assert sorted(shown) == sorted(finding.code for finding in findings)
        assert not any("AMD-" in passage.label + passage.time for passage in passages)
        assert all(passage.remark for passage in passages if passage.text == UNREADABLE)


@pytest.mark.parametrize("case", RECORDS, ids=lambda case: case["what"])
def test_a_marker_may_stand_anywhere(tmp_path, case):
    check_findings_survive(tmp_path, changed(case["record"], MARKER))


@pytest.mark.parametrize("new", [..., None, -1, "x", [], [1], {}], ids=repr)
@pytest.mark.parametrize("name", ["decision", "testimony", "exchanges"])
def test_a_wrong_value_may_stand_anywhere(tmp_path, name, new):
    check_findings_survive(tmp_path, changed(example(name), new))


def test_a_long_batch_has_its_answer_once(tmp_path):
    testimony = example("exchanges")
    questions = [{"id": id, "seat": "artist", "question": "Why?"} for id in range(100, 2100)]
    testimony["record"][0]["questions"] = questions
    shown = show(tmp_path, testimony)
    assert (shown.count("│ Why?"), shown.count("No results.")) == (2000, 1)


@pytest.mark.parametrize(("faults", "shown"), [(1000, 1000), (1001, 0)])
def test_only_a_great_many_wrong_fields_leave_the_finding_alone(tmp_path, faults, shown):
    testimony = example("exchanges")
    testimony["record"][0]["questions"] = [
        {"id": "1", "seat": "artist", "question": "Why?"}
    ] * faults
    lines = script(show(tmp_path, testimony))
    assert lines.count("Artist: Why?") == shown
    assert any(line.startswith(f"Findings: {faults:,} errors") for line in lines)


def test_a_wrong_reason_does_not_pass_for_a_redaction(tmp_path):
    testimony = replaced(example("testimony"), ("unanswered", 0, "why"), {"other": 7})
    assert "No answer: [unreadable]" in script(show(tmp_path, testimony))


@pytest.mark.parametrize("key", ["witness", "record"])
def test_a_broken_decision_is_shown_as_one_whatever_its_other_keys(tmp_path, key):
    lines = script(show(tmp_path, example("decision") | {"title": 7, key: "x"}))
    assert lines[:2] == ["# Decision", "Title: [unreadable]"]


def test_a_testimony_under_a_respelled_name_is_shown_as_it_is_checked(tmp_path):
    decision = replaced(example("decision"), ("attachments", 0, "name"), "witness-Indexer.json")
    shown = show(tmp_path, decision)
    assert "Were agents told" in shown
    assert "witness-mismatch" in shown


def test_an_overruled_decision_says_so():
    lines = script(run(ROOT / "tests" / "data" / "witness" / "overruled.json").stdout)
    assert lines[2:4] == ["Standing: overruled", "Date: 2026-11-02T15:00:00Z"]
    assert not any(line.startswith("Standing") for line in script(run(EXAMPLE).stdout))
