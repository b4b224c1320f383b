"""Samples whose genes contradict the sex that the sheet gives them.

The telling genes are found from the data, so this holds for any organism and any kind of identifier.
"""

import re

import numpy as np

from ...model.design import Column
from ...model.study import Study
from ...preprocessing.row_statistics import row_means, row_medians
from ...stats.moments import group_moments

_HEADING = re.compile(r"(?<![a-z])(sex|gender)(?![a-z])", re.IGNORECASE)
_CANDIDATES, _MARKERS = 200, 8
_LEAST_LOG_FOLD, _LEAST_SEPARATION = 1.5, 3.0
_MANY_SAMPLES = 40


def sex_column(study: Study) -> Column | None:
    """One with two levels, of which each has three samples or more."""
    for column in study.design.columns:
        if _HEADING.search(column.name) and len(column.levels) == 2:
            return column if np.bincount(column.codes + 1, minlength=3)[1:].min() >= 3 else None
    return None


def of_other_sex(logs: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """A mask of the samples that lie with the other sex in the few genes that are on in one sex alone."""
    nobody = np.zeros(len(codes), dtype=bool)
    moments = group_moments(logs, codes)
    apart = np.nan_to_num(np.abs(np.diff(moments.means)[:, 0]) / np.sqrt(moments.pooled_variances + 0.1))
    values = logs[np.argsort(-apart)[:_CANDIDATES]]
    first, second = (row_medians(values[:, codes == code]) for code in (0, 1))
    residuals = (values - np.where(codes == 0, first[:, None], second[:, None]))[:, codes >= 0]
    change = second - first
    separation = np.nan_to_num(np.abs(change) / (1.48 * row_medians(np.abs(residuals)) + 0.25))
    telling = (np.abs(change) > _LEAST_LOG_FOLD) & (separation > max(_LEAST_SEPARATION, separation.max() / 2))
    # Among a few samples, many such genes mean that something else goes with sex.
    if telling.sum() < 2 or (telling.sum() > _CANDIDATES / 5 and len(codes) < _MANY_SAMPLES):
        return nobody
    markers = np.argsort(-separation * telling)[: min(_MARKERS, telling.sum())]
    places = (values[markers] - first[markers, None]) / change[markers, None]
    # Tumours lose Y, or silence XIST, so the genes of each sex must speak.
    sides = [side for side in (change[markers] > 0, change[markers] < 0) if side.any()]
    place = row_means(np.column_stack([row_medians(places[side].T) for side in sides]))
    crossed = (codes >= 0) & (np.abs(place - codes) > 0.7) & (np.abs(place - (1 - codes)) < 0.5)
    return crossed if crossed.sum() <= max(2, len(codes) / 10) else nobody
