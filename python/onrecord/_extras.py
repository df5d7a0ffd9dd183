"""Imports that only an extra provides."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from onrecord._errors import MissingExtraError


@contextmanager
def extra(name: str, feature: str) -> Iterator[None]:
    """Turn a failed import in the block into an error that says how to get `feature`."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{feature} needs onrecord's `{name}` extra ({error.name} is not installed): "
            f'in a clone of onrecord, run pip install ".[{name}]"'
        ) from error


live_extra = partial(extra, "live")
