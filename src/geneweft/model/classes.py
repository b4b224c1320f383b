"""Known classes of genes or samples. Unlike the numbers of clusters, 0 and -1 are classes like any other."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..runtime.errors import GeneweftError, some_of
from .expression import Expression
from .identifiers import find_ids
from .missing import cell_texts
from .partition import Partition, as_partition
from .sample_groups import sample_column

NO_CALL = "no call"


def class_names(expression: Expression, classes: Any) -> np.ndarray:
    """Each sample's class as text, or "" where it is unknown."""
    return _known([""] * len(expression.samples) if classes is None else sample_classes(expression, classes))


def _known(cells: Any) -> np.ndarray:
    texts = cell_texts(cells)
    return np.where(texts == NO_CALL, "", texts)


def cluster_names(clusters: Partition) -> pd.Series:
    """Clusters as categories, in the order of their numbers."""
    names = {number: str(clusters.names.get(number, number)) for number in clusters.sizes.index}
    kind = pd.CategoricalDtype(list(dict.fromkeys(names.values())))
    return clusters.labels.map(names).astype(kind).rename("the clusters")


def as_classes(cells: pd.Series) -> Partition:
    """Each different cell is a class."""
    codes, names = pd.factorize(np.array([text or None for text in _known(cells)]), sort=True)
    return replace(as_partition(pd.Series(codes + 1, cells.index)), names=dict(enumerate(names, 1)))


def sample_classes(expression: Expression, classes: Any) -> pd.Series:
    """A cell for each sample, as `sample_column` gives; but classes by name may leave samples out."""
    if isinstance(classes, Partition):
        classes = cluster_names(classes)
    elif isinstance(classes, Mapping):
        classes = pd.Series(classes)
    if not isinstance(classes, pd.Series | pd.Categorical):
        return sample_column(expression, classes)
    cells, samples = pd.Series(classes), expression.samples
    if isinstance(cells.index, pd.RangeIndex):
        return sample_column(expression, cells).astype(cells.dtype).rename(cells.name)
    positions = find_ids(samples, cells.index, "the classes")
    if (positions < 0).all():
        raise GeneweftError(
            f"The classes are for {some_of(cells.index[:3])}, but the samples are {some_of(samples[:3])}."
        )
    return cells.reset_index(drop=True).reindex(positions).set_axis(samples)
