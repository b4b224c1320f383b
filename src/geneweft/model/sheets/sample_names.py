"""The sheet that the names of samples imply, as those of ctrl_1, WT_30min_rep2 and Pt3_pre do."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import dropwhile, takewhile
from os.path import commonprefix

import numpy as np
import pandas as pd

from .column_types import typed_column
from .courses import times_in_names
from .levels import has_control
from .times import UNIT_AFTER, UNIT_BEFORE

NUMBERED, REPLICATE, SUBJECT = "number", "replicate", "subject"

_ILLUMINA = re.compile(r"(_S\d+)?_L00\d(_R[12])?(_001)?$|(?<=\d)_S\d+$")
_REPLICATE = re.compile(
    r"(?:(?<![a-z])(?:bio(?:logical)?.?)?rep(?:l|licate)?[ ._-]?|(?<![a-z])b?r|(?-i:Rep))(\d+)(?![a-z\d])",
    re.I,
)
_SUBJECT = re.compile(r"(?<![a-z\d])(?:p|pt|pat|patient|donor|subj|subject|ind|pair)[ ._-]?(\d+)(?!\d)", re.I)
_LAST_LETTER = re.compile(r"(?:[ ._-]|(?<=[A-Z]{2})(?=[a-h]))([a-hA-H])$")
_NUMBER = re.compile(r"\d+")
_TOKEN = re.compile(
    r"E\d+\.\d+"
    r"|(?:(?<![^ _])-)?\d+\.\d+[^\W_]*|(?:(?<![^ _])-(?=\d))?[^\W_]+(?:[+-]/[+-]|\+|-(?![^ _]))?|\+"
)
_PARTED_TIME = re.compile(
    r"(?:(?<=day)|(?<=week)|(?<=time)) (?=\d)|(?<=\d) (?=(?:min|h|hr|hour|day|week)s?\b)", re.I
)
_WELL = re.compile(r"[A-P]\d\d?")
_MOST_WELLS = 36  # A1 to F6 may be six groups of six; more are a plate


def sheet_from_names(names: Sequence[str]) -> dict[str, list[str]]:
    """Columns of text: "group" (or "group 1", "group 2", ...), "time", "subject" and the replicates' numbers.

    Those numbers are headed "replicate" if the names call them so, and else "number".

    Examples
    --------
    >>> sheet_from_names(["ctrl_1", "ctrl_2", "dex_1", "dex_2"])
    {'group': ['ctrl', 'ctrl', 'dex', 'dex'], 'number': ['1', '2', '1', '2']}
    """
    names = _without_paths(names)
    sheet: dict[str, list[str]] = {}
    if len(names) > _MOST_WELLS and all(map(_WELL.fullmatch, names)):
        return sheet
    rests = [_ILLUMINA.sub("", name) for name in names]
    if len(set(rests)) < len(set(names)):  # the lanes of one library
        sheet[SUBJECT] = rests
    subjects = [_SUBJECT.search(rest) for rest in rests]
    if all(subjects) and _name_subjects([match for match in subjects if match]):
        sheet[SUBJECT], rests = _cut(rests, subjects, whole=True)
    timed = times_in_names(rests)
    if len(timed) == len(names):
        sheet["time"], rests = ([timed[at][part] for at in range(len(names))] for part in (0, 1))
    elif timed and not (all(map(_REPLICATE.search, rests)) or _end_in_counts(rests)):
        return sheet  # several courses and odd samples, as in a compendium
    found = _groups_and_numbers(rests, sheet.get("time")) or (_factors(rests) if SUBJECT in sheet else {})
    times = [
        name
        for name in found
        if "time" not in sheet and typed_column(name, pd.Series(found[name])).type == "time"
    ]
    return {"time" if name in times[:1] else name: cells for name, cells in found.items()} | sheet


def _end_in_counts(names: list[str]) -> bool:
    numbers = _cut(names, [_last_number(name) for name in names])[0]
    return all(numbers) and _count(numbers)


def shared_folder_and_end(names: Sequence[str]) -> tuple[str, str]:
    """The folders with which all `names` start, and the characters in which all end."""
    start, end = (commonprefix(each) for each in (names, [name[::-1] for name in names]))  # noqa: RUF071
    return re.sub(r"[^/\\]*\Z", "", start), end[::-1]


def _without_paths(names: Sequence[str]) -> list[str]:
    """Without the folders, and the ending such as "Aligned.out.bam", that all share."""
    start, shared = shared_folder_and_end(names)
    ending = re.search(r"(Aligned|[./\\][A-Za-z]{2}).*", shared)
    return [name[len(start) : len(name) - (len(ending[0]) if ending else 0)] for name in names]


def _name_subjects(matches: list[re.Match[str]]) -> bool:
    """P1 to P9 are patients, but P0, P7 and P21 are days after birth."""
    numbers = {int(match[1]) for match in matches}
    spelled_out = all(match[0][1].isalpha() for match in matches)
    return len(numbers) > 1 and (spelled_out or max(numbers) - min(numbers) < 2 * len(numbers))


def _groups_and_numbers(names: list[str], times: list[str] | None) -> dict[str, list[str]]:
    marked = [_REPLICATE.search(name) for name in names]
    if all(marked):
        numbers, stems = _cut(names, marked)
        return _factors(stems) | {REPLICATE: numbers}
    for matches in ([_LAST_LETTER.search(name) for name in names], [_last_number(name) for name in names]):
        numbers, stems = _cut(names, matches)
        groups = (
            stems if times is None else [f"{stem} {time}" for stem, time in zip(stems, times, strict=True)]
        )
        is_two_to_one = (
            len(groups) == 3 and len(set(groups)) == 2 and has_control(stems)
        )  # one of four failed
        # R leaves the first of several equal names without a number.
        if (
            numbers.count("") > len(set(stems))
            or len(set(numbers)) < 2
            or not (_are_replicated(groups) or is_two_to_one)
        ):
            continue
        # S1 to S11 beside a lone "pool" are no two conditions.
        if sum(size > 1 for size in Counter(groups).values()) < 2 and not has_control(stems):
            return {NUMBERED: numbers}
        if _count(numbers):
            return _factors(stems) | {NUMBERED: numbers}
        if has_control(stems) or (min(Counter(stems).values()) > 2 and _differ_in_words(stems) and not times):
            return _factors(stems) | {SUBJECT: numbers}
    factors = _factors(names)
    return factors if times or len(factors) > 1 or _are_replicated(names) else {}


def _last_number(name: str) -> re.Match[str] | None:
    """The last number that is no time."""
    text = name.lower()
    numbers = _NUMBER.finditer(text)
    free = [
        m
        for m in numbers
        if not UNIT_AFTER.match(text, m.end()) and not UNIT_BEFORE.search(text[: m.start()])
    ]
    return free[-1] if free else None


def _cut(
    names: list[str], matches: Sequence[re.Match[str] | None], whole: bool = False
) -> tuple[list[str], list[str]]:
    """What was matched in each name, and the rest of it."""
    found = [(match[0 if whole else match.lastindex or 0] if match else "") for match in matches]
    rests = [
        name[: match.start()].removesuffix("-" * match[0][0].isalnum()) + name[match.end() :]
        if match
        else name
        for name, match in zip(names, matches, strict=True)
    ]
    return found, [" ".join(_TOKEN.findall(rest)) for rest in rests]


def _are_replicated(groups: Sequence[str]) -> bool:
    return sum(size for size in Counter(groups).values() if size > 1) >= 0.75 * len(groups)


def _count(numbers: list[str]) -> bool:
    """Whether the numbers count samples, in each group or through all, give or take those that failed."""
    values = {
        int(number) if number.isdecimal() else ord(number.lower()) - ord("a") for number in numbers if number
    }
    return max(values) <= 1.5 * len(values) + 1


def _differ_in_words(stems: list[str]) -> bool:
    return len({re.sub(r"\S*\d\S*", "", stem) for stem in stems}) == len(set(stems))


def _factors(stems: list[str]) -> dict[str, list[str]]:
    """One column for each part of the names if the parts are fully crossed, and else one for them all."""
    stems = [_PARTED_TIME.sub("", stem) for stem in stems]

    def is_shared(part: tuple[str, ...]) -> bool:
        return len(set(part)) <= 0.75 * len(part)

    spelling: dict[str, str] = {}
    for stem in sorted(stems):
        for token in _TOKEN.findall(stem):
            spelling.setdefault(token.lower() if len(token) > 2 else token, token)
    rows = [[spelling[t.lower() if len(t) > 2 else t] for t in _TOKEN.findall(stem)] for stem in stems]
    if len({len(row) for row in rows}) == 1 or not _are_replicated(stems):
        # What follows a sample's own code, such as its barcode, is about the machine.
        varying = (part for part in zip(*rows, strict=False) if len(set(part)) > 1)
        parts = list(takewhile(is_shared, dropwhile(lambda part: not is_shared(part), varying)))
        rows = [list(row) for row in zip(*parts, strict=True)]
        if len(parts) > 1 and len(set(map(tuple, rows))) == np.prod(
            [float(len(set(part))) for part in parts]
        ):
            return {f"group {number}": list(part) for number, part in enumerate(parts, 1)}
    groups = [" ".join(row) for row in rows]
    return {"group": groups} if pd.Series(groups).nunique() > 1 and all(groups) else {}
