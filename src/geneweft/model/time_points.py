"""Time courses for filling gaps and drawing profiles, where each replicate may be a course of its own."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..runtime.errors import counted, some_of
from .design import TimeSeries as TimeSeries
from .expression import Expression
from .missing import cell_texts
from .sample_groups import sample_column, sample_groups
from .sheets.censored_times import find_censored_times
from .sheets.column_types import declared_time
from .sheets.courses import FEWEST_TIMES, courses_in_names
from .sheets.times import is_time_heading, read_times


def find_time_series(
    expression: Expression, *, time: str | Sequence[float] | None = None, series: str | None = None
) -> list[TimeSeries]:
    """The time courses, in the order of their first columns. A sample is in at most one.

    `time` is a column of the sample sheet, or one time for each sample. By default it is a column named
    like "time" or "day"; failing that, names such as alpha7, cdc15_10, "Elu 30" or WT_2h_rep1 are read, if
    at least half of the samples have one. Numbers that merely count samples are not taken for times.
    `series` is the sheet's column that tells the courses apart; by default, those that cut across time.
    """
    if time is not None:
        column = declared_time(time if isinstance(time, str) else "time", sample_column(expression, time))
        return _split(expression, column.values, column.unit, series)
    sheet = {str(name): cells for name, cells in expression.sample_info.items()}
    of_survival = {name for _, sources in find_censored_times(sheet) for name in sources}
    for name, cells in sheet.items():
        if is_time_heading(name) and name not in of_survival:
            times, unit, _ = read_times(cell_texts(cells).tolist(), name)
            if pd.Series(times).nunique() >= FEWEST_TIMES:
                return _split(expression, times, unit, series)
    found = courses_in_names(list(map(str, expression.samples)))
    if series is None or not found:
        return found
    texts = np.full(len(expression.samples), "", dtype=object)
    for one in found:
        texts[one.columns] = [f"{time:f} {one.unit}" for time in one.times]
    return _split(expression, *read_times(texts.tolist())[:2], series)


def describe_series(found: Sequence[TimeSeries]) -> str:
    """As in "alpha (18 samples), elu (14 samples)"."""
    return some_of((f"{one.name or 'time'} ({counted(len(one.times), 'sample')})" for one in found), most=8)


def _split(expression: Expression, times: np.ndarray, unit: str, series: str | None) -> list[TimeSeries]:
    timed = pd.Series(times).dropna()
    labels = np.full(len(timed), "", dtype=object)
    if series is not None:
        labels = sample_groups(expression, series)[timed.index]
    elif not timed.is_unique:
        for _, cells in expression.sample_info.items():
            finer = labels + " " + np.array(list(map(str, cells)), dtype=object)[timed.index]
            n_times = timed.groupby(finer).nunique()
            if len(n_times) > len(set(labels)) and n_times.min() >= FEWEST_TIMES:
                labels = finer
    return [
        TimeSeries.of(str(name).strip(), own.index.to_numpy(), own.to_numpy(), unit)
        for name, own in timed.groupby(labels, sort=False)
    ]
