"""The core's registry of finding codes."""

from typing import NamedTuple

from onrecord import _core


class Rule(NamedTuple):
    """A kind of finding. Its meaning and remedy are in Markdown."""

    group: str
    code: str
    severity: str
    meaning: str
    remedy: str


RULES = {rule.code: rule for rule in map(Rule._make, _core.RULES)}


def rule_of(code: str) -> Rule:
    """The rule with this code, or a ValueError that suggests the nearest code."""
    if code in RULES:
        return RULES[code]
    from difflib import get_close_matches

    nearest = get_close_matches(str(code).lower(), RULES, 1)
    hint = f"did you mean {nearest[0]}?" if nearest else "`onrecord explain` lists the codes"
    raise ValueError(f"{code!r} is not the code of any finding; {hint}")
