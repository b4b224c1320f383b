"""Run any method again and again, on changed copies of the data."""

import inspect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from ..model.expression import Expression
from ..model.methods import Method, SubsetClusterer, shortcut_for
from ..model.partition import Partition, as_partition
from ..model.tree import Tree
from ..runtime.errors import GeneweftError, check_count, warn
from ..runtime.messages import muted
from ..runtime.parallel import spans, stop_if_cancelled

_CELLS_PER_TASK = 500_000


def in_id_order(expression: Expression) -> tuple[Expression, np.ndarray]:
    """The data sorted by identifier, so that draws ignore the order of the file, and each row's old place."""
    ordered = expression.by_id()
    shuffled = expression.take(ordered.rows).T.take(ordered.columns).T
    return replace(shuffled, values=ordered.values), ordered.rows


def batches(n_draws: int, cells_per_draw: float) -> list[range]:
    """Draws in tasks that are worth sending to a worker, yet numerous enough to share out."""
    check_count("n_draws", n_draws, most=1_000_000)
    size = int(np.clip(_CELLS_PER_TASK // max(cells_per_draw, 1), 1, -(-n_draws // 16)))
    return [range(span.start, span.stop) for span in spans(n_draws, size)]


def cluster_counts(n_clusters: int | Iterable[int], least: int, most: int, why: str) -> list[int]:
    """The numbers of clusters to try, rising. Those above `most` are dropped, for the reason `why`."""
    asked: list[Any] = list(n_clusters) if isinstance(n_clusters, Iterable) else [n_clusters]
    for count in asked or [None]:
        check_count("n_clusters", count, least=least)
    counts = sorted({int(count) for count in asked})
    if counts[0] > most:
        raise GeneweftError(f"{counts[0]:,} clusters are too many: {why}.")
    if counts[-1] > most:
        warn(f"`n_clusters` is capped at {most:,}: {why}.")
    return [count for count in counts if count <= most]


def subset_clusterer(method: Method, expression: Expression, counts: Sequence[int]) -> SubsetClusterer:
    """What clusters subsets of these rows: the method's own shortcut, or else the method.

    With no `counts`, the method chooses the number of clusters, and there is one row of labels.
    """
    call = Call.of(method)
    shortcut = shortcut_for(method, expression) if counts else None
    return shortcut or partial(_cluster_subset, call, expression)


def labels_of_all(
    method: Method, expression: Expression, counts: Sequence[int], random: np.random.Generator
) -> np.ndarray:
    """A row of labels for each number of clusters, or one row in which the method chose the number."""
    if len(counts) <= 1:  # a shortcut pays only when it is used several times
        return _labels(Call.of(method), expression, counts, random)
    return subset_clusterer(method, expression, counts)(np.arange(len(expression.genes)), counts, random)


@dataclass(frozen=True)
class Call:
    """A method, and how its signature takes the number of clusters and the seed."""

    method: Method
    count_by_name: bool
    count_by_position: bool
    needs_count: bool
    own_count: int | None  # the default of `n_clusters`, as set by functools.partial
    seeded: bool

    @classmethod
    def of(cls, method: Method) -> "Call":
        if not callable(method):
            raise GeneweftError(
                f"method must be a function that clusters data, such as gw.kmeans, not {method!r}. "
                "Set its options with functools.partial."
            )
        parameters = inspect.signature(method).parameters
        required = [
            parameter
            for parameter in list(parameters.values())[1:]
            if parameter.default is parameter.empty and parameter.name != "seed"
        ]
        by_name = "n_clusters" in parameters
        by_position = not by_name and any(p.kind <= p.POSITIONAL_OR_KEYWORD for p in required)
        needed = by_position or any(parameter.name == "n_clusters" for parameter in required)
        default = parameters["n_clusters"].default if by_name else None
        own_count = int(default) if isinstance(default, Integral) else None
        return cls(method, by_name, by_position, needed, own_count, "seed" in parameters)

    @property
    def takes_count(self) -> bool:
        return self.count_by_name or self.count_by_position

    def __call__(self, expression: Expression, n_clusters: int | None, random: np.random.Generator) -> Any:
        if n_clusters is None and self.needs_count:
            raise GeneweftError("The method needs a number of clusters: pass n_clusters.")
        stop_if_cancelled()
        options = {"seed": int(random.integers(2**31))} if self.seeded else {}
        if self.count_by_name and n_clusters is not None:
            options["n_clusters"] = n_clusters
        with muted():
            return self.method(expression, *([n_clusters] if self.count_by_position else []), **options)


def _cluster_subset(
    call: Call, expression: Expression, rows: np.ndarray, counts: Sequence[int], random: np.random.Generator
) -> np.ndarray:
    return _labels(call, expression.take(rows), counts, random)


def _labels(
    call: Call, expression: Expression, counts: Sequence[int], random: np.random.Generator
) -> np.ndarray:
    labels, result = [], None
    for count in counts or (None,):
        if result is None or call.takes_count:
            result = call(expression, count, random)
        elif not isinstance(result, Tree):
            raise GeneweftError(
                "To try several numbers of clusters, the method must take n_clusters or give a tree."
            )
        if isinstance(result, Tree) and count is None:
            raise GeneweftError("The method gives a tree: pass n_clusters, or the clusters to judge.")
        labels.append(_as_labels(result.cut(count) if isinstance(result, Tree) else result, expression.genes))
    return np.array(labels)


def _as_labels(result: Any, ids: pd.Index) -> np.ndarray:
    if isinstance(result, Partition | pd.Series | dict):
        return as_partition(result).labels_for(ids)
    if np.ndim(result) != 1 or len(result) != len(ids):
        raise GeneweftError(
            f"The method must give a Partition, a Tree or a label for each of the {len(ids):,} rows, "
            f"not this {type(result).__name__} of shape {np.shape(result)}."
        )
    labels = np.asarray(result)
    counts_from_zero = labels.dtype.kind in "iuf" and (labels == 0).any()  # as scikit-learn's methods do
    return as_partition(pd.Series(labels + 1 if counts_from_zero else labels)).labels.to_numpy()
