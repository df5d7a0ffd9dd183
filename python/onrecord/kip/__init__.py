"""Observe a KIP 2.0 memory, and never write to it.

Finding a record does not mean that the memory holds it true, and a count that failed is unknown,
never 0. Only `KipClient` needs the `live` extra.
"""

from onrecord._core.kip import (
    MAX_COMMAND_BYTES,
    first_integer,
    next_cursor,
    search_observation,
    single_read_result,
)
from onrecord._errors import KipError
from onrecord.kip._census import Census, take_census
from onrecord.kip._client import KipClient
from onrecord.kip._counts import (
    ORPHAN_COUNT_KQL,
    UNCONSOLIDATED_COUNT_KQL,
    AssessContext,
    kip_count,
    kip_count_sum,
    orphan_count,
    unconsolidated_count,
)
from onrecord.kip._envelopes import (
    ReadCommand,
    classify_command,
    read_request,
)
from onrecord.kip._observations import (
    ProbeObservation,
    SearchObservation,
    probe_observation,
)

__all__ = [
    "MAX_COMMAND_BYTES",
    "ORPHAN_COUNT_KQL",
    "UNCONSOLIDATED_COUNT_KQL",
    "AssessContext",
    "Census",
    "KipClient",
    "KipError",
    "ProbeObservation",
    "ReadCommand",
    "SearchObservation",
    "classify_command",
    "first_integer",
    "kip_count",
    "kip_count_sum",
    "next_cursor",
    "orphan_count",
    "probe_observation",
    "read_request",
    "search_observation",
    "single_read_result",
    "take_census",
    "unconsolidated_count",
]
