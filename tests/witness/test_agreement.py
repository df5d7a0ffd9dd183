"""On damaged records, `check`, the models, `questions()` and the reference tell one story."""

import json
import re

from hypothesis import given, settings
from hypothesis import strategies as st

import onrecord
from onrecord import RecordError
from onrecord.witness import Decision, Testimony
from reference import checks
from tests.cases import MARKER, compact
from tests.witness.damage import downloads

MANY = settings(max_examples=max(500, settings().max_examples))
UNLOADABLE = {"schema", "json-syntax", "unknown-record"}


def loaded(text):
    for model in Testimony, Decision:
        try:
            return model.from_json(text)
        except RecordError:
            pass
    return None


def comparable(findings):
    """The reference does not say where JSON breaks. And a rule that lacks both a wrong and a
    redacted value may stop at either, so beside `schema` its warning is left open.
    """
    findings = [
        (code, re.sub("(?<=/content)/.*", "", path, count=1) if code == "json-syntax" else path)
        for code, path in findings
    ]
    if any(code == "schema" for code, _ in findings):
        findings = [finding for finding in findings if finding != ("testimony-redacted", "")]
    return sorted(findings)


@MANY
@given(downloads, st.booleans())
def test_the_reference_has_the_same_findings_at_the_same_paths(value, sort_keys):
    data = json.dumps(value, ensure_ascii=False, sort_keys=sort_keys).encode()
    ours = [(finding.code, finding.path) for finding in onrecord.check(data)]
    assert comparable(ours) == comparable(checks.check(data))


@MANY
@given(downloads)
def test_a_record_loads_exactly_when_check_can_read_it(value):
    findings, model = onrecord.check(value), loaded(compact(value))
    assert (model is None) == any(finding.code in UNLOADABLE for finding in findings)
    if model is not None:
        saved = model.to_json()
        assert type(model).from_json(saved) == model
        assert type(model).from_json(saved).to_json() == saved


@MANY
@given(downloads)
def test_questions_testimony_and_check_agree(value):
    if (model := loaded(compact(value))) is None:
        return
    findings = onrecord.check(value)
    codes, questions = {finding.code for finding in findings}, model.questions()
    for question in questions:
        assert [question.answer, question.why, question.unresolved].count(None) == 2
        assert question.unresolved is None or question.unresolved in codes
    if isinstance(model, Testimony):
        return

    pointers = [
        (f"/rounds/{index}/witness_questions/{nth}", pointer)
        for index, council_round in enumerate(model.rounds)
        if not isinstance(council_round, str) and council_round.witness_questions != MARKER
        for nth, pointer in enumerate(council_round.witness_questions)
    ]
    found = {(finding.code, finding.path) for finding in findings}
    for (path, _), question in zip(pointers, questions, strict=True):
        is_dangling = ("pointer-dangling", path) in found
        assert is_dangling == (question.unresolved == "pointer-dangling")
        if ("testimony-missing", path) in found:
            assert question.unresolved == "testimony-missing"
        testimony = question.witness and model.testimony(question.witness)
        if question.at:
            assert outcome(question) in map(outcome, testimony.questions())
        elif question.unresolved in ("testimony-missing", "testimony-omitted"):
            assert testimony is None


def outcome(question):
    return question.at, question.id, question.text, question.answer, question.why, question.late
