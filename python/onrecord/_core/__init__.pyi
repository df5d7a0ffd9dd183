from . import kip as kip
from . import recall as recall

__all__ = ["VERSION", "kip", "recall"]

VERSION: str
