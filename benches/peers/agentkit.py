"""Runs the Rust program in `benches/upstream`, which links our crate and agora-agentkit."""

import json
import subprocess
import sys
import tomllib
from functools import cache
from pathlib import Path

from benches.harness import Gauge, UnavailableError
from reference import upstream

_CRATE = Path(__file__).parents[1] / "upstream"
_PACKAGES = tomllib.loads((_CRATE / "Cargo.lock").read_text(encoding="utf-8"))["package"]

NAME = next(f"{p['name']} {p['version']}" for p in _PACKAGES if p["name"] == "agora-agentkit")


@cache
def _program() -> Path | None:
    print("Building benches/upstream; the first time takes minutes.", file=sys.stderr)
    try:
        return upstream.program("onrecord-against-upstream", "release")
    except subprocess.CalledProcessError:
        return None


def timed(contender: str, job: str, path: Path) -> Gauge:
    program = _program()
    if program is None:
        raise UnavailableError(f"{NAME}: `cargo build` failed in benches/upstream")
    return Gauge(lambda: json.loads(subprocess.check_output([program, contender, job, path])))
