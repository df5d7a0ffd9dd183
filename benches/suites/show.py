"""`onrecord show`, from a file to the whole output, without the interpreter's start."""

import io
from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

import orjson

from benches.harness import Call, Race, Row, Scene, Target
from onrecord.cli._show import show
from reference.corpus import Author, Json

LINEAR = Target("linear: under 15 times that", lambda whole, tenth: whole < 15 * tenth)


def rows() -> Iterator[Row]:
    for output in ("text", "html"):
        work = f"onrecord show, {output}"
        yield Row(work, "one decision", partial(small, output))
        yield Row(work, "one record of 100,000 questions", partial(large, output), LINEAR)


def small(output: str, scene: Scene) -> Race:
    path = save(scene.folder / "decision.json", Author(scene.seed).decision())
    return Race(Call(showing, path, output), {}, size=path.stat().st_size)


def large(output: str, scene: Scene) -> Race:
    whole, tenth = (
        save(scene.folder / f"{questions}.json", Author(scene.seed).crowded(questions))
        for questions in (100_000, 10_000)
    )
    peers = {"10,000 questions": Call(showing, tenth, output)}
    return Race(Call(showing, whole, output), peers, size=whole.stat().st_size)


def save(path: Path, record: Json) -> Path:
    path.write_bytes(orjson.dumps(record))
    return path


def showing(path: Path, output: str) -> None:
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), encoding="utf-8")):
        show.main([str(path), "--format", output], standalone_mode=False)
