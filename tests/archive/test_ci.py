"""`--format github`, and the hook for pre-commit."""

import re
from urllib.parse import unquote

from tests.archive.support import BAD, GOOD, WARNED, lines, posix, run, write
from tests.cases import ROOT, example, pretty

COMMAND = re.compile(r"::(error|warning) (.*?)::(.*)")
TRICK = "\n::add-mask::a\r::b %0A ##[error]"


def annotations(output):
    """The commands in `output`, as the runner reads them. No other line may hold one."""
    found = []
    for line in output.splitlines():
        if command := COMMAND.fullmatch(line):
            pairs = (pair.split("=", 1) for pair in command[2].split(","))
            properties = {key: unquote(value) for key, value in pairs}
            found.append((command[1], properties, unquote(command[3])))
        else:
            assert not re.search(r"::|##\[", line)
    return found


def validate(folder, *arguments, **options):
    status, out, err = run("validate", "--format", "github", *arguments, cwd=folder, **options)
    return status, annotations(out + err), out


def test_an_annotation_stands_at_the_faulty_line(tmp_path):
    text = pretty(example() | {"vote_tally": "4-1"})
    write(tmp_path / "records" / "a.json", text.encode())
    line = text[: text.index('"vote_tally"')].count("\n") + 1
    status, [(severity, properties, message)], out = validate(tmp_path, "./records")
    assert (status, severity) == (1, "error")
    assert properties == {"file": "records/a.json", "line": str(line), "title": "tally-mismatch"}
    assert message == run("validate", "./records", cwd=tmp_path)[1].splitlines()[0]
    assert out.endswith("1 error, 0 warnings\n")


def test_every_finding_is_annotated_and_standard_input_has_no_file(tmp_path):
    status, found, _ = validate(tmp_path, "-", stdin=lines(*[WARNED] * 3000, BAD))
    assert (status, len(found)) == (1, 3001)
    assert found[0][:2] == ("warning", {"title": "time-order"})
    assert found[-1][:2] == ("error", {"title": "schema"})


def test_a_clean_log_gets_only_its_summary():
    trust = "examples/log/trust.json"
    status, out, _ = run("verify", "examples/log", "--trust", trust, "--format", "github", cwd=ROOT)
    assert (status, annotations(out), out[:5]) == (0, [], "head ")


@posix
def test_neither_a_record_nor_a_file_name_starts_a_command(tmp_path):
    name = "a,line=9::%0A ##[b].jsonl"
    write(tmp_path / name, lines(GOOD | {"witness": {"id": TRICK, "name": ""}}))
    write(tmp_path / f"b{TRICK}.jsonl", lines(BAD))
    write(tmp_path / f"c{TRICK}.jsonl.gz", b"\x1f\x8b\x08")
    status, (recorded, named, problem), _ = validate(tmp_path, ".")
    assert (status, recorded[1]) == (2, {"file": name, "line": "1", "title": "schema"})
    assert all("::b %0A ##[error]" in message for *_, message in (recorded, named, problem))
    assert problem[:2] == ("error", {"title": "onrecord"})


def test_the_hook_runs_a_command_that_exists_on_files_of_records():
    hook = (ROOT / ".pre-commit-hooks.yaml").read_text(encoding="utf-8")
    command = re.search("entry: onrecord (.*)", hook)[1]
    files = re.search("files: '(.*)'", hook)[1]
    names = ["a.jsonl", "b/A.NDJSON.gz", "package.json", "a.jsonl.md"]
    assert [name for name in names if re.search(files, name)] == names[:2]
    assert run(command, ROOT / "examples" / "archive.jsonl")[0] == 0
