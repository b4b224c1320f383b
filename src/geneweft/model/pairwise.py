"""A matrix of distances between items."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..runtime.errors import GeneweftError, counted, some_of
from .expression import as_expression
from .frozen_arrays import frozen, handed_over
from .identifiers import as_ids, require_ids

_ROUNDING = 1e-6


@dataclass(frozen=True, eq=False, repr=False)
class Distances:
    """Symmetric distances between the items `ids`. NaN marks a pair that cannot be compared."""

    values: np.ndarray
    ids: pd.Index
    metric: str = "given"

    def __post_init__(self) -> None:
        values = frozen(self.values)
        object.__setattr__(self, "values", values)
        object.__setattr__(self, "ids", as_ids(self.ids))
        if values.shape != (len(self.ids),) * 2:
            raise GeneweftError(f"Distances of shape {values.shape} do not fit {len(self.ids):,} items.")

    @classmethod
    def from_matrix(cls, matrix: Any) -> "Distances":
        """Check and take a square table of distances, whole or as one triangle."""
        values, ids = _symmetric(matrix)
        slack = _ROUNDING * np.nanmax(np.abs(values), initial=0)
        if (away := np.abs(np.diagonal(values)) > slack).any():
            raise GeneweftError(
                f"An item's distance to itself must be 0; see {some_of(ids[away])}. "
                "If these are similarities, say so."
            )
        if (negative := (values < -slack).any(axis=1)).any():
            raise GeneweftError(f"Distances cannot be negative; see {some_of(ids[negative])}.")
        np.fill_diagonal(values, 0)
        return cls(handed_over(np.maximum(values, 0)), ids)

    @classmethod
    def from_similarities(cls, matrix: Any) -> "Distances":
        """Take a square table of similarities s as the distances 1 - s, or max(s) - s if any exceeds 1."""
        values, ids = _symmetric(matrix)
        if (np.diagonal(values) == 0).all() and np.nanmin(values) >= 0 and np.nanmax(values) > 1:
            raise GeneweftError("Each item is least similar to itself, so these look like distances.")
        values = np.nanmax(values, initial=1) - values
        np.fill_diagonal(values, 0)
        return cls(handed_over(values), ids)

    def take(self, items: np.ndarray) -> "Distances":
        """The distances among the items at some positions, or under a mask."""
        return Distances(handed_over(self.values[np.ix_(items, items)]), self.ids[items], self.metric)

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.values, index=self.ids, columns=self.ids, copy=True)

    def __repr__(self) -> str:
        return f"Distances ({self.metric}) between {counted(len(self.ids), 'item')}: {some_of(self.ids)}"


def _symmetric(matrix: Any) -> tuple[np.ndarray, pd.Index]:
    table = as_expression(matrix)
    if table.shape[0] != table.shape[1]:
        raise GeneweftError(f"A matrix of distances or similarities is square, not {table.shape}.")
    values = table.values[:, require_ids(table.genes, table.samples, "the matrix's columns")]
    values = np.where(np.isnan(values), values.T, values)
    if (uneven := np.abs(values - values.T) > _ROUNDING * np.nanmax(np.abs(values), initial=0)).any():
        first, second = table.genes[np.argwhere(uneven)[0]]
        raise GeneweftError(f"The matrix is not symmetric: {first} to {second} differs from the reverse.")
    return (values + values.T) / 2, table.genes
