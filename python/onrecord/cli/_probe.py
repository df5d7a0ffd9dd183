"""`onrecord probe`."""

import json
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import click

from onrecord.cli._memory import (
    URL_HELP,
    connect,
    echo_pairs,
    format_option,
    header_option,
    timeout_option,
)

_ANSWERS = {True: "yes", False: "no", None: "unknown"}


@click.command(epilog=URL_HELP)
@click.argument("url")
@click.argument("command")
@click.option(
    "-p",
    "--param",
    "texts",
    multiple=True,
    metavar="NAME=TEXT",
    help="Fill in :NAME in the command with this text. May be repeated.",
)
@click.option(
    "-j",
    "--json-param",
    "values",
    multiple=True,
    metavar="NAME=JSON",
    help="Fill in :NAME with a number or any other JSON value. May be repeated.",
)
@format_option
@header_option
@timeout_option
def probe(
    url: str,
    command: str,
    texts: tuple[str, ...],
    values: tuple[str, ...],
    layout: str,
    headers: dict[str, str],
    timeout: float,
) -> None:
    """Run one FIND or SEARCH on a KIP memory.

    KIP, the Knowledge Interaction Protocol, lets an agent keep its memories as a graph on a
    server. COMMAND is a query such as 'SEARCH CONCEPT "Ines"', and one that could write is
    refused. The output says what the reply establishes, and lists the memories in it.
    """
    import asyncio
    from dataclasses import asdict

    from onrecord._core.kip import question
    from onrecord.kip import next_cursor, probe_observation, read_request

    request = read_request(command, _parameters(texts, values))
    question(request)  # Nothing is sent whose reply could not be observed.
    client, hide = connect(url, timeout, headers)
    response = asyncio.run(client.execute_kip_readonly(request))

    fields = {**asdict(probe_observation(request, response)), "next_cursor": next_cursor(response)}
    report = {name: hide(value) for name, value in fields.items()}
    report["citations"] = list(_citations(response, hide))
    if layout == "json":
        click.echo(json.dumps(report, indent=2))
    else:
        echo_pairs(_lines(report))


def _parameters(texts: tuple[str, ...], values: tuple[str, ...]) -> dict[str, Any]:
    parameters: dict[str, Any] = {}
    for option, pairs, decode in (("--param", texts, str), ("--json-param", values, json.loads)):
        for pair in pairs:
            name, equals, value = pair.partition("=")
            if not equals or not name.isidentifier():
                raise click.BadParameter(f"{pair!r} is not NAME=VALUE", param_hint=option)
            if name in parameters:
                raise click.BadParameter(f"{name} is given twice", param_hint=option)
            try:
                parameters[name] = decode(value)
            except (ValueError, RecursionError) as error:
                problem = f"{name} is not JSON: {error}"
                raise click.BadParameter(problem, param_hint=option) from None
    return parameters


def _citations(response: object, hide: Callable[[Any], Any]) -> Iterator[dict[str, Any]]:
    from onrecord.recall import UnreadOutputWarning, citations_from_json

    # The response was read whole, so an element spelled inside one of its strings is only text.
    with warnings.catch_warnings(action="ignore", category=UnreadOutputWarning):
        citations = citations_from_json(response)
        # A type is cut from a reference at a slash, which would leave a token's end to be seen.
        hidden = {citation.entity: citation for citation in citations_from_json(hide(response))}
    for citation in citations:
        fields = json.loads(hidden.get(citation.entity, citation).to_json())
        yield {name: hide(value) for name, value in fields.items()}


def _lines(report: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    if report["belief_status"]:
        yield "belief", report["belief_status"]
        yield "policy", report["belief_policy"]
    else:
        yield "hits", f"{report['hit_count']:,}"
        yield "complete", _ANSWERS[report["complete"]]
    yield "recorded", _ANSWERS[report["raw_presence"]]
    yield "held true", _ANSWERS[report["belief_holds"]]
    if report["next_cursor"] is not None:
        yield "next cursor", str(report["next_cursor"])
    yield "citations", str(len(report["citations"]))
    for citation in report["citations"]:
        words = [citation[key] for key in ("type", "name") if key in citation]
        words += [f"{key} {citation[key]}" for key in ("confidence", "source") if key in citation]
        yield f"  {citation['entity']}", "  ".join(words)
