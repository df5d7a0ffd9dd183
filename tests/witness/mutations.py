"""Generated batches, and small damage to them, for comparing two implementations."""

from hypothesis import strategies as st

from onrecord import witness
from reference import batch as reference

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
