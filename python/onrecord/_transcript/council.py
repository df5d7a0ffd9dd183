"""Testimonies and decisions, by round and witness."""

from collections import defaultdict
from collections.abc import Iterable

from onrecord._core.witness import outline
from onrecord._transcript.findings import Findings
from onrecord._transcript.gaps import each, is_gap, part, quote
from onrecord._transcript.testimony import Outline, Pointer, WitnessPart, number
from onrecord._transcript.view import Group, Passage, Section, Transcript
from onrecord.witness import Asked, Decision
from onrecord.witness._model import UNREADABLE

_FACTS = {"category": "Category", "outcome": "Outcome", "vote_tally": "Vote"}
_STATES = {"testimony-missing": "[not attached]", "testimony-omitted": "[left out]"}


def transcribe_testimony(text: bytes, findings: Findings) -> Transcript:
    """The transcript of one testimony."""
    outlined: Outline = outline(text)
    testimony, heard = outlined[0], WitnessPart(findings)
    heard.add_testimony(outlined)
    summary = [quote("title", "Witness", part(testimony.witness, "name")), *heard.profile]
    return Transcript("Testimony", summary, _by_round(heard.rounds.items()))


def transcribe_decision(text: bytes, findings: Findings) -> Transcript:
    """The transcript of a decision, as far as it concerns witnesses."""
    decision, indexed, listed = outline(text)
    summary = [quote("title", "Title", decision.title), quote("fact", "Id", decision.id)]
    for key, label in _FACTS.items():
        if (fact := getattr(decision, key)) is not None:
            summary.append(quote("fact", label, fact))

    attached = {witness: (index, testimony) for witness, index, testimony in indexed}
    shown_apart = {index for index, _ in attached.values()}
    for index, attachment in enumerate(each(decision.attachments)):
        if index not in shown_apart:
            name = quote("fact", "Attachment", part(attachment, "name"))
            summary += [name, *findings.take(f"/attachments/{index}")]

    pointers, hidden = _pointers(decision, dict(listed))
    profiles: list[Group] = []
    groups: list[tuple[int | None, Group]] = []
    for witness in attached | pointers:
        index, testimony = attached.get(witness, (None, "testimony-missing"))
        heard = WitnessPart(findings, f"/attachments/{index}/content", pointers.get(witness, []))
        name = Passage("witness", "Witness", witness)
        if isinstance(testimony, str):
            state = _STATES.get(testimony, UNREADABLE)
            if testimony == "testimony-redacted":
                state = decision.attachments[index].content
            heard.profile.append(Passage("gap", "Testimony", state, remark=True))
            heard.add_unmet_pointers(state)
        else:
            heard.add_testimony(testimony)
            heard.add_unmet_pointers("[not found in the testimony]")
            own_name = quote("witness", "Witness", part(testimony[0].witness, "name"))
            name = own_name if own_name.text.strip() and not own_name.remark else name
        profiles.append([name, *heard.profile, *findings.take(f"/attachments/{index}")])
        groups += [(round, [name, *passages]) for round, passages in heard.rounds.items()]
    groups += [(round, [passage, *findings.take(path)]) for round, path, passage in hidden]
    witnesses = [Section("Witnesses", profiles)] if profiles else []
    if not witnesses:
        summary.append(Passage("fact", "Witnesses", "none", remark=True))
    return Transcript("Decision", summary, witnesses + _by_round(groups))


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


def _by_round(groups: Iterable[tuple[int | None, Group]]) -> list[Section]:
    rounds = defaultdict(list)
    for round, group in groups:
        rounds[round].append(group)
    return [
        Section(f"Round {'unknown' if round is None else round}", rounds[round])
        for round in sorted(rounds, key=lambda round: (round is None, round))
    ]
