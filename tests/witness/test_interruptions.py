"""Ctrl-C and a lack of memory come back as they are, and never as a fault of the record."""

import gc
import sys
from dataclasses import replace

import pytest

import onrecord
from onrecord.witness import Decision, Testimony
from tests.cases import MARKER, compact, example


class Interrupter:
    """Raises `error` as the nth Python function is entered."""

    def __init__(self, error, nth):
        self.error, self.left = error, nth

    def __call__(self, frame, event, argument):
        self.left -= 1
        if self.left < 0:
            raise self.error


def record():
    """One whose conversion calls Python: for floats, UUIDs, markers and a repeated key."""
    text = compact(example("exchanges") | {"x": [1.5, MARKER], "unanswered": MARKER})
    return text[:-1] + ',"x":2.5}'


class Members(dict):
    def items(self):
        return super().items()


def calls():
    text, decision = record(), compact(example() | {"x": 1.5})
    model = replace(Testimony.from_json(text), extra=Members(x=Members(y=1)))
    return {
        "from_json": lambda: Testimony.from_json(text),
        "from_json of a decision": lambda: Decision.from_json(decision),
        "to_json": model.to_json,
        "questions": model.questions,
        "check of a model": lambda: onrecord.check(model),
        "check of a dict": lambda: onrecord.check(Members(witness=Members(id=1))),
    }


@pytest.fixture
def no_collections():
    """A collection runs callbacks and finalisers, and Python ignores what is raised in them."""
    gc.disable()
    yield
    gc.enable()


@pytest.mark.usefixtures("no_collections")
@pytest.mark.parametrize("error", [KeyboardInterrupt, MemoryError])
@pytest.mark.parametrize("name", calls())
def test_an_interruption_at_any_call_comes_back(name, error):
    call = calls()[name]
    expected, tracer = call(), sys.gettrace()
    for nth in range(1000):
        interrupter = Interrupter(error(), nth)
        sys.settrace(interrupter)
        try:
            result = call()
        except error as raised:
            result = raised
        finally:
            sys.settrace(tracer)
        if interrupter.left >= 0:
            break
        assert result is interrupter.error
    assert result == expected
    assert nth > 2


@pytest.mark.parametrize("change", [dict.clear, lambda outer: outer.update(later=1)])
def test_a_dict_may_change_size_while_it_is_read(change):
    class Meddler(dict):
        def items(self):
            change(outer)
            return super().items()

    outer = {"x": Meddler(), **example("testimony")}
    assert onrecord.check(outer) == []
    outer = {"x": Meddler(), "y": 1}
    testimony = Testimony.from_json(compact(example("testimony")))
    assert replace(testimony, extra=outer).to_json().endswith('"x":{},"y":1}')
