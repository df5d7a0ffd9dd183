"""Times, to the nanosecond."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from onrecord._core import witness as core
from onrecord._errors import RecordError
from onrecord.witness._model import Model

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True, slots=True, order=True, repr=False)
class Timestamp(Model):
    """An instant in Unix time. Records hold nanoseconds, which a `datetime` would lose."""

    seconds: int
    nanoseconds: int = 0

    def __post_init__(self) -> None:
        core.format_time(self)  # Refuses what is no time.

    @staticmethod
    def parse(text: str) -> Timestamp:
        """Read RFC 3339 with any offset."""
        return core.parse_time(text)

    @staticmethod
    def from_datetime(time: datetime) -> Timestamp:
        """Convert a `datetime` that knows its time zone."""
        if time.utcoffset() is None:
            raise RecordError("the datetime has no time zone")
        seconds, rest = divmod(time - _EPOCH, timedelta(seconds=1))
        return Timestamp(seconds, rest.microseconds * 1000)

    def to_datetime(self) -> datetime:
        """The instant in UTC, rounded down to a microsecond."""
        return _EPOCH + timedelta(seconds=self.seconds, microseconds=self.nanoseconds // 1000)

    def __str__(self) -> str:
        return core.format_time(self)

    def __repr__(self) -> str:
        return f"Timestamp.parse('{self}')"


def as_timestamp(value: Any) -> Timestamp:
    if isinstance(value, Timestamp):
        return value
    return Timestamp.from_datetime(value) if isinstance(value, datetime) else Timestamp.parse(value)
