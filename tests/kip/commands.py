"""KIP commands for the classifier: valid ones whose class is known, and damaged ones."""

from hypothesis import strategies as st

from onrecord.kip import ReadCommand

META_READS = [
    *(f"SEARCH {kind} :q" for kind in ("PROPOSITION", "ASSERTION", "EVIDENCE", "ACTIVITY")),
    'SEARCH CONCEPT "PURGE" WITH TYPE :t WITH PREDICATE :p MODE "keyword" THRESHOLD 0.5 '
    "AS OF SEQ 3 LIMIT 5 CURSOR :c",
    *(f"LIST {what}" for what in ("SPACES", "TYPES", "FACETS", "STRUCTURAL FIELDS")),
    *("LIST EPISTEMIC POLICIES", "LIST PREDICATES LIMIT 5 CURSOR :c"),
    *("LIST SCHEMA PACKAGES STATUS :s", "LIST DEPENDENTS :id DEPTH 2"),
    *(f"DESCRIBE {what}" for what in ("PROTOCOL", "CAPABILITIES", "SPACE", "TRUST")),
    *(f"DESCRIBE {what} :x" for what in ("PACKAGE", "TYPE", "PREDICATE", "FACET", "ERROR")),
    *(f"DESCRIBE {what} :x" for what in ("CAPSULE", "STRUCTURAL FIELD", "EPISTEMIC POLICY")),
    *('DESCRIBE PRIMER MODE "full"', "DESCRIBE SCHEMA ENVIRONMENT AS OF SEQ 1"),
    *("DESCRIBE COMPATIBILITY FROM :a TO :b", "DESCRIBE TRANSACTION BY IDEMPOTENCY KEY :k"),
    *("DESCRIBE SNAPSHOT AT TIME :t", 'DESCRIBE ACCESS WITH {purge: "x"}'),
]
WRITES = [
    'MUTATE { CREATE CONCEPT ?c { TYPE "Person" NAME "FIND" } }',
    'CREATE CONCEPT ?c { TYPE "Person" }',
    'UPSERT CONCEPT ?c { MATCH {type: "Person", key: "k"} }',
    'ENSURE PROPOSITION ?p (:a, "knows", :b)',
    'ASSERT (:a, "knows", :b) {by: :a, mode: "stated"}',
    "UPDATE :id SET ATTRIBUTES {seen: true}",
    'TRANSITION :id TO "retracted"',
    'SET RETENTION :id {retention_class: "short"}',
    'PURGE :id CONFIRM "PURGE"',
    "MERGE CONCEPT :a INTO :b",
    'DEFINE PREDICATE "rows_with" {description: "Shares a boat with"}',
]
OTHERS = ["VERIFY RECEIPT :r", "VALIDATE KML :c", "PREVIEW KML :c", "HISTORY ELEMENT :id"]

# In these, a space is where any gap may stand, and `~` is a space that stays.
_PLAIN_PATTERNS = [
    "?c { }",
    '?c CONCEPT { belief : "BELIEF~(?p)" , search ::cursor , not : { purge : [ 1 , -2.5e+3 ] } }',
    '?belief { "}" : "\\"~//~\\\\" , union :true }',
    '?search ( ?c , "knows"{1,2} | :belief , ?o )',
    "PROPOSITION ( id : :p )",
    '?a ASSERTION { stance : "support" }',
    "?e EVIDENCE { } ?x ACTIVITY { }",
    'STRUCTURAL ( ?x , "inputs" , ?c )',
    'FILTER ( ?c.belief != null && ?c["search"] <= 1 || ! IS_NULL ( ?c.cursor ) )',
]
_SEARCH_PATTERN = '?s SEARCH CONCEPT "x" WITH TYPE :t MODE "keyword" THRESHOLD 0.1 LIMIT 3'
_BINDS_B = ["?b BELIEF ( ?p )", "?b BELIEF ( id : :p )", '?b BELIEF ( :s , "knows" , ?o )']
_OTHER_BELIEFS = ['?b BELIEF SLOT ( :s , "knows" )', "?B BELIEF ( ?p )"]
_VALUES = ["?b", "?c", "?b.status", '?b["status"]', "?count.count"]
_AGGREGATES = ["COUNT ( ?b )", "COUNT ( DISTINCT ?c.name )", "MAX ( ?c.n )", "SUM ( ?c.n )"]
_CLAUSES = ["AS OF SEQ 1", "FOR TIME :cursor", 'WITH EPISTEMIC { purpose : "CURSOR" }']
_CLAUSES += ["ORDER BY ?c.cursor DESC , ?cursor ASC", "LIMIT 5", "CURSOR :c"]
_GAPS = [" ", "  ", "\n", "\r\n", "\t", ' // } PURGE " BELIEF\n', " //\r\n"]


@st.composite
def _block(draw, depth, inside_not):
    """Some patterns, and the simple ones among them with their depths."""
    simple = [*_PLAIN_PATTERNS, *_BINDS_B, *_OTHER_BELIEFS, *[_SEARCH_PATTERN] * (not inside_not)]
    nested = ["NOT", "OPTIONAL", "UNION"] * (depth < 3)
    texts, placed = [], []
    for choice in draw(st.lists(st.sampled_from(simple + nested), min_size=1, max_size=3)):
        if choice in nested:
            text, inner = draw(_block(depth + 1, inside_not or choice == "NOT"))
            texts.append(f"{choice} {text}")
            placed += inner
        else:
            texts.append(choice)
            placed.append((choice, depth))
    return f"{{ {' '.join(texts)} }}", placed


@st.composite
def finds(draw):
    """A valid FIND in any spacing and letter case, and its class."""
    any_columns = st.lists(st.sampled_from(_VALUES + _AGGREGATES), min_size=1, max_size=3)
    projected = draw(st.just(["?b"]) | any_columns)
    where, placed = draw(_block(0, False))
    clauses = [clause for clause in _CLAUSES if draw(st.booleans())]

    if all(column in _AGGREGATES for column in projected):
        columns = "count" if len(projected) == 1 and "COUNT" in projected[0] else "aggregates"
    else:
        binds = any((pattern, 0) in placed for pattern in _BINDS_B)
        columns = "belief" if binds and projected == ["?b"] else "values"
    used = {pattern for pattern, _ in placed}
    has_belief = not used.isdisjoint(_BINDS_B + _OTHER_BELIEFS)
    read = ReadCommand("FIND", columns, has_belief, _SEARCH_PATTERN in used, "CURSOR :c" in clauses)

    words = f"FIND ( {' , '.join(projected)} ) WHERE {where} {' '.join(clauses)}".split()
    recase = draw(st.sampled_from([str.upper, str.lower, str.title]))
    words = [recase(word) if word.isalpha() and word.isupper() else word for word in words]
    gaps = draw(st.lists(st.sampled_from(_GAPS), min_size=1, max_size=4))
    text = "".join(gaps[n % len(gaps)] + word for n, word in enumerate(words))
    return text.replace("~", " "), read


reads = finds().map(lambda case: case[0]) | st.sampled_from(META_READS)


@st.composite
def damaged(draw):
    """A command with a few characters replaced. No comment gets a line break that we refuse."""
    command = draw(reads | st.sampled_from(WRITES)).replace("\r", "")
    start = draw(st.integers(0, len(command)))
    end = start + draw(st.integers(0, 4))
    splice = st.sampled_from(["", "//", " BELIEF ", " NOT ", *WRITES, *'"\\{}()[]?:.,;\n \xa0-1ex'])
    return command[:start] + draw(splice) + command[end:]
