"""Tell from the numbers alone whether they are counts, intensities, ratios or logs."""

from typing import NamedTuple

import numpy as np

from ..model.expression import Data, Expression, Scale, as_expression
from .draft import Draft
from .row_statistics import row_limits, row_means, row_variances

# The log2 of any instrument's signal stays below this; mass spectrometry reaches about 40.
LARGEST_LOG = 50
WHOLE_GENOME = 5000
_LARGEST_SCORE = 20
# No gene is this well sequenced in every sample of a table: such whole numbers are a spectrometer's.
_LARGEST_FLOOR = 5000


class RecognisedScale(NamedTuple):
    """What the values are, and the evidence in words."""

    scale: Scale
    evidence: str


def recognise_scale(data: Data) -> RecognisedScale:
    """Whether the values are "counts", "intensity" (TPM and FPKM too), "ratio" or "log".

    "log" stands for all values on which differences already compare: logs, log ratios and z-scores.
    "unknown" stands for large values of both signs, which no log fits. Missing values are left out.

    Examples
    --------
    >>> import geneweft as gw
    >>> gw.recognise_scale([[0, 3], [812, 1290], [45, 0]]).scale
    'counts'
    """
    draft = Draft(as_expression(data))
    return recognised(draft, draft.probe())


def scale_of(expression: Expression) -> Scale:
    """The scale that is stated, or else the one that the values show."""
    return recognise_scale(expression).scale if expression.scale == "unknown" else expression.scale


def recognised(draft: Draft, matrix: np.ndarray) -> RecognisedScale:
    """As `recognise_scale`, from the draft's probe."""
    values = sorted_values(matrix)
    if len(values) == 0:
        return RecognisedScale("unknown", "there are no values")
    low, high = np.nanmin(draft.summary.low), np.nanmax(draft.summary.high)
    span = f"from {low:,.6g} to {high:,.0f}" if high >= 1000 else f"from {low:.3g} to {high:.3g}"
    bottom, top = values[np.rint((len(values) - 1) * np.array([0.001, 0.999])).astype(int)]
    if low >= 0 and are_counts(matrix, values):
        return RecognisedScale("counts", f"values {span}")
    if max(top, -bottom) > LARGEST_LOG:
        if low >= 0 and _are_ratios(matrix, values):
            return RecognisedScale("ratio", f"positive values around 1, {span}")
        # MAS4 and background subtraction give negative values, but far less of them than centring does.
        if not lie_around_zero(values):
            return RecognisedScale("intensity", f"values {span}, too large for logs")
        return RecognisedScale("unknown", f"large values of both signs, {span}")
    if low >= 0 and (values != np.rint(values)).any():
        if _are_ratios(matrix, values):
            return RecognisedScale("ratio", f"positive values around 1, {span}")
        if _are_small_intensities(matrix, values):
            return RecognisedScale("intensity", f"values {span}, whose spread grows with their level")
    return RecognisedScale("log", f"{'z-scores' if _are_z_scores(matrix) else 'values'} {span}")


def sorted_values(matrix: np.ndarray) -> np.ndarray:
    values = np.sort(matrix, axis=None)
    return values[: np.searchsorted(values, np.nan)]


def lie_around_zero(values: np.ndarray) -> bool:
    """Whether the negative values weigh too much to be noise on a floor."""
    return bool(values.sum(where=values > 0) < -3 * values.sum(where=values < 0))


def whole_share(values: np.ndarray) -> float:
    """Among the positive values that are small enough to stay whole through a rounded log."""
    small = values[(values > 0.5) & (values < 500)]
    return float(np.mean(np.abs(small - np.rint(small)) < 0.02)) if len(small) else 0.0


def are_counts(matrix: np.ndarray, values: np.ndarray | None = None) -> bool:
    """Whether values of 0 or more are reads, whole or estimated. `values` are the same in order."""
    values = sorted_values(matrix) if values is None else values
    if not (values[-1] > _LARGEST_SCORE or _are_sparse_counts(values)):
        return False
    zeros = int(np.searchsorted(values, 0, side="right"))
    smallest, totals = values[zeros], np.nansum(matrix, axis=0)
    # Intensities lack the smallest numbers; they are piled on a floor or scaled to one total.
    at_floor = np.searchsorted(values, smallest, side="right") - zeros
    follow_depth = totals.max() > 1.25 * totals.min()
    unfloored = smallest < _LARGEST_FLOOR and at_floor <= max(1, len(values) / 100)
    if _are_whole(values):
        return bool(smallest < 1.5 or (zeros and smallest < _LARGEST_FLOOR) or (follow_depth and unfloored))
    if values[-1] <= LARGEST_LOG:
        return False
    # Estimated counts (RSEM, Salmon) are often whole, and unlike TPM they sum to the depth.
    if zeros >= len(values) / 100:
        deep = np.median(totals) > 3e6 and smallest < 5
        if whole_share(values) > 0.25 or (deep and follow_depth):
            return True
        if np.mean(matrix.max(axis=1) < 3) > 0.01:  # unfiltered, and so told by its smallest values
            return False
    # Where one or two reads are common, so are zeros.
    gapless = np.searchsorted(values, 2) > 10 * zeros + len(values) / 500
    if not follow_depth or gapless or not (unfloored or zeros):
        return False
    sound = totals > np.median(totals) / 10
    noise = _counting_noise(matrix[:, sound] * (totals[sound].mean() / totals[sound]))
    return (len(matrix) >= 100 and whole_share(values) > 0.5) or 0.5 < noise < 4


def _are_whole(values: np.ndarray) -> bool:
    return bool((values == np.rint(values)).all())


def _counting_noise(matrix: np.ndarray) -> float:
    """The a of variance = a x mean + b x mean squared, from the faint and the bright genes: 1 for reads."""
    if len(matrix) < 1000 or matrix.shape[1] < 3:
        return 0.0
    means = row_means(matrix)
    matrix, means = matrix[means > 0], means[means > 0]
    noise, (low, high) = row_variances(matrix) / np.square(means), np.quantile(means, [0.2, 0.5])
    if not high > 2 * np.median(means[means <= low]) or low > 200:
        return 0.0
    faint, bright = means <= low, means >= high
    excess = np.nanmedian(noise[faint]) - (shared := np.nanmedian(noise[bright]))
    if excess < shared / 3:
        return 0.0
    return float(excess / (np.median(1 / means[faint]) - np.median(1 / means[bright])))


def _are_sparse_counts(values: np.ndarray) -> bool:
    """Reads in single cells are mostly 0 and ever rarer as they rise, further than grades and calls do."""
    n_each = np.diff(np.searchsorted(values, np.arange(5) - 0.5))
    falling = n_each[0] > len(values) / 2 and (np.diff(n_each) < 0).all()
    return bool(falling and values[-1] > 4 and len(values) >= 1000 and _are_whole(values))


def _are_ratios(matrix: np.ndarray, values: np.ndarray) -> bool:
    """Ratios scatter around 1, clear of 0 and any floor. Small logs lack their link of spread to level."""
    near_zero, lower, upper = np.quantile(values, [0.02, 0.25, 0.75])
    if not (near_zero > max(0.02, values[0]) and 0.25 < lower < 1.25 and 0.8 < upper < 4):
        return False
    return bool(values[-1] > LARGEST_LOG or _growth_of_spread(matrix, share=1) > 0.5)


def _are_small_intensities(matrix: np.ndarray, values: np.ndarray) -> bool:
    """Logs of x + 1 are skewed too, but their spread levels off among the highest genes."""
    middle, top = np.quantile(values[values > 0], [0.5, 0.999])
    return bool(top > 10 * middle and _growth_of_spread(matrix, share=0.1) > 0.5)


def _are_z_scores(matrix: np.ndarray) -> bool:
    rows = matrix[:: len(matrix) // 200 + 1]
    return bool(((np.abs(row_means(rows)) < 0.05) & (np.abs(row_variances(rows) - 1.1) < 0.15)).mean() > 0.95)


def _growth_of_spread(matrix: np.ndarray, share: float) -> float:
    """The slope of log spread on log level in the highest `share` of genes: 1 if noise multiplies."""
    low, high = row_limits(matrix)
    if (varies := high > low).sum() < 10:
        return 0.0
    level, spread = np.log(np.nanmean(matrix[varies], axis=1)), np.log(np.nanstd(matrix[varies], axis=1))
    highest = level >= np.quantile(level, 1 - max(share, 10 / len(level)))
    level = level[highest] - level[highest].mean()
    return float((level * spread[highest]).sum() / (np.square(level).sum() or 1))
