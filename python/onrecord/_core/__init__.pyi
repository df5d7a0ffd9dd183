from collections.abc import Sequence
from os import PathLike
from types import GenericAlias
from typing import Any, Generic, TypeAlias, TypeVar, final

from onrecord._report import Finding

from . import kip as kip
from . import recall as recall
from . import witness as witness

__all__ = [
    "RULES",
    "VERSION",
    "Scan",
    "check",
    "decode_json",
    "encode_json",
    "extract",
    "kip",
    "list_files",
    "read_text",
    "recall",
    "stored_bytes",
    "validate",
    "witness",
]

_T = TypeVar("_T")
_Path: TypeAlias = str | PathLike[str]
_Tools: TypeAlias = Sequence[str] | None

VERSION: str
# Group, code, severity, summary, remedy.
RULES: list[tuple[str, str, str, str, str]]

@final
class Scan(Generic[_T]):
    def collect(self) -> _T | None: ...
    def bytes_read(self) -> int: ...
    def close(self) -> list[str]: ...
    @classmethod
    def __class_getitem__(cls, key: object) -> GenericAlias: ...

def list_files(paths: Sequence[_Path]) -> list[str]: ...
def stored_bytes(files: Sequence[str]) -> int | None: ...
def read_text(path: _Path) -> str: ...
def decode_json(data: str | bytes) -> Any: ...
def encode_json(value: object, pretty: bool = False) -> str: ...
def check(data: str | bytes, tools: _Tools) -> list[Finding]: ...

# Records, invalid, unchecked, skipped; counts by code; kept findings; all findings as JSON.
def validate(
    files: Sequence[str], jobs: int | None, tools: _Tools, keep: int, as_json: bool
) -> Scan[tuple[int, int, int, int, dict[str, int], list[Finding], str]]: ...

# File, line, kind, JSON, findings.
def extract(
    files: Sequence[str], line: int | None, tools: _Tools
) -> Scan[list[tuple[str, int, str, str, list[Finding]]]]: ...
