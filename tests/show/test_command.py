import gzip
import os
import re
import subprocess
import sys

import pytest

from tests.cases import ROOT, compact, example, record
from tests.show.reading import HEADING, ROW, run, script

ARCHIVE = ROOT / "examples" / "archive.jsonl"
COMMAND = [sys.executable, "-m", "onrecord", "show"]
LINE = compact(record("exchanges")).encode() + b"\n"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")


def kinds(result):
    return [HEADING.fullmatch(row)[1] for row in result.stdout.split("\n") if row[:1] == "━"]


def run_alone(input, *args):
    return subprocess.run([*COMMAND, "-", *args], input=input, capture_output=True, check=False)


def test_every_record_is_shown_whatever_it_is(tmp_path):
    path = tmp_path / "mixed.jsonl"
    others = ["junk", '{"entry_type":"x"}', '{"data":"[redacted by AMD-2026-0001]"}', "[1]"]
    path.write_bytes(LINE + "\n".join(others).encode() + b"\n" + LINE)
    result = run(path)
    assert result.exit_code == 0
    assert kinds(result) == [
        *("Testimony", "Unreadable record", "Log entry", "Redacted record"),
        *("Unreadable record", "Testimony"),
    ]
    assert "Error ┆ json-syntax" in result.stdout


def test_several_paths_are_shown_in_their_order():
    names = "decision.json", "recall.jsonl", "testimony.json"
    shown = kinds(run(*(ROOT / "examples" / name for name in names)))
    assert list(dict.fromkeys(shown)) == ["Decision", "Conversation", "Testimony"]


def test_id_picks_its_records_from_all_the_paths():
    result = run(ARCHIVE, ROOT / "examples" / "decision.json", "--id", example()["id"])
    assert (result.exit_code, kinds(result)) == (0, ["Decision"] * 2)
    assert kinds(run(ROOT / "examples/log/entries", "--id", "KEY-2026-0001")) == ["Log entry"]


@pytest.mark.parametrize("output", ["text", "html"])
def test_an_id_that_no_record_has_is_an_error(output):
    result = run(ARCHIVE, "--id", "GOV", "--format", output)
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.endswith(": no record has the id 'GOV'\n")


@pytest.mark.parametrize(
    "broken",
    [compact(example())[:-9], compact(example() | {"id": 7}), compact({"id": example()["id"]})],
    ids=["cut off", "wrong id", "unknown kind"],
)
def test_id_tells_of_the_records_that_may_have_had_it(tmp_path, broken):
    path = tmp_path / "a.jsonl"
    path.write_text(f"{compact(example() | {'id': 'other'})}\n{broken}\n", encoding="utf-8")
    result = run(path, "--id", example()["id"])
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith(f"warning: an unreadable record was passed over, at {path}:2\n")
    assert result.stderr.endswith(f": no readable record has the id {example()['id']!r}\n")
    path.write_text(f"{path.read_text(encoding='utf-8')}{broken}\n", encoding="utf-8")
    result = run(path, "--id", "other")
    assert (result.exit_code, kinds(result)) == (0, ["Decision"])
    assert "2 unreadable records were passed over, the first at " in result.stderr


def test_records_that_share_a_line_are_told_apart():
    places = re.findall(r"File ┆ (\S+)", run_alone(LINE.strip() + LINE).stdout.decode())
    assert places == ["-:1", f"-:1:{len(LINE)}"]


def test_a_pipe_gets_each_line_whole():
    title = "word " * 100 + "end"
    assert f"│ {title}" in run_alone(compact(example() | {"title": title}).encode()).stdout.decode()


def test_line_picks_one_record():
    result = run(ARCHIVE, "--line", 3)
    assert (result.exit_code, kinds(result)) == (0, ["Decision"])


@pytest.mark.parametrize("output", ["text", "html"])
@pytest.mark.parametrize(
    ("line", "nearest"),
    [(1, "one on line 2"), (4, "one on line 3 and one on line 6"), (99, "one on line 7")],
)
def test_a_line_without_a_record_names_the_nearest(tmp_path, output, line, nearest):
    path = tmp_path / "gaps.jsonl"
    path.write_bytes(b"\n" + LINE * 2 + b"\n\n" + LINE * 2)
    result = run(path, "--line", line, "--format", output)
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.endswith(f": no record stands on line {line}; there is {nearest}\n")


def test_line_stops_reading_once_it_is_past():
    """The input never ends, so the command can only end by leaving it."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([*COMMAND, "-", "--line", "2"], **pipes) as process:

        def feed():
            while True:
                process.stdin.write(LINE * 100)

        with pytest.raises(OSError, match=r"Broken pipe|Invalid argument"):
            feed()
        assert b"-:2" in process.stdout.read()
    assert process.returncode == 0


def test_line_needs_one_file():
    result = run(ROOT / "examples", "--line", 1)
    assert result.exit_code == 2
    assert "--line needs one file" in result.stderr


@pytest.mark.parametrize(("content", "cause"), [(None, "a.json: "), (b"", "no records were found")])
def test_nothing_to_show_is_an_error(tmp_path, content, cause):
    path = tmp_path / "a.json"
    if content is not None:
        path.write_bytes(content)
    result = run(path, "--format", "html")
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_a_cut_off_archive_gives_a_whole_page_and_an_error(tmp_path):
    path = tmp_path / "cut.jsonl.gz"
    path.write_bytes(gzip.compress(LINE * 3)[:-6])
    result = run(path, "--format", "html")
    assert result.exit_code == 2
    assert result.stdout.endswith("</html>\n")
    assert "cut.jsonl.gz" in result.stderr


def test_standard_input_reads_like_a_file_saved_on_windows(tmp_path):
    path = tmp_path / "windows.json"
    path.write_bytes(LINE.decode().replace("\n", "\r\n").encode("utf-16"))
    piped = run_alone(LINE).stdout.decode().replace("\r\n", "\n")
    ours, theirs = (
        [line for line in script(output) if not line.startswith("File:")]
        for output in (piped, run(path, columns=None).stdout)
    )
    assert ours == theirs


@posix_only
def test_a_file_name_stays_text(tmp_path):
    path = tmp_path / "a\n── Round 9 ──\x1b[2J<script>.json"
    path.write_bytes(LINE)
    text, page = run(path).stdout, run(path, "--format", "html").stdout
    assert "\x1b" not in text + page
    assert "<script>" not in page
    assert all(ROW.fullmatch(row) for row in text.split("\n") if "Round 9" in row)


@posix_only
def test_a_closed_pipe_ends_quietly(tmp_path):
    path = tmp_path / "many.jsonl"
    path.write_bytes(LINE * 1000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, path], **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


@posix_only
@pytest.mark.parametrize(("no_color", "colored"), [("", True), ("1", False)])
def test_a_terminal_gets_its_width_and_colour(no_color, colored):
    import pty
    import termios

    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 60))
    env = os.environ | {"NO_COLOR": no_color, "COLUMNS": ""}
    with subprocess.Popen([*COMMAND, "-"], stdin=subprocess.PIPE, stdout=terminal, env=env) as run:
        run.communicate(b"[1]")
    os.close(terminal)
    with os.fdopen(screen, "rb") as shown:
        heading = shown.readline().decode()
    assert ("\x1b[" in heading) == colored
    assert heading.count("━") == 60 - len(" Unreadable record ")


def test_a_pipe_gets_no_colour():
    assert b"\x1b" not in run_alone(LINE).stdout


@pytest.mark.parametrize(
    ("columns", "rows"),
    [
        (80, ["    Late message │ A correction to 5: it was three hours, not two."]),
        (
            50,
            [
                "    Late message │ A correction to 5: it was three",
                "2026-11-02 14:29 │ hours, not two.",
            ],
        ),
        (
            30,
            [
                "Late message",
                "2026-11-02 14:29",
                " │ A correction to 5: it was",
                " │ three hours, not two.",
            ],
        ),
    ],
)
def test_the_layout_follows_the_width(columns, rows):
    assert "\n".join(["", *rows, ""]) in run(ARCHIVE, "--line", 2, columns=columns).stdout
