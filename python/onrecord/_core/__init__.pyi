from collections.abc import Sequence
from os import PathLike
from types import GenericAlias
from typing import Any, final

from onrecord._archive import Options
from onrecord._report import Finding, Report

from . import kip as kip
from . import log as log
from . import recall as recall
from . import table as table
from . import witness as witness

__all__ = [
    "RULES",
    "VERSION",
    "Listing",
    "Scan",
    "check",
    "decode_json",
    "encode_json",
    "extract",
    "kip",
    "log",
    "read_text",
    "recall",
    "table",
    "validate",
    "witness",
]

type _Path = str | PathLike[str]

VERSION: str
# The fields of each `Rule`.
RULES: list[tuple[str, str, str, str, str, bool, bool]]

@final
class Listing:
    def __new__(cls, paths: Sequence[_Path]) -> Listing: ...
    @staticmethod
    def share(files: Sequence[str], folder: _Path) -> Listing: ...
    def anchored(self) -> Listing: ...
    def without_files(self) -> Listing: ...
    @property
    def files(self) -> list[str]: ...
    @property
    def unread(self) -> list[tuple[str, str]]: ...
    @property
    def bytes(self) -> int | None: ...

@final
class Scan[Batch, Outcome]:
    def advance(self) -> tuple[Batch, int, bool]: ...
    def finish(self) -> Outcome: ...
    def close(self) -> None: ...
    @classmethod
    def __class_getitem__(cls, key: object) -> GenericAlias: ...

def read_text(path: _Path) -> str: ...
def decode_json(data: str | bytes) -> Any: ...
def encode_json(value: object, pretty: bool = False) -> str: ...
def check(
    data: str | bytes, tools: list[str] | None, messages: str | None
) -> tuple[list[Finding], list[str], bool]: ...

# On the way, it gives the findings as JSON if that is the format.
def validate(listing: Listing, chosen: Options, format: str) -> Scan[str, Report]: ...

# On the way, it gives the fields of each `Extracted`. Its outcome is the problems.
def extract(
    listing: Listing, chosen: Options, line: int | None, id: str | None = None
) -> Scan[list[tuple[Any, ...]], tuple[tuple[str, ...], bool]]: ...
