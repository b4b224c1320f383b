"""The one linear model: least squares for all genes at once, with weights and missing values."""

from dataclasses import dataclass

import numpy as np

from ..runtime.parallel import on_threads, spans

_TILE_CELLS = 1 << 17
_ROUNDING = 1e-10


@dataclass(frozen=True, eq=False)
class LinearFit:
    """One model, fitted to each gene.

    Attributes
    ----------
    effects
        Genes by contrasts; NaN where a gene's values cannot give the contrast.
    unscaled
        The variance of each effect, if the residual variance were 1.
    variances, freedom
        Each gene's residual variance (NaN without freedom), and its degrees of freedom.
    means
        Each gene's plain mean.
    values, design, contrasts, weights
        What was fitted; the values are not copied.
    """

    effects: np.ndarray
    unscaled: np.ndarray
    variances: np.ndarray
    freedom: np.ndarray
    means: np.ndarray
    values: np.ndarray
    design: np.ndarray
    contrasts: np.ndarray
    weights: np.ndarray | None


def fit_model(
    values: np.ndarray,
    design: np.ndarray,
    contrasts: np.ndarray | None = None,
    weights: np.ndarray | None = None,
) -> LinearFit:
    """Fit `design` (samples by coefficients) to each row of `values`, in tiles of rows.

    Each row of `contrasts` is a sum of coefficients to estimate; by default the coefficients themselves.
    `weights` are precisions, for each sample or each value. Missing values, weights of 0 and samples with
    a NaN in `design` are left out. The design need not have full rank.
    """
    contrasts = np.eye(design.shape[1]) if contrasts is None else np.atleast_2d(contrasts)
    known = known_rows(design)
    used = slice(None) if known.all() else known
    basis, to_basis = orthonormal(design[used])
    turned, n_apart = _with_disjoint_first(design[used], basis)
    basis, wanted = turned, contrasts @ to_basis @ (basis.T @ turned)

    def fit_tile(rows: slice) -> tuple[np.ndarray, ...]:
        tile = np.asarray(values[rows, used], dtype=np.float64)
        precisions = (
            None
            if weights is None
            else np.broadcast_to(weights, values.shape)[rows, used].astype(np.float64, copy=False)
        )
        return _fit_tile(tile, precisions, basis, n_apart, wanted)

    rank = basis.shape[1]
    widest = max(len(basis), (rank - n_apart + 1) * (rank + len(contrasts)) // 8, 1)
    tiles = on_threads(fit_tile, spans(len(values), max(_TILE_CELLS // widest, 64)) or [slice(0)])
    effects, unscaled, squares, freedom, means = (np.concatenate(part) for part in zip(*tiles, strict=True))
    lost = ~is_estimable(design[used], contrasts)
    effects[:, lost] = unscaled[:, lost] = np.nan
    variances = squares / np.where(freedom > 0, freedom, np.nan)
    return LinearFit(effects, unscaled, variances, freedom, means, values, design, contrasts, weights)


def orthonormal(design: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Orthonormal columns that span the design's, and the matrix T with `design @ T` equal to them."""
    lengths = np.linalg.norm(design, axis=0)
    lengths[lengths == 0] = 1
    left, sizes, right = np.linalg.svd(design / lengths, full_matrices=False)
    kept = sizes > _ROUNDING * sizes.max(initial=0)
    return left[:, kept], right[kept].T / sizes[kept] / lengths[:, None]


def is_estimable(design: np.ndarray, contrasts: np.ndarray) -> np.ndarray:
    """Whether the design can give each contrast."""
    basis, to_basis = orthonormal(design)
    missed = contrasts - (contrasts @ to_basis) @ (basis.T @ design)
    return np.linalg.norm(missed, axis=1) <= 1e-6 * np.linalg.norm(contrasts, axis=1)


def _with_disjoint_first(design: np.ndarray, basis: np.ndarray) -> tuple[np.ndarray, int]:
    """The basis, turned to begin with columns of the design that share no sample, and their number.

    Such columns, as of groups or of donors, stay orthogonal under any weights, and so cost next to nothing.
    """
    support, taken, apart = design != 0, np.zeros(len(design), dtype=bool), []
    for column in np.argsort(support.sum(axis=0), kind="stable"):
        if support[:, column].any() and not (taken & support[:, column]).any():
            taken |= support[:, column]
            apart.append(column)
    first = design[:, apart] / np.linalg.norm(design[:, apart], axis=0)
    rest = np.linalg.qr(basis.T @ first, "complete").Q[:, len(apart) :]
    return np.column_stack([first, basis @ rest]), len(apart)


def _fit_tile(
    values: np.ndarray, weights: np.ndarray | None, basis: np.ndarray, n_apart: int, contrasts: np.ndarray
) -> tuple[np.ndarray, ...]:
    means = values.sum(axis=1) / max(len(basis), 1)
    present = None
    if (gappy := np.isnan(means)).any():
        present = ~np.isnan(values)
        values, counts = np.where(present, values, 0), present.sum(axis=1)
        means = values.sum(axis=1) / np.where(counts > 0, counts, np.nan)
    if weights is not None:
        weights = weights if present is None else np.where(present, weights, 0)
        return *_weighted(values, weights, basis, n_apart, contrasts), means
    parts = _ordinary(values, basis, contrasts)
    if present is not None:
        refitted = _weighted(values[gappy], present[gappy].astype(np.float64), basis, n_apart, contrasts)
        for part, own in zip(parts, refitted, strict=True):
            part[gappy] = own
    return *parts, means


def _ordinary(values: np.ndarray, basis: np.ndarray, contrasts: np.ndarray) -> tuple[np.ndarray, ...]:
    scores = values @ basis
    squares = _unexplained(np.einsum("ij,ij->i", values, values), np.einsum("ij,ij->i", scores, scores))
    unscaled = np.tile(np.square(contrasts).sum(axis=1), (len(values), 1))
    return scores @ contrasts.T, unscaled, squares, np.full(len(values), float(len(basis) - basis.shape[1]))


def _weighted(
    values: np.ndarray, weights: np.ndarray, basis: np.ndarray, n_apart: int, contrasts: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Solve each gene's normal equations, with the genes along the last axis.

    The disjoint columns are eliminated at once, and the rest by Cholesky's method, in which the values and
    the contrasts ride along as further rows. A pivot of 0 is a coefficient that the gene's gaps hide: it is
    skipped, and the contrasts that lean on it are lost.
    """
    apart, rest, direct = basis[:, :n_apart], basis[:, n_apart:], contrasts[:, :n_apart]
    weighted, n_rest = weights * values, rest.shape[1]
    least, slack = _ROUNDING * weights.mean(axis=1), 1e-5 * np.linalg.norm(contrasts, axis=1)[:, None]
    totals, pivots = basis.T @ weighted.T, np.square(apart).T @ weights.T
    seen = pivots > least
    inverse = 1 / np.where(seen, pivots, np.inf)
    alone = totals[:n_apart] * inverse
    effects, unscaled = direct @ alone, np.square(direct) @ inverse
    explained = np.einsum("kg,kg->g", alone, totals[:n_apart])
    freedom = np.count_nonzero(weights, axis=1) - seen.sum(axis=0, dtype=np.float64)
    lost = np.abs(direct) @ ~seen > slack

    crossed = np.empty((n_rest, n_apart, len(values)))
    for j in range(n_rest):
        crossed[j] = (apart * rest[:, [j]]).T @ weights.T
    factor = np.empty((n_rest + 1 + len(contrasts), n_rest, len(values)))
    scores, solved = factor[n_rest], factor[n_rest + 1 :]
    for j in range(n_rest):
        shares = crossed[j] * inverse
        factor[j:n_rest, j] = (rest[:, j:] * rest[:, [j]]).T @ weights.T
        factor[j:n_rest, j] -= np.einsum("ikg,kg->ig", crossed[j:], shares)
        scores[j] = totals[n_apart + j] - np.einsum("kg,kg->g", crossed[j], alone)
        solved[:, j] = contrasts[:, [n_apart + j]] - direct @ shares
        column = factor[j:, j]
        column -= np.einsum("ikg,kg->ig", factor[j:, :j], factor[j, :j])
        if not (seen := column[0] > least).all():
            lost |= ~seen & (np.abs(solved[:, j]) > slack)
        column /= np.sqrt(np.where(seen, column[0], np.inf))
        freedom -= seen
    effects += np.einsum("ikg,kg->ig", solved, scores)
    unscaled += np.einsum("ikg,ikg->ig", solved, solved)
    explained += np.einsum("kg,kg->g", scores, scores)
    effects[lost] = unscaled[lost] = np.nan
    return effects.T, unscaled.T, _unexplained(np.einsum("ij,ij->i", weighted, values), explained), freedom


def _unexplained(total: np.ndarray, explained: np.ndarray) -> np.ndarray:
    return np.where(total - explained > 1e-14 * total, total - explained, 0)


def known_rows(design: np.ndarray) -> np.ndarray:
    """A mask of the samples that have every term."""
    return ~np.isnan(design).any(axis=1)


def rank_of(design: np.ndarray) -> int:
    """Among the samples that have every term."""
    return orthonormal(design[known_rows(design)])[0].shape[1]
