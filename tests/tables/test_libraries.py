"""polars, pyarrow, pandas and DuckDB read a table, and raise where it cannot be read."""

import signal
import subprocess
import sys
from subprocess import PIPE

import duckdb
import pandas
import polars
import pyarrow
import pytest

import onrecord
from tests.archive.support import GOOD, lines, posix, write
from tests.cases import ROOT, example
from tests.tables.support import EXAMPLES, NAMES, columns, rows

PATIENCE = 120
SOURCES = EXAMPLES, ROOT / "tests" / "data" / "faulty.jsonl"
READERS = {
    "polars": polars.DataFrame,
    "pyarrow": pyarrow.table,
    "pandas": pandas.DataFrame.from_arrow,
    "duckdb": lambda source: duckdb.connect().sql("FROM source").to_arrow_table(),
}
each_library = pytest.mark.parametrize("read", READERS.values(), ids=READERS)
pytestmark = pytest.mark.filterwarnings("ignore::onrecord.IncompleteTableWarning")


def run_python(program, stdin=b""):
    command = [sys.executable, "-c", program]
    done = subprocess.run(command, input=stdin, capture_output=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


@each_library
@pytest.mark.parametrize("name", NAMES)
def test_each_library_gets_the_same_rows_each_time(read, name):
    table = onrecord.table(name, *SOURCES)
    expected = pyarrow.table(table)
    expected.validate(full=True)
    assert expected.num_rows
    assert expected.schema == pyarrow.schema(table)
    for _ in range(2):
        assert pyarrow.table(read(table)).to_pylist() == expected.to_pylist()


@each_library
def test_a_table_without_rows_has_its_columns(read):
    empty = pyarrow.table(read(onrecord.table("calls", EXAMPLES / "decision.json")))
    assert (empty.num_rows, empty.column_names[:3]) == (0, ["file", "line", "conversation"])


@each_library
@pytest.mark.parametrize("before", [0, 300])
def test_a_record_that_cannot_be_read_raises(read, tmp_path, before):
    path = write(tmp_path / "a.jsonl", lines(example()) * before + b"{oops\n" + lines(example()))
    with pytest.raises(Exception, match=rf"a\.jsonl:{before + 1}: error json-syntax"):
        read(onrecord.table("decisions", path))
    with pytest.warns(onrecord.IncompleteTableWarning, match="json-syntax"):
        assert len(read(onrecord.table("decisions", path, allow_partial=True))) == before + 1


@each_library
@pytest.mark.parametrize("allow_partial", [False, True])
@pytest.mark.parametrize("name", ["votes", "findings"])
def test_so_does_a_file(read, tmp_path, name, allow_partial):
    with pytest.raises(Exception, match=r"missing\.json"):
        read(onrecord.table(name, EXAMPLES, "missing.json", allow_partial=allow_partial))
    with pytest.raises(Exception, match="no records were found"):
        read(onrecord.table(name, tmp_path, allow_partial=allow_partial))


def test_a_stream_that_has_failed_does_not_end_well():
    batches = pyarrow.RecordBatchReader.from_stream(onrecord.table("votes", "no\0where"))
    for _ in range(2):
        with pytest.raises(pyarrow.ArrowInvalid, match="where"):
            batches.read_next_batch()


def test_an_error_is_named_after_any_number_of_warnings(tmp_path):
    for number in range(30):
        write(tmp_path / f"{number}.zip", b"PK")
    write(tmp_path / "last.jsonl", b"{oops\n")
    with pytest.raises(pyarrow.ArrowInvalid, match="json-syntax"):
        rows("votes", tmp_path)


def test_rows_are_in_file_order_on_any_number_of_threads(tmp_path):
    paths = [write(tmp_path / f"{name}.jsonl", lines(example()) * 150) for name in "abc"]
    one = rows("questions", tmp_path, jobs=1)
    places = [(str(path), line) for path in paths for line in range(1, 151) for _ in range(7)]
    assert columns(one, "file", "line") == places
    assert rows("questions", tmp_path, jobs=5) == one


def test_a_table_can_be_joined_with_itself_and_left_unfinished(tmp_path):
    votes = onrecord.table("votes", write(tmp_path / "a.jsonl", lines(example()) * 300))
    database = duckdb.connect()
    database.register("votes", votes)
    joined = "SELECT count(*) FROM votes a JOIN votes b USING (line, round, seat)"
    assert database.sql(joined).fetchall() == [(len(polars.DataFrame(votes)),)]
    assert database.sql("SELECT line FROM votes LIMIT 1").fetchall() == [(1,)]


def test_paths_are_those_of_the_folder_in_which_it_was_made(tmp_path, monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    table, entries = onrecord.table("decisions", "decision.json"), onrecord.read("decision.json")
    monkeypatch.chdir(tmp_path)
    assert polars.DataFrame(table)["file"].to_list() == ["decision.json"]
    assert [entry.file for entry in entries] == ["decision.json"]


def test_wrong_arguments_are_refused_at_once():
    with pytest.raises(ValueError, match=r"no such table: expected one of decisions, .*\"vote\""):
        onrecord.table("vote", EXAMPLES)
    with pytest.raises(ValueError, match="jobs must be at least 1"):
        onrecord.table("votes", EXAMPLES, jobs=0)


def test_standard_input_is_read_once_and_never_as_empty():
    program = """
import duckdb, onrecord
decisions = onrecord.table("decisions", "-")
print(duckdb.sql("SELECT count(*) FROM decisions").fetchall())
try:
    duckdb.sql("SELECT count(*) FROM decisions").fetchall()
except duckdb.Error as error:
    print(error)
"""
    first, second = run_python(program, lines(example()) * 2).splitlines()
    assert (first, "can be read only once" in second) == ("[(2,)]", True)


def test_a_table_needs_no_library():
    program = f"""
import sys, onrecord
table = onrecord.table("votes", {str(EXAMPLES)!r})
print(table, table.__arrow_c_stream__())
assert not {set(READERS)} & set(sys.modules)
"""
    shown = run_python(program)
    assert shown.startswith("<onrecord.Table votes: file, line, decision, round,")
    assert "arrow_array_stream" in shown


@posix
@pytest.mark.parametrize(
    ("library", "reading"),
    [
        ("polars", "polars.DataFrame(table)"),
        ("pyarrow", "pyarrow.table(table)"),
    ],
)
def test_ctrl_c_stops_a_library_that_waits_for_rows(library, reading):
    """DuckDB is left out, since it may wait on a thread that no signal reaches."""
    program = f"""
import signal, onrecord, {library}
signal.signal(signal.SIGINT, signal.default_int_handler)
table = onrecord.table("votes", "-")
try:
    {reading}
except Exception as error:
    print(error)
"""
    command = [sys.executable, "-c", program]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE) as process:
        try:
            # More than a pipe holds, so the reading has begun.
            process.stdin.write(lines(GOOD) * 20_000)
            process.stdin.flush()
            process.send_signal(signal.SIGINT)
            assert process.wait(PATIENCE) == -signal.SIGINT, process.stdout.read()
        finally:
            process.kill()
