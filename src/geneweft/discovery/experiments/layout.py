"""The groups of replicates of an experiment, and the words for them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...model.design import Column
from ...runtime.errors import GeneweftError, some_of

# Levels that mean nothing without the name of their column.
_ANSWERS = {"yes", "no", "y", "n", "true", "false", "pos", "neg", "plus", "minus", "none", "high", "low"}
_AMOUNT = re.compile(r"[\d.]+ ?([mµμunp]?[MgL]|Gy|%|°?C)?(/\w+)?", re.IGNORECASE)
_STAGE = re.compile(r"E\d+(\.\d+)?|P\d+|[Aa]dult")


class Layout(NamedTuple):
    """`groups` has a row for each combination of levels that occurs, and a column for each factor."""

    factors: tuple[Column, ...]
    groups: np.ndarray
    of_samples: np.ndarray  # -1 where a level is unknown

    @classmethod
    def of(cls, factors: Sequence[Column], usable: np.ndarray | bool = True) -> "Layout":
        codes = np.column_stack([factor.codes for factor in factors])
        known = (codes >= 0).all(axis=1) & usable
        of_samples = np.full(len(codes), -1)
        groups, of_samples[known] = np.unique(codes[known], axis=0, return_inverse=True)
        if len(groups) < 2:
            names = " and ".join(factor.name for factor in factors)
            raise GeneweftError(f"All samples are alike in {names}, so there is nothing to compare.")
        return cls(tuple(factors), groups, of_samples)

    @property
    def course(self) -> int | None:
        """The factor that has an order and three steps or more, such as time or dose."""
        ordered = [
            i for i, factor in enumerate(self.factors) if is_ordered(factor) and len(factor.levels) > 2
        ]
        return ordered[-1] if ordered else None

    def level(self, factor: int, code: int) -> str:
        return level_name(self.factors[factor], code, self.factors)

    def name(self, group: int, without: int | None = None) -> str:
        """A group's levels, as in "wt, 30 min"."""
        return ", ".join(self.level(i, code) for i, code in enumerate(self.groups[group]) if i != without)

    def where(self, group: int, without: int) -> str:
        """The setting of the other factors, as in " in wt at 30 min"."""
        return "".join(
            f" {preposition(self.factors[i])} {self.level(i, code)}"
            for i, code in enumerate(self.groups[group])
            if i != without
        )

    def series(self, factor: int) -> list[np.ndarray]:
        """The groups that differ in this factor alone, in the order of its levels."""
        settings = np.unique(np.delete(self.groups, factor, axis=1), axis=0, return_inverse=True)[1].ravel()
        return [np.flatnonzero(settings == setting) for setting in range(settings.max() + 1)]

    def courses(self) -> list[np.ndarray]:
        """The `series` along the course. A start that was measured only once begins them all."""
        assert self.course is not None
        series, starts = self.series(self.course), np.flatnonzero(self.groups[:, self.course] == 0)
        if len(starts) != 1 or len(series) == 1:
            return series
        return [course for groups in series if len(course := np.append(starts, groups[groups != starts])) > 1]

    def places(self, factor: int) -> np.ndarray:
        """Each group's time, dose or level number."""
        values = self.factors[factor].values
        return np.unique(values[~np.isnan(values)])[self.groups[:, factor]]


def is_ordered(column: Column) -> bool:
    """Times and numbers are, and so are doses such as 0, 10 nM and 100 nM, and stages from E9.5 to adult."""
    if column.type in ("time", "number", "date") or all(map(_AMOUNT.fullmatch, column.levels[1:])):
        return column.levels != ("0", "1")
    return column.levels[0].startswith(("E", "P0")) and all(map(_STAGE.fullmatch, column.levels))


def preposition(column: Column) -> str:
    return "at" if is_ordered(column) else "in"


def level_name(column: Column, code: int, among: Sequence[Column] = ()) -> str:
    """The sheet's word for a level, with the unit or the column's name where it would not be clear alone."""
    level = column.levels[code]
    has_letters = any(character.isalpha() for character in level)
    if column.unit and not has_letters:
        return f"{level} {column.unit}"
    shared = any(level in other.levels for other in among if other.name != column.name)
    return level if has_letters and not shared and level.lower() not in _ANSWERS else f"{column.name} {level}"


def level_codes(column: Column, levels: Sequence[str]) -> list[int]:
    """The places of two levels that the user typed."""
    codes = [_level_code(column, level) for level in levels]
    if codes[0] == codes[1]:
        raise GeneweftError(f"A contrast needs two different levels of {column.name}, not {levels[0]} twice.")
    return codes


def _level_code(column: Column, level: str) -> int:
    for plain in (str.strip, str.casefold):
        for code, own in enumerate(column.levels):
            if plain(str(level)) in (plain(own), plain(level_name(column, code))):
                return code
    raise GeneweftError(f"{column.name} has no level {level}. Its levels are {some_of(column.levels, 12)}.")
