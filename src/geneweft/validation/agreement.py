"""How far two labellings of the same items agree."""

import numpy as np
import pandas as pd

from ..model.cells import as_numbers
from ..model.identifiers import find_ids, id_order
from ..model.partition import Clusters, Partition, as_partition
from ..runtime.errors import GeneweftError, some_of, warn
from ..runtime.memory import require_memory
from ..runtime.messages import muted, note


def adjusted_rand(clusters: Clusters, classes: Clusters) -> float:
    """The adjusted Rand index: 1 for the same grouping, and about 0 for unrelated ones.

    It counts the pairs of items that are together in both, less the number expected by chance, over the
    most that this difference can be. Items are matched by identifier, or by position if either side is a
    bare list or array. Those that lack a label on either side are left out, with a warning if most are.
    Cluster 0 counts as a group, so that leaving hard items unassigned earns nothing.

    Parameters
    ----------
    clusters, classes
        Two partitions, or labels by identifier. Their order does not matter.

    References
    ----------
    Hubert and Arabie (1985), Journal of Classification 2:193.

    Examples
    --------
    >>> import geneweft as gw
    >>> gw.adjusted_rand([1, 1, 2, 2], ["B", "B", "T", "T"])
    1.0
    """
    first, second = _paired(clusters, classes)
    return rand_index(pd.factorize(first)[0], pd.factorize(second)[0])


def contingency(clusters: Clusters, classes: Clusters) -> pd.DataFrame:
    """How many items each cluster (rows) shares with each class (columns).

    Items are matched as in `adjusted_rand`.
    """
    (rows, row_names), (columns, column_names) = (_sorted_codes(side) for side in _paired(clusters, classes))
    shape = len(row_names), len(column_names)
    require_memory(
        16 * shape[0] * shape[1],
        f"A table of {shape[0]:,} clusters by {shape[1]:,} classes",
        "Are these labels, rather than identifiers or measurements?",
    )
    counts = np.bincount(rows * shape[1] + columns, minlength=shape[0] * shape[1]).reshape(shape)
    return pd.DataFrame(counts, row_names.rename("cluster"), column_names.rename("class"))


def rand_index(first: np.ndarray, second: np.ndarray) -> float:
    """The adjusted Rand index of two aligned arrays of labels from 0 up."""
    both = _pairs(overlaps(first, second)[2])
    in_first, in_second = _pairs(np.bincount(first)), _pairs(np.bincount(second))
    if both == in_first == in_second:
        return 1.0
    expected = in_first * in_second / _pairs(np.array([len(first)]))
    return (both - expected) / ((in_first + in_second) / 2 - expected)


def overlaps(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The row, column and count of each occupied cell of the contingency table, row by row."""
    width = int(second.max(initial=0)) + 1
    cells, counts = np.unique(first.astype(np.int64) * width + second, return_counts=True)
    return cells // width, cells % width, counts


def _pairs(counts: np.ndarray) -> int:
    return int((counts * (counts - 1) // 2).sum())


def _paired(clusters: Clusters, classes: Clusters) -> tuple[np.ndarray, np.ndarray]:
    first, second = _as_written(clusters), _as_written(classes)
    positions = find_ids(first.index, second.index, "the classes")
    matched = np.append(second.to_numpy(object), np.nan)[positions]
    known = first.notna().to_numpy() & pd.notna(matched)
    if known.sum() < max(first.count(), second.count(), 2):
        _report_overlap(int(known.sum()), first.dropna().index, second.dropna().index)
    return first.to_numpy(object)[known], matched[known]


def _report_overlap(n_shared: int, first: pd.Index, second: pd.Index) -> None:
    looks = (
        f"The identifiers look like {some_of(first[:3])} on one, and like {some_of(second[:3])} on the other."
    )
    if n_shared < 2:
        raise GeneweftError(f"Fewer than two items have a label on both sides. {looks}")
    found = (
        f"The agreement rests on the {n_shared:,} items with a label on both sides, "
        f"of {len(first):,} and {len(second):,}."
    )
    if 2 * n_shared < min(len(first), len(second)):
        warn(f"{found} {looks}")
    else:
        note(found)


def _as_written(clusters: Clusters) -> pd.Series:
    """Labels as the user wrote them, so that classes coded 0 and 1 stay two classes, and blanks none."""
    with muted():
        partition = as_partition(clusters)
    if partition.names:
        return partition.labels.map(partition.names)
    if isinstance(clusters, Partition):
        return partition.labels
    return pd.Series(as_numbers(pd.Series(clusters)), partition.ids).astype("Int64")


def _sorted_codes(labels: np.ndarray) -> tuple[np.ndarray, pd.Index]:
    codes, found = pd.factorize(labels)
    names = pd.Index(list(found))
    order = id_order(names)
    return np.argsort(order)[codes], names[order]
