"""The cells of an xlsx worksheet."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ...runtime.errors import GeneweftError, some_of
from ...runtime.memory import require_memory
from ...runtime.messages import note, progress
from .formulas import guarded
from .text import require_size

MAX_CELLS = 200_000_000
_MOST_ROWS, _MOST_COLUMNS, _MOST_CHARACTERS = 1_048_576, 16_384, 32_767
_BYTES_PER_CELL = 90
# A reference, unless it is that of an empty cell or row with only a style, as editors write those.
_FILLED_CELL = re.compile(rb"""r(?<![\w:]r)\s*=\s*["']([A-Za-z]+)(\d+)["'](?!(?: s="\d+")? ?/>)""")
_ROW = re.compile(rb"""r(?<![\w:]r)\s*=\s*["'](\d+)["'](?!(?: [\w:]+="[\w:.]*")* ?(?:/>|><c r=|></row>))""")


def is_workbook(raw: bytes) -> bool:
    return raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def worksheet_rows(raw: bytes, name: str, worksheet: str | None, decimal: str) -> Iterator[list[str]]:
    """The rows of the named worksheet, or else of the largest."""
    import python_calamine

    try:
        _require_modest(raw, name)
        book = python_calamine.load_workbook(io.BytesIO(raw))
        if worksheet is not None and worksheet not in book.sheet_names:
            raise GeneweftError(f"{name} has no worksheet {worksheet}, but {some_of(book.sheet_names, 20)}.")
        sheets = [
            book.get_sheet_by_name(title, load_merged_cells=False)
            for title in ([worksheet] if worksheet else book.sheet_names)
        ]
    except (GeneweftError, MemoryError):
        raise
    except Exception:  # zipfile and calamine raise all kinds for a damaged file
        raise GeneweftError(
            f"{name} is not an xlsx workbook, or is damaged or locked. Save it again as xlsx or CSV."
        ) from None
    if not (sheets := [sheet for sheet in sheets if sheet.height]):
        raise GeneweftError(f"{name} is empty.")
    largest = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    if len(sheets) > 1:
        others = some_of(sheet.name for sheet in sheets if sheet is not largest)
        note(f"Reading the worksheet {largest.name} of {name}; `worksheet` chooses among {others}.")
    for row in largest.to_python(skip_empty_area=False):
        yield [
            repr(cell).removesuffix(".0").replace(".", decimal) if type(cell) is float else _text(cell)
            for cell in row
        ]


def _text(cell: Any) -> str:
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        cell = cell.date()
    return str(cell).upper() if isinstance(cell, bool) else str(cell).replace("\r\n", "\n")


def _require_modest(raw: bytes, name: str) -> None:
    """A worksheet is held as a full rectangle, so one far cell in a tiny file can claim terabytes."""
    job, way_out = f"Reading {name}", "Delete any stray cells far from the table, or save it as CSV."
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        require_size(name, unpacked, len(raw))
        require_memory(4 * unpacked, job, way_out)
        n_cells = sum(_extent(archive.read(member)) for member in archive.infolist())
    if n_cells > MAX_CELLS:
        raise GeneweftError(f"{name} spans {n_cells:,} cells, over the limit of {MAX_CELLS:,}. {way_out}")
    require_memory(n_cells * _BYTES_PER_CELL, job, way_out)


def _extent(xml: bytes) -> int:
    """The cells of the rectangle from A1 to the farthest filled cell."""
    if b"sheetData" not in xml:
        return 0
    letters, digits = {b"A"}, set(_ROW.findall(xml))
    for start in range(0, len(xml), 2**20):
        if found := _FILLED_CELL.findall(xml, start, start + 2**20 + 2**10):
            columns, rows = zip(*found, strict=True)
            letters.update(columns)
            digits.update(rows)
    last = max((len(column), column.upper()) for column in letters)[1][:8]
    width = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(last)))
    return width * max((int(row[:20]) for row in digits), default=0)


def write_worksheet(head: list[list[str]], labels: list[list[str]], values: np.ndarray, path: Path) -> None:
    """Write lines of text, then rows of numbers that columns of text lead. Text is typed as text."""
    import xlsxwriter

    n_rows, n_columns = len(head) + len(values), len(labels) + values.shape[1]
    longest = max(len(cell) for cells in (*head, *labels) for cell in cells)
    if n_rows > _MOST_ROWS or n_columns > _MOST_COLUMNS or longest > _MOST_CHARACTERS:
        raise GeneweftError(
            f"A worksheet holds {_MOST_ROWS:,} rows, {_MOST_COLUMNS:,} columns and {_MOST_CHARACTERS:,} "
            f"characters in a cell, and this table has {n_rows:,}, {n_columns:,} and {longest:,}. Write TSV "
            "or h5ad instead."
        )
    with path.open("wb") as file, progress("Writing", len(values)) as advance:
        book = xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True})
        sheet, text = book.add_worksheet("expression"), book.add_format({"num_format": "@"})
        sheet.freeze_panes(1, 1)
        for row, cells in enumerate([*head, *zip(*labels, strict=True)]):
            for column, cell in enumerate(cells):
                if cell:
                    # Typed text needs no guard, unless the reader would take its own apostrophe for one.
                    sheet.write_string(row, column, guarded(cell) if cell[0] == "'" else cell, text)
            if row >= len(head):
                for column, value in enumerate(values[row - len(head)].tolist(), len(labels)):
                    if value == value:
                        sheet.write_number(row, column, _Exact(value))
                advance(1)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # the OSError of a full disk


class _Exact(float):
    """A number that keeps its 17th digit, which XlsxWriter would drop."""

    def __format__(self, _: str) -> str:
        return repr(self).upper()
