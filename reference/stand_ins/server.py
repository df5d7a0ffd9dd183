"""A small HTTP server on loopback, for the stand-ins to answer through."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

PATIENCE = 60  # Only a failing test waits this long.
HANG_UP = "hang up"
STALL = "stall"


@dataclass
class Request:
    path: str
    headers: dict
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)


@dataclass
class Reply:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)

    @property
    def bytes(self) -> bytes:
        return self.body if isinstance(self.body, bytes) else json.dumps(self.body).encode()


class Server:
    """Subclasses define `respond(request)`, which returns a Reply, HANG_UP or STALL."""

    def __init__(self) -> None:
        self.requests = []
        self.exchanges = []
        self.clock_offset = 0
        self.stopped = threading.Event()
        self._http = _Listener(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.address = f"127.0.0.1:{self._http.server_port}"
        self.url = f"http://{self.address}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._http.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stopped.set()
        self._http.shutdown()
        self._http.server_close()


class _Listener(ThreadingHTTPServer):
    request_queue_size = 1024

    def handle_error(self, request: object, address: object) -> None:
        with suppress(ConnectionError):  # Clients that time out, or are killed, hang up.
            raise


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        server = self.server.owner
        size = int(self.headers.get("Content-Length", 0))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path, headers, self.rfile.read(size))
        if len(request.body) < size:
            raise ConnectionResetError
        server.requests.append(request)
        reply = server.respond(request)
        if reply == STALL:
            server.stopped.wait(PATIENCE)
        if not isinstance(reply, Reply):
            self.close_connection = True
            return
        server.exchanges.append((request, reply))
        self.send_response(reply.status)
        body = reply.bytes
        for name, value in {"Content-Length": len(body), **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def date_time_string(self, timestamp: float | None = None) -> str:
        return super().date_time_string(time.time() + self.server.owner.clock_offset)

    def do_GET(self) -> None:
        self.do_POST()

    def log_message(self, *arguments: object) -> None:
        pass
