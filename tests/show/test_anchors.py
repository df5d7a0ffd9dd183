"""A page's table of contents, and the anchors that links lead to."""

from tests.archive.support import CHAT, lines, write
from tests.cases import ROOT, example, replaced
from tests.show.reading import Parsed, run


def page_of(folder, *records):
    return Parsed(run(write(folder / "a.jsonl", lines(*records)), "--format", "html").stdout)


def named(page, attribute, *tags):
    return [it[attribute] for tag, it in page.tags if attribute in it and tag in tags]


def test_one_record_has_anchors_and_no_contents(tmp_path):
    page = page_of(tmp_path, example())
    assert "nav" not in dict(page.tags)
    anchors = {"GOV-2026-9001", "GOV-2026-9001.round-2", "GOV-2026-9001.lawyer-5"}
    assert anchors <= set(named(page, "id", "article", "a"))


def test_several_records_open_with_their_contents(tmp_path):
    overruled = {"entry_type": "council_decision", "standing": "overruled", "data": example()}
    miscounted = replaced(example(), ("vote_tally",), "4-1") | {"id": 'a" onclick="b'}
    page = page_of(tmp_path, example(), overruled, miscounted, {"messages": CHAT})
    tags = [tag for tag, _ in page.tags]
    assert tags[tags.index("body") + 1] == "nav"
    records = named(page, "id", "article")
    assert records == ["GOV-2026-9001", "record.2", "record.3", "record.4"]
    assert named(page, "href", "a")[:4] == [f"#{anchor}" for anchor in records]
    title = example()["title"]
    assert page.within("bdi") == [
        f"GOV-2026-9001 · {title}",
        f"GOV-2026-9001 · (overruled) {title}",
        f'a" onclick="b · {title}',
        "Hello",
    ]
    assert page.within("em") == ["1 error"]


def test_every_link_leads_to_one_place():
    page = Parsed(run(ROOT / "examples", ROOT / "tests" / "data", "--format", "html").stdout)
    anchors = named(page, "id", "article", "a")
    assert len(anchors) == len(set(anchors)) > 100
    assert {f"#{anchor}" for anchor in anchors} == set(named(page, "href", "a"))
