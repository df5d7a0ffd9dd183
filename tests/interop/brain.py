"""Runs the published `anda_brain` server on loopback, with a scripted model behind it."""

import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import httpx2

from reference.stand_ins.server import PATIENCE, Reply, Server

RELEASE = "anda_brain@0.13.6"
SPACE = "pottery"
_ANONYMOUS = "2vxsx-fae"
_ROOT = Path(__file__).parent / "target" / "brain"


class ScriptedModel(Server):
    """Answers each request of the Messages API with the next content of `script`.

    An item may also be a function, which makes the content from the request.
    """

    def __init__(self):
        super().__init__()
        self.script = []

    def respond(self, request):
        if not self.script:
            return Reply({"type": "error", "error": {"message": "the script has ended"}}, 400)
        content = self.script.pop(0)
        content = content(request.json) if callable(content) else content
        stop = "tool_use" if content[-1]["type"] == "tool_use" else "end_turn"
        message = {"id": "m", "type": "message", "role": "assistant", "model": "scripted"}
        usage = {"input_tokens": 1, "output_tokens": 1}
        return Reply(message | {"content": content, "stop_reason": stop, "usage": usage})


def _installed():
    command = ["cargo", "install", RELEASE, "--locked", "--debug", "--features", "mcp,wiki"]
    subprocess.run([*command, "--root", _ROOT, "--target-dir", _ROOT / "build"], check=True)
    return _ROOT / "bin" / "anda_brain"


@contextmanager
def started(model, folder):
    """A client of a new Brain, which keeps one space in memory and asks for no credentials."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    settings = {
        "LISTEN_ADDR": address,
        "MODEL_API_BASE": model.url,
        "MODEL_API_KEY": "invented",
        "MODEL_NAME": "scripted",
        "MANAGERS": _ANONYMOUS,
    }
    server = subprocess.Popen([_installed()], env=settings, cwd=folder, stdout=subprocess.DEVNULL)
    try:
        with httpx2.Client(
            base_url=f"http://{address}", timeout=PATIENCE, trust_env=False
        ) as client:
            _wait_for(client, server)
            space = {"user": _ANONYMOUS, "space_id": SPACE, "tier": 1}
            client.post("/admin/create_space", json=space).raise_for_status()
            yield client
    finally:
        server.kill()
        server.wait()


def _wait_for(client, server):
    while server.poll() is None:
        try:
            return client.get("/info")
        except httpx2.ConnectError:
            time.sleep(0.05)
    raise RuntimeError("anda_brain did not start")
