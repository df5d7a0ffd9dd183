"""Every witness check, on one record or on a file of JSON Lines.

It does a little less than onrecord, which only makes it a faster peer: it has no size or depth
limit, lets a repeated key pass, reads times to the microsecond, writes no messages, and gives up
on a record where a redaction marker stands for a number, a time, a seat or an id.
"""

import re
from collections import Counter
from pathlib import Path

from msgspec import UNSET, DecodeError, ValidationError
from msgspec.json import Decoder

from reference.records import Attachment, Pointer, Record, Testimony
from reference.testimony import Findings, Heard, SchemaError, check_testimony, is_marker

_decode_record = Decoder(Record).decode
_decode_testimony = Decoder(Testimony).decode
_decode_anything = Decoder().decode
_TESTIMONY_NAME = re.compile(r"witness-([a-z][a-z0-9-]{0,63})\.json\Z").match
_STEPS = re.compile(r"\.(\w+)|\[([0-9]+)\]").findall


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
    try:
        data.decode()  # msgspec does not check the UTF-8 of what it skips.
        record = _decode_record(data)
    except (DecodeError, UnicodeDecodeError) as error:
        return [(_code_of(error, data), "")]
    beside: list[Attachment] = []
    while record.witness is UNSET and record.record is UNSET and record.rounds is UNSET:
        beside += record.attachments or ()
        record = record.data or record.inner or record.result
        if record is None:
            return [("unknown-record", "")]
    found: Findings = []
    try:
        if record.witness is not UNSET and record.record is not UNSET:
            check_testimony(record, "", found)
        elif record.rounds is UNSET or record.id is UNSET or record.title is UNSET:
            raise SchemaError("")
        else:
            _check_decision(record, beside, found)
    except SchemaError as error:
        return [("schema", error.args[0])]
    return found


def _code_of(error: Exception, data: bytes | str) -> str:
    if not isinstance(error, ValidationError):
        return "json-syntax"
    try:
        value = _decode_anything(data)
    except DecodeError:
        return "json-syntax"
    if not isinstance(value, dict):
        return "unknown-record"
    for key, index in _STEPS(str(error).partition(" - at `$")[2]):
        value = value[key or int(index)]
    return "testimony-redacted" if isinstance(value, str) and is_marker(value) else "schema"


def _witness_id(spelling: str) -> str:
    return spelling.strip().lower().replace("_", "-")


def _check_decision(decision: Record, beside: list[Attachment], found: Findings) -> None:
    testimonies = _check_attachments(decision.attachments or [], found)
    for attachment in beside:
        if (name := _TESTIMONY_NAME(attachment.name)) and name[1] not in testimonies:
            found.append(("testimony-omitted", "/attachments"))
            testimonies[name[1]] = None

    unlisted = {id: set(heard.texts) for id, heard in testimonies.items() if heard}
    ids = [key for keys in unlisted.values() for key in keys if type(key) is int]
    found += [("duplicate-id", "/attachments")] * (len(ids) - len(set(ids)))

    redacted = False
    misdirected = set()
    for index, council_round in enumerate(decision.rounds):
        if type(council_round) is str or type(council_round.witness_questions) is str:
            redacted = True
            continue
        for position, pointer in enumerate(council_round.witness_questions or ()):
            if type(pointer) is str:
                redacted = True
                continue
            if (pointer.message is None) == (pointer.unanswered is None):
                raise SchemaError(f"/rounds/{index}/witness_questions/{position}")
            id = pointer.witness if pointer.witness in testimonies else _witness_id(pointer.witness)
            if id not in testimonies:
                testimonies[id] = None
                code = "testimony-missing"
            else:
                heard = testimonies[id]
                code = heard and _follow(pointer, council_round.number, heard, unlisted[id])
            if code:
                misdirected.add(pointer.id)
                found.append((code, f"/rounds/{index}/witness_questions/{position}"))
    if redacted:
        found.append(("testimony-redacted", "/rounds"))
    else:
        for keys in unlisted.values():
            found += [("question-unlisted", "/attachments") for _ in keys - misdirected]


def _check_attachments(attachments: list[Attachment], found: Findings) -> dict[str, Heard | None]:
    """Each witness's testimony, or None where it cannot be read."""
    testimonies: dict[str, Heard | None] = {}
    names = set()
    for index, attachment in enumerate(attachments):
        if attachment.name in names:
            found.append(("duplicate-attachment", f"/attachments/{index}"))
        elif name := _TESTIMONY_NAME(attachment.name):
            path = f"/attachments/{index}/content"
            testimonies[name[1]] = _check_content(attachment.content, name[1], path, found)
        names.add(attachment.name)
    return testimonies


def _check_content(content: str | None, id: str, path: str, found: Findings) -> Heard | None:
    if content is None or is_marker(content):
        found.append(("testimony-redacted" if content else "testimony-omitted", path))
        return None
    before = len(found)
    try:
        testimony = _decode_testimony(content)
        heard = check_testimony(testimony, path, found)
    except DecodeError as error:
        found.append((_code_of(error, content).replace("unknown-record", "schema"), path))
        return None
    except SchemaError as error:
        found[before:] = [("schema", error.args[0])]
        return None
    if _witness_id(testimony.witness.id) != id:
        found.append(("witness-mismatch", path))
    return heard


def _follow(pointer: Pointer, number: int, heard: Heard, unlisted: set[object]) -> str | None:
    """Marks the pointer's question as listed. Returns the code of its fault, if it has one."""
    if pointer.message is not None:
        key = pointer.id or ("message", pointer.message)
        place = heard.places.get(pointer.message, ())
        found = place and key in place[1]
    else:
        key = pointer.id or ("unanswered", pointer.unanswered)
        found = pointer.unanswered < len(heard.unanswered)
        place = heard.unanswered[pointer.unanswered] if found else ()
    unlisted.discard(key)
    if found:
        if place[0] == number and place[1].get(key) == pointer.seat:
            return None
        if key not in heard.texts:
            unlisted.difference_update(place[1])
        return "question-mismatch"
    if pointer.id is None:
        # Without an id, all that tells which question was meant is its seat and round.
        for asked_in, seats in filter(None, [*heard.places.values(), *heard.unanswered]):
            for key, seat in seats.items():
                if (asked_in, seat) == (number, pointer.seat):
                    unlisted.discard(key)
    return None if place is None else "pointer-dangling"
