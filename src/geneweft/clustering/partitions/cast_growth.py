"""CAST's search: open a cluster, add and remove items until it is stable, close it, and go on.

An item's affinity leaves out its similarity to itself. Each move then raises the sum, over the pairs in the
open cluster, of similarity less threshold, so no state comes back and the search ends.
"""

import numpy as np

from ...runtime.compilation import kernel
from ...runtime.messages import progress
from ...runtime.parallel import on_threads, spans, stop_if_cancelled
from .cast_affinities import Affinities

ROUNDING = 1e-5
_SEEDS_AT_ONCE = 32
_LANDMARKS = 1024
_FEWEST_CANDIDATES = 48
_MOST_CANDIDATES = 512


def seed_order(affinities: Affinities) -> np.ndarray:
    """Items by how crowded their surroundings are, judged by evenly spaced landmarks."""
    n = len(affinities)
    landmarks = np.arange(0, n, -(-n // _LANDMARKS))

    def crowding(tile: slice) -> np.ndarray:
        squares = np.square(np.maximum(affinities.between(tile, landmarks), 0))
        return np.vecdot(squares, squares)

    crowds = np.concatenate(on_threads(crowding, spans(n, 256)))
    crowds[landmarks] -= 1
    return np.argsort(-crowds, kind="stable")


def grow_clusters(
    affinities: Affinities, seeds: np.ndarray, threshold: float, min_size: int, give_up_at: int | None = None
) -> np.ndarray:
    """A code for each item's cluster, or -1 for those in clusters under `min_size`."""
    groups, n_found = np.full(len(seeds), -1), 0
    items, left, is_open = seeds, affinities.take(seeds), np.ones(len(seeds), dtype=bool)
    with progress("CAST", len(seeds)) as advance:
        while is_open.any() and n_found != give_up_at:
            if is_open.mean() < 0.8:
                items, left, is_open = items[is_open], left.take(np.flatnonzero(is_open)), is_open[is_open]
            batch = np.flatnonzero(is_open)[:_SEEDS_AT_ONCE]
            for seed, similarities in zip(batch, left.to_all(batch), strict=True):
                if is_open[seed] and n_found != give_up_at:
                    members = _grow(left, is_open, seed, similarities, threshold)
                    is_open[members] = False
                    if len(members) >= min_size:
                        groups[items[members]], n_found = n_found, n_found + 1
                    advance(len(members))
    return groups


def _grow(left: Affinities, is_open: np.ndarray, seed: int, sums: np.ndarray, threshold: float) -> np.ndarray:
    """The members of one stable cluster. Moves are tried among the items that are nearest to making one."""
    members, urges = np.array([seed]), np.empty(len(left), dtype=np.float32)
    while _find_urges(sums, is_open, members, threshold, urges):
        stop_if_cancelled()
        count = min(_FEWEST_CANDIDATES + len(members) // 2, _MOST_CANDIDATES, len(left))
        candidates = np.flatnonzero(urges >= np.partition(urges, -count)[-count])
        candidates = candidates[np.argsort(-urges[candidates], kind="stable")[:count]]
        candidates = candidates[is_open[candidates]]
        was_inside = np.isin(candidates, members, kind="table")
        inside, affinity = was_inside.copy(), sums[candidates].astype(np.float64) - was_inside
        if not _add_and_remove(
            left.between(candidates, candidates), affinity, inside, len(members), threshold
        ):
            break
        members = np.setxor1d(members, candidates[inside != was_inside], assume_unique=True)
        sums = left.sum_to(members)
    return members


@kernel
def _find_urges(
    sums: np.ndarray, is_open: np.ndarray, members: np.ndarray, threshold: float, urges: np.ndarray
) -> int:
    """Fill in how far each item is past the point of joining or leaving, and count those that are."""
    size, moving = len(members), 0
    bar = np.float32((threshold - ROUNDING) * size)
    for item in range(len(sums)):
        urges[item] = sums[item] - bar if is_open[item] else np.float32(-1e30)
    for member in members:
        urges[member] = (threshold - 2 * ROUNDING) * (size - 1) - (sums[member] - 1) if size > 1 else -1e-30
    for item in range(len(sums)):
        moving += urges[item] >= 0
    return moving


@kernel
def _add_and_remove(
    similarities: np.ndarray, affinity: np.ndarray, inside: np.ndarray, size: int, threshold: float
) -> int:
    """Add the best outsider while it reaches the threshold; remove the worst member while it does not."""
    moves = failures = 0
    adding = True
    while failures < 2:
        sign, chosen = 1 if adding else -1, -1
        for item in range(len(inside)):
            if inside[item] != adding and (chosen < 0 or sign * affinity[item] > sign * affinity[chosen]):
                chosen = item
        # The two bars differ by more than rounding, which therefore cannot undo a move.
        if adding:
            due = chosen >= 0 and affinity[chosen] >= (threshold - ROUNDING) * size
        else:
            due = chosen >= 0 and size > 1 and affinity[chosen] < (threshold - 2 * ROUNDING) * (size - 1)
        if due:
            inside[chosen], size, moves, failures = adding, size + sign, moves + 1, 0
            for item in range(len(inside)):
                affinity[item] += sign * similarities[chosen, item] if item != chosen else 0.0
        else:
            adding, failures = not adding, failures + 1
    return moves
