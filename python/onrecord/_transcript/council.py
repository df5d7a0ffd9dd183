"""Testimonies and decisions, by round and witness."""

from collections import defaultdict
from typing import Any

from onrecord._core.witness import outline
from onrecord._transcript.deliberation import closing_sections, opening_sections, round_groups
from onrecord._transcript.findings import Findings
from onrecord._transcript.gaps import each, is_gap, part, quote
from onrecord._transcript.testimony import Outline, Pointer, WitnessPart, number
from onrecord._transcript.view import Group, Passage, Section, Transcript
from onrecord.witness import Asked, Decision, RoundType
from onrecord.witness._model import UNREADABLE

_FACTS = {"category": "Category", "outcome": "Outcome", "vote_tally": "Tally"}
_PURPOSES = {kind: f": {kind.replace('_', ' ')}" for kind in RoundType}
_STATES = {"testimony-missing": "[not attached]", "testimony-omitted": "[left out]"}

# Groups by the number of their round. None holds those that have none.
type _ByRound = dict[int | None, list[Group]]


def transcribe_testimony(text: bytes, findings: Findings) -> Transcript:
    """The transcript of one testimony."""
    outlined: Outline = outline(text)
    testimony, heard = outlined[0], WitnessPart(findings)
    heard.add_testimony(outlined)
    name = part(testimony.witness, "name")
    rounds = _by_round({round: [group] for round, group in heard.rounds.items()})
    summary = [quote("title", "Witness", name), *heard.profile]
    return Transcript("Testimony", summary, rounds, title=name)


def transcribe_decision(text: bytes, findings: Findings, *, only_witnesses: bool) -> Transcript:
    """The transcript of a decision: all of it, or as far as it concerns witnesses."""
    decision, indexed, listed = outline(text)
    attached = {witness: (index, testimony) for witness, index, testimony in indexed}
    summary = _facts(decision)
    shown_apart = {index for index, _ in attached.values()}
    for index, attachment in enumerate(each(decision.attachments)):
        if index not in shown_apart:
            name = quote("fact", "Attachment", part(attachment, "name"))
            summary += [name, *findings.take(f"/attachments/{index}")]

    profiles, heard = _witnesses(decision, attached, dict(listed), findings)
    sections = [Section("Witnesses", profiles)] if profiles else []
    if not profiles:
        summary.append(Passage("fact", "Witnesses", "none", remark=True))
    if only_witnesses:
        sections += _by_round(heard)
    else:
        sections[:0] = opening_sections(decision, findings)
        sections += _whole_rounds(decision, heard, findings)
        sections += closing_sections(decision, findings)
    return Transcript("Decision", summary, sections, title=decision.title)


def _facts(decision: Decision) -> list[Passage]:
    facts = [quote("title", "Title", decision.title), quote("fact", "Id", decision.id)]
    for key, label in _FACTS.items():
        if (fact := getattr(decision, key)) is not None:
            facts.append(quote("fact", label, fact))
    if landmark := decision.landmark:
        facts.append(quote("fact", "Landmark", "yes" if landmark is True else landmark))
    return facts + [quote("fact", "Overrules", id) for id in each(decision.overrules)]


def _witnesses(
    decision: Decision,
    attached: dict[str, Any],
    questions: dict[tuple[int, int], int | Asked],
    findings: Findings,
) -> tuple[list[Group], _ByRound]:
    """Each witness's profile, and what the witnesses were asked and said."""
    pointers, hidden = _pointers(decision, questions)
    profiles: list[Group] = []
    rounds: _ByRound = defaultdict(list)
    for witness in attached | pointers:
        index, testimony = attached.get(witness, (None, "testimony-missing"))
        heard = WitnessPart(findings, f"/attachments/{index}/content", pointers.get(witness, []))
        name = Passage("witness", "Witness", witness)
        if isinstance(testimony, str):
            state = _STATES.get(testimony, UNREADABLE)
            if testimony == "testimony-redacted":
                state = part(decision.attachments[index], "content")
            heard.profile.append(Passage("gap", "Testimony", state, remark=True))
            heard.add_unmet_pointers(state)
        else:
            heard.add_testimony(testimony)
            heard.add_unmet_pointers("[not found in the testimony]")
            own_name = quote("witness", "Witness", part(testimony[0].witness, "name"))
            name = own_name if own_name.text.strip() and not own_name.remark else name
        profiles.append([name, *heard.profile, *findings.take(f"/attachments/{index}")])
        for round, passages in heard.rounds.items():
            rounds[round].append([name, *passages])
    for round, path, passage in hidden:
        rounds[round].append([passage, *findings.take(path)])
    return profiles, rounds


def _pointers(
    decision: Decision, questions: dict[tuple[int, int], int | Asked]
) -> tuple[dict[str, list[Pointer]], list[tuple[int | None, str, Passage]]]:
    """The pointers by witness; and the round, path and marker of each that names none.

    `questions` has the question that each pointer lists, by the place of the pointer.
    """
    by_witness = defaultdict(list)
    hidden = []
    for index, council_round in enumerate(each(decision.rounds)):
        round = number(part(council_round, "number"))
        for nth, listed in enumerate(each(part(council_round, "witness_questions"))):
            path = f"/rounds/{index}/witness_questions/{nth}"
            if isinstance(listed, str) or is_gap(listed.witness):
                label = "Round" if isinstance(council_round, str) else "Pointer"
                hidden.append((round, path, quote("gap", label, part(listed, "witness"))))
            else:
                question = questions.get((index, nth))
                pointer = Pointer(path, round, listed.seat, listed.id, listed.at, question)
                by_witness[listed.witness].append(pointer)
    return by_witness, hidden


def _whole_rounds(decision: Decision, heard: _ByRound, findings: Findings) -> list[Section]:
    """The decision's rounds in their order, and then any that only a testimony knows of."""
    sections = []
    for index, council_round in enumerate(each(decision.rounds)):
        if isinstance(council_round, str):
            continue  # Its marker is among what was heard in an unknown round.
        round, path = number(council_round.number), f"/rounds/{index}"
        groups = [*round_groups(council_round, path, findings), *heard.pop(round, ())]
        if faulty := findings.take(path):
            groups.append(faulty)
        purpose = _PURPOSES.get(council_round.round_type, "")
        sections.append(Section(_heading(round) + purpose, groups))
    return sections + _by_round(heard)


def _by_round(rounds: _ByRound) -> list[Section]:
    in_order = sorted(rounds, key=lambda round: (round is None, round))
    return [Section(_heading(round), rounds[round]) for round in in_order]


def _heading(round: int | None) -> str:
    return f"Round {'unknown' if round is None else round}"
