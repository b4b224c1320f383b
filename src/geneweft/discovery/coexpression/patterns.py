"""Gather modules into a few broad patterns."""

import numpy as np

from ...distance.transforms import unit_rows
from .links import indicator
from .mixture_search import ward_tree

_MOST_PATTERNS = 8
_PATTERN_CORRELATION = 0.8


def gather_patterns(values: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The modules 1, 2, …, as positions in an order with like ones side by side; and their patterns then.

    Each module stands for all rows that are nearest to it. The patterns are the fewest with which
    the modules correlate well, on average over those rows.
    """
    if not labels.any():
        return np.zeros((2, 0), dtype=np.int64)  # type: ignore[return-value]
    shapes = unit_rows(values)
    centres = unit_rows((indicator(labels).T @ shapes)[1:]).astype(np.float32)
    nearest = np.where(labels > 0, labels, 1 + (shapes.astype(np.float32) @ centres.T).argmax(axis=1))
    profiles, sizes = unit_rows((indicator(nearest).T @ shapes)[1:]), np.bincount(nearest)[1:]
    tree = ward_tree(profiles)
    for n_patterns in range(1, min(_MOST_PATTERNS, len(profiles)) + 1):
        patterns = tree.cut(n_patterns).labels.to_numpy()
        sums = indicator(patterns).T @ (profiles * sizes[:, None])
        if np.linalg.norm(sums, axis=1).sum() >= _PATTERN_CORRELATION * sizes.sum():
            break
    return tree.order, patterns[tree.order]
