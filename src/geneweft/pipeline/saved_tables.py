"""Read back the tables of a result folder."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from ..io.tables.formulas import unguarded
from ..model.identifiers import require_ids
from ..model.partition import Partition


def saved_table(path: Path, kinds: Mapping[str, str] = {}) -> pd.DataFrame:
    """`kinds` has NumPy's letter for each column that is not text."""
    table = pd.read_csv(path, sep="\t", dtype=object, na_filter=False, skip_blank_lines=False)
    table = table.rename(columns=unguarded)
    for name, cells in table.items():
        if name not in kinds:
            table[name] = cells.map(unguarded).astype(object)
        elif kinds[name] == "b":
            table[name] = cells.str.lower() == "true"
        else:
            numbers = cells.map(lambda cell: float(unguarded(cell) or "nan")).astype(float)
            table[name] = numbers if kinds[name] == "f" or numbers.isna().any() else numbers.astype(int)
    return table


def rows_of(ids: pd.Index, path: Path, kinds: Mapping[str, str]) -> pd.DataFrame:
    """The rows of `ids`, which a spreadsheet may have sorted differently since."""
    table = saved_table(path, kinds)
    return table.iloc[require_ids(ids, pd.Index(table.iloc[:, 0].astype(str)), path.name), 1:].set_axis(ids)


def listed_clusters(path: Path) -> Partition:
    return Partition(saved_table(path, {"cluster": "i"}).set_index("id")["cluster"].dropna().astype(int))
