"""Generated batches and records, and small damage to them, for comparing two implementations."""

import copy
import json
from pathlib import Path

from hypothesis import strategies as st

from onrecord import witness
from reference import batch as reference
from reference import corpus

MARKER = "[redacted by AMD-2026-0001]"
LARGEST = reference.LARGEST_NUMBER

# The pieces that the batch grammar gives a meaning to, and their near misses.
FRAGMENTS = [
    *"\n\n\n  >>..\\\\#019+-\t\r\v\x1c\x85\u2028\ufeffxé記🙂٣\0",
    *["12", "3. ", "3\\. ", "\n4.", "\n\n", "\r\n", "> ", "\n>\n", "\n> 7. ", "\n>    ", "\r> "],
    *["### Lawyer", "\n### Artist\n", "\n### artist\n", "[part 1 of 2]\n\n", "4294967296"],
]
fragments = st.sampled_from(FRAGMENTS)
texts = st.lists(fragments | st.text(max_size=40), max_size=12).map("".join)
lines = texts.map(lambda text: text.replace("\n", ""))
ids = st.integers(1, 120) | st.integers(1, LARGEST)
questions = st.builds(reference.Question, ids, st.sampled_from(reference.SEATS), texts)
batches = st.builds(
    reference.Batch,
    st.integers(0, 9) | st.integers(0, LARGEST),
    st.lists(questions, min_size=1, max_size=6).map(tuple),
)
caps = st.integers(64, 200)
long_texts = st.lists(texts | st.sampled_from(["x" * 70, "記" * 30, "🙂" * 20]), max_size=12).map(
    "".join
)


def our_batch(batch):
    questions = [
        witness.BatchedQuestion(q.id, witness.CouncilSeat(q.seat), q.question)
        for q in batch.questions
    ]
    return witness.WitnessBatch(batch.round, questions)


def damage_text(text, random):
    if random.random() < 0.5:
        start = random.randint(0, len(text))
        inserted = random.choice(["", random.choice(FRAGMENTS)])
        return text[:start] + inserted + text[start + random.randint(0, 2) :]
    rows = text.split("\n")
    here = random.randrange(len(rows))
    row, extra = rows[here], random.choice(["", ">", "### Engineer", "> 5.", "> 5. ", *rows])
    rows[here : here + 1] = random.choice([[], [row, extra], [extra], [row + " "], [row[:-1]]])
    return "\n".join(rows)


@st.composite
def batch_texts(draw):
    """A rendered batch after up to three edits."""
    text = reference.render(draw(batches))
    random = draw(st.randoms(use_true_random=True))
    for _ in range(random.randint(0, 3)):
        text = damage_text(text, random)
    return text


def _sound_records():
    path = Path(__file__).parents[1] / "data" / "records.jsonl"
    cases = [json.loads(line) for line in path.read_bytes().splitlines()]
    records = [case["record"] for case in cases if not case["codes"]]
    for style in ("english", "cjk", "escapes"):
        author = corpus.Author(1, style)
        records += [author.testimony(by_dm) for by_dm in (False, True)] + [author.decision()]
    return [record for record in records if "witness" in record or "rounds" in record]


SOUND_RECORDS = _sound_records()
_UNREAD = {"responses", "system", "final_votes"}
_FREE_TEXT = {"title", "description", "question", "text", "thinking", "content"}
_WRONG_VALUES = [None, True, -1, 0, 1.5, LARGEST + 1, "", "x", [], {}]


def _places(value):
    """Each (container, key) within a value, bar those that no check reads."""
    keys = value if isinstance(value, dict) else range(len(value))
    for key in keys:
        if key not in _UNREAD:
            yield value, key
            if isinstance(value[key], dict | list):
                yield from _places(value[key])


def damage_record(record, random):
    """A copy of a record with one edit, which may be inside an attached testimony."""
    record = copy.deepcopy(record)
    if record.get("attachments") and random.random() < 0.5:
        attachment = random.choice(record["attachments"])
        testimony = damage_record(json.loads(attachment["content"]), random)
        attachment["content"] = json.dumps(testimony, indent=2, ensure_ascii=False)
        return record
    places = list(_places(record))
    if random.random() < 0.2:
        places = [(c, key) for c, key in places if key in ("question", "text")] or places
    container, key = random.choice(places)
    value = container[key]
    match random.choice(["remove", "wrong", "borrow", "nudge", "nudge", "nudge"]), value:
        case "remove", _:
            del container[key]
        case "wrong", _:
            container[key] = random.choice(_WRONG_VALUES)
        case "borrow", _:
            container[key] = copy.deepcopy(random.choice([c[k] for c, k in places if k == key]))
        case _, int():
            container[key] = value + random.choice([-2, -1, 1, 2])
        case _, str() if value.startswith("{\n"):
            container[key] = random.choice([MARKER, value[: random.randrange(len(value))]])
        case _, str():
            redact = key in _FREE_TEXT and random.random() < 0.2
            container[key] = MARKER if redact else damage_text(value, random)
        case _, [_, *_]:
            value.insert(random.randint(0, len(value)), copy.deepcopy(random.choice(value)))
        case _ if isinstance(container, list):
            random.shuffle(container)
    return record


@st.composite
def damaged_records(draw):
    random = draw(st.randoms(use_true_random=True))
    return damage_record(random.choice(SOUND_RECORDS), random)


@st.composite
def generated_records(draw):
    """A sound testimony or decision, of a drawn seed and style."""
    author = _AUTHORS[draw(st.sampled_from(list(_AUTHORS)))]
    author.random.seed(draw(st.integers(0, 2**32)))
    return corpus.KINDS[draw(st.sampled_from(["testimonies", "decisions", "tiny"]))](author)


_AUTHORS = {style: corpus.Author(1, style) for style in ("english", "cjk", "escapes")}
