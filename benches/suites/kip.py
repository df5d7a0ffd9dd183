"""`onrecord.kip` against the same checks in plain Python, on one of the engine's real replies."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benches.harness import Call, Race, Row, Scene
from onrecord import kip

REPLIES = Path(__file__).parents[2] / "tests" / "data" / "kip" / "replies.jsonl"


def rows() -> Iterator[Row]:
    for patterns in (1, 4000):
        yield Row("kip.classify_command()", f"{patterns:,} patterns", partial(classify, patterns))
    yield Row("kip.single_read_result()", "a count", reading)
    yield Row("kip.first_integer()", "a count", counting)
    for hits in (10, 10_000):
        for form, as_text in (("dicts", False), ("JSON", True)):
            race = partial(searching, hits, as_text)
            yield Row("kip.search_observation()", f"{hits:,} hits, {form}", race)
    for name in ("accepted", "rows"):
        yield Row("kip.probe_observation()", f"reply: {name}", partial(probing, name))


def exchange(name: str) -> dict[str, Any]:
    exchanges = map(json.loads, REPLIES.read_bytes().splitlines())
    return next(found for found in exchanges if found["name"] == name)


def plain_entry(response: dict[str, Any]) -> dict[str, Any]:
    (entry,) = response["results"]
    if (
        response.get("error") is not None
        or entry.get("error") is not None
        or response["kip"] != "2.0"
        or not response["status"] == entry["status"] == "succeeded"
        or entry["result"] is None
    ):
        raise ValueError("the read failed")
    return entry


def plain_result(response: dict[str, Any]) -> Any:
    return plain_entry(response)["result"]


def plain_first_integer(value: Any) -> int | None:
    if isinstance(value, list):
        return plain_first_integer(value[0]) if len(value) == 1 else None
    if isinstance(value, dict) and value.get("error") is None:
        return plain_first_integer(value.get("result", value.get("count")))
    return value if type(value) is int and 0 <= value < 2**64 else None


def plain_search(response: dict[str, Any]) -> kip.SearchObservation:
    entry = plain_entry(response)
    result = entry["result"]
    exhaustive = result.get("exhaustive")
    if not isinstance(result["search_context"], dict) or not isinstance(exhaustive, bool | None):
        raise ValueError("not a search result")
    for hit in result["hits"]:
        if type(found := hit["id"]) is not str or found != hit["element"]["id"]:
            raise ValueError("a hit is not its element")
    if entry.get("next_cursor") is not None or response.get("next_cursor") is not None:
        exhaustive = False
    return kip.SearchObservation(tuple(result["hits"]), exhaustive)


def duel(ours: Callable[[Any], Any], plain: Callable[[Any], Any], value: Any) -> Race:
    return Race(Call(ours, value), {"Python": Call(plain, value)})


def classify(patterns: int, _scene: Scene) -> Race:
    pattern = '?p (?c, "lives_in", {type: "Place", name: :town}) // at home\n'
    command = f"FIND(?b) WHERE {{ {pattern * patterns} ?b BELIEF (?p) }}"
    return Race(Call(kip.classify_command, command), {}, size=len(command))


def reading(_scene: Scene) -> Race:
    return duel(kip.single_read_result, plain_result, exchange("count")["response"])


def counting(_scene: Scene) -> Race:
    return duel(kip.first_integer, plain_first_integer, plain_result(exchange("count")["response"]))


def searching(hits: int, as_text: bool, _scene: Scene) -> Race:
    response = exchange("search hit")["response"]
    plain_result(response)["hits"] *= hits
    text = json.dumps(response).encode()
    if not as_text:
        return duel(kip.search_observation, plain_search, json.loads(text))

    import orjson

    peers = {
        "json + Python": Call(lambda text: plain_search(json.loads(text)), text),
        "orjson + Python": Call(lambda text: plain_search(orjson.loads(text)), text),
    }
    return Race(Call(kip.search_observation, text), peers, size=len(text))


def probing(name: str, _scene: Scene) -> Race:
    asked = exchange(name)
    return Race(Call(kip.probe_observation, asked["request"], asked["response"]), {})
