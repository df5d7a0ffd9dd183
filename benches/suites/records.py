"""One record at a time: the models against pydantic, and `check` against the reference."""

import re
from collections.abc import Callable, Iterator
from functools import partial

import orjson

import onrecord
from benches.harness import AtLeast, Call, Race, Row, Scene
from benches.peers import models
from onrecord import witness
from reference import checks
from reference.corpus import Author, Json
from reference.prose import Style


def crowded_testimony(position: int, author: Author) -> Json:
    return orjson.loads(author.crowded(2000)["attachments"][position]["content"])


INPUTS: dict[str, tuple[str, Style, Callable[[Author], Json]]] = {
    "a conversation, ASCII": ("Testimony", "ascii", partial(Author.testimony, by_dm=False)),
    "a conversation": ("Testimony", "english", partial(Author.testimony, by_dm=False)),
    "a conversation, CJK": ("Testimony", "cjk", partial(Author.testimony, by_dm=False)),
    "a conversation of 1,000 questions": ("Testimony", "english", partial(crowded_testimony, 0)),
    "exchanges, ASCII": ("Testimony", "ascii", partial(Author.testimony, by_dm=True)),
    "exchanges": ("Testimony", "english", partial(Author.testimony, by_dm=True)),
    "exchanges of 1,000 questions": ("Testimony", "english", partial(crowded_testimony, 1)),
    "a decision, ASCII": ("Decision", "ascii", Author.decision),
    "a decision": ("Decision", "english", Author.decision),
    "a decision of 2,000 questions": ("Decision", "english", lambda author: author.crowded(2000)),
}


def rows() -> Iterator[Row]:
    for work, race in (
        ("{}.from_json()", from_json),
        ("{}.to_json()", to_json),
        ("{}.questions()", questions),
        ("check()", check),
    ):
        for input, (model, _, _) in INPUTS.items():
            target = None if race is questions else AtLeast(2)
            yield Row(work.format(model), input, partial(race, input), target)
    for input in INPUTS:
        if input.startswith("a conversation"):
            race = partial(with_messages, input)
            yield Row("Testimony.from_json() and its messages", input, race, AtLeast(2))


def invent(input: str, scene: Scene) -> tuple[str, bytes]:
    model, style, make = INPUTS[input]
    return model, orjson.dumps(make(Author(scene.seed, style)))


def to_the_microsecond(text: str) -> object:
    """pydantic keeps no nanoseconds, and writes unknown keys last."""
    return orjson.loads(re.sub(r'(:\d\d\.\d{6})\d{3}Z"', r'\1Z"', text))


def dump(model: models.Model) -> str:
    return model.model_dump_json(exclude_unset=True)


def from_json(input: str, scene: Scene) -> Race:
    model, data = invent(input, scene)
    ours, theirs = getattr(witness, model).from_json, getattr(models, model).model_validate_json
    return Race(
        Call(ours, data, answer=lambda record: to_the_microsecond(record.to_json())),
        {"pydantic": Call(theirs, data, answer=lambda record: to_the_microsecond(dump(record)))},
        size=len(data),
    )


def with_messages(input: str, scene: Scene) -> Race:
    """onrecord keeps a conversation as JSON until it is read, where pydantic builds it at once."""
    _, data = invent(input, scene)

    def ours() -> int:
        return len(witness.Testimony.from_json(data).conversation.messages)

    def theirs() -> int:
        return len(models.Testimony.model_validate_json(data).record.messages)

    return Race(Call(ours), {"pydantic": Call(theirs)}, size=len(data))


def to_json(input: str, scene: Scene) -> Race:
    model, data = invent(input, scene)
    ours, theirs = getattr(witness, model), getattr(models, model)
    peer = Call(dump, renew=lambda: (theirs.model_validate_json(data),), answer=to_the_microsecond)
    return Race(
        Call(ours.to_json, renew=lambda: (ours.from_json(data),), answer=to_the_microsecond),
        {"pydantic": peer},
        size=len(data),
    )


def questions(input: str, scene: Scene) -> Race:
    model, data = invent(input, scene)
    ours = getattr(witness, model)
    return Race(Call(ours.questions, renew=lambda: (ours.from_json(data),)), {}, size=len(data))


def check(input: str, scene: Scene) -> Race:
    _, data = invent(input, scene)
    peers = {"reference": Call(checks.check, data, answer=len)}
    return Race(Call(onrecord.check, data, answer=len), peers, size=len(data))
