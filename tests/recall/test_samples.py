"""The invented files of tests/data/conversations, through every command and function."""

import warnings
from pathlib import Path

import pytest
from click.testing import CliRunner

import onrecord
from onrecord.cli import main
from onrecord.recall import RecallTrace, UnreadPartWarning, read_conversation, usage

FOLDER = Path(__file__).parents[1] / "data" / "conversations"
NOTHING_FOUND = "found-without-retrieval"
# The calls of each file, and its findings.
EXPECTED = {
    "arguments-cut.json": (1, ["arguments-not-json"]),
    "batch-requests.jsonl": (0, []),
    "belief-insufficient.jsonl": (1, [NOTHING_FOUND]),
    "budgeted.jsonl": (0, []),
    "codex-log.jsonl": (2, ["call-unanswered"]),
    "count-zero.jsonl": (1, [NOTHING_FOUND]),
    "failed.jsonl": (1, ["recall-failed"]),
    "footer-comment.jsonl": (0, ["footer-malformed"]),
    "footer-typo.jsonl": (0, ["footer-malformed", "cited-not-retrieved"]),
    "half-surrogate.jsonl": (1, []),
    "history.traj": (1, []),
    "id-echoed.jsonl": (1, [NOTHING_FOUND, "cited-not-retrieved"]),
    "langchain.json": (1, []),
    "late-result.json": (1, ["output-late"]),
    "message-a-line.jsonl": (1, []),
    "no-id-no-name.jsonl": (1, []),
    "parallel-missing.json": (2, ["call-unanswered"]),
    "same-id.jsonl": (2, ["duplicate-call"]),
    "schema-lookup.jsonl": (2, [NOTHING_FOUND]),
    "seat-number.json": (1, []),
    "server-tool.json": (1, []),
    "unknown-parts.jsonl": (0, ["part-unread"] * 2),
    "wiki-read.jsonl": (1, []),
}


@pytest.mark.parametrize("name", EXPECTED)
def test_each_file(name):
    path, (calls, codes) = FOLDER / name, EXPECTED[name]
    report, used = onrecord.validate(path), usage(path)
    assert (report.calls, [finding.code for finding in report.findings]) == (calls, codes)
    assert [finding.code for finding in onrecord.check(path.read_bytes())] == codes
    assert report.records == used.conversations + used.failed == 1 + name.startswith("batch")

    shown = CliRunner().invoke(main, ["show", str(path)], catch_exceptions=False)
    assert shown.stdout.count("━━ Conversation") == report.records
    assert all(code in shown.stdout for code in codes)
    if report.records == 1:
        with warnings.catch_warnings(action="ignore", category=UnreadPartWarning):
            trace = RecallTrace.from_messages(path.read_bytes())
        assert sum(tool.args is not None for tool in trace.tools) == calls
        assert f"Call {calls}" in shown.stdout or not calls


def test_a_folder_has_them_all():
    report = onrecord.validate(FOLDER)
    assert (report.records, report.ignored) == (len(EXPECTED) + 1, 0)


def test_among_calls_with_one_id_the_name_decides():
    read = read_conversation((FOLDER / "same-id.jsonl").read_text(), tools="mem")
    assert [citation.entity for citation in read.citations] == ["C-1"]


def test_a_finding_in_a_log_has_its_own_line():
    (finding,) = onrecord.validate(FOLDER / "codex-log.jsonl").findings
    assert (finding.line, finding.fault_line, finding.path) == (7, 7, "/payload")
    assert finding.id == "00000000-0000-4000-8000-000000000001"
