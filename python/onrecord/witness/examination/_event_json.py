"""Events as the JSON that a folder stores."""

import json
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints
from uuid import UUID

from onrecord.witness import Conversation, CouncilSeat, Timestamp, Unheard, Witness
from onrecord.witness.examination._events import Event

_EVENTS = {kind.__name__: kind for kind in get_args(Event)}

# Models are stored as their own JSON text, which keeps every token of a reply as it was.
_MODELS = (Conversation, Unheard, Witness)
_FROM_TEXT: dict[type, Callable[[str], object]] = {
    CouncilSeat: CouncilSeat,
    Timestamp: Timestamp.parse,
    UUID: UUID,
    **{model: model.from_json for model in _MODELS},
}
_field_types = cache(get_type_hints)


def dump_event(event: Event) -> str:
    return json.dumps({type(event).__name__: event}, default=_plain)


def load_event(text: str | bytes) -> Event:
    """The event in `text`. Raises ValueError when it holds none."""
    try:
        ((name, value),) = json.loads(text).items()
        event: Event = _typed(_EVENTS[name], value)
    except (AttributeError, KeyError, TypeError, RecursionError) as error:
        raise ValueError("not an event") from error
    return event


def _plain(value: Any) -> object:
    if isinstance(value, _MODELS):
        return value.to_json()
    if isinstance(value, Timestamp | UUID):
        return str(value)
    return {field.name: getattr(value, field.name) for field in fields(value)}


def _typed(kind: Any, value: Any) -> Any:
    origin = get_origin(kind)
    if origin is UnionType:
        return None if value is None else _typed(get_args(kind)[0], value)
    if origin is tuple:
        return tuple(_typed(get_args(kind)[0], item) for item in value)
    if kind in _FROM_TEXT:
        return _FROM_TEXT[kind](value)
    if isinstance(kind, type) and is_dataclass(kind):
        types = _field_types(kind)  # A field that an older format lacks takes its default.
        return kind(**{name: _typed(types[name], member) for name, member in value.items()})
    if type(value) is not (origin or kind):
        raise TypeError(kind)
    return value
