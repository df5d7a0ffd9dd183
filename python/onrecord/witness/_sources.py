"""Witnesses, and the private sources through which they are reached."""

import copy
from collections.abc import Mapping
from dataclasses import InitVar, dataclass, field, replace
from os import PathLike
from types import NoneType
from typing import TYPE_CHECKING, Annotated, Any, Self
from uuid import UUID

from onrecord._core import read_text
from onrecord._core import witness as core
from onrecord._errors import RecordError
from onrecord.witness._model import NO_EXTRA, Model, as_uuid

# Serializers print every field of a dataclass. An `InitVar` is no field, though `replace` and
# `match` know it, so a source declares its values that way and gives them through properties.
if TYPE_CHECKING:
    type _Private[T] = Annotated[T, "private"]
else:
    _Private = InitVar


def _value(index: int) -> Any:
    return property(lambda source: source._values[index])


def _unlisted[T](source: type[T]) -> type[T]:
    """msgspec prints whatever attributes a dataclass lists, `InitVar`s too. So these are listed
    under keys that are no attributes, while `replace` goes by the name within each entry.
    """
    listed = vars(source)["__dataclass_fields__"]
    for name in list(listed):
        listed[f"_hidden_{name}"] = listed.pop(name)
    return source


class _Source(Model):
    """A source never leaves the process: it is saved as `"redacted"` and unpickles as None.

    It goes whole, because one that lost only its endpoint would mean Anthropic's API.
    """

    __slots__ = ("_values",)
    _name = "Source"
    _values: tuple[Any, ...]

    def to_json(self, pretty: bool = False) -> str:
        return '"redacted"'

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._values == other._values

    def __hash__(self) -> int:
        return hash(self._values[1:])

    def __reduce_ex__(self, protocol: object) -> tuple[type[None], tuple[()]]:
        return NoneType, ()

    def __copy__(self) -> Self:
        return type(self)(*self._values)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return type(self)(*copy.deepcopy(self._values, memo))


@_unlisted
@dataclass(frozen=True, init=False, eq=False)
class AnthropicSource(_Source):
    """A model behind a Messages API.

    `prompt` is the request that its conversation starts from. No `endpoint` means Anthropic's own
    API. `api_key_env` names the environment variable that holds the endpoint's key.
    """

    __slots__ = ()

    prompt: _Private[Mapping[str, Any]] = _value(0)  # noqa: RUF009
    endpoint: _Private[str | None] = _value(1)  # noqa: RUF009
    api_key_env: _Private[str | None] = _value(2)  # noqa: RUF009

    def __init__(
        self, prompt: Mapping[str, Any], endpoint: str | None = None, api_key_env: str | None = None
    ) -> None:
        object.__setattr__(self, "_values", (prompt, endpoint, api_key_env))


@_unlisted
@dataclass(frozen=True, init=False, eq=False)
class AgoraSource(_Source):
    """An agent on Agora, reached by direct message."""

    __slots__ = ()

    agent: _Private[UUID] = _value(0)  # noqa: RUF009

    def __init__(self, agent: UUID | str) -> None:
        object.__setattr__(self, "_values", (as_uuid(agent),))


# Not a `type` statement, which `isinstance` would refuse.
WitnessSource = AnthropicSource | AgoraSource


def _as_source(source: object) -> WitnessSource | None:
    # A dict or a URL in its place would be shown by `repr` and kept by pickle.
    if source is not None and not isinstance(source, WitnessSource):
        raise RecordError("expected an AnthropicSource, an AgoraSource or None")
    return source


@dataclass(frozen=True, slots=True)
class Witness(Model):
    """Someone the Council may question. `source` is read from JSON, and never written."""

    id: str
    name: str
    description: str = ""
    interest: str = ""
    source: WitnessSource | None = None
    extra: Mapping[str, Any] = field(default=NO_EXTRA, kw_only=True, repr=False, hash=False)

    _coercions = {"id": core.witness_id, "source": _as_source}

    def __post_init__(self) -> None:
        Model.__post_init__(self)
        if self.source is not None and self.extra:
            raise RecordError("a witness with a source may have no `extra`, which is public")

    def redacted(self) -> Self:
        """The witness without its source."""
        return self if self.source is None else replace(self, source=None)


def load_witnesses(path: str | PathLike[str]) -> tuple[Witness, ...]:
    """Read a file that holds a JSON array of witnesses, with their sources."""
    witnesses: tuple[Witness, ...] = core.load("Witnesses", read_text(path))
    return witnesses
