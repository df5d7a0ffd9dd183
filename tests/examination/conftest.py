import functools
import json
import os
import socket
import time

import httpx2
import pytest

from onrecord import _http
from reference.stand_ins.agora import AgoraServer
from reference.stand_ins.messages import MessagesServer
from reference.stand_ins.witnesses import witnesses_json
from tests.examination.support import command


@pytest.fixture(autouse=True)
def _loopback_only(monkeypatch):
    """Fails a test before it looks up or connects to anything but this machine."""
    connect, resolve = socket.socket.connect, socket.getaddrinfo

    def check(host):
        if host not in ("127.0.0.1", b"127.0.0.1"):
            pytest.fail(f"a test tried to reach {host}")

    monkeypatch.setattr(socket.socket, "connect", lambda s, to: check(to[0]) or connect(s, to))
    monkeypatch.setattr(socket, "getaddrinfo", lambda h, *a, **k: check(h) or resolve(h, *a, **k))
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.setattr(_http, "_FIRST_PAUSE", 0.001)


_trust_store = functools.cache(httpx2.create_ssl_context)


@pytest.fixture(autouse=True)
def _without_slow_chores(monkeypatch):
    """The trust store is loaded once, and no test waits for the disk, since none cuts the power."""
    monkeypatch.setattr(httpx2, "create_ssl_context", _trust_store)
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


@pytest.fixture
def skip_ahead(monkeypatch):
    """Moves the time of day on, for the examination and the stand-ins alike."""
    real, skipped = time.time_ns, []
    monkeypatch.setattr(time, "time_ns", lambda: real() + int(sum(skipped) * 1e9))
    monkeypatch.setattr(time, "time", lambda: time.time_ns() / 1e9)
    return skipped.append


@pytest.fixture
def unplug(monkeypatch):
    """Makes the next requests to a path go to a port where nothing listens."""
    request, paths = _http.Client.request, []
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))

        def diverted(client, method, url, **options):
            if paths and url.endswith(paths[0]):
                url = f"http://127.0.0.1:{closed.getsockname()[1]}{paths.pop(0)}"
            return request(client, method, url, **options)

        monkeypatch.setattr(_http.Client, "request", diverted)
        yield lambda path, times=1: paths.extend([path] * times)


@pytest.fixture
def examine(tmp_path, monkeypatch):
    """Runs the command on `out`. A question is its round, its witness and perhaps its text."""
    monkeypatch.chdir(tmp_path)

    def run(witnesses, questions, *options, env=None, file="q.json"):
        entries = [
            {"round": round, "seat": "lawyer", "witness": witness, "question": [*text, "Why?"][0]}
            for round, witness, *text in questions
        ]
        (tmp_path / file).write_text(json.dumps(entries))
        text = witnesses if isinstance(witnesses, str) else witnesses_json(witnesses)
        (tmp_path / "w.json").write_text(text)
        return command("examine", "w.json", file, "--out", "out", *options, env=env)

    return run


@pytest.fixture
def api():
    with MessagesServer() as server:
        yield server


@pytest.fixture
def agora(request):
    with AgoraServer(**getattr(request, "param", {})) as server:
        yield server
