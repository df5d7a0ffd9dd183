import socket

import pytest

from onrecord.witness.examination import _transport
from reference.stand_ins.agora import AgoraServer
from reference.stand_ins.messages import MessagesServer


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
    monkeypatch.setattr(_transport, "_FIRST_PAUSE", 0.001)


@pytest.fixture
def api():
    with MessagesServer() as server:
        yield server


@pytest.fixture
def agora():
    with AgoraServer() as server:
        yield server
