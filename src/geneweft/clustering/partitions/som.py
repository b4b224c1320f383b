"""Self-organising maps."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...model.expression import Data
from ...model.partition import Partition
from ...runtime.blas import serial_blas
from ...runtime.compilation import complete_kernel, kernel
from ...runtime.errors import GeneweftError, check_count, counted, warn
from ...runtime.parallel import on_threads, run_tasks, spans
from ...runtime.seeds import random_stream
from ..points import PointMetric, points_of
from .hartigan.among_many import Cloud, as_cloud, centres_of, settle

_MOST_NODES = 2500
_FEW_ROWS = 1000
_ORDERING_SHARE = 2 / 3
_LAST_RADIUS = 0.2
_TILE_CELLS = 2**16


@dataclass(frozen=True, eq=False, repr=False)
class SelfOrganisingMap(Partition):
    """A partition whose clusters are the nodes of a grid, numbered row by row. A node may be empty.

    Attributes
    ----------
    grid
        The number of rows and of columns.
    nodes
        The profile of each node. Under a correlation, that of rows scaled to unit length.
    """

    grid: tuple[int, int] = (1, 1)
    nodes: pd.DataFrame = field(default_factory=pd.DataFrame)

    def __repr__(self) -> str:
        return f"{super().__repr__()}\n  grid: {self.grid[0]} rows by {self.grid[1]} columns"


def som(
    data: Data,
    *,
    grid: tuple[int, int] | None = None,
    n_clusters: int | None = None,
    metric: PointMetric = "pearson",
    n_passes: int = 100,
    n_starts: int | None = None,
    seed: int = 0,
) -> SelfOrganisingMap:
    """Map the rows onto a rectangular grid of nodes, so that neighbouring nodes have similar profiles.

    Nodes start at random rows. In each pass every row goes to its nearest node, and each node moves to the
    mean of the rows at and around it, weighted by a Gaussian of the distance on the grid (Kohonen's batch
    rule, which no order of presentation can sway). The radius shrinks to nothing over two thirds of the
    passes; in the rest, single rows move as in `kmeans`. Missing values are estimated from the leading
    principal components, for this computation only. A pass costs rows x columns x nodes.

    Parameters
    ----------
    grid
        The rows and columns of a self-organising map, such as 6 5.
    n_clusters
        Instead of `grid`: the number of nodes, laid out as nearly square as it divides.
    metric
        The distance. Under a correlation, rows are standardised first, as Tamayo et al. did.
    n_passes
        How often a self-organising map sees each row.
    n_starts
        How many times to start anew; the best result is kept. By default 10 for up to 1,000 rows, among
        which a start matters more, and 2 beyond.
    seed
        Fixes the random choices.

    Returns
    -------
    SelfOrganisingMap
        `parameters` holds the `quantisation_error`, the mean squared distance of a row to its node.

    References
    ----------
    Tamayo et al. (1999), PNAS 96:2907. Kohonen (2013), Neural Networks 37:52.

    Examples
    --------
    >>> import geneweft as gw
    >>> gw.som([[1, 2, 3], [2, 4, 7], [3, 2, 1], [9, 5, 0]], grid=(1, 2)).sizes.tolist()
    [2, 2]
    """
    grid = grid_for(grid, n_clusters)
    check_count("n_passes", n_passes)
    points = points_of(data, metric, n_clusters)
    if n_starts is None:
        n_starts = 10 if len(points.values) <= _FEW_ROWS else 2
    check_count("n_starts", n_starts)
    middle, (n, width) = points.values.mean(axis=0), points.values.shape
    # Nodes are means of rows, so few rows in many columns lose nothing in the space that they span.
    coordinates, axes = _in_own_span(points.values - middle) if width > 2 * n > 2 else (points.values, None)
    cloud = as_cloud(coordinates)
    maps = run_tasks(_train, _Job(cloud, grid, n_passes, seed), range(n_starts), "Self-organising map")
    error, nodes, winners = min(maps, key=lambda one: one.sum_of_squares)
    if len(nodes) > len(winners):
        warn(f"The grid has {len(nodes):,} nodes for {counted(len(winners), 'row')}; choose a smaller one.")
    winners = points.by_input(winners)
    profiles = points.as_profiles(
        cloud.unit * (nodes if axes is None else np.einsum("ij,jk", nodes, axes)) + middle
    )
    options = {"grid": grid, "metric": metric, "n_passes": n_passes, "n_starts": n_starts, "seed": seed}
    return SelfOrganisingMap(
        pd.Series(winners + 1, points.ids),
        "som",
        pd.DataFrame({"grid_row": winners // grid[1] + 1, "grid_column": winners % grid[1] + 1}, points.ids),
        parameters=options | {"quantisation_error": error / len(winners)},
        grid=grid,
        nodes=pd.DataFrame(profiles, pd.RangeIndex(1, len(nodes) + 1, name="cluster"), points.samples),
    )


@serial_blas()
def _in_own_span(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows' coordinates, and the axes that these refer to (as rows)."""
    squares, turn = np.linalg.eigh(rows @ rows.T)
    lengths = np.sqrt(np.where(squares > 1e-13 * squares[-1], squares, 0))
    return turn * lengths, (turn / np.where(lengths, lengths, np.inf)).T @ rows


def grid_for(grid: tuple[int, int] | None, n_clusters: int | None) -> tuple[int, int]:
    if n_clusters is not None:
        check_count("n_clusters", n_clusters, most=_MOST_NODES)
    if grid is None:
        if n_clusters is None:
            raise GeneweftError("A self-organising map needs a `grid`, such as 6 by 5, or `n_clusters`.")
        rows = max(side for side in range(1, math.isqrt(n_clusters) + 1) if n_clusters % side == 0)
        return rows, n_clusters // rows
    if np.shape(grid) != (2,):
        raise GeneweftError(f"grid must be two numbers, its rows and columns, not {grid!r}.")
    for side in grid:
        check_count("Each side of the grid", side)
    check_count("The number of nodes", grid[0] * grid[1], most=_MOST_NODES)
    if n_clusters not in (None, grid[0] * grid[1]):
        raise GeneweftError(
            f"A grid of {grid[0]} by {grid[1]} does not have {n_clusters} nodes; give one of them."
        )
    return int(grid[0]), int(grid[1])


class _Job(NamedTuple):
    cloud: Cloud
    grid: tuple[int, int]
    n_passes: int
    seed: int


class _Map(NamedTuple):
    sum_of_squares: float
    nodes: np.ndarray
    winners: np.ndarray


def _train(job: _Job, start: int) -> _Map:
    cloud, n, n_nodes = job.cloud, len(job.cloud.exact), math.prod(job.grid)
    nodes = cloud.exact[random_stream(job.seed, start).choice(n, n_nodes, replace=n_nodes > n)]
    # Each node's sum of rows, with their number in the last column.
    totals, winners = np.zeros((n_nodes, nodes.shape[1] + 1)), np.full(n, -1, dtype=np.int32)
    radii = np.linspace(max(job.grid) / 2, _LAST_RADIUS, math.ceil(_ORDERING_SHARE * job.n_passes))
    apart = [np.subtract.outer(places, places) ** 2 for places in map(np.arange, job.grid)]
    for radius in radii:
        _tally(cloud.exact, _nearest_nodes(cloud, nodes), winners, totals)
        down, across = (np.exp(squares / (-2 * radius**2)) for squares in apart)
        near = (across @ (down @ totals.reshape(len(down), -1)).reshape(*job.grid, -1)).reshape(totals.shape)
        np.divide(near[:, :-1], near[:, -1:], out=nodes, where=near[:, -1:] > 1e-6)
    # Without neighbours a map minimises what k-means does, and Hartigan's moves do that best.
    used, labels = np.unique(_nearest_nodes(cloud, nodes), return_inverse=True)
    sum_of_squares = settle(cloud, labels, job.n_passes - len(radii))
    nodes[used] = centres_of(cloud, labels)[0]
    return _Map(sum_of_squares, nodes, used[labels])


def _nearest_nodes(cloud: Cloud, nodes: np.ndarray) -> np.ndarray:
    coarse = nodes.astype(np.float32)
    offsets, nearest = np.vecdot(coarse, coarse) / 2, np.zeros(len(cloud.exact), dtype=np.int32)
    tiles = spans(len(nearest), max(_TILE_CELLS // len(nodes), 256))
    if len(tiles) == 1:  # handing out so little work would take longer than doing it
        _closest(coarse @ cloud.coarse, offsets, nearest)
    else:
        on_threads(lambda tile: _closest(coarse @ cloud.coarse[:, tile], offsets, nearest[tile]), tiles)
    return nearest


@complete_kernel
def _closest(dots: np.ndarray, offsets: np.ndarray, nearest: np.ndarray) -> None:
    best = dots[0]
    for point in range(len(best)):
        best[point] -= offsets[0]
    for node in range(1, len(dots)):
        row, offset = dots[node], offsets[node]
        for point in range(len(best)):
            closeness = row[point] - offset
            nearest[point] = np.int32(node) if closeness > best[point] else nearest[point]
            best[point] = max(closeness, best[point])


@kernel
def _tally(points: np.ndarray, new: np.ndarray, winners: np.ndarray, totals: np.ndarray) -> None:
    """Carry the rows whose node has changed from the old node's totals to the new one's."""
    for point in range(len(points)):
        if new[point] != winners[point]:
            for node, sign in ((winners[point], -1.0), (new[point], 1.0)):
                if node >= 0:
                    for column in range(points.shape[1]):
                        totals[node, column] += sign * points[point, column]
                    totals[node, -1] += sign
            winners[point] = new[point]
