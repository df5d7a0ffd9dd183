"""The core's registry of finding codes, and which of them a user may leave out."""

from collections.abc import Iterable
from typing import NamedTuple

from onrecord import _core

type Codes = str | Iterable[str] | None


class Rule(NamedTuple):
    """A kind of finding. Its meaning and remedy are in Markdown."""

    group: str
    code: str
    severity: str
    meaning: str
    remedy: str
    can_be_ignored: bool
    leaves_unchecked: bool


RULES = {rule.code: rule for rule in map(Rule._make, _core.RULES)}


def rule_of(code: str) -> Rule:
    """The rule with this code, or a ValueError that suggests the nearest code."""
    if code in RULES:
        return RULES[code]
    from difflib import get_close_matches

    nearest = get_close_matches(str(code).lower(), RULES, 1)
    hint = f"did you mean {nearest[0]}?" if nearest else "`onrecord explain` lists the codes"
    raise ValueError(f"{code!r} is not the code of any finding; {hint}")


def suppressed_codes(ignore: Codes, select: Codes) -> tuple[str, ...]:
    """The codes to leave out.

    Raises ValueError for a code that is unknown or cannot be ignored, and for an empty selection.
    """
    if ignore is None and select is None:
        return ()
    ignored = _known(ignore or ())
    if refused := [code for code in ignored if not RULES[code].can_be_ignored]:
        why = "it means that something could not be read, or is not authentic"
        raise ValueError(f"{min(refused)} cannot be ignored: {why}")
    if select is not None:
        if not (selected := _known(select)):
            raise ValueError("select is empty: give at least one code, or None for all findings")
        optional = (it for it in RULES.values() if it.can_be_ignored and not it.leaves_unchecked)
        ignored |= {rule.code for rule in optional} - selected
    return tuple(sorted(ignored))


def _known(codes: str | Iterable[str]) -> set[str]:
    return {rule_of(code).code for code in ([codes] if isinstance(codes, str) else codes)}
