"""Which questions an examination takes, and which ids they get. No I/O."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import count, pairwise

from onrecord._errors import ExaminationError
from onrecord.witness import BatchedQuestion, WitnessBatch, part_label, split_for_dms
from onrecord.witness.examination._events import NumberedQuestion, Question, Revised
from onrecord.witness.examination._questions import tidy
from onrecord.witness.examination._state import State

_GAP = "(This question was dropped before it was sent.)"


def check_open(state: State, question: Question) -> None:
    """Raise unless the examination can still put `question` to its witness in its round."""
    if state.finished:
        raise ExaminationError("this examination is finished, and takes no more questions")
    witness = state.witness(question.witness)
    if witness.withdrawn:
        raise ExaminationError(f"witness {witness.id} was withdrawn after a refusal")
    batch = witness.batches.get(question.round)
    if (batch and batch.begun) or (
        question.round <= state.latest_round() and question.round not in state.open_rounds()
    ):
        state.check_forward(question.round)
        raise ExaminationError(f"round {question.round} has been heard, and rounds only go forward")


def check_cuts(state: State, id: int, question: Question) -> None:
    """Raise if a DM would start inside a line of `question`, with text that is not quoted there."""
    if state.witnesses[question.witness].enrolment.agent is None:
        return
    asked = BatchedQuestion(id, question.seat, question.question)
    parts = split_for_dms(WitnessBatch(question.round, [asked]).render())
    for number, (earlier, part) in enumerate(pairwise(parts), 2):
        text = part.removeprefix(part_label(number, len(parts)))
        if not earlier.endswith("\n") and text.lstrip(" ").startswith(("#", ">")):
            raise ExaminationError(
                f"a line of the question to {question.witness} in round {question.round} is too "
                "long for one message, and its rest could pass for a heading or another question: "
                "break the line"
            )


def recognise(
    state: State, questions: Iterable[Question], admit: Callable[[Question], None]
) -> list[tuple[int | None, Question]]:
    """Each of `questions` with its id, or with None if it is new and `admit` took it."""
    unsent = {numbered.id for numbered in state.unsent()}
    known: dict[Question, deque[int]] = defaultdict(deque)
    for id in sorted(state.questions, key=lambda id: (id in unsent, id)):
        known[state.questions[id].question].append(id)
    found = []
    for number, question in enumerate(questions, 1):
        try:
            question = tidy(question)
            if not known[question]:
                admit(question)
        except ExaminationError as error:
            raise ExaminationError(f"question {number}: {error}") from None
        found.append((known[question].popleft() if known[question] else None, question))
    return found


def revising(
    state: State, listed: list[tuple[int | None, Question]], file: str, skip_rounds: bool
) -> tuple[Revised, list[Question]]:
    """The event that makes the unsent questions follow `file`, and the questions that it drops.

    A file speaks for the questions that came from it, and for the rounds that it names.
    """
    unsent = {numbered.id: numbered for numbered in state.unsent()}
    ids, rounds = {id for id, _ in listed}, {question.round for _, question in listed}
    queue: list[tuple[Question, str | None]] = []
    dropped = []
    for old in (old for old in unsent.values() if old.id not in ids):
        if old.file == file or old.question.round in rounds:
            dropped.append(old.question)
        else:
            queue.append((old.question, old.file))
    queue += [(question, file) for id, question in listed if id is None or id in unsent]
    queue.sort(key=lambda entry: entry[0].round)
    if not skip_rounds:
        _check_no_round_is_skipped(state, {question.round for question, _ in queue})

    free = (id for ids in (unsent, count(state.next_id())) for id in ids)
    wanted = [NumberedQuestion(next(free), *entry) for entry in queue]
    added = tuple(numbered for numbered in wanted if numbered != unsent.get(numbered.id))
    for numbered in added:
        check_cuts(state, numbered.id, numbered.question)
    # A record whose ids have a hole looks as if something had been removed from it.
    last_sent = max(state.questions.keys() - unsent.keys(), default=0)
    spare = list(unsent)[len(wanted) :]
    gaps = tuple(
        NumberedQuestion(id, _gap(question, state.latest_round()))
        for id, question in zip(spare, dropped, strict=False)
        if id < last_sent
    )
    return Revised(tuple(spare), added, gaps), dropped


def _gap(dropped: Question, latest_round: int) -> Question:
    """What stands for `dropped`: nothing of its text, and no round that may never be held."""
    round = latest_round if 0 <= latest_round < dropped.round else dropped.round
    return replace(dropped, round=round, question=_GAP)


def _check_no_round_is_skipped(state: State, queued: set[int]) -> None:
    accepted = {batch.round for batch in state.batches()}
    begun = {batch.round for batch in state.batches() if batch.begun}
    for earlier, round in pairwise(sorted(begun | queued)):
        if round > earlier + 1 and round not in accepted:
            raise ExaminationError(
                f"round {round} would follow round {earlier}, and rounds only go forward: correct "
                "it, or allow this with --skip-rounds"
            )
