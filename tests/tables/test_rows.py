"""What the cells hold, also where a record is redacted, narrowed or wrong."""

import json
from datetime import UTC, datetime

import pyarrow
import pytest

import onrecord
from onrecord.recall import ToolCount, usage
from tests.archive.support import CHAT, GOOD, lines, write
from tests.cases import MARKER, example, replaced, with_testimony
from tests.tables.support import EXAMPLES, columns, partial_rows, rows

COUNTS = ("rounds", "witnesses", "questions")
USED = [
    {"role": "user", "content": "Ship it"},
    {
        "role": "assistant",
        "content": [
            {"type": "tool_use", "id": "a", "name": "pack", "input": {"n": 1}},
            {"type": "tool_use", "id": "b", "name": "ship", "input": "not JSON"},
            {"type": "tool_use", "id": "c", "name": "ship", "input": {}},
        ],
    },
    {
        "role": "user",
        "content": [
            {"type": "tool_result", "tool_use_id": "a", "content": "Zoë\n", "is_error": False},
            {"type": "tool_result", "tool_use_id": "b", "content": "[1, 2]", "is_error": True},
            {"type": "tool_result", "tool_use_id": "z", "content": "stray", "is_error": True},
        ],
    },
]


@pytest.fixture
def save(tmp_path):
    return lambda *records: write(tmp_path / "archive.jsonl", lines(*records))


def test_a_decision_has_the_time_and_standing_of_its_download(save):
    entry = {"id": "GOV-2026-9001", "type": "governance", "entry_type": "council_decision"}
    entry |= {"created_at": "2026-11-02T03:00:11.123456789+01:00", "standing": "overruled"}
    path = save(example(), entry | {"data": example()}, entry | {"data": example(), "round": 1})
    time = datetime(2026, 11, 2, 2, 0, 11, 123456, UTC)
    assert columns(rows("decisions", path), "file", "line", "created_at", "standing", *COUNTS) == [
        (str(path), 1, None, None, 5, 2, 7),
        (str(path), 2, time, "overruled", 5, 2, 7),
        (str(path), 3, time, "overruled", None, None, None),
    ]


def test_a_redacted_value_is_its_marker_in_text_and_null_elsewhere(save):
    decision = replaced(example(), ("rounds", 0, "responses", 0, "vote"), MARKER)
    decision = replaced(decision, ("rounds", 0, "number"), MARKER)
    votes, gap = partial_rows("votes", save(decision))
    assert (columns(votes[:2], "round", "vote"), gap) == ([(None, MARKER), (None, "yes")], None)


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("votes", ("rounds",)),
        ("votes", ("rounds", 1)),
        ("votes", ("rounds", 1, "responses")),
        ("votes", ("rounds", 1, "responses", 2)),
        ("questions", ("rounds", 1)),
        ("questions", ("rounds", 1, "witness_questions")),
    ],
)
def test_rows_that_a_redaction_hides_are_warned_of(save, name, path):
    whole = len(rows(name, save(example())))
    with pytest.warns(onrecord.IncompleteTableWarning, match="/".join(map(str, path)) + r"\)$"):
        assert len(rows(name, save(replaced(example(), path, MARKER)))) < whole


def test_a_count_that_a_redaction_hides_is_null(save):
    path = save(
        replaced(example(), ("rounds", 1), MARKER), replaced(example(), ("rounds",), MARKER)
    )
    assert columns(rows("decisions", path), *COUNTS) == [(5, None, None), (None, None, None)]


def test_a_record_that_is_redacted_whole_is_warned_of(save):
    path = save(GOOD, {"entry_type": "council_decision", "data": MARKER})
    with pytest.warns(onrecord.IncompleteTableWarning, match=":2: warning testimony-redacted"):
        assert rows("decisions", path) == []


def test_a_wrong_value_fails_the_tables_that_read_it(save):
    path = save(replaced(example(), ("rounds", 0, "responses", 0, "vote"), "maybe"), CHAT)
    with pytest.raises(pyarrow.ArrowInvalid, match=":1: error schema"):
        rows("votes", path)
    votes, gap = partial_rows("votes", path)
    assert [vote["vote"] for vote in votes[:2]] == [None, "yes"]
    assert "/rounds/0/responses/0/vote" in gap
    assert len(rows("conversations", path)) == 1


def test_a_testimony_that_cannot_be_read_fails_the_questions(save):
    path = save(with_testimony(example(), 0, ("witness", "name"), 7))
    with pytest.raises(pyarrow.ArrowInvalid, match="/attachments/0/content/witness/name"):
        rows("questions", path)


def test_so_does_a_batch_that_does_not_parse(tmp_path):
    text = (EXAMPLES / "testimony.json").read_bytes().replace(b"### Lawyer", b"### Jester")
    with pytest.raises(pyarrow.ArrowInvalid, match="error batch-malformed"):
        rows("questions", write(tmp_path / "torn.json", text))


def test_questions_by_direct_message_have_times_and_late_replies():
    asked = rows("questions", EXAMPLES / "exchanges.json")
    assert asked[0]["sent_at"] == datetime(2026, 11, 2, 14, 5, 11, 204518, UTC)
    assert asked[0]["answered_at"] == datetime(2026, 11, 2, 14, 6, 40, 118204, UTC)
    assert sum(len(question["late"]) for question in asked) == 1
    assert columns(asked[-1:], "answer", "answered_at", "why") == [(None, None, "timed_out")]


@pytest.mark.parametrize("as_log", [False, True])
def test_calls_and_their_counts(save, as_log):
    path = save(*USED) if as_log else save(USED)
    names = "tool", "call_id", "arguments", "answered", "is_error", "output_bytes"
    assert columns(rows("calls", path), *names) == [
        ("pack", "a", '{"n":1}', True, False, 5),
        ("ship", "b", '"not JSON"', True, True, 6),
        ("ship", "c", "{}", False, None, None),
    ]
    names = "form", "status", "question", "answer", "calls", "errors"
    assert columns(rows("conversations", path), *names) == [
        ("anthropic", "unfinished", "Ship it", None, 3, 1)
    ]
    assert usage(path, tools="pack").tools == (ToolCount("ship", 2, 1), ToolCount("pack", 1, 0))


def test_a_conversation_of_text_alone_has_no_form(save):
    assert columns(rows("conversations", save(CHAT)), "form", "status") == [(None, "answered")]


def test_tools_and_messages_are_as_for_validate(save):
    with pytest.warns(onrecord.UncalledToolWarning, match="typo"):
        counted = rows("conversations", EXAMPLES / "recall.jsonl", tools="typo")
    assert {row["memories"] for row in counted} == {0}
    path = save({"run": {"chat": USED}})
    assert len(rows("calls", path, messages="/run/chat")) == 3
    with pytest.raises(pyarrow.ArrowInvalid, match="no record has anything at '/chat'"):
        rows("calls", save(USED), messages="/chat")


def test_a_broken_line_of_a_log_fails_the_calls(tmp_path):
    path = write(tmp_path / "log.jsonl", lines(*USED) + b'{"role": "assi')
    with pytest.raises(pyarrow.ArrowInvalid, match=":4: error json-syntax"):
        rows("calls", path)
    assert len(partial_rows("calls", path)[0]) == 3


@pytest.mark.parametrize("name", ["decisions", "votes", "questions"])
def test_records_in_a_file_that_opens_as_a_log_fail_the_council_tables(save, name):
    with pytest.raises(pyarrow.ArrowInvalid, match=":2: error schema"):
        rows(name, save(USED[0], example()))


@pytest.mark.parametrize("name", ["votes", "questions"])
def test_rounds_that_a_record_lacks_are_warned_of(save, name):
    decision = example()
    one_round = decision | {"rounds": decision["rounds"][1:2]}
    narrowed = {"id": decision["id"], "round": 2, "data": one_round}
    assert "testimony-omitted" in partial_rows(name, save(narrowed))[1]
    assert "record-empty" in partial_rows(name, save(decision | {"rounds": []}))[1]


def test_a_question_that_no_round_points_to_is_warned_of(save):
    path = save(replaced(example(), ("rounds", 1, "witness_questions"), []))
    with pytest.warns(onrecord.IncompleteTableWarning, match="question-unlisted"):
        assert len(rows("questions", path)) < 7


def test_so_is_a_batch_that_readers_miss(save):
    batch = "## Questions from the Council (round 1)\n\n### Artist\n> 1. Why?\n"
    content = [{"type": "text", "text": batch}, {"type": "text", "text": "Be brief."}]
    turns = [{"role": "user", "content": content}, {"role": "assistant", "content": "No."}]
    testimony = GOOD | {"record": {"model": "example-model", "messages": turns, "max_tokens": 1}}
    attachment = {"name": "witness-a.json", "note": "", "content": json.dumps(testimony)}
    decision = {"id": "x", "title": "Hidden", "rounds": [], "attachments": [attachment]}
    for record in (testimony, decision):
        with pytest.warns(onrecord.IncompleteTableWarning, match="turn-unlisted"):
            assert rows("questions", save(record)) == []


@pytest.mark.parametrize("wrong", [{"created_at": "2026-11-02 14:05:11"}, {"standing": {"x": 1}}])
def test_a_wrong_value_beside_a_decision_fails_its_table(save, wrong):
    with pytest.raises(pyarrow.ArrowInvalid, match=f"in the entry's `{next(iter(wrong))}`"):
        rows("decisions", save({"id": example()["id"], **wrong, "data": example()}))


def test_calls_join_the_conversations_that_share_a_line(save):
    path = save([{"messages": USED[:1]}, {"messages": USED}])
    first, second = columns(rows("conversations", path), "line", "column")
    assert first != second
    assert set(columns(rows("calls", path), "line", "column")) == {second}


def test_a_call_whose_result_may_be_unread_is_not_called_unanswered(save):
    path = save([*USED[:2], {"role": "toolResult", "toolCallId": "a", "content": "ok"}])
    assert {call["answered"] for call in partial_rows("calls", path)[0]} == {None}


@pytest.mark.parametrize(
    ("roles", "status", "answer"),
    [
        (["user", "assistant"], "answered", "1"),
        (["user", "assistant", "user"], "continued", "1"),
        (["assistant", "user"], "unfinished", None),
        (["assistant"], "answered", "0"),
    ],
)
def test_an_answer_follows_the_question(save, roles, status, answer):
    path = save([{"role": role, "content": str(nth)} for nth, role in enumerate(roles)])
    assert columns(rows("conversations", path), "status", "answer") == [(status, answer)]


@pytest.mark.parametrize(
    "refusing",
    [{"content": None, "refusal": "No."}, {"content": [{"type": "refusal", "refusal": "No."}]}],
)
def test_a_refusal_is_an_answer(save, refusing):
    path = save({"choices": [{"message": {"role": "assistant", **refusing}}]})
    assert columns(rows("conversations", path), "status", "answer") == [("answered", "No.")]


def codex_line(text):
    message = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}
    return {"type": "response_item", "payload": message}


def claude_code_line(text, **more):
    return {"type": "user", "sessionId": "s", "message": {"role": "user", "content": text}, **more}


@pytest.mark.parametrize(
    ("injected", "line"),
    [
        (codex_line("<environment_context>\n</environment_context>"), codex_line),
        (codex_line("# AGENTS.md instructions for /srv/kiln"), codex_line),
        (claude_code_line("Caveat", isMeta=True), claude_code_line),
        (claude_code_line("<command-name>/clear</command-name>"), claude_code_line),
    ],
)
def test_what_the_program_sent_in_the_users_name_is_not_the_question(save, injected, line):
    path = save(injected, line("<task>Fix it</task>"))
    (entry,), (row,) = onrecord.read(path), rows("conversations", path)
    assert row["question"] == entry.record.question == "<task>Fix it</task>"


@pytest.mark.parametrize("carry", [dict, json.dumps])
def test_an_output_has_one_size_whatever_carries_it(save, carry):
    content = carry({"structuredContent": "a\nb"})
    path = save([*USED[:2], {"role": "tool", "tool_call_id": "a", "content": content}])
    assert rows("calls", path)[0]["output_bytes"] == 3
