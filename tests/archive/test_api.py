"""What a program sees of the package and of its errors."""

import inspect
from uuid import uuid4

import pytest

import onrecord
import onrecord.kip
import onrecord.recall
import onrecord.witness
from onrecord.witness import AgoraExchange, CouncilRound


@pytest.mark.parametrize("package", [onrecord, onrecord.witness], ids=lambda it: it.__name__)
def test_completion_and_help_know_the_names_that_load_on_first_use(package):
    assert set(package.__all__) <= set(dir(package))


@pytest.mark.parametrize(
    "package",
    [onrecord, onrecord.witness, onrecord.recall, onrecord.kip],
    ids=lambda it: it.__name__,
)
def test_every_public_signature_can_be_inspected(package):
    """That fails on an unquoted annotation whose name is imported only for the type checker."""
    public = [getattr(package, name) for name in package.__all__]
    classes = filter(inspect.isclass, public)
    names = (
        (it, name) for it in classes for name in dir(it) if name == "__init__" or name[0] != "_"
    )
    members = [getattr(it, name, None) for it, name in names]
    functions = list(filter(inspect.isfunction, public + members))
    assert [inspect.signature(function) for function in functions]


def test_the_path_of_a_wrong_item_has_its_index():
    with pytest.raises(onrecord.RecordError, match=r"\(/sent/1\)"):
        AgoraExchange(1, [], [uuid4(), "x"], "2026-11-02T15:00:00Z")
    with pytest.raises(onrecord.RecordError, match=r"\(/responses/0/role\)"):
        CouncilRound(1, "independent", [{"role": "x"}])
