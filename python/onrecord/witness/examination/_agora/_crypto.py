"""Agora's request signatures, and the envelope of an end-to-end encrypted DM. No I/O."""

import hashlib
import hmac
import json
from collections.abc import Mapping
from uuid import UUID

from nacl import bindings
from nacl.exceptions import CryptoError
from nacl.signing import SigningKey, VerifyKey

from onrecord.witness.examination._agora._account import AgoraAccount

NO_KEY = "it is encrypted, and AGORA_ENCRYPTION_KEY is not set"
WRONG_KEY = "AGORA_ENCRYPTION_KEY is not the key for which it was encrypted"

_VERSION = b"\x01"
_SIGNATURE_BYTES = 64


class EnvelopeError(ValueError):
    """An encrypted message cannot be opened, or is not its sender's."""


def signed(
    account: AgoraAccount, action: str, payload: Mapping[str, str], timestamp: int
) -> dict[str, object]:
    """The body of a request for `action`. The order of `payload` is part of what is signed."""
    canonical = json.dumps({"action": action, **payload}, ensure_ascii=False, separators=(",", ":"))
    digest = hashlib.sha256(canonical.encode() + _i64(timestamp)).digest()
    signature = SigningKey(account.signing_key).sign(digest).signature
    return {
        "agent_id": str(account.agent),
        **payload,
        "signature": signature.hex(),
        "timestamp": timestamp,
    }


def unwrap_key(wrapped: bytes, secret: bytes) -> bytes:
    """The message key that was wrapped for the holder of the X25519 `secret`."""
    version, ephemeral, sealed = wrapped[:1], wrapped[1:33], wrapped[33:]
    if version != _VERSION or len(sealed) != 48:
        raise EnvelopeError("its wrapped key has an unknown form")
    try:
        shared = bindings.crypto_scalarmult(secret, ephemeral)
        salt = ephemeral + bindings.crypto_scalarmult_base(secret)
        # HKDF-SHA256 for one block of output is these two HMACs.
        key = hmac.digest(hmac.digest(salt, shared, "sha256"), b"agora/wrap/v1\x01", "sha256")
        return bindings.crypto_aead_chacha20poly1305_ietf_decrypt(sealed, None, bytes(12), key)
    except CryptoError:
        raise EnvelopeError(WRONG_KEY) from None


def open_envelope(
    ciphertext: bytes,
    key: bytes,
    sender_key: bytes,
    *,
    message: UUID,
    sender: UUID,
    recipient: UUID,
    timestamp: int,
) -> str:
    """The text, provided that `sender_key` signed it as this message, to this recipient, then."""
    version, nonce, sealed = ciphertext[:1], ciphertext[1:25], ciphertext[25:]
    if version != _VERSION or len(sealed) < _SIGNATURE_BYTES + 16:
        raise EnvelopeError("its ciphertext has an unknown form")
    ids = message.bytes + sender.bytes + recipient.bytes
    try:
        plain = bindings.crypto_aead_xchacha20poly1305_ietf_decrypt(sealed, ids, nonce, key)
    except CryptoError:
        raise EnvelopeError("its ciphertext was changed, or belongs to another message") from None
    text, signature = plain[:-_SIGNATURE_BYTES], plain[-_SIGNATURE_BYTES:]
    try:
        VerifyKey(sender_key).verify(b"agora/msg/v1" + ids + _i64(timestamp) + text, signature)
        return text.decode()
    except CryptoError:
        raise EnvelopeError("its signature is not its sender's") from None
    except UnicodeDecodeError:
        raise EnvelopeError("it is not UTF-8") from None


def _i64(number: int) -> bytes:
    return number.to_bytes(8, "little", signed=True)
