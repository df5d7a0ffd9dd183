"""Whatever the user pointed at is read, or else named. Nothing unread comes out clean."""

import bz2
import gzip
import io
import json
import lzma
import os
import tarfile
import zipfile
from compression import zstd

import pytest

import onrecord
from tests.archive.support import BAD, GOOD, MIB, found, lines, posix, report_of, run, write
from tests.cases import ROOT, pretty, record

INPUT = ROOT / "tests" / "data" / "input"


def zipped(data):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("a.jsonl", data)
    return packed.getvalue()


def tarred(data, format=tarfile.PAX_FORMAT):
    packed, member = io.BytesIO(), tarfile.TarInfo("a.jsonl")
    member.size = len(data)
    with tarfile.open(fileobj=packed, mode="w", format=format) as archive:
        archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


@pytest.mark.parametrize("name", ["long-window.jsonl.zst", "padded.jsonl.gz", "sound.jsonl.xz"])
def test_unusual_compression_is_read(name):
    report = onrecord.validate(INPUT / name)
    assert (report.records, report.findings) == (1, [])


def test_zeros_may_follow_any_gzip_member(tmp_path):
    data = gzip.compress(lines(GOOD)) + bytes(100_000) + gzip.compress(lines(BAD)) + bytes(3)
    assert found(onrecord.validate(write(tmp_path / "a", data))) == [(2, "schema")]
    assert report_of(write(tmp_path / "a", data + b"rubbish after the zeros")).problems


@pytest.mark.parametrize("compress", [lzma.compress, bz2.compress])
def test_a_cut_off_stream_is_never_whole(tmp_path, compress):
    data = compress(lines(GOOD, GOOD))
    for end in range(4, len(data), 7):
        assert report_of(write(tmp_path / "a", data[:end])).problems


def test_a_compressed_file_in_a_folder_is_read():
    report = onrecord.validate(INPUT / "folder")
    assert (report.records, report.invalid, report.ignored) == (2, 1, 0)


@pytest.mark.parametrize(
    "name", ["log.jsonl.1", "log.jsonl.2.gz", "a.jsonl.xz", "log.JSONL-20261102", "a.json~"]
)
def test_any_json_suffix_gets_a_file_read(tmp_path, name):
    write(tmp_path / name, lines(BAD))
    assert found(onrecord.validate(tmp_path)) == [(1, "schema")]


def test_other_files_are_counted(tmp_path):
    for name in ["a.json", "notes.txt", "jsonl", "deep/a.jsonish", "._a.json"]:
        write(tmp_path / name, lines(GOOD))
    write(tmp_path / ".lock", b"")
    assert onrecord.validate(tmp_path).ignored == 4
    status, output, _ = run("validate", "--strict", tmp_path)
    assert (status, output.split("; ")[-1]) == (0, "4 files ignored\n")
    assert json.loads(run("validate", "--format=json", tmp_path)[1])["ignored"] == 4


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("old.gz", gzip.compress(lines(BAD)), "no JSON suffix"),
        ("old.zip", zipped(lines(BAD)), "an archive"),
        ("old.jsonl.tar.gz", gzip.compress(tarred(lines(BAD))), "an archive"),
        ("old.Z", b"\x1f\x9d\x90", "not read"),
        ("lost.jsonl", b"", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_may_hold_records_is_named(tmp_path, name, data, cause):
    write(tmp_path / "a.json", lines(GOOD))
    write(tmp_path / name, data)
    report = onrecord.validate(tmp_path)
    (finding,) = report.findings
    assert (finding.file, finding.code, report.ignored) == (str(tmp_path / name), "file-unread", 1)
    assert cause in finding.message
    assert run("validate", "--strict", tmp_path)[0] == 1


@pytest.mark.parametrize(
    ("data", "format"),
    [
        (zipped(lines(GOOD)), "zip"),
        (tarred(lines(GOOD)), "tar"),
        (gzip.compress(tarred(lines(GOOD), tarfile.GNU_FORMAT)), "tar"),
    ],
    ids=["zip", "tar", "tar.gz"],
)
def test_an_archive_named_directly_gets_one_message(tmp_path, data, format):
    status, output, complaints = run("validate", write(tmp_path / "a", data))
    assert (status, len(output.splitlines()), len(complaints.splitlines())) == (2, 1, 1)
    assert f"it is a {format} archive: unpack it" in complaints


@posix
def test_a_file_reached_twice_is_read_once(tmp_path):
    first = write(tmp_path / "deep" / "a.json", lines(BAD))
    (tmp_path / "link.json").symlink_to(first)
    (tmp_path / "mirror").symlink_to("deep")
    os.link(first, tmp_path / "twin.json")
    report = onrecord.validate(tmp_path, first)
    assert (report.records, [finding.file for finding in report.findings]) == (1, [str(first)])


def test_text_in_two_encodings_is_named():
    report = onrecord.validate(INPUT / "mixed-encoding.jsonl")
    assert report.invalid
    assert all("UTF-16" in finding.message for finding in report.findings)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (lines(GOOD).decode().encode("utf-16-le"), "NUL bytes"),
        (lines(GOOD).decode().encode("utf-16-be"), "NUL bytes"),
        (b'{"witness": "\\ud83d"}', "a lone surrogate"),
        (b'{"witness": "\\ude42 "}', "a lone surrogate"),
        (b'{"witness": "\xed\xa0\xbd"}', "a lone surrogate"),
    ],
)
def test_bad_text_is_named_by_its_cause(data, cause):
    (finding,) = onrecord.check(data)
    assert (finding.code, cause in finding.message) == ("json-syntax", True)


@pytest.mark.parametrize("start", [b'{"data": [', b'{"ok": true, "result": {"data": ['])
def test_a_wrapper_over_the_limit_leaves_the_job_undone(tmp_path, start):
    item = lines({**GOOD, "pad": "x" * MIB}).strip()
    wrapper = start + b",".join([item] * 65) + b"]" + b"}" * start.count(b"{") + b"\n"
    path = write(tmp_path / "a", zstd.compress(wrapper + lines(GOOD), 1))
    report = report_of(path)
    (problem,) = report.problems
    assert (report.records, report.errors, "jq -c '.data[]'" in problem) == (1, 0, True)


@pytest.mark.parametrize("name", ["texts.br.json", "plan.z.JSONL", "from.zip.json"])
def test_a_name_that_ends_in_json_is_no_archive(tmp_path, name):
    write(tmp_path / name, lines(BAD))
    assert found(onrecord.validate(tmp_path)) == [(1, "schema")]


@pytest.mark.parametrize(
    ("beside", "expected"),
    [
        ({"error": "rate limited"}, [(2, "unknown-record")]),
        ({"errors": ["rate limited"]}, [(2, "unknown-record")]),
        ({"items": [BAD]}, [(2, "unknown-record")]),
        ({"error": None, "errors": [], "page": {"next": None}}, []),
    ],
)
def test_an_empty_list_hides_neither_an_error_nor_records(tmp_path, beside, expected):
    path = write(tmp_path / "a", lines(GOOD, {"data": [], **beside}))
    assert found(onrecord.validate(path)) == expected


def test_only_skipped_entries_are_no_records():
    status, _, complaints = run("validate", INPUT / "only-skipped.json")
    assert (status, "no records were found" in complaints) == (2, True)
    (finding,) = onrecord.check((INPUT / "only-skipped.json").read_bytes())
    assert finding.severity == "error"


def test_unknown_json_is_described_by_its_keys():
    (finding,) = onrecord.check({"level": "info", "msg": "started"})
    assert 'the keys "level", "msg"' in finding.message
    assert all(f"`{key}`" in finding.message for key in ("witness", "rounds", "messages"))


def test_a_run_of_unknown_lines_prints_once(tmp_path):
    other = [{"level": "info"}] * 500
    path = write(tmp_path / "a", lines(*other, BAD, *other[:2]))
    shown = run("validate", path)[1].split("\n\n")[0].splitlines()
    assert [line.split(": ")[1] for line in shown[:3]] == [
        "error unknown-record",
        "error schema",
        "error unknown-record",
    ]
    assert shown[0].endswith("and 499 more like it, up to line 500")
    assert len(onrecord.validate(path).findings) == 503


def test_the_line_of_a_fault_leads_show_to_its_record(tmp_path):
    text = pretty({"data": record("a decision with pointer-dangling")})
    path = write(tmp_path / "a", (pretty(GOOD) + "\n" + text).encode())
    (finding,) = onrecord.validate(path).findings
    assert finding.fault_line > finding.line > 1
    assert run("validate", path)[1].startswith(f"{path}:{finding.fault_line}: error")
    status, output, _ = run("show", path, "--line", finding.fault_line)
    assert (status, "pointer-dangling" in output, "Zoë" in output) == (0, True, False)


def test_broken_json_gives_the_line_on_which_it_breaks(tmp_path):
    path = write(tmp_path / "a", pretty(GOOD).replace('"record": []', '"record": NaN').encode())
    (finding,) = onrecord.validate(path).findings
    assert (finding.line, finding.fault_line) == (1, 6)


def test_a_tool_that_nothing_calls_is_reported():
    path = ROOT / "examples" / "recall.jsonl"
    assert onrecord.validate(path, tools="mistyped").uncalled_tools == ("mistyped",)
    assert "--tool mistyped: no call has that name" in run("validate", path, "--tool=mistyped")[2]
    with pytest.warns(onrecord.UncalledToolWarning, match="mistyped"):
        onrecord.check(path.read_bytes().splitlines()[0], tools="mistyped")


@pytest.mark.parametrize("command", [["usage"], ["export", "calls"]], ids=" ".join)
def test_findings_that_are_not_printed_are_counted(tmp_path, command):
    write(tmp_path / "log.jsonl", lines({"role": "user", "content": "Hi"}) + b"{]\n" * 30)
    for number in range(25):
        write(tmp_path / f"{number}.zip", zipped(b""))
    complaints = run(*command, tmp_path)[2].splitlines()
    (more,) = (line for line in complaints if line.startswith("... and "))
    assert complaints.index(more) + int(more.split()[2]) == 55
