"""Statistics of each row's measured values. They give NaN for too few values, without NumPy's warnings."""

import numpy as np

from ..distance.metrics import FLAT
from ..runtime.parallel import spans

_TILE_CELLS = 1 << 17


def row_tiles(shape: tuple[int, ...]) -> list[slice]:
    """Runs of rows that fit in the cache; one at least."""
    return spans(shape[0], max(16, _TILE_CELLS // max(shape[1], 1))) or [slice(0)]


def evenly(items: np.ndarray, most: int) -> np.ndarray:
    """At most so many of the items, evenly spread over them."""
    return items if len(items) <= most else items[np.arange(most) * len(items) // most]


def is_flat(values: np.ndarray) -> np.ndarray:
    """Whether each row's values differ by no more than rounding. A row without values is flat too."""
    return are_equal(*row_limits(values))


def are_equal(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    return ~(high - low > FLAT * np.maximum(high, -low))


def row_limits(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and the highest."""
    return np.fmin.reduce(values, axis=1, initial=np.nan), np.fmax.reduce(values, axis=1, initial=np.nan)


def row_counts(values: np.ndarray) -> np.ndarray:
    gaps = np.isnan(values)
    return (
        values.shape[1] - np.count_nonzero(gaps, axis=1) if gaps.any() else np.full(len(gaps), gaps.shape[1])
    )


def row_means(values: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        means = values.sum(axis=1) / values.shape[1]
        gappy = np.isnan(means)
        means[gappy] = np.nansum(rows := values[gappy], axis=1) / row_counts(rows)
    return means


def row_variances(values: np.ndarray) -> np.ndarray:
    """With the divisor n - 1."""
    deviations = values - row_means(values)[:, None]
    deviations[np.isnan(deviations)] = 0
    with np.errstate(invalid="ignore"):
        return np.einsum("ij,ij->i", deviations, deviations) / np.maximum(row_counts(values) - 1, 0)


def row_medians(values: np.ndarray) -> np.ndarray:
    if values.shape[1] == 0:
        return np.full(len(values), np.nan)
    if values.shape[1] <= 3 and not np.isnan(values).any():  # the usual replicates, for which a sort is slow
        first, second, last = values[:, 0], values[:, values.shape[1] // 2], values[:, -1]
        if values.shape[1] < 3:
            return (first + last) / 2
        return np.maximum(np.minimum(first, second), np.minimum(np.maximum(first, second), last))
    ordered, counts, rows = np.sort(values, axis=1), row_counts(values), np.arange(len(values))
    return (ordered[rows, (counts - 1) // 2] + ordered[rows, counts // 2]) / 2


def z_scores(values: np.ndarray) -> np.ndarray:
    """Rows with a mean of 0 and a standard deviation (n - 1) of 1; flat ones become zeros."""
    scores = values - row_means(values)[:, None]
    scores /= np.where(is_flat(values), np.inf, np.sqrt(row_variances(values)))[:, None]
    return scores
