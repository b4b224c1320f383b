"""The genes that mark each group of samples."""

import numpy as np
import pandas as pd

from ...model.expression import Expression
from ...model.identifiers import id_order
from ...stats.empirical_bayes import moderate
from ...stats.moments import group_moments
from .centroids import Centroids


def marker_genes(logs: Expression, labels: np.ndarray, n_markers: int) -> pd.DataFrame:
    """For each group, from 1, the genes that lie highest above the other samples, by a moderated t."""
    if labels.max() < 2 or not n_markers:
        return pd.DataFrame({"cluster": labels[:0], "id": logs.genes[:0], "difference": [], "t": []})
    moments = group_moments(logs.values, labels - 1)
    variances = moderate(moments.pooled_variances, moments.freedom, robust=False).variances
    variances = np.where(variances > 0, variances, 1)  # without replicates, by the difference alone
    by_id, totals, symbols = id_order(logs.genes, logs.values), moments.counts.sum(axis=1), logs.symbols
    tables, grand_means = [], moments.grand_means
    for number, (inside, means) in enumerate(zip(moments.counts.T, moments.means.T, strict=True), 1):
        outside = np.where(inside < totals, totals - inside, np.nan)
        difference = (means - grand_means) * totals / outside
        t = difference * np.sqrt(inside * outside / totals / variances)
        best = by_id[np.argsort(-t[by_id].astype(np.float32), kind="stable")[:n_markers]]
        best = best[t[best] > 0]
        table = pd.DataFrame(
            {"cluster": number, "id": logs.genes[best], "difference": difference[best], "t": t[best]}
        )
        tables.append(table if symbols is None else table.assign(symbol=symbols.to_numpy()[best]))
    return pd.concat(tables, ignore_index=True)


def leading_genes(logs: Expression, genes: np.ndarray, centroids: Centroids, count: int) -> pd.DataFrame:
    """Enough markers to name groups by, without another pass over the matrix: `centroids` are of `genes`."""
    rises = (centroids.means - centroids.sizes @ centroids.means / centroids.sizes.sum()) / centroids.spreads
    best = genes[np.argsort(-rises, kind="stable")[:, :count]]
    table = pd.DataFrame(
        {"cluster": np.arange(best.size) // best.shape[1] + 1, "id": logs.genes[best.ravel()]}
    )
    return (
        table if (symbols := logs.symbols) is None else table.assign(symbol=symbols.to_numpy()[best.ravel()])
    )
