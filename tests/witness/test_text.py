import gc
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onrecord import BatchError, OnrecordError
from onrecord.witness import (
    BatchedQuestion,
    CouncilSeat,
    WitnessBatch,
    escape,
    join_dms,
    normalize_line_breaks,
    part_label,
    split_for_dms,
    unescape,
)
from tests.cases import read_cases

HEAD = "## Questions from the Council (round 1)\n\n### Lawyer\n"
texts = st.lists(st.sampled_from([*"\n\r\\.> #012é漢上🙂", "### Lawyer", "\u2028"])).map("".join)
questions = st.builds(
    BatchedQuestion, st.integers(1, 2**32 - 1), st.sampled_from(CouncilSeat), texts
)


def batch_of(fields):
    return WitnessBatch(fields["round"], [BatchedQuestion(**q) for q in fields["questions"]])


@pytest.mark.parametrize("case", read_cases("render"))
def test_render_cases(case):
    assert batch_of(case).render() == case["text"]


@pytest.mark.parametrize("case", read_cases("parse"))
def test_parse_cases(case):
    if case["batch"]:
        assert WitnessBatch.parse(case["text"]) == batch_of(case["batch"])
    else:
        with pytest.raises(BatchError) as caught:
            WitnessBatch.parse(case["text"])
        assert 1 <= caught.value.line <= case["text"].count("\n") + 1


@pytest.mark.parametrize("case", read_cases("split"))
def test_split_cases(case):
    assert split_for_dms(case["text"], case["max_bytes"]) == case["parts"]
    assert join_dms(case["parts"]) == case["text"]


@given(st.integers(0, 2**32 - 1), st.lists(questions, min_size=1))
def test_parse_recovers_what_was_rendered(round, asked):
    by_seat = sorted(asked, key=lambda question: list(CouncilSeat).index(question.seat))
    assert WitnessBatch.parse(WitnessBatch(round, asked).render()) == WitnessBatch(round, by_seat)


class Subclass(str):
    __slots__ = ()


@pytest.mark.parametrize("widest", "aé漢🙂", ids=ascii)
@pytest.mark.parametrize("letter", "aé漢🙂", ids=ascii)
@pytest.mark.parametrize("kind", [str, Subclass])
def test_lines_of_every_length_render_in_text_of_every_width(widest, letter, kind):
    for length in range(1, 140):
        line = letter * length
        # Each LF gets an indent, so many of them make the text outgrow its first room.
        question = f"{line}{'\n' * length}{line}"
        batch = WitnessBatch(
            1,
            [
                BatchedQuestion(1, CouncilSeat.LAWYER, widest),
                BatchedQuestion(2, CouncilSeat.LAWYER, kind(question)),
            ],
        )
        text = f"{HEAD}> 1. {widest}\n>\n> 2. {line}{'\n>    ' * length}{line}\n"
        assert batch.render() == text
        assert WitnessBatch.parse(kind(text)) == batch


def test_the_collector_tracks_a_parsed_batch_but_not_its_questions():
    batch = WitnessBatch.parse(HEAD + "> 7. Why?\n")
    assert (gc.is_tracked(batch), gc.is_tracked(batch.questions[0])) == (True, False)


def test_no_code_of_the_callers_runs_before_render_fails():
    class Name(str):
        __slots__ = ()

        def __str__(self):
            calls.append(self)
            return "Odd"

    calls, odd = [], type("Odd", (), {})
    odd.__name__ = Name("Odd")
    sound = [BatchedQuestion(1, CouncilSeat.ARTIST, "Why?")] * 20
    with pytest.raises(BatchError, match="found Odd"):
        WitnessBatch(1, [*sound, odd(), *sound]).render()
    assert len(calls) == 1


def test_a_question_without_its_fields_does_not_render():
    sound = [BatchedQuestion(1, CouncilSeat.ARTIST, "Why?")] * 20
    with pytest.raises(BatchError, match="never initialised"):
        WitnessBatch(1, [*sound, object.__new__(BatchedQuestion), *sound]).render()


@given(texts)
def test_unescape_undoes_escape(line):
    assert unescape(escape(line)) == line


@given(st.lists(texts, max_size=30).map("".join), st.integers(64, 120), st.randoms())
def test_parts_fit_and_join_back_in_any_order(text, cap, random):
    parts = split_for_dms(text, max_bytes=cap)
    assert all(len(part.encode()) <= cap for part in parts)
    random.shuffle(parts)
    assert join_dms(parts) == text


@given(st.text(st.sampled_from("a\n\r\v\f\x1c\x1d\x1e\x1f\x85\u2028\u2029")))
def test_normalized_text_has_the_same_lines_and_only_lf(text):
    assert normalize_line_breaks(text + "a").split("\n") == (text + "a").splitlines()


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("\ufeff" + HEAD + "> 1. x\n", 1, "byte-order mark"),
        ((HEAD + "> 1. x\n").replace("\n", "\r\n"), 1, "CRLF"),
        (HEAD.replace("Lawyer", "Steward") + "> 1. x\n", 3, "unknown seat"),
        (HEAD + "> 1. x\n>    2. y\n", 5, "backslash"),
        (HEAD + "> 1. x\n> 2. y\n", 5, "separate"),
        (HEAD + "x" * 10_000, 4, "expected"),
        (HEAD, 3, "no questions"),
    ],
)
def test_a_refusal_names_its_line_and_cause(text, line, cause):
    with pytest.raises(BatchError, match=f"line {line}: .*{cause}") as caught:
        WitnessBatch.parse(text)
    error = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(error, OnrecordError)
    assert isinstance(error, ValueError)
    assert (error.line, error.code, str(error)) == (line, "batch-malformed", str(caught.value))
    assert len(str(error)) < 200


@pytest.mark.parametrize(
    ("round", "id", "text"),
    [
        (-1, 1, "x"),
        (2**32, 1, "x"),
        (1, 0, "x"),
        (1, True, "x"),
        (1, 1.0, "x"),
        (1, 1, "\ud800"),
        (1, 1, None),
    ],
)
def test_wrong_values_do_not_render(round, id, text):
    with pytest.raises(BatchError):
        WitnessBatch(round, [BatchedQuestion(id, CouncilSeat.ARTIST, text)]).render()


def test_an_empty_batch_does_not_render():
    with pytest.raises(BatchError, match="at least one question"):
        WitnessBatch(1, []).render()


def test_get_finds_a_question_by_id():
    batch = WitnessBatch.parse(HEAD + "> 7. Why?\n")
    assert (batch.get(7).question, batch.get(1)) == ("Why?", None)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ([(1, 3), (3, 3)], "part 2 of 3 is missing"),
        ([(1, 2)], "part 2 of 2 is missing"),
        ([(1, 2), (1, 2)], "part 1 of 2 is repeated"),
        ([(1, 2), (2, 3)], "message 2 is foreign"),
        ([(1, 2), (3, 2)], "message 2 is foreign"),
        ([(1, 1)], "message 1 is foreign"),
        ([None, (1, 2), (2, 2)], "message 1 is foreign"),
        ([], "no messages"),
    ],
)
def test_join_says_which_part_is_wrong(labels, cause):
    with pytest.raises(BatchError, match=cause):
        join_dms([(part_label(*label) if label else "") + "x" for label in labels])


@pytest.mark.parametrize("cap", [63, 0, -1])
def test_a_small_cap_is_refused(cap):
    with pytest.raises(ValueError, match="at least 64"):
        split_for_dms("x", cap)


@pytest.mark.parametrize("function", [WitnessBatch.parse, escape, unescape, split_for_dms])
@pytest.mark.parametrize("rest", ["\ud800", "漢\udfff", "🙂\udc00"], ids=ascii)
def test_a_lone_surrogate_is_refused_in_text_of_any_width(function, rest):
    with pytest.raises(BatchError, match="lone surrogate"):
        function(HEAD + "> 1. " + rest)


def test_the_neighbours_of_surrogates_are_text():
    assert split_for_dms("\ud7ff\ue000\uffff") == ["\ud7ff\ue000\uffff"]
