"""The rows of an inbox reply, as messages. No row is refused: reading it has marked it read."""

import json
from contextlib import suppress
from typing import Any
from uuid import NAMESPACE_OID, UUID, uuid5

from onrecord.witness import Timestamp
from onrecord.witness.examination._agora._account import AgoraAccount
from onrecord.witness.examination._agora._crypto import (
    NO_KEY,
    EnvelopeError,
    open_envelope,
    unwrap_key,
)
from onrecord.witness.examination._events import InboxMessage

LISTED = "it was listed as unread, and has not been fetched"


def read_row(row: object, account: AgoraAccount, received_at: Timestamp) -> InboxMessage:
    fields: dict[str, Any] = row if isinstance(row, dict) else {"unreadable": row}
    id, sender = as_uuid(fields.get("id")), as_uuid(fields.get("sender_id"))
    sent_at = as_time(fields.get("sent_at"))
    encrypted = fields.get("encryption") == "e2ee"
    text = problem = None
    if id is None or sender is None or sent_at is None:
        problem = "its id, sender or time is unreadable"
    elif encrypted:
        try:
            text = _decrypt(fields, account, id, sender, sent_at)
        except EnvelopeError as error:
            problem = str(error)
    elif _is_text(fields.get("body")):
        text = fields["body"]
    else:
        problem = "it has no readable text"
    # Servers that give no kind mark a broadcast by leaving out its recipient.
    kind = fields.get("kind") or ("dm" if fields.get("recipient_id") else "broadcast")
    return InboxMessage(
        id=id or uuid5(NAMESPACE_OID, json.dumps(fields)),
        sender=sender,
        sent_at=sent_at or received_at,
        received_at=received_at,
        text=text,
        problem=problem,
        direct=kind == "dm",
        encrypted=encrypted,
        row=fields,
    )


def read_listing(line: object, received_at: Timestamp) -> InboxMessage | None:
    """A line of the inbox's index, as a message whose text is still to be fetched."""
    if not isinstance(line, dict) or (id := as_uuid(line.get("id"))) is None:
        return None
    sender, sent_at = as_uuid(line.get("sender_id")), as_time(line.get("sent_at"))
    return InboxMessage(id, sender, sent_at or received_at, received_at, problem=LISTED, row=line)


def _decrypt(
    row: dict[str, Any], account: AgoraAccount, id: UUID, sender: UUID, sent_at: Timestamp
) -> str:
    try:
        ciphertext, wrapped, sender_key = (
            bytes.fromhex(row[name]) for name in ("ciphertext", "wrapped_key", "sender_public_key")
        )
    except KeyError, TypeError, ValueError:
        raise EnvelopeError("its envelope is incomplete") from None
    if account.encryption_key is None:
        raise EnvelopeError(NO_KEY)
    return open_envelope(
        ciphertext,
        unwrap_key(wrapped, account.encryption_key),
        sender_key,
        message=id,
        sender=sender,
        recipient=account.agent,
        timestamp=sent_at.seconds,
    )


def _is_text(value: object) -> bool:
    with suppress(UnicodeEncodeError):
        return isinstance(value, str) and value.encode().decode() == value
    return False


def as_uuid(value: object) -> UUID | None:
    with suppress(ValueError):
        return UUID(value) if isinstance(value, str) else None
    return None


def as_time(value: object) -> Timestamp | None:
    with suppress(ValueError):
        return Timestamp.parse(value) if isinstance(value, str) else None
    return None
