import asyncio
import logging
import socket
import subprocess
import sys
import traceback

import pytest

from onrecord import kip
from tests.kip import recorded
from tests.kip.commands import WRITES
from tests.kip.recorded import succeeded
from tests.kip.stand_in import BRAIN, NEXUS, TOKEN, Call, misbehaving

READ = {"command": "LIST TYPES"}


def send(url, request=None, token=TOKEN, **options):
    client = kip.KipClient(url, token, **options)
    return asyncio.run(client.execute_kip_readonly(request or kip.read_request("LIST TYPES")))


def test_each_server_gets_the_body_that_it_takes(server):
    server.behaviour = lambda call: call.reply(succeeded([]))
    request = kip.read_request("SEARCH CONCEPT :q", {"q": '" PURGE :x // é'})
    assert send(server.url + BRAIN, request) == succeeded([])
    send(f"{server.url}/behind/a/proxy/kip", request, token=None)
    brain, nexus = server.calls
    assert brain.body == {"command": "SEARCH CONCEPT :q", "parameters": request["parameters"]}
    assert nexus.body == {"method": "execute_kip", "params": request}
    assert brain.headers["Authorization"] == f"Bearer {TOKEN}"
    assert "Authorization" not in nexus.headers


@pytest.mark.parametrize("path", [BRAIN, NEXUS])
def test_a_failed_command_comes_back_as_its_response(server, path):
    response = send(server.url + path, recorded.load()["unknown type"]["request"])
    with pytest.raises(kip.KipError) as raised:
        kip.single_read_result(response)
    assert raised.value.code == "SchemaSymbolNotFound"
    assert raised.value.hint


@pytest.mark.parametrize(
    ("members", "place"),
    [
        ({"operations": [{"command": WRITES[0]}]}, "/operations/0/command"),
        ({"operations": [READ, {"command": WRITES[1]}]}, "/operations/1/command"),
        ({"operations": [{"command": f"LIST TYPES\n{WRITES[1]}"}]}, "line 2, column 1"),
        ({"operations": [{**READ, "ast": {}}]}, "/operations/0/ast"),
        ({"operations": [WRITES[0]]}, "expected an object"),
        ({"operations": [{}]}, "no `command`"),
        ({"operations": []}, "an operation"),
        ({"ingest": {"evidence": []}}, "/ingest"),
        ({"command": WRITES[0]}, "/command"),
        ({"kip": "1.0"}, "/kip"),
        ({"parameters": {"n": float("nan")}}, "/parameters/n"),
    ],
)
def test_only_reads_are_sent(server, members, place):
    for path in (BRAIN, NEXUS):
        with pytest.raises(kip.KipError, match=place):
            send(server.url + path, {"kip": "2.0", "operations": [READ], **members})
    assert not server.calls


@misbehaving
def test_a_bad_reply_is_a_clear_error_without_the_token(server, caplog, behaviour, words):
    server.behaviour = behaviour
    caplog.set_level(logging.DEBUG)
    with pytest.raises(kip.KipError) as raised:
        kip.single_read_result(send(server.url + BRAIN))
    assert words in str(raised.value)
    assert len(server.calls) == 1
    assert asyncio.run(kip.orphan_count(kip.KipClient(server.url + NEXUS, TOKEN))) is None
    assert words in caplog.records[-1].getMessage()
    shown = [*traceback.format_exception(raised.value), repr(raised.value), caplog.text]
    assert TOKEN[:6] not in "".join(shown)
    logging.getLogger("httpx2").info("another request")
    assert caplog.messages[-1] == "another request"


@pytest.mark.parametrize("behaviour", [Call.stall, Call.drip])
def test_the_timeout_covers_the_whole_reply(server, behaviour):
    server.behaviour = behaviour
    with pytest.raises(kip.KipError, match=r"no complete reply within 0\.3 s"):
        send(server.url + NEXUS, timeout=0.3)


def test_a_closed_port_is_a_clear_error():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(kip.KipError, match=r"could not read from 127\.0\.0\.1"):
            send(f"http://127.0.0.1:{unheard.getsockname()[1]}/kip", timeout=5)


def test_an_endless_reply_is_cut_off(server):
    def flood(call):
        call.raw(b"HTTP/1.1 200 OK\r\n\r\n")
        while True:
            call.raw(b" " * 2**20)

    server.behaviour = flood
    with pytest.raises(kip.KipError, match="over 64 MiB"):
        send(server.url + NEXUS)


def test_an_unusable_proxy_is_a_clear_error(server, monkeypatch):
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("http_proxy", server.url.replace("http", "gopher"))
    with pytest.raises(kip.KipError, match="proxy or certificate settings"):
        send(server.url + NEXUS)


@pytest.mark.parametrize(
    ("url", "token", "words"),
    [
        ("127.0.0.1/kip", None, "must start with http"),
        ("http://127.0.0.1:port/kip", None, "must start with http"),
        ("http://127.0.0.1:99999/kip", None, "port|must start"),
        ("http://127.0.0.1/v1/notes", None, "must end in"),
        (f"http://me:{TOKEN[:6]}@127.0.0.1/kip", None, "a user or a password"),
        ("http://127.0.0.1/kip", f"{TOKEN}\r\nOther: header", "must be ASCII"),
        ("http://127.0.0.1/kip", f"{TOKEN}é", "must be ASCII"),
    ],
)
def test_bad_settings_are_refused_at_once(url, token, words):
    with pytest.raises(kip.KipError, match=words) as raised:
        kip.KipClient(url, token)
    assert TOKEN[:6] not in str(raised.value)


def test_a_token_read_from_a_file_works_and_stays_hidden(server):
    client = kip.KipClient(server.url + NEXUS, f"{TOKEN}\r\n")
    assert asyncio.run(kip.orphan_count(client)) == recorded.CENSUS.orphans
    assert server.calls[0].headers["Authorization"] == f"Bearer {TOKEN}"
    assert TOKEN not in repr(client) + repr(vars(client))


def test_headers_go_with_every_request(server):
    server.behaviour = lambda call: call.reply(succeeded([]))
    send(server.url + BRAIN, headers={"Shard-Id": " 3"})
    (call,) = server.calls
    assert (call.headers["Shard-Id"], call.headers["Authorization"]) == ("3", f"Bearer {TOKEN}")


@pytest.mark.parametrize(
    ("headers", "words"),
    [
        ({"Shard Id": "s3cret"}, "one word"),
        ({"Shard-Id": "s3cret\r\nOther: header"}, "one line of ASCII"),
        ({"Shard-Id": 3}, "one line of ASCII"),
        ({"AUTHORIZATION": "s3cret"}, "set by the client"),
        ({"Content-Length": "0"}, "set by the client"),
    ],
)
def test_a_bad_header_is_refused_without_its_value(headers, words):
    with pytest.raises(kip.KipError, match=words) as raised:
        kip.KipClient("http://127.0.0.1/kip", headers=headers)
    assert "s3cret" not in str(raised.value)


@pytest.mark.parametrize("variable", ["http_proxy", "all_proxy"])
def test_no_token_goes_through_a_plain_http_proxy(server, monkeypatch, variable):
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv(variable, server.url)
    server.behaviour = lambda call: call.reply(succeeded([]))
    send(server.url + NEXUS)
    assert server.calls[0].path == NEXUS  # A proxy would have been given the whole URL.


def test_a_short_token_does_not_alter_results(server):
    server.behaviour = lambda call: call.reply(succeeded(["device"]))
    assert kip.single_read_result(send(server.url + NEXUS, token="dev")) == ["device"]


def test_requests_share_a_connection_inside_async_with(server):
    async def count():
        async with kip.KipClient(server.url + BRAIN) as client:
            return await kip.unconsolidated_count(client)

    assert asyncio.run(count()) == recorded.CENSUS.unconsolidated
    first, second = server.calls
    assert first.client_address == second.client_address


def test_only_the_client_needs_the_extra():
    script = """import sys
sys.modules["httpx2"] = None
from onrecord import kip
print(kip.classify_command("LIST TYPES").verb)
kip.KipClient("http://127.0.0.1/kip")"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.stdout.strip() == "LIST"
    assert "MissingExtraError: KipClient needs onrecord's `live` extra" in run.stderr
