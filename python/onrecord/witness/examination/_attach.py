"""Putting an examination's record into the Council's own decision. No I/O."""

from collections.abc import Sequence
from dataclasses import replace

from onrecord._errors import ExaminationError
from onrecord.witness import Attachment, CouncilRound, Decision, Testimony, WitnessQuestion
from onrecord.witness._model import as_marker
from onrecord.witness.examination._state import State

_REDACTED = "the decision is redacted where the testimony would go"


def attach(state: State, decision: Decision) -> Decision:
    """`decision` with our pointers and attachments, in place of any for the same witnesses."""
    state.check_nothing_is_queued()
    for id, witness in state.witnesses.items():
        if not _asked(decision.testimony(id)) <= _asked(witness.testimony()):
            raise ExaminationError(
                f"the decision's testimony of {id} has questions from another examination, which "
                "would be lost"
            )
    pointers = state.pointers()
    ids = {pointer.id for ours in pointers.values() for pointer in ours}
    rounds = []
    for round in _unredacted(decision.rounds, CouncilRound):
        others = [
            pointer
            for pointer in _unredacted(round.witness_questions, WitnessQuestion)
            if pointer.witness not in state.witnesses
        ]
        if clash := next((pointer for pointer in others if pointer.id in ids), None):
            raise ExaminationError(
                f"the decision has a question {clash.id} to {clash.witness} from another "
                "examination, and one agenda item has one sequence of ids"
            )
        rounds.append(replace(round, witness_questions=others + pointers.pop(round.number, [])))
    if pointers:
        raise ExaminationError(
            f"witnesses were asked in round {min(pointers)}, which the decision does not have"
        )
    ours = {attachment.name: attachment for attachment in state.attachments()}
    attached = _unredacted(decision.attachments, Attachment)
    if any(old.name in ours and as_marker(old.content) for old in attached):
        raise ExaminationError(_REDACTED)
    attachments = [ours.pop(old.name, old) for old in attached]
    return replace(decision, rounds=rounds, attachments=[*attachments, *ours.values()])


def _asked(testimony: Testimony | None) -> set[object]:
    questions = testimony.questions() if testimony else []
    return {(asked.id, asked.round, asked.seat, asked.text) for asked in questions}


def _unredacted[Item](items: Sequence[Item], kind: type[Item]) -> Sequence[Item]:
    if not all(isinstance(item, kind) for item in items):
        raise ExaminationError(_REDACTED)
    return items
