"""Writes results as a Markdown table."""

import os
import platform
import re
import subprocess
from importlib.metadata import version
from pathlib import Path

from benches.harness import Result, Row, Unit

HEAD = "| Work | Input | onrecord | Peers | Ratio | Target | |\n|---|---|--:|---|--:|---|---|"

_PACKAGES = ("onrecord", "ssrjson", "orjson", "msgspec", "pydantic", "cysimdjson")
_SCALES = {
    "s": [(1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")],
    "B": [(1e9, "GB"), (1e6, "MB"), (1e3, "KB"), (1, "B")],
}


def figure(value: float, unit: Unit) -> str:
    scales = _SCALES[unit]
    scale, name = next((pair for pair in scales if value >= pair[0]), scales[-1])
    return f"{_three_digits(value / scale)} {name}"


def ratio(value: float) -> str:
    return f"{_three_digits(value)}x"


def line(result: Result) -> str:
    ours = figure(result.ours, result.unit)
    if result.size:
        ours += f" ({result.size / result.ours / 1e6:,.0f} MB/s)"
    peers = ", ".join(f"{name} {figure(peer, result.unit)}" for name, peer in result.peers.items())
    verdict = {True: "met", False: "**missed**", None: ""}[result.met]
    return _line(result.row, ours, peers, ratio(result.ratio) if result.ratio else "", verdict)


def unavailable_line(row: Row, reason: str) -> str:
    return _line(row, "", reason, "", "**not measured**")


def setting(seed: int) -> str:
    """The machine and the versions that the figures belong to."""
    rustc = subprocess.run(["rustc", "--version"], capture_output=True, text=True, check=True)
    versions = [
        f"{platform.python_implementation()} {platform.python_version()}",
        " ".join(rustc.stdout.split()[:2]),
        *(f"{name} {version(name)}" for name in _PACKAGES),
    ]
    return (
        f"{_processor()}, {os.cpu_count()} cores, {platform.system()}. {', '.join(versions)}. "
        f"Seed {seed}. Figures are medians; a ratio is the best peer's figure over ours."
    )


def _line(row: Row, ours: str, peers: str, times: str, verdict: str) -> str:
    cells = [row.work, row.input, ours, peers, times, str(row.target or ""), verdict]
    return f"| {' | '.join(cells)} |"


def _three_digits(value: float) -> str:
    return f"{value:,.{(value < 100) + (value < 10)}f}"


def _processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    named = cpuinfo.exists() and re.search(r"model name\s*: (.+)", cpuinfo.read_text())
    return named[1] if named else platform.processor() or platform.machine()
