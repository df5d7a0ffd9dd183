"""A loopback server that replays the engine's replies, or misbehaves as a test tells it to."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.kip import recorded

BRAIN = "/v1/notes/execute_kip_readonly"
NEXUS = "/kip"
TOKEN = "s3cret/Token+0123456789"


class Call(BaseHTTPRequestHandler):
    """One request, which the server's `behaviour` answers."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        read = self.body.get("params", self.body)
        self.kip_command = read.get("operations", [read])[0]["command"]
        self.parameters = read.get("parameters", {})
        self.server.calls.append(self)
        with suppress(ConnectionError):
            self.server.behaviour(self)

    def reply(self, body, status=200, phrase=None, **headers):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status, phrase)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def raw(self, data):
        self.wfile.write(data)
        self.close_connection = True

    def replay(self):
        asked = [{"command": self.kip_command}], self.parameters
        for exchange in self.server.exchanges:
            if (exchange["request"]["operations"], exchange["request"]["parameters"]) == asked:
                response = exchange["response"]
                failing = self.path == NEXUS and response["status"] != "succeeded"
                return self.reply(response, 400 if failing else 200)
        return self.reply({"message": "no such reply was recorded"}, 404)

    def stall(self):
        self.server.closing.wait()
        self.close_connection = True

    def drip(self):
        self.raw(b"HTTP/1.1 200 OK\r\n\r\n")
        while not self.server.closing.wait(0.01):
            self.raw(b" ")

    def log_message(self, *_):
        pass


class StandIn(ThreadingHTTPServer):
    request_queue_size = 32

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Call)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.exchanges = recorded.load().values()
        self.behaviour = Call.replay
        self.calls = []
        self.closing = threading.Event()

    def handle_error(self, request, client_address):
        """A client that gives up resets its connection, which is no fault of the test's."""


@pytest.fixture(autouse=True)
def direct(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def server():
    with StandIn() as stand_in:
        threading.Thread(target=stand_in.serve_forever, args=(0.005,)).start()
        yield stand_in
        stand_in.closing.set()
        stand_in.shutdown()


_TWO_HUNDRED = b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n"
_ERROR = {"code": TOKEN, "message": f"{'x' * 390}{TOKEN}", "hint": TOKEN}
_FAILED = {"kip": "2.0", "status": "failed"}

# A way to go wrong, and words of the error that it must give. Most repeat the token.
MISBEHAVIOURS = {
    "refuses": (lambda c: c.reply({"message": f"bad {TOKEN}"}, 401), "HTTP 401: bad [token]"),
    "refuses, nested": (lambda c: c.reply({"error": {"message": "no"}}, 403), "HTTP 403: no"),
    "refuses, with both": (lambda c: c.reply({"error": None, "message": "no"}, 400), "400: no"),
    "is busy": (lambda c: c.reply(b"try later\n", 429), "HTTP 429: try later"),
    "is down": (lambda c: c.reply(b"", 503), "HTTP 503"),
    "echoes at the cut": (lambda c: c.reply(f"{'x' * 110}{TOKEN}".encode(), 500), "x[token]"),
    "echoes escaped": (
        lambda c: c.reply(json.dumps({"message": TOKEN}).replace("/", "\\/").encode(), 400),
        "HTTP 400: [token]",
    ),
    "echoes in its head": (lambda c: c.reply(b"", 500, TOKEN, Seen=TOKEN), "HTTP 500"),
    "echoes in its error": (lambda c: c.reply({**_FAILED, "error": _ERROR}), "[token]: xxx"),
    "echoes in an entry": (
        lambda c: c.reply({**_FAILED, "results": [{"error": _ERROR}]}, 400),
        "[token]: xxx",
    ),
    "echoes as its status": (lambda c: c.reply({**_FAILED, "status": TOKEN}), "did not succeed"),
    "echoes as a key": (lambda c: c.reply(f'{{"{TOKEN}": x}}'.encode()), "not JSON"),
    "redirects": (lambda c: c.reply(b"", 307, Location=NEXUS), "redirects are not followed"),
    "sends a page": (lambda c: c.reply(b"<html>0</html>"), "not JSON"),
    "sends nothing": (lambda c: c.reply(b""), "not JSON"),
    "sends binary": (lambda c: c.reply(b"\xff\xfe\x00"), "not JSON"),
    "sends deep JSON": (lambda c: c.reply(b"[" * 100_000), "levels deep"),
    "sends a bare zero": (lambda c: c.reply(0), "not a KIP response"),
    "sends other JSON": (lambda c: c.reply({"count": 0}), "not a KIP response"),
    "succeeds under 500": (lambda c: c.reply(recorded.succeeded([0]), 500), "HTTP 500"),
    "sends bad gzip": (lambda c: c.reply(b"0", **{"Content-Encoding": "gzip"}), "DecodingError"),
    "speaks no HTTP": (lambda c: c.raw(f"{TOKEN}\r\n\r\n".encode()), "could not read from"),
    "hangs up": (lambda c: c.raw(b""), "could not read from"),
    "stops short": (lambda c: c.raw(_TWO_HUNDRED + b"\r\n[0]"), "could not read from"),
}
misbehaving = pytest.mark.parametrize(
    ("behaviour", "words"), MISBEHAVIOURS.values(), ids=MISBEHAVIOURS
)
