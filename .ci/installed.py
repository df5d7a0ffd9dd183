"""Try an installed onrecord that has no extras. Run it with that environment's `python -I`."""

import json
import pkgutil
import shutil
import subprocess
import sys
import sysconfig
from importlib import import_module, metadata, resources
from pathlib import Path
from tempfile import TemporaryDirectory

import onrecord

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
COMMAND = shutil.which("onrecord", path=sysconfig.get_path("scripts"))
LIVE = {"filelock", "httpx2", "pynacl"}


def run(*arguments, status=0):
    done = subprocess.run([COMMAND, *arguments], capture_output=True, encoding="utf-8")
    assert done.returncode == status, done
    return done.stdout + done.stderr


assert Path(onrecord.__file__).resolve().is_relative_to(Path(sys.prefix).resolve())
assert resources.files(onrecord).joinpath("py.typed").is_file()
assert resources.files(onrecord).joinpath("_core", "__init__.pyi").is_file()
assert not LIVE & {package.name.lower() for package in metadata.distributions()}

for module in pkgutil.walk_packages(onrecord.__path__, "onrecord."):
    # Of the examination, only the packages are public. Its network clients load on first use.
    is_internal = ".examination." in module.name and not module.ispkg
    if not is_internal:
        import_module(module.name)

assert "validate" in run("--help")
assert metadata.version("onrecord") in run("--version")
print(run("validate", EXAMPLES), end="")
assert "<style>" in run("show", "--format=html", EXAMPLES / "decision.json")

# Without an HTTP client nothing can be sent to this address.
URL = "http://127.0.0.1:1"
assert "[live]" in run("census", URL, status=2)
with TemporaryDirectory() as folder:
    witnesses, questions, out = (Path(folder, name) for name in ("witnesses", "questions", "out"))
    source = {"anthropic": {"endpoint": URL, "prompt": {"model": "m", "max_tokens": 1}}}
    witnesses.write_text(json.dumps([{"id": "a", "name": "A", "source": source}]))
    questions.write_text('[{"round": 2, "seat": "lawyer", "witness": "a", "question": "Why?"}]')
    assert "[live]" in run("examine", witnesses, questions, "--out", out, status=2)
