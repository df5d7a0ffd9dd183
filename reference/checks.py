"""Every witness check, on one record or on a file of JSON Lines.

It does a little less than onrecord, which only makes it a faster peer: it has no limits, lets a
repeated key pass, reads times to the microsecond, writes no messages, does not say where JSON
breaks, and looks for a hidden batch only under the key `text`.
"""

import re
from collections import Counter
from pathlib import Path
from typing import Any

from msgspec import DecodeError
from msgspec.json import Decoder, decode

from reference.asking import Asking
from reference.attachments import check_attachments
from reference.council import check_council
from reference.decision_records import Decision, is_finished
from reference.lenient import Gap, Loader, is_marker, items, known
from reference.pointers import Pointers
from reference.records import Testimony
from reference.testimony import Findings, check_testimony

_decode_testimony = Decoder(Testimony).decode
_decode_decision = Decoder(Decision).decode
_OPENS_TESTIMONY = re.compile(rb'\s*\{\s*"witness"').match
_HIDES_POINTERS = re.compile(
    r"/rounds(/\d+(/witness_questions(/\d+(/seat|/witness|/id|/message|/unanswered)?)?)?)?"
).fullmatch


def validate(path: Path) -> tuple[int, Counter[str]]:
    """The number of records, and of findings by code."""
    records = 0
    codes: Counter[str] = Counter()
    with path.open("rb", buffering=1 << 20) as lines:
        for line in lines:
            records += 1
            for code, _ in check(line):
                codes[code] += 1
    return records, codes


def check(data: bytes) -> Findings:
    found: Findings = []
    try:
        data.decode()  # msgspec does not check the UTF-8 of what it skips.
        record = (_decode_testimony if _OPENS_TESTIMONY(data) else _decode_decision)(data)
    except DecodeError, UnicodeDecodeError:
        try:
            value = decode(data)
        except DecodeError, UnicodeDecodeError:
            return [("json-syntax", "")]
        _check_unusual(value, [], found)
    else:
        if type(record) is Testimony:
            check_testimony(record, [], "", found)
        else:
            _check_decision(record, [], [], found)
    return found


def _check_unusual(value: Any, wrappers: list[dict[str, Any]], found: Findings) -> None:
    """Checks a record that is wrapped, redacted or wrong, or has unknown keys."""
    keys = value.keys() if type(value) is dict else set()
    loader = Loader()
    if keys == {"attachments"} and wrappers and wrappers[-1].get("attachment") is not None:
        return _check_unusual({"id": "", "title": "", "rounds": []} | value, wrappers, found)
    if "rounds" in keys and not keys >= {"witness", "record"}:
        _check_decision(loader.load_object(value, Decision), loader.redacted, wrappers, found)
    elif keys & {"witness", "record"}:
        check_testimony(loader.load_object(value, Testimony), loader.redacted, "", found)
    elif contents := [value[key] for key in ("data", "inner", "result") if key in keys]:
        _check_unusual(contents[0], [*wrappers, value], found)
    else:
        is_redacted = type(value) is str and is_marker(value)
        found.append(("testimony-redacted" if is_redacted else "unknown-record", ""))
    found += [("schema", path) for path in loader.wrong]
    return None


def _check_decision(
    decision: Decision, redacted: list[str], wrappers: list[dict[str, Any]], found: Findings
) -> None:
    narrowing = ("round", "council_round", "attachment")
    is_narrowed = any(wrapper.get(key) is not None for wrapper in wrappers for key in narrowing)
    if is_narrowed:
        found.append(("testimony-omitted", ""))
    elif decision.rounds == [] and is_finished(decision):
        found.append(("record-empty", "/rounds"))
    listed = [item["name"] for wrapper in wrappers for item in wrapper.get("attachments", ())]
    pointers = Pointers(check_attachments(decision.attachments, listed, found), found)
    pointers.check(decision, is_narrowed)
    stopped = [check_council(decision, is_narrowed, found), Asking(decision, pointers).check()]

    hiding = [path.split("/")[:3] for path in redacted if _HIDES_POINTERS(path)]
    for index, round in enumerate(items(decision.rounds) if redacted else ()):
        is_unnumbered = type(round) is not Gap and round.number is Gap.REDACTED
        if is_unnumbered and any(map(known, items(round.witness_questions))):
            hiding.append(["", "rounds", str(index)])
    if hiding or any(stopped):
        first = min(hiding, key=lambda steps: [*map(int, steps[2:])], default=[])
        found.append(("testimony-redacted", "/".join(first)))
