"""`onrecord census`."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import click

from onrecord._terminal import inert
from onrecord.cli._memory import (
    URL_HELP,
    connect,
    echo_pairs,
    format_option,
    header_option,
    timeout_option,
)

_SOME_UNKNOWN = 1


@click.command(epilog=URL_HELP)
@click.argument("url")
@click.option(
    "--orphans",
    is_flag=True,
    help="Also count the concepts that have no links. This scans the whole memory.",
)
@format_option
@header_option
@timeout_option
def census(url: str, orphans: bool, layout: str, headers: dict[str, str], timeout: float) -> None:
    """Count what a KIP memory holds.

    KIP, the Knowledge Interaction Protocol, lets an agent keep its memories as a graph on a
    server. This command only reads. A figure that could not be read is shown as unknown, never as
    0, and the exit status is then 1.
    """
    import asyncio

    from onrecord.kip import Census, take_census

    client, hide = connect(url, timeout, headers)

    async def read() -> Census:
        async with client:
            return await take_census(client, orphans=orphans)

    taken = asyncio.run(read())
    counts = {
        "concepts": taken.concepts,
        "propositions": taken.propositions,
        "unconsolidated": taken.unconsolidated,
        **({"orphans": taken.orphans} if orphans else {}),
    }
    links, unknown = hide(taken.links), hide(taken.unknown)
    if layout == "json":
        click.echo(json.dumps({**counts, "links": links, "unknown": unknown}, indent=2))
    else:
        echo_pairs([*((name, _figure(count)) for name, count in counts.items()), *_links(links)])
    _explain(unknown)
    if unknown:
        raise click.exceptions.Exit(_SOME_UNKNOWN)


def _figure(count: int | None) -> str:
    return "unknown" if count is None else f"{count:,}"


def _links(links: Mapping[str, Any] | None) -> Iterator[tuple[str, str]]:
    """The most used predicates first, each by its local name unless another shares that."""
    from onrecord.recall import local_symbol_name

    yield "links", "unknown" if links is None else "" if links else "none"
    if links:
        uses = Counter(map(local_symbol_name, links))
        for reference in sorted(links, key=lambda reference: -(links[reference] or 0)):
            name = local_symbol_name(reference)
            yield f"  {name if uses[name] == 1 else reference}", _figure(links[reference])


def _explain(unknown: Mapping[str, str]) -> None:
    figures_by_reason: dict[str, list[str]] = {}
    for figure, reason in unknown.items():
        figures_by_reason.setdefault(reason, []).append(figure)
    for reason, figures in figures_by_reason.items():
        click.echo(inert(f"onrecord: unknown ({', '.join(figures)}): {reason}"), err=True)
