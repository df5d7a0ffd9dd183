"""Loading JSON as msgspec types, with a gap in the place of each value that is redacted or wrong.

msgspec stops at the first such value, so it serves for sound records and this for all others.
"""

import re
from dataclasses import dataclass, field
from enum import Enum
from functools import cache
from types import NoneType, SimpleNamespace, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from msgspec import Raw, Struct, ValidationError, convert, structs

is_marker = re.compile(r"\[redacted by AMD-[0-9]{4}-[0-9]{4,9}\]\Z").match


class Gap(Enum):
    REDACTED = 1
    WRONG = 2


def known(value: Any) -> Any:
    """The value, or None for a gap."""
    return None if type(value) is Gap else value


def items(values: Any) -> list[Any]:
    """The items of a list that may be absent or a gap."""
    return values if type(values) is list else []


@dataclass(slots=True)
class Loader:
    """Collects the paths of the values that are wrong, and of those that are redacted."""

    wrong: list[str] = field(default_factory=list)
    redacted: list[str] = field(default_factory=list)

    def load(self, value: Any, hint: Any, path: str = "") -> Any:
        if type(value) is str and is_marker(value):
            self.redacted.append(path)
            return Gap.REDACTED
        for option in _options(hint):
            if get_origin(option) is list:
                if type(value) is list:
                    (item,) = get_args(option)
                    return [self.load(v, item, f"{path}/{n}") for n, v in enumerate(value)]
            elif isinstance(option, type) and issubclass(option, Struct):
                if type(value) is dict:
                    return self.load_object(value, option, path)
            elif option is not NoneType or value is None:
                try:
                    return convert(value, option)
                except ValidationError:
                    pass
        self.wrong.append(path)
        return Gap.WRONG

    def load_object(self, value: dict[str, Any], model: type[Struct], path: str = "") -> Any:
        """An object with the model's fields, and its other members as `unknown`."""
        loaded = SimpleNamespace(unknown=dict(value))
        for member in _fields(model):
            if (key := member.encode_name) in value:
                held = self.load(loaded.unknown.pop(key), member.type, f"{path}/{key}")
            elif member.required:
                self.wrong.append(path)
                held = Gap.WRONG
            else:
                held = member.default
            setattr(loaded, member.name, held)
        if hasattr(model, "fault") and (within := model.fault(loaded)) is not None:
            self.wrong.append(path + within)
        return loaded


_fields = cache(structs.fields)


@cache
def _options(hint: Any) -> tuple[Any, ...]:
    if get_origin(hint) is Annotated and hint.__origin__ is Raw:
        return _options(hint.__metadata__[0])
    return get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
