"""Many blocks, many files and many workers give one result."""

import gzip
import json
import multiprocessing
import os
import pickle
import random
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import onrecord
from tests.archive.support import BAD, GOOD, MIB, found, lines, linux, report_of, run, write
from tests.cases import compact, pretty


def mixed(seed, count):
    """Records of very different sizes, some larger than a block. A third are bad."""
    pick = random.Random(seed).choices
    sizes = pick([0, 100, 9000, MIB // 2], [300, 100, 20, 1], k=count)
    return [{**pick([GOOD, GOOD, BAD])[0], "pad": "x" * size} for size in sizes]


@pytest.mark.parametrize("spell", [compact, pretty])
@pytest.mark.parametrize(("start", "between", "end"), [("", "\n", ""), ("[\n", ",\n", "\n]")])
def test_lines_are_true_for_any_number_of_jobs(tmp_path, spell, start, between, end):
    records = mixed(1, 3000)
    line, expected = 1 + start.count("\n"), []
    for value in records:
        expected += [(line, "schema")] * (value["witness"] == BAD["witness"])
        line += spell(value).count("\n") + 1
    path = write(tmp_path / "a", (start + between.join(map(spell, records)) + end).encode())
    for jobs in (1, 2, 7):
        report = onrecord.validate(path, jobs=jobs)
        assert (report.records, found(report)) == (3000, expected)


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """More files than an executor gets tasks: large, small, compressed, empty and cut off."""
    folder = tmp_path_factory.mktemp("archive")
    for number in range(600):
        data = lines(*mixed(number, 2000 if number % 200 == 1 else number % 4))
        data = gzip.compress(data, 1) if number % 3 == 0 else data
        write(folder / f"{number % 7}" / f"{number}.jsonl", data[:-9] if number % 99 == 0 else data)
    return folder


@pytest.mark.parametrize("output", ["text", "json"])
def test_the_output_is_the_same_for_any_number_of_jobs(archive, output):
    one, *others = (run("validate", archive, "--format", output, "-j", jobs) for jobs in (1, 2, 9))
    assert others == [one, one]
    assert (one[0], one[2].count("cut off")) == (2, 7)


def test_findings_that_outrun_their_reader_all_arrive_in_order(tmp_path):
    count = 30_000
    write(tmp_path / "a.json", b'{"data": [\n' + b"{},\n" * (count - 1) + b"{}]}")
    write(tmp_path / "b.jsonl", b"{}\n" * count)
    write(tmp_path / "c.json", (tmp_path / "a.json").read_bytes())
    listed = list(range(2, count + 2))
    for jobs in (1, 2, 5):
        report = onrecord.validate(tmp_path, jobs=jobs, max_findings=None)
        assert [f.line for f in report.findings] == [*listed, *range(1, count + 1), *listed]


@pytest.mark.parametrize("most", [0, 1, 1500])
def test_counts_are_exact_when_findings_are_capped(archive, most):
    whole, capped = report_of(archive, max_findings=None), report_of(archive, max_findings=most)
    assert len(whole.findings) == whole.codes.total() > 1500
    assert capped.codes == whole.codes
    assert capped.findings == whole.findings[:most]


def test_ten_thousand_findings_are_kept_by_default(tmp_path):
    report = onrecord.validate(write(tmp_path / "a", b"{}\n" * 10_001))
    assert (len(report.findings), report.errors) == (10_000, 10_001)


@pytest.mark.parametrize("option", [{"jobs": 0}, {"jobs": -1}, {"max_findings": -1}])
def test_a_senseless_option_is_refused(archive, option):
    with pytest.raises(ValueError, match=next(iter(option))):
        onrecord.validate(archive, **option)


def test_an_unreadable_file_costs_no_other(tmp_path):
    with pytest.raises(onrecord.ArchiveError, match=r"lost\.json") as caught:
        onrecord.validate(tmp_path / "lost.json", write(tmp_path / "a", lines(GOOD)))
    report = pickle.loads(pickle.dumps(caught.value)).report
    assert (report.records, report.errors, report.ok) == (1, 0, False)


def test_an_error_in_the_progress_callback_reaches_the_caller(archive):
    with pytest.raises(ZeroDivisionError):
        onrecord.validate(archive, progress=lambda _: 1 / 0)


@pytest.fixture(scope="module", params=["threads", "processes", "dask"])
def executor(request, tmp_path_factory):
    if request.param == "threads":
        with ThreadPoolExecutor(3) as pool:
            yield pool
    elif request.param == "processes":
        with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
            pool.submit(int).result()
            yield pool
    else:
        from distributed import Client, LocalCluster

        cluster = LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            local_directory=str(tmp_path_factory.mktemp("dask")),
        )
        with cluster, Client(cluster) as client:
            yield client.get_executor()


def test_an_executor_gives_the_local_report(executor, archive, monkeypatch):
    # The workers were started in another folder.
    monkeypatch.chdir(archive)
    paths = ["lost.json", "2/2.jsonl", "./2//2.jsonl", "2/2.jsonl/", "", archive / "3", "."]
    local = report_of(*paths, max_findings=1500)
    assert local.errors > len(local.findings)
    assert len(local.problems) > 9
    assert report_of(*paths, max_findings=1500, executor=executor) == local


@linux
def test_an_executor_keeps_names_that_are_not_utf8(executor, tmp_path, monkeypatch):
    name = os.fsdecode(b"caf\xe9.json")
    monkeypatch.chdir(write(tmp_path / name / name, b"[" + lines(BAD)).parent)
    local = report_of(name)
    assert (len(local.findings), len(local.problems)) == (1, 1)
    assert report_of(name, executor=executor) == local


def test_an_executor_reads_a_changed_file_again(executor, tmp_path):
    assert onrecord.validate(write(tmp_path / "a", lines(GOOD)), executor=executor).ok
    assert not onrecord.validate(write(tmp_path / "a", lines(BAD)), executor=executor).ok


def test_an_executor_refuses_standard_input_and_an_empty_folder(executor, tmp_path):
    with pytest.raises(ValueError, match="standard input"):
        onrecord.validate("-", executor=executor)
    with pytest.raises(onrecord.ArchiveError, match="no records"):
        onrecord.validate(tmp_path, executor=executor)


@pytest.mark.parametrize("distributed", [False, True])
def test_progress_rises_to_the_stored_size(archive, distributed):
    size, seen = sum(path.stat().st_size for path in archive.rglob("*.jsonl")), []
    with ThreadPoolExecutor(2) as pool:
        report_of(archive, progress=seen.append, executor=pool if distributed else None)
    assert seen == sorted(seen)
    assert seen[-1] == (size, size)


def test_json_output_has_the_fields_of_the_report(archive):
    report = report_of(archive, max_findings=None)
    output = json.loads(run("validate", "--format=json", archive)[1])
    assert [onrecord.Finding(**finding) for finding in output.pop("findings")] == report.findings
    assert tuple(output.pop("problems")) == report.problems
    names = ["records", "invalid", "unchecked", "skipped", "ignored", "calls", "errors", "warnings"]
    assert output == {name: getattr(report, name) for name in names}
