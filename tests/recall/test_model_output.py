import json
from dataclasses import astuple
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onrecord.recall import RECALL_META_TAG_CLOSE as CLOSE
from onrecord.recall import RECALL_META_TAG_OPEN as OPEN
from onrecord.recall import RecallMeta, parse_json_payload, split_recall_meta, truncate_chars
from reference import recall as reference

SAMPLES = Path(__file__).parents[1] / "data" / "model-output"
UNCHANGED = object()


def tagged(text):
    return text.replace("<m>", OPEN).replace("</m>", CLOSE)


@pytest.mark.parametrize(
    ("text", "answer", "meta"),
    [
        ('Yes.\n<m>{"uncertainty": 3}</m>\nBye', "Yes.\nBye", RecallMeta(None, 1.0)),
        ('Yes. <m>{"uncertainty": -1e999}</m> \n', "Yes.", RecallMeta(None, 0.0)),
        ("Yes.\n<m>broken</m>", "Yes.", None),
        (
            '<m>{"found": false}</m>\nYes.\n<m>{"found": true}</m>',
            '<m>{"found": false}</m>\nYes.',
            RecallMeta(True),
        ),
        ('Yes.\n<m>{"found": true}', UNCHANGED, None),
        ("Wrap it in <m> and then </m>, please.", UNCHANGED, None),
        ("Wrap it in <m> and then </m>", UNCHANGED, None),
        ('Write <m>{"found": true}</m> last.', UNCHANGED, None),
        (
            'Yes.\n<m>{"found": true}</m>\nClose with </m>',
            "Yes.\nClose with </m>",
            RecallMeta(True),
        ),
        ('Open with <m>.\n<m>{"found": true}</m>', "Open with <m>.", RecallMeta(True)),
        ('Yes.\n<m>{"found": "y", "uncertainty": 0.2}</m>', "Yes.", RecallMeta(None, 0.2)),
        ('Yes.\r\n <m>\r\n```json\r\n{"found": null}\r\n```</m>\r\n', "Yes.", RecallMeta()),
        ("<m>{}</m>", "", RecallMeta()),
        (" Yes.\x1f\u3000", " Yes.\x1f", None),
    ],
)
def test_footer(text, answer, meta):
    expected = text if answer is UNCHANGED else answer
    assert split_recall_meta(tagged(text)) == (tagged(expected), meta)


PIECES = ["<m>", "</m>", "\n", " ", "\xa0", "\x1c", "Sí.", "<m>broken</m>", "<m>{}</m>"]
PIECES += ['{"found": true}', '<m>{"found": 1, "uncertainty": 7}</m>', '{"uncertainty": 0.25}']


@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join).map(tagged))
def test_footer_is_that_of_the_reference(text):
    answer, meta = split_recall_meta(text)
    assert (answer, meta and astuple(meta)) == reference.split_footer(text)


@pytest.mark.parametrize(
    "text",
    [
        '{"a": 1}',
        'Here:\n```json\n{"a": 1}\n```\nAnd {"a": 2}',
        'I used {braces}, a } and a lone { first. {"a": 1} {sorry}',
        'The set {"x", "y"} and the "{" sign: {"a": 1}',
        '<think>Perhaps {"a": 0}, or {"a": </think>{"a": 1}',
        'Perhaps {"a": 0}.</think>\n{"a": 1}',
        '{"a": 1}<think>or {"a": 2}</think>',
        'Not {"a": NaN, "b": {"a": 0}, "c": "}"} but {"a": 1}',
        "Not {'b': {}} but {\"a\": 1}",
        '{{"a": 1}}',
        '<THINKING>{"a": 0}</thinking><reasoning>{"a": 0}</reasoning>{"a": 1}',
        '<thought>{"a": 0}</thought>[THINK]{"a": 0}[/THINK]```json\n{"a": 1}```',
        'Perhaps {"a": 0, </think>{"a": 1}',
        'Without the "<think>" tag: {"a": 1}, nor its “</think>”.',
        'See [1], [the docs] and [0, 1), so {"a": 1}',
        'Not [{"a": 0}, "]", {"a": 0}] but {"a": 1}',
        'Not {b: {"a": 0}} but {"a": 1}',
        'Not {b is {"a": 0}} nor [see {"a": 0} here] but {"a": 1}',
        'A {size: 5"} and an open {note: see below, {"a": 1}',
    ],
)
def test_payload(text):
    assert parse_json_payload(text) == {"a": 1}


@pytest.mark.parametrize(
    "text",
    [
        *["", "[1]", "{a}", '<think>{"a": 0}', '[THINK]{"a": 0}', '{"a": 1,, "b": {}}'],
        *(f'{{{start}"ok": false, "b": {{"ok": true}}}}' for start in ("\xa0", "/* } */", "# }\n")),
        '{“ok”: false, “b”: {"ok": true}}',
        '{ ok: false, b: {"ok": true}}',
        '{"ok": false, // }\n"b": {"ok": true}}',
        "{'ok': '}', 'b': {\"ok\": true}}",
        *['[{"a": 1}]', '[1, {"a": 1}', '["]", {"a": 1}]', '[[{"a": 1}], {"a": 2}, {"a'],
        '[ // first\n{"a": 1}]',
    ],
)
def test_no_payload(text):
    with pytest.raises(ValueError, match="no whole JSON object"):
        parse_json_payload(text)


@pytest.mark.parametrize(
    "larger",
    [
        *["{ok = false, x = @}", "{:x => @}", '{"x" = @}', "{x: Some(@)}", "{@, @}"],
        *['["x" @]', "['x' @]", "[1 @]", "[[] @]"],
        *['{a: "}", x: @}', "{a = '}', x = @}", '{a = 1, "}" = @}', "['x]', @]"],
    ],
)
def test_nothing_larger_yields_a_piece_even_if_it_is_cut_off(larger):
    for text in (larger, larger[:-1]):
        with pytest.raises(ValueError, match="no whole JSON object"):
            parse_json_payload(text.replace("@", '{"ok": true}'))


@given(st.sampled_from(["{}", "[]"]), *[st.text("ab1 ,;:=.-\n", min_size=1, max_size=6)] * 2)
def test_whatever_brackets_enclose_is_a_piece(brackets, before, after):
    with pytest.raises(ValueError, match="no whole JSON object"):
        parse_json_payload(f'{brackets[0]}{before}{{"ok": true}}{after}{brackets[1]}')


@pytest.mark.parametrize("name", ["comment", "array"])
def test_a_piece_of_something_larger_is_no_payload(name):
    with pytest.raises(ValueError, match="no whole JSON object"):
        parse_json_payload((SAMPLES / f"{name}.txt").read_text())


@pytest.mark.parametrize("name", ["thinking-tag", "tag-mentioned", "close-mentioned"])
def test_a_draft_is_skipped_and_a_mention_is_no_tag(name):
    assert parse_json_payload((SAMPLES / f"{name}.txt").read_text()) == {"n": 2}


@pytest.mark.parametrize(
    "start", ["{a: ", "{\n  a : [", "{a: 1, b: ", "{a: 'x', b: ", "{é_1: null, b:"]
)
def test_an_object_with_bare_keys_that_is_cut_off_yields_nothing(start):
    text = start + '{"b": 1}'
    with pytest.raises(ValueError, match="no whole JSON object"):
        parse_json_payload(text)


strings = st.lists(st.sampled_from([*'{}"\\:é\n', "<think>", "</think>"]), max_size=4).map("".join)
scalars = strings | st.integers() | st.none() | st.floats(allow_nan=False, allow_infinity=False)
values = st.recursive(
    scalars, lambda inner: st.lists(inner) | st.dictionaries(strings, inner), max_leaves=6
)
objects = st.dictionaries(strings, values, max_size=3)
asides = ["So ", "{aside}", "{ x", "}", "```json\n", '"', "<", '<think>{"draft": 1}</think>']


@given(st.lists(st.sampled_from(asides)).map("".join), objects, st.sampled_from([None, 1]))
def test_payload_is_found_in_any_prose(prose, value, indent):
    after = prose.replace("}", "") if "{ x" in prose else prose
    assert parse_json_payload(f"{prose} {json.dumps(value, indent=indent)}{after}") == value


@given(objects)
def test_an_object_that_is_cut_off_yields_nothing(value):
    text = json.dumps(value)
    for cut in range(len(text)):
        with pytest.raises(ValueError, match="no whole JSON object"):
            parse_json_payload(f"Here: {text[:cut]}")


@pytest.mark.parametrize(
    "piece",
    [
        "{",
        '{"a":',
        '{"a":x}',
        '{"a',
        "{'",
        "{ ",
        "{a:",
        "{a:'",
        "{a:x",
        "[",
        '["',
        "{/*",
        "[memory ",
        "<think>",
        "</think>",
        "<m>",
        " <m>x</m>",
    ],
)
def test_a_megabyte_of_false_starts(piece):
    text = tagged(piece) * (1_000_000 // len(tagged(piece))) + "."
    assert split_recall_meta(text) == (text, None)
    with pytest.raises(ValueError, match="no whole JSON object"):
        parse_json_payload(text)


@given(st.text(), st.integers(0, 12))
def test_truncation_counts_code_points(text, limit):
    assert truncate_chars(text, limit) == text[:limit] + "…(truncated)" * (len(text) > limit)


def test_a_negative_limit_is_a_value_error():
    with pytest.raises(ValueError, match="must not be negative"):
        truncate_chars("a", -1)
