"""The genes that mark each group of samples."""

import numpy as np
import pandas as pd

from ...distance.centroids import cluster_sums
from ...validation.groups import share


def marker_genes(values: np.ndarray, ids: pd.Index, labels: np.ndarray, n_markers: int) -> pd.DataFrame:
    """For each group of columns, from 1, the rows that lie highest above the other groups, by a t statistic.

    Each gene's variance is averaged with the median gene's, so that tiny but steady differences do not lead.
    """
    by_sample = np.ascontiguousarray(values.T)
    sums, counts = (part[1:] for part in cluster_sums(by_sample, labels))
    squares = cluster_sums(np.square(by_sample, out=by_sample), labels)[0][1:].sum(axis=0)
    total, n_values = sums.sum(axis=0), counts.sum(axis=0)
    tables = []
    for number, (own, n_own) in enumerate(zip(sums, counts, strict=True), 1):
        inside, outside = share(own, n_own), share(total - own, n_values - n_own)
        variances = share(np.maximum(squares - own * inside - (total - own) * outside, 0), n_values - 2)
        known = np.flatnonzero(~np.isnan(variances) & (inside > outside))
        usual = max(np.nanmedian(variances), np.finfo(float).eps) if len(known) else 0
        difference, n_inside, n_all = (inside - outside)[known], n_own[known], n_values[known]
        t = difference / np.sqrt((variances[known] + usual) / 2 * n_all / (n_inside * (n_all - n_inside)))
        best = np.argsort(-t, kind="stable")[:n_markers]
        tables.append(
            pd.DataFrame(
                {"cluster": number, "id": ids[known[best]], "difference": difference[best], "t": t[best]}
            )
        )
    return pd.concat(tables, ignore_index=True)
