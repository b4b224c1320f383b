"""Times as people write them: 7.5, "2 h", "-30min", "day 3", "ZT4", "t0"."""

import re
from collections.abc import Sequence

import numpy as np

from .levels import is_control, words_of

_DAY = 86400
_SECONDS = {"s": 1, "min": 60, "h": 3600, "d": _DAY, "weeks": 7 * _DAY, "months": 30.4375 * _DAY}
_SECONDS |= {"years": 365.25 * _DAY, "": 1}
# "m" is minutes or months, by the company that it keeps.
_UNIT = (
    r"(?:(?P<s>s|secs?|seconds?)|(?P<m>m)|(?P<min>mins?|minutes?|')|(?P<h>h|hrs?|hours?|hp[fit])"
    r"|(?P<d>d|days?|dp[fit])|(?P<weeks>w|wks?|weeks?)|(?P<months>mos?|months?)|(?P<years>y|yrs?|years?))"
)
UNIT_AFTER = re.compile(rf"[ ._-]*{_UNIT}(?![a-z])")
UNIT_BEFORE = re.compile(
    r"(?<![a-z])(?:(?P<h>hour|zt)|(?P<d>day)|(?P<weeks>week|wk)|(?P<months>month)|time(?:.?point)?)[ ._-]*$"
)
_CELL = re.compile(r"([a-z _.]*?)(-|−|minus ?|\+)?(\d+(?:[.,]\d+)?)([a-z ._'-]*)")
_PARTING_DASH = re.compile(r"(?<=[A-Za-z])-(?=\d)")
_LETTER_UNITS = {"d": "d", "w": "weeks", "h": "h", "ct": "h", "t": "", "tp": ""}
_TIME_WORDS = {"time", "times", "timepoint", "timepoints", "tp", "zt"}
_BESIDE_TIME = {"point", "points", "in", "of", "post", "after", "since", "sampling", "harvest", "collection"}
_BESIDE_TIME |= {"treatment", "infection", "stimulation", "induction", "exposure", "culture", "incubation"}
_BESIDE_TIME |= {"differentiation", "pert", "ch", "ct", "circadian", "zeitgeber", "course", "sample", "visit"}


def unit_of_heading(heading: str) -> str:
    """The unit that a heading such as "OS_MONTHS" or "time (h)" names, or ""."""
    words = words_of(heading)
    units = [match.lastgroup for word in words if (match := UNIT_AFTER.fullmatch(word))]
    return next((unit for unit in reversed(units) if unit and unit != "m"), "h" if "zt" in words else "")


def is_time_heading(heading: str) -> bool:
    """Whether a heading names the time of sampling, as "minute" does and "days_to_birth" does not."""
    words = words_of(heading)
    timely = {word for word in words if word in _TIME_WORDS or UNIT_AFTER.fullmatch(word)}
    return any(len(word) > 1 and word != "sec" for word in timely) and set(words) <= timely | _BESIDE_TIME


def read_times(texts: Sequence[str], heading: str = "") -> tuple[np.ndarray, str, bool]:
    """The times in their commonest unit (NaN for other cells), that unit, and whether the cells say "time".

    A control among times, such as "baseline" or "untreated", is at time 0.

    Examples
    --------
    >>> read_times(["t0", "-2h", "30 min", "4h"])[0].tolist()
    [0.0, -2.0, 0.5, 4.0]
    """
    numbers, units, marked = np.full(len(texts), np.nan), [""] * len(texts), False
    wordings = set()
    # The dash of "day-1" is a minus, unless all the times have one.
    dash_parts_words = all(_PARTING_DASH.search(text) for text in texts if re.search(r"\d", text))
    for at, text in enumerate(texts):
        if not (
            match := _CELL.fullmatch((_PARTING_DASH.sub(" ", text) if dash_parts_words else text).lower())
        ):
            continue
        before, sign, number, after = match.groups()
        numbers[at] = float(number.replace(",", ".")) * (-1 if sign not in (None, "+") else 1)
        word = UNIT_AFTER.match(after) or UNIT_BEFORE.search(before)
        units[at] = (word.lastgroup or "") if word else _LETTER_UNITS.get(before.strip(" _"), "")
        marked |= word is not None
        if numbers[at]:
            rest = UNIT_AFTER.sub("", after, count=1) + UNIT_BEFORE.sub("", before)
            wordings.add(tuple(word for word in words_of(rest) if word not in _LETTER_UNITS))
    if len(wordings) > 1:  # E12 and P3, or "LPS 2h" and "IFN 2h", are not on one axis
        return np.full(len(texts), np.nan), "", False
    marked |= any(units) and are_spaced_like_times(numbers[~np.isnan(numbers)])
    if not np.isnan(numbers).all():
        numbers[np.isnan(numbers) & np.array([is_control(text) for text in texts])] = 0
    return *in_one_unit(numbers, units, unit_of_heading(heading)), marked


def in_one_unit(numbers: np.ndarray, units: Sequence[str], usual: str = "") -> tuple[np.ndarray, str]:
    """Times in the commonest of their units, which numbers without one are taken to have."""
    others = [_SECONDS[unit] for unit in {*units, usual} - {"m", ""}]
    m = "months" if others and (min(others) >= _DAY or max(others) > _DAY) else "min"
    units = [m if unit == "m" else unit for unit in units]
    unit = max(sorted(set(units) - {""}, key=_SECONDS.__getitem__), key=units.count, default=usual)
    return numbers * np.array([_SECONDS[own or usual or unit] for own in units]) / _SECONDS[unit], unit


def are_spaced_like_times(numbers: np.ndarray) -> bool:
    """Bare numbers are times if they start at 0 and do not just count, or are all multiples of 5."""
    times = np.unique(numbers)
    if len(times) < 2:
        return False
    return bool((np.diff(times) == 1).mean() <= 2 / 3 if times[0] == 0 else (times % 5 == 0).all())
