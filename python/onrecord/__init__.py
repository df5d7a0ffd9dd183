"""Read, write and check the record of what AI agents were asked, answered and retrieved."""

from onrecord._core import VERSION
from onrecord.errors import OnrecordError

__all__ = ["OnrecordError"]
__version__ = VERSION
