"""Support for free-form JSON that must be saved as it was read."""

from typing import Self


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
