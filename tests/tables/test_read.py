"""`onrecord.read`."""

import subprocess
import sys
from subprocess import PIPE

import pytest

import onrecord
from onrecord.recall import RecallConversation, read_conversation
from onrecord.witness import Decision, Testimony
from tests.archive.support import BAD, CHAT, GOOD, WARNED, lines, write
from tests.cases import MARKER, ROOT, compact, example
from tests.tables.support import EXAMPLES


def outline(entry):
    return entry.line, entry.record and type(entry.record), [found.code for found in entry.findings]


def test_each_record_comes_in_order_with_its_findings(tmp_path):
    wrapped = {"entry_type": "council_decision", "data": example()}
    redacted, other = wrapped | {"data": MARKER}, {"entry_type": "appeal", "data": {}}
    records = lines(GOOD, wrapped, BAD, other, CHAT, redacted, WARNED) + b"{oops\n"
    entries = list(onrecord.read(write(tmp_path / "a.jsonl", records)))
    assert list(map(outline, entries)) == [
        (1, Testimony, []),
        (2, Decision, []),
        (3, None, ["schema"]),
        (5, RecallConversation, []),
        (6, None, ["testimony-redacted"]),
        (7, Testimony, ["time-order"]),
        (8, None, ["json-syntax"]),
    ]
    assert entries[1].record == Decision.from_json(compact(example()))
    assert {entry.file for entry in entries} == {str(tmp_path / "a.jsonl")}


def test_a_log_is_one_conversation():
    path = ROOT / "tests" / "data" / "conversations" / "codex-log.jsonl"
    assert [entry.record for entry in onrecord.read(path)] == [read_conversation(path.read_bytes())]


def test_tools_and_messages_are_as_for_validate(tmp_path):
    entries = onrecord.read(EXAMPLES / "recall.jsonl", tools=iter(["typo"]))
    assert {entry.record.citations for entry in entries} == {()}
    path = write(tmp_path / "a.jsonl", lines({"run": {"chat": CHAT}}))
    assert [entry.record.answer for entry in onrecord.read(path, messages="run/chat")] == ["Hi"]
    with pytest.raises(onrecord.ArchiveError, match="no record has anything at"):
        list(onrecord.read(path, messages="/chat"))


def test_a_file_that_cannot_be_read_raises_after_the_others(tmp_path):
    entries = onrecord.read(tmp_path / "missing.json", EXAMPLES / "decision.json")
    assert isinstance(next(entries).record, Decision)
    with pytest.raises(onrecord.ArchiveError, match=r"missing\.json"):
        next(entries)
    with pytest.raises(onrecord.ArchiveError, match="no records were found"):
        list(onrecord.read(tmp_path))


def test_a_record_comes_before_the_input_ends():
    program = "import onrecord; print(next(onrecord.read('-')).record.witness.id)"
    with subprocess.Popen(
        [sys.executable, "-c", program], stdin=PIPE, stdout=PIPE, bufsize=0
    ) as run:
        try:
            with pytest.raises(OSError, match=r"Errno"):  # noqa: PT012
                for _ in range(10_000):
                    run.stdin.write(lines(GOOD) * 1000)
            assert (run.stdout.read().strip(), run.wait(120)) == (b"a", 0)
        finally:
            run.kill()


def test_a_log_is_as_deep_as_the_list_of_its_lines(tmp_path):
    for depth, codes in [(126, []), (127, ["too-deep"])]:
        deep = '{"role": "user", "content": "Why?", "x": ' + "[" * depth + "]" * depth + "}"
        text = '{"role": "system", "content": "Be brief."}\n' + deep
        (entry,) = onrecord.read(write(tmp_path / "log.jsonl", text.encode()))
        assert entry.record
        assert [finding.code for finding in entry.findings] == codes
