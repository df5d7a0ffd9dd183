"""Hearing many witnesses that each take a second, against hearing one.

The stand-in servers answer over loopback from threads of this process, so their work is
counted as ours. Each figure is a whole examination: set-up, asking, hearing and the attachments.
"""

import asyncio
import json
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from benches.harness import Gauge, Race, Row, Scene, Target

ABOUT_AS_LONG = Target("under 1.5 times that", lambda many, one: many < 1.5 * one)

Timing = tuple[float, set[str | None]]


def rows() -> Iterator[Row]:
    for work, hearing in (
        ("hear(), Messages API", models),
        ("hear(), Messages API, with a folder", models_with_folder),
        ("hear(), Agora", agents),
        ("onrecord examine", command),
    ):
        yield Row(work, "50 witnesses of 1 s", partial(race, hearing, 50), ABOUT_AS_LONG)
    yield Row("hear(), Messages API", "500 witnesses of 1 s", partial(race, models, 500))


def race(hearing: Callable[[list[str], Path], Timing], count: int, scene: Scene) -> Race:
    def gauge(count: int) -> Gauge:
        ids = [f"witness-{number}" for number in range(count)]
        return Gauge(lambda: hearing(ids, Path(mkdtemp(dir=scene.folder))))

    return Race(gauge(count), {"one witness": gauge(1)}, rounds=3)


def slow_api(ids: list[str]) -> Any:
    from reference.stand_ins.messages import MessagesServer, message

    def after_a_second(request: object) -> object:
        time.sleep(1)
        return message("Yes.")

    api = MessagesServer()
    for id in ids:
        api.script(id, after_a_second)
    return api


def timed(witnesses: list[Any], **options: Any) -> Timing:
    from onrecord.witness.examination import Examination

    start = time.perf_counter()
    with Examination(witnesses, **options) as exam:
        for witness in witnesses:
            exam.ask(2, "lawyer", witness.id, "Were you there?")
        asyncio.run(exam.hear(2))
        decision = exam.decision()
    return time.perf_counter() - start, {asked.answer for asked in decision.questions()}


def models(ids: list[str], place: Path, **options: Any) -> Timing:
    from reference.stand_ins.witnesses import model

    with slow_api(ids) as api:
        return timed([model(id, api.url) for id in ids], **options)


def models_with_folder(ids: list[str], place: Path) -> Timing:
    return models(ids, place, folder=place)


def agents(ids: list[str], place: Path) -> Timing:
    from reference.stand_ins.agora import AgoraServer
    from reference.stand_ins.witnesses import agent, council

    with AgoraServer() as agora:
        for id in ids:
            agora.befriend(id, threading.Timer(1, agora.dm, (id, "Yes.")).start)
        return timed([agent(id) for id in ids], agora=council(agora, poll=15))


def command(ids: list[str], place: Path) -> Timing:
    from onrecord.witness import Decision
    from reference.stand_ins.witnesses import model, witnesses_json

    question = {"round": 2, "seat": "lawyer", "question": "Were you there?"}
    (place / "q.json").write_text(json.dumps([{**question, "witness": id} for id in ids]))
    arguments = [sys.executable, "-m", "onrecord", "examine", "w.json", "q.json", "--out", "out"]
    with slow_api(ids) as api:
        (place / "w.json").write_text(witnesses_json([model(id, api.url) for id in ids]))
        start = time.perf_counter()
        subprocess.run(arguments, cwd=place, check=True, capture_output=True)
        seconds = time.perf_counter() - start
    decision = Decision.from_json((place / "out" / "draft-decision.json").read_bytes())
    return seconds, {asked.answer for asked in decision.questions()}
