"""Builds the programs of this folder's crate."""

import json
import subprocess
from functools import cache
from pathlib import Path


@cache
def program(name: str, feature: str, profile: str = "dev") -> Path:
    command = ["cargo", "build", "--locked", "--message-format=json-render-diagnostics"]
    command += ["--bin", name, "--features", feature, "--profile", profile]
    built = subprocess.run(command, cwd=Path(__file__).parent, check=True, stdout=subprocess.PIPE)
    messages = [json.loads(line) for line in built.stdout.splitlines()]
    return next(Path(message["executable"]) for message in messages if message.get("executable"))
