"""Give all samples the same overall level."""

import numpy as np

from ..model.expression import Data, Expression, as_expression
from ..runtime.errors import GeneweftError
from ..runtime.parallel import on_threads
from .row_statistics import evenly, row_means, row_medians, row_tiles, row_variances
from .scales import scale_of

# In a shorter list of chosen genes, a shift of most of them may be the finding itself.
MANY_GENES = 2000
_ENOUGH_GENES = 2500


def median_normalise(data: Data) -> Expression:
    """Shift each sample of logs, so that its typical gene lies at that gene's usual level.

    The shift is the median, over the brighter half of the genes, of the sample's difference from the gene's
    mean; the middle sample stays where it is. Missing values are left out, so a sample that lacks its faint
    genes is not taken to be bright. Differences within a sample do not change. Time is linear.

    Examples
    --------
    >>> gw.median_normalise([[1.5, 3.5, 1.5], [4, 6, 4], [7, 9, 7]]).values[1].round(6).tolist()
    [4.0, 4.0, 4.0]
    """
    expression = as_expression(data)
    if scale_of(expression) != "log":
        raise GeneweftError("Samples are shifted on a log scale. Take log2 first.")
    shifts = sample_levels(expression.values)
    return expression.noting(levelling(shifts), values=expression.values - shifts)


def levelling(shifts: np.ndarray) -> str:
    return f"Brought the samples to one level, by shifts of {-shifts.max():+.2g} to {-shifts.min():+.2g}."


def sample_levels(logs: np.ndarray) -> np.ndarray:
    """How far each sample lies above the middle one."""
    shifts = row_medians(_bright_deviations(logs).T)
    return np.nan_to_num(shifts - row_medians(shifts[None]))


def are_off_level(logs: np.ndarray) -> bool:
    """Whether the samples differ as by depth or loading, which moves all genes, where biology moves some.

    Taking out the samples' levels steadies half of the genes by chance. Here it steadies two thirds.
    """
    deviations = _bright_deviations(logs)
    shifts = np.nan_to_num(row_medians(deviations.T))
    return bool(np.mean(row_variances(deviations - shifts) < 0.99 * row_variances(deviations)) > 2 / 3)


def _bright_deviations(logs: np.ndarray) -> np.ndarray:
    means = np.concatenate(on_threads(lambda rows: row_means(logs[rows]), row_tiles(logs.shape)))
    measured = np.argsort(means)[: np.count_nonzero(~np.isnan(means))]
    bright = evenly(measured[len(measured) // 2 :], _ENOUGH_GENES)
    return logs[bright] - means[bright, None]
