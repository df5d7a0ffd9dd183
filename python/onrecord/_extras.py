"""Imports that only the `live` extra provides."""

from collections.abc import Iterator
from contextlib import contextmanager

from onrecord._errors import MissingExtraError


@contextmanager
def live_extra(feature: str) -> Iterator[None]:
    """Turn a failed import in the block into an error that says how to get `feature`."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{feature} needs onrecord's `live` extra ({error.name} is not installed): "
            'in a clone of onrecord, run pip install ".[live]"'
        ) from error
