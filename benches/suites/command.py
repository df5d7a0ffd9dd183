"""The `onrecord` command in a process of its own: start-up time and peak memory."""

import json
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benches.harness import Call, Gauge, Race, Row, Scene, Target, UnavailableError
from reference import corpus

COMMAND = Path(sysconfig.get_path("scripts")) / "onrecord"
EXAMPLE = Path(__file__).parents[2] / "examples" / "decision.json"
BLOCK_BYTES = 20e6

FLAT = Target(
    "within 10%, under 150 MB", lambda large, small: large <= small * 1.1 and large < 150e6
)

# A child's peak starts at its parent's, so a bare interpreter stands between the command and us.
_MEASURE_PEAK = """
import resource, subprocess, sys
with open(sys.argv[1], "wb") as output:
    subprocess.run(sys.argv[2:], stdout=output)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def rows() -> Iterator[Row]:
    for module in ("onrecord", "onrecord.witness"):
        race = partial(starting, [sys.executable, "-c", f"import {module}"])
        yield Row("start-up", f"import {module}", race, more(30) if module == "onrecord" else None)
    race = partial(starting, [COMMAND, "validate", EXAMPLE])
    yield Row("start-up", "onrecord validate, one small file", race, more(100))
    for input, kind, as_array in (
        ("2 GB of testimonies as lines", "testimonies", False),
        ("2 GB of testimonies as one array", "testimonies", True),
        ("2 GB with a finding on every record", "faulty", False),
    ):
        yield Row("peak memory, onrecord validate", input, partial(peaks, kind, as_array), FLAT)


def more(milliseconds: int) -> Target:
    return Target(f"{milliseconds} ms more", lambda ours, bare: ours - bare <= milliseconds / 1e3)


def starting(command: list[str | Path], scene: Scene) -> Race:
    run = partial(subprocess.check_call, stdout=subprocess.DEVNULL)
    bare = Call(run, [sys.executable, "-c", "pass"])
    return Race(Call(run, command), {"bare interpreter": bare}, rounds=15)


def peak_bytes(command: list[str | Path], output: Path) -> int:
    """The most bytes that `command` held. What it prints goes to `output`."""
    if sys.platform == "win32":
        raise UnavailableError("Windows has no getrusage")
    rss = subprocess.check_output([sys.executable, "-S", "-c", _MEASURE_PEAK, output, *command])
    return int(rss) * (1 if sys.platform == "darwin" else 1024)


def peak_memory(command: list[str | Path], folder: Path) -> tuple[int, Any]:
    """The most bytes that `command` held, and the JSON that it printed."""
    output = folder / "report.json"
    return peak_bytes(command, output), json.loads(output.read_bytes())


def peaks(kind: str, as_array: bool, scene: Scene) -> Race:
    lines = list(corpus.lines(kind, BLOCK_BYTES, scene.seed))
    if as_array:
        opening, block, between, closing = b"[", b",".join(map(bytes.rstrip, lines)), b",", b"]"
    else:
        opening, block, between, closing = b"", b"".join(lines), b"", b""

    def peak(size: float) -> tuple[float, object]:
        copies = round(size / BLOCK_BYTES)
        path = scene.folder / "archive.json"
        with path.open("wb") as file:
            file.writelines([opening, block, *[between, block] * (copies - 1), closing])
        memory, report = peak_memory([COMMAND, "validate", "--format", "json", path], scene.folder)
        assert report["records"] == len(lines) * copies
        return memory, report["errors"] / copies

    large, small = Gauge(partial(peak, 2e9)), Gauge(partial(peak, 200e6))
    return Race(large, {"200 MB of the same": small}, unit="B", rounds=1)
