"""Invented records, and the real command."""

import subprocess
import sys

import pytest

import onrecord
from tests.cases import compact, record

COMMAND = [sys.executable, "-m", "onrecord"]
MIB = 1 << 20

GOOD = {"witness": {"id": "a", "name": "Zoë \u2028\u2029\x85 🙂"}, "record": []}
BAD = {"witness": {"id": "a", "name": 7}, "record": []}
WARNED = record("a testimony with time-order")
CHAT = [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Hi"}]

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def lines(*records):
    return "".join(compact(value) + "\n" for value in records).encode()


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def report_of(*paths, **options):
    """The report, also when not everything could be read."""
    try:
        return onrecord.validate(*paths, **options)
    except onrecord.ArchiveError as error:
        return error.report


def found(report):
    return [(finding.line, finding.code) for finding in report.findings]


def run(*arguments, stdin=b"", **options):
    """Run `onrecord`, and give its exit status, its output and its complaints."""
    command = [*COMMAND, *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, timeout=120, **options)
    text = (stream.decode().replace("\r\n", "\n") for stream in (done.stdout, done.stderr))
    return done.returncode, *text
