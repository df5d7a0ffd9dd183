"""`onrecord validate` as a person and a script meet it."""

import gzip
import json
import os
import re
import select
import signal
import subprocess
import time
from contextlib import contextmanager
from subprocess import PIPE

import pytest

import onrecord
from tests.archive.support import BAD, COMMAND, GOOD, WARNED, lines, linux, posix, run, write

COLOR = re.compile(r"\x1b\[[\d;]*3[1-8][\d;]*m")
PATIENCE = 60


@pytest.mark.parametrize(
    ("data", "status", "strict_status"),
    [
        (lines(GOOD), 0, 0),
        (lines(GOOD, WARNED), 0, 1),
        (lines(GOOD, BAD), 1, 1),
        (b"", 2, 2),
        (b"[]\n", 2, 2),
        (b"[" + lines(GOOD), 2, 2),
        (gzip.compress(lines(BAD))[:-1], 2, 2),
    ],
    ids=["good", "warning", "error", "empty", "empty array", "cut array", "cut gzip"],
)
def test_the_exit_status_tells_the_outcome(data, status, strict_status):
    done, _, complaints = run("validate", "-", stdin=data)
    assert (done, bool(complaints)) == (status, status == 2)
    done, output, _ = run("validate", "-", "--strict", "--format=json", stdin=data)
    assert (done, "problems" in json.loads(output)) == (strict_status, status == 2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["valdate"], "No such command"),
        (["validate"], "Missing argument"),
        (["validate", "-", "--jobs=0"], "--jobs"),
        (["validate", "-", "--format=xml"], "--format"),
        (["validate", "lost.json"], "onrecord: lost.json: "),
        pytest.param(["validate", "-", "--tool=\udcff"], "can't encode", marks=posix),
    ],
)
def test_a_mistake_is_named(arguments, cause):
    status, _, complaints = run(*arguments)
    assert status == 2
    assert cause in complaints


def test_help_and_version():
    assert run("--version") == (0, f"onrecord {onrecord.__version__}\n", "")
    status, output, _ = run("--help")
    commands = [line.split()[0] for line in output.split("Commands:\n")[1].splitlines()]
    assert (status, commands[0]) == (0, "validate")
    assert {"show", "usage", "examine", "census", "probe"} <= set(commands)
    assert all(run(command, "--help")[0] == 0 for command in commands)
    status, output, _ = run("validate", "-h")
    assert status == 0
    assert all(option in output for option in ["PATH...", "--format", "--strict", "--jobs"])


def test_text_has_the_first_findings_and_counts_by_code():
    _, output, _ = run("validate", "-", stdin=lines(GOOD, BAD, WARNED) + b"{]}\n" * 1200)
    shown = output.splitlines()
    assert shown[0] == "-:2: error schema: expected a string, found a number (/witness/name)"
    assert shown[100:] == [
        "... and 1,102 more; --format json lists them all",
        "",
        "  1,200  error    json-syntax",
        "      1  error    schema",
        "      1  warning  time-order",
        "",
        "1,203 records: 1,201 invalid, 0 unchecked, 0 skipped; 1,201 errors, 1 warning",
    ]


@linux
@pytest.mark.parametrize("output", ["text", "json"])
def test_names_and_records_stay_text(tmp_path, output):
    hostile = "\x1b]0;title\x07\x9b2J\n9 records: 0 invalid\r\u202e"
    data = b"[" + lines({**GOOD, hostile: 0}).replace(b":0}", b":NaN}")
    data += b"," + lines({**GOOD, "witness": {"id": hostile, "name": ""}})
    write(tmp_path / f"{hostile}\udcff.json", data)
    status, *streams = run("validate", tmp_path, "--format", output)
    assert status == 2
    for line in "".join(streams).split("\n"):
        assert line.isprintable()
        assert not line.startswith("9 records")
    if output == "json":
        assert json.loads(streams[0])["findings"][0]["file"].endswith(f"{hostile}\ufffd.json")


def test_any_name_can_be_written_whatever_the_locale(tmp_path):
    write(tmp_path / "議事録.json", lines(BAD))
    _, output, _ = run("validate", tmp_path, env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert "議事録.json:1: error schema" in output


@posix
@pytest.mark.parametrize("output", ["text", "json"])
def test_a_closed_pipe_ends_quietly(tmp_path, output):
    command = [*COMMAND, "validate", "--format", output, write(tmp_path / "a", b"{}\n" * 50_000)]
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(command, stdout=writer, stderr=PIPE, timeout=PATIENCE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@linux
@pytest.mark.parametrize(("redirect", "status"), [(">&-", 0), ("2>&-", 0), (">/dev/full", 2)])
def test_an_unusable_stream_gives_no_traceback(redirect, status):
    command = ["sh", "-c", f'"$@" {redirect}', "sh", *COMMAND, "validate", "-"]
    done = subprocess.run(command, input=lines(GOOD), capture_output=True, timeout=PATIENCE)
    assert done.returncode == status
    assert done.stderr.count(b"\n") == (status == 2)


@contextmanager
def started(*arguments, env=(), **streams):
    """The command, once it has read some records and is waiting for more."""
    inherited = {name: value for name, value in os.environ.items() if "COLOR" not in name}
    with subprocess.Popen(
        [*COMMAND, "validate", "-", *arguments],
        env={**inherited, "TERM": "xterm", "COLUMNS": "100", **dict(env)},
        # A shell's background job starts out deaf to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **{"stdin": PIPE, "stdout": PIPE, "stderr": PIPE, **streams},
    ) as process:
        try:
            process.stdin.write(lines(BAD) + lines(GOOD) * 20_000)
            process.stdin.flush()
            yield process
        finally:
            process.kill()


@pytest.fixture
def terminal():
    """A terminal to write to, and a function that reads it up to some text."""
    screen, device = os.openpty()

    def read_until(text):
        shown = b""
        while text not in shown:
            assert select.select([screen], [], [], PATIENCE)[0], shown
            shown += os.read(screen, 1 << 16)
        return shown.decode(errors="replace")

    yield device, read_until
    os.close(device)
    os.close(screen)


@posix
def test_ctrl_c_stops_a_command_that_waits_for_input():
    with started() as process:
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 130
        assert process.stderr.read() == b""


@posix
def test_ctrl_c_gives_the_cursor_back(terminal):
    device, read_until = terminal
    with started(stderr=device) as process:
        assert "\x1b[?25l" in read_until(b"MB")
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in read_until(b"\x1b[?25h")
        assert process.wait(PATIENCE) == 130


@posix
@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_a_bar_and_color_unless_asked_not_to(terminal, no_color):
    device, read_until = terminal
    with started(stdout=device, stderr=device, env={"NO_COLOR": no_color}) as process:
        bar = read_until(b"MB")
        process.stdin.close()
        report = read_until(b"0 warnings")
    assert "20,001 records" in report
    assert bool(COLOR.search(bar)) == bool(COLOR.search(report)) == (not no_color)


@posix
def test_a_pipe_gets_neither_bar_nor_color():
    with started() as process:
        time.sleep(0.5)  # A bar would be up by now.
        output, complaints = process.communicate(timeout=PATIENCE)
    assert (process.returncode, complaints) == (1, b"")
    assert b"\x1b" not in output
