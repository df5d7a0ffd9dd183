"""What all the models share."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import Any, ClassVar, NoReturn, Self
from uuid import UUID

from onrecord._core import encode_json
from onrecord._core import witness as core
from onrecord._errors import RecordError

# Turns what callers find handy, such as a list, into what a field holds.
type Coercion = Callable[[Any], Any]


class Redacted(str):
    """The marker `[redacted by AMD-YYYY-NNNN]`, which an amendment may leave in any field."""

    __slots__ = ()


class _Unreadable(str):
    __slots__ = ()


# What `show` gets in the place of a wrong value. It is told from recorded text by its identity.
UNREADABLE = _Unreadable("[unreadable]")


class _NoExtra(dict[str, Any]):
    """The empty `extra` that models share, and so no one may fill."""

    __slots__ = ()

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("a model is frozen: pass a new `extra` to dataclasses.replace")

    __setitem__ = __ior__ = setdefault = update = _refuse

    def __hash__(self) -> int:  # type: ignore[override]
        return 0

    def __reduce__(self) -> str:
        return "NO_EXTRA"


NO_EXTRA: Mapping[str, Any] = _NoExtra()


class Model:
    """A frozen dataclass with a JSON form."""

    __slots__ = ()
    # The name under which the core knows the class, and so its subclasses.
    _name: ClassVar[str]
    _coercions: ClassVar[Mapping[str, Coercion]] = {}

    def __init_subclass__(cls) -> None:
        if not hasattr(cls, "_name"):
            cls._name = cls.__name__

    def __post_init__(self) -> None:
        for name, coerce in self._coercions.items():
            object.__setattr__(self, name, _coerced(name, getattr(self, name), coerce))

    @classmethod
    def from_json(cls, data: str | bytes) -> Self:
        """Read the model's JSON, or raise a `RecordError` that says what is wrong and where."""
        model = core.load(cls._name, data)
        if isinstance(model, cls):
            return model
        if not issubclass(cls, type(model)):
            raise RecordError(f"the JSON is not that of {cls.__name__}")
        names = [field.name for field in model.__dataclass_fields__.values()]
        return cls(**{name: getattr(model, name) for name in names})

    def to_json(self, pretty: bool = False) -> str:
        """Write the model's JSON, or raise a `RecordError` if a field holds a wrong value."""
        return core.save(self._name, self, pretty)


def _coerced(step: str | int, value: object, coerce: Coercion) -> Any:
    """What a field or an item holds for `value`. `step` leads to it, for the path of an error."""
    try:
        return as_marker(value) or coerce(value)
    except RecordError as error:
        raise RecordError(error.cause, error.code, f"/{step}{error.path}") from None


def as_marker(value: object) -> Redacted | None:
    return Redacted(value) if isinstance(value, str) and core.is_marker(value) else None


def as_tuple(items: Any) -> tuple[Any, ...]:
    if isinstance(items, str | bytes | Mapping) or not hasattr(items, "__iter__"):
        raise RecordError(f"expected a sequence, found {type(items).__name__}")
    return tuple(items)


def as_uuid(value: Any) -> UUID:
    return value if isinstance(value, UUID) else core.parse_uuid(value)


def as_member(enum: type[StrEnum]) -> Coercion:
    def coerce(value: Any) -> StrEnum:
        try:
            return enum(value)
        except ValueError:
            raise RecordError(f"expected one of {', '.join(enum)}, found {value!r:.60}") from None

    return coerce


def as_model(model: type[Model]) -> Coercion:
    """Reads a dict as the model's JSON. Any other wrong value is refused when it is saved."""
    return lambda value: (
        model.from_json(encode_json(value)) if isinstance(value, Mapping) else value
    )


def as_models(model: type[Model]) -> Callable[[Any], tuple[Any, ...]]:
    return each(as_model(model))


def each(coerce: Coercion) -> Callable[[Any], tuple[Any, ...]]:
    return lambda items: tuple(_coerced(*item, coerce) for item in enumerate(as_tuple(items)))


def optional(coerce: Coercion) -> Coercion:
    return lambda value: None if value is None else coerce(value)
