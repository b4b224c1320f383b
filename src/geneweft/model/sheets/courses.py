"""Time courses in the names of samples: alpha7, cdc15_10, "Elu 30" or WT_2h_rep1."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..design import TimeSeries
from .times import UNIT_AFTER, UNIT_BEFORE, are_spaced_like_times, in_one_unit

FEWEST_TIMES = 3
_MOST_NAMES = 2000  # more are a cohort's barcodes, which would take seconds to search
# A dash is a minus only where it does not part two words.
_NUMBER = re.compile(r"(?:(?<![^ _(])-|minus)?(?<!\d)\d{1,4}(?:\.\d{1,4})?(?!\d)")
# R writes "cdc15 10" as cdc15.10, which is no decimal.
_AFTER_NUMBERED_WORD = re.compile(r"[a-z][1-9]\d*\.(\d{1,4})(?!\d)")
_OTHER_UNIT = re.compile(r"([ ._]?([pnuµμm][mg]|gy|deg)|c)(?![a-z])|%")
_T = re.compile(r"(?<![a-z])t$")


class _Point(NamedTuple):
    column: int
    time: float
    unit: str
    text: str


def courses_in_names(names: Sequence[str]) -> list[TimeSeries]:
    """The courses in the order of their first samples, if at least half of the samples are in one.

    Numbers that merely count samples are not taken for times.
    """
    courses = []
    for title, points in _courses(names).items():
        columns, numbers, units, _ = zip(*points, strict=True)
        courses.append(TimeSeries.of(title[1], np.array(columns), *in_one_unit(np.array(numbers), units)))
    return sorted(courses, key=lambda one: one.columns.min())


def times_in_names(names: Sequence[str]) -> dict[int, tuple[str, str]]:
    """For the position of each name that is in a course: the words for its time, and the rest of it."""
    courses = _courses(names)
    return {point.column: (point.text, title) for (_, title), points in courses.items() for point in points}


def _courses(names: Sequence[str]) -> dict[tuple[bool, str], list[_Point]]:
    if len(names) > _MOST_NAMES:
        return {}
    # Every number of a name is tried as the time. Names that agree in all else form a candidate course.
    candidates: dict[tuple[bool, str], list[_Point]] = defaultdict(list)
    titles: dict[tuple[bool, str], str] = {}
    for column, name in enumerate(names):
        for is_marked, rest, time, unit, text in _readings(name):
            key = (is_marked, rest.lower())
            candidates[key].append(_Point(column, time, unit, text))
            titles[key] = min(rest, titles.get(key, rest))
    for (is_marked, rest), points in candidates.items():
        if is_marked:  # 0 needs no unit
            points += [point for point in candidates.get((False, rest), ()) if point.time == 0]
    found = {}
    taken: set[int] = set()
    for key in sorted(candidates, key=lambda key: (not key[0], -len(candidates[key]), -len(key[1]), key)):
        points = [point for point in candidates[key] if point.column not in taken]
        if len(points) < FEWEST_TIMES:
            continue
        columns, numbers, units, _ = zip(*points, strict=True)
        times = in_one_unit(np.array(numbers), units)[0]
        if len(set(times)) >= FEWEST_TIMES and (key[0] or are_spaced_like_times(times)):
            found[key[0], titles[key]] = points
            taken.update(columns)
    return found if 2 * len(taken) >= len(names) else {}


def _readings(name: str) -> Iterator[tuple[bool, str, float, str, str]]:
    """For each number: whether a word marks it as a time, the name's rest, the time, its unit and text."""
    text = re.sub("[A-Z]", lambda letter: letter[0].lower(), name)  # unlike lower(), keeps the positions
    spans = [match.span() for match in _NUMBER.finditer(text)]
    for start, end in spans + [match.span(1) for match in _AFTER_NUMBERED_WORD.finditer(text)]:
        if _OTHER_UNIT.match(text, end):
            continue
        word = UNIT_AFTER.match(text, end) or UNIT_BEFORE.search(text[:start])
        first, last = (min(start, word.start()), max(end, word.end())) if word else (start, end)
        time = float(text[start:end].replace("minus", "-"))
        # "t0" may stand among "t2" and "t4", or among "2h" and "4h".
        for cut in (first, first - 1) if time == 0 and _T.search(text[:first]) else (first,):
            rest = " ".join(re.findall(r"[^\W_]+", f"{name[:cut]} {name[last:]}"))
            yield word is not None, rest, time, (word and word.lastgroup) or "", name[cut:last]
