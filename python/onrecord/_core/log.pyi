from os import PathLike
from typing import final

from onrecord._archive import Options
from onrecord._core import Listing, Scan
from onrecord._verification import LogReport

__all__ = ["Pin", "Trust", "verify"]

@final
class Trust:
    def __new__(cls, text: str) -> Trust: ...

@final
class Pin:
    def __new__(cls, text: str) -> Pin: ...

# On the way, it gives the findings as JSON if that is the format. Its outcome is the report, the
# rest of that JSON, and the text of the new pin if the run was clean.
def verify(
    listing: Listing,
    chosen: Options,
    format: str,
    trust: Trust | None,
    pin: tuple[str | PathLike[str], Pin] | None,
    streams: dict[str, str],
) -> Scan[str, tuple[LogReport, str, str | None]]: ...
