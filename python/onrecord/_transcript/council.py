"""Testimonies and decisions, by round and witness."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from onrecord._core import encode_json
from onrecord._core.witness import attachment_witness
from onrecord._errors import RecordError
from onrecord._transcript.findings import Findings
from onrecord._transcript.gaps import UNREADABLE, decoded, each, part, quote, salvage
from onrecord._transcript.testimony import Hearing, Pointer, number
from onrecord._transcript.view import Entry, Group, Section, Transcript
from onrecord.witness import Attachment, Decision, Redacted, Testimony

_FACTS = {"category": "Category", "outcome": "Outcome", "vote_tally": "Vote"}


def transcribe_testimony(text: str, findings: Findings) -> Transcript:
    """The transcript of one testimony."""
    testimony = salvage(Testimony, text)
    if testimony is None:
        return Transcript("Testimony", [])
    hearing = Hearing(findings)
    hearing.add_testimony(testimony)
    summary = [quote("title", "Witness", part(testimony.witness, "name")), *hearing.profile]
    return Transcript("Testimony", summary, _by_round(hearing.rounds.items()))


def transcribe_decision(text: str, findings: Findings) -> Transcript:
    """The transcript of a decision, as far as it concerns witnesses."""
    decision = _load_decision(text)
    if decision is None:
        return Transcript("Decision", [])
    summary = [quote("title", "Title", decision.title), quote("fact", "Id", decision.id)]
    for key, label in _FACTS.items():
        if isinstance(fact := decision.extra.get(key), str):
            summary.append(quote("fact", label, fact))

    attached: dict[str, tuple[str, str | None]] = {}
    for index, attachment in enumerate(each(decision.attachments)):
        path, name = f"/attachments/{index}", part(attachment, "name")
        if (witness := attachment_witness(name)) and witness not in attached:
            attached[witness] = path, part(attachment, "content")
        else:
            summary += [quote("fact", "Attachment", name), *findings.take(path)]

    pointers, hidden = _pointers(decision)
    profiles: list[Group] = []
    groups: list[tuple[int | None, Group]] = []
    for witness in attached | pointers:
        name, hearing = _hear(witness, attached.get(witness), pointers.get(witness, []), findings)
        profiles.append([name, *hearing.profile])
        groups += [(round, [name, *entries]) for round, entries in hearing.rounds.items()]
    groups += [(round, [entry, *findings.take(path)]) for round, path, entry in hidden]
    witnesses = [Section("Witnesses", profiles)] if profiles else []
    if not witnesses:
        summary.append(Entry("fact", "Witnesses", "none", remark=True))
    return Transcript("Decision", summary, witnesses + _by_round(groups))


def _load_decision(text: str) -> Decision | None:
    try:
        return Decision.from_json(text)
    except RecordError:
        value = decoded(text)
    # Loaded apart from the decision, a broken testimony keeps its text, to be salvaged in turn.
    listed = value.pop("attachments", None) or []
    attachments: list[Any] = [
        item if isinstance(item, str) else salvage(Attachment, encode_json(item)) or UNREADABLE
        for item in (listed if isinstance(listed, list) else [listed])
    ]
    decision = salvage(Decision, encode_json(value))
    return decision and replace(decision, attachments=attachments)


def _pointers(
    decision: Decision,
) -> tuple[dict[str, list[Pointer]], list[tuple[int | None, str, Entry]]]:
    """The pointers by witness; and the round, path and marker of each that names none."""
    by_witness = defaultdict(list)
    hidden = []
    for index, council_round in enumerate(each(decision.rounds)):
        round = number(part(council_round, "number"))
        for nth, listed in enumerate(each(part(council_round, "witness_questions"))):
            path = f"/rounds/{index}/witness_questions/{nth}"
            if isinstance(listed, str) or isinstance(listed.witness, Redacted):
                label = "Round" if isinstance(council_round, str) else "Pointer"
                hidden.append((round, path, quote("gap", label, part(listed, "witness"))))
            else:
                pointer = Pointer(path, round, listed.seat, listed.id, listed.at)
                by_witness[listed.witness].append(pointer)
    return by_witness, hidden


def _hear(
    witness: str,
    attached: tuple[str, str | None] | None,
    pointers: list[Pointer],
    findings: Findings,
) -> tuple[Entry, Hearing]:
    """A witness's name, and its part. `attached` is its attachment's path and content."""
    path, content = attached or ("", None)
    hearing = Hearing(findings, f"{path}/content", pointers)
    name = Entry("witness", "Witness", witness)
    if testimony := content and salvage(Testimony, content):
        hearing.add_testimony(testimony)
        hearing.add_unmet_pointers("[not found in the testimony]")
        if not (own_name := quote("witness", "Witness", part(testimony.witness, "name"))).remark:
            name = own_name if own_name.text.strip() else name
    else:
        if content is None:
            state = "[left out]" if attached else "[not attached]"
        else:
            marker = quote("gap", "Testimony", content)
            state = marker.text if marker.remark else "[unreadable]"
        hearing.profile.append(Entry("gap", "Testimony", state, remark=True))
        hearing.add_unmet_pointers(state)
    if attached:
        hearing.profile += findings.take(path)
    return name, hearing


def _by_round(groups: Iterable[tuple[int | None, Group]]) -> list[Section]:
    rounds = defaultdict(list)
    for round, group in groups:
        rounds[round].append(group)
    return [
        Section(f"Round {'unknown' if round is None else round}", rounds[round])
        for round in sorted(rounds, key=lambda round: (round is None, round))
    ]
