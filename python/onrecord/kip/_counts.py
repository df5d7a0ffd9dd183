"""Counts that are right or unknown."""

import logging
from collections.abc import Iterable, Mapping
from typing import Any, Protocol

from onrecord._core.kip import first_integer, single_read_result
from onrecord._errors import KipError
from onrecord.kip._envelopes import Envelope, read_request

_log = logging.getLogger("onrecord.kip")

ORPHAN_COUNT_KQL = (
    "FIND(COUNT(?c)) WHERE { ?c CONCEPT {} NOT { (?c, ?out, ?o) } NOT { (?s, ?in, ?c) } }"
)
UNCONSOLIDATED_COUNT_KQL = tuple(
    f"""FIND(COUNT(?x)) WHERE {{
  ?x CONCEPT {{type: "{concept_type}"}}
  NOT {{
    ?a ACTIVITY {{}}
    STRUCTURAL (?a, "inputs", ?x)
    STRUCTURAL (?a, "outputs", ?to)
    FILTER(?a.activity_class == "experience_formation"
        || ?a.activity_class == "semantic_consolidation"
        || ?a.activity_class == "procedural_consolidation")
  }}
}}"""
    for concept_type in ("Event", "Experience")
)


class AssessContext(Protocol):
    """Anything that can put a KIP request to a memory."""

    async def execute_kip_readonly(self, request: Mapping[str, Any], /) -> Envelope:
        """The response to `request`."""
        ...


async def total(
    ctx: AssessContext, commands: Iterable[str], parameters: Mapping[str, Any] | None = None
) -> int:
    """The sum of what `commands` count. Raises at the first that gives no count."""
    counted = 0
    for command in commands:
        response = await ctx.execute_kip_readonly(read_request(command, parameters))
        count = first_integer(single_read_result(response))
        if count is None:
            raise KipError("the result is not one whole number")
        counted += count
    return counted


def reason(error: Exception) -> str:
    """Why a figure is unknown. Another context's errors may have no message at all."""
    return str(error) if isinstance(error, KipError) else repr(error)


async def kip_count_sum(
    ctx: AssessContext, commands: Iterable[str], parameters: Mapping[str, Any] | None = None
) -> int | None:
    """The sum of what `commands` count, or None, with a logged warning, if any of them fails."""
    try:
        return await total(ctx, commands, parameters)
    except Exception as error:
        _log.warning("a KIP count is unknown: %r", reason(error))
        return None


async def kip_count(
    ctx: AssessContext, command: str, parameters: Mapping[str, Any] | None = None
) -> int | None:
    """What `command` counts, or None, with a logged warning, if anything fails."""
    return await kip_count_sum(ctx, [command], parameters)


async def orphan_count(ctx: AssessContext) -> int | None:
    """How many concepts stand in no proposition, or None. This scans the whole space."""
    return await kip_count(ctx, ORPHAN_COUNT_KQL)


async def unconsolidated_count(ctx: AssessContext) -> int | None:
    """How many Events and Experiences no consolidation has made anything of, or None."""
    return await kip_count_sum(ctx, UNCONSOLIDATED_COUNT_KQL)
