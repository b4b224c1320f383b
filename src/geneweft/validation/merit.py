"""How well clusters predict a column that they were not made from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..distance.centroids import cluster_sums
from ..distance.usable import set_aside_unusable
from ..model.expression import Data, Expression, as_expression
from ..model.methods import Method
from ..runtime.errors import GeneweftError, check_count
from ..runtime.messages import muted
from ..runtime.parallel import run_tasks
from ..runtime.seeds import random_stream
from .groups import share
from .reclustering import cluster_counts, in_id_order, labels_of_all

_MOST_SINGLE_COLUMNS = 200
_FOLDS_OF_MANY = 20


@dataclass(frozen=True, eq=False, repr=False)
class Merit:
    """Yeung's figure of merit. Lower is better.

    Attributes
    ----------
    table
        For each `n_clusters`: the `merit`, and the `control`, which is what random clusters score.
    by_column
        Each column's part of the merit (rows), for each number of clusters.
    """

    table: pd.DataFrame
    by_column: pd.DataFrame

    def __repr__(self) -> str:
        return "Figure of merit (lower is better)\n" + self.table.to_string(index=False, max_rows=20)


def figure_of_merit(
    data: Data,
    method: Method,
    *,
    n_clusters: int | Sequence[int] = range(2, 11),
    n_folds: int | None = None,
    seed: int = 0,
) -> Merit:
    """Cluster without a column, and measure how far its values scatter within those clusters.

    A column's figure is √(Σ(x - cluster mean)² / (n - k)), over the n items and k clusters observed in it,
    and the merit is the sum over columns. Dividing by n - k takes out the gain that more clusters bring by
    chance, so random clusters score the column's standard deviation. Unassigned items count as one more
    cluster. The cost is one run of the method for each fold and, unless it gives a tree, each number.

    Parameters
    ----------
    data
        The items are its rows. Standardise them first if the method compares their shapes.
    method
        A function from data to a Tree, or from data and `n_clusters` to a Partition or labels.
    n_clusters
        The numbers of clusters to try.
    n_folds
        Leave out the columns in this many random groups. By default they go one at a time, or in 20 groups
        if there are over 200.
    seed
        Sets the folds and the method's random choices.

    References
    ----------
    Yeung, Haynor and Ruzzo (2001), Bioinformatics 17:309.
    """
    given = as_expression(data)
    n_items, n_columns = given.shape
    counts = cluster_counts(n_clusters, 1, n_items - 1, f"there are {n_items:,} items")
    if n_folds is None:
        n_folds = max(n_columns, 2) if n_columns <= _MOST_SINGLE_COLUMNS else _FOLDS_OF_MANY
    folds = column_folds(n_columns, n_folds, seed)
    expression, _ = in_id_order(given)
    scores = run_tasks(_score_fold, (method, expression, counts, seed), folds, "Figure of merit")
    figures = np.concatenate(scores)[np.argsort(np.concatenate(folds))]
    merits = {"merit": np.nansum(figures, axis=0), "control": control_merit(expression.values)}
    table = pd.DataFrame({"n_clusters": counts, **merits})
    return Merit(table, pd.DataFrame(figures, expression.samples, pd.Index(counts, name="n_clusters")))


def column_folds(n_columns: int, n_folds: int, seed: int) -> list[np.ndarray]:
    """The positions of the columns in each random fold."""
    if n_columns < 2:
        raise GeneweftError("The figure of merit leaves a column out, so it needs at least two.")
    check_count("n_folds", n_folds, least=2)
    shuffled = random_stream(seed).permutation(n_columns)
    return [np.sort(fold) for fold in np.array_split(shuffled, min(n_folds, n_columns))]


def fold_merits(
    method: Method,
    expression: Expression,
    counts: list[int],
    fold: np.ndarray,
    scored: np.ndarray,
    random: np.random.Generator,
) -> np.ndarray:
    """The figure of each column of `scored` in the fold (rows), for each number of clusters."""
    rest = expression.T.take(np.delete(np.arange(expression.shape[1]), fold)).T
    try:
        found = _labels(method, rest, counts, random)
    except GeneweftError as error:
        kept = f"{rest.shape[1]:,} of the {expression.shape[1]:,} columns"
        raise GeneweftError(f"The figure of merit clusters on {kept}. {error}") from None
    left_out = scored.take(fold, axis=1)
    return np.column_stack([_scatter(left_out, labels) for labels in found])


def control_merit(values: np.ndarray) -> float:
    return float(np.nansum(_scatter(values, np.zeros(len(values), dtype=np.int64))))


def _score_fold(job: tuple[Method, Expression, list[int], int], fold: np.ndarray) -> np.ndarray:
    method, expression, counts, seed = job
    return fold_merits(method, expression, counts, fold, expression.values, random_stream(seed, fold[0]))


def _labels(method: Method, rest: Expression, counts: list[int], random: np.random.Generator) -> np.ndarray:
    try:
        return labels_of_all(method, rest, counts, random)
    except GeneweftError:
        # Without a column a row may be flat or too sparse for the method; it then goes unassigned.
        with muted():
            numbered = replace(rest, genes=pd.RangeIndex(len(rest.genes)), gene_info=pd.DataFrame())
            usable = set_aside_unusable(numbered, "pearson" if rest.shape[1] > 2 else "euclidean").genes
        if not counts[-1] < len(usable) < len(rest.genes):
            raise
    labels = np.zeros((len(counts), len(rest.genes)), dtype=np.int64)
    labels[:, usable] = labels_of_all(method, rest.take(usable.to_numpy()), counts, random)
    return labels


def _scatter(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    sums, counts = cluster_sums(values, labels)
    deviations = values - share(sums, counts)[labels]
    squares = np.nansum(np.square(deviations, out=deviations), axis=0)
    return np.sqrt(share(squares, counts.sum(axis=0) - np.count_nonzero(counts, axis=0)))
