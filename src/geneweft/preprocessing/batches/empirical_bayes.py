"""ComBat: each batch's shift and spread for each gene, shrunk towards those of all genes."""

import numpy as np

from ...runtime.errors import GeneweftError
from ...runtime.parallel import on_threads
from ...stats.linear_model import fit_model
from ...stats.moments import group_moments
from ..row_statistics import row_tiles

_SETTLED = 1e-4
_MOST_ROUNDS = 1000


def combat_values(logs: np.ndarray, batches: np.ndarray, protected: np.ndarray) -> np.ndarray:
    """Parametric ComBat (Johnson et al. 2007). `batches` are codes from 0, `protected` samples by terms.

    A gene that is constant in a batch, or has too few values there, stays as it is. If a batch has one
    sample, only the shifts are corrected.
    """
    sizes = np.bincount(batches)
    members = (batches[:, None] == np.arange(len(sizes))).astype(float)
    adjusted, tiles, effects = np.empty(logs.shape), row_tiles(logs.shape), np.zeros((len(logs), 0))
    moments = group_moments(logs, batches)
    usable = np.where(sizes > 1, moments.squares > 0, moments.counts > 0).all(axis=1)
    if protected.shape[1]:
        effects = fit_model(logs, np.column_stack([members, protected])).effects[:, len(sizes) :]
        usable &= ~np.isnan(effects).any(axis=1)
        effects = np.nan_to_num(effects)
        on_threads(lambda rows: np.subtract(logs[rows], effects[rows] @ protected.T, adjusted[rows]), tiles)
        moments = group_moments(adjusted, batches)
    if usable.sum() < 3 or sizes.max() < 2:
        raise GeneweftError("ComBat needs at least 3 genes that vary within every batch.")

    counts, means, squares = (part[usable] for part in moments)
    grand = means @ (sizes / sizes.sum())[:, None]
    # As in sva, where the divisor is n for a complete table, and n - 1 for one with gaps.
    divisors = counts.sum(axis=1, keepdims=True) - (counts < sizes).any()
    spread = np.sqrt(squares.sum(axis=1, keepdims=True) / divisors)
    shifts, variances = _shrunk((means - grand) / spread, squares / spread**2, counts, sizes.min() == 1)
    scales, offsets = np.ones(moments.means.shape), np.zeros(moments.means.shape)
    scales[usable] = 1 / np.sqrt(variances)
    offsets[usable] = grand - (grand + shifts * spread) * scales[usable]

    def correct(rows: slice) -> None:
        kept = effects[rows] @ protected.T if protected.shape[1] else 0
        adjusted[rows] = (logs[rows] - kept) * scales[rows][:, batches] + offsets[rows][:, batches] + kept

    on_threads(correct, tiles)
    return adjusted


def _shrunk(
    shifts: np.ndarray, squares: np.ndarray, counts: np.ndarray, shifts_only: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The posterior shift and variance of each gene in each batch, in units of the gene's own spread."""
    usual, scatter = shifts.mean(axis=0), shifts.var(axis=0, ddof=1)
    if shifts_only:
        return (scatter * shifts + usual) / (scatter + 1), np.ones(shifts.shape)
    by_batch = (np.ascontiguousarray(part.T) for part in (shifts, squares, counts))
    found = [_in_batch(*parts) for parts in zip(*by_batch, usual, scatter, strict=True)]
    return np.column_stack([shift for shift, _ in found]), np.column_stack(
        [variance for _, variance in found]
    )


def _in_batch(
    seen: np.ndarray, squares: np.ndarray, counts: np.ndarray, usual: float, scatter: float
) -> tuple[np.ndarray, np.ndarray]:
    """The priors are normal for shifts and inverse gamma for variances. Each posterior needs the other."""
    shifts, variances = seen, squares / (counts - 1)
    mean, variance = variances.mean(), max(variances.var(ddof=1), 1e-30)
    shape, scale = 2 + mean**2 / variance, mean + mean**3 / variance
    weights, divisors = scatter * counts, counts / 2 + shape - 1
    for _ in range(_MOST_ROUNDS):
        old = shifts, variances
        shifts = (weights * seen + variances * usual) / (weights + variances)
        variances = ((squares + counts * np.square(seen - shifts)) / 2 + scale) / divisors
        if not any(
            (np.abs(new - was) > _SETTLED * np.abs(was)).any()
            for new, was in zip((shifts, variances), old, strict=True)
        ):
            break
    return shifts, variances
