"""Names for groups of samples: the level of the sheet that each follows, or else its markers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...model.design import Column
from .groupings import indicators

_MOST = 0.7  # of a group's samples have the level, and of the level's samples are in the group
_COMMON = 0.8  # a level that more samples have tells nothing
_N_MARKERS = 2


def followed_levels(labels: np.ndarray, columns: Sequence[Column]) -> dict[int, tuple[str, str]]:
    """For each group that is much the same as a level of one of the columns: a name, and the count behind it."""
    best: dict[int, tuple[float, str, str]] = {}
    for column in columns:
        if not column.levels:
            continue
        known = column.codes >= 0
        counts = indicators(labels[known], labels.max() + 1).T @ indicators(column.codes[known])
        sizes = counts.sum(axis=1)
        overlap = counts / np.maximum(sizes[:, None], counts.sum(axis=0))
        overlap[:, counts.sum(axis=0) > _COMMON * known.sum()] = 0
        for group in np.flatnonzero(
            (overlap.max(axis=1) >= _MOST) & (2 * sizes >= np.bincount(labels))
        ).tolist():
            level = overlap[group].argmax()
            name = f"{column.name} {column.levels[level]}"
            if overlap[group, level] > best.get(group, (0,))[0]:
                count = f"{counts[group, level]:,.0f} of {sizes[group]:,.0f} are {name}"
                best[group] = overlap[group, level], name, count
    return {group: best[group][1:] for group in sorted(best)}


def marker_names(markers: pd.DataFrame) -> dict[int, str]:
    """Such as "CD3D, LCK high"."""
    words = markers["id"].astype(str)
    if "symbol" in markers:
        words = markers["symbol"].where(markers["symbol"].fillna("") != "", words)
    leading = words.groupby(markers["cluster"]).agg(lambda own: ", ".join(own.unique()[:_N_MARKERS]))
    return dict(zip(leading.index.tolist(), leading + " high", strict=True))
