import warnings

import pytest

from onrecord.recall import UnreadOutputWarning


@pytest.fixture(autouse=True)
def _unread_outputs_fail():
    with warnings.catch_warnings():
        warnings.simplefilter("error", UnreadOutputWarning)
        yield
