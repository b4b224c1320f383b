"""k-means of many points, in memory linear in their number.

A full pass screens every point against every centre by a float32 matrix product, and tries in float64
each move that the screen cannot rule out. Between full passes, quick ones revisit only the points near a
border, and only for the nearest other cluster.
"""

from typing import NamedTuple

import numpy as np

from ....runtime.compilation import complete_kernel
from ....runtime.parallel import spans, stop_if_cancelled

_TILE_CELLS = 2**16
_MOST_FULL_PASSES = 1000
_BORDER_SHARE = 0.2
_MOST_QUICK_PASSES = 12
_MOST_CANDIDATES = 64
_FLOAT32_ROUNDING = 2.0**-23


class Cloud(NamedTuple):
    """Points, centred and scaled so that float32 can hold them."""

    exact: np.ndarray
    coarse: np.ndarray  # float32, with a column for each point: products with it then take half the time
    norms: np.ndarray  # squared
    unit: float


def as_cloud(points: np.ndarray) -> Cloud:
    exact = np.subtract(points, points.mean(axis=0), order="C", dtype=np.float64)
    unit = float(max(exact.max(), -exact.min())) or 1.0
    exact /= unit
    coarse = np.empty(exact.shape[::-1], dtype=np.float32)
    for tile in spans(len(exact), 256):
        coarse[:, tile] = exact[tile].T
    return Cloud(exact, coarse, np.vecdot(exact, exact).astype(np.float32), unit)


def spread_seeds(cloud: Cloud, n_clusters: int, n_trials: int, random: np.random.Generator) -> np.ndarray:
    """Labels by greedy k-means++. One product serves several seeds, as stale draws are thinned out."""
    n = len(cloud.exact)
    nearest, labels = np.full(n, 1e20, dtype=np.float32), np.zeros(n, dtype=np.int64)
    chosen = 0
    while chosen < n_clusters:
        stop_if_cancelled()
        n_seeds = min(1 + chosen // 2, n_clusters - chosen)
        size = min(n_seeds * n_trials, _MOST_CANDIDATES) if chosen else 1
        cumulative = np.cumsum(nearest, dtype=np.float64)
        candidates = np.searchsorted(cumulative, random.random(size) * cumulative[-1], side="right")
        bars = random.random(size) * nearest[candidates]
        dots = cloud.exact[candidates].astype(np.float32) @ cloud.coarse
        chosen = _choose(dots, cloud.norms, candidates, bars, n_trials, chosen, n_clusters, nearest, labels)
    return labels


@complete_kernel
def _choose(
    dots: np.ndarray,
    norms: np.ndarray,
    candidates: np.ndarray,
    bars: np.ndarray,
    n_trials: int,
    chosen: int,
    n_clusters: int,
    nearest: np.ndarray,
    labels: np.ndarray,
) -> int:
    best, least, tried = 0, 1e308, 0
    for row, candidate in enumerate(candidates):
        if nearest[candidate] > bars[row]:
            potential, own = 0.0, norms[candidate]
            for point in range(len(norms)):
                # A seed's duplicates keep a chance to be drawn, so that no cluster stays empty.
                distance = max(norms[point] + own - np.float32(2) * dots[row, point], np.float32(1e-30))
                dots[row, point] = distance
                potential += float(min(nearest[point], distance))
            if potential < least:
                best, least = row, potential
            tried += 1
        if tried == n_trials or (tried and row == len(candidates) - 1):
            for point in range(len(norms)):
                if dots[best, point] < nearest[point]:
                    nearest[point], labels[point] = dots[best, point], chosen
            nearest[candidates[best]], labels[candidates[best]] = 0, chosen
            chosen, least, tried = chosen + 1, 1e308, 0
            if chosen == n_clusters:
                break
    return chosen


def centres_of(cloud: Cloud, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the size of each cluster."""
    sizes = np.zeros(labels.max() + 1)
    centres = np.zeros((len(sizes), cloud.exact.shape[1]))
    _average(cloud.exact, labels, centres, sizes)
    return centres, sizes


def settle(cloud: Cloud, labels: np.ndarray, most_passes: int = _MOST_FULL_PASSES) -> float:
    """Change `labels` until no move of one point lowers the sum of squares, and give that sum."""
    n, (centres, sizes) = len(labels), centres_of(cloud, labels)
    rivals, margins = np.empty(n, dtype=np.int64), np.empty(n, dtype=np.float32)
    tiles = spans(n, max(_TILE_CELLS // len(sizes), 256))
    n_border = int(_BORDER_SHARE * n)
    for _ in range(most_passes):
        moves = 0
        for tile in tiles:
            stop_if_cancelled()
            dots = centres.astype(np.float32) @ cloud.coarse[:, tile]
            points = cloud.exact[tile], cloud.norms[tile], labels[tile]
            moves += _full_pass(dots, *points, centres, sizes, rivals[tile], margins[tile])
        if not moves:
            break
        border = np.flatnonzero(margins < np.partition(margins, n_border)[n_border])
        _quick_passes(cloud.exact[border], border, labels, rivals, centres, sizes)
    return _sum_of_squares(cloud.exact, labels, centres) * cloud.unit**2


@complete_kernel
def _full_pass(
    dots: np.ndarray,
    points: np.ndarray,
    norms: np.ndarray,
    labels: np.ndarray,
    centres: np.ndarray,
    sizes: np.ndarray,
    rivals: np.ndarray,
    margins: np.ndarray,
) -> int:
    """Try one tile's points, and note each one's nearest other cluster and how far it is from moving."""
    n_clusters, n = dots.shape
    lengths, staying = np.empty(n_clusters, dtype=np.float32), np.empty(n, dtype=np.float32)
    for cluster in range(n_clusters):
        length = 0.0
        for column in range(centres.shape[1]):
            length += centres[cluster, column] ** 2
        lengths[cluster] = length
    # Both sides lean by the product's rounding error, towards a move.
    lean = np.float32(_FLOAT32_ROUNDING * (centres.shape[1] + 8))
    for point in range(n):
        own = labels[point]
        distance = (norms[point] + lengths[own]) * (1 + lean) - 2 * dots[own, point]
        staying[point] = distance * sizes[own] / (sizes[own] - 1) if sizes[own] > 1 else -1e20
        dots[own, point], margins[point], rivals[point] = -1e30, 1e30, own
    for cluster in range(n_clusters):
        share, length = np.float32(sizes[cluster] / (sizes[cluster] + 1)), lengths[cluster]
        keep, costs = np.float32(1) - lean, dots[cluster]
        for point in range(n):
            cost = ((norms[point] + length) * keep - np.float32(2) * costs[point]) * share - staying[point]
            costs[point] = cost
            rivals[point] = cluster if cost < margins[point] else rivals[point]
            margins[point] = min(cost, margins[point])
    moves = 0
    for point in range(n):
        own = best = labels[point]
        if margins[point] < 0 and sizes[own] > 1:
            least = _gain_by_leaving(points, point, centres, sizes, own)
            for other in range(n_clusters):
                if dots[other, point] < 0 and least > 0:
                    exact = _cost(points, point, centres, sizes, other)
                    if exact < least:
                        best, least = other, exact
            if best != own:
                _move(points, point, centres, sizes, own, best)
                labels[point], rivals[point] = best, own
                moves += 1
    return moves


@complete_kernel
def _quick_passes(
    points: np.ndarray,
    border: np.ndarray,
    labels: np.ndarray,
    rivals: np.ndarray,
    centres: np.ndarray,
    sizes: np.ndarray,
) -> None:
    """`points` are those of the border alone, which then lie side by side in memory."""
    changed, step = np.zeros(len(centres), dtype=np.int64), 0
    for _ in range(_MOST_QUICK_PASSES):
        for point, place in enumerate(border):
            own, rival, step = labels[place], rivals[place], step + 1
            if step - max(changed[own], changed[rival]) > len(border) or sizes[own] == 1:
                continue
            gain = _gain_by_leaving(points, point, centres, sizes, own)
            if _cost(points, point, centres, sizes, rival) < gain:
                _move(points, point, centres, sizes, own, rival)
                labels[place], rivals[place] = rival, own
                changed[own] = changed[rival] = step


@complete_kernel
def _distance(points: np.ndarray, point: int, centres: np.ndarray, cluster: int) -> float:
    total = 0.0
    for column in range(points.shape[1]):
        total += (points[point, column] - centres[cluster, column]) ** 2
    return total


@complete_kernel
def _cost(points: np.ndarray, point: int, centres: np.ndarray, sizes: np.ndarray, cluster: int) -> float:
    return _distance(points, point, centres, cluster) * sizes[cluster] / (sizes[cluster] + 1)


@complete_kernel
def _gain_by_leaving(
    points: np.ndarray, point: int, centres: np.ndarray, sizes: np.ndarray, own: int
) -> float:
    """Slightly understated, so that rounding cannot send a tied point back and forth."""
    return _distance(points, point, centres, own) * sizes[own] / (sizes[own] - 1) * (1 - 1e-11) - 1e-26


@complete_kernel
def _move(points: np.ndarray, point: int, centres: np.ndarray, sizes: np.ndarray, old: int, new: int) -> None:
    sizes[old] -= 1
    sizes[new] += 1
    for cluster, rate in ((old, -1 / sizes[old]), (new, 1 / sizes[new])):
        for column in range(points.shape[1]):
            centres[cluster, column] += rate * (points[point, column] - centres[cluster, column])


@complete_kernel
def _average(points: np.ndarray, labels: np.ndarray, centres: np.ndarray, sizes: np.ndarray) -> None:
    for point, cluster in enumerate(labels):
        sizes[cluster] += 1
        rate = 1 / sizes[cluster]
        for column in range(points.shape[1]):
            centres[cluster, column] += rate * (points[point, column] - centres[cluster, column])


@complete_kernel
def _sum_of_squares(points: np.ndarray, labels: np.ndarray, centres: np.ndarray) -> float:
    total = 0.0
    for point, cluster in enumerate(labels):
        total += _distance(points, point, centres, cluster)
    return total
