"""Seeded, invented records that look like real ones.

python -m reference.corpus decisions decisions.jsonl --megabytes 200 --seed 7
"""

import argparse
from base64 import b64encode
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path
from random import Random
from typing import Any, get_args
from uuid import UUID

import orjson

from reference.batch import SEATS, Batch, Question, render, split_for_dms
from reference.prose import Prose, Style

Json = dict[str, Any]

_WITNESSES = ("indexer", "night-owl", "archivist", "tally-keeper", "moderator-7", "cartographer")
_REASONS = ("refusal", "max_tokens", "unreachable", "busy", "timed_out", {"other": "reset"})
_ROUND_TYPES = ("independent", "deliberation", "deliberation", "deliberation", "final_vote")
_HEARING_ROUNDS = (2, 3, 4)


class Author:
    """Invents records as JSON values, with keys in the order that the format writes them."""

    def __init__(self, seed: int, style: Style = "english") -> None:
        self.random = Random(seed)
        self.prose = Prose(self.random, style)
        self._clock = datetime(2026, 11, 2)

    def batch(self, questions: int, number: int = 2, ids: Iterator[int] | None = None) -> Batch:
        """About 3 KB for 8 questions."""
        ids = ids or count(1)
        choice, text = self.random.choice, self.prose.text
        asked = [Question(next(ids), choice(SEATS), text(340)) for _ in range(questions)]
        return Batch(number, tuple(asked))

    def testimony(self, by_dm: bool | None = None) -> Json:
        """About 11 KB. A conversation or exchanges by chance, unless `by_dm` says which."""
        by_dm = self.random.random() < 0.5 if by_dm is None else by_dm
        return self._hear(self.random.choice(_WITNESSES), by_dm, self._batches(count(1)))[0]

    def tiny(self) -> Json:
        """About 400 bytes: one question and its answer."""
        question = Question(1, self.random.choice(SEATS), self.prose.sentence())
        turns = [_turn("user", render(Batch(2, (question,)))), _turn("assistant", "Yes.")]
        return {
            "witness": {"id": "indexer", "name": "Indexer", "description": "", "interest": ""},
            "record": {"model": "example-model", "messages": turns, "max_tokens": 8000},
        }

    def faulty(self) -> Json:
        """A testimony with exactly one finding."""
        testimony = self.testimony()
        record = testimony["record"]
        if self.random.random() < 0.2:
            testimony["witness"]["source"] = {"agora": {"agent": self._uuid()}}
        elif isinstance(record, list):
            record[-1]["sent"] = []
        elif self.random.random() < 0.5:
            record["messages"].pop()
        else:
            record["messages"][0]["content"][0]["text"] += "A bare line.\n"
        return testimony

    def decision(self) -> Json:
        """About 88 KB: five rounds of four seats, and two testimonies."""
        ids = count(1)
        witnesses = self.random.sample(_WITNESSES, 2)
        return self._decide(
            [self._hear(id, self.random.random() < 0.5, self._batches(ids)) for id in witnesses]
        )

    def crowded(self, questions: int) -> Json:
        """A decision with that many one-sentence questions, and a pointer to each."""
        choice, sentence = self.random.choice, self.prose.sentence
        asked = [Question(id, choice(SEATS), sentence()) for id in range(1, questions + 1)]
        first, second = Batch(2, tuple(asked[::2])), Batch(3, tuple(asked[1::2]))
        return self._decide(
            [self._hear("indexer", False, [first]), self._hear("night-owl", True, [second])]
        )

    def _batches(self, ids: Iterator[int]) -> list[Batch]:
        return [self.batch(self.random.randint(1, 5), number, ids) for number in _HEARING_ROUNDS]

    def _hear(self, id: str, by_dm: bool, batches: list[Batch]) -> tuple[Json, dict[int, Any]]:
        """A testimony, and by round each pointer into it with its question."""
        entries, unanswered, pointers = [], [], {}
        for batch in batches:
            answered = batch is batches[0] or self.random.random() < 0.9
            if answered:
                places = [{"message": len(entries)}] * len(batch.questions)
            else:
                places = [{"unanswered": len(unanswered) + n} for n in range(len(batch.questions))]
                why = self.random.choice(_REASONS)
                unanswered += [
                    {"seat": q.seat, "round": batch.round, "question": q.question}
                    | {"why": why, "id": q.id}
                    for q in batch.questions
                ]
            pointers[batch.round] = [
                ({"seat": q.seat, "witness": id, "id": q.id, **place}, q.question)
                for q, place in zip(batch.questions, places, strict=True)
            ]
            if by_dm:
                entries.append(self._exchange(batch, answered))
            elif answered:
                entries += [_turn("user", render(batch)), self._reply()]
        witness = {
            "id": id,
            "name": id.title(),
            "description": self.prose.text(200),
            "interest": self.prose.sentence(),
        }
        testimony = {"witness": witness, "record": entries if by_dm else self._request(entries)}
        return testimony | ({"unanswered": unanswered} if unanswered else {}), pointers

    def _request(self, messages: list[Json]) -> Json:
        system = [{"type": "text", "text": self.prose.text(400)}]
        return {
            "model": "example-model",
            "messages": messages,
            "max_tokens": 8000,
            "system": system,
        }

    def _reply(self) -> Json:
        thinking = self.prose.text(700)
        signature = b64encode(self.random.randbytes(150 + len(thinking) // 3)).decode()
        block = {"type": "thinking", "thinking": thinking, "signature": signature}
        return _turn("assistant", self.prose.text(1300), block)

    def _exchange(self, batch: Batch, answered: bool) -> Json:
        exchange = {
            "round": batch.round,
            "questions": [
                {"id": q.id, "seat": q.seat, "question": q.question} for q in batch.questions
            ],
            "sent": [self._uuid() for _ in split_for_dms(render(batch))],
            "sent_at": self._later(),
        }
        if answered:
            exchange["answer"] = self._message(1700)
        if self.random.random() < 0.2:
            exchange["late"] = [self._message(400)]
        return exchange

    def _message(self, size: int) -> Json:
        return {
            "message": self._uuid(),
            "text": self.prose.text(size),
            "sent_at": self._later(),
            "received_at": self._later(),
        }

    def _decide(self, hearings: list[tuple[Json, dict[int, Any]]]) -> Json:
        rounds = []
        for number, round_type in enumerate(_ROUND_TYPES, 1):
            asked = [pair for _, by_round in hearings for pair in by_round.get(number, ())]
            pointers = [pointer for pointer, _ in asked]
            council_round = {
                "number": number,
                "round_type": round_type,
                "responses": [self._response(seat, asked, ready=number > 3) for seat in SEATS],
                "steward_contribution": None,
            }
            rounds.append(council_round | ({"witness_questions": pointers} if pointers else {}))
        return {
            "id": f"GOV-2026-{self.random.randrange(9000, 10000)}",
            "meeting_id": self._uuid(),
            "category": "Routine",
            "title": self.prose.sentence(),
            "rounds": rounds,
            "final_votes": dict.fromkeys(SEATS, "yes") | {"steward": "concur"},
            "outcome": "approved",
            "vote_tally": "5-0",
            "landmark": False,
            "attachments": [attachment(testimony) for testimony, _ in hearings],
        }

    def _response(self, seat: str, asked: list[tuple[Json, str]], ready: bool) -> Json:
        return {
            "role": seat,
            "position": self.prose.text(900),
            "vote": "yes",
            "rationale": self.prose.text(1700),
            "questions": [
                {"for": pointer["witness"], "question": text}
                for pointer, text in asked
                if pointer["seat"] == seat
            ],
            "ready_to_vote": ready,
        }

    def _uuid(self) -> str:
        return str(UUID(int=self.random.getrandbits(128), version=4))

    def _later(self) -> str:
        self._clock += timedelta(seconds=self.random.randint(1, 300))
        # The last digit is never 0, so no shorter spelling of the time exists.
        fraction = f"{self.random.randrange(10**8):08}{self.random.randint(1, 9)}"
        return f"{self._clock.isoformat()}.{fraction[self.random.choice((0, 3)) :]}Z"


def attachment(testimony: Json) -> Json:
    content = orjson.dumps(testimony, option=orjson.OPT_INDENT_2).decode()
    name = f"witness-{testimony['witness']['id']}.json"
    return {"name": name, "note": "Testimony.", "content": content}


def _turn(role: str, text: str, *before: Json) -> Json:
    return {"role": role, "content": [*before, {"type": "text", "text": text}]}


KINDS: dict[str, Callable[[Author], Json]] = {
    "testimonies": Author.testimony,
    "conversations": lambda author: author.testimony(by_dm=False),
    "exchanges": lambda author: author.testimony(by_dm=True),
    "decisions": Author.decision,
    "tiny": Author.tiny,
    "faulty": Author.faulty,
}


def lines(kind: str, size: float, seed: int, style: Style = "english") -> Iterator[bytes]:
    """Compact lines of raw UTF-8, each with its LF, until they come to `size` bytes."""
    author = Author(seed, style)
    while size > 0:
        line = orjson.dumps(KINDS[kind](author), option=orjson.OPT_APPEND_NEWLINE)
        size -= len(line)
        yield line


def main() -> None:
    parser = argparse.ArgumentParser("python -m reference.corpus", description="Write an archive.")
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("path", type=Path)
    parser.add_argument("--megabytes", type=float, default=50)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--style", choices=get_args(Style), default="english")
    options = parser.parse_args()
    with options.path.open("wb") as file:
        file.writelines(lines(options.kind, options.megabytes * 1e6, options.seed, options.style))


if __name__ == "__main__":
    main()
