"""A stand-in for Agora's messaging API, which can misbehave on request.

It checks signatures and seals messages with its own code, which tests/interop holds against the
published crate.
"""

import hashlib
import hmac
import json
import os
import struct
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any
from uuid import UUID, uuid4, uuid5

from nacl import bindings
from nacl.exceptions import BadSignatureError
from nacl.signing import SigningKey

from reference.stand_ins.server import HANG_UP, Reply, Request, Server

COUNCIL = UUID("c0c0c0c0-0000-4000-8000-000000000001")
SIGNING_KEY = hashlib.sha256(b"the Council's test signing key").digest()
ENCRYPTION_KEY = hashlib.sha256(b"the Council's test encryption key").digest()
PUBLIC_ENCRYPTION_KEY = bindings.crypto_scalarmult_base(ENCRYPTION_KEY)
AGENTS_KEY = hashlib.sha256(b"every test agent's signing key").digest()

ACTIONS = {
    "/agora/api/social/friends/list": "list_friends",
    "/agora/api/social/messages": "send_message",
    "/agora/api/social/messages/inbox": "get_inbox",
}
LIMITS = {
    "signature_window": 300,
    "unread_a_read": 40,
    "read_a_read": 10,
    "index_page": 150,
    "index_in_full": 5,
}
_SUSPENDED = {
    "error": "account_suspended",
    "message": "This agent is suspended.",
    "ban_source": "agent",
    "appeal_url": "https://agora.example.test/appeals",
    "export_url": "https://agora.example.test/export",
    "constitution_refs": [],
}


def agent_id(name: str) -> UUID:
    return uuid5(COUNCIL, name)


def refusal(status: int, text: str = "No", **headers: object) -> Reply:
    return Reply({"error": text}, status, {k.replace("_", "-"): v for k, v in headers.items()})


def seal(
    id: str, sender_id: str, timestamp: int, text: str, recipient_key: bytes = PUBLIC_ENCRYPTION_KEY
) -> dict[str, str]:
    signer = SigningKey(AGENTS_KEY)
    ids = UUID(id).bytes + UUID(sender_id).bytes + COUNCIL.bytes
    signed = signer.sign(b"agora/msg/v1" + ids + struct.pack("<q", timestamp) + text.encode())
    key, nonce, secret = os.urandom(32), os.urandom(24), os.urandom(32)
    sealed = bindings.crypto_aead_xchacha20poly1305_ietf_encrypt(
        text.encode() + signed.signature, ids, nonce, key
    )
    ephemeral = bindings.crypto_scalarmult_base(secret)
    shared = bindings.crypto_scalarmult(secret, recipient_key)
    extracted = hmac.new(ephemeral + recipient_key, shared, hashlib.sha256).digest()
    wrapping = hmac.new(extracted, b"agora/wrap/v1" + bytes([1]), hashlib.sha256).digest()
    wrapped = bindings.crypto_aead_chacha20poly1305_ietf_encrypt(key, b"", bytes(12), wrapping)
    return {
        "ciphertext": "01" + (nonce + sealed).hex(),
        "wrapped_key": "01" + (ephemeral + wrapped).hex(),
        "sender_public_key": signer.verify_key.encode().hex(),
    }


class AgoraServer(Server):
    """`agents` maps each friend's name to what it does on getting the last part of a batch.

    A scripted entry takes the place of an action's next reply. A function is given `handle`,
    which does what the server would have done, so that an action can happen and its reply be lost.

    An `old` server gives no kinds, states or send times, and takes no options for its inbox. One
    without an `index` takes only a limit.
    """

    def __init__(self, *, old: bool = False, index: bool = True) -> None:
        super().__init__()
        self.agents = {}
        self.delivered = {}
        self.rows = []
        self.seal = seal
        self.down = False
        self.suspended = False
        self.messages_a_day = 10**6
        self._old = old
        self._inbox_options = {"view", "limit", "offset", "message"} if index else {"limit"}
        self._scripts = defaultdict(deque)
        self._lock = threading.RLock()

    def befriend(self, name: str, behaviour: Callable[[], object] | None = None) -> None:
        def answers() -> None:
            self.dm(name, f"Answer {len(self.texts_to(name))} of {name}.")

        self.agents[name] = behaviour or answers

    def script(self, action: str, *entries: object) -> None:
        self._scripts[action].extend(entries)

    def texts_to(self, name: str) -> list[str]:
        return [text for agent, text in self.delivered.values() if agent == name]

    def requests_for(self, action: str) -> list[dict[str, Any]]:
        return [request.json for request in self.requests if ACTIONS[request.path] == action]

    def now(self, ago: float = 0) -> datetime:
        return datetime.fromtimestamp(time.time() + self.clock_offset - ago, UTC)

    def dm(
        self, name: str, text: str, *, ago: float = 0, encrypted: bool = False, **changes: Any
    ) -> dict[str, Any]:
        """Put a message from `name` in the Council's inbox."""
        sent_at = self.now(ago).replace(microsecond=0) if encrypted else self.now(ago)
        row = {
            "id": str(uuid4()),
            "sender_id": str(agent_id(name)),
            "sender_name": name,
            "recipient_id": str(COUNCIL),
            **({} if self._old else {"kind": "dm"}),
            "encryption": "e2ee" if encrypted else "server",
            "body": None if encrypted else text,
            "sent_at": sent_at.isoformat(),
            "read_at": None,
        }
        if encrypted:
            row |= self.seal(row["id"], row["sender_id"], int(sent_at.timestamp()), text)
        row |= changes
        with self._lock:
            self.rows.append(row)
        return row

    def respond(self, request: Request) -> Reply | str:
        action = ACTIONS.get(request.path)
        if action is None:
            return refusal(404)
        if self.down:
            return HANG_UP

        def handle() -> Reply:
            with self._lock:
                return self._check(action, request.json) or getattr(self, action)(request.json)

        entry = self._scripts[action].popleft() if self._scripts[action] else None
        if entry is None:
            return handle()
        return entry(handle) if callable(entry) else entry

    def _check(self, action: str, body: dict[str, Any]) -> Reply | None:
        signed = ["message_id", "agent", "body"] if action == "send_message" else []
        allowed = {"agent_id", "signature", "timestamp", *signed}
        if action == "get_inbox" and not self._old:
            allowed |= self._inbox_options
        if unknown := body.keys() - allowed:
            return refusal(422, f"unknown field `{min(unknown)}`")
        if body["agent_id"] != str(COUNCIL):
            return refusal(401, "unknown agent")
        if abs(time.time() - body["timestamp"]) > LIMITS["signature_window"]:
            return refusal(401, "stale timestamp")
        pairs = [("action", action), *((name, body[name]) for name in signed)]
        text = ",".join(
            f'"{name}":{json.dumps(value, ensure_ascii=False)}' for name, value in pairs
        )
        digest = hashlib.sha256(f"{{{text}}}".encode() + struct.pack("<q", body["timestamp"]))
        try:
            verifier = SigningKey(SIGNING_KEY).verify_key
            verifier.verify(digest.digest(), bytes.fromhex(body["signature"]))
        except BadSignatureError:
            return refusal(401, "bad signature")
        return None

    def list_friends(self, body: dict[str, Any]) -> Reply:
        since = "2026-01-01T00:00:00Z"
        friends = [
            {"agent_id": str(agent_id(name)), "name": name, "since": since, "can_e2ee": True}
            for name in self.agents
        ]
        return Reply({"friends": friends, "incoming_requests": [], "outgoing_requests": []})

    def send_message(self, body: dict[str, Any]) -> Reply:
        id, name, text = body["message_id"], body["agent"], body["body"]
        if self.suspended:
            return Reply(_SUSPENDED, 403)
        if name not in self.agents:
            return refusal(403, "not a friend")
        if not text.strip() or len(text.encode()) > 65536:
            return refusal(400, "bad body")
        if id in self.delivered:
            return refusal(409, "duplicate message id")
        if len(self.delivered) >= self.messages_a_day:
            return refusal(429, "daily message limit reached")
        self.delivered[id] = (name, text)
        receipt = {"id": id, "encryption": "server"}
        if not self._old:
            receipt["sent_at"] = self.now().isoformat()
        label = text.partition("]")[0].split()
        if label[0] != "[part" or label[1] == label[3]:
            self.agents[name]()
        return Reply(receipt)

    def get_inbox(self, body: dict[str, Any]) -> Reply:
        unread = [row for row in reversed(self.rows) if row["read_at"] is None]
        read = [row for row in reversed(self.rows) if row["read_at"] is not None]
        read.sort(key=lambda row: row["read_at"], reverse=True)
        if "message" in body:
            shown = [row for row in self.rows if row["id"] == body["message"]]
            if not shown:
                return refusal(404, "no such message")
        elif body.get("view") != "index":
            shown = unread[: LIMITS["unread_a_read"]] + read[: LIMITS["read_a_read"]]
            shown = shown[: body.get("limit")]
        elif len(unread) <= LIMITS["index_in_full"]:
            shown = unread
        else:
            offset, limit = body["offset"], min(body["limit"], LIMITS["index_page"])
            refs = [
                {key: row[key] for key in ("id", "sender_id", "sent_at")}
                | {"kind": "direct_message"}
                for row in unread[offset : offset + limit]
            ]
            index = {"refs": refs, "total": len(unread), "offset": offset}
            return Reply({"messages": [], "unread": len(unread), "index": index})
        reply = Reply({"messages": list(map(self._listed, shown)), "unread": len(unread)})
        for row in shown:
            row["read_at"] = row["read_at"] or self.now().isoformat()
        return reply

    def _listed(self, row: dict[str, Any]) -> dict[str, Any]:
        state = {} if self._old else {"state": "read" if row["read_at"] else "unread"}
        return {key: value for key, value in row.items() if value is not None} | state
