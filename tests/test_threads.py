"""The API gives several Python threads at once what it gives one."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import onrecord
from onrecord import witness
from tests.cases import RECORDS, ROOT, compact, read_cases, record

THREADS = 6
TEXTS = [compact(case["record"]) for case in RECORDS]
BATCHES = [case["text"] for case in read_cases("render")]


def use_everything(archive, shared):
    testimony = witness.Testimony.from_json(compact(record("exchanges")))
    batches = [witness.WitnessBatch.parse(text) for text in BATCHES]
    return (
        onrecord.validate(archive, jobs=2),
        [onrecord.check(text) for text in TEXTS],
        [onrecord.check(model) for model in (testimony, shared)],
        [model.to_json() for model in (testimony, shared)],
        batches,
        [batch.render() for batch in batches],
        [witness.join_dms(witness.split_for_dms(text, 64)) for text in BATCHES],
    )


def test_threads_get_what_one_gets(tmp_path):
    archive = tmp_path / "a.jsonl"
    archive.write_bytes("\n".join(TEXTS * 3).encode())
    shared = witness.Decision.from_json(compact(record("a decision")))
    expected = use_everything(archive, shared)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(THREADS) as pool:
            results = [pool.submit(use_everything, archive, shared) for _ in range(3 * THREADS)]
    finally:
        sys.setswitchinterval(interval)
    assert [result.result() for result in results] == [expected] * len(results)


FIRST_USE = f"""
import sys, threading, onrecord
from concurrent.futures import ThreadPoolExecutor
sys.setswitchinterval(1e-6)
gate = threading.Barrier({THREADS})
def first_use(text):
    gate.wait()
    return onrecord.check("{{}}"), onrecord.witness.Decision.from_json(text)
text = open(sys.argv[1], "rb").read()
first, *others = ThreadPoolExecutor({THREADS}).map(first_use, [text] * {THREADS})
print(others.count(first))
"""


def test_threads_may_race_for_what_is_set_up_on_first_use():
    command = [sys.executable, "-c", FIRST_USE, ROOT / "examples" / "decision.json"]
    assert int(subprocess.check_output(command, timeout=120)) == THREADS - 1


def test_a_scan_that_waits_holds_up_no_other(tmp_path):
    archive = tmp_path / "a.jsonl"
    archive.write_bytes("\n".join(TEXTS).encode())
    waiting, released = threading.Event(), threading.Event()

    def wait(_progress):
        waiting.set()
        assert released.wait(120)

    with ThreadPoolExecutor(1) as pool:
        held = pool.submit(onrecord.validate, archive, progress=wait)
        assert waiting.wait(120)
        report = onrecord.validate(archive)
        released.set()
    assert held.result() == report
