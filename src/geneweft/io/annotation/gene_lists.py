"""Lists of genes: plain, or each with a score (RNK)."""

import re
from itertools import takewhile
from statistics import median_low

import numpy as np
import pandas as pd

from ...runtime.errors import GeneweftError, counted, some_of
from ...runtime.files import PathLike
from ..tables.grid import Grid, read_grid
from ..tables.headers import names_ids, plain_name, split_sheet
from ..tables.numbers import Notation, find_notation, is_missing, is_number
from ..tables.sheets import is_remark, without_remarks

# The test statistics of DESeq2, limma and others, which rank better than a p-value or a fold change.
_STATISTICS = ("stat", "t", "score", "rank", "statistic")
_WHOLE = re.compile(r"\d+(\.0)?")
_INFINITY = re.compile(r"[+-]?inf(inity)?", re.IGNORECASE)


def read_ranking(path: PathLike, *, score_column: str | None = None) -> pd.Series:
    """Read a score for each gene, from an RNK file or a table of differential expression.

    Genes are in the first column, or in that which is named for them. Empty scores stay missing.

    Parameters
    ----------
    score_column
        The column of scores in a table that has several. By default, its test statistic (stat or t).
    """
    names, body = _ranked_rows(read_grid(path))
    id_column, column = _columns(names, body, score_column)
    ids, cells = body.columns([id_column, column])
    # Where no cell shows the notation, as in 1,234, the mark is decimal: statistics are not in thousands.
    notation = find_notation(cells) or Notation("," if any("," in cell for cell in cells) else ".")
    scores = np.array(list(map(notation.parse, cells)), dtype=np.float64)
    for row in np.flatnonzero(np.isinf(scores)).tolist():
        if not _INFINITY.fullmatch(cells[row]):
            raise GeneweftError(f"{body.place(row)}: the score {cells[row]!r} is not a number.")
        scores[row] = float(cells[row])
    if unnamed := [row for row, name in enumerate(ids) if not name]:
        raise GeneweftError(f"{body.place(unnamed[0])} has a score but no gene.")
    if np.isnan(scores).all():
        raise GeneweftError(f"{path} holds no scores. Each line should have a gene and its score.")
    return pd.Series(
        scores, pd.Index(ids, name=names[id_column] or None, dtype=object), name=names[column] or "score"
    )


def _ranked_rows(grid: Grid) -> tuple[list[str], Grid]:
    """The header, blank if there is none, and the rows below it."""
    if median_low(len(grid.cells(row)) for row in grid.spread(25)) > 2:
        names, body = split_sheet(grid)
        if not any(map(is_number, names[1:])):
            return names, without_remarks(names, body)
    rows = {row: grid.cells(row) for row in range(min(len(grid), 200))}
    rows = {row: cells for row, cells in rows.items() if len(cells) > 1 and not cells[0].endswith(":")}
    # A first gene whose score is missing or spoilt must not pass for the header.
    worded = list(takewhile(lambda row: _is_heading(rows[row][1]) and not is_number(rows[row][0]), rows))
    header = next(
        (row for row in reversed(worded) if names_ids(rows[row][0].lstrip("#"))), min(worded or [-1])
    )
    if header >= 0:
        return rows[header][:2], without_remarks(rows[header][:2], grid[header + 1 :])
    return ["", ""], without_remarks(["", ""], grid[min(rows, default=0) :])


def _is_heading(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and not (
        is_number(cell) or is_missing(cell) or _INFINITY.fullmatch(cell)
    )


def _columns(names: list[str], body: Grid, wanted: str | None) -> tuple[int, int]:
    """The positions of the genes and of the scores."""
    if len(names) > 2:
        named = [at for at, name in enumerate(names) if len(name) > 1 and names_ids(name)]
        return min(named, default=0), _score_position(names, wanted, body.name)
    first = body.take(body.spread(25)).columns([0])[0]
    if wanted is None and 2 * sum(is_number(cell) and not _WHOLE.fullmatch(cell) for cell in first) > len(
        first
    ):
        return 1, 0
    return 0, _score_position(names, wanted, body.name)


def _score_position(names: list[str], wanted: str | None, source: str) -> int:
    plain = [plain_name(name) for name in names[1:]]
    for name in _STATISTICS if wanted is None else [plain_name(wanted)]:
        if name in plain:
            return 1 + plain.index(name)
    if wanted is None and len(names) == 2:
        return 1
    raise GeneweftError(
        f"{source} has {'no column ' + repr(wanted) if wanted else counted(len(names), 'column')}. Name the "
        f"scores with `score_column`: {some_of(filter(None, names[1:]), 12) or 'there is no header'}."
    )


def read_gene_list(path: PathLike) -> pd.Index:
    """Read genes that stand one on each line, or all on one line."""
    return listed_genes(read_grid(path))


def is_gene_list(grid: Grid) -> bool:
    rows = _rows(grid)
    return len(rows) == 1 or all(len(cells) == 1 for cells in rows)


def listed_genes(grid: Grid) -> pd.Index:
    rows = _rows(grid)
    if not is_gene_list(grid) or not rows:
        raise GeneweftError(f"{grid.name} should list genes, one on each line.")
    genes = [cell for cells in rows for cell in cells if cell]
    heading = next((row for row, cell in enumerate(genes[:4]) if len(cell) > 1 and names_ids(cell)), -1)
    if heading + 1 == len(genes):
        raise GeneweftError(f"{grid.name} lists no genes.")
    return pd.Index(genes[heading + 1 :], name=genes[heading] if heading >= 0 else None, dtype=object)


def _rows(grid: Grid) -> list[list[str]]:
    rows = [grid.cells(row) for row, line in enumerate(grid.lines) if not line.startswith("#")]
    return [cells for cells in rows if not is_remark(cells[0])]
