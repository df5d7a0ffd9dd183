"""Commands, and the request and response around them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from onrecord._core import kip as core

type Envelope = Mapping[str, Any] | str | bytes
"""A request or a response, decoded or as JSON text."""


@dataclass(frozen=True, slots=True)
class ReadCommand:
    """A command that only reads. All but `verb` describe a FIND."""

    verb: Literal["FIND", "SEARCH", "LIST", "DESCRIBE"]
    columns: Literal["belief", "count", "aggregates", "values"] | None = None
    """One whole belief, one COUNT, other aggregates alone, or anything else."""
    has_belief: bool = False
    """It has a BELIEF pattern, at any depth."""
    has_search: bool = False
    """It has a SEARCH pattern, at any depth."""
    continues: bool = False
    """It has a CURSOR."""


def classify_command(command: str) -> ReadCommand:
    """What `command` reads. Raises `KipError` unless it is one FIND, SEARCH, LIST or DESCRIBE."""
    return ReadCommand(*core.classify(command))


def read_request(command: str, parameters: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """The request for one read, where `parameters["name"]` stands for `:name`.

    Raises `KipError` if `command` is not a read.
    """
    core.classify(command)
    operations = [{"command": command}]
    return {"kip": core.VERSION, "operations": operations, "parameters": dict(parameters or {})}
