"""What the commands that read a live memory share."""

import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import click

from onrecord._terminal import inert

if TYPE_CHECKING:
    from onrecord.kip import KipClient

_TOKEN_VARIABLE = "KIP_TOKEN"

URL_HELP = (
    "URL is the whole POST address: it ends in /v1/SPACE/execute_kip_readonly for Anda Brain, "
    f"or in /kip for a Nexus server. A token, if one is needed, comes from {_TOKEN_VARIABLE}."
)

format_option = click.option(
    "--format", "layout", type=click.Choice(["text", "json"]), default="text", show_default=True
)
timeout_option = click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=30,
    show_default=True,
    metavar="SECONDS",
    help="How long one request may take.",
)


def _parse_headers(_context: object, _option: object, lines: Iterable[str]) -> dict[str, str]:
    headers: dict[str, str] = {}
    for line in lines:
        name, colon, value = line.partition(":")
        if not colon:
            raise click.BadParameter("a header is written as 'NAME: VALUE'")
        if name.lower() in map(str.lower, headers):
            raise click.BadParameter(f"{inert(name)} is given twice")
        headers[name] = value
    return headers


header_option = click.option(
    "--header",
    "-H",
    "headers",
    multiple=True,
    metavar="'NAME: VALUE'",
    callback=_parse_headers,
    help="Add this header to every request, such as Anda Brain's Shard-Id. May be repeated.",
)


def connect(
    url: str, timeout: float, headers: dict[str, str]
) -> tuple[KipClient, Callable[[Any], Any]]:
    """A client, and a function that hides its token in any of the server's words to be printed."""
    from onrecord.kip import KipClient
    from onrecord.kip._token import Token

    secret = os.environ.get(_TOKEN_VARIABLE)
    return KipClient(url, secret, timeout=timeout, headers=headers), Token(secret).hide


def echo_pairs(pairs: Iterable[tuple[str, str]]) -> None:
    """Print labels and their values in two columns."""
    rows = [(inert(label), inert(value)) for label, value in pairs]
    width = min(max(len(label) for label, _ in rows), 60)
    for label, value in rows:
        click.echo(f"{label:{width}}  {value}".rstrip())
