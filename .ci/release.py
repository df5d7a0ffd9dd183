"""Build the wheel and the sdist. Install each, and this clone's last commit, as a user would.

Given a wheel, try that alone.
"""

import os
import subprocess
import sys
import tarfile
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent
NEEDED = ["src", "python", "Cargo.toml", "Cargo.lock", "pyproject.toml", "README.md", "LICENSE"]


def run(*command, cwd=ROOT):
    subprocess.run(command, cwd=cwd, check=True)


def tracked(*paths):
    names = subprocess.check_output(["git", "ls-files", "-z", *paths], cwd=ROOT, encoding="utf-8")
    return set(names.split("\0")[:-1])


def check_contents(sdist):
    with tarfile.open(sdist) as archive:
        names = {member.name.partition("/")[2] for member in archive if member.isfile()}
    missing, stray = tracked(*NEEDED) - names, names - tracked() - {"PKG-INFO"}
    if missing or stray:
        sys.exit(f"the sdist lacks {sorted(missing)}, and has untracked {sorted(stray)}")


def check_install(source, folder):
    print(f"Installing {source}", flush=True)
    venv.create(folder, with_pip=True)
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    run(python, "-m", "pip", "install", "--quiet", "--no-cache-dir", source, cwd=folder)
    run(python, "-I", ROOT / ".ci" / "installed.py", cwd=folder)


def check_release(work):
    # The dependencies are compiled once for all the builds.
    os.environ.setdefault("CARGO_TARGET_DIR", str(ROOT / "target"))
    maturin = sys.executable, "-m", "maturin"
    run(*maturin, "build", "--release", "--locked", "--interpreter", sys.executable, "--out", work)
    run(*maturin, "sdist", "--out", work)
    (wheel,), (sdist,) = work.glob("*.whl"), work.glob("*.tar.gz")
    check_contents(sdist)
    for name, source in {"wheel": wheel, "sdist": sdist, "git": f"git+{ROOT.as_uri()}"}.items():
        check_install(source, work / name)
        # Cargo goes by dates, and would take one copy of the source for the next.
        run("cargo", "clean", "--quiet", "--release", "--package", "onrecord")


if __name__ == "__main__":
    with TemporaryDirectory() as work:
        if len(sys.argv) > 1:
            check_install(Path(sys.argv[1]).resolve(), Path(work))
        else:
            check_release(Path(work))
