"""What the Council itself said and decided. Any value here may be the marker in its place."""

from collections.abc import Iterator, Mapping
from typing import Any

from onrecord._transcript.findings import Findings
from onrecord._transcript.gaps import each, part, quote, speaker
from onrecord._transcript.view import Group, Passage, Section
from onrecord.witness import CouncilMember, CouncilRound, CouncilSeat, Decision


def opening_sections(decision: Decision, findings: Findings) -> Iterator[Section]:
    """What a reader wants before the rounds: the summary, and any ruling on recusal."""
    if decision.summary is not None:
        yield Section("Summary", [[*_summary(decision.summary), *findings.take("/summary")]])
    if decision.steward_recusal is not None:
        *votes, ruling = _recusal(decision.steward_recusal)
        yield Section("Recusal", [*votes, [*ruling, *findings.take("/steward_recusal")]])


def round_groups(council_round: CouncilRound, path: str, findings: Findings) -> Iterator[Group]:
    """A round's votes at a glance, the Steward's part in it, and then each seat's response."""
    responses = list(each(council_round.responses))
    if votes := [f"{part(it, 'role')} {part(it, 'vote') or 'none'}" for it in responses]:
        yield [_remark("Votes", ", ".join(votes))]
    if steward := list(_steward(council_round)):
        yield steward
    for index, response in enumerate(responses):
        yield [*_response(response), *findings.take(f"{path}/responses/{index}")]


def closing_sections(decision: Decision, findings: Findings) -> Iterator[Section]:
    """How the Council voted, the agenda that it set, and the models in its seats."""
    votes = [*_votes(decision), *findings.take("/final_votes", "/abstentions", "/veto_rationale")]
    if votes:
        yield Section("Final votes", [votes])
    if decision.agenda_ranking is not None:
        agenda = [*_agenda(decision.agenda_ranking), *findings.take("/agenda_ranking")]
        yield Section("Agenda", [agenda])
    if (models := decision.seat_models) is not None:
        seats = [quote("fact", speaker(seat), part(models, seat)) for seat in CouncilSeat]
        yield Section("Models", [[*seats, *findings.take("/seat_models")]])


def _remark(label: str, text: str) -> Passage:
    return Passage("fact", label, text, remark=True)


def _worded(value: Any, words: Mapping[Any, str]) -> str:
    return words.get(value) or str(value)


def _summary(summary: Any) -> Iterator[Passage]:
    yield quote("position", "Summary", part(summary, "text"))
    acceptance = part(summary, "accepted_by")
    acceptors = part(acceptance, "by")
    if acceptors == "seats" and acceptance.seats:
        acceptors = ", ".join(each(acceptance.seats))
    yield _remark("Written by", part(summary, "written_by"))
    yield _remark("Accepted by", acceptors)


def _recusal(recusal: Any) -> Iterator[Group]:
    answers = {
        True: "It limits the Steward's powers",
        False: "It does not limit the Steward's powers",
    }
    for vote in each(part(recusal, "votes")):
        yield [
            quote("position", speaker(part(vote, "seat"), "Seat"), part(vote, "reason")),
            _remark("View", _worded(part(vote, "limits_steward_powers"), answers)),
            *_reasoning(part(vote, "rationale")),
        ]
    rulings = {True: "The Steward is recused", False: "The Steward is not recused"}
    yield [Passage("position", "Ruling", _worded(part(recusal, "recused"), rulings), remark=True)]


def _steward(council_round: CouncilRound) -> Iterator[Passage]:
    if council_round.steward_contribution:
        yield quote("position", "Steward", council_round.steward_contribution)
    if council_round.steward_emergency is not None:
        yield quote("gap", "Emergency", part(council_round.steward_emergency, "reason"))
    if tabled := council_round.tabled_by_recused_steward:
        text = _worded(tabled, {True: "The recused Steward tabled the item"})
        yield Passage("gap", "Tabled", text, remark=True)


def _response(response: Any) -> Iterator[Passage]:
    yield quote("position", speaker(part(response, "role"), "Seat"), part(response, "position"))
    if isinstance(response, str):
        return
    vote = response.vote
    yield _remark("Vote", "none") if vote is None else quote("vote", "Vote", vote)
    if response.ready_to_vote is not True:
        yield _remark("Ready to vote", _worded(response.ready_to_vote, {False: "not yet"}))
    if response.ranking is not None:
        yield _ballot("Ranking", response.ranking)
    yield from _reasoning(response.rationale)
    for question in each(response.questions):
        yield quote("question", "Asks", part(question, "question"))
        if not isinstance(question, str):
            yield quote("fact", "Addressed to", question.for_)


def _reasoning(rationale: Any) -> Iterator[Passage]:
    for thought in each(rationale or ()):
        if text := part(thought, "thinking"):
            yield quote("aside", "Reasoning", text)
        else:
            yield Passage("aside", "Reasoning", "[not in the record]", remark=True)


def _votes(decision: Decision) -> Iterator[Passage]:
    if decision.final_votes is not None:
        for member in CouncilMember:
            yield quote("vote", speaker(member), part(decision.final_votes, member))
    for abstention in each(decision.abstentions):
        yield quote("gap", "Abstention", part(abstention, "rationale"))
        yield quote("fact", "By", part(abstention, "member"))
    if decision.veto_rationale is not None:
        yield quote("gap", "Veto", decision.veto_rationale)


def _ballot(label: str, ballot: Any) -> Passage:
    ranking = ", ".join(map(str, each(part(ballot, "ranking")))) or "none"
    return _remark(label, f"{ranking}; room for {part(ballot, 'sitting_capacity')} in a sitting")


def _agenda(agenda: Any) -> Iterator[Passage]:
    cut, rankable = part(agenda, "cut"), part(agenda, "rankable")
    text = f"The first {cut} in this order, of {rankable} proposals"
    yield Passage("position", "Agenda", text, remark=True)
    for place, proposal in enumerate(each(part(agenda, "order")), 1):
        number, post, score = (part(proposal, name) for name in ("number", "post_id", "borda"))
        tie = ", tied with the next" if part(proposal, "tied_with_next") is True else ""
        yield _remark(f"Place {place}", f"proposal {number}, score {score}{tie} (post {post})")
    if (winner := part(agenda, "condorcet_winner")) is not None:
        yield _remark("Beats all", f"proposal {winner}, compared one to one")
    for ballot in each(part(agenda, "ballots")):
        yield _ballot(speaker(part(ballot, "seat"), "Ballot"), ballot)
