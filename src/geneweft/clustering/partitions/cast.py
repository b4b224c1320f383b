"""The cluster affinity search technique (CAST)."""

from typing import get_args

import numpy as np
import pandas as pd

from ...distance.metrics import DIFFERENCES, Metric
from ...model.expression import Data
from ...model.pairwise import Distances
from ...model.partition import Partition
from ...runtime.blas import serial_blas
from ...runtime.errors import GeneweftError, check_count, counted, warn
from ...runtime.messages import note
from ...runtime.seeds import random_stream
from ..items import Items, items_of
from ..points import PointMetric, Points, points_of
from .cast_affinities import Affinities, Correlations, Similarities
from .cast_growth import ROUNDING, grow_clusters, seed_order

_USUAL_THRESHOLD = 0.5
_CLEANING_ROUNDS = 20
_WAITING_SHARE = 0.4
_BISECTIONS = 14


def cast(
    data: Data | Distances,
    *,
    threshold: float | None = None,
    n_clusters: int | None = None,
    metric: Metric = "pearson",
    min_size: int = 2,
) -> Partition:
    """Find clusters whose members are on average at least `threshold` alike; the rest stay unassigned.

    One cluster is open at a time, seeded by the most crowded row left. It adds the row of highest mean
    similarity while that reaches the threshold, and removes the lowest while it does not, until it is stable.
    Cleaning then moves each row to the cluster that it is most like, for up to 20 rounds. It needs no seed.

    For Pearson, uncentred and Spearman correlation, the similarity is r, memory is linear in the rows, and
    missing values are estimated from the leading principal components. Otherwise it takes a matrix, and the
    similarity is 1 - d, with distances scaled to a largest of 1 if they have no scale of their own. For a
    table of similarities, pass `Distances.from_similarities(table)`.

    Parameters
    ----------
    threshold
        The least mean similarity of a member to the rest of its CAST cluster; by default 0.5.
    n_clusters
        Instead of `threshold`: the number of clusters, for which a threshold is then found.
    metric
        The distance. It is ignored if the data are distances already.
    min_size
        The fewest members of a cluster.

    Returns
    -------
    Partition
        The detail `affinity` is each row's mean similarity to its cluster, or to the nearest if unassigned.

    References
    ----------
    Ben-Dor, Shamir and Yakhini (1999), Journal of Computational Biology 6:281.

    Examples
    --------
    >>> import geneweft as gw
    >>> rows = [[1, 2, 3], [2, 4, 7], [0, 1, 3], [3, 2, 1], [9, 5, 0], [0, 9, 0]]
    >>> gw.cast(rows, threshold=0.8).labels.tolist()
    [1, 1, 1, 2, 2, 0]
    """
    check_threshold(threshold, n_clusters)
    check_count("min_size", min_size, least=2)
    rows: Points | Items
    affinities: Affinities
    if metric in get_args(PointMetric) and metric not in DIFFERENCES and not isinstance(data, Distances):
        rows = points_of(data, metric, n_clusters)
        affinities, used = Correlations(rows.values), str(metric)
    else:
        rows = items_of(data, metric, n_clusters)
        affinities, used = _similarities(rows), rows.space.metric
    if n_clusters is not None and n_clusters * min_size > len(affinities):
        raise GeneweftError(
            f"{counted(len(affinities), 'row')} cannot make {n_clusters:,} clusters of {min_size} or more."
        )
    with serial_blas():
        seeds = seed_order(affinities)
        if n_clusters is None:
            threshold = _USUAL_THRESHOLD if threshold is None else threshold
            groups = grow_clusters(affinities, seeds, threshold, min_size)
            groups, affinity = _clean(affinities, groups, threshold, min_size)
        else:
            threshold, groups, affinity = _find_threshold(affinities, seeds, n_clusters, min_size)
    details = pd.DataFrame({"affinity": rows.by_input(affinity).astype(np.float64).round(5)}, rows.ids)
    parameters = {
        "threshold": threshold,
        "metric": used,
        "min_size": min_size,
        "n_clusters": int(groups.max() + 1),
    }
    return Partition(rows.numbered(groups), "cast", details, parameters=parameters)


def check_threshold(threshold: float | None, n_clusters: int | None) -> None:
    if threshold is not None and n_clusters is not None:
        raise GeneweftError("CAST takes a `threshold` or `n_clusters`, not both: the one decides the other.")
    if threshold is not None and not -1 <= threshold <= 1:
        raise GeneweftError(f"threshold is a similarity, from -1 to 1, not {threshold}.")


def _similarities(items: Items) -> Similarities:
    matrix, metric = items.space.matrix(filled=True), items.space.metric
    # Given distances of up to 2 may well be 1 - r.
    if metric in DIFFERENCES or matrix.max() > 2:
        matrix /= matrix.max() or 1
    return Similarities(np.subtract(1, matrix, dtype=np.float32, casting="same_kind"))


def _clean(
    affinities: Affinities, groups: np.ndarray, threshold: float, min_size: int
) -> tuple[np.ndarray, np.ndarray]:
    """Move every item to the cluster that it is most like; an unassigned one must reach the threshold."""
    random = random_stream(0)
    for done in range(_CLEANING_ROUNDS + 1):
        if groups.max() < 0:
            return groups, np.full(len(groups), np.nan)
        best, affinity = affinities.best_clusters(groups)
        wanted = np.where((groups >= 0) | (affinity >= threshold - ROUNDING), best, -1)
        if done == _CLEANING_ROUNDS or np.array_equal(wanted, groups):
            break
        # Items that all move at once swap places for ever, so after the first round some wait.
        waiting = random.random(len(groups)) < (_WAITING_SHARE if done else 0)
        groups = _compact(np.where(waiting, groups, wanted), min_size)
    return groups, affinity


def _compact(groups: np.ndarray, min_size: int, most: int | None = None) -> np.ndarray:
    """Codes without a gap for the `most` largest clusters that are large enough, and -1 for the rest."""
    sizes = np.bincount(groups[groups >= 0])
    kept = np.sort(np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes >= min_size)][:most])
    codes = np.full(len(sizes) + 1, -1)
    codes[kept] = np.arange(len(kept))
    return codes[groups]


def _find_threshold(
    affinities: Affinities, seeds: np.ndarray, wanted: int, min_size: int
) -> tuple[float, np.ndarray, np.ndarray]:
    """Bisect for the wanted number of clusters; failing that, keep the largest of the next larger number."""
    low, high, tried = -1.0, 1.0, []
    for _ in range(_BISECTIONS):
        threshold = (low + high) / 2
        groups = grow_clusters(affinities, seeds, threshold, min_size, give_up_at=2 * wanted + 5)
        if groups.max() < 2 * wanted + 4:
            groups, affinity = _clean(affinities, groups, threshold, min_size)
        excess, crumbling = groups.max() + 1 - wanted, (groups < 0).mean() > 0.5
        if excess == 0 and not crumbling:
            note(f"A threshold of {threshold:.4g} gives {counted(wanted, 'cluster')}.")
            return threshold, groups, affinity
        tried.append((excess < 0, abs(excess), threshold, groups))
        low, high = (low, threshold) if excess > 0 or crumbling else (threshold, high)
    *_, threshold, groups = min(tried, key=lambda attempt: attempt[:3])
    found = int(groups.max() + 1)
    groups, affinity = _clean(affinities, _compact(groups, min_size, wanted), threshold, min_size)
    if groups.max() + 1 < wanted:
        warn(f"No threshold gives {wanted:,} clusters; {threshold:.4g} gives {groups.max() + 1:,}.")
    else:
        note(
            f"A threshold of {threshold:.4g} gives {counted(found, 'cluster')}; kept the {wanted:,} largest."
        )
    return threshold, groups, affinity
