"""Witnesses, and the private sources through which they are reached."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from os import PathLike
from types import NoneType
from typing import Any, Self, TypeAlias
from uuid import UUID

from onrecord._core import read_text
from onrecord._core import witness as core
from onrecord._errors import RecordError
from onrecord.witness._model import NO_EXTRA, Model, as_uuid


@dataclass(frozen=True, slots=True)
class _Source(Model):
    """A source never leaves the process: it is saved as `"redacted"` and unpickles as None.

    It goes whole, because one that lost only its endpoint would mean Anthropic's API.
    """

    _name = "Source"

    def to_json(self, pretty: bool = False) -> str:
        return '"redacted"'

    def __reduce_ex__(self, protocol: object) -> tuple[type[None], tuple[()]]:
        return NoneType, ()

    def __copy__(self) -> Self:
        return replace(self)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return type(self)(*(copy.deepcopy(getattr(self, f.name), memo) for f in fields(self)))


@dataclass(frozen=True, slots=True)
class AnthropicSource(_Source):
    """A model behind a Messages API.

    `prompt` is the request that its conversation starts from. No `endpoint` means Anthropic's own
    API. `api_key_env` names the environment variable that holds the endpoint's key.
    """

    prompt: Mapping[str, Any] = field(repr=False, hash=False)
    endpoint: str | None = field(default=None, repr=False)
    api_key_env: str | None = field(default=None, repr=False)


@dataclass(frozen=True, slots=True)
class AgoraSource(_Source):
    """An agent on Agora, reached by direct message."""

    agent: UUID

    _coercions = {"agent": as_uuid}


WitnessSource: TypeAlias = AnthropicSource | AgoraSource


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
