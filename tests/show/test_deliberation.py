"""What the Council itself said and decided."""

import pytest

from tests.cases import MARKER, example, replaced
from tests.show.reading import script, show
from tests.show.test_council import after, changed, check_findings_survive
from tests.witness import decisions


def headings(lines):
    return [line[2:] for line in lines if line.startswith("# ")]


def test_a_round_has_the_steward_and_then_each_seat(tmp_path):
    lines = script(show(tmp_path, decisions.vetoed()))
    assert headings(lines) == [
        *("Decision", "Summary", "Round 1: independent", "Round 2: final vote"),
        *("Final votes", "Models"),
    ]
    assert after(lines, "# Round 1")[:9] == [
        "Votes: artist yes, philosopher yes, lawyer no, engineer abstain",
        "Steward: Mind the disk.",
        *("Artist: As I said.", "Vote: yes"),
        *("Reasoning: Is this ours to settle?", "Reasoning: [not in the record]"),
        *("Asks: Why?", "Addressed to: steward"),
        "Philosopher: As I said.",
    ]
    assert after(after(lines, "# Round 2"), "Engineer")[0] == "Vote: none"


def test_the_votes_come_with_their_reasons(tmp_path):
    lines = script(show(tmp_path, decisions.vetoed()))
    assert after(lines, "# Final votes")[:8] == [
        *("Artist: yes", "Philosopher: yes", "Lawyer: no", "Engineer: abstain", "Steward: veto"),
        *("Abstention: I built it.", "By: engineer", "Veto: It cannot be paid for."),
    ]
    assert {"Overrules: GOV-2026-9000", "Summary: The index stays."} <= set(lines)


def test_a_recusal_is_shown_with_what_followed_from_it(tmp_path):
    lines = script(show(tmp_path, decisions.recused()))
    assert lines.count("View: It limits the Steward's powers") == 3
    assert {
        "Ruling: The Steward is recused",
        "Emergency: The forum was down.",
        "Tabled: The recused Steward tabled the item",
        "Accepted by: artist, philosopher, engineer",
    } <= set(lines)


def test_an_agenda_is_shown_with_its_ballots(tmp_path):
    agenda = after(script(show(tmp_path, decisions.scheduled())), "# Agenda")
    assert agenda[0] == "Agenda: The first 2 in this order, of 5 proposals"
    assert agenda[2].startswith("Place 2: proposal 2, score 7, tied with the next")
    assert agenda[-1] == "Engineer: 4; room for 3 in a sitting"


def test_the_older_forms_are_shown(tmp_path):
    lines = script(show(tmp_path, decisions.old()))
    assert after(lines, "Vote: yes")[:2] == ["Reasoning: It is sound.", "Asks: Steward: why?"]


def test_only_witnesses_leaves_out_the_council_and_nothing_else(tmp_path):
    whole, only = (script(show(tmp_path, example(), *only)) for only in ((), ["--only=witnesses"]))
    assert headings(only) == ["Decision", "Witnesses", "Round 2", "Round 3", "Round 4"]
    rest = iter(whole)
    assert all(line in rest for line in only if not line.startswith("# "))
    assert not any(line.startswith("Vote:") for line in only)


def test_a_repeated_round_stands_twice(tmp_path):
    decision = replaced(decisions.old(), ("rounds", 1, "number"), 1)
    lines = script(show(tmp_path, decision))
    assert headings(lines)[1:3] == ["Round 1: independent", "Round 1: final vote"]


def test_a_finding_stands_beside_its_response(tmp_path):
    decision = replaced(decisions.old(), ("rounds", 0, "responses", 0, "vote"), "perhaps")
    vote, _, _, finding, *_ = after(script(show(tmp_path, decision)), "Artist")
    assert (vote, finding[:13]) == ("Vote: [unreadable]", "Error: schema")


@pytest.mark.parametrize("new", [..., None, "x", [], MARKER], ids=repr)
@pytest.mark.parametrize("make", decisions.ALL[1:], ids=lambda make: make.__name__)
def test_a_gap_may_stand_anywhere(tmp_path, make, new):
    check_findings_survive(tmp_path, changed(make(), new))
