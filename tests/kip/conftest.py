from tests.kip.stand_in import direct, server  # noqa: F401
