"""`verify`, against the two verifiers that agora-agentkit ships.

Every contender reads the same files. Only ours also checks the decisions, as `validate` does.
"""

import io
import json
import runpy
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout, suppress
from functools import lru_cache, partial
from pathlib import Path
from unittest.mock import patch

import onrecord
from benches.harness import AtLeast, Call, Gauge, Race, Row, Scene, Target
from benches.peers import agentkit
from benches.suites.command import COMMAND, peak_memory
from reference import upstream
from reference.corpus import Author
from reference.log import Log, compact

DECISIONS = 500
INPUT = f"{DECISIONS} decisions of 88 KB, 5 revised"
ONE_THREAD = "verify, one thread"
FORMS = {"download": "as downloaded", "map": "as one map"}
LINEAR = Target("within 10% of ten times", lambda long, short: long <= short * 11)
SMALL = Target("under 150 MB", lambda large, small: large < 150e6)


def rows() -> Iterator[Row]:
    work = f"{ONE_THREAD}, against upstream's script"
    yield Row(work, f"{INPUT}, as one map", against_script, AtLeast(30))
    yield Row(f"{work}, as commands", f"{INPUT}, as one map", as_commands)
    for form, words in FORMS.items():
        work = f"{ONE_THREAD}, against upstream's crate"
        yield Row(work, f"{INPUT}, {words}", partial(against_crate, form), AtLeast(2))
    yield Row("verify, two threads", f"{INPUT}, as downloaded", two_threads)
    yield Row(ONE_THREAD, "50,000 links", long_chain, LINEAR)
    yield Row("peak memory, onrecord verify", "2 GB of decisions as one map", peaks, SMALL)


@lru_cache(maxsize=1)
def council_log(seed: int, decisions: int = DECISIONS) -> Log:
    """It has no key rotation, because upstream's script cannot be given other root keys."""
    author, log = Author(seed), Log()
    invented = [author.decision() for _ in range(min(decisions, DECISIONS))]
    for number in range(decisions):
        entry_id = log.add(invented[number % DECISIONS] | {"id": log.next_id()})
        if number % 100 == 50:
            log.revise(entry_id, [{"op": "replace", "path": "/title", "value": "A better title"}])
            log.amend(entry_id, "overruled")
    return log


def write(log: Log, form: str, folder: Path) -> list[Path]:
    """Saves the log, and gives the paths of its chain and its contents."""
    if form == "download":
        return [log.save(folder) / "chain.json", folder / "entries"]
    folder.mkdir(exist_ok=True)
    (folder / "trust.json").write_bytes(compact(log.trust))
    (folder / "chain.json").write_bytes(compact(log.links))
    with (folder / "contents.json").open("wb") as file:
        for number, member in enumerate(log.stored.items()):
            file.write((b"," if number else b"{") + b":".join(map(compact, member)))
        file.write(b"}")
    return [folder / "chain.json", folder / "contents.json"]


def ours(paths: list[Path], jobs: int = 1) -> list[object]:
    report = onrecord.verify(*paths, trust=paths[0].with_name("trust.json"), jobs=jobs)
    return [report.ok, report.head, report.contents_checked]


def our_command(paths: list[Path]) -> list[str | Path]:
    trust = paths[0].with_name("trust.json")
    return [COMMAND, "verify", *paths, "--trust", trust, "--format", "json"]


def script_command(log: Log, paths: list[Path]) -> list[str]:
    script, key = upstream.crate_folder() / "tools" / "verify_governance_log.py", log.genesis.public
    options = {"--chain": paths[0], "--contents": paths[1], "--genesis-key": key, "--anchor": key}
    return [str(script), "--json", *(f"{name}={value}" for name, value in options.items())]


def run_script(command: list[str]) -> list[object]:
    with patch("sys.argv", command), redirect_stdout(io.StringIO()) as output, suppress(SystemExit):
        runpy.run_path(command[0], run_name="__main__")
    verdict = json.loads("{" + output.getvalue().partition("\n{")[2])  # It follows a summary.
    matched = sum(entry["content_matches"] is True for entry in verdict["entries"])
    return [verdict["ok"], verdict["head"], matched]


def against_script(scene: Scene) -> Race:
    log = council_log(scene.seed)
    paths = write(log, "map", scene.folder)
    script = Call(run_script, script_command(log, paths))
    return Race(Call(ours, paths), {f"{agentkit.NAME}'s script": script})


def as_commands(scene: Scene) -> Race:
    log = council_log(scene.seed)
    paths = write(log, "map", scene.folder)
    run = partial(subprocess.check_call, stdout=subprocess.DEVNULL)
    script = Call(run, [sys.executable, *script_command(log, paths)])
    return Race(Call(run, [*our_command(paths), "-j1"]), {f"{agentkit.NAME}'s script": script})


def against_crate(form: str, scene: Scene) -> Race:
    paths = write(council_log(scene.seed), form, scene.folder)
    crate = agentkit.timed("upstream", "verify", scene.folder)
    return Race(Call(ours, paths), {agentkit.NAME: crate}, rounds=9)


def two_threads(scene: Scene) -> Race:
    paths = write(council_log(scene.seed), "download", scene.folder)
    return Race(Call(ours, paths, 2), {"one thread": Call(ours, paths)}, rounds=9)


def long_chain(scene: Scene) -> Race:
    def verifying(links: int) -> Call:
        log = Log()
        while len(log.links) < links:
            log.amend(log.add({"number": len(log.links)}, "steward_record"), "correction")
        paths = write(log, "map", scene.folder / str(links))
        return Call(ours, paths, answer=lambda verdict: (verdict[0], verdict[2] / links))

    return Race(verifying(50_000), {"5,000 links": verifying(5_000)})


def peaks(scene: Scene) -> Race:
    def peak(decisions: int) -> tuple[float, object]:
        folder = scene.folder / "log"
        paths = write(council_log(scene.seed, decisions), "map", folder)
        memory, report = peak_memory(our_command(paths), scene.folder)
        shutil.rmtree(folder)
        return memory, (report["errors"], report["entries"] - report["contents_checked"])

    large, small = Gauge(partial(peak, 23_000)), Gauge(partial(peak, 2_300))
    return Race(large, {"200 MB of the same": small}, unit="B", rounds=1)
