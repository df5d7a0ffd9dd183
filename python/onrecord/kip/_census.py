"""The size and upkeep of a memory."""

import asyncio
from collections.abc import Awaitable, Iterable, Mapping
from dataclasses import dataclass

from onrecord._core import kip as core
from onrecord._errors import KipError
from onrecord.kip._counts import (
    ORPHAN_COUNT_KQL,
    UNCONSOLIDATED_COUNT_KQL,
    AssessContext,
    reason,
    total,
)
from onrecord.kip._envelopes import read_request

_CONCEPTS = "FIND(COUNT(?c)) WHERE { ?c CONCEPT {} }"
_PROPOSITIONS = "FIND(COUNT(?l)) WHERE { ?l (?s, ?p, ?o) }"
_LINKS = "FIND(COUNT(?l)) WHERE { ?l (?s, :predicate, ?o) }"
_PREDICATES = "LIST PREDICATES LIMIT 100"
_MAX_PAGES = 100
_READS_AT_ONCE = 5


@dataclass(frozen=True, slots=True)
class Census:
    """A memory's figures, each read on its own. One that could not be had is None."""

    concepts: int | None
    propositions: int | None
    unconsolidated: int | None
    """Events and Experiences that no consolidation has made anything of."""
    orphans: int | None
    """Concepts that stand in no proposition. Also None when they were not asked for."""
    links: Mapping[str, int | None] | None
    """Propositions by their predicate's full reference. None if predicates could not be listed."""
    unknown: Mapping[str, str]
    """Why each missing figure is missing, by its field's name or its predicate's reference."""


async def take_census(ctx: AssessContext, *, orphans: bool = False) -> Census:
    """Count what a memory holds. The orphan count scans the whole space, so it is optional."""
    unknown: dict[str, str] = {}
    turns = asyncio.Semaphore(_READS_AT_ONCE)

    async def attempt[T](figure: str, reading: Awaitable[T]) -> T | None:
        try:
            return await reading
        except Exception as error:
            unknown[figure] = reason(error)
            return None

    async def count(figure: str, commands: Iterable[str], **parameters: str) -> int | None:
        async with turns:
            return await attempt(figure, total(ctx, commands, parameters))

    async def links() -> dict[str, int | None] | None:
        references = await attempt("links", _predicates(ctx))
        if references is None:
            return None
        counts = await asyncio.gather(*(count(ref, [_LINKS], predicate=ref) for ref in references))
        return dict(zip(references, counts, strict=True))

    async def orphaned() -> int | None:
        return await count("orphans", [ORPHAN_COUNT_KQL]) if orphans else None

    figures = await asyncio.gather(
        count("concepts", [_CONCEPTS]),
        count("propositions", [_PROPOSITIONS]),
        count("unconsolidated", UNCONSOLIDATED_COUNT_KQL),
        orphaned(),
        links(),
    )
    return Census(*figures, unknown=dict(sorted(unknown.items())))


async def _predicates(ctx: AssessContext) -> list[str]:
    found: set[str] = set()
    request = read_request(_PREDICATES)
    for _ in range(_MAX_PAGES):
        references, cursor = core.predicates(await ctx.execute_kip_readonly(request))
        found.update(references)
        if cursor is None:
            return sorted(found)
        request = read_request(f"{_PREDICATES} CURSOR :cursor", {"cursor": cursor})
    raise KipError(f"the list of predicates has not ended after {_MAX_PAGES} pages")
