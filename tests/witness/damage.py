"""Sound records, and the ways in which they are damaged, redacted, copied and downloaded."""

import copy
import json
from typing import get_args

from hypothesis import strategies as st

from reference import corpus
from reference.batch import LARGEST_NUMBER, SEATS
from reference.decision_records import Vote
from tests.cases import MARKER, RECORDS, example, pretty
from tests.witness import decisions
from tests.witness.mutations import damage_text

_AUTHORS = {style: corpus.Author(1, style) for style in ("english", "cjk", "escapes")}
_SOUND = [
    *(case["record"] for case in RECORDS if not case["codes"]),
    *(author.testimony(by_dm) for author in _AUTHORS.values() for by_dm in (False, True)),
    *(author.decision() for author in _AUTHORS.values()),
    *(make() for make in decisions.ALL),
    *[example()] * 3,
]
_SOUND = [record for record in _SOUND if "witness" in record or "rounds" in record]
_WRONG_VALUES = [None, True, -1, 0, 1.5, LARGEST_NUMBER + 1, "", " ", "x", [], {}]
_WORDS = [
    (*SEATS, "steward"),
    get_args(Vote),
    ("user", "assistant", "system"),
    ("independent", "deliberation", "final_vote"),
    ("approved", "rejected", "deferred", "amended"),
    ("Routine", "Policy", "Constitutional", "Emergency", "Schedule"),
    ("5-0", "4-0", "2-1", "ranked 4/4", "ranked 3/4", "Deferred"),
    ("indexer", "night-owl", "Night_Owl", "nobody"),
]


def _places(value):
    """Each (container, key) within a value."""
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from _places(value[key])


def _attachments(record):
    attachments = record.get("attachments")
    return [a for a in attachments if isinstance(a, dict)] if isinstance(attachments, list) else []


def damage(record, random):
    """Makes one edit, which may be inside an attached testimony."""
    if _attachments(record) and random.random() < 0.6:
        attachment = random.choice(_attachments(record))
        if random.random() < 0.2:
            return _misname(attachment, record["attachments"], random)
        if str(attachment.get("content")).endswith("\n}"):
            testimony = json.loads(attachment["content"])
            damage(testimony, random)
            attachment["content"] = pretty(testimony)
            return None
    if not (places := list(_places(record))):
        return None
    if random.random() < 0.6:
        # By key, so that a key which stands once is hit as often as one of every response.
        chosen = random.choice(list(dict.fromkeys(key for _, key in places)))
        places = [(container, key) for container, key in places if key == chosen]
    return _edit(*random.choice(places), places, random)


def _edit(container, key, places, random):
    value = container[key]
    match random.choice(["remove", "wrong", "redact", "borrow", "nudge", "nudge", "nudge"]), value:
        case "remove", _:
            del container[key]
        case "wrong", _:
            container[key] = copy.deepcopy(random.choice(_WRONG_VALUES))
        case "redact", _:
            container[key] = MARKER
        case "borrow", _:
            container[key] = copy.deepcopy(random.choice([c[k] for c, k in places if k == key]))
        case _, bool():
            container[key] = not value
        case _, int():
            container[key] = value + random.choice([-2, -1, 1, 2])
        case _, str() if value.startswith("{\n"):
            container[key] = value[: random.randrange(len(value))].rstrip("}")
        case _, str() if like := [words for words in _WORDS if value in words]:
            container[key] = random.choice(like[0])
        case _, str():
            container[key] = damage_text(value, random)
        case _, [_, *_]:
            value.insert(random.randint(0, len(value)), copy.deepcopy(random.choice(value)))
        case _, {"name": _, "id": _}:
            value[random.choice(["source", "Source", "endpoint", "later"])] = "private.example"
        case _ if isinstance(container, list):
            random.shuffle(container)


def _misname(attachment, attachments, random):
    name = str(attachment.get("name"))
    names = [name, name.title(), name.replace(".", " (1)."), "witness-nobody.json", "notes.md"]
    if random.random() < 0.5:
        attachment = dict(attachment)
        attachments.insert(random.randint(0, len(attachments)), attachment)
    attachment["name"] = random.choice(names)


def download(record, random):
    """The record as an API or a test sitting may hand it out."""
    attachments = _attachments(record)
    listed = [{"name": a["name"]} for a in attachments if isinstance(a.get("name"), str)]
    entry = {"entry_type": "council_decision", "data": record, "attachments": listed}
    rounds = record.get("rounds")
    bare = {key: value for key, value in record.items() if key != "attachments"}
    match random.choice(["bare", "bare", "bare", "whole", "sitting", "short", "round", "file"]):
        case "whole":
            return entry
        case "sitting":
            return {"inner_type": "decision", "inner": record}
        case "short" if attachments:
            return entry | {"data": bare}
        case "round" if rounds and isinstance(rounds, list):
            return entry | {"data": bare | {"rounds": [random.choice(rounds)]}, "round": 1}
        case "file" if attachments:
            return entry | {
                "data": {"attachments": [random.choice(attachments)]},
                "attachment": "x",
            }
    return record


@st.composite
def damaged_records(draw, max_edits=1):
    random = draw(st.randoms(use_true_random=True))
    record = json.loads(json.dumps(random.choice(_SOUND)))
    for _ in range(random.randint(1, max_edits)):
        damage(record, random)
    return record


downloads = st.builds(download, damaged_records(max_edits=4), st.randoms(use_true_random=True))


@st.composite
def generated_records(draw):
    """A sound testimony or decision, of a drawn seed and style."""
    author = _AUTHORS[draw(st.sampled_from(list(_AUTHORS)))]
    author.random.seed(draw(st.integers(0, 2**32)))
    return corpus.KINDS[draw(st.sampled_from(["testimonies", "decisions", "tiny"]))](author)
