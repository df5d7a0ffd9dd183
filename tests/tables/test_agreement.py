"""The tables say what the models, the traces and `validate` say."""

import json
from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import onrecord
from onrecord.recall import read_conversation, usage
from onrecord.witness import Decision, Redacted
from reference import recall_corpus as corpus
from tests.archive.support import lines, report_of, write
from tests.cases import ROOT
from tests.recall.test_reference import damaged
from tests.tables.support import EXAMPLES, columns, partial_rows, rows
from tests.witness.damage import downloads, generated_records

MANY = settings(max_examples=max(200, settings().max_examples))
SAMPLES = sorted((ROOT / "tests" / "data" / "conversations").iterdir())


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("tables") / "archive.jsonl"


def known(value):
    """A value as a column that cannot hold a marker has it."""
    return None if isinstance(value, Redacted) else value


def known_items(items):
    return [item for item in known(items) or () if known(item) is not None]


def times(testimony, question):
    exchanges = question.at and question.at.kind == "message" and testimony.exchanges
    exchange = exchanges[question.at.index] if exchanges else None
    sent = known(exchange and exchange.sent_at)
    answer = known(exchange and exchange.answer)
    answered = known(answer and answer.sent_at)
    return sent and sent.to_datetime(), answered and answered.to_datetime()


def question_row(model, question):
    is_decision = isinstance(model, Decision)
    testimony = question.at and (model.testimony(question.witness) if is_decision else model)
    return (
        model.id if is_decision else None,
        *(question.round, question.seat, question.witness, question.id, question.text),
        *(question.answer, list(question.late), getattr(question.why, "reason", question.why)),
        *times(testimony, question),
        question.unresolved,
    )


def own(listed):
    """Each row's cells after `file` and `line`."""
    return [tuple(row.values())[2:] for row in listed]


@MANY
@given(downloads | generated_records())
def test_the_council_tables_agree_with_the_models(path, value):
    (entry,) = onrecord.read(write(path, lines(value)))
    model, (questions, gap) = entry.record, partial_rows("questions", path)
    if model is None:
        assert gap
        return
    assert own(questions) == [question_row(model, question) for question in model.questions()]
    (votes, _), (decisions, _) = partial_rows("votes", path), partial_rows("decisions", path)
    if not isinstance(model, Decision):
        assert votes == decisions == []
        return
    assert own(votes) == [
        (model.id, known(held.number), held.round_type, said.role, said.vote, said.position)
        for held in known_items(model.rounds)
        for said in known_items(held.responses)
    ]
    (row,) = decisions
    assert row["decision"] == model.id
    for name in ("title", "category", "outcome", "vote_tally"):
        assert row[name] == getattr(model, name)
    assert row["rounds"] in (None, len(model.rounds))
    assert row["questions"] in (None, len(questions))
    assert row["witnesses"] in (None, len({question["witness"] for question in questions}))


def assert_findings_agree(*paths):
    findings = [asdict(finding) for finding in report_of(*paths, max_findings=None).findings]
    for finding in findings:
        del finding["column"]
    assert rows("findings", *paths) == findings
    entries = onrecord.read(*paths)
    read = [finding for entry in entries for finding in entry.findings]
    assert read == report_of(*paths, max_findings=None).findings
    return findings


@MANY
@given(st.lists(downloads, min_size=1, max_size=3))
def test_the_findings_are_those_of_validate(path, values):
    assert_findings_agree(write(path, lines(*values)))


def test_so_are_those_of_logs_and_of_files_that_were_not_read(tmp_path):
    write(tmp_path / "old.zip", b"PK")
    findings = assert_findings_agree(*SAMPLES, tmp_path, ROOT / "tests" / "data" / "witness")
    assert {"file-unread", "part-unread", "schema"} <= {finding["code"] for finding in findings}


def assert_conversations_agree(path):
    entries = [entry for entry in onrecord.read(path) if entry.record]
    (conversations, _), (calls, _) = (
        partial_rows("conversations", path),
        partial_rows("calls", path),
    )
    for entry, row in zip(entries, conversations, strict=True):
        read, listed = entry.record, [call for call in calls if call["line"] == entry.line]
        assert columns([row], "line", "conversation", "question", "answer", "memories") == [
            (entry.line, read.id, read.question, read.answer, len(read.citations))
        ]
        assert row["found"] == (read.meta and read.meta.found)
        assert row["uncertainty"] == (read.meta and read.meta.uncertainty)
        assert (row["status"] == "failed") == (read.failed_reason is not None)
        assert row["calls"] == len(listed)
        assert row["errors"] == sum(call["is_error"] is True for call in listed)
        ours = [
            (c["tool"], c["call_id"], json.loads(given), bool(c["answered"]), c["is_error"])
            for c in listed
            if (given := c["arguments"]) is not None
        ]
        # A trace also has the results that have no call, and those have no arguments.
        tools = [tool for tool in read.trace.tools if tool.args is not None]
        assert ours == [(t.name, t.call_id, t.args, t.answered, t.is_error) for t in tools]
    assert len(calls) == report_of(path).calls
    return calls


@MANY
@given(st.data(), st.sampled_from(list(corpus.SHAPES)))
def test_conversations_and_calls_agree_with_the_traces(path, data, shape):
    request = corpus.request(data.draw(damaged(shape)), shape)
    assert_conversations_agree(write(path, lines(request)))
    assert next(onrecord.read(path)).record == read_conversation(request)


@pytest.mark.parametrize("sample", [*SAMPLES, EXAMPLES / "recall.jsonl"], ids=lambda p: p.name)
def test_so_do_those_of_the_samples(sample):
    assert_conversations_agree(sample)


@pytest.mark.parametrize("agent", corpus.AGENTS)
@pytest.mark.parametrize(
    ("shape", "form"),
    {
        **{shape: shape for shape in ("anda", "anthropic", "gemini", "bedrock", "langchain")},
        **{"claude-code": "claude-code", "codex": "codex", "responses": "openai-responses"},
        **{"chat": "openai-chat", "message-a-line": "openai-chat"},
    }.items(),
)
def test_every_form_gives_the_calls_that_were_made(tmp_path, shape, form, agent):
    path, drawn = tmp_path / "calls.jsonl", corpus.AGENTS[agent](7)
    corpus.write_archive(path, 5, shape, 7, agent)
    steps = [step for _ in range(5) for steps in drawn.exchange().rounds for step in steps]
    calls = assert_conversations_agree(path)
    assert [json.loads(call["arguments"]) for call in calls] == [step.args for step in steps]
    if shape != "gemini":
        spell = corpus.carried
        sizes = [len(spell(step.output).encode()) for step in steps]
        assert [call["output_bytes"] for call in calls] == sizes
    assert {row["form"] for row in rows("conversations", path)} == {form}
    assert sum(tool.calls for tool in usage(path).tools) == len(steps)
