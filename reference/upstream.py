"""Finds agora-agentkit in Cargo's cache, and builds the programs that link it."""

import json
import subprocess
from functools import cache
from pathlib import Path

_CRATE = Path(__file__).parents[1] / "benches" / "upstream"


def _cargo(*arguments: str) -> bytes:
    return subprocess.check_output(["cargo", *arguments, "--locked", "--quiet"], cwd=_CRATE)


@cache
def crate_folder() -> Path:
    packages = json.loads(_cargo("metadata", "--format-version=1"))["packages"]
    return next(Path(p["manifest_path"]).parent for p in packages if p["name"] == "agora-agentkit")


@cache
def program(name: str, profile: str) -> Path:
    options = ["--bin", name, "--profile", profile, "--message-format=json-render-diagnostics"]
    messages = map(json.loads, _cargo("build", *options).splitlines())
    return next(Path(message["executable"]) for message in messages if message.get("executable"))
