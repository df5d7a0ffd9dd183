"""The log's verifier against agora-agentkit: its published vectors, and its own verifier.

The vectors are read from Cargo's copy of the crate. Both verifiers run in a program of
benches/upstream, which already links them.
"""

import json
import subprocess
from collections import Counter
from random import Random

import pytest

import onrecord
from reference.log_corpus import damage, random_log, varied_log
from reference.upstream import crate_folder, program

CASES = 3000
UPSTREAM_ONLY = ("chain_seq", "signed_by", "reattested_by", "redacted_data_hash")
VECTORS = sorted((crate_folder() / "vectors" / "govlog").glob("*.json"))


def verdicts(cases):
    for case in cases:
        # Upstream checks the content of a repeated id against its first holder, and we against its
        # last. Every holder is at fault in both.
        holders = Counter(str(link.get("id")) for link in case["links"])
        contents = case.get("contents", {})
        case["contents"] = {key: it for key, it in contents.items() if holders[key] == 1}
    lines = "".join(json.dumps(case) + "\n" for case in cases)
    command = [program("log_verdicts", "dev")]
    output = subprocess.check_output(command, input=lines, encoding="utf-8")
    return [json.loads(line) for line in output.splitlines()]


def comparable(verdict):
    """A verdict without what upstream leaves out when it is empty, or gives only as prose."""
    if verdict is None:
        return None

    def entry(given):
        given = given | {"problem": bool(given.get("problem"))}
        given["texts"] = {name: it for name, it in (given.get("texts") or {}).items() if it}
        given["content_matches"] = str(given.get("content_matches"))
        return {key: value for key, value in given.items() if value and key not in UPSTREAM_ONLY}

    keys = [{key: value for key, value in period.items() if value} for period in verdict["keys"]]
    shared = {key: verdict.get(key) for key in ("ok", "head", "public_key")}
    shared |= {key: verdict.get(key, []) for key in ("repudiated", "unanchored_keys")}
    return shared | {"keys": keys, "entries": [entry(given) for given in verdict["entries"]]}


def test_the_crate_has_the_eighty_vectors():
    assert len(VECTORS) == 80


@pytest.mark.parametrize("path", VECTORS, ids=lambda path: path.stem)
def test_the_verdict_is_the_one_that_the_vector_expects(path):
    vector = json.loads(path.read_bytes())
    [both] = verdicts([vector])
    assert comparable(both["ours"]) == comparable(vector["expect"])
    assert both["ours"]["standing"] == vector["expect"].get("standing", {})


@pytest.mark.parametrize("path", VECTORS, ids=lambda path: path.stem)
def test_verify_reports_what_the_vector_expects(path, tmp_path):
    vector = json.loads(path.read_bytes())
    files = [tmp_path / f"{name}.json" for name in ("links", "contents") if vector.get(name)]
    for file in files:
        file.write_text(json.dumps(vector[file.stem]))
    report, expect = onrecord.verify(*files, trust=path), vector["expect"]
    repudiated = [finding.id for finding in report.findings if finding.code == "entry-repudiated"]
    assert (report.ok, report.head, repudiated) == (
        expect["ok"],
        expect["head"],
        expect["repudiated"],
    )
    assert report.codes["key-unanchored"] == len(expect["unanchored_keys"])


def as_case(log, random):
    """Each entry's content is given as it is stored, at its latest, or not at all."""
    versions = [log.stored.get, log.stored.get, log.latest]
    contents = {
        entry_id: random.choice(versions)(entry_id)
        for entry_id in log.stored
        if random.random() < 0.8
    }
    anchor = log.trust["anchor"] * (random.random() < 0.8)
    return json.loads(
        json.dumps({**log.trust, "anchor": anchor, "links": log.links, "contents": contents})
    )


def sound_log(random):
    return as_case(varied_log(), random)


def random_choices(random):
    return as_case(random_log(random), random)


def signed_mistakes(random):
    return as_case(random_log(random, mistakes=0.3), random)


def damaged_afterwards(random):
    case = as_case(random_log(random) if random.random() < 0.7 else varied_log(), random)
    links = case["links"]
    match random.randrange(8):
        case 0 if len(links) > 1:
            links.pop(random.randrange(len(links)))
        case 1:
            links.insert(random.randrange(len(links)), random.choice(links))
        case 2:
            random.shuffle(links)
        case 3:
            damage(case["contents"], random)
        case _:
            damage(random.choice(links), random)
    return case


@pytest.mark.parametrize("make", [random_choices, signed_mistakes, damaged_afterwards])
def test_both_verifiers_give_the_same_verdict(make):
    cases = [make(Random(seed)) for seed in range(CASES)]
    outcomes = Counter()
    for seed, both in enumerate(verdicts(cases)):
        assert comparable(both["ours"]) == comparable(both["upstream"]), f"seed {seed}"
        outcomes[both["ours"] and both["ours"]["ok"]] += 1
    assert min(outcomes[True], outcomes[False]) > CASES / 20, "both outcomes must be common"


def test_upstream_accepts_the_log_that_our_tests_call_sound():
    [both] = verdicts([sound_log(Random(0))])
    assert both["upstream"]["ok"]
    assert comparable(both["ours"]) == comparable(both["upstream"])
