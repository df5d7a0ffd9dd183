import json
import re
import sys
from base64 import b64encode
from hashlib import sha256
from typing import get_args
from unicodedata import bidirectional, category

import click
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from onrecord._core.table import spreadsheet_cell
from onrecord._terminal import inert
from onrecord._transcript.page import Page
from onrecord._transcript.terminal import Terminal
from onrecord._transcript.view import Passage, Section, Tone, Transcript
from tests.cases import RECORDS, ROOT, compact, paths, replaced, with_testimony
from tests.show.reading import HEADING, ROW, Parsed, is_telling, run
from tests.show.test_recall import conversation
from tests.witness import decisions

BREAKS = ["\n", "\r", "\r\n", *"\v\f\x1c\x1d\x1e\x85\u2028\u2029"]
TRICKS = [
    *("\x1b[2J", "\x1b]0;title\x07", "\x9b31m", "\b", "\0", "\t", "\u202e", "\u2067", "\udc80"),
    *("── Round 9 ──", "Answer │ ", "### Lawyer", "[bold]", "[/]", " " * 40, "語" * 30, "❤️" * 9),
    *("</blockquote>", "<h2>", "<script>", "<!--", "&lt;", '"', "</title>"),
]
OVERRIDES = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}
TAGS = {
    *("html", "head", "meta", "title", "style", "body", "article", "header", "section", "div"),
    *("h1", "h2", "b", "time", "p", "blockquote", "details", "summary"),
    *("nav", "ol", "li", "a", "bdi", "em"),
}

texts = st.lists(st.sampled_from(BREAKS + TRICKS) | st.text(), max_size=12).map("".join)
passages = st.builds(
    Passage,
    st.sampled_from(get_args(Tone.__value__)),
    st.just("Label"),
    texts,
    st.booleans(),
    st.just(""),
)
widths = st.integers(24, 130)


def rendered(renderer, passage):
    sections = [Section("Round 1", [[passage]])]
    transcript = Transcript("Decision", [], sections, id=f"?{passage.text}", title=passage.text)
    if isinstance(renderer, Terminal):
        return "".join(renderer.render(transcript))
    records = "".join([*renderer.render(transcript), *renderer.render(transcript)])
    return renderer.opening() + records + renderer.closing


def acts(character):
    is_control = category(character) in ("Cc", "Cs", "Zl", "Zp")
    return character != "\n" and (is_control or bidirectional(character) in OVERRIDES)


@given(passages, widths)
def test_no_text_leaves_its_gutter(passage, columns):
    output = rendered(Terminal(columns, color=False), passage)
    assert not any(map(acts, output))
    rows = [row for row in output.split("\n") if row]
    assert max(map(cell_len, rows)) <= columns
    assert [HEADING.fullmatch(row)[1] for row in rows[:2]] == ["Decision", "Round 1"]
    margins = [row if row == "Label" else ROW.fullmatch(row)[1].strip() for row in rows[2:]]
    assert margins == ["Label"] + [""] * (len(margins) - 1)


@given(st.text(st.characters(exclude_categories=["C", "Z"]) | st.sampled_from(" \n")), widths)
def test_wrapping_loses_nothing(text, columns):
    output = rendered(Terminal(columns, color=False), Passage("answer", "Label", text * 9))
    quoted = "".join(row[2] for row in map(ROW.fullmatch, output.split("\n")) if row)
    assert "".join(quoted.split()) == "".join(text.split()) * 9


@given(passages, widths)
def test_colour_changes_nothing_else(passage, columns):
    plain, colored = (rendered(Terminal(columns, color=color), passage) for color in (False, True))
    assert colored != plain
    assert click.unstyle(colored) == plain


@given(passages, texts)
def test_no_text_changes_the_markup_of_a_page(passage, title):
    output = rendered(Page(title), passage)
    assert not any(map(acts, output))
    page, plain = Parsed(output), Parsed(rendered(Page("x"), passage._replace(text="x")))
    assert page.tags == plain.tags
    assert set(page.within("a", "b", "summary")) == {"Decision", "Round 1", "Label"}


@pytest.mark.parametrize("columns", [None, 24, 25, 80])
@pytest.mark.parametrize("word", ["می\u200cخواهم ", "👩🏽\u200d💻"])
def test_joiners_stay_and_are_not_broken_at(word, columns):
    passage = Passage("answer", "Label", word * 40)
    assert rendered(Terminal(columns, color=False), passage).count(word.strip()) == 40
    assert word * 40 in rendered(Page(""), passage)


def test_markup_reads_back_as_it_was_recorded():
    text = "<b>[bold]&amp;[/]</b>"
    passage = Passage("answer", "Label", text)
    assert Parsed(rendered(Page(""), passage)).within("blockquote") == [text] * 2
    assert f"│ {text}\n" in rendered(Terminal(80, color=False), passage)


def test_a_page_is_self_contained_and_folds_thinking_away():
    page = Parsed(run(ROOT / "examples", "--format", "html").stdout)
    assert {tag for tag, _ in page.tags} <= TAGS
    attributes = {name for _, named in page.tags for name in named}
    assert attributes == {"lang", "charset", "http-equiv", "name", "content", "class", "id", "href"}
    assert all(named["href"][0] == "#" for _, named in page.tags if "href" in named)
    (style,) = page.within("style")
    assert not re.search(r"url\(|@import", style)
    digest = b64encode(sha256(style.encode()).digest()).decode()
    (policy,) = [named["content"] for _, named in page.tags if "http-equiv" in named]
    assert policy.startswith(f"default-src 'none'; style-src 'sha256-{digest}';")
    assert "Thinking" in page.within("summary")


FORGERY = "".join(f"{end}── FORGED \x1b[2J\u202e<h2>FORGED</h2>" for end in BREAKS)


def forgeries(value):
    """`value` with the forgery for each of its strings in turn, and as a key of each object."""

    def changes(value):
        for path in paths(value):
            member = value
            for step in path:
                member = member[step]
            if isinstance(member, str | dict) and is_telling(path):
                yield path, FORGERY if isinstance(member, str) else member | {FORGERY: FORGERY}

    for path, new in changes(value):
        yield replaced(value, path, new)
    for index, attachment in enumerate(value.get("attachments", ())):
        for path, new in changes(json.loads(attachment["content"])):
            yield with_testimony(value, index, path, new)


@pytest.mark.parametrize(
    "value",
    [
        *(case["record"] for case in RECORDS if not case["codes"]),
        *(make() for make in decisions.ALL[1:]),
        conversation("Ada."),
        conversation("Ada.", [{"id": "A-1", "asserted_by": FORGERY, "stance": FORGERY}]),
    ],
    ids=lambda _: "record",
)
def test_no_field_of_a_record_reaches_a_heading_or_a_label(tmp_path, value):
    archive = tmp_path / "forged.jsonl"
    archive.write_text("\n".join(map(compact, forgeries(value))), encoding="utf-8")
    text, html = (run(archive, "--format", output).stdout for output in ("text", "html"))
    assert "FORGED" in text
    assert not any(map(acts, set(text + html)))
    for row in filter(None, text.split("\n")):
        assert "FORGED" not in (HEADING.fullmatch(row) or ROW.fullmatch(row))[1]
    # A finding quotes recorded text on one line, so no row of a remark can start with it.
    assert not re.search("┆ ── FORGED", run(archive, columns=None).stdout)
    page = Parsed(html)
    assert {tag for tag, shown in page.texts if "FORGED" in shown} <= {"p", "blockquote", "bdi"}
    assert "FORGED" not in repr(page.tags).upper()


def test_a_key_in_the_path_of_a_finding_starts_no_remark(tmp_path):
    path = tmp_path / "a.json"
    path.write_text('{"rounds": [], "a\\nFORGED": NaN}', encoding="utf-8")
    assert "(/a\\nFORGED)" in run(path, columns=None).stdout


def test_the_core_and_the_terminal_spell_out_the_same_characters():
    # A surrogate cannot reach the core, and a quotation mark is doubled there.
    codes = [*range(0x22), *range(0x23, 0xD800), *range(0xE000, sys.maxunicode + 1)]
    text = "a" + "".join(map(chr, codes))
    spelled, expected = spreadsheet_cell(text), f'"{inert(text)}"'
    assert set(spelled) ^ set(expected) == set()
    assert spelled.encode() == expected.encode()
