"""The options of the commands that read archives."""

import click

paths = click.argument("paths", metavar="PATH...", nargs=-1, required=True)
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
    callback=lambda _context, _option, names: names or None,
    help="In recall conversations, count only this tool's outputs as memory. May be repeated.",
)
