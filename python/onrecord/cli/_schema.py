"""`onrecord schema`."""

import json
from dataclasses import fields
from typing import Any

import click

from onrecord._core.witness import json_schema


@click.command()
@click.argument(
    "kind", metavar="KIND", type=click.Choice(["testimony", "decision", "witnesses", "questions"])
)
def schema(kind: str) -> None:
    """Print the JSON Schema of a kind of file.

    KIND is testimony or decision, or one of the two files that examine reads: witnesses or
    questions. A schema describes the shape of a file. It does not replace the checks of validate.
    """
    document = _questions_schema() if kind == "questions" else _model_schema(kind)
    definitions = document.pop("$defs")
    ordered = {"$schema": document["$schema"], "title": kind, **document, "$defs": definitions}
    click.echo(json.dumps(ordered, indent=2))


def _model_schema(kind: str) -> dict[str, Any]:
    document: dict[str, Any] = json.loads(json_schema(kind))
    return document


def _questions_schema() -> dict[str, Any]:
    """A questions file is an array of questions. Each line of JSON Lines is one question."""
    from onrecord.witness.examination import Question

    testimony = _model_schema("testimony")
    known = testimony["$defs"]
    # A seat may be written in any letter case.
    seats = "|".join(
        "".join(f"[{letter.upper()}{letter}]" for letter in seat) for seat in known["Seat"]["enum"]
    )
    values = {
        "round": known["AgoraExchange"]["properties"]["round"]["anyOf"][0],
        "seat": {"type": "string", "pattern": rf"^\s*({seats})\s*$"},
        "witness": known["WitnessId"],
        "question": {"type": "string", "pattern": r"\S", "not": known["Redacted"]},
    }
    keys = [field.name for field in fields(Question)]
    question = {
        "type": "object",
        "properties": {key: values[key] for key in keys},
        "required": keys,
        "additionalProperties": False,
    }
    one = {"$ref": "#/$defs/Question"}
    return {
        "$schema": testimony["$schema"],
        "anyOf": [{"type": "array", "items": one}, one],
        "$defs": {"Question": question},
    }
