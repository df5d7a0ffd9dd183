"""`validate`, with every check, against peers that do as much or less.

onrecord and simdjson read a file. The decoders are handed its records in memory, already cut
apart. No peer but the references reads the testimonies inside a decision's attachments.
"""

import gzip
import io
import json
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from compression import zstd
from functools import lru_cache, partial
from pathlib import Path
from typing import BinaryIO

import cysimdjson
import msgspec
import orjson
import ssrjson

import onrecord
from benches.harness import AtLeast, Call, Race, Row, Scene
from benches.peers import agentkit, models, structs
from reference import checks, corpus
from reference.prose import Style

ARCHIVE_BYTES = 30e6
THREADED_BYTES = 200e6
SMALL_FILES = 100_000

ONE_THREAD = "validate, one thread"
USUAL = {"testimonies": "testimonies of 11 KB", "decisions": "decisions of 88 KB"}
# Each corpus's kind and style, and whether plain `json.dumps` saves it.
CORPORA: dict[str, tuple[str, Style, bool]] = {
    USUAL["testimonies"]: ("testimonies", "english", False),
    "ASCII testimonies": ("testimonies", "ascii", False),
    "CJK testimonies": ("testimonies", "cjk", False),
    "testimonies saved by json.dumps": ("testimonies", "english", True),
    "CJK testimonies saved by json.dumps": ("testimonies", "cjk", True),
    "escape-dense testimonies": ("testimonies", "escapes", False),
    "testimonies of 400 bytes": ("tiny", "english", False),
    "testimonies over a Messages API": ("conversations", "english", False),
    "testimonies by direct message": ("exchanges", "english", False),
    "a finding on every testimony": ("faulty", "english", False),
    USUAL["decisions"]: ("decisions", "english", False),
    "ASCII decisions": ("decisions", "ascii", False),
    "CJK decisions": ("decisions", "cjk", False),
    "decisions saved by json.dumps": ("decisions", "english", True),
    "escape-dense decisions": ("decisions", "escapes", False),
}


def rows() -> Iterator[Row]:
    for input, spec in CORPORA.items():
        headline = input in USUAL.values() and f"Validate {spec[0]} vs the fastest decoder alone"
        work = f"{ONE_THREAD}, against decoding alone"
        yield Row(work, input, partial(against_decoders, *spec), AtLeast(2), headline or None)
        work = f"{ONE_THREAD}, against parsing alone"
        yield Row(work, input, partial(against_simdjson, *spec), AtLeast(1))
    for kind, input in USUAL.items():
        work = f"{ONE_THREAD}, against upstream"
        headline = f"Validate {kind} vs agora-agentkit decoding"
        yield Row(work, input, partial(against_upstream, kind, "english"), AtLeast(3), headline)
        work = f"{ONE_THREAD}, against the same checks in Python"
        yield Row(work, input, partial(against_reference, kind, "english"))
        yield Row(f"{ONE_THREAD}, against json.loads alone", input, partial(against_json, kind))
        yield Row("validate, two threads", input, partial(two_threads, kind), AtLeast(1.8))
    yield Row(ONE_THREAD, "gzip testimonies", partial(compressed, gzip.open))
    yield Row(ONE_THREAD, "zstd testimonies", partial(compressed, zstd.open))
    yield Row(ONE_THREAD, "pretty testimonies, one after another", pretty)
    yield Row(ONE_THREAD, "testimonies in one array", array)
    yield Row(ONE_THREAD, f"a folder of {SMALL_FILES:,} small files", folder)
    for questions in (10_000, 100_000):
        input = f"one decision with {questions:,} questions and pointers"
        yield Row(ONE_THREAD, input, partial(crowded, questions))


@lru_cache(maxsize=1)
def archive(kind: str, style: Style, seed: int, by_dumps: bool = False) -> list[bytes]:
    lines = corpus.lines(kind, ARCHIVE_BYTES / (5 if kind == "tiny" else 1), seed, style)
    return [f"{json.dumps(orjson.loads(line))}\n".encode() if by_dumps else line for line in lines]


def saved(lines: Iterable[bytes], scene: Scene) -> Path:
    path = scene.folder / "archive.jsonl"
    with path.open("wb") as file:
        file.writelines(lines)
    return path


def validating(path: Path, jobs: int = 1, faulty: bool = False) -> Call:
    def records(report: onrecord.Report) -> int:
        assert report.errors + report.warnings == (report.records if faulty else 0)
        return report.records

    return Call(partial(onrecord.validate, path, jobs=jobs), answer=records)


def decode_each(decode: Callable[[bytes], object], records: Iterable[bytes]) -> int:
    ((count, _),) = deque(enumerate(map(decode, records), 1), maxlen=1)
    return count


def decoders(kind: str, records: list[bytes]) -> dict[str, Call]:
    name = "Decision" if kind == "decisions" else "Testimony"
    functions = {
        "ssrjson": ssrjson.loads,
        "orjson": orjson.loads,
        "msgspec": msgspec.json.Decoder().decode,
        "msgspec typed": msgspec.json.Decoder(getattr(structs, name)).decode,
        "pydantic": getattr(models, name).model_validate_json,
    }
    return {peer: Call(decode_each, decode, records) for peer, decode in functions.items()}


def against_decoders(kind: str, style: Style, by_dumps: bool, scene: Scene) -> Race:
    lines = archive(kind, style, scene.seed, by_dumps)
    path = saved(lines, scene)
    ours = validating(path, faulty=kind == "faulty")
    return Race(ours, decoders(kind, lines), size=path.stat().st_size, rounds=9)


def against_simdjson(kind: str, style: Style, by_dumps: bool, scene: Scene) -> Race:
    path = saved(archive(kind, style, scene.seed, by_dumps), scene)
    parser = cysimdjson.JSONParser()

    def parse() -> int:
        with path.open("rb", buffering=1 << 20) as lines:
            return decode_each(parser.parse, lines)

    ours = validating(path, faulty=kind == "faulty")
    return Race(ours, {"simdjson": Call(parse)}, size=path.stat().st_size, rounds=9)


def against_json(kind: str, scene: Scene) -> Race:
    lines = archive(kind, "english", scene.seed)
    path = saved(lines, scene)
    peers = {"json": Call(decode_each, json.loads, lines)}
    return Race(validating(path), peers, size=path.stat().st_size)


def against_reference(kind: str, style: Style, scene: Scene) -> Race:
    return _with_reference(saved(archive(kind, style, scene.seed), scene), rounds=7)


def crowded(questions: int, scene: Scene) -> Race:
    decision = corpus.Author(scene.seed).crowded(questions)
    return _with_reference(saved([orjson.dumps(decision)], scene))


def _with_reference(path: Path, rounds: int | None = None) -> Race:
    ours = Call(
        partial(onrecord.validate, path, jobs=1),
        answer=lambda report: (report.records, Counter(f.code for f in report.findings)),
    )
    peers = {"reference on msgspec": Call(checks.validate, path)}
    return Race(ours, peers, size=path.stat().st_size, rounds=rounds)


def against_upstream(kind: str, style: Style, scene: Scene) -> Race:
    path = saved(archive(kind, style, scene.seed), scene)
    peers = {agentkit.NAME: agentkit.timed("upstream", kind, path)}
    return Race(validating(path), peers, size=path.stat().st_size, rounds=7)


def two_threads(kind: str, scene: Scene) -> Race:
    copies = round(THREADED_BYTES / ARCHIVE_BYTES)
    path = saved(archive(kind, "english", scene.seed) * copies, scene)
    peers = {"one thread": validating(path)}
    return Race(validating(path, jobs=2), peers, size=path.stat().st_size, rounds=7)


def compressed(open_file: Callable[[Path, str], BinaryIO], scene: Scene) -> Race:
    data = b"".join(archive("testimonies", "english", scene.seed))
    path = scene.folder / "archive.jsonl.compressed"
    with open_file(path, "wb") as file:
        file.write(data)

    def decode() -> int:
        with open_file(path, "rb") as file:
            return decode_each(orjson.loads, io.BufferedReader(file, 1 << 20))

    return Race(validating(path), {"decompressing and orjson": Call(decode)}, size=len(data))


def pretty(scene: Scene) -> Race:
    options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
    lines = archive("testimonies", "english", scene.seed)
    records = [orjson.dumps(orjson.loads(line), option=options) for line in lines]
    path = saved(records, scene)
    return Race(validating(path), decoders("testimonies", records), size=path.stat().st_size)


def array(scene: Scene) -> Race:
    lines = archive("testimonies", "english", scene.seed)
    data = b"[%b]" % b",".join(line.rstrip() for line in lines)
    typed = msgspec.json.Decoder(list[structs.Testimony])
    peers = {
        "ssrjson": Call(ssrjson.loads, data, answer=len),
        "orjson": Call(orjson.loads, data, answer=len),
        "msgspec typed": Call(typed.decode, data, answer=len),
    }
    return Race(validating(saved([data], scene)), peers, size=len(data))


def folder(scene: Scene) -> Race:
    author = corpus.Author(scene.seed)
    for number in range(SMALL_FILES):
        (scene.folder / f"{number}.json").write_bytes(orjson.dumps(author.tiny()))

    def read(path: Path) -> bytes:
        with path.open("rb", buffering=0) as file:
            return file.read()

    def decode() -> int:
        return decode_each(orjson.loads, map(read, scene.folder.iterdir()))

    return Race(validating(scene.folder), {"reading and orjson": Call(decode)})
