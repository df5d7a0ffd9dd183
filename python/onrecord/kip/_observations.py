"""What a reply shows."""

from dataclasses import dataclass
from typing import Any, Literal

from onrecord._core import kip as core
from onrecord.kip._envelopes import Envelope


@dataclass(frozen=True, slots=True)
class SearchObservation:
    """One page of a SEARCH. A miss does not show that the memory lacks anything."""

    hits: tuple[dict[str, Any], ...]
    """The hits as the server gave them, each with its `id` and its `element`."""
    exhaustive: bool | None
    """Whether no hit is left to fetch. None if the server did not say."""


@dataclass(frozen=True, slots=True)
class ProbeObservation:
    """What one FIND or SEARCH shows. None always means that the reply does not settle it."""

    kind: Literal["search", "belief", "rows"]
    hit_count: int
    """Hits, rows, or the value of a lone COUNT. 1 for a belief."""
    complete: bool | None
    """Whether no page is left to fetch."""
    raw_presence: bool | None
    """Whether a matching record exists, true or not."""
    belief_holds: bool | None
    """True if the memory accepts the proposition, and False if it rejects it."""
    belief_status: str | None
    """`accepted`, `rejected`, `contested`, `uncertain` or `insufficient`."""
    belief_policy: str | None
    """The id of the policy that gave that status."""


def probe_observation(request: Envelope, response: Envelope) -> ProbeObservation:
    """Read `response` as the answer to the one command of `request`.

    Raises `KipError` if the command cannot be observed, or the response failed or does not fit it.
    """
    return ProbeObservation(*core.probe(request, response))
