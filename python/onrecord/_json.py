"""Support for free-form JSON that must be saved as it was read."""

from typing import Any, Self


class SpelledFloat(float):
    """A float that remembers how JSON spelled it, so that `1.50` is saved as `1.50`."""

    __slots__ = ("spelling",)
    spelling: str

    def __new__(cls, spelling: str) -> Self:
        number = super().__new__(cls, spelling)
        number.spelling = spelling
        return number

    def __reduce__(self) -> tuple[type[Self], tuple[str]]:
        return type(self), (self.spelling,)


class EarlierKey(str):
    """A key that its object has again later. It equals no plain key, so a dict holds both."""

    __slots__ = ("rank",)
    rank: int

    def __new__(cls, key: str, rank: int) -> Self:
        earlier = super().__new__(cls, key)
        earlier.rank = rank
        return earlier

    def __reduce__(self) -> tuple[type[Self], tuple[str, int]]:
        return type(self), (str(self), self.rank)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, EarlierKey) and self.__reduce__() == other.__reduce__()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.__reduce__())


def with_repeats(first: dict[str, Any], repeats: list[tuple[int, str, Any]]) -> dict[str, Any]:
    """All the members of an object in their order. A repeated key looks up its last value.

    Each of `repeats` comes after the number of distinct keys that stood before it.
    """
    members = [(rank + 1, key, value) for rank, (key, value) in enumerate(first.items())]
    members = sorted(members + repeats, key=lambda member: member[0])
    last = {key: index for index, (_, key, _) in enumerate(members)}
    return {
        key if last[key] == index else EarlierKey(key, index): value
        for index, (_, key, value) in enumerate(members)
    }
