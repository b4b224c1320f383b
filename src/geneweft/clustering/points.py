"""Rows as complete points in Euclidean space, for the methods that average them."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from ..distance.ranks import ranked_rows
from ..distance.transforms import scale_rows
from ..distance.usable import require_usable
from ..model.expression import ById, Data, as_expression
from ..model.pairwise import Distances
from ..model.partition import numbered_by_size
from ..runtime.errors import GeneweftError, check_choice, check_count, counted
from .reduction.pca_imputation import fill_gaps

PointMetric = Literal["euclidean", "pearson", "uncentred", "spearman"]

_LARGEST = 1e30  # beyond it, powers of the values overflow


class Points(NamedTuple):
    """`values` are sorted by identifier, so that a result does not depend on the order of the input."""

    values: np.ndarray
    ids: pd.Index
    samples: pd.Index
    table: ById

    def by_input(self, per_point: np.ndarray) -> np.ndarray:
        return self.table.restore_rows(per_point)

    def numbered(self, groups: np.ndarray) -> pd.Series:
        return labels_by_input(groups, self.table.rows, self.ids)

    def as_profiles(self, points: np.ndarray) -> np.ndarray:
        """Points with the weights undone and the input's columns; NaN in a column without weight."""
        if (weights := self.table.weights) is None:
            return self.table.restore_columns(points)
        profiles = np.full((len(points), len(weights)), np.nan)
        profiles[:, weights > 0] = points / np.sqrt(weights[weights > 0])
        return self.table.restore_columns(profiles)


def points_of(data: Data, metric: str, n_clusters: int | None = None) -> Points:
    """Weigh the columns and fill the gaps. Under a correlation r, squared distances become 2 (1 - r)."""
    check_choice("metric", metric, PointMetric)
    if isinstance(data, Distances):
        raise GeneweftError(
            "This method averages rows, so it needs their values. For distances, use k-medoids or a tree."
        )
    expression = as_expression(data)
    check_cluster_count(n_clusters, len(expression.genes))
    require_usable(expression, metric)
    table = expression.by_id()
    values, weights = table.values, np.ones(len(table.columns)) if table.weights is None else table.weights
    if not weights.all():
        values, weights = values.compress(weights > 0, axis=1), weights[weights > 0]
    if (largest := max(np.nanmax(values), -np.nanmin(values))) > _LARGEST:
        raise GeneweftError(f"A value of the size {largest:.3g} is no measurement; leave such cells empty.")
    if metric != "euclidean" and (gaps := np.isnan(values)).any():
        # On one scale, a faint row's gaps are estimated as well as a strong row's.
        scale_rows(values, weights, metric != "uncentred")
        values *= np.sqrt(np.einsum("ij,j->i", ~gaps, weights))[:, None]
    fill_gaps(values)
    if metric == "spearman":
        values = ranked_rows(values, weights)
    if metric != "euclidean":
        scale_rows(values, weights, metric != "uncentred")
    if table.weights is not None:
        values *= np.sqrt(weights)
    if n_clusters is not None:
        _require_distinct(values, n_clusters)
    return Points(values, expression.genes, expression.samples, table)


def check_cluster_count(n_clusters: int | None, n_rows: int) -> None:
    if n_clusters is not None:
        check_count("n_clusters", n_clusters)
    if n_rows < (n_clusters or 1):
        raise GeneweftError(
            f"{counted(n_rows, 'row')} cannot make {counted(n_clusters or 1, 'cluster')}."
            + (f" Ask for {n_rows:,} or fewer." if n_rows else "")
        )


def _require_distinct(points: np.ndarray, n_clusters: int) -> None:
    for sample in (points[: 2 * n_clusters], points):
        shadows = np.sort(np.einsum("ij,j->i", sample, np.sin(np.arange(1, points.shape[1] + 1) ** 2)))
        distinct = 1 + int((np.diff(shadows) > 1e-14 * np.abs(sample).max()).sum())
        if distinct >= n_clusters:
            return
    raise GeneweftError(
        f"Under this metric the data hold only {counted(distinct, 'distinct row')}, too few for "
        f"{n_clusters:,} clusters. Ask for fewer."
    )


def labels_by_input(groups: np.ndarray, rows: np.ndarray, ids: pd.Index) -> pd.Series:
    """Cluster numbers by size, for group codes of the items at the input positions `rows`."""
    return pd.Series(numbered_by_size(groups)[np.argsort(rows)], ids)
