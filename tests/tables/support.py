"""Tables as lists of dicts."""

import warnings

import pyarrow

import onrecord
from tests.cases import ROOT

EXAMPLES = ROOT / "examples"
NAMES = ["decisions", "votes", "questions", "conversations", "calls", "findings"]


def rows(name, *paths, **options):
    return pyarrow.table(onrecord.table(name, *paths, **options)).to_pylist()


def partial_rows(name, *paths):
    """The rows that can be read, and the warning about the rest, or None."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        found = rows(name, *paths, allow_partial=True)
    gaps = [str(one.message) for one in caught if one.category is onrecord.IncompleteTableWarning]
    assert len(gaps) <= 1
    return found, next(iter(gaps), None)


def columns(listed, *names):
    return [tuple(row[name] for name in names) for row in listed]
