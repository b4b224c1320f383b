"""What the sample sheet means: each column's type and role, and the kind of study."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from ..runtime.errors import some_of

ColumnType = Literal["category", "number", "time", "date", "censored_time", "identifier"]
Role = Literal["condition", "time", "block", "batch", "trait", "none"]
# An experiment with replicates, a cohort with traits, or conditions without replicates.
StudyKind = Literal["experiment", "cohort", "series"]


@dataclass(frozen=True, eq=False)
class Column:
    """One fact about each sample.

    Attributes
    ----------
    values
        A float for each sample, NaN where missing: the place in `levels` for categories and identifiers,
        days for dates, and else the number or the time in `unit`.
    levels
        The sheet's own words in their natural order, a control first; for times, those of each distinct time.
    events
        For a censored time: 1 where the event happened, 0 where it had not, NaN if unknown.
    technical
        Whether it says how the samples were handled. Such a column has no role if it is confounded with the
        conditions, or adds nothing to the other batches.
    covariate
        Whether a block is something that many subjects share, such as their sex or their replicate's number.
    """

    name: str
    type: ColumnType
    role: Role
    values: np.ndarray
    levels: tuple[str, ...] = ()
    unit: str = ""
    events: np.ndarray | None = None
    technical: bool = False
    covariate: bool = False

    @cached_property
    def codes(self) -> np.ndarray:
        """Each sample's place among the distinct values, which is its place in `levels`; -1 if missing."""
        return pd.factorize(self.values, sort=True)[0]

    @property
    def texts(self) -> np.ndarray:
        """Each sample's level in the sheet's own words, or "". Only for a column that has `levels`."""
        return np.array([*self.levels, ""], dtype=object)[self.codes]

    def take(self, samples: np.ndarray) -> "Column":
        """The column for some samples, without the levels that none of them has."""
        values, levels = self.values[samples], self.levels
        if levels:
            codes = self.codes[samples]
            levels = tuple(levels[code] for code in np.unique(codes[codes >= 0]))
        if self.type in ("category", "identifier"):
            values = np.where(np.isnan(values), np.nan, pd.factorize(values, sort=True)[0])
        events = None if self.events is None else self.events[samples]
        return replace(self, values=values, levels=levels, events=events)


@dataclass(frozen=True, eq=False)
class TimeSeries:
    """One time course: the positions of its samples, and their times, in order of time.

    Replicates share a time. `unit` is "s", "min", "h", "d", "weeks", "months", "years", or "" if unknown.
    """

    name: str
    columns: np.ndarray
    times: np.ndarray
    unit: str = ""

    @classmethod
    def of(cls, name: str, columns: np.ndarray, times: np.ndarray, unit: str) -> "TimeSeries":
        order = np.lexsort([columns, times])
        return cls(name, columns[order], times[order], unit)

    def take(self, samples: np.ndarray) -> "TimeSeries":
        """The course among the samples at some positions."""
        times = pd.Series(self.times, self.columns).reindex(samples).to_numpy()
        kept = np.flatnonzero(~np.isnan(times))
        return self.of(self.name, kept, times[kept], self.unit)


def joint_codes(columns: Sequence[Column], n_samples: int) -> np.ndarray:
    """A code from 0 for each combination of levels, in their order; -1 where any is missing."""
    joint = np.zeros(n_samples, dtype=np.int64)
    for column in columns:
        known = (joint >= 0) & (column.codes >= 0)
        joint[known] = np.unique((joint * n_samples + column.codes)[known], return_inverse=True)[1]
        joint[~known] = -1
    return joint


@dataclass(frozen=True, eq=False, repr=False)
class Design:
    """The typed columns of a sheet, or those read from the samples' names, with the reading in `notes`.

    Attributes
    ----------
    columns
        Conditions come first, the main one leading. No block or batch with levels has a missing cell.
    kind
        "experiment" (with replicates), "cohort" (with traits) or "series" (conditions without replicates).
    courses
        The time courses: one for each combination of conditions, or those that the samples' names form.
    """

    samples: pd.Index
    columns: tuple[Column, ...] = ()
    kind: StudyKind = "series"
    notes: tuple[str, ...] = ()
    courses: tuple[TimeSeries, ...] = ()

    def __getitem__(self, name: str) -> Column:
        return {column.name: column for column in self.columns}[name]

    def with_role(self, *roles: Role) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if column.role in roles)

    @property
    def time(self) -> Column | None:
        return next(iter(self.with_role("time")), None)

    @property
    def survival(self) -> Column | None:
        """The main censored time, which comes first among them."""
        return next((column for column in self.with_role("trait") if column.type == "censored_time"), None)

    @property
    def ratio(self) -> Column | None:
        """The condition of two-colour slides that all repeat one comparison, such as "mutant / wild type"."""
        factors = self.with_role("condition", "time")
        is_one = len(factors) == 1 and len(factors[0].levels) == 1 and " / " in factors[0].levels[0]
        return factors[0] if is_one else None

    @property
    def groups(self) -> np.ndarray:
        """A code from 0 that replicates share, in the order of the conditions and then of time.

        It is -1 for a sample whose condition or time is missing, which no comparison can use.
        """
        return joint_codes((*self.with_role("condition"), *self.with_role("time")), len(self.samples))

    @property
    def course_codes(self) -> np.ndarray:
        """Each sample's place among `courses`, or -1."""
        codes = np.full(len(self.samples), -1)
        for code, course in enumerate(self.courses):
            codes[course.columns] = code
        return codes

    @property
    def subjects(self) -> np.ndarray:
        """A code from 0 that the samples of one patient, donor or line share; others have their own."""
        alone = np.arange(len(self.samples))
        if not (blocks := [column for column in self.with_role("block") if not column.covariate]):
            return alone
        return np.unique(np.where(blocks[0].codes < 0, -1 - alone, blocks[0].codes), return_inverse=True)[1]

    def take(self, samples: np.ndarray) -> "Design":
        columns = tuple(column.take(samples) for column in self.columns)
        positions = np.arange(len(self.samples))[samples]
        courses = tuple(kept for course in self.courses if len((kept := course.take(positions)).columns))
        return replace(self, samples=self.samples[samples], columns=columns, courses=courses)

    def to_frame(self) -> pd.DataFrame:
        """A row for each column of the sheet: its `type`, `role` and `levels`."""
        rows = [(column.name, column.type, column.role, some_of(column.levels)) for column in self.columns]
        return pd.DataFrame(rows, columns=["column", "type", "role", "levels"])

    def __repr__(self) -> str:
        return f"Design: {' '.join(self.notes) or self.kind}"
