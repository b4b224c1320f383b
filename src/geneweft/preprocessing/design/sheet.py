"""A sheet whose columns are typed, and are being given their roles."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...model.design import Column, Role, joint_codes
from ...model.missing import cell_texts
from ...model.sheets.column_types import category, typed_column
from ...model.sheets.headings import Topic, topic_of
from ...model.sheets.levels import has_control

_MOST_LEVELS_READ = 200
_MOST_IN_SMALL_SCREEN = 24


class Sheet:
    """The `cells`, `columns` and `topics` by heading. `settled` lists those that have a role, in order."""

    def __init__(self, n_samples: int) -> None:
        self.n_samples = n_samples
        self.cells: dict[str, pd.Series] = {}
        self.columns: dict[str, Column] = {}
        self.topics: dict[str, Topic] = {}
        self.settled: list[str] = []

    def add(self, cells: Mapping[str, Any]) -> None:
        for name, own in cells.items():
            self.cells[name] = pd.Series(own)
            column = self.columns[name] = typed_column(name, self.cells[name])
            self.topics[name] = topic_of(name, column.levels[:_MOST_LEVELS_READ] or ("1", "2"))
            if column.codes.max(initial=0) == 0 and self.topics[name] == "treatment":
                self.fill(name, "none")  # only the treated samples are marked

    def fill(self, name: str, level: str) -> None:
        """Give the missing cells a level."""
        texts = cell_texts(self.cells[name])
        self.cells[name] = pd.Series(np.where(texts == "", level, texts))
        self.columns[name] = typed_column(name, self.cells[name])

    def open(self, *topics: Topic) -> list[str]:
        """The columns without a role whose cells are not all alike, by name; if given, of some topics."""
        return [
            name
            for name in sorted(self.columns)
            if name not in self.settled
            and (not topics or self.topics[name] in topics)
            and self.columns[name].codes.max(initial=0) > 0
        ]

    def levels(self, name: str, role: Role = "trait") -> Column:
        """A column as categories. A batch's missing cells are one more; a block's are one each."""
        column = self.columns[name]
        if role in ("block", "batch") and np.isnan(column.values).any():
            texts = cell_texts(self.cells[name])
            blanks = [f"not given ({at + 1})" if role == "block" else "not given" for at in range(len(texts))]
            column = category(name, np.where(texts == "", np.array(blanks, dtype=object), texts))
        elif not column.levels:
            column = category(name, self.cells[name])
        elif column.type != "category":
            column = replace(column, type="category", values=np.where(column.codes < 0, np.nan, column.codes))
        return replace(column, role=role, technical=role == "batch")

    def settle(self, column: Column) -> None:
        self.columns[column.name] = column
        if column.name not in self.settled:
            self.settled.append(column.name)

    def with_role(self, *roles: Role) -> list[Column]:
        return [self.columns[name] for name in self.settled if self.columns[name].role in roles]

    def joint(self, columns: Iterable[Column]) -> np.ndarray:
        return joint_codes(list(columns), self.n_samples)

    @property
    def groups(self) -> np.ndarray:
        return self.joint(self.with_role("condition", "time"))


def sizes_of(codes: np.ndarray) -> np.ndarray:
    return np.bincount(codes[codes >= 0])


def are_replicated(codes: np.ndarray) -> bool:
    """Whether most samples share their group with another."""
    sizes = sizes_of(codes)
    return bool(sizes[sizes > 1].sum() > sizes.sum() / 2)


def is_small_screen(column: Column) -> bool:
    """Whether a few treatments, even if each was tried once, stand against a replicated control."""
    is_small = len(column.codes) <= _MOST_IN_SMALL_SCREEN
    return is_small and has_control(column.levels) and bool((column.codes == 0).sum() > 1)


def are_balanced(codes: np.ndarray) -> bool:
    sizes = sizes_of(codes)
    return bool(len(sizes) and sizes.max() <= 2 * sizes.min())


def typical_size(codes: np.ndarray) -> float:
    """The size of the median sample's group."""
    return float(np.median(sizes_of(codes)[codes[codes >= 0]]))


def lies_within(fine: np.ndarray, coarse: np.ndarray) -> bool:
    """Whether samples that agree in `fine` always agree in `coarse`."""
    known = (fine >= 0) & (coarse >= 0)
    return len(np.unique(fine[known] * (coarse.max() + 1) + coarse[known])) == len(np.unique(fine[known]))
