"""Invented decisions that between them have every key, and are all clean."""

import json

from reference.batch import SEATS
from tests.cases import example

THOUGHTS = [
    {"type": "thinking", "thinking": "Is this ours to settle?", "signature": "c2ln"},
    {"type": "redacted_thinking", "data": "ZGF0YQ=="},
]
POST = "0c1f6f0e-52d7-4c57-9d53-6f1d2b7a900"


def voted(votes, outcome, category="Routine", tally="see the votes", **more):
    """A decision of two rounds, with these five votes in the seats' order."""
    final_votes = dict(zip((*SEATS, "steward"), votes.split(), strict=True))
    rounds = [
        {
            "number": number,
            "round_type": round_type,
            "responses": [_response(seat, final_votes[seat]) for seat in SEATS],
            "steward_contribution": None,
        }
        for number, round_type in enumerate(("independent", "final_vote"), 1)
    ]
    decision = {key: example()[key] for key in ("id", "meeting_id", "category", "title")}
    decision |= {"category": category, "rounds": rounds, "final_votes": final_votes}
    return decision | {"outcome": outcome, "vote_tally": tally, "landmark": False} | more


def _response(seat, vote):
    said = {"role": seat, "position": "As I said.", "vote": vote}
    rationale = json.loads(json.dumps(THOUGHTS))
    return said | {"rationale": rationale, "questions": [], "ready_to_vote": True}


def _summary(**accepted_by):
    return {"text": "The index stays.", "written_by": "lawyer", "accepted_by": accepted_by}


def vetoed():
    decision = voted("yes yes no abstain veto", "rejected", "Policy", "2-1")
    del decision["rounds"][1]["responses"][3]["vote"]
    decision["rounds"][0]["responses"][0]["questions"] = [{"for": "steward", "question": "Why?"}]
    decision["rounds"][0]["steward_contribution"] = "Mind the disk."
    return decision | {
        "veto_rationale": "It cannot be paid for.",
        "abstentions": [{"member": "engineer", "rationale": "I built it."}],
        "overrules": ["GOV-2026-9000"],
        "seat_models": dict.fromkeys(SEATS, "example-model"),
        "summary": _summary(by="steward"),
        "_blind": "5e" * 32,
    }


def recused():
    decision = voted("yes yes yes yes recused", "approved", "Constitutional", "4-0")
    decision["rounds"][0]["steward_emergency"] = {"reason": "The forum was down."}
    decision["rounds"][1]["tabled_by_recused_steward"] = True
    votes = [
        {"seat": seat, "reason": "It binds the Steward.", "rationale": "So it seems."}
        | {"limits_steward_powers": seat != "artist"}
        for seat in SEATS
    ]
    return decision | {
        "steward_recusal": {"votes": votes, "recused": True},
        "summary": _summary(by="seats", seats=["artist", "philosopher", "engineer"]),
    }


def ranked(rankable, ballots, order, cut, winner):
    """A `Schedule` item. A ballot is a capacity and a ranking, and the first seats cast them."""
    votes = ["ranked"] * len(ballots) + ["abstain"] * (5 - len(ballots))
    decision = voted(" ".join(votes), "approved", "Schedule", f"ranked {len(ballots)}/4")
    cast = []
    for response, (capacity, ranking) in zip(
        decision["rounds"][1]["responses"], ballots, strict=False
    ):
        response["ranking"] = {"sitting_capacity": capacity, "ranking": list(ranking)}
        cast.append(
            {"seat": response["role"], "sitting_capacity": capacity, "ranking": list(ranking)}
        )
    keys = "borda", "seats", "position_sum", "tied_with_next"
    lines = [
        {"number": number, "post_id": f"{POST}{number}"} | dict(zip(keys, figures, strict=True))
        for number, *figures in order
    ]
    agenda = {"rankable": rankable, "ballots": cast, "order": lines, "cut": cut}
    return decision | {"agenda_ranking": agenda | {"condorcet_winner": winner}}


def scheduled():
    """Worked by hand: 2 and 3 tie, and 1 leads each of them on three ballots."""
    ballots = [(1, [1, 2, 3]), (4, [1, 3, 2]), (2, [1]), (3, [4])]
    order = [(1, 15, 3, 3, False), (2, 7, 2, 5, True), (3, 7, 2, 5, False), (4, 5, 1, 1, False)]
    return ranked(5, ballots, order, 2, 1)


def old():
    """In the older forms, and with its keys sorted by length."""
    decision = voted("yes yes yes yes yes", "approved", tally="5-0")
    for council_round in decision["rounds"]:
        for response in council_round["responses"]:
            response |= {
                "rationale": "It is sound.",
                "questions": ["Steward: why?"],
                "raw_text": "",
            }

    def by_length(members):
        return dict(sorted(members, key=lambda member: (len(member[0]), member[0])))

    return json.loads(json.dumps(decision), object_pairs_hook=by_length)


ALL = (example, vetoed, recused, scheduled, old)
