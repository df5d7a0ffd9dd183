"""However an archive was saved, it gives what a clean file gives."""

import bz2
import gzip
import json
import lzma
import os
from compression import zstd
from functools import partial
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import onrecord
from tests.archive.support import BAD, CHAT, GOOD, found, lines, linux, posix, report_of, run, write
from tests.cases import RECORDS, compact, pretty

SAMPLES = [GOOD, BAD, CHAT, {"messages": CHAT}, *(case["record"] for case in RECORDS)]
COMPRESSORS = {"gzip": gzip.compress, "zstd": zstd.compress}
RARE_COMPRESSORS = [partial(lzma.compress, preset=0), bz2.compress]
WRAPPERS = [
    lambda value: value,
    lambda value: {"data": value},
    lambda value: {"result": {"inner": value}, "ok": True},
    lambda value: {"data": [value], "next": None},
]


@st.composite
def texts(draw, records):
    spell = partial(
        json.dumps,
        indent=draw(st.sampled_from([None, 0, 2, "\t"])),
        ensure_ascii=draw(st.booleans()),
        sort_keys=draw(st.booleans()),
    )
    records = [draw(st.sampled_from(WRAPPERS))(value) for value in records]
    whole = draw(st.sampled_from([None, *WRAPPERS[:2]]))
    between = draw(st.sampled_from(["\n", "\n\n", " \n\t\n", " ", ""]))
    text = spell(whole(records)) if whole else between.join(map(spell, records))
    text = draw(st.sampled_from(["", "\n"])) + text + draw(st.sampled_from(["", "\n", "\n\n"]))
    return text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))


@st.composite
def files(draw, records):
    text = draw(texts(records))
    encoding = draw(st.sampled_from([None, "utf-8", "utf-16-le", "utf-16-be"]))
    data = ("\ufeff" + text).encode(encoding) if encoding else text.encode()
    if compress := draw(st.sampled_from([None, *COMPRESSORS.values(), *RARE_COMPRESSORS])):
        cuts = sorted(draw(st.lists(st.integers(0, len(data)), max_size=3)))
        data = b"".join(compress(data[start:end]) for start, end in pairwise([0, *cuts, None]))
    return data


def verdict(report):
    faults = [(finding.code, finding.path, finding.message) for finding in report.findings]
    return report.records, report.invalid, report.unchecked, report.skipped, faults


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("forms")


@given(st.lists(st.sampled_from(SAMPLES), min_size=1, max_size=4), st.data())
def test_every_form_gives_what_a_clean_file_gives(folder, records, data):
    clean = onrecord.validate(write(folder / "clean.jsonl", lines(*records)))
    saved = onrecord.validate(write(folder / "saved", data.draw(files(records))))
    assert clean.records == len(records)
    assert verdict(saved) == verdict(clean)


@pytest.mark.parametrize(
    "save",
    [
        bytes,
        gzip.compress,
        zstd.compress,
        lambda data: data.decode().replace("\n", "\r\n").encode("utf-16"),
        lambda data: b"\x50\x2a\x4d\x18\x02\0\0\0hi" + zstd.compress(data),
    ],
    ids=["plain", "gzip", "zstd", "PowerShell", "pzstd"],
)
def test_standard_input_is_read_like_a_file_and_only_once(save):
    archive = save(lines(GOOD) * 20_000 + lines(BAD))
    status, output, _ = run("validate", "--format=json", "-j2", "-", "-", stdin=archive)
    report = json.loads(output)
    assert (status, report["records"]) == (1, 20_001)
    assert [(f["file"], f["line"]) for f in report["findings"]] == [("-", 20_001)]


def test_files_joined_with_cat_keep_their_byte_order_marks_harmless(tmp_path):
    part = b"\xef\xbb\xbf" + lines(GOOD, BAD)
    assert found(report_of(write(tmp_path / "a", part * 2))) == [(2, "schema"), (4, "schema")]


def test_only_lf_ends_a_line(tmp_path):
    report = report_of(write(tmp_path / "a", lines(GOOD, GOOD, BAD).rstrip()))
    assert (report.records, found(report)) == (3, [(3, "schema")])


@pytest.mark.parametrize("junk", [b"Export", b"NaN", b'{"a":NaN}', b'{"a":"cut', b"\xff\0", b"["])
@pytest.mark.parametrize("line", [1, 2, 3])
def test_a_junk_line_costs_that_line_alone(tmp_path, junk, line):
    data = lines(GOOD) * (line - 1) + junk + b"\n" + lines(GOOD, BAD)
    report = report_of(write(tmp_path / "a", data))
    assert (report.records, report.problems) == (line + 2, ())
    assert found(report) == [(line, "json-syntax"), (line + 2, "schema")]


def test_a_finding_names_where_its_record_starts(tmp_path):
    report = report_of(write(tmp_path / "a", pretty([GOOD, BAD]).encode()))
    assert [(f.line, f.column) for f in report.findings] == [(9, None)]
    report = report_of(write(tmp_path / "a", compact([BAD, BAD]).encode()))
    assert [(f.line, f.column) for f in report.findings] == [(1, None), (1, 3 + len(compact(BAD)))]


def test_log_entries_of_other_types_are_skipped(tmp_path):
    entry = {"entry_type": "vote", "data": {}}
    report = onrecord.validate(write(tmp_path / "a", lines(entry, GOOD)))
    assert (report.records, report.skipped, report.ok) == (1, 1, True)


@pytest.mark.parametrize("compress", COMPRESSORS.values(), ids=COMPRESSORS)
def test_no_cut_off_stream_passes(tmp_path, compress):
    first, second = compress(lines(GOOD, GOOD)), compress(lines(GOOD))
    whole = first + second
    # Cut between its members, a stream is a whole one.
    for end in set(range(1, len(whole))) - {len(first)}:
        report = report_of(write(tmp_path / "a", whole[:end]))
        assert "the compressed stream is cut off" in report.problems[0], end
        assert not report.findings
        assert end < len(first) or report.records >= 2


@pytest.mark.parametrize("spell", [compact, pretty])
@pytest.mark.parametrize("item", [GOOD, CHAT], ids=["objects", "arrays"])
def test_no_cut_off_array_passes(tmp_path, spell, item):
    whole = spell([item, item]).encode()
    for end in range(1, len(whole)):
        report = report_of(write(tmp_path / "a", whole[:end]))
        assert "the array is cut off" in report.problems[0], end


@pytest.mark.parametrize("compress", COMPRESSORS.values(), ids=COMPRESSORS)
def test_rubbish_after_a_stream_is_a_problem_that_costs_no_record(tmp_path, compress):
    report = report_of(write(tmp_path / "a", compress(lines(GOOD, GOOD)) + b"rubbish" * 4))
    assert (report.records, report.invalid) == (2, 0)
    assert "reading stopped at line 3" in report.problems[0]


def test_a_folder_is_searched_in_depth_and_in_order(tmp_path):
    wanted = [
        ".hidden/a.json",
        "B.JSONL",
        "a b [1]/deep/é.NdJson",
        "c.json/d.jsonl.GZ",
        "e.json.zst",
        "f.jsonl.bak",
    ]
    for name in [*wanted, "notes.txt", "json", "._e.json"]:
        write(tmp_path / name, lines(BAD))
    report = onrecord.validate(tmp_path, tmp_path / "notes.txt")
    expected = [str(tmp_path / name) for name in [*wanted, "notes.txt"]]
    assert [finding.file for finding in report.findings] == expected


@posix
def test_links_are_followed_but_not_in_circles(tmp_path):
    write(tmp_path / "elsewhere" / "a.json", lines(GOOD))
    folder = tmp_path / "archive"
    folder.mkdir()
    for name, target in [("linked", "../elsewhere"), ("loop", "."), ("lost.json", "nowhere")]:
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "never-written.json")
    report = report_of(folder)
    assert report.records == 1
    assert [(finding.file, finding.code) for finding in report.findings] == [
        (str(folder / name), "file-unread") for name in ("lost.json", "never-written.json")
    ]


@linux
def test_a_name_that_is_not_utf8_still_opens_its_file(tmp_path):
    path = write(tmp_path / os.fsdecode(b"caf\xe9.json"), lines(BAD))
    assert onrecord.validate(tmp_path).findings[0].file == str(path)


@pytest.mark.parametrize("content", [BAD, [BAD, GOOD], {"data": BAD}])
@pytest.mark.parametrize("order", [list, reversed])
def test_an_empty_list_of_messages_does_not_hide_what_a_reply_wraps(content, order):
    reply = dict(order([("messages", []), ("success", True), ("result", content)]))
    assert [finding.path for finding in onrecord.check(pretty(reply))] == ["/witness/name"]


def test_a_conversation_may_have_a_result_of_its_own():
    assert onrecord.check({"messages": CHAT, "result": {"record": 7}}) == []
