"""A stand-in for the public API of a signed log."""

from urllib.parse import parse_qs, urlsplit

from reference.log import compact
from reference.stand_ins.server import Reply, Server

CHAIN = "chain"


class SignedLogServer(Server):
    """Serves `log`. `mishaps` has, by entry id or `CHAIN`, what to do with the next requests."""

    def __init__(self, log):
        super().__init__()
        self.log = log
        self.mishaps = {}
        self.asked = []
        self.url += "/agora"

    def respond(self, request):
        url = urlsplit(request.path)
        name = url.path.rpartition("/")[2]
        self.asked.append(name)
        if url.path == "/agora/api/governance/log/chain":
            body = self.log.links
        elif url.path == f"/agora/api/content/{name}" and name in self.log.stored:
            body = self._entry(name, parse_qs(url.query))
        else:
            return Reply({"error": "not found"}, 404)
        mishaps = self.mishaps.get(name)
        return mishaps.pop(0)(compact(body)) if mishaps else Reply(compact(body))

    def _entry(self, entry_id, query):
        entry = self.log.download(entry_id)
        if query.get("version") != ["original"]:
            entry |= {"version": "latest", "data": self.log.latest(entry_id)}
        if query.get("attestation") != ["true"]:
            del entry["attestation"]
        if query.get("detail") != ["full_with_attachments"]:
            del entry["data"]
        return entry
