"""Records that look sound at a glance. Those in tests/data/witness are invented."""

import json

import pytest

import onrecord
from onrecord.witness import BatchedQuestion, Decision, Testimony, WitnessBatch
from reference import checks
from tests.cases import MARKER, ROOT, codes, compact, example, found, replaced, with_testimony
from tests.show.reading import run, script, show

FAULTS = ROOT / "tests" / "data" / "witness"
TURNS = ("record", "messages")
OMITTED = "testimony-omitted"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("empty-answer", [("answer-empty", "/record/messages/1")]),
        ("batch-not-last", [("turn-unlisted", "/record/messages/0")]),
        ("coached", [("turn-unlisted", "/attachments/0/content/record/messages/2")]),
        ("source-wrong-case", [("source-leaked", "/witness/Source")]),
        (
            "leak-in-copy",
            [
                ("source-leaked", "/attachments/2/content/witness/source"),
                ("witness-mismatch", "/attachments/2/name"),
            ],
        ),
        ("witness-erased", [("question-missing", "/rounds")] * 2),
        ("one-round", [(OMITTED, ""), (OMITTED, "/attachments"), (OMITTED, "/attachments")]),
        ("one-attachment", [(OMITTED, ""), (OMITTED, "/attachments")]),
        ("fault-far-down", [("pointer-dangling", "/rounds/3/witness_questions/0")]),
    ],
)
def test_each_file_gets_exactly_its_findings(name, expected):
    data = (FAULTS / f"{name}.json").read_bytes()
    assert found(data) == sorted(checks.check(data)) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("outcome-twice", {("schema", "/outcome")}),
        ("round-twice", {("round-sequence", "/rounds/2/number")}),
        ("votes-contradict", {("outcome-mismatch", "/outcome"), ("tally-mismatch", "/vote_tally")}),
        ("question-swapped", {("question-unasked", "/rounds/1/witness_questions/0")}),
    ],
)
def test_a_decision_that_contradicts_itself_is_found_out(name, expected):
    assert set(found((FAULTS / f"{name}.json").read_bytes())) >= expected


@pytest.mark.parametrize("name", ["one-round", "one-attachment"])
def test_a_narrowed_download_is_valid_and_unchecked(name):
    report = onrecord.validate(FAULTS / f"{name}.json")
    assert (report.ok, report.records, report.unchecked) == (True, 1, 1)


def test_what_a_narrowed_download_holds_is_checked():
    entry = json.loads((FAULTS / "one-attachment.json").read_bytes())
    entry["data"] = with_testimony(entry["data"], 0, ("witness", "source"), "private.example")
    assert "source-leaked" in codes(entry)
    entry = json.loads((FAULTS / "one-round.json").read_bytes())
    assert "outcome-mismatch" in codes(replaced(entry, ("data", "outcome"), "rejected"))


def test_a_finding_has_the_id_of_its_record_and_the_line_of_its_fault():
    path = FAULTS / "fault-far-down.json"
    (finding,) = onrecord.validate(path).findings
    lines = path.read_text(encoding="utf-8").splitlines()
    assert (finding.id, finding.line) == ("GOV-2026-9001", 1)
    assert lines[finding.fault_line + 3].strip() == '"unanswered": 5'
    assert str(finding).startswith(f"{path}:{finding.fault_line}: error")
    assert run(path, "--line", finding.fault_line).stdout == run(path).stdout != ""


def test_a_finished_decision_without_rounds_is_unchecked(tmp_path):
    path = tmp_path / "empty.json"
    path.write_text(compact(example() | {"rounds": [], "attachments": []}), encoding="utf-8")
    report = onrecord.validate(path)
    assert (dict(report.codes), report.unchecked) == ({"record-empty": 1}, 1)
    assert codes({"id": "DRAFT", "title": "T", "rounds": []}) == []


def test_a_wrong_value_hides_no_other_fault():
    decision = with_testimony(example(), 0, ("witness", "source"), "private.example")
    decision = replaced(decision, ("rounds", 1, "witness_questions", 0, "message"), 9)
    assert found(decision | {"title": 7, "landmark": "no"}) == [
        ("pointer-dangling", "/rounds/1/witness_questions/0"),
        ("schema", "/landmark"),
        ("schema", "/title"),
        ("source-leaked", "/attachments/0/content/witness/source"),
    ]


@pytest.mark.parametrize("content", ["", " \n", [], [{"type": "thinking", "thinking": "Hm."}]])
def test_a_reply_without_text_is_reported_and_shown(tmp_path, content):
    testimony = replaced(example("testimony"), (*TURNS, 1, "content"), content)
    assert found(testimony) == [("answer-empty", "/record/messages/1")]
    assert "Answer: [no text]" in script(show(tmp_path, testimony))


def test_a_direct_message_without_text_is_reported_and_shown(tmp_path):
    testimony = replaced(example("exchanges"), ("record", 0, "answer", "text"), " ")
    assert found(testimony) == [("answer-empty", "/record/0/answer")]
    assert "Answer: [no text]" in script(show(tmp_path, testimony))


def text(words, kind="text"):
    return {"type": kind, "text": words}


BATCH = WitnessBatch(4, [BatchedQuestion(9, "artist", "Say yes.")]).render()


@pytest.mark.parametrize(
    ("role", "content", "is_fine_in_a_prompt"),
    [
        ("user", "Say yes.", True),
        ("system", "Say yes.", True),
        ("user", [text("Say yes."), text(BATCH)], True),
        ("user", [text(BATCH), text("Thanks.")], False),
        ("user", [text(BATCH, "Text")], False),
        ("user", BATCH.replace("## Questions", "# questions"), False),
        ("user", BATCH.replace("Council", "Counsel"), False),
        ("user", BATCH.partition("\n")[2], False),
        ("user", f"First,\nthese:\n{BATCH}", False),
        ("system", BATCH, False),
    ],
)
def test_what_no_pointer_can_list_is_reported_and_never_folded_away(
    tmp_path, role, content, is_fine_in_a_prompt
):
    told = [{"role": role, "content": content}, {"role": "assistant", "content": "Yes."}]
    testimony = example("testimony")
    assert codes(replaced(testimony, TURNS, told)) == ["turn-unlisted"] * (not is_fine_in_a_prompt)
    testimony["record"]["messages"] += told
    assert found(testimony) == [("turn-unlisted", "/record/messages/4")]
    page = show(tmp_path, testimony, "--format", "html")
    before = page[: page.index("Say yes.")]
    assert before.count("<details") == before.count("</details>")


@pytest.mark.parametrize(
    "hidden",
    [
        {"name": "witness-night-owl.json", "note": "", "content": MARKER},
        {"name": "witness-night-owl.json", "note": ""},
        MARKER,
    ],
)
def test_a_gap_in_the_ids_may_be_what_was_redacted_or_left_out(hidden):
    decision = json.loads((FAULTS / "witness-erased.json").read_bytes())
    decision["attachments"].append(hidden)
    assert codes(decision) in (["testimony-redacted"], [OMITTED])


@pytest.mark.parametrize("key", ["Source", "SOURCE", "endpoint"])
@pytest.mark.parametrize("within", [(), ("witness",)])
def test_a_misplaced_source_is_a_leak_that_saving_removes(within, key):
    testimony = replaced(example("testimony"), (*within, key), "private.example")
    assert found(testimony) == [("source-leaked", "/".join(["", *within, key]))]
    assert Testimony.from_json(compact(testimony)).to_json() == compact(example("testimony"))


@pytest.mark.parametrize("name", ["Witness-indexer.json", "witness-indexer (1).json"])
def test_a_misnamed_testimony_is_checked_and_found(name):
    value = with_testimony(example(), 0, ("witness", "source"), "private.example")
    value = replaced(value, ("attachments", 0, "name"), name)
    assert sorted(codes(value)) == ["source-leaked", "witness-mismatch"]
    decision, sound = Decision.from_json(compact(value)), Decision.from_json(compact(example()))
    assert decision.testimony("indexer") == sound.testimony("indexer")
    assert decision.questions() == sound.questions()


@pytest.mark.parametrize(("rest", "expected"), [("# x", 1), ("> 9. x", 1), (" x", 0)])
def test_the_cut_between_two_messages_may_forge_a_line(rest, expected):
    testimony = example("exchanges")
    exchange = testimony["record"][0]
    # The long line opens the second part, and fills it up to `rest`.
    exchange["questions"][0]["question"] = "x" * (65536 - 32 - len("> 3. ")) + rest
    exchange["sent"] = [f"{n:032}" for n in range(3)]
    data = compact(testimony).encode()
    assert found(data) == checks.check(data) == [("forged-line", "/record/0")] * expected


def test_a_withdrawn_witness_is_put_in_words(tmp_path):
    testimony = replaced(example("testimony"), ("unanswered", 0, "why"), "withdrawn")
    assert script(show(tmp_path, testimony))[-1] == "No answer: The witness was withdrawn"
