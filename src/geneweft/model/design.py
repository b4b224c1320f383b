"""What the sample sheet means: each column's type and role, and the kind of study."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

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
    """

    name: str
    type: ColumnType
    role: Role
    values: np.ndarray
    levels: tuple[str, ...] = ()
    unit: str = ""
    events: np.ndarray | None = None

    @property
    def codes(self) -> np.ndarray:
        """Each sample's place among the distinct values, which is its place in `levels`; -1 if missing."""
        return pd.factorize(self.values, sort=True)[0]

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
class Design:
    """The typed columns of a sheet, or those read from the samples' names, with the reading in `notes`."""

    samples: pd.Index
    columns: tuple[Column, ...] = ()
    kind: StudyKind = "series"
    notes: tuple[str, ...] = ()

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
    def groups(self) -> np.ndarray:
        """A code from 0 that replicates share, in the order of the conditions and then of time."""
        codes = [column.codes for column in (*self.with_role("condition"), *self.with_role("time"))]
        if not codes:
            return np.zeros(len(self.samples), dtype=np.int64)
        return np.unique(np.column_stack(codes), axis=0, return_inverse=True)[1].ravel()

    @property
    def subjects(self) -> np.ndarray:
        """A code from 0 that the samples of one patient, donor or line share; others have their own."""
        alone = np.arange(len(self.samples))
        if not (blocks := self.with_role("block")):
            return alone
        return np.unique(np.where(blocks[0].codes < 0, -1 - alone, blocks[0].codes), return_inverse=True)[1]

    def take(self, samples: np.ndarray) -> "Design":
        columns = tuple(column.take(samples) for column in self.columns)
        return replace(self, samples=self.samples[samples], columns=columns)
