import json

import pytest
from click.testing import CliRunner

from onrecord.cli import main
from tests.kip import recorded
from tests.kip.recorded import succeeded
from tests.kip.stand_in import BRAIN, NEXUS, TOKEN, Call, misbehaving

SEARCH = 'SEARCH CONCEPT "Ines"'


@pytest.fixture
def run(server):
    def invoke(command, *arguments, path=BRAIN):
        arguments = [command, server.url + path, *arguments]
        return CliRunner().invoke(main, arguments, env={"KIP_TOKEN": TOKEN}, catch_exceptions=False)

    return invoke


def rows(result):
    return [" ".join(line.split()) for line in result.stdout.splitlines()]


def test_census_as_text(run, server):
    result = run("census")
    assert (result.exit_code, result.stderr) == (0, "")
    figures = ["concepts 10", "propositions 3", "unconsolidated 4"]
    assert rows(result)[:6] == [*figures, "links", "knows 2", "lives_in 1"]
    assert not any("?out" in call.kip_command for call in server.calls)
    assert {call.headers["Authorization"] for call in server.calls} == {f"Bearer {TOKEN}"}


def test_census_as_json(run):
    report = json.loads(run("census", "--orphans", "--format", "json", path=NEXUS).stdout)
    assert type(recorded.CENSUS)(**report) == recorded.CENSUS


def test_one_slow_figure_leaves_the_others_standing(run, server):
    server.behaviour = lambda call: call.stall() if "?out" in call.kip_command else call.replay()
    result = run("census", "--orphans", "--timeout", "3")
    assert result.exit_code == 1
    assert {"orphans unknown", "concepts 10"} <= set(rows(result))
    assert "unknown (orphans): could not read" in result.stderr


@misbehaving
def test_a_bad_server_gives_no_figure_and_never_the_token(run, server, behaviour, words):
    server.behaviour = behaviour
    census, probe = run("census"), run("probe", SEARCH)
    assert (census.exit_code, probe.exit_code, probe.stdout) == (1, 2, "")
    assert [row.split()[1] for row in rows(census)] == ["unknown"] * 4
    for result in (census, probe):
        assert words in result.stderr
        assert TOKEN[:6] not in result.output


@pytest.mark.parametrize("layout", ["text", "json"])
def test_the_memory_s_words_stay_text_and_hide_the_token(run, server, layout):
    name = f"\x1b[2J\x9b\n{TOKEN}"
    element = {"id": "C-1", "schema_ref": name, "name": name}

    def answer(call):
        if call.kip_command.startswith("LIST"):
            return call.reply(succeeded([{"ref": f"a/{name}"}, {"ref": "b/x"}, {"ref": "c/x"}]))
        return call.reply(succeeded([1] if "COUNT" in call.kip_command else [element]))

    server.behaviour = answer
    census = run("census", "--format", layout)
    assert "b/x" in census.stdout
    for result in (census, run("probe", "FIND(?c) WHERE { ?c {} }", "--format", layout)):
        assert "[token]" in result.stdout
        assert not any(part in result.output for part in ("\x1b", "\x9b", *TOKEN.split("/")))


def test_probe_a_search(run):
    result = run("probe", SEARCH)
    assert result.exit_code == 0
    unsettled = ["recorded unknown", "held true unknown"]
    assert rows(result) == ["hits 1", "complete yes", *unsettled, "citations 1", "C-1 Person Ines"]


def test_probe_a_belief(run, server):
    server.exchanges = [recorded.load()["rejected"]]
    result = run("probe", "FIND(?b) WHERE { ?b BELIEF (id: :p) }", "-p", "p=P-1")
    assert {"belief rejected", "held true no"} <= set(rows(result))


def test_probe_a_page_as_json(run):
    exchange = recorded.load()["rows page"]
    command = exchange["request"]["operations"][0]["command"]
    report = json.loads(run("probe", command, "--format", "json").stdout)
    assert (report["hit_count"], report["complete"], report["raw_presence"]) == (1, False, True)
    assert report["next_cursor"] == exchange["response"]["results"][0]["next_cursor"]
    assert [citation["name"] for citation in report["citations"]] == ["Ines"]


@pytest.mark.parametrize("arguments", [["census"], ["probe", SEARCH]])
def test_headers_go_with_every_request(run, server, arguments):
    assert run(*arguments, "--header", "Shard-Id: 3", "-H", "Note:a: b").exit_code == 0
    sent = {(call.headers["Shard-Id"], call.headers["Note"]) for call in server.calls}
    assert sent == {("3", "a: b")}


def test_parameters_are_text_unless_given_as_json(run, server):
    run("probe", "SEARCH CONCEPT :q LIMIT :n", "-p", "q=1=1", "-p", "r=5", "-j", "n=5")
    assert server.calls[0].parameters == {"q": "1=1", "r": "5", "n": 5}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (['PURGE :x CONFIRM "PURGE"'], "not a KIP read"),
        (["LIST TYPES"], "only a FIND or a SEARCH"),
        (["FIND(?b.status) WHERE { ?b BELIEF (?p) }"], "must project the belief alone"),
        ([SEARCH, "-p", "q"], "not NAME=VALUE"),
        ([SEARCH, "-p", "q=a", "-j", "q=1"], "given twice"),
        ([SEARCH, "-j", "q=Ines"], "q is not JSON"),
        ([SEARCH, "-j", "q=NaN"], "not JSON"),
        ([SEARCH, "-H", "Shard-Id=3"], "'NAME: VALUE'"),
        ([SEARCH, "-H", "Shard-Id: 3", "-H", "shard-id: 4"], "given twice"),
        ([SEARCH, "--timeout", "nan"], "timeout"),
    ],
)
def test_a_bad_probe_is_never_sent(run, server, arguments, words):
    result = run("probe", *arguments, path=NEXUS)
    assert (result.exit_code, server.calls) == (2, [])
    assert words in result.stderr


def test_probe_gives_up_on_a_silent_server(run, server):
    server.behaviour = Call.stall
    result = run("probe", SEARCH, "--timeout", "0.2")
    assert result.exit_code == 2
    assert "no complete reply within 0.2 s" in result.stderr
