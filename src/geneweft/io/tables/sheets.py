"""Small tables of text, as people save them, and tables that are safe to open in a spreadsheet."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...runtime.errors import GeneweftError, counted
from ...runtime.files import PathLike, replacing
from ...runtime.memory import require_memory
from .formulas import all_guarded
from .grid import Grid, read_grid
from .headers import split_sheet
from .number_lines import number_lines
from .numbers import is_number

_AWKWARD_IN_CSV = re.compile(r'["\t\n\r,;|]')
# A spreadsheet may split at commas or semicolons too, and would then find a formula after one.
_AWKWARD_IN_TSV = re.compile(r'["\t\n\r]|[;,] *(?:[=@]|[+-]\w+[(|])')


def read_sheet(path: PathLike, *, header: bool = True) -> pd.DataFrame:
    """A delimited or xlsx table with every cell as text, stripped, and "" where it is empty.

    Titles above the header, comments, and empty rows and columns are left out. With `header=False` every
    other line is a row, and the columns are numbered from 0.
    """
    grid = read_grid(path)
    if header:
        return as_sheet(*split_sheet(grid))
    body = grid.take([row for row, line in enumerate(grid.lines) if not line.startswith("#")])
    width = max(
        (line.rstrip(grid.delimiter + " ").count(grid.delimiter) + 1 for line in body.lines), default=0
    )
    sheet = as_sheet([""] * width, body)
    return sheet.set_axis(range(sheet.shape[1]), axis=1)


def as_sheet(names: list[str], body: Grid) -> pd.DataFrame:
    """The rows under a header. A column without a name is "" if first, and else "column 2" or so."""
    body = without_remarks(names, body)
    require_width(names, body)
    require_memory(70 * len(body) * len(names), f"Reading {body.name}", "Remove the columns not needed.")
    columns = body.columns(range(len(names)))
    kept = [position for position, name in enumerate(names) if name or any(columns[position])]
    labels = [names[at] or (f"column {at + 1}" if at != kept[0] else "") for at in kept]
    frame = pd.DataFrame({at: columns[at] for at in kept}, index=pd.RangeIndex(len(body)), dtype=object)
    return frame.set_axis(distinct(labels), axis=1)


def without_remarks(names: list[str], body: Grid) -> Grid:
    """The rows less comments, repeats of the header, and notes or totals under the table."""
    starts = ("#", names[0]) if names and names[0] else ("#", body.delimiter)
    remarks = set()
    for row in [row for row, line in enumerate(body.lines) if line.startswith(starts)]:
        cells = body.cells(row)
        # Perseus describes the columns in rows such as #!{Type}.
        if cells == names or (cells[0][:1] == "#" and (len(cells) == 1 or cells[0][:2] in ("# ", "#!"))):
            remarks.add(row)
    for row in range(len(body) - 1, 0, -1):
        cells = body.cells(row)
        is_total = cells[0].lower().rstrip(":") in ("total", "totals", "grand total", "sum")
        is_total = is_total and len(body) > 4 and all(map(is_number, filter(None, cells[1:])))
        if len(names) < 2 or not (is_total or (len(cells) == 1 and is_remark(cells[0]))):
            break
        remarks.add(row)
    return body.take([row for row in range(len(body)) if row not in remarks]) if remarks else body


def is_remark(cell: str) -> bool:
    return cell.count(" ") > 1 or ": " in cell or cell.startswith("```")


def require_width(names: list[str], body: Grid, rows: Iterable[int] | None = None) -> None:
    """Refuse the first row that has more filled cells than there are names."""
    for row in range(len(body)) if rows is None else rows:
        if body.lines[row].count(body.delimiter) >= len(names) and len(cells := body.cells(row)) > len(names):
            raise GeneweftError(
                f"{body.place(row)} has {counted(len(cells), 'cell')}, but the header has {len(names):,}. "
                f"Put quotes round any cell that holds {body.delimiter!r}, or add the names that are lacking."
            )


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with "name 2" for the first repeat and so on."""
    taken: dict[str, int] = {}
    for name in names:
        free = name
        while free in taken:
            taken[name] += 1
            free = f"{name} {taken[name]}"
        taken[free] = 1
    return list(taken)


def write_table(frame: pd.DataFrame, path: PathLike) -> None:
    """Write a table without its index: comma-separated if `path` ends in .csv, and else with tabs.

    Numbers are exact, and missing cells empty. Text that a spreadsheet would run as a formula gets a
    leading apostrophe, which geneweft's readers take off.
    """
    delimiter = "," if Path(path).suffix.lower() == ".csv" else "\t"
    columns = [_column_cells(column, delimiter) for _, column in frame.items()]
    lines = [text_cells(frame.columns, delimiter), *zip(*columns, strict=True)]
    with replacing(path) as draft:
        draft.write_bytes("".join([delimiter.join(cells) + "\n" for cells in lines]).encode())


def _column_cells(column: pd.Series, delimiter: str) -> list[str]:
    if column.dtype == np.float64 and not np.isinf(values := column.to_numpy()).any():
        return number_lines(values[None], "\t")[0].decode().split("\t") if len(values) else []
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iu":
        return list(map(str, column.tolist()))
    if column.dtype.kind == "f":
        return list(column.astype(str).where(column.notna(), ""))
    return text_cells(column, delimiter)


def as_texts(cells: Any) -> list[str]:
    """Each item of a column or index as text, and missing ones as ""."""
    items = cells.tolist() if hasattr(cells, "tolist") else list(cells)
    if set(map(type, items)) <= {str}:
        return items
    column = pd.Series(items, dtype=object)
    return list(map(str, column.where(column.notna(), "").tolist()))


def text_cells(cells: Any, delimiter: str, *, for_treeview: bool = False) -> list[str]:
    """Items as they stand in a delimited file: guarded against formulas, and quoted where needed."""
    texts = all_guarded(as_texts(cells), for_treeview=for_treeview)
    joined = "".join(texts)
    if not any(mark in joined for mark in '"\t\n\r,;|'):
        return texts
    awkward = _AWKWARD_IN_CSV if delimiter == "," else _AWKWARD_IN_TSV
    quoted = {text: '"' + text.replace('"', '""') + '"' for text in set(texts) if awkward.search(text)}
    return list(map(quoted.get, texts, texts))
