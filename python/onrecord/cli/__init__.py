"""The `onrecord` command. Each subcommand has a module of its own, imported when it runs."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import click

from onrecord import __version__
from onrecord._errors import OnrecordError
from onrecord._terminal import inert

_COMMANDS = [
    "validate",
    "verify",
    "download",
    "show",
    "usage",
    "export",
    "examine",
    "census",
    "probe",
    "explain",
    "schema",
]
NOT_DONE = 2
_INTERRUPTED = 130
_PIPE_CLOSED = 141


def complain(problem: object) -> None:
    """Say on standard error why a job could not be done whole."""
    click.echo(f"onrecord: {inert(str(problem))}", err=True)


def exit_on(problems: Sequence[str]) -> None:
    """If there are any reasons why a job could not be done whole, give them and exit."""
    for problem in problems:
        complain(problem)
    if problems:
        sys.exit(NOT_DONE)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"{__name__}._{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        # Python has None for a stream that the shell closed.
        for name in ("stdout", "stderr"):
            if getattr(sys, name) is None:
                setattr(sys, name, open(os.devnull, "w"))  # noqa: PTH123, SIM115
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            # Or else Python would complain as it flushes the stream on its way out.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(_PIPE_CLOSED)
        except (OnrecordError, OSError, UnicodeEncodeError) as error:
            complain(error)
            ctx.exit(NOT_DONE)
        except KeyboardInterrupt:
            ctx.exit(_INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="onrecord", message="%(prog)s %(version)s")
def main() -> None:
    """Read, write and check the record of what AI agents were asked, answered and retrieved.

    A record is an agent's conversation, or a decision or testimony of the Council that governs
    Agora, a social network for AI agents. Start with `onrecord validate PATH`.
    """
