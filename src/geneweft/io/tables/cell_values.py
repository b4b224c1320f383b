"""Every cell of a table as a number, NaN, or the mark of a cell that is neither."""

from collections.abc import Sequence

import numpy as np

from ...runtime.errors import GeneweftError
from ...runtime.memory import require_memory
from ...runtime.parallel import on_threads, spans
from .grid import INNER_DELIMITER, Grid
from .numbers import TEXT, Decimal, Notation, find_notation, is_ambiguous

MAX_CELLS = 2**32
# Below this, loading Numba would cost more than it saves.
COMPILED_FROM_CELLS = 1_000_000
_BLOCK_CELLS = 2**17
_SEEN_CELLS = 1500


def choose_notation(
    body: Grid, columns: Sequence[int], decimal: Decimal | None = None, na_values: Sequence[str] = ()
) -> Notation:
    """The notation that the user states, or else the one that some columns show."""
    if decimal is not None:
        return Notation(decimal, grouped=True, na_values=frozenset(na_values))
    rows = body.spread(max(5, _SEEN_CELLS // max(1, len(columns))))
    seen = body.take(rows).columns(columns)
    found = find_notation(cell for cells in seen for cell in cells)
    for cells in seen if found is None and body.delimiter != "," else ():
        unclear = [cell for cell in cells if is_ambiguous(cell)]
        # Counts such as 203 and 1.414 in one column, as a German spreadsheet writes them.
        like_counts = min(len(set(unclear)), len(set(filter(str.isdigit, cells)))) > 3
        if unclear and (like_counts or body.delimiter == ";"):
            raise GeneweftError(f"{body.place(rows[cells.index(unclear[0])])}: {either_way(unclear[0])}")
    return (found or Notation())._replace(na_values=frozenset(na_values))


def either_way(cell: str) -> str:
    return (
        f"in {cell!r} the mark may stand before decimals or between thousands. "
        f"Name the decimal mark: `decimal`='.' or `decimal`=','."
    )


def cell_values(body: Grid, width: int, notation: Notation) -> tuple[np.ndarray, np.ndarray]:
    """The first `width` cells of each row, `TEXT` where they are text, and how many cells each row has."""
    n_cells = len(body) * width
    if n_cells > MAX_CELLS:
        raise GeneweftError(
            f"{body.name} spans {n_cells:,} cells, over the limit of {MAX_CELLS:,}. Split it."
        )
    require_memory(11 * n_cells, f"Reading {body.name}", "Split the file, or use a machine with more.")
    values, widths = np.empty((len(body), width)), np.empty(len(body), dtype=np.int64)
    blocks = spans(len(body), max(1, _BLOCK_CELLS // width))
    if n_cells >= COMPILED_FROM_CELLS:
        on_threads(lambda rows: _scan(body[rows], notation, values[rows], widths[rows]), blocks, "Reading")
    else:
        for rows in blocks:
            _split(body[rows], notation, values[rows], widths[rows])
    return values, widths


def _split(block: Grid, notation: Notation, values: np.ndarray, widths: np.ndarray) -> None:
    delimiter, width = block.delimiter, values.shape[1]
    widths[:] = [line.count(delimiter) + 1 for line in block.lines]
    lines = list(block.lines)
    for row in np.flatnonzero(widths != width).tolist():
        lines[row] = delimiter.join((lines[row].split(delimiter) + [""] * width)[:width])
    cells = _cells(delimiter.join(lines), delimiter, delimiter)
    for column in range(width):
        values[:, column] = notation.parse_all(cells[column::width])


def _scan(block: Grid, notation: Notation, values: np.ndarray, widths: np.ndarray) -> None:
    from .number_scan import POWERS_OF_TEN, scan_numbers

    decimal = INNER_DELIMITER if notation.decimal == block.delimiter else notation.decimal
    text = np.frombuffer("\n".join([*block.lines, ""]).encode(), dtype=np.uint8)
    rest = np.empty_like(text)
    n_rest = scan_numbers(text, ord(block.delimiter), ord(decimal), POWERS_OF_TEN, values, widths, rest)
    cells = _cells(rest[:n_rest].tobytes().decode(), "\n", block.delimiter)[:-1]
    values[values == TEXT] = notation.parse_all(cells)


def _cells(text: str, separator: str, delimiter: str) -> list[str]:
    cells = text.split(separator)
    return [cell.replace(INNER_DELIMITER, delimiter) for cell in cells] if INNER_DELIMITER in text else cells
