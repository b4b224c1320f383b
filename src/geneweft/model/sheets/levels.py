"""The order in which people would list the levels of a column: the control first, then as they count."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

# What an experimenter calls the samples that were left alone.
_UNTREATED = re.compile(
    r"(si|sh|sg|neg)?(controls?|contr[oô]l+[eo]|kontrolle|t[eé]moin|ctrls?|ctl|ctr|cntrl|cntl|cont?|nc|ntc?|scr|scrambled?)|si(gfp|luc)|sh(gfp|luc)"
    r"|un(treated|trt|tr|t|stim(ulated)?|infected|induced|exposed|stressed)|non(treated|targeting|infected)"
    r"|veh(icle)?|dmso|pbs|saline|etoh|mock|sham|placebo|chow|normoxia|empty|ev|vector"
)
_REFERENCE = re.compile(
    r"wt|wildtype|wild|parental|normal|healthy|hc|naive|resting|basal|baseline|pre|pretreatment|before"
    r"|ref|reference|none|no|non|not|without|minus|false|neg|negative|absent|benign|adjacent|primary|young"
)
_TREATED = re.compile(r"treated|treat|trt|stim(ulated)?|infected|ko|kd|knock(out|down)|oe")
_SIGNS = {"-": 0, "–": 0, "+": 1, "+/+": 0, "+/-": 1, "-/-": 2}
_GRADES = {"low": 0, "lo": 0, "early": 0, "mild": 0, "mid": 1, "medium": 1, "middle": 1, "moderate": 1}
_GRADES |= {"intermediate": 1, "high": 2, "hi": 2, "late": 2, "severe": 2}
_SIGN = re.compile(r"[+-]/[+-]$|^[+–-](?!\d)|[+–-]$")
_PREFIXES = {"p": 1e-12, "n": 1e-9, "u": 1e-6, "µ": 1e-6, "μ": 1e-6, "m": 1e-3, "": 1}
_DOSE = re.compile(r"(\d+(?:\.\d+)?)[ _]?([pnuµμm]?)(mol|m|g|l)(?![a-z])")
_PART = re.compile(r"((?:^-)?\d+(?:\.\d+)?)|([^\W\d_]+)")


def words_of(text: str) -> list[str]:
    """The words of a heading or a cell in small letters, as in ["scan", "date"] for "ScanDate_2"."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", text).lower())


def in_natural_order(levels: Iterable[str]) -> list[str]:
    """Controls first; then numbers and doses by size, low before high, and words by letter.

    Examples
    --------
    >>> in_natural_order(["dose 10", "dose 2", "vehicle"])
    ['vehicle', 'dose 2', 'dose 10']
    """
    return sorted(set(levels), key=lambda level: (-_likeness_to_control(level), _counting_key(level), level))


def has_control(levels: Iterable[str]) -> bool:
    """Whether some levels, but not all, are what the others would be compared with."""
    return len({_likeness_to_control(level) for level in levels}) > 1


def is_control(level: str) -> bool:
    return _likeness_to_control(level) > 0


def speak_of_treatment(levels: Iterable[str]) -> bool:
    """Whether the levels say that somebody did something to the samples."""
    found = [
        {w for w in words_of(level) if _UNTREATED.fullmatch(w) or _TREATED.fullmatch(w)} for level in levels
    ]
    return any(words != found[0] for words in found)


def are_serial(levels: Iterable[str]) -> bool:
    """Whether the levels only number things, as P1, P2 and P3 do, or A, B and C."""
    levels = list(levels)
    stems = {re.sub(r"[\d\W_]+|(?<![a-z])[a-z]$", "", level.lower()) for level in levels}
    return len(stems) == 1 and not any(_SIGN.search(level) for level in levels)


@lru_cache(4096)
def _likeness_to_control(level: str) -> int:
    return sum(2 * bool(_UNTREATED.fullmatch(w)) + bool(_REFERENCE.fullmatch(w)) for w in words_of(level))


def _counting_key(level: str) -> tuple[list[tuple[int, Any]], int]:
    parts: list[tuple[int, Any]] = [(2, 0)] if level.lower() == "adult" else []  # after every other stage
    unprefixed = _DOSE.sub(lambda dose: f"{float(dose[1]) * _PREFIXES[dose[2]]:.18f}{dose[3]}", level.lower())
    for number, word in _PART.findall(unprefixed):
        rank = float(number) if number else _GRADES.get(word)
        parts.append((1, word) if rank is None else (0, rank))
    sign = _SIGN.search(level)
    return parts, _SIGNS.get(sign[0], 1) if sign else 0
