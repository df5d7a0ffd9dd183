"""`onrecord export`."""

import csv
import io
import json
import os
import random
import re
import signal
import stat
import subprocess
import sys
from datetime import datetime
from subprocess import PIPE

import pyarrow.parquet
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import onrecord
from onrecord._core.table import COLUMNS, spreadsheet_cell
from onrecord._terminal import inert
from onrecord.cli import main
from tests.archive.support import COMMAND, GOOD, lines, posix, run, write
from tests.cases import MARKER, ROOT, example
from tests.tables.support import EXAMPLES, NAMES, rows

PATIENCE = 120
SOURCES = EXAMPLES, ROOT / "tests" / "data" / "faulty.jsonl"
FORMATS = ["csv", "jsonl", "parquet"]
pytestmark = pytest.mark.filterwarnings("ignore::onrecord.IncompleteTableWarning")


def export(*arguments):
    return CliRunner().invoke(main, ["export", *map(str, arguments)], catch_exceptions=False)


def read_csv(data):
    return list(csv.DictReader(io.StringIO(data.decode(), newline="")))


@pytest.mark.parametrize("name", NAMES)
def test_each_format_has_the_rows_of_the_table(name, tmp_path):
    expected = rows(name, *SOURCES)
    for format in FORMATS:
        out = tmp_path / f"table.{format}"
        assert export(name, *SOURCES, "--out", out).exit_code == 0
    assert export(name, *SOURCES).stdout_bytes == (tmp_path / "table.csv").read_bytes()
    assert pyarrow.parquet.read_table(tmp_path / "table.parquet").to_pylist() == expected
    objects = map(json.loads, (tmp_path / "table.jsonl").read_bytes().splitlines())
    cells = read_csv((tmp_path / "table.csv").read_bytes())
    for row, in_json, in_csv in zip(expected, objects, cells, strict=True):
        assert list(row) == list(in_json) == list(in_csv) == COLUMNS[name]
        for column, value in row.items():
            if isinstance(value, datetime):
                assert datetime.fromisoformat(in_json[column]) == value
                assert in_csv[column] == in_json[column]
            else:
                assert in_json[column] == value
                assert_spelled(in_csv[column], value)


def assert_spelled(cell, value):
    match value:
        case None | []:
            assert cell == ""
        case str():
            assert cell.removeprefix("'") == inert(value).removeprefix("'")
        case _:
            assert json.loads(cell.removeprefix("'")) == value


@given(st.text(" \t\n\";=+@-'a1é\xa0\x85\x7f\u2028\u202e\u2069\u2014", max_size=40) | st.text())
def test_text_stays_text(text):
    ((cell,),) = csv.reader([spreadsheet_cell(text)])
    guarded = re.sub(r';(?=[\s"]*[=+@-])', ";'", inert(text))
    assert cell in (guarded, f"'{guarded}")
    assert not re.match(r"[\s\d=+@.-]", cell, re.ASCII)
    assert cell == guarded or not guarded[0].isalpha()


def test_a_title_is_no_formula_and_null_is_not_empty_text(tmp_path):
    draft = {"id": "", "title": '=HYPERLINK("x");-1\n\x1b[2J', "rounds": []}
    written = export("decisions", write(tmp_path / "a.json", lines(draft))).stdout_bytes
    assert written.endswith(b',1,"",,"\'=HYPERLINK(""x"");\'-1\\n\\x1b[2J",,,,,0,0,0\r\n')


@pytest.mark.parametrize("format", FORMATS)
def test_a_record_that_cannot_be_read_fails_the_command(tmp_path, format):
    path = write(tmp_path / "a.jsonl", lines(example()) + b"{oops\n" + lines(example()))
    out = write(tmp_path / "table", b"old")
    failed = export("decisions", path, "--format", format, "--out", out)
    assert (failed.exit_code, out.read_bytes()) == (1, b"old")
    assert f"{path}:2: error json-syntax" in failed.stderr
    assert f"1 of 3 records could not be read, so {out} was not written" in failed.stderr
    assert sorted(tmp_path.iterdir()) == [path, out]
    allowed = export("decisions", path, "--format", format, "--out", out, "--allow-partial")
    assert (allowed.exit_code, "json-syntax" in allowed.stderr) == (0, True)
    piped = export("decisions", path, "--format", format)
    assert (piped.exit_code, "the table is incomplete" in piped.stderr) == (1, True)
    read = {"csv": read_csv, "jsonl": bytes.splitlines}.get(
        format, lambda data: pyarrow.parquet.read_table(io.BytesIO(data))
    )
    assert len(read(piped.stdout_bytes)) == len(read(out.read_bytes())) == 2


@pytest.mark.parametrize("format", FORMATS)
def test_so_does_a_file_whatever_is_allowed(tmp_path, format):
    out = tmp_path / f"table.{format}"
    failed = export("findings", EXAMPLES, tmp_path / "gone.json", "--out", out, "--allow-partial")
    assert (failed.exit_code, "gone.json" in failed.stderr) == (2, True)
    assert export("votes", tmp_path, "--out", out).stderr == "onrecord: no records were found\n"
    assert not any(tmp_path.iterdir())


def test_warnings_are_capped_and_hide_no_error(tmp_path):
    redacted = lines({"entry_type": "council_decision", "data": MARKER}) * 25
    warned = export("votes", write(tmp_path / "a.jsonl", redacted))
    assert (warned.exit_code, warned.stderr.count("testimony-redacted")) == (0, 20)
    assert "and 5 more" in warned.stderr
    assert "json-syntax" in export("votes", write(tmp_path / "a.jsonl", redacted + b"{\n")).stderr


def test_out_may_not_be_an_input(tmp_path):
    path = write(tmp_path / "a.jsonl", lines(example()))
    os.link(path, tmp_path / "link.csv")
    for source, out in [(path, path), (tmp_path, path), (path, tmp_path / "link.csv")]:
        refused = export("votes", source, "--out", out)
        assert (refused.exit_code, "one of the files to read" in refused.stderr) == (2, True)
    with path.open("rb") as stdin:
        command = [*COMMAND, "export", "votes", "-", "--out", path]
        assert subprocess.run(command, stdin=stdin, capture_output=True).returncode == 2
    assert path.read_bytes() == lines(example())
    assert "no folder" in export("votes", path, "--out", tmp_path / "no" / "a.csv").stderr


@pytest.mark.parametrize("ending", ["/", "/."])
def test_out_may_not_name_a_new_folder(tmp_path, ending):
    path = write(tmp_path / "a.jsonl", lines(example()))
    refused = export("votes", path, "--out", f"{tmp_path}/new{ending}")
    assert (refused.exit_code, "names a folder" in refused.stderr) == (2, True)
    assert list(tmp_path.iterdir()) == [path]


@posix
def test_out_keeps_its_permissions_and_its_kind(tmp_path):
    out = write(tmp_path / "private.csv", b"old")
    out.chmod(0o600)
    assert export("decisions", EXAMPLES / "decision.json", "--out", out).exit_code == 0
    assert stat.S_IMODE(out.stat().st_mode) == 0o600
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        assert export("decisions", EXAMPLES / "decision.json", "--out", pipe).exit_code == 0
        assert (reader.read(), pipe.is_fifo()) == (out.read_bytes(), True)


@posix
def test_out_may_have_the_longest_name_but_not_be_a_loop_of_links(tmp_path):
    longest, loop = tmp_path / f"{'a' * 251}.csv", tmp_path / "loop.csv"
    loop.symlink_to(loop)
    assert [export("votes", EXAMPLES, "--out", out).exit_code for out in (longest, loop)] == [0, 2]
    assert sorted(tmp_path.iterdir()) == [longest, loop]


@posix
def test_a_terminal_gets_neither_controls_nor_parquet(tmp_path):
    path = write(tmp_path / "a.json", lines({"id": "é", "title": "\x9b2J\u202e", "rounds": []}))
    screen, device = os.openpty()
    with os.fdopen(screen, "rb", buffering=0) as shown, os.fdopen(device, "wb") as terminal:
        command = [*COMMAND, "export", "decisions", path, "--format"]
        refused = subprocess.run([*command, "parquet"], stdout=terminal, stderr=PIPE)
        assert (refused.returncode, b"give --out FILE" in refused.stderr) == (2, True)
        subprocess.run([*command, "jsonl"], stdout=terminal, check=True)
        assert (
            rb'"decision":"\u00e9","created_at":null,"title":"\u009b2J\u202e"' in shown.readline()
        )


@posix
def test_out_that_is_standard_output_is_not_replaced(tmp_path):
    log = write(tmp_path / "all.csv", b"first\n")
    command = [sys.executable, "-m", "onrecord", "export", "votes", EXAMPLES, "--out"]
    with log.open("ab") as appended:
        subprocess.run([*command, "/dev/stdout"], stdout=appended, check=True)
    assert log.read_bytes().startswith(b'first\n"file"')


@pytest.mark.parametrize("name", ["votes.json", "votes.csv.gz", "votes.xlsx"])
def test_a_suffix_of_no_known_format_needs_the_option(tmp_path, name):
    arguments = "votes", EXAMPLES, "--out", tmp_path / name
    assert (export(*arguments).exit_code, list(tmp_path.iterdir())) == (2, [])
    assert export(*arguments, "--format", "csv").exit_code == 0


def test_parquet_needs_no_other_package(tmp_path):
    program = "import sys; sys.modules['pyarrow'] = None; from onrecord.cli import main; main()"
    command = [sys.executable, "-c", program, "export", "votes", EXAMPLES, "--out", "v.parquet"]
    subprocess.run(command, cwd=tmp_path, check=True)
    expected = pyarrow.table(onrecord.table("votes", EXAMPLES))
    assert pyarrow.parquet.read_table(tmp_path / "v.parquet").equals(expected)


def test_parquet_of_several_groups_has_the_same_bytes_on_any_number_of_threads(tmp_path):
    folder, out = tmp_path / "archive", tmp_path / "votes.parquet"
    folder.mkdir()
    noise, decision = random.Random(0), example()
    for name, count in enumerate([150, 1, 0, 2, 150, 1]):
        records = []
        for _ in range(count):
            decision["rounds"][0]["responses"][0]["position"] = noise.randbytes(15_000).hex(
                "\n", 40
            )
            records.append(lines(decision))
        write(folder / f"{name}.jsonl", b"".join(records))
    assert export("votes", folder, "--out", out).exit_code == 0
    for jobs in (1, 2, 5):
        again = export("votes", folder, "--format", "parquet", "--jobs", jobs)
        assert again.stdout_bytes == out.read_bytes()
    assert pyarrow.parquet.read_metadata(out).num_row_groups > 1
    assert pyarrow.parquet.read_table(out).to_pylist() == rows("votes", folder)


@given(text=st.text(), is_ascii=st.booleans())
def test_text_is_kept_however_its_record_spells_it(tmp_path_factory, text, is_ascii):
    record = json.dumps({**example(), "title": text}, ensure_ascii=is_ascii)
    path = write(tmp_path_factory.getbasetemp() / "spelled.json", record.encode())
    line = export("decisions", path, "--format", "jsonl").stdout_bytes
    assert json.loads(line)["title"] == rows("decisions", path)[0]["title"] == text


def test_standard_input():
    status, written, _ = run("export", "decisions", "-", "--out", "-", stdin=lines(example()))
    assert (status, written.splitlines()[1][:23]) == (0, '"\'-",1,"GOV-2026-9001",')


@posix
@pytest.mark.parametrize(
    ("format", "name", "status"),
    [
        *((format, "SIGINT", 130) for format in FORMATS),
        ("csv", "SIGTERM", -15),
        ("csv", "SIGHUP", -1),
    ],
)
def test_a_signal_leaves_the_old_file_and_no_other(tmp_path, format, name, status):
    out, number = write(tmp_path / f"table.{format}", b"old"), signal.Signals[name]
    with subprocess.Popen(
        [*COMMAND, "export", "votes", "-", "--out", out],
        stdin=PIPE,
        stderr=PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        try:
            # More than a pipe holds, so the reading has begun.
            process.stdin.write(lines(example()) + lines(GOOD) * 20_000)
            process.stdin.flush()
            process.send_signal(number)
            assert (process.wait(PATIENCE), process.stderr.read()) == (status, b"")
        finally:
            process.kill()
    assert (list(tmp_path.iterdir()), out.read_bytes()) == ([out], b"old")


@posix
@pytest.mark.parametrize("format", FORMATS)
def test_a_closed_pipe_ends_it_quietly(format):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*COMMAND, "export", "votes", EXAMPLES / "decision.json", "--format", format]
    done = subprocess.run(command, stdout=writer, stderr=PIPE, timeout=PATIENCE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")
