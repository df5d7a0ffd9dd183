"""One witness's part in a transcript: who it is, and what it was asked and said in each round."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

from onrecord._core import encode_json
from onrecord._transcript.findings import Findings
from onrecord._transcript.gaps import each, part, quote, speaker
from onrecord._transcript.turns import (
    answer_passages,
    framing_passages,
    role_and_content,
    turn_passages,
)
from onrecord._transcript.view import Passage, Tone
from onrecord.witness import (
    AgoraExchange,
    Asked,
    CouncilSeat,
    ResolvedQuestion,
    Testimony,
    Timestamp,
    Unheard,
)
from onrecord.witness._model import UNREADABLE

# A testimony, its questions, and the turns that tell its witness something else.
type Outline = tuple[Testimony, list[ResolvedQuestion], list[int]]

_REASONS = {
    "refusal": "The API's classifier blocked the request",
    "api_refusal": "The API refused the request",
    "max_tokens": "The reply ran out of tokens",
    "unreachable": "The witness could not be reached",
    "busy": "The witness was busy",
    "timed_out": "No reply came in time",
    "unparsed": "The reply could not be parsed",
    "withdrawn": "The witness was withdrawn",
    "other": "Another reason",
}


class Pointer(NamedTuple):
    """A decision's pointer to one of this witness's questions."""

    path: str
    round: int | None
    seat: CouncilSeat
    id: int | None
    at: Asked
    # The id of the question that it lists, or its place if it has none.
    question: int | Asked | None


class WitnessPart:
    """Sorts a testimony into a `profile` and `rounds`. The round None holds what has none.

    `path` leads to the testimony within its record.
    """

    def __init__(self, findings: Findings, path: str = "", pointers: Sequence[Pointer] = ()):
        self.profile: list[Passage] = []
        self.rounds: defaultdict[int | None, list[Passage]] = defaultdict(list)
        self._findings = findings
        self._path = path
        self._pointers = pointers
        self._unmet: dict[int | Asked | None, list[Pointer]] = {}
        for pointer in pointers:
            self._unmet.setdefault(pointer.question, []).append(pointer)
        self._entries_by_id: dict[object, int] = {}

    def add_testimony(self, outline: Outline) -> None:
        """Add all that the testimony holds, but for the witness's name."""
        testimony, questions, unlisted = outline
        for label, name in ("Id", "id"), ("Description", "description"), ("Interest", "interest"):
            if text := part(testimony.witness, name):
                self.profile.append(quote("fact", label, text))
        in_record: defaultdict[int, list[ResolvedQuestion]] = defaultdict(list)
        unsent = set()
        for question in questions:
            if question.at and question.at.kind == "message":
                in_record[question.at.index].append(question)
            elif question.at:
                unsent.add(question.at.index)
        questions.clear()
        entries = dict(enumerate(each(testimony.unanswered)))
        # The findings on an exchange's copy in `unanswered` go beside the question itself.
        self._entries_by_id = {
            part(entry, "id"): index for index, entry in entries.items() if index not in unsent
        }
        if testimony.conversation:
            self._add_conversation(testimony.conversation.request, in_record, set(unlisted))
        elif testimony.exchanges is not None:
            self.profile.append(Passage("fact", "Heard", "by direct message; times are UTC", True))
            for index, exchange in enumerate(testimony.exchanges):
                self._add_exchange(index, exchange, in_record[index])
        else:
            self.profile.append(quote("gap", "Record", part(testimony, "record")))
        self._add_unanswered(
            [item for item in entries.items() if item[0] in unsent or isinstance(item[1], str)]
        )

    def add_unmet_pointers(self, why: str) -> None:
        """Add the questions that a round lists, and that the testimony did not give."""
        for pointers in self._unmet.values():
            for pointer in pointers:
                self.rounds[pointer.round] += [
                    Passage("question", _label(pointer.seat, pointer.id), why, remark=True),
                    *self._findings.take(pointer.path),
                ]

    def _take(self, path: str) -> list[Passage]:
        return self._findings.take(self._path + path)

    def _question(self, seat: Any, id: Any, text: str | None, at: Asked | None) -> list[Passage]:
        label = _label(seat, id)
        passages = [
            Passage("question", label, "[redacted]", remark=True)
            if text is None
            else quote("question", label, text)
        ]
        key = id if isinstance(id, int) else at
        pointers = self._unmet.pop(key, ()) if key else ()
        if self._findings:
            passages += self._findings.take(*(pointer.path for pointer in pointers))
            if id in self._entries_by_id:
                passages += self._take(f"/unanswered/{self._entries_by_id[id]}")
        return passages

    def _add_conversation(
        self, request: dict[str, Any], asked: dict[int, list[ResolvedQuestion]], unlisted: set[int]
    ) -> None:
        model, turns = request.get("model"), request.get("messages")
        self.profile.append(quote("fact", "Model", model if isinstance(model, str) else UNREADABLE))
        self.profile += turn_passages(request.get("system") or [], "aside", "System prompt")
        pointed_from = {pointer.at: pointer.round for pointer in self._pointers}
        passages, after_batch = self.profile, False
        for index, turn in enumerate(turns if isinstance(turns, list) else [turns]):
            role, content = role_and_content(turn)
            at, questions = Asked("message", index), asked.get(index)
            findings = self._take(f"/record/messages/{index}")
            label = f"{role.title()} turn" if role else "Turn"
            is_notable = bool(findings) or at in pointed_from or index in unlisted
            asks = bool(questions)
            if questions:
                passages = self.rounds[questions[0].round]
                passages += framing_passages(content, "question" if index in unlisted else "aside")
                # Each is let go as it is used, since a batch may have a million.
                questions.reverse()
                while questions:
                    question = questions.pop()
                    passages += self._question(question.seat, question.id, question.text, at)
            elif after_batch and role in ("assistant", None):
                passages += answer_passages(content)
            elif role != "assistant" and is_notable:
                # What cannot be read as a batch is shown as it stands.
                if at in pointed_from or passages is self.profile:
                    passages = self.rounds[pointed_from.get(at)]
                passages += turn_passages(content, "question", label)
            else:
                passages += turn_passages(content, "aside", label)
            passages += findings
            after_batch = (asks or is_notable) and role != "assistant"

    def _add_exchange(
        self, index: int, exchange: AgoraExchange, resolved: list[ResolvedQuestion]
    ) -> None:
        at, path = Asked("message", index), f"/record/{index}"
        passages = self.rounds[number(part(exchange, "round"))]
        if isinstance(exchange, str):
            passages += [quote("gap", "Exchange", exchange), *self._take(path)]
            return
        reasons = {question.id: question.why for question in resolved if question.why}
        numbered = enumerate(each(exchange.questions))
        for why, run in groupby(numbered, lambda item: reasons.get(part(item[1], "id"))):
            for nth, question in run:
                seat, id = part(question, "seat"), part(question, "id")
                passages += self._question(seat, id, part(question, "question"), at)
                if self._findings:
                    passages += self._take(f"{path}/questions/{nth}")
            if exchange.answer is None:
                passages.append(_no_answer(why))
        if exchange.answer is not None:
            passages += [_reply("answer", "Answer", exchange.answer), *self._take(f"{path}/answer")]
        for nth, late in enumerate(each(exchange.late)):
            passages += [_reply("late", "Late message", late), *self._take(f"{path}/late/{nth}")]
        passages += self._take(path)

    def _add_unanswered(self, unanswered: list[tuple[int, Any]]) -> None:
        def outcome(item: tuple[int, Any]) -> tuple[int | None, Unheard]:
            return number(part(item[1], "round")), part(item[1], "why")

        for (round, why), run in groupby(unanswered, outcome):
            passages = self.rounds[round]
            for index, entry in run:
                seat, id, text = (part(entry, name) for name in ("seat", "id", "question"))
                passages += self._question(seat, id, text, Asked("unanswered", index))
                passages += self._take(f"/unanswered/{index}")
            passages.append(_no_answer(why))


def number(value: object) -> int | None:
    """A number, or None for the marker in its place."""
    return value if isinstance(value, int) else None


def _label(seat: Any, id: object) -> str:
    asker = speaker(seat, "Question")
    return f"{asker} #{id}" if isinstance(id, int) else asker


def _reply(tone: Tone, label: str, message: object) -> Passage:
    sent_at = part(message, "sent_at")
    time = str(sent_at)[:16].replace("T", " ") if isinstance(sent_at, Timestamp) else ""
    if not (text := part(message, "text")).strip():
        return Passage(tone, label, "[no text]", True, time)
    return quote(tone, label, text, time)


def _no_answer(why: Unheard | str | None) -> Passage:
    if why is None:
        return Passage("gap", "No answer", "The record does not say why", remark=True)
    if isinstance(why, str):
        return quote("gap", "No answer", why)
    details = [
        detail if isinstance(detail, str) else encode_json(detail)
        for detail in (why.detail, why.category, why.explanation)
        if detail is not None
    ]
    text = ": ".join([_REASONS.get(why.reason, why.reason), *details])
    return Passage("gap", "No answer", text, remark=why.reason in _REASONS and not details)
