"""A fact about each sample, given as a column of the sample sheet or as one value for each."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..runtime.errors import GeneweftError, counted, some_of
from .expression import Expression
from .identifiers import require_ids
from .missing import cell_texts

# The name of a column of the sample sheet, a Series by sample name, or one value for each sample in order.
PerSample: TypeAlias = str | Sequence[Any] | pd.Series | np.ndarray


def heading_among(wanted: str, headings: Sequence[str]) -> str:
    """The heading that the user means, in any letter case."""
    matches = [one for one in headings if one == wanted] or [
        one for one in headings if one.lower() == wanted.lower()
    ]
    if not matches:
        there = f"It has {some_of(headings, most=20)}." if headings else "No sample sheet was given."
        raise GeneweftError(f"The sample sheet has no column {wanted!r}. {there}")
    return matches[0]


def sample_column(expression: Expression, column: PerSample) -> pd.Series:
    """One value for each sample, in the samples' order."""
    samples, sheet = expression.samples, expression.sample_info
    if isinstance(column, str):
        names = [str(name) for name in sheet.columns]
        return sheet.iloc[:, names.index(heading_among(column, names))]
    if isinstance(column, pd.Series) and not isinstance(column.index, pd.RangeIndex):
        return column.iloc[require_ids(samples, column.index, "the values given for the samples")]
    if len(column) != len(samples):
        raise GeneweftError(
            f"There are {counted(len(column), 'value')} for {counted(len(samples), 'sample')}."
        )
    return pd.Series(list(column), index=samples)


def sample_groups(expression: Expression, column: PerSample) -> np.ndarray:
    """The name of each sample's group. Every sample must have one."""
    names = cell_texts(sample_column(expression, column))
    if (blank := names == "").any():
        raise GeneweftError(f"No group is given for {some_of(expression.samples[blank])}. Fill those cells.")
    return names
