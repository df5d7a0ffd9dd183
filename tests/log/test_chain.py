"""Links, signatures, keys and pins."""

import json
from datetime import timedelta

import pytest

import onrecord
from reference.log import Key, Log, compact
from reference.log_corpus import note, nudged, places, varied_log
from tests.log.support import codes, copied, found, verify_files, verify_log

GROUP_ORDER = 2**252 + 27742317777372353535851937790883648493


def plain_log(entries=4, **options):
    log = Log(**options)
    for number in range(entries):
        log.add(note(number), "policy_change")
    return log


def test_a_sound_log_is_clean(tmp_path):
    log = varied_log()
    report = verify_log(tmp_path, log)
    assert (report.ok, report.findings) == (True, [])
    assert (report.head, report.head_hash) == (log.links[-1]["id"], log.head(16)["entry_hash"])
    assert (report.entries, report.contents_checked, report.retroactive) == (16, 16, 1)
    assert (report.records, report.skipped) == (16, 0)


def test_changing_any_one_signed_value_is_caught(tmp_path):
    log = varied_log()
    files = copied({"chain": log.links, "contents": log.stored})
    # The flag is not signed, a text may be withheld, and only a pin misses the last link.
    lawful = {"retroactive", "texts", "chain", "contents"}
    changes = [place for place in places(files) if place[1] not in lawful]
    assert len(changes) > 600
    for container, key, path in changes:
        value = container[key]
        container[key] = nudged(value)
        assert not verify_files(tmp_path, log, files, jobs=1).ok, path
        container[key] = value


def test_what_is_not_signed_may_change(tmp_path):
    log = plain_log()
    first = log.links[0]
    first["created_at"] = "2026-11-02T17:00:00.123456999+01:00"
    first["attestation"] |= {"retroactive": True, "signed_at": "2026-11-02T16:00:01.9Z", "new": 1}
    first["attestation"]["signature"] = first["attestation"]["signature"].upper()
    del first["attestation"]["prev_hash"]
    log.links.reverse()
    report = verify_log(tmp_path, log)
    assert (report.findings, report.retroactive) == ([], 0)


@pytest.mark.parametrize(
    ("path", "value", "code"),
    [
        ("created_at", "2026-11-02T19:00:01Z", "entry-altered"),
        ("entry_type", "ballot", "entry-unsupported"),
        ("attestation/envelope_version", 2, "entry-unsupported"),
        ("attestation/signed_at", "2026-11-02T19:00:02Z", "signature-invalid"),
        ("attestation/chain_seq", 5, "chain-broken"),
        ("attestation/chain_seq", "4", "schema"),
        ("attestation/signature", "00", "schema"),
        ("texts", {"note": {"salt": "0" * 64, "text": "Planted."}}, "text-mismatch"),
        ("texts", {"other": None}, "schema"),
        ("data", {"n": 1}, "content-mismatch"),
        ("data", {"n": 1.0}, "content-mismatch"),
    ],
)
def test_each_fault_of_a_link_has_its_code_and_place(tmp_path, path, value, code):
    log = plain_log()
    outer, _, key = path.rpartition("/")
    (log.links[3][outer] if outer else log.links[3])[key] = value
    report = verify_files(tmp_path, log, {"chain": b"\n".join(map(compact, log.links))})
    assert [(f.id, f.line, f.code) for f in report.findings] == [("GOV-2026-0004", 4, code)]
    assert (report.records, report.invalid) == (1, 1)


def test_a_signature_that_only_lenient_ed25519_accepts_is_refused(tmp_path):
    log = plain_log(1)
    attestation = log.links[0]["attestation"]
    signature = bytes.fromhex(attestation["signature"])
    larger = int.from_bytes(signature[32:], "little") + GROUP_ORDER
    attestation["signature"] = (signature[:32] + larger.to_bytes(32, "little")).hex()
    assert codes(verify_log(tmp_path, log)) == ["signature-invalid"]
    # Under the neutral point as a key, this one signature would fit every message.
    log.genesis.public = "01" + "00" * 31
    attestation["signature"] = "01" + "00" * 63
    assert codes(verify_log(tmp_path, log)) == ["signature-invalid"]


def test_ids_fit_their_types_and_stand_once(tmp_path):
    log = plain_log(1)
    log.add(note(), "policy_change", "REC-2026-0001")
    log.add(note(), "anchor", "GOV-2026-0009")
    log.add(note(), "policy_change", "GOV-2026-0001")
    ids = ["GOV-2026-0001", "REC-2026-0001", "GOV-2026-0009", "GOV-2026-0001"]
    report = verify_files(tmp_path, log, {"chain": log.links})
    assert found(report) == [(entry_id, "id-invalid") for entry_id in ids]


def test_a_link_created_before_the_one_before_it_is_a_warning(tmp_path):
    log = plain_log(1)
    log.now -= timedelta(days=1)
    late = log.add(note(), "policy_change")
    assert found(verify_log(tmp_path, log)) == [(late, "time-order")]


def test_the_links_after_a_lost_one_are_one_finding(tmp_path):
    log = plain_log(9)
    del log.links[2]
    report = verify_files(tmp_path, log, {"chain": log.links})
    assert (found(report), report.invalid) == ([("GOV-2026-0004", "chain-broken")], 6)
    assert "5 more, up to GOV-2026-0009" in report.findings[0].message


def test_the_published_keys_are_the_default_and_the_server_s_count_for_nothing(tmp_path):
    log = plain_log()
    keys = {"algorithm": "ed25519", "public_key": log.genesis.public, "envelope_version": 1}
    (log.save(tmp_path) / "signing-key.json").write_bytes(compact(keys))
    report = onrecord.verify(tmp_path)
    assert (codes(report), report.skipped) == (["signature-invalid"], 2)
    assert "ebb3091dd328f146" in report.findings[0].message


@pytest.mark.parametrize("is_rotated", [False, True])
def test_a_genesis_key_needs_the_anchor_or_a_certificate(tmp_path, is_rotated):
    log = plain_log()
    if is_rotated:
        log.rotate()
    (tmp_path / "keys").write_bytes(compact(log.trust | {"anchor": []}))
    report = onrecord.verify(log.save(tmp_path), trust=tmp_path / "keys")
    assert codes(report) == ([] if is_rotated else ["key-unanchored"])


def without(key):
    return lambda value: value.pop(key, None)


def setting(key, new):
    return lambda value: key in value and value.update({key: new})


def one_root_twice(value):
    if "certificate" in value:
        value["certificate"]["signatures"][1] = value["certificate"]["signatures"][0]


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (setting("proof_signed_at", 1), "the new key did not sign"),
        (setting("from_seq", 7), "the certificate is for something else"),
        (setting("purpose", "compromise"), "the certificate is for something else"),
        (one_root_twice, "1 of the trusted roots signed the certificate, and it needs 2"),
        (without("outgoing_certificate"), "must have an `outgoing_certificate`"),
        (setting("agora_governance_key_rotation", 1), "version 1 is not supported"),
        (lambda value: value.update(note="Hello"), "not allowed here"),
    ],
)
def test_a_refused_rotation_leaves_the_old_key_in_force(tmp_path, mistake, cause):
    log = plain_log(threshold=2)
    log.before_signing = mistake
    rotation = log.rotate()
    after = [log.add(note(), "policy_change") for _ in range(3)]
    report = verify_log(tmp_path, log)
    assert found(report) == [(rotation, "rotation-invalid"), (after[0], "signature-invalid")]
    assert cause in report.findings[0].message


def test_a_key_cannot_come_back_even_if_a_compromise_voided_it(tmp_path):
    log = plain_log()
    voided = log.rotate(Key("spare"))
    log.rotate(last_trusted=4)
    again = log.rotate(Key("spare"))
    expected = [(voided, "entry-repudiated"), (again, "rotation-invalid")]
    assert found(verify_log(tmp_path, log)) == expected


def test_a_later_compromise_cannot_trust_a_repudiated_link(tmp_path):
    log = plain_log(2)
    log.rotate(last_trusted=1)
    second = log.rotate(last_trusted=2)
    expected = [("GOV-2026-0002", "entry-repudiated"), (second, "rotation-invalid")]
    assert found(verify_log(tmp_path, log)) == expected


def test_a_reattestation_counts_only_if_it_is_not_repudiated_itself(tmp_path):
    log = plain_log(3)
    first, second = (log.amend(f"GOV-2026-000{number}", "reattested") for number in (2, 3))
    log.rotate(last_trusted=1)
    log.amend(first, "reattested")
    report = verify_log(tmp_path, log)
    assert found(report) == [("GOV-2026-0003", "entry-repudiated"), (second, "entry-repudiated")]
    assert report.ok


def test_a_pin_is_made_and_follows_a_growing_chain(tmp_path):
    log, pin = plain_log(), tmp_path / "pin.json"
    for position in (4, 5):
        assert verify_log(tmp_path, log, pin=pin).ok
        pinned = {"genesis_key": log.genesis.public, "head": log.head(position)}
        assert json.loads(pin.read_bytes()) == pinned
        log.add(note(), "policy_change")
    assert not list(tmp_path.glob("*.partial"))


def forked():
    log = plain_log(3)
    for _ in range(2):
        log.add(note(9), "policy_change")
    return log


@pytest.mark.parametrize(
    ("other", "cause"),
    [(plain_log(3), "was cut"), (forked(), "rewritten"), (plain_log(name="other"), "genesis key")],
)
def test_only_a_pin_catches_a_cut_or_forked_chain(tmp_path, other, cause):
    pin = tmp_path / "pin.json"
    verify_log(tmp_path, plain_log(), pin=pin)
    pinned = pin.read_bytes()
    assert verify_log(tmp_path, other).ok
    [finding] = verify_log(tmp_path, other, pin=pin).findings
    assert (finding.code, finding.file, pin.read_bytes()) == ("pin-mismatch", str(pin), pinned)
    assert cause in finding.message


def test_no_pin_is_made_after_an_error_or_an_unread_file(tmp_path):
    log, pin = plain_log(), tmp_path / "pin"
    with pytest.raises(onrecord.ArchiveError):
        onrecord.verify(log.save(tmp_path), tmp_path / "no", trust=tmp_path / "trust.json", pin=pin)
    log.stored["GOV-2026-0001"] = note(7)
    assert not verify_log(tmp_path, log, pin=pin).ok
    assert not pin.exists()


def test_a_pin_that_cannot_be_saved_is_a_problem(tmp_path):
    with pytest.raises(onrecord.ArchiveError, match="the pin was not saved") as raised:
        verify_log(tmp_path, plain_log(), pin=tmp_path / "no" / "pin.json")
    assert raised.value.report.entries == 4


@pytest.mark.parametrize(
    ("option", "change", "cause"),
    [
        ("trust", {"root_threshold": 0}, r"at least 1.*\(/root_threshold\)"),
        ("trust", {"genesis_key": "02" + "00" * 31}, "no Ed25519 public key"),
        ("trust", {"root_keys": ["abc"]}, r"expected 64 hex digits.*\(/root_keys/0\)"),
        ("trust", {"anchor": None}, "expected an array"),
        ("pin", {}, "is no pin: the key `head` is missing"),
    ],
)
def test_a_malformed_trust_file_or_pin_is_refused_and_left_alone(tmp_path, option, change, cause):
    log = plain_log()
    file = tmp_path / "given"
    file.write_bytes(text := compact(log.trust | change))
    with pytest.raises(onrecord.RecordError, match=cause):
        onrecord.verify(log.save(tmp_path), **{option: file})
    assert file.read_bytes() == text
