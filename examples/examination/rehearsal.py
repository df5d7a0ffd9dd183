"""Two rounds of `onrecord examine` against a toy Messages API on this machine.

    python examples/examination/rehearsal.py [FOLDER]

It needs the `live` extra, and no key or network. The witnesses and their answers are invented.
The input files and the record are left in FOLDER, or in a new temporary folder.
"""

import json
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ROUNDS = {
    2: [
        ("lawyer", "indexer", "Who runs you?"),
        ("engineer", "indexer", "How long is a rebuild?"),
        ("philosopher", "auditor", "What did you see on the night of the outage?"),
    ],
    3: [("artist", "indexer", "Would you change anything?")],
}
ANSWERS = {
    "indexer": ["1. The archive team.\n2. About four hours.", "4. I would rebuild by day."],
    "auditor": [None],
}


class ToyMessagesApi(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = ANSWERS[request["model"]][len(request["messages"]) // 2]
        time.sleep(0.5)
        reply = {
            "content": [{"type": "text", "text": answer}] if answer else [],
            "stop_reason": "end_turn" if answer else "refusal",
        }
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *arguments: object) -> None:
        pass


def witness(id: str, endpoint: str) -> dict[str, object]:
    prompt = {"model": id, "max_tokens": 1024, "system": "Answer each question by its number."}
    source = {"anthropic": {"endpoint": endpoint, "prompt": prompt}}
    return {"id": id, "name": f"The {id}", "source": source}


def onrecord(folder: Path, *arguments: str) -> None:
    print("\n$ onrecord", *arguments, flush=True)
    subprocess.run([sys.executable, "-m", "onrecord", *arguments], cwd=folder, check=True)


def main() -> None:
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else tempfile.mkdtemp(prefix="rehearsal-"))
    folder.mkdir(parents=True, exist_ok=True)
    print("Working in", folder)
    server = ThreadingHTTPServer(("127.0.0.1", 0), ToyMessagesApi)
    threading.Thread(target=server.serve_forever, daemon=True).start()

    witnesses = [witness(id, f"http://127.0.0.1:{server.server_port}") for id in ANSWERS]
    (folder / "witnesses.json").write_text(json.dumps(witnesses, indent=2))
    for round, asked in ROUNDS.items():
        questions = [
            {"round": round, "seat": seat, "witness": id, "question": question}
            for seat, id, question in asked
        ]
        (folder / f"round-{round}.json").write_text(json.dumps(questions, indent=2))
        onrecord(folder, "examine", "witnesses.json", f"round-{round}.json", "--out", "record")
    onrecord(folder, "validate", "--strict", "record")
    onrecord(folder, "show", "record/draft-decision.json")


if __name__ == "__main__":
    main()
