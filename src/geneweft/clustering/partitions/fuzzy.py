"""Fuzzy c-means."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from ...distance.centroids import cluster_means
from ...model.expression import Data
from ...model.partition import Partition
from ...runtime.blas import serial_blas
from ...runtime.errors import GeneweftError, check_count, warn
from ...runtime.memory import require_memory
from ...runtime.parallel import on_threads, spans
from ..points import PointMetric, points_of
from .hartigan.starts import fit_points
from .soft import soft_fields

_TOLERANCE = 1e-8
_MOST_ROUNDS = 300
_TILE_CELLS = 2**15
_SMALLEST_EXPONENT = -200.0  # subnormal numbers would slow the products a hundredfold


class _Step(NamedTuple):
    objective: float  # of the centres before the step
    centres: np.ndarray


def fuzzy_cmeans(
    data: Data,
    *,
    n_clusters: int,
    metric: PointMetric = "pearson",
    fuzzifier: float | None = None,
    n_starts: int = 4,
    seed: int = 0,
) -> Partition:
    """Give each row a share in every cluster, so that rows between clusters can be told from core members.

    It minimises Σ uᵢⱼᵐ dᵢⱼ² over centres and memberships uᵢⱼ = 1 / Σₖ (dᵢⱼ / dᵢₖ)^(2 / (m - 1)), starting
    from k-means. Missing values are estimated from the leading principal components, for this computation
    only. An iteration costs rows x columns x clusters.

    Parameters
    ----------
    n_clusters
        The number of clusters.
    metric
        The distance. Under a correlation, rows are standardised first, as in Mfuzz.
    fuzzifier
        How soft fuzzy clusters are (m, above 1). By default the least value that finds no clusters in
        random data of this size, by the formula of Schwämmle and Jensen.
    n_starts
        How many starts of k-means compete to give the first centres.
    seed
        Fixes the random choices.

    Returns
    -------
    Partition
        Each row is labelled by its largest share; `memberships` has them all.

    References
    ----------
    Bezdek (1981). Schwämmle and Jensen (2010), Bioinformatics 26:2841.

    Examples
    --------
    >>> import geneweft as gw
    >>> rows = [[0], [0], [0], [4], [8], [8], [8]]
    >>> soft = gw.fuzzy_cmeans(rows, n_clusters=2, metric="euclidean", fuzzifier=2)
    >>> soft.memberships.loc[3].round(2).tolist()
    [0.5, 0.5]
    """
    check_count("n_starts", n_starts)
    check_fuzzifier(fuzzifier)
    points = points_of(data, metric, n_clusters)
    values = points.values - points.values.mean(axis=0)
    require_memory(32 * len(values) * n_clusters, "The table of memberships", "Ask for fewer clusters.")
    fuzzifier = fuzzifier or estimate_fuzzifier(*values.shape)
    labels = fit_points(values, n_clusters, n_starts=n_starts, seed=seed).labels
    objective, shares = fit_centres(values, cluster_means(values, labels), fuzzifier)
    if n_clusters > 1 and np.median(shares.max(axis=0)) < 1.05 / n_clusters:
        warn(
            f"With a fuzzifier of {fuzzifier:.3g}, rows belong to all clusters alike. Either there are no "
            "clusters, or a fuzzifier nearer to 1 is needed."
        )
    options = {"n_clusters": n_clusters, "metric": metric, "fuzzifier": fuzzifier, "n_starts": n_starts}
    parameters = options | {"seed": seed, "objective": objective}
    return Partition(method="fuzzy", parameters=parameters, **soft_fields(points, shares))


def check_fuzzifier(fuzzifier: float | None) -> None:
    if fuzzifier is not None and not 1 < fuzzifier <= 100:
        raise GeneweftError(f"fuzzifier must be above 1 and at most 100, not {fuzzifier}.")


def estimate_fuzzifier(n_rows: int, n_columns: int) -> float:
    power = -0.0406 * math.log(n_rows) - 0.1134
    return 1 + (1418 / n_rows + 22.05) / n_columns**2 + (12.33 / n_rows + 0.243) * n_columns**power


@serial_blas()
def fit_centres(points: np.ndarray, centres: np.ndarray, fuzzifier: float) -> tuple[float, np.ndarray]:
    """The objective and the memberships (clusters x points) at the optimum that these centres lead to.

    Each round takes two plain steps and leaps on along their path (SQUAREM), unless that is worse.
    """
    fit = _Fit(points, np.vecdot(points, points), fuzzifier, spans(len(points), _tile_rows(len(centres))))
    first = fit.step(centres)
    for _ in range(_MOST_ROUNDS):
        second = fit.step(first.centres)
        if first.objective - second.objective <= _TOLERANCE * second.objective:
            break
        move = first.centres - centres
        bend = second.centres - first.centres - move
        leap = max(float(np.linalg.norm(move) / (np.linalg.norm(bend) + 1e-300)), 1)
        while True:
            landing = centres + 2 * leap * move + leap**2 * bend
            first = fit.step(landing)
            if first.objective <= second.objective or leap == 1:
                break
            leap = leap / 3 if 4 < leap < 1e3 else 1
        centres = landing
    weights = np.hstack(on_threads(lambda tile: fit.closeness(second.centres, tile)[0], fit.tiles))
    return second.objective, weights / weights.sum(axis=0)


def _tile_rows(n_clusters: int) -> int:
    return max(_TILE_CELLS // n_clusters, 256)


class _Fit(NamedTuple):
    points: np.ndarray
    norms: np.ndarray
    fuzzifier: float
    tiles: list[slice]

    def closeness(self, centres: np.ndarray, tile: slice) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Memberships not yet scaled to sum to 1; the least squared distance over each; and that least."""
        squared = (-2 * centres) @ self.points[tile].T
        squared += np.vecdot(centres, centres)[:, None]
        squared += self.norms[tile]
        least = np.maximum(squared, 1e-150, out=squared).min(axis=0)
        ratios = np.divide(least, squared, out=squared)
        weights = np.log(ratios)
        weights /= self.fuzzifier - 1
        return np.exp(np.maximum(weights, _SMALLEST_EXPONENT, out=weights), out=weights), ratios, least

    def step(self, centres: np.ndarray) -> _Step:
        parts = on_threads(partial(self._totals, centres), self.tiles)
        objective, sums, masses = (np.sum(part, axis=0) for part in zip(*parts, strict=True))
        return _Step(float(objective), sums / masses)

    def _totals(self, centres: np.ndarray, tile: slice) -> tuple[float, np.ndarray, np.ndarray]:
        weights, ratios, least = self.closeness(centres, tile)
        totals = weights.sum(axis=0)
        scales = totals**-self.fuzzifier
        weights *= ratios  # which raises them to the fuzzifier, without a second power
        weights *= scales
        return least @ (totals * scales), weights @ self.points[tile], weights.sum(axis=1, keepdims=True)
