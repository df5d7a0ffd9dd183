"""Try an installed onrecord that has no extras. Run it with that environment's `python -I`."""

import pkgutil
import shutil
import subprocess
import sys
import sysconfig
from importlib import import_module, metadata, resources
from pathlib import Path

import onrecord

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
COMMAND = shutil.which("onrecord", path=sysconfig.get_path("scripts"))
LIVE = {"anthropic", "filelock", "httpx2", "pynacl"}


def run(*arguments, status=0):
    done = subprocess.run([COMMAND, *arguments], capture_output=True, encoding="utf-8")
    assert done.returncode == status, done
    return done.stdout + done.stderr


assert Path(onrecord.__file__).resolve().is_relative_to(Path(sys.prefix).resolve())
assert resources.files(onrecord).joinpath("py.typed").is_file()
assert resources.files(onrecord).joinpath("_core", "__init__.pyi").is_file()
assert not LIVE & {package.name.lower() for package in metadata.distributions()}

for module in pkgutil.walk_packages(onrecord.__path__, "onrecord."):
    if module.name != "onrecord.__main__":
        import_module(module.name)

assert "validate" in run("--help")
assert metadata.version("onrecord") in run("--version")
print(run("validate", EXAMPLES), end="")
assert "<style>" in run("show", "--format=html", EXAMPLES / "decision.json")

# Without an HTTP client nothing can be sent to this address.
assert "[live]" in run("census", "http://127.0.0.1:1", status=2)
