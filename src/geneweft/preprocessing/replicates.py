"""Replicate samples: average them, and measure the noise between them."""

import numpy as np
import pandas as pd

from ..model.expression import Data, Expression, as_expression
from ..model.sample_groups import PerSample, sample_groups
from ..runtime.errors import GeneweftError, check_choice, counted
from ..stats.moments import group_moments
from .filters import without
from .row_statistics import row_medians, row_variances
from .transforms import Average


def average_replicates(data: Data, *, replicates: PerSample, average: Average = "mean") -> Expression:
    """Give each group of replicates one column: the average of the values that are present.

    The columns are named after the groups, in order of first appearance. Annotation on which the
    replicates of every group agree is kept. Normalise and take logs first.

    Parameters
    ----------
    replicates
        The sample sheet's column whose value replicates share, or a group for each sample.
    average
        Whether the mean or the median is taken.

    Examples
    --------
    >>> import geneweft as gw
    >>> gw.average_replicates([[1, 3, 8]], replicates=["a", "a", "b"]).values.tolist()
    [[2.0, 8.0]]
    """
    check_choice("average", average, Average)
    expression = as_expression(data)
    codes, names = pd.factorize(sample_groups(expression, replicates))
    if average == "mean":
        values = group_moments(expression.values, codes).means
    else:
        values = np.column_stack(
            [row_medians(expression.values[:, codes == code]) for code in range(len(names))]
        )
    sheet, weights = expression.sample_info.reset_index(drop=True), expression.sample_weights
    agreed = (sheet.groupby(codes).nunique(dropna=False) == 1).all().to_numpy(bool)
    return expression.noting(
        f"Took the {average} of replicates: {len(codes):,} samples became {counted(len(names), 'column')}.",
        values=values,
        samples=pd.Index(names),
        sample_info=sheet.iloc[np.unique(codes, return_index=True)[1], agreed].reset_index(drop=True),
        sample_weights=None if weights is None else np.bincount(codes, weights) / np.bincount(codes),
    )


def filter_noise(
    data: Data, *, replicates: PerSample | None = None, noise_sd: float | None = None
) -> Expression:
    """Remove the genes that vary no more than replicates do, however well their shapes correlate.

    A gene stays if its SD over all samples is above the noise. Give either `replicates` or `noise_sd`.

    Parameters
    ----------
    replicates
        The sample sheet's column whose value replicates share, or a group for each sample. The noise is
        then the root of the variance within groups, pooled over all groups and genes.
    noise_sd
        The SD between replicates, if it is known.
    """
    if (replicates is None) == (noise_sd is None):
        raise GeneweftError("Give either replicates or noise_sd.")
    expression = as_expression(data)
    if replicates is not None:
        noise_sd = _pooled_sd(expression.values, sample_groups(expression, replicates))
    varies = np.sqrt(row_variances(expression.values)) > noise_sd
    return without(expression, ~varies, f"an SD within the noise of replicates ({noise_sd:.3g})")


def _pooled_sd(values: np.ndarray, groups: np.ndarray) -> float:
    moments = group_moments(values, pd.factorize(groups)[0])
    squares, freedom = moments.squares.sum(), moments.freedom.sum()
    if freedom == 0:
        raise GeneweftError("No two samples are in the same group, so there are no replicates to compare.")
    return float(np.sqrt(squares / freedom))
