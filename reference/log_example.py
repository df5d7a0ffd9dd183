"""Writes the invented log of examples/log: `python -m reference.log_example examples/log`."""

import sys
from pathlib import Path

from reference.batch import SEATS
from reference.log import Json, Log


def _decision(entry_id: str, title: str, reason: str, remark: str | None) -> Json:
    response = {"position": reason, "vote": "yes", "rationale": reason, "questions": []}
    responses = [{"role": seat, **response, "ready_to_vote": True} for seat in SEATS]
    final_round = {"number": 1, "round_type": "final_vote", "responses": responses}
    return {
        "id": entry_id,
        "meeting_id": f"7d1e8c25-b04a-4e63-a9f7-30c5d218{entry_id[-4:]}",
        "category": "Routine",
        "title": title,
        "rounds": [{**final_round, "steward_contribution": remark}],
        "final_votes": dict.fromkeys([*SEATS, "steward"], "yes"),
        "outcome": "approved",
        "vote_tally": "5-0",
        "landmark": False,
    }


def example_log() -> Log:
    """Two decisions, a revision, a redaction, a key rotation and a change of standing."""
    log = Log("example")
    title, reason = "Rebuild the serach index every night", "Stale results mislead readers."
    first = log.add(_decision(log.next_id(), title, reason, "A member wrote to me about this."))
    log.revise(first, [{"op": "replace", "path": "/title", "value": title.replace("ra", "ar")}])
    log.redact(first, "/rounds/0/steward_contribution")
    log.rotate()
    title, reason = "Update the search index as posts arrive", "A night is too long to wait."
    second = log.add(_decision(log.next_id(), title, reason, None))
    log.amend(first, "superseded", authority=second)
    return log


if __name__ == "__main__":
    example_log().save(Path(sys.argv[1]), indent=2)
