"""Lists of genes: plain, each with a score (RNK), or each with the result of a test."""

import re
from itertools import takewhile
from pathlib import Path
from statistics import median_low

import numpy as np
import pandas as pd

from ...runtime.errors import GeneweftError, counted, some_of
from ...runtime.files import PathLike
from ...runtime.messages import note
from ...stats.corrections import benjamini_hochberg
from ..tables.grid import Grid, read_grid
from ..tables.headers import names_ids, plain_name, split_sheet
from ..tables.numbers import Notation, find_notation, is_missing, is_number
from ..tables.sheets import is_remark, without_remarks

# The test statistics of DESeq2, limma and others, which rank better than a p-value or a fold change.
_STATISTICS = ("stat", "t", "score", "rank", "statistic")
_ADJUSTED_P = re.compile(
    r"fdr|fdrp(?:val(?:ue)?)?|qval(?:ue)?|p(?:val(?:ue)?)?adj(?:ust(?:ed)?)?|adj(?:usted)?p(?:val(?:ue)?)?"
)
_RAW_P = re.compile(r"p(?:val(?:ue)?)?")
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
    ids, scores = body.columns([id_column])[0], _numbers(body, column)
    if unnamed := [row for row, name in enumerate(ids) if not name]:
        raise GeneweftError(f"{body.place(unnamed[0])} has a score but no gene.")
    if np.isnan(scores).all():
        raise GeneweftError(f"{path} holds no scores. Each line should have a gene and its score.")
    return pd.Series(
        scores, pd.Index(ids, name=names[id_column] or None, dtype=object), name=names[column] or "score"
    )


def read_genes_of_interest(path: PathLike, *, fdr: float = 0.05) -> list[str]:
    """Read a list of genes, or the significant ones in a table of DESeq2, edgeR, limma or geneweft.

    Raw p-values are adjusted here if the table has no others. A table without any gives all its genes.

    Parameters
    ----------
    fdr
        The largest adjusted p-value of a significant row.
    """
    grid = read_grid(path)
    if len(grid) == 1 and any(_ADJUSTED_P.fullmatch(plain_name(cell)) for cell in grid.cells(0)):
        raise GeneweftError(f"{path} has a header, but no genes.")
    if is_gene_list(grid):
        return listed_genes(grid).unique().tolist()
    names, body = _ranked_rows(grid) if _has_numbers(grid) else _named_rows(grid)
    plain = [plain_name(name) for name in names]
    adjusted = [at for at, name in enumerate(plain) if _ADJUSTED_P.fullmatch(name)]
    tested = adjusted or [at for at, name in enumerate(plain) if _RAW_P.fullmatch(name)]
    ids = np.array(body.columns([_id_position(names, body)])[0], dtype=object)
    if tested:
        p = _numbers(body, tested[0])
        p = p if adjusted else benjamini_hochberg(p)
        rule = f"{names[tested[0]]}{'' if adjusted else ', once adjusted,'} is at most {fdr:g}"
        if not (p <= fdr).any():
            raise GeneweftError(f"{path} has no row whose {rule}. Give a plain list of the genes you want.")
        ids = ids[p <= fdr]
        note(f"Took the {counted(len(ids), 'row')} of {Path(path).name} whose {rule}.")
    return list(dict.fromkeys(filter(None, ids)))


def _has_numbers(grid: Grid) -> bool:
    return any(is_number(cell) for row in grid.spread(25) for cell in grid.cells(row)[1:])


def _named_rows(grid: Grid) -> tuple[list[str], Grid]:
    """As `_ranked_rows`, for a table of words, whose first line is a header only if it says so."""
    names, body = split_sheet(grid)
    if not _id_columns(names):
        names, body = [""] * len(names), grid[len(grid) - len(body) - 1 :]
    return names, without_remarks(names, body)


def _id_columns(names: list[str]) -> list[int]:
    return [at for at, name in enumerate(names) if len(name) > 1 and names_ids(name)]


def _id_position(names: list[str], body: Grid) -> int:
    """The first column, if it holds R's row names or is named for genes; else the first that is."""
    first = body.take(body.spread(25)).columns([0])[0]
    is_row_names = not names[0] and not all(cell.isdigit() and int(cell) <= len(body) for cell in first)
    return 0 if is_row_names else min(_id_columns(names), default=0)


def _numbers(body: Grid, column: int) -> np.ndarray:
    (cells,) = body.columns([column])
    # Where no cell shows the notation, as in 1,234, the mark is decimal: statistics are not in thousands.
    notation = find_notation(cells) or Notation("," if any("," in cell for cell in cells) else ".")
    scores = np.array(list(map(notation.parse, cells)), dtype=np.float64)
    for row in np.flatnonzero(np.isinf(scores)).tolist():
        if not _INFINITY.fullmatch(cells[row]):
            raise GeneweftError(f"{body.place(row)}: the score {cells[row]!r} is not a number.")
        scores[row] = float(cells[row])
    return scores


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
        return min(_id_columns(names), default=0), _score_position(names, wanted, body.name)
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
    heading = min(_id_columns(genes[:4]), default=-1)
    if heading + 1 == len(genes):
        raise GeneweftError(f"{grid.name} lists no genes.")
    return pd.Index(genes[heading + 1 :], name=genes[heading] if heading >= 0 else None, dtype=object)


def _rows(grid: Grid) -> list[list[str]]:
    rows = [grid.cells(row) for row, line in enumerate(grid.lines) if not line.startswith("#")]
    return [cells for cells in rows if not is_remark(cells[0])]
