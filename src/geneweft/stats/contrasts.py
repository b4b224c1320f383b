"""Moderated t and F tests of a fitted model's contrasts."""

from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc, stdtr

from .empirical_bayes import Moderated
from .linear_model import LinearFit, fit_model, known_rows, orthonormal

Which = slice | np.ndarray | list[int]


class Tested(NamedTuple):
    """NaN where a gene cannot be tested."""

    statistic: np.ndarray
    p: np.ndarray


def t_statistics(fit: LinearFit, noise: Moderated, which: Which = slice(None)) -> np.ndarray:
    """Genes by contrasts."""
    return fit.effects[:, which] / np.sqrt(fit.unscaled[:, which] * noise.variances[:, None])


def t_tests(fit: LinearFit, noise: Moderated, which: Which = slice(None)) -> Tested:
    """Whether each contrast is 0, two-sided; genes by contrasts."""
    t = t_statistics(fit, noise, which)
    return Tested(t, 2 * stdtr(noise.freedom[:, None], -np.abs(t)))


def f_test(fit: LinearFit, noise: Moderated, which: Which = slice(None)) -> Tested:
    """Whether some contrasts are all 0, for each gene.

    As in limma, the t statistics are combined by their correlation in the design, which is exact without
    weights and gaps. A gene whose gaps hide a contrast is tested on the rest, by the extra sum of squares.
    """
    contrasts = fit.contrasts[which]
    directions = contrasts @ orthonormal(fit.design[known_rows(fit.design)])[1]
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    axes, sizes, _ = np.linalg.svd(directions, full_matrices=False)
    independent = sizes > 1e-6 * sizes[0]
    scores = t_statistics(fit, noise, which) @ (axes[:, independent] / sizes[independent])
    f, rank = np.square(scores).mean(axis=1), np.full(len(scores), float(independent.sum()))
    if (hidden := np.isnan(f)).any():
        extra, rank[hidden] = _extra_squares(fit, hidden, contrasts)
        f[hidden] = extra / rank[hidden] / noise.variances[hidden]
    return Tested(f, fdtrc(rank, noise.freedom, f))


def _extra_squares(fit: LinearFit, rows: np.ndarray, contrasts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The squares and the freedom that the residuals gain if the contrasts are held at 0."""
    free = np.linalg.svd(contrasts)[2][np.linalg.matrix_rank(contrasts) :].T
    weights = None if fit.weights is None else np.broadcast_to(fit.weights, fit.values.shape)[rows]
    known = known_rows(fit.design)
    reduced = np.where(np.abs(product := fit.design[known] @ free) < 1e-12, 0, product)
    null = fit_model(
        fit.values[rows][:, known],
        reduced,
        np.empty((0, free.shape[1])),
        None if weights is None else weights[:, known],
    )
    extra = np.nan_to_num(null.variances * null.freedom) - np.nan_to_num(fit.variances * fit.freedom)[rows]
    gained = null.freedom - fit.freedom[rows]
    return np.maximum(extra, 0), np.where(gained > 0, gained, np.nan)
