"""The options of the commands that read archives."""

from collections.abc import Iterable

import click

from onrecord._terminal import inert

paths = click.argument("paths", metavar="PATH...", nargs=-1, required=True)
report_format = click.option(
    "--format",
    "output",
    type=click.Choice(["text", "json"]),
    default="text",
    help="text: the first findings and a summary. json: one object with every finding.",
)
strict = click.option("--strict", is_flag=True, help="Exit with 1 on warnings too.")
jobs = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(1, 256),
    metavar="N",
    help="Threads to use.  [default: one for each core]",
)
tools = click.option(
    "--tool",
    "tools",
    multiple=True,
    metavar="NAME",
    callback=lambda _context, _option, names: list(names) or None,
    help="In conversations, count only this tool's outputs as memory. May be repeated.",
)
messages = click.option(
    "--messages",
    metavar="POINTER",
    help="Where each record has its conversation, if under a key of its own, as in /run/chat.",
)


def warn_of_uncalled(names: Iterable[str]) -> None:
    """Say which values of --tool no call had, since they may be mistyped."""
    for name in names:
        click.echo(inert(f"warning: --tool {name}: no call has that name"), err=True)
