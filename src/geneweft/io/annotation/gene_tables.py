"""A table of what is known about each gene or probe, joined to the rows of a matrix."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ...model.expression import Data, Expression, as_expression
from ...model.gene_names import plain_names
from ...runtime.errors import GeneweftError, counted, some_of
from ...runtime.files import PathLike
from ..formats.geo import marked_table
from ..tables.grid import read_grid
from ..tables.headers import split_sheet
from ..tables.numbers import is_missing
from ..tables.sheets import as_sheet


def join_genes(data: Data, path: PathLike, *, columns: Sequence[str] = ()) -> Expression:
    """Add a table's columns, such as symbols and Entrez ids, to `gene_info`. Every row of the data stays.

    The table is joined by its column that names most of the rows, whatever the version of an accession.
    Where it gives one identifier several different entries, they are joined by " /// ".

    Parameters
    ----------
    columns
        The columns to take. By default, all.
    """
    data, name = as_expression(data), Path(path).name
    grid = read_grid(path)
    table = as_sheet(*split_sheet(marked_table(grid, "platform")[1] if grid.lines[0][0] in "^!" else grid))
    ids = pd.Index(plain_names(data.genes), dtype=object)
    keys = {column: plain_names(cells) for column, cells in table.items()}
    key = max(keys, key=lambda column: np.count_nonzero(ids.isin(keys[column])))
    n_found = np.count_nonzero(ids.isin(keys[key]))
    if not n_found or len(keys) < 2:
        raise GeneweftError(
            f"{path} needs a column of the data's identifiers, which look like {some_of(ids[:3])}, and "
            f"others that describe them. Its columns are {some_of(table.columns, 8)}."
        )
    described = table.drop(columns=key).set_axis(keys[key]).loc[lambda rows: rows.index.isin(ids)]
    taken = [column for column in described if column in columns or not columns]
    info = pd.DataFrame({column: _entries(described[column], ids) for column in taken}, dtype=object)
    own = data.gene_info.drop(columns=info.columns, errors="ignore").reset_index(drop=True)
    return replace(data, sources=(*data.sources, Path(path))).noting(
        f"Took {some_of(info.columns, 8)} from {name}, for {n_found:,} of {counted(len(ids), 'row')}.",
        gene_info=pd.concat([info, own], axis=1),
    )


def _entries(cells: pd.Series, ids: pd.Index) -> list[str]:
    entries: dict[str, dict[str, None]] = {}
    for gene, cell in zip(cells.index.tolist(), cells.tolist(), strict=True):
        if not is_missing(cell):
            entries.setdefault(gene, {})[cell] = None
    return [" /// ".join(entries.get(gene, ())) for gene in ids.tolist()]
