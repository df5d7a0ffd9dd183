from collections.abc import Mapping
from typing import Any, Literal

from onrecord.kip import SearchObservation

__all__ = [
    "MAX_COMMAND_BYTES",
    "VERSION",
    "body",
    "check_path",
    "classify",
    "decoded",
    "first_integer",
    "next_cursor",
    "predicates",
    "probe",
    "question",
    "search_observation",
    "single_read_result",
]

type _Envelope = Mapping[str, Any] | str | bytes
type _Verb = Literal["FIND", "SEARCH", "LIST", "DESCRIBE"]
type _Columns = Literal["belief", "count", "aggregates", "values"]
type _Kind = Literal["search", "belief", "rows"]

MAX_COMMAND_BYTES: int
VERSION: str

def body(request: _Envelope, path: str) -> str: ...
def check_path(path: str) -> None: ...
def classify(command: str) -> tuple[_Verb, _Columns | None, bool, bool, bool]: ...
def decoded(response: _Envelope) -> Any: ...
def first_integer(value: object) -> int | None: ...
def next_cursor(response: _Envelope) -> Any: ...
def predicates(response: _Envelope) -> tuple[list[str], str | None]: ...
def probe(
    request: _Envelope, response: _Envelope
) -> tuple[_Kind, int, bool | None, bool | None, bool | None, str | None, str | None]: ...
def question(request: _Envelope) -> _Kind: ...
def search_observation(response: _Envelope) -> SearchObservation: ...
def single_read_result(response: _Envelope) -> Any: ...
