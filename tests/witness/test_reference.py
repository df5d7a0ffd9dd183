"""onrecord agrees with the pure-Python reference, and the reference with the recorded cases."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import onrecord
from onrecord import witness
from reference import batch as reference
from reference import checks, corpus
from tests.cases import read_cases
from tests.witness import damage, mutations

MANY = settings(max_examples=max(500, settings().max_examples))


def outcome(function, *args):
    try:
        return function(*args)
    except ValueError:
        return None


def plain(batch):
    return batch and (batch.round, [(q.id, q.seat, q.question) for q in batch.questions])


def reference_batch(case):
    questions = tuple(reference.Question(**question) for question in case["questions"])
    return reference.Batch(case["round"], questions)


def reference_codes(data):
    return {code for code, _ in checks.check(data)}


def codes(data):
    return {finding.code for finding in onrecord.check(data)}


def test_the_reference_passes_the_recorded_cases():
    for case in read_cases("render"):
        assert reference.render(reference_batch(case)) == case["text"]
    for case in read_cases("parse"):
        expected = case["batch"] and reference_batch(case["batch"])
        assert outcome(reference.parse, case["text"]) == expected
    for case in read_cases("split"):
        assert reference.split_for_dms(case["text"], case["max_bytes"]) == case["parts"]
    for case in read_cases("records"):
        assert reference_codes(json.dumps(case["record"]).encode()) == set(case["codes"])


@given(mutations.batches)
def test_render(batch):
    assert mutations.our_batch(batch).render() == reference.render(batch)


@MANY
@given(mutations.batch_texts())
def test_parse(text):
    assert plain(outcome(witness.WitnessBatch.parse, text)) == plain(outcome(reference.parse, text))


@MANY
@given(mutations.batch_texts())
def test_a_batch_is_canonical_exactly_when_it_renders_to_itself(text):
    turns = [{"role": "user", "content": text}, {"role": "assistant", "content": "Yes."}]
    record = {"model": "example-model", "messages": turns, "max_tokens": 1}
    data = json.dumps({"witness": {"id": "a", "name": "A"}, "record": record}).encode()
    batch = outcome(reference.parse, text)
    found = codes(data)
    assert ("batch-not-canonical" in found) == bool(batch and reference.render(batch) != text)
    assert found == reference_codes(data)


@given(mutations.lines)
def test_escape_and_unescape(line):
    assert witness.escape(line) == reference.escape(line)
    assert outcome(witness.unescape, line) == outcome(reference.unescape, line)


@given(mutations.long_texts, mutations.caps)
def test_split(text, cap):
    assert witness.split_for_dms(text, cap) == reference.split_for_dms(text, cap)


@given(mutations.long_texts, mutations.caps, st.data())
def test_join(text, cap, data):
    parts = reference.split_for_dms(text, cap)
    received = data.draw(st.permutations(parts) | st.lists(st.sampled_from([*parts, "x"])))
    assert outcome(witness.join_dms, received) == outcome(reference.join_dms, received)


@given(damage.generated_records())
def test_a_generated_record_has_no_finding(record):
    data = json.dumps(record, ensure_ascii=False).encode()
    assert codes(data) == reference_codes(data) == set()


def test_each_faulty_record_of_the_corpus_has_one_finding():
    for line in corpus.lines("faulty", 1e6, seed=1):
        ((code, _),) = checks.check(line)
        assert [finding.code for finding in onrecord.check(line)] == [code]


@pytest.mark.parametrize("over", range(-2, 3))
def test_parts_missing_begins_at_the_same_size(over):
    testimony = corpus.Author(1).testimony(by_dm=True)
    exchange = testimony["record"][0]
    room = reference.DM_BYTES - len(reference.render(reference_batch(exchange)).encode())
    exchange["questions"][0]["question"] += "x" * (room + over)
    data = json.dumps(testimony).encode()
    assert codes(data) == reference_codes(data) == ({"parts-missing"} if over > 0 else set())
