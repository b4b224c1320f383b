"""Join a table of annotation to the genes or samples that it describes."""

from weakref import WeakValueDictionary

import numpy as np
import pandas as pd

from ..runtime.errors import GeneweftError, counted, some_of
from .identifiers import find_ids

# The tables that an Expression holds already. They keep their order when its genes or samples are renamed.
_joined: WeakValueDictionary[int, pd.DataFrame] = WeakValueDictionary()


def annotation_by_name(table: pd.DataFrame, ids: pd.Index, kind: str) -> pd.DataFrame:
    """A row for each identifier: by the index, by a column of names or, without either, by position."""
    if table.shape[1] == 0:
        return pd.DataFrame(index=ids)
    if len(table) != len(ids):
        raise GeneweftError(f"{kind}_info has {counted(len(table), 'row')} for {counted(len(ids), kind)}.")
    rows = None if table.index.equals(ids) else _rows(table, ids, kind)
    joined = (table if rows is None else table.iloc[rows]).set_axis(ids)
    _joined[id(joined)] = joined
    return joined


def _rows(table: pd.DataFrame, ids: pd.Index, kind: str) -> np.ndarray | None:
    if isinstance(ids, pd.RangeIndex) and table.index.dtype.kind not in "iu":
        return None
    rows = np.full(len(ids), -1) if isinstance(table.index, pd.RangeIndex) else _places(ids, table.index)
    if (rows >= 0).all():
        return rows
    if _joined.get(id(table)) is table:
        return None
    if table.index.dtype.kind in "iu" and (rows < 0).all():  # mere row numbers
        columns = (
            pd.Index(cells) for _, cells in table.items() if kind == "sample" and cells.dtype.kind == "O"
        )
        return next((rows for names in columns if ((rows := _places(ids, names)) >= 0).all()), None)
    if (
        kind == "gene" and (rows[rows >= 0] == np.flatnonzero(rows >= 0)).all()
    ):  # nothing speaks against the order
        return None
    raise GeneweftError(
        f"{kind}_info has no row for {some_of(ids[rows < 0])}; its rows are {some_of(table.index)}. Make the "
        "names the same or, if the rows are in the right order, drop them with reset_index(drop=True)."
    )


def _places(ids: pd.Index, names: pd.Index) -> np.ndarray:
    return find_ids(ids, names, "") if names.astype(str).is_unique else np.full(len(ids), -1)
