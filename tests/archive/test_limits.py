"""Past a limit the refusal is clear, memory stays flat, and the next record is still read."""

import json
import subprocess
import sys
from compression import zstd
from random import Random

import pytest

import onrecord
from tests.archive.support import BAD, CHAT, GOOD, MIB, found, lines, linux, report_of, write
from tests.cases import compact, pretty

LIMIT = 64 * MIB
LAYOUTS = {
    "lines": (compact, "", "\n", "\n"),
    "array": (compact, "[", ",", "]"),
    "pretty": (pretty, "", "\n", "\n"),
    "pretty array": (pretty, "[\n", ",\n", "\n]"),
}


def padded(spell, size):
    empty = spell({**GOOD, "pad": ""}).encode()
    return empty.replace(b'""', b'"' + b"x" * (size - len(empty)) + b'"')


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("size", [LIMIT, LIMIT + 1, LIMIT + MIB], ids=["at", "over", "far over"])
def test_a_record_may_have_64_mib(tmp_path, layout, size):
    spell, start, between, end = LAYOUTS[layout]
    records = [spell(GOOD).encode(), padded(spell, size), spell(BAD).encode()]
    data = start.encode() + between.encode().join(records) + end.encode()
    report = onrecord.validate(write(tmp_path / "a", zstd.compress(data, 1)))
    first, step = 1 + start.count("\n"), between.count("\n")
    second = first + records[0].count(b"\n") + step
    third = second + records[1].count(b"\n") + step
    assert report.records == 3
    assert found(report) == [(second, "too-large")] * (size > LIMIT) + [(third, "schema")]


def test_check_has_the_same_size_limit():
    assert onrecord.check(padded(compact, LIMIT)) == []
    assert [finding.code for finding in onrecord.check(padded(compact, LIMIT + 1))] == ["too-large"]


def test_blanks_past_the_limit_are_passed_over(tmp_path):
    data = b"[" + padded(compact, MIB) + b" " * LIMIT + b"," + lines(BAD) + b"]"
    report = onrecord.validate(write(tmp_path / "a", zstd.compress(data, 1)))
    assert (report.records, found(report)) == (2, [(1, "schema")])


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("depth", [128, 129, 100_000])
def test_a_record_may_be_128_levels_deep(tmp_path, layout, depth):
    spell, start, between, end = LAYOUTS[layout]
    deep = spell({**GOOD, "pad": 0}).replace("0", "[" * (depth - 1) + "]" * (depth - 1))
    data = start + between.join([deep, spell(BAD)]) + end
    report = onrecord.validate(write(tmp_path / "a", data.encode()))
    assert report.records == 2
    assert [f.code for f in report.findings] == ["too-deep"] * (depth > 128) + ["schema"]


# A child's own peak is in its status file: `ru_maxrss` starts from its parent's. Each thread takes
# address space, so the child gets two cores on any machine.
CAPPED = """
import atexit, os, resource, sys
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
from onrecord.cli import main
atexit.register(lambda: print(open("/proc/self/status").read(), file=sys.stderr))
main(sys.argv[1:])
"""


def capped(path, *command, output=subprocess.PIPE):
    """The exit status, all output and the peak memory of the command, with 1 GiB to address."""
    command = [sys.executable, "-c", CAPPED, *(command or ["validate"]), path]
    done = subprocess.run(command, stdout=output, stderr=subprocess.PIPE, text=True, timeout=120)
    peak = int(done.stderr.split("VmHWM:")[1].split()[0]) * 1024
    return done.returncode, (done.stdout or "") + done.stderr, peak


def repeated(start, middle, times, end):
    return zstd.compress(start) + zstd.compress(middle) * times + zstd.compress(end)


@linux
@pytest.mark.parametrize("filler", [b"\0", b"{}\n", b"not JSON " * 50 + b"\n"], ids=len)
def test_a_decompression_bomb_is_refused(tmp_path, filler):
    bomb = repeated(lines(GOOD), filler * (16 * MIB // len(filler)), 4096, b"")
    status, output, peak = capped(write(tmp_path / "a", bomb))
    assert status == 2
    assert "it decompresses hugely" in output
    assert peak < 150e6


@linux
@pytest.mark.parametrize(
    ("start", "item", "end", "thousands", "invalid"),
    [
        ("", json.dumps({**BAD, "pad": "x" * 2000}) + "\n", "{}", 100, True),
        ("", json.dumps({**BAD, "pad": "x" * 2000}), "{}", 100, True),
        ("[", json.dumps({**BAD, "pad": "x" * 2000}) + ",", "{}]", 100, True),
        (
            "[",
            json.dumps([*CHAT, {"role": "user", "content": "x" * 2000}]) + ",",
            "{}]",
            100,
            False,
        ),
        ('{"data":[', "{},", "{}]}", 1000, True),
    ],
    ids=["lines", "one line", "array", "array of conversations", "list in a wrapper"],
)
def test_memory_follows_neither_size_nor_findings(tmp_path, start, item, end, thousands, invalid):
    archive = repeated(start.encode(), item.encode() * 1000, thousands, end.encode())
    status, output, peak = capped(write(tmp_path / "a", archive))
    count = 1000 * thousands + 1
    assert status == 1
    assert f"{count:,} records: {count if invalid else 1:,} invalid" in output
    assert peak < 100e6


@linux
@pytest.mark.parametrize("output", ["csv", "parquet"])
def test_the_memory_of_an_export_does_not_follow_the_size(tmp_path, output):
    # Random titles, so that the rows are large even when they are compressed.
    titles = (Random(seed).randbytes(4000).hex() for seed in range(1000))
    block = lines(*({"id": "x", "title": title, "rounds": []} for title in titles))
    peaks, out = [], tmp_path / "table"
    for times in 10, 40:
        path = write(tmp_path / "a", block * times)
        status, _, peak = capped(path, "export", "decisions", f"--format={output}", f"--out={out}")
        assert (status, out.stat().st_size > times * 3e6) == (0, True)
        peaks.append(peak)
    path.unlink()
    out.unlink()
    assert peaks[1] < peaks[0] + 50e6, peaks


@linux
@pytest.mark.parametrize(
    ("command", "most"),
    [("validate --strict", 240e6), ("validate --strict --format=json", 240e6), ("show", 550e6)],
)
def test_one_record_with_a_million_findings_fits_in_memory(tmp_path, command, most):
    questions = ">\n".join(f"> {id}. Who asks this?\n" for id in range(1, 1_000_001))
    batch = f"## Questions from the Council (round 1)\n\n### Artist\n{questions}"
    turns = [{"role": "user", "content": batch}, {"role": "assistant", "content": "No."}]
    request = {"model": "example-model", "messages": turns, "max_tokens": 1}
    content = compact({**GOOD, "record": request})
    attachment = {"name": "witness-a.json", "note": "", "content": content}
    unlisted = {"id": "x", "title": "No pointers", "rounds": [], "attachments": [attachment]}
    path = write(tmp_path / "a", lines(unlisted))
    status, _, peak = capped(path, *command.split(), output=subprocess.DEVNULL)
    assert (status, peak < most) == (0 if command == "show" else 1, True), peak


def test_a_small_file_of_real_records_is_no_bomb(tmp_path):
    report = report_of(write(tmp_path / "a", repeated(b"", lines(GOOD) * 1000, 200, b"")))
    assert (report.records, report.ok) == (200_000, True)
