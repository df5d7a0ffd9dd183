"""As much of a chain as a download needs to know. Judging it is left to `verify`."""

import json
import re
from dataclasses import dataclass
from typing import Any

_ENTRY_ID = re.compile(r"[A-Z]{3,4}-[0-9]{4}-[0-9]{4}")
# A link's `texts` may lawfully be withheld later, and `retroactive` is not signed.
_FIXED_IN_LINK = ("id", "entry_type", "created_at", "data")
_FIXED_IN_ATTESTATION = (
    "envelope_version",
    "chain_seq",
    "prev_hash",
    "data_hash",
    "entry_hash",
    "signature",
    "signed_at",
)


def entry_id(value: object) -> str | None:
    """The id, if it is one. Nothing else from the server goes into a file's name or a URL."""
    return value if isinstance(value, str) and _ENTRY_ID.fullmatch(value) else None


def comparable(value: object) -> str:
    """A JSON value as text, because Python holds `true`, `1` and `1.0` to be equal."""
    return json.dumps(value, sort_keys=True)


@dataclass(frozen=True)
class Chain:
    """A chain's JSON as it was served, and its links in order."""

    served: bytes
    links: list[dict[str, Any]]

    @classmethod
    def parse(cls, served: bytes) -> Chain | None:
        """None if it is no chain, or an empty one."""
        try:
            links = sorted(json.loads(served), key=lambda link: +link["attestation"]["chain_seq"])
        except ValueError, TypeError, KeyError, RecursionError:
            return None
        return cls(served, links) if links else None

    def departure_from(self, earlier: Chain) -> str | None:
        """How this chain fails to extend an `earlier` one, if it does."""
        pairs = zip(earlier.links, self.links, strict=False)
        for position, (old, new) in enumerate(pairs, start=1):
            if _fixed(old) != _fixed(new):
                return f"it differs at link {position}"
        if len(self.links) < len(earlier.links):
            return f"it has {len(self.links)} links, and the saved one has {len(earlier.links)}"
        return None

    def has_texts_of(self, earlier: Chain) -> bool:
        """Whether the texts beside the links of an `earlier` chain are still as they were."""
        pairs = zip(earlier.links, self.links, strict=False)
        return all(old.get("texts") in (None, new.get("texts")) for old, new in pairs)

    def amended_since(self, earlier: Chain | None) -> set[str]:
        """The entries that the links after the end of an `earlier` chain amend."""
        new = self.links[len(earlier.links) if earlier else 0 :]
        amendments = [link.get("data") for link in new if link.get("entry_type") == "amendment"]
        targets = (entry_id(data.get("target")) for data in amendments if isinstance(data, dict))
        return {target for target in targets if target}


def _fixed(link: dict[str, Any]) -> str:
    attested = map(link["attestation"].get, _FIXED_IN_ATTESTATION)
    return comparable([*map(link.get, _FIXED_IN_LINK), *attested])
