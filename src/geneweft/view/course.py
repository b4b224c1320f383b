"""Where the groups of a design lie in a profile: time or a condition across, the others as lines."""

from typing import NamedTuple

import numpy as np

from ..model.design import Column, Design, joint_codes
from .colours import level_colour
from .sample_axis import UNEVEN, stretches_of

_MOST_OVERLAID = 6
_MOST_CONDITIONS = 60


class Course(NamedTuple):
    """A point is a group of replicates, and `codes` has each sample's point, or -1.

    `names`, `places` and `lines` describe the points. `colours` names the lines, if they are overlaid.
    """

    codes: np.ndarray
    names: list[str]
    places: np.ndarray
    lines: np.ndarray
    colours: list[tuple[str, str]]
    ticks: list[tuple[float, str]]
    label: str
    is_timed: bool


def course_of(design: Design) -> Course | None:
    """Lines that share their times lie over each other; other time courses lie side by side."""
    columns, codes = design.with_role("condition", "time"), design.groups
    if codes.max() > 0 and all(column.levels for column in columns):
        across = design.time or max(columns, key=lambda column: len(column.levels))
        others = [column for column in columns if column is not across]
        lines, n_places = joint_codes(others, len(codes)), len(across.levels)
        is_crossed = 2 * (codes.max() + 1) > (lines.max() + 1) * n_places
        if lines.max() < _MOST_OVERLAID and is_crossed and (design.time or n_places <= _MOST_CONDITIONS):
            return _overlaid(design, across, others, lines)
    if design.courses:
        return _side_by_side(design)
    if not 0 < codes.max() < _MOST_CONDITIONS:
        return None
    names = group_names(design)
    places = np.arange(len(names), dtype=float)
    return Course(codes, names, places, np.zeros(len(names), int), [], list(enumerate(names)), "", False)


def group_names(design: Design) -> list[str]:
    """The name of each of `design.groups`, as in "wt, 30 min"."""
    firsts = first_members(design.groups)
    parts = [_labels(column)[firsts] for column in design.with_role("condition", "time")]
    return [", ".join(words) for words in zip(*parts, strict=True)]


def first_members(codes: np.ndarray) -> np.ndarray:
    present, firsts = np.unique(codes, return_index=True)
    return firsts[present >= 0]


def _labels(column: Column) -> np.ndarray:
    """Levels that speak for themselves: a bare number gets its unit, or its column's name."""
    labels = [
        level
        if not level.lstrip("-").replace(".", "", 1).isdigit()
        else f"{level} {column.unit}"
        if column.unit
        else f"{column.name} {level}"
        for level in column.levels
    ]
    return np.array([*labels, ""], dtype=object)[column.codes]


def _overlaid(design: Design, across: Column, others: list[Column], lines: np.ndarray) -> Course:
    firsts, places = first_members(design.groups), np.arange(len(across.levels), dtype=float)
    if across is design.time:
        times = np.unique(across.values[np.isfinite(across.values)])
        places = (
            times
            if len(times) > 1 and np.median(np.diff(times)) >= UNEVEN * np.diff(times).mean()
            else places
        )
    labels = [_labels(column) for column in others]
    names = [", ".join(own[first] for own in labels) for first in first_members(lines)] if others else []
    return Course(
        design.groups,
        group_names(design),
        places[across.codes[firsts]],
        lines[firsts],
        [(name, level_colour(line)) for line, name in enumerate(names)],
        list(zip(places.tolist(), across.levels, strict=True)),
        across.name,
        across is design.time,
    )


def _side_by_side(design: Design) -> Course:
    stretches = stretches_of(design.samples, design.courses)
    codes = np.full(len(design.samples), -1)
    names: list[str] = []
    for stretch in stretches:
        for columns, label in zip(stretch.columns, stretch.labels, strict=True):
            codes[columns] = len(names)
            names.append(f"{stretch.name} {label} {stretch.unit or ''}".strip())
    places = np.concatenate([stretch.places for stretch in stretches])
    lines = np.repeat(np.arange(len(stretches)), [len(stretch.places) for stretch in stretches])
    if len(stretches) == 1:
        ticks, label = (
            list(zip(places.tolist(), stretches[0].labels, strict=True)),
            stretches[0].unit or "time",
        )
    else:
        ticks, label = [(float(one.places[[0, -1]].mean()), one.name) for one in stretches], ""
    return Course(codes, names, places, lines, [], ticks, label, True)
