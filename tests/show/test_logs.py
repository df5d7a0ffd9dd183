"""A conversation that spans its file, with one message or event on each line."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import onrecord
from tests.cases import compact, pretty
from tests.show.reading import run, script
from tests.show.test_command import LINE, kinds

QUESTION = compact({"role": "user", "content": "Where is it?"})
BROKEN = '{"role":"user","content":"h'
UNKNOWN = compact({"role": "narrator", "content": "Meanwhile"})
EVENT = compact({"type": "function_call", "call_id": "e", "name": "find", "arguments": "{}"})


def call(id, arguments="{}", spell=compact):
    called = {"id": id, "type": "function", "function": {"name": id, "arguments": arguments}}
    return spell({"role": "assistant", "tool_calls": [called]})


def result_of(id):
    return compact({"role": "tool", "tool_call_id": id, "content": "ok"})


def log(folder, *lines):
    path = folder / "b.jsonl"
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("lines", "code"),
    [
        ([BROKEN], "json-syntax"),
        ([BROKEN, BROKEN], "json-syntax"),
        ([UNKNOWN, UNKNOWN], "part-unread"),
        ([BROKEN, compact({"type": "novel"})], "json-syntax"),
    ],
)
def test_a_log_without_a_readable_line_costs_no_other_record(tmp_path, lines, code):
    log(tmp_path, *lines)
    for name in "a.json", "c.json":
        (tmp_path / name).write_bytes(LINE)
    text, page = run(tmp_path), run(tmp_path, "--format", "html")
    assert (text.exit_code, text.stderr, page.exit_code) == (0, "", 0)
    assert kinds(text) == ["Testimony", "Unreadable record", "Testimony"]
    assert code in text.stdout
    assert code in page.stdout
    assert "c.json" in page.stdout


@pytest.mark.parametrize("first", [BROKEN, UNKNOWN, EVENT])
def test_the_first_line_does_not_decide_whether_the_rest_is_shown(tmp_path, first):
    path = log(tmp_path, first, QUESTION)
    assert "Question: Where is it?" in script(run(path).stdout)
    assert [entry.record.question for entry in onrecord.read(path)] == ["Where is it?"]


@pytest.mark.parametrize(
    "before",
    [[], [QUESTION], [QUESTION, "", ""], [QUESTION, BROKEN], [QUESTION + QUESTION]],
    ids=["nothing", "a line", "empty lines", "a broken line", "two on a line"],
)
@pytest.mark.parametrize("spell", [compact, pretty])
def test_a_finding_stands_at_its_call(tmp_path, before, spell):
    calls = [call("a"), result_of("a"), call("b", "{", spell), result_of("b"), call("c")]
    path = log(tmp_path, *before, *calls)
    (line,) = (f.line for f in onrecord.validate(path).findings if f.code == "arguments-not-json")
    lines = script(run(path, columns=None).stdout)
    shown = lines[lines.index("Call 3: c") - 1]
    assert shown.startswith("Warning: arguments-not-json")
    assert f"(line {line}, /tool_calls/0" in shown


def test_a_finding_is_not_put_at_another_call_of_its_line(tmp_path):
    path = log(tmp_path, QUESTION, call("a") + call("b", "{"), result_of("a"), result_of("b"))
    lines = script(run(path).stdout)
    assert not lines[lines.index("Call 2: b") - 1].startswith("Warning")


def test_line_finds_a_log_by_a_broken_line_at_its_end(tmp_path):
    assert kinds(run(log(tmp_path, QUESTION, BROKEN), "--line", 2)) == ["Conversation"]


LINES = [QUESTION, BROKEN, UNKNOWN, EVENT, call("a", "{"), result_of("a"), "", "7", "{}", "[]"]


@given(st.lists(st.sampled_from(LINES), max_size=6), st.sampled_from(LINES[:6]))
def test_any_log_is_shown_with_each_finding_once(tmp_path_factory, lines, first):
    path = log(tmp_path_factory.getbasetemp(), first, *lines)
    result = run(path, columns=None)
    assert result.exit_code == 0
    passages = (line.split(": ") for line in script(result.stdout))
    shown = [passage[1] for passage in passages if passage[0] in ("Error", "Warning")]
    assert sorted(shown) == sorted(finding.code for finding in onrecord.validate(path).findings)
