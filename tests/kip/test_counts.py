import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onrecord import kip
from tests.kip.recorded import succeeded

COUNT = "FIND(COUNT(?c)) WHERE { ?c {} }"


class Context:
    def __init__(self, answer):
        self.answer = answer

    async def execute_kip_readonly(self, request):
        answer = self.answer(request["operations"][0]["command"], request["parameters"])
        if isinstance(answer, BaseException):
            raise answer
        return answer


def scripted(*answers):
    remaining = iter(answers)
    return Context(lambda *_: next(remaining))


@given(st.lists(st.none() | st.integers(0, 2**64 - 1), max_size=4))
def test_a_sum_is_unknown_if_any_leg_is(legs):
    ctx = scripted(*(succeeded([leg]) for leg in legs))
    counted = asyncio.run(kip.kip_count_sum(ctx, [COUNT] * len(legs)))
    assert counted == (None if None in legs else sum(legs))


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (TimeoutError(), "TimeoutError"),
        (succeeded([]), "not one whole number"),
        (None, "not a KIP 2.0 response"),
        ({"error": {"message": "one\nforged line"}}, r"one\nforged line"),
    ],
)
def test_a_failure_is_logged_on_one_line(caplog, answer, words):
    assert asyncio.run(kip.kip_count(scripted(answer), COUNT)) is None
    (record,) = caplog.records
    assert record.levelname == "WARNING"
    assert words in record.getMessage()


def test_no_context_is_handed_a_write():
    assert asyncio.run(kip.kip_count(scripted(succeeded([1])), "PURGE :x")) is None


def test_cancellation_is_not_an_unknown_count():
    with pytest.raises(asyncio.CancelledError):
        asyncio.run(kip.kip_count(scripted(asyncio.CancelledError()), COUNT))


def test_predicates_are_paged_and_stay_out_of_commands():
    hostile = 'x", ?o) } PURGE :x //'
    pages = {
        None: succeeded([{"ref": "a"}], next_cursor="2"),
        "2": succeeded([], next_cursor="3"),
        "3": succeeded([{"ref": hostile}, {"ref": "broken"}]),
    }

    def answer(command, parameters):
        assert "PURGE" not in command
        if command.startswith("LIST"):
            return pages[parameters.get("cursor")]
        predicate = parameters.get("predicate", "")
        return OSError("lost") if predicate == "broken" else succeeded([len(predicate)])

    census = asyncio.run(kip.take_census(Context(answer)))
    assert census.links == {"a": 1, "broken": None, hostile: len(hostile)}
    assert census.unknown == {"broken": "OSError('lost')"}


def test_a_list_without_end_is_unknown():
    endless = succeeded([{"ref": "a"}], next_cursor="again")
    ctx = Context(lambda command, _: endless if "LIST" in command else succeeded([0]))
    census = asyncio.run(kip.take_census(ctx))
    assert (census.concepts, census.links) == (0, None)
    assert "has not ended" in census.unknown["links"]
