"""From the typed columns of a sheet to the matrix of a linear model, and whether it can be estimated."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..model.design import Column
from ..runtime.errors import GeneweftError
from .linear_model import known_rows, rank_of


class DesignMatrix(NamedTuple):
    """Samples by coefficients, the constant first, and the places of each term's coefficients."""

    matrix: np.ndarray
    terms: dict[str, list[int]]

    def contrasts(self, *terms: str) -> np.ndarray:
        """One row for each coefficient of these terms."""
        return np.eye(self.matrix.shape[1])[[place for term in terms for place in self.terms[term]]]


def is_factor(column: Column) -> bool:
    """Whether each distinct value gets its own mean. Other columns get a slope."""
    return column.type in ("category", "identifier") or (column.role != "trait" and bool(column.levels))


def indicators(codes: np.ndarray) -> np.ndarray:
    """A column for each code but 0. A negative code gives a row of NaN."""
    return np.where(codes[:, None] < 0, np.nan, codes[:, None] == np.arange(1, codes.max() + 1))


def coded(column: Column) -> np.ndarray:
    """A factor as differences from its first level, and a number as centred; NaN where it is missing."""
    if is_factor(column) or np.isnan(column.values).all():
        return indicators(column.codes)
    return (column.values - np.nanmean(column.values))[:, None]


def design_matrix(terms: Sequence[Column] | Mapping[str, np.ndarray], n_samples: int) -> DesignMatrix:
    """A constant and the sum of the terms: columns of a sheet, or samples by coefficients under a name."""
    parts = terms if isinstance(terms, Mapping) else {column.name: coded(column) for column in terms}
    places, start = {}, 1
    for name, part in parts.items():
        places[name] = list(range(start, start := start + part.shape[1]))
    return DesignMatrix(np.column_stack([np.ones(n_samples), *parts.values()]), places)


def confounders(design: DesignMatrix, term: str) -> list[str]:
    """The fewest other terms that hide some of `term`'s coefficients; none if all can be estimated."""
    matrix = design.matrix[known_rows(design.matrix)]

    def rank(*terms: str) -> int:
        return rank_of(matrix[:, [0, *(place for name in terms for place in design.terms[name])]])

    def hide(others: list[str]) -> bool:
        return rank(term, *others) - rank(*others) < rank(term) - 1

    others = [name for name in design.terms if name != term]
    if not hide(others):
        return []
    for name in reversed(others.copy()):
        if hide(fewer := [other for other in others if other != name]):
            others = fewer
    return others


def require_estimable(design: DesignMatrix, *terms: str) -> None:
    """Refuse a design in which one of these terms cannot be told from the others."""
    for term in terms:
        if others := confounders(design, term):
            raise GeneweftError(
                f"The design cannot be estimated: {term} is confounded with {' and '.join(others)}, so no "
                f"test can tell their effects apart. Leave {' or '.join(others)} out of the design only if "
                "you know that it has no effect."
            )
