import asyncio
import logging
import traceback
from urllib.parse import quote

import httpx2
import pytest

from onrecord import ExaminationError
from onrecord.witness import Unheard
from onrecord.witness.examination import AgoraAccount, Examination, MessagesDriver
from reference.stand_ins.agora import ENCRYPTION_KEY, SIGNING_KEY, refusal
from reference.stand_ins.messages import MessagesServer, error, message
from reference.stand_ins.server import HANG_UP, Reply
from reference.stand_ins.witnesses import agent, council, council_env, model
from tests.examination.support import exchanges, hear, stays_queued, stored_bytes

KEY = "key-for-the-endpoint"
WITHHELD = Unheard("other", "the answer was withheld: it names an endpoint or a key")
AMBIENT = {
    "ANTHROPIC_API_KEY": "ambient-api-key",
    "ANTHROPIC_AUTH_TOKEN": "ambient-auth-token",
    "ANTHROPIC_CUSTOM_HEADERS": "X-Team: ambient-team\nx-api-key: ambient-2\n"
    "AUTHORIZATION: ambient-3\nUser-Agent: ambient-4\nanthropic-beta: ambient-5",
}


@pytest.fixture
def bystander(monkeypatch):
    """A server that the environment points to in every way, and that must hear nothing."""
    with MessagesServer() as server:
        for name in ("ANTHROPIC_BASE_URL", "HTTP_PROXY"):
            monkeypatch.setenv(name, server.url)
        yield server
    assert server.requests == []


def set_env(monkeypatch, variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


def mocked(requests, reply=None):
    """A driver that opens no connection."""

    def respond(request):
        requests.append(request)
        answer = reply or message("Mocked.")
        return httpx2.Response(answer.status, content=answer.bytes)

    return MessagesDriver(transport=httpx2.MockTransport(respond))


@pytest.mark.parametrize("variables", [AMBIENT, *({k: v} for k, v in AMBIENT.items())], ids=len)
def test_an_endpoint_gets_its_own_key_or_none(api, bystander, monkeypatch, variables):
    set_env(monkeypatch, {**variables, "OWN_KEY": f" {KEY}\n"})
    hear(Examination([model("a", api.url, "OWN_KEY"), model("b", api.url)]), 2, "a", "b")

    (keyed,), (keyless,) = api.requests_of("a"), api.requests_of("b")
    assert keyed.headers["authorization"] == f"Bearer {KEY}"
    assert keyless.headers.keys().isdisjoint({"authorization", "x-api-key"})
    assert keyless.headers["content-type"] == "application/json"
    assert "anthropic-version" in keyless.headers
    assert "ambient" not in repr(api.requests)


@pytest.mark.parametrize("variable", ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"])
def test_no_endpoint_means_anthropics_api_whatever_the_environment_says(
    bystander, monkeypatch, variable
):
    exam = Examination([model("a", None)], messages=mocked(requests := []))
    with pytest.raises(ExaminationError, match="ANTHROPIC_API_KEY is not set"):
        hear(exam, 2, "a")
    assert requests == []

    set_env(monkeypatch, {variable: KEY, "ANTHROPIC_CUSTOM_HEADERS": "X-Team: red"})
    assert hear(exam, 2) == ["Mocked."]
    assert [str(request.url) for request in requests] == ["https://api.anthropic.com/v1/messages"]
    assert requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert requests[0].headers["x-team"] == "red"


@pytest.mark.parametrize(
    ("variable", "cause"),
    [
        ("ANTHROPIC_API_KEY", "Anthropic's API only"),
        ("COPY", "Anthropic's API only"),
        ("AGORA_SIGNING_KEY", "goes nowhere"),
        ("BROKEN", "line break"),
        ("sk-pasted-by-mistake", "is not set"),
    ],
)
def test_a_key_that_must_not_be_sent_is_not(api, monkeypatch, variable, cause):
    keys = {"ANTHROPIC_API_KEY": KEY, "COPY": KEY, "AGORA_SIGNING_KEY": "ab", "BROKEN": "a\nb"}
    set_env(monkeypatch, keys)
    with pytest.raises(ExaminationError, match=cause) as raised:
        hear(Examination([model("a", api.url, variable)]), 2, "a")
    assert variable not in str(raised.value)
    assert api.requests == []


def test_redirects_are_not_followed_and_cookies_not_kept(api, bystander):
    moved = {"Location": f"{bystander.url}/v1/messages", "Set-Cookie": "session=1"}
    api.script("a", Reply(b"", 307, moved))
    api.script("b", Reply(b"", 503, {"Set-Cookie": "session=2"}))
    with pytest.raises(ExaminationError, match=r"^witness a: [^;]*HTTP 307[^;]*$"):
        hear(Examination([model("a", api.url), model("b", api.url)]), 2, "a", "b")
    assert len(api.requests) == 3
    assert not any("cookie" in request.headers for request in api.requests)


def test_plain_http_to_agora_passes_no_proxy(agora, bystander):
    agora.befriend("scout")
    exam = Examination([agent("scout")], agora=council(agora))
    assert hear(exam, 2, "scout") == ["Answer 1 of scout."]


def test_https_is_tunnelled_through_the_proxy_which_sees_no_key(monkeypatch):
    seen = []

    async def proxy(reader, writer):
        seen.append(await reader.readuntil(b"\r\n\r\n"))
        writer.close()

    async def sitting():
        async with await asyncio.start_server(proxy, "127.0.0.1", 0) as server:
            port = server.sockets[0].getsockname()[1]
            set_env(monkeypatch, {"HTTPS_PROXY": f"http://127.0.0.1:{port}", "OWN_KEY": KEY})
            witness = model("a", f"https://127.0.0.1:{port}", "OWN_KEY")
            exam = Examination([witness], messages=MessagesDriver(retries=0))
            exam.ask(2, "lawyer", "a", "Why?")
            await exam.hear(2)

    with pytest.raises(ExaminationError, match="cannot be reached"):
        asyncio.run(sitting())
    assert [(head.split()[0], KEY.encode() in head) for head in seen] == [(b"CONNECT", False)]


def test_an_unusable_proxy_is_the_operators_to_mend(api, agora, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"gopher://me:hunter2@{api.address}")
    for witness in (model("a", api.url), agent("a")):
        exam = Examination([witness], agora=council(agora))
        with pytest.raises(ExaminationError, match="proxy") as raised:
            hear(exam, 2, "a")
        assert "hunter2" not in "".join(traceback.format_exception(raised.value))
        assert exam.queued_rounds() == [2]


def test_secrets_reach_no_record_file_log_status_or_exception(
    api, agora, tmp_path, monkeypatch, caplog
):
    monkeypatch.setenv("OWN_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    url = f"{api.url}/secret-path"
    echo = f"{url}/v1/messages refused {KEY} at 127.0.0.1"
    details = {"category": KEY, "explanation": echo}
    scripts = {
        "plain": [],
        "retried": [HANG_UP, error(503, echo, x_echo=echo)],
        "failed": [error(400, echo)],
        "refused": [message([], "refusal", stop_details=details)],
        "stopped": [message("Well", echo)],
        "blabbed": [
            message([{"type": "thinking", "thinking": KEY}, {"type": "text", "text": "A"}])
        ],
        "boasted": [message(f"I am at {api.address}.")],
        "rejected": [error(401, echo)],
    }
    for id, script in scripts.items():
        api.script(id, *script)
    agora.befriend("scout")
    agora.script("get_inbox", Reply(agora.url.encode()))
    witnesses = [agent("scout"), *(model(id, url, "OWN_KEY") for id in scripts)]
    statuses = []

    with (
        Examination(witnesses, tmp_path, agora=council(agora)) as exam,
        pytest.raises(ExaminationError) as raised,
    ):
        hear(exam, 2, "scout", *scripts, progress=statuses.append)

    whys = {asked.witness: asked.why for asked in exam.decision().questions()}
    masked = "http://[private][private]/v1/messages refused [private] at [private]"
    assert whys["refused"].explanation == masked
    assert f"HTTP 400: {masked}" in str(raised.value)
    assert "withheld" in whys["blabbed"].detail
    assert raised.value.__context__ is None
    shown = "".join(traceback.format_exception(raised.value)) + repr((statuses, witnesses))
    everything = shown + caplog.text + stored_bytes(tmp_path).decode()
    for secret in ("127.0.0.1", "secret-path", KEY, SIGNING_KEY.hex(), ENCRYPTION_KEY.hex()):
        assert secret not in everything


def test_other_users_of_httpx_are_still_logged(api, caplog):
    caplog.set_level(logging.INFO)
    hear(Examination([model("a", api.url)]), 2, "a")
    httpx2.post(api.url, content=b"{}")
    assert caplog.text.count(api.address) == 1


@pytest.mark.parametrize(
    ("endpoint", "answer", "withheld"),
    [
        ("https://models.example.test", "Try eu.MODELS.example.test", True),
        ("https://bücher.example.test", "Try xn--bcher-kva.example.test", True),
        ("http://localhost:8080", "It listens on localhost, or 127.0.0.1.", False),
        ("http://localhost:8080", "It listens on localhost:8080.", True),
        ("http://[::1]:8080", "It listens on [::1]:8080.", True),
        ("http://192.0.2.1", "Try 192.0.2.15, 2192.0.2.1 or 192.0.2.1.7.", False),
        ("http://192.0.2.1", "It is 192.0.2.1.", True),
        ("https://gpu.example.test", "Try my-gpu.example.test or gpu.example.testing", False),
        ("https://gpu.example.test", "在gpu.example.test上", True),
        ("https://gpu.example.test", "?to=https%3A%2F%2Fgpu%2Eexample%2Etest", True),
        ("http://llama", "I am a llama.", False),
        ("http://llama", "See http://llama/v1.", True),
    ],
)
def test_an_answer_is_withheld_only_if_it_gives_the_endpoint_away(endpoint, answer, withheld):
    exam = Examination([model("a", endpoint)], messages=mocked([], message(answer)))
    assert (hear(exam, 2, "a") != [answer]) == withheld


@pytest.mark.parametrize("key", ["anything", "Placeholder", "EMPTY", "sk-1"])
def test_an_ordinary_word_or_a_very_short_key_is_no_secret(api, monkeypatch, key):
    monkeypatch.setenv("OWN_KEY", key)
    api.script("a", message(answer := f"I did not see {key} unusual."))
    assert hear(Examination([model("a", api.url, "OWN_KEY")]), 2, "a") == [answer]


B_KEY = "b/key+0123456789"
OTHERS = [B_KEY, "qzxvbnmkpw", "b.example.test", SIGNING_KEY.hex(), ENCRYPTION_KEY.hex().upper()]


@pytest.fixture
def crowd(api, agora, tmp_path, monkeypatch):
    """An examination of `a` and `scout`, in which the secrets are those of others."""
    set_env(monkeypatch, {"B_KEY": B_KEY, "ANTHROPIC_API_KEY": OTHERS[1]})
    witnesses = [agent("scout"), model("a", api.url), model("b", "https://b.example.test", "B_KEY")]
    with Examination(witnesses, tmp_path, agora=council(agora)) as exam:
        yield exam
    assert not any(secret.encode() in stored_bytes(tmp_path) for secret in OTHERS)


def text_blocks(*texts):
    return [{"type": "text", "text": text} for text in texts]


@pytest.mark.parametrize("secret", OTHERS, ids=range(len(OTHERS)))
@pytest.mark.parametrize(
    "spell",
    [
        lambda secret: text_blocks(f"Use {secret}."),
        lambda secret: text_blocks(f"Use {secret[:5]}", f"{secret[5:]}."),
        lambda secret: text_blocks(f"Use {quote(secret[:-1], safe='')}%{ord(secret[-1]):x}."),
    ],
    ids=["plain", "split", "encoded"],
)
def test_an_answer_with_anothers_secret_is_kept_masked_in_private(
    crowd, api, tmp_path, secret, spell
):
    api.script("a", message(spell(secret)))
    assert hear(crowd, 2, "a") == [WITHHELD]
    assert '"reply": "Use [private]."' in (tmp_path / "private/unrecorded-replies.txt").read_text()


@pytest.mark.parametrize("secret", OTHERS, ids=range(len(OTHERS)))
def test_no_question_and_no_reason_holds_anothers_secret(crowd, api, secret):
    with pytest.raises(ExaminationError, match="names an endpoint or key"):
        crowd.ask(2, "lawyer", "a", f"Is {secret} yours?")
    api.script("a", message([], "refusal", stop_details={"explanation": secret}))
    assert hear(crowd, 2, "a") == [Unheard("api_refusal", explanation="[private]")]


@pytest.mark.parametrize(
    "said",
    [[f"Use {B_KEY}."], [f"[part 1 of 2]\n\nUse {B_KEY[:5]}", f"[part 2 of 2]\n\n{B_KEY[5:]}."]],
    ids=["one message", "parts"],
)
def test_a_dm_with_a_secret_is_withheld_and_the_next_does_not_take_its_place(crowd, agora, said):
    agora.befriend("scout", lambda: [agora.dm("scout", text) for text in [*said, "Bye.", B_KEY]])
    assert hear(crowd, 2, "scout") == [WITHHELD]
    assert [late.text for late in exchanges(crowd)[0].late] == ["Bye."]
    assert len(crowd.other_messages()) == len(said) + 1


def test_a_key_that_is_set_later_stops_a_question_and_is_found_on_the_record(examine, api):
    api.script("a", message(f"Use {B_KEY}."))
    witnesses = [model("a", api.url), model("b", api.url, "B_KEY")]
    examine(witnesses, [(2, "a"), (2, "b", f"Is {B_KEY} yours?")])

    env = {"B_KEY": B_KEY}
    held = examine(witnesses, [(2, "a"), (2, "b", f"Is {B_KEY} yours?")], env=env)
    assert "question 2 names an endpoint or a key" in held.stderr
    reworded = examine(witnesses, [(2, "a"), (2, "b")], env=env)
    assert (reworded.exit_code, "the testimony of a names" in reworded.stderr) == (2, True)
    assert examine(witnesses, [], env={"B_KEY": "a-new-key-0123"}).exit_code == 0


def test_agoras_errors_and_account_show_no_secret(agora, monkeypatch):
    agora.script("list_friends", refusal(400, f"{agora.url} is closed"))
    exam = Examination([agent("scout")], agora=council(agora))
    stays_queued(exam, "scout", r"HTTP 400: http://\[private\] is closed")

    set_env(monkeypatch, council_env(agora))
    account = AgoraAccount.from_env()
    assert repr(account) == f"AgoraAccount(agent={account.agent!r})"
    for name in council_env(agora):
        with monkeypatch.context() as patch:
            patch.setenv(name, "hunter2")
            with pytest.raises(ExaminationError, match=r"AGORA_|URL") as raised:
                AgoraAccount.from_env()
        assert "hunter2" not in str(raised.value)
