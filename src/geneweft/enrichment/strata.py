"""Bands of expression, within which genes are equally likely to be in a cluster."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..model.expression import Expression, as_expression
from ..preprocessing.scales import scale_of

_GENES_PER_BAND, _MOST_BANDS = 250, 50
# The columns by which a table of DESeq2, limma or edgeR is known, and those that have its genes' levels.
_OF_TESTS, _OF_LEVELS = ("pvalue", "p.value", "padj", "fdr", "p"), ("basemean", "aveexpr", "logcpm")


def expression_levels(background: Any) -> np.ndarray | None:
    """Each row's mean, if the background is a matrix of abundances and not of ratios or centred values."""
    if isinstance(background, pd.DataFrame):
        background = background.select_dtypes("number").replace([np.inf, -np.inf], np.nan)
        if background.shape[1] == 0:
            return None
    elif not (isinstance(background, Expression) or hasattr(background, "var_names")):
        return None
    expression = as_expression(background)
    headings = expression.samples.astype(str).str.lower()
    if headings.isin(_OF_TESTS).any():
        column = np.flatnonzero(headings.isin(_OF_LEVELS))
        return np.nan_to_num(expression.values[:, column[0]], nan=-np.inf) if len(column) else None
    if expression.level == "relative" or (scale := scale_of(expression)) == "ratio":
        return None
    means = expression.values.mean(axis=1)
    gaps = np.flatnonzero(np.isnan(means))
    means[gaps] = pd.DataFrame(expression.values[gaps]).mean(axis=1)
    if not len(known := means[~np.isnan(means)]):
        return None
    # Logs of abundances may lie around 0 too, but they span many doublings.
    if (
        expression.level == "unknown"
        and scale in ("log", "unknown")
        and known.std() < 2
        and abs(np.median(known)) < 1
    ):
        return None
    return np.nan_to_num(means, nan=-np.inf).astype(np.float32)  # rounding hides the order of the sums


def bands_of(levels: np.ndarray) -> np.ndarray:
    """A code from 0 for bands of about equally many genes. Equal levels share one."""
    n_bands = np.clip(len(levels) // _GENES_PER_BAND, 1, _MOST_BANDS)
    edges = np.sort(levels)[len(levels) * np.arange(1, n_bands) // n_bands]
    return np.unique(np.searchsorted(edges, levels, side="right"), return_inverse=True)[1].astype(np.int8)


def by_band(terms: sparse.csr_array, bands: np.ndarray, among: np.ndarray | None = None) -> np.ndarray:
    """How many genes each term (row) has in each band, if need be among some only."""
    n_terms, n_bands = terms.shape[0], int(bands.max()) + 1
    cells = np.repeat(np.arange(n_terms) * n_bands, np.diff(terms.indptr)) + bands[terms.indices]
    cells = cells if among is None else cells[among[terms.indices]]
    return np.bincount(cells, minlength=n_terms * n_bands).reshape(n_terms, n_bands)


def populations(terms: np.ndarray, clusters: np.ndarray, band_sizes: np.ndarray) -> np.ndarray:
    """For clusters by terms, both counted by band: the size of background that gives their expected overlap.

    Drawing within bands gives a sum of hypergeometric counts. It is tested as one such count with the same
    mean, which is exact for one band, and else has a little more variance if the cluster favours some bands.
    """
    expected = (clusters / np.maximum(band_sizes, 1)) @ terms.T
    products = np.outer(clusters.sum(axis=1), terms.sum(axis=1))
    sizes = np.divide(
        products, expected, out=np.full(products.shape, band_sizes.sum() * 1.0), where=expected > 0
    )
    return np.rint(sizes).astype(np.int64)
