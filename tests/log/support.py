import json

import onrecord
from reference.log import compact


def verify_files(folder, log, files, **options):
    """Verify `files`, which maps names to JSON values or bytes, under the keys of `log`."""
    for name, value in {"trust": log.trust, **files}.items():
        (folder / f"{name}.json").write_bytes(value if isinstance(value, bytes) else compact(value))
    paths = [folder / f"{name}.json" for name in files]
    return onrecord.verify(*paths, trust=folder / "trust.json", **options)


def verify_log(folder, log, **options):
    return verify_files(folder, log, {"chain": log.links, "contents": log.stored}, **options)


def found(report):
    return [(finding.id, finding.code) for finding in report.findings]


def codes(report):
    return [finding.code for finding in report.findings]


def copied(value):
    return json.loads(json.dumps(value))
