"""Writes signed logs as the log's keeper would, with keys that are made from names.

It shares no code with the verifier, so each is a check on the other.
"""

import copy
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from pathlib import Path
from typing import Any

from nacl.signing import SigningKey

Json = dict[str, Any]

SERIES = {
    "amendment": "AMD",
    "key_rotation": "KEY",
    "steward_record": "REC",
    "obligation": "OBL",
    "data_set": "DATA",
    "test": "TEST",
    "anchor": "ANC",
}
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def compact(value: Any, sort_keys: bool = False) -> bytes:
    return json.dumps(
        value, sort_keys=sort_keys, separators=(",", ":"), ensure_ascii=False
    ).encode()


def content_hash(value: Any) -> str:
    return sha256(compact(value, sort_keys=True)).hexdigest()


class Key:
    """A signing key that anyone can make again from its name."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._secret = SigningKey(sha256(name.encode()).digest())
        self.public = bytes(self._secret.verify_key).hex()

    def sign(self, message: bytes) -> str:
        return self._secret.sign(message).signature.hex()

    def sign_at(self, hashed: bytes, seconds: int) -> str:
        return self.sign(sha256(hashed + seconds.to_bytes(8, "little", signed=True)).digest())


class Log:
    """A log that grows entry by entry. Each method that adds an entry returns its id."""

    def __init__(self, name: str = "invented", threshold: int = 1) -> None:
        self.genesis = self.key = Key(f"{name} genesis")
        self.roots = [Key(f"{name} root {number}") for number in (1, 2)]
        self.threshold = threshold
        self.now = datetime(2026, 11, 2, 15, 0, 0, 123456, tzinfo=UTC)
        self.pace = timedelta(hours=1)
        self.links: list[Json] = []
        self.stored: dict[str, Any] = {}
        self.patches: dict[str, list[Json]] = {}
        self.signers: list[Key] = []
        # Tests set this to have wrong amendments, rotations and certificates properly signed.
        self.before_signing: Callable[[Json], object] = lambda value: None
        self._by_id: dict[str, Json] = {}
        self._amended_by: defaultdict[str, list[str]] = defaultdict(list)
        self._counts: Counter[str] = Counter()

    @property
    def trust(self) -> Json:
        return {
            "genesis_key": self.genesis.public,
            "anchor": [self.genesis.public],
            "root_keys": [root.public for root in self.roots],
            "root_threshold": self.threshold,
        }

    def link(self, entry_id: str) -> Json:
        return self._by_id[entry_id]

    def head(self, position: int) -> Json:
        link = self.links[position - 1]
        entry_hash = link["attestation"]["entry_hash"]
        return {"chain_seq": position, "id": link["id"], "entry_hash": entry_hash}

    def next_id(self, entry_type: str = "council_decision") -> str:
        series = SERIES.get(entry_type, "GOV")
        years, number = divmod(self._counts[series], 9999)
        return f"{series}-{2026 + years}-{number + 1:04}"

    def add(
        self, content: Any, entry_type: str = "council_decision", entry_id: str = "", delay: int = 1
    ) -> str:
        """Signs `content`, `delay` seconds after it was created."""
        entry_id = entry_id or self.next_id(entry_type)
        self._counts[SERIES.get(entry_type, "GOV")] += 1
        self.now += self.pace
        hashes = {"prev_hash": self._prev_hash, "data_hash": content_hash(content)}
        created_at = (self.now - EPOCH) // timedelta(microseconds=1)
        named = {"id": entry_id, "entry_type": entry_type}
        envelope = {"agora_governance_log": 1, **named, "created_at": created_at, **hashes}
        entry_hash = sha256(compact(envelope))
        signed_at = self.now.replace(microsecond=0) + timedelta(seconds=delay)
        attestation = {
            "envelope_version": 1,
            "chain_seq": len(self.links) + 1,
            **hashes,
            "entry_hash": entry_hash.hexdigest(),
            "signature": self.key.sign_at(entry_hash.digest(), int(signed_at.timestamp())),
            "signed_at": _time(signed_at),
            "retroactive": delay > 60,
        }
        link = {**named, "created_at": _time(self.now), "attestation": attestation}
        if entry_type in ("amendment", "key_rotation"):
            link["data"] = copy.deepcopy(content)
        self.links.append(link)
        self.signers.append(self.key)
        self._by_id[entry_id], self.stored[entry_id] = link, content
        return entry_id

    def amend(self, target: str, kind: str, version: int = 2, **members: Any) -> str:
        texts = {"basis": "An invented article.", "note": f"{target} is {kind}."}
        if "rationale" in members:
            texts["rationale"] = members.pop("rationale")
        openings = {
            name: {"salt": sha256(f"{name} {self.now}".encode()).hexdigest(), "text": text}
            for name, text in texts.items()
        }
        commitments = {name: _commit(**opening) for name, opening in openings.items()}
        amendment = {
            "agora_governance_amendment": version,
            "target": target,
            "target_entry_hash": self.link(target)["attestation"]["entry_hash"],
            "kind": kind,
            **(texts if version == 1 else commitments),
            **copy.deepcopy(members),
        }
        self.before_signing(amendment)
        entry_id = self.add(amendment, "amendment")
        self._amended_by[target].append(entry_id)
        if version != 1:
            self.links[-1]["texts"] = openings
        return entry_id

    def latest(self, entry_id: str) -> Any:
        return patched(self.stored[entry_id], self.patches.get(entry_id, []))

    def revise(self, target: str, patch: list[Json], **members: Any) -> str:
        result = content_hash(patched(self.latest(target), patch))
        self.patches.setdefault(target, []).extend(patch)
        revision = {"patch": patch, "resulting_data_hash": result, **members}
        return self.amend(target, "revision", revision=revision)

    def redact(self, target: str, *fields: str) -> str:
        marker = f"[redacted by {self.next_id('amendment')}]"
        patch = [{"op": "replace", "path": field, "value": marker} for field in fields]
        patch.append({"op": "add", "path": "/_blind", "value": content_hash(marker)})
        stored = patched(self.stored[target], patch)
        redaction = {"fields": list(fields), "resulting_data_hash": content_hash(stored)}
        if target in self.patches:
            redaction["resulting_latest_hash"] = content_hash(patched(stored, self.patches[target]))
        self.stored[target] = stored
        return self.amend(target, "redaction", redaction=redaction)

    def rotate(self, new_key: Key | None = None, last_trusted: int | None = None) -> str:
        """A routine rotation or, given the position of the last trusted link, a compromise."""
        position = len(self.links) + 1
        new_key = new_key or Key(f"{self.genesis.public} {position}")
        reason = "compromise" if last_trusted else "routine"
        rotation: Json = {
            "agora_governance_key_rotation": 2,
            "reason": reason,
            "old_key": (self.signers[last_trusted - 1] if last_trusted else self.key).public,
            "new_key": new_key.public,
        }
        request = sha256(compact({**rotation, "prev_hash": self._prev_hash})).digest()
        seconds = int(self.now.timestamp())
        rotation |= {"proof": new_key.sign_at(request, seconds), "proof_signed_at": seconds}
        rotation["certificate"] = self._certify(
            new_key,
            purpose=reason,
            from_seq=position if last_trusted else position + 1,
            prev_hash=self._prev_hash,
            last_trusted=self.head(last_trusted) if last_trusted else None,
        )
        if not self._counts["KEY"]:
            rotation["outgoing_certificate"] = self._certify(
                self.genesis, purpose="genesis", from_seq=1, prev_hash=None, last_trusted=None
            )
        self.before_signing(rotation)
        self.key = new_key if last_trusted else self.key
        entry_id = self.add(rotation, "key_rotation")
        self.key = new_key
        return entry_id

    def download(self, entry_id: str) -> Json:
        """The reply to a request for the entry's original content, with its attestation."""
        link, data = self.link(entry_id), self.stored[entry_id]
        return {
            "type": "governance",
            "id": entry_id,
            "entry_type": link["entry_type"],
            "title": data.get("title", entry_id),
            "created_at": link["created_at"],
            "data": data,
            "amendments": [{"id": amendment} for amendment in self._amended_by[entry_id]],
            "version": "original",
            "attestation": link["attestation"],
        }

    def save(self, folder: Path, indent: int | None = None) -> Path:
        """Writes what `onrecord download` would save, and `trust.json`."""
        (folder / "entries").mkdir(parents=True, exist_ok=True)
        files = {f"entries/{entry_id}": self.download(entry_id) for entry_id in self.stored}
        for name, value in {"chain": self.links, "trust": self.trust, **files}.items():
            text = json.dumps(value, ensure_ascii=False, indent=indent).encode()
            (folder / f"{name}.json").write_bytes((text if indent else compact(value)) + b"\n")
        return folder

    @property
    def _prev_hash(self) -> str | None:
        return self.links[-1]["attestation"]["entry_hash"] if self.links else None

    def _certify(self, key: Key, **members: Any) -> Json:
        statement = {"agora_governance_key_cert": 1, "key": key.public, **members}
        self.before_signing(statement)
        message = b"agora-governance-root-v1\n" + compact(statement, sort_keys=True)
        roots = self.roots[: self.threshold]
        signatures = [{"root_key": root.public, "signature": root.sign(message)} for root in roots]
        return {"statement": statement, "signatures": signatures}


def _time(time: datetime) -> str:
    return time.isoformat().replace("+00:00", "Z")


def _commit(salt: str, text: str) -> Json:
    return {"commitment": sha256(bytes.fromhex(salt) + text.encode()).hexdigest()}


def patched(content: Any, patch: Iterable[Json]) -> Any:
    """A copy of `content` after a JSON Patch. It does not check that the patch is lawful."""
    root = {"": copy.deepcopy(content)}

    def find(pointer: str) -> tuple[Any, Any]:
        parent, key = {None: root}, None
        for step in pointer.split("/"):
            parent, key = parent[key], step.replace("~1", "/").replace("~0", "~")
            if isinstance(parent, list):
                key = len(parent) if key == "-" else int(key)
        return parent, key

    for step in patch:
        value = step.get("value")
        if step["op"] in ("copy", "move"):
            parent, key = find(step["from"])
            value = parent.pop(key) if step["op"] == "move" else parent[key]
        parent, key = find(step["path"])
        if step["op"] == "remove":
            del parent[key]
        elif step["op"] != "test":
            if isinstance(parent, list) and step["op"] != "replace":
                parent.insert(key, None)
            parent[key] = copy.deepcopy(value)
    return root[""]
