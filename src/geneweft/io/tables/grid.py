"""Delimited text or a worksheet as rows of cells, whatever the separator and the quoting."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ...runtime.errors import GeneweftError
from ...runtime.files import PathLike
from ...runtime.memory import require_memory
from .formulas import unguarded
from .numbers import Decimal, is_number
from .text import as_text, read_bytes
from .workbooks import is_workbook, worksheet_rows

# Once quotes are gone, these stand for a delimiter and a line break inside a cell. Text has neither.
INNER_DELIMITER, _INNER_BREAK = "\0", "\r"
_BYTES_PER_LINE = 200
_MOST_LINES_IN_A_CELL = 50
_QUOTED = re.compile(r'"[^"]*"')
_STATED_DELIMITER = re.compile(r'"?sep=(.)"?[,;\t]*')


@dataclass(frozen=True)
class Grid:
    """The rows that are not blank, each kept as one string until its cells are needed."""

    name: str
    lines: list[str]
    line_numbers: list[int]
    delimiter: str

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: slice) -> "Grid":
        return replace(self, lines=self.lines[rows], line_numbers=self.line_numbers[rows])

    def take(self, rows: Sequence[int]) -> "Grid":
        lines, numbers = [self.lines[row] for row in rows], [self.line_numbers[row] for row in rows]
        return replace(self, lines=lines, line_numbers=numbers)

    def cells(self, row: int) -> list[str]:
        """The cells of a row, up to the last that is filled."""
        return self._texts(self.lines[row].rstrip(self.delimiter + " ").split(self.delimiter))

    def columns(self, positions: Sequence[int]) -> list[list[str]]:
        """The cells of some columns. Rows that end early give empty ones."""
        if not positions:
            return []
        delimiter, reach = self.delimiter, max(positions) + 1
        columns: list[list[str]] = [[] for _ in positions]
        for start in range(0, len(self), 256):
            rows = [line.split(delimiter, reach) for line in self.lines[start : start + 256]]
            for column, position in zip(columns, positions, strict=True):
                column += [row[position] if position < len(row) else "" for row in rows]
        return [self._texts(column) for column in columns]

    def spread(self, most: int) -> range:
        """Up to `most` rows from all over the grid."""
        return _spread(len(self), most)

    def place(self, row: int, column: str | None = None) -> str:
        """Where a cell is, for a message."""
        return f"{self.name}, line {self.line_numbers[row]}" + (f", column {column}" if column else "")

    def _texts(self, cells: list[str]) -> list[str]:
        joined = "".join(cells)
        cells = list(map(str.strip, cells))
        if INNER_DELIMITER in joined or _INNER_BREAK in joined:
            inner = {ord(INNER_DELIMITER): self.delimiter, ord(_INNER_BREAK): "\n"}
            cells = [cell.translate(inner).strip() for cell in cells]
        return list(map(unguarded, cells)) if "'" in joined else cells


def read_grid(path: PathLike, worksheet: str | None = None, decimal: Decimal = ".") -> Grid:
    """The rows of a text or xlsx file, gzipped or not. There is at least one.

    The cells that a workbook holds as numbers are written with `decimal`.
    """
    return as_grid(read_bytes(path), str(path), worksheet, decimal)


def as_grid(raw: bytes, name: str, worksheet: str | None = None, decimal: Decimal = ".") -> Grid:
    if is_workbook(raw):
        lines, delimiter = [_joined(row, "\t") for row in worksheet_rows(raw, name, worksheet, decimal)], "\t"
    elif worksheet is not None:
        raise GeneweftError(f"{name} is not an xlsx workbook, so it has no worksheet {worksheet}.")
    else:
        if len(raw) > 2**18:
            most_lines = len(raw) // 100 if raw.count(b"\n", 0, 2**18) < 2**11 else raw.count(b"\n")
            require_memory(most_lines * _BYTES_PER_LINE, f"Reading {name}", "Split the file.")
        text = as_text(raw, name)
        del raw
        lines = text.split("\n")
        del text
        delimiter = _find_delimiter(lines)
        _remove_quotes(lines, delimiter)
        delimiter = delimiter.replace(" ", "\t")
    blank = delimiter + " \t\u00a0\x1a"
    filled = [number for number, line in enumerate(lines, 1) if line.lstrip(blank)]
    if not filled:
        raise GeneweftError(f"{name} is empty.")
    return Grid(name, _without_margin([lines[number - 1] for number in filled], delimiter), filled, delimiter)


def _without_margin(lines: list[str], delimiter: str) -> list[str]:
    """The lines less any empty columns to the left of the table. A title may stand in those."""
    if lines[len(lines) // 2][0] != delimiter:
        return lines
    rows = [line for line in lines if delimiter in line.rstrip(delimiter)]
    margin = delimiter * min((len(line) - len(line.lstrip(delimiter)) for line in rows), default=0)
    return [line.removeprefix(margin) for line in lines]


def _spread(total: int, most: int) -> range:
    return range(0, total, max(1, -(-total // most)))


def _find_delimiter(lines: list[str]) -> str:
    """The separator that most lines have and that yields most numbers. Blanks a first line `sep=;`."""
    if (stated := _STATED_DELIMITER.fullmatch(lines[0])) and stated[1] in ",;|\t":
        lines[0] = ""
        return stated[1]
    filled = [line for line in lines if line and line[0] != "#" and not line.isspace()] or lines
    sample = [_QUOTED.sub("q", filled[row][:2000]) for row in _spread(len(filled), 40)]
    found = {mark: sum(mark in line for line in sample) for mark in "\t;,|"}
    common = [mark for mark, n_lines in found.items() if 2 * n_lines >= len(sample)]
    if "\t" in common:
        return "\t"
    if len(common) > 1:
        return max(
            common, key=lambda mark: (_is_regular(sample, mark), _count_numbers(sample, mark), found[mark])
        )
    widths = Counter(len(line.split()) for line in sample)
    width, n_lines = widths.most_common(1)[0]
    if common:
        # Decimal commas or names such as TP53|7157, in a table that is set out with spaces.
        spaced = not any(common[0] + " " in line for line in sample) and found[common[0]] < len(sample)
        more = spaced and _count_numbers(sample, None) > max(_count_numbers(sample, common[0]), len(sample))
        return " " if more else common[0]
    if found["\t"]:
        return "\t"
    regular = n_lines == len(sample) or (n_lines == len(sample) - 1 and '" ' in filled[-1])
    return " " if width > 1 and (regular or _count_numbers(sample, None) >= n_lines) else "\t"


def _is_regular(lines: list[str], delimiter: str) -> bool:
    """Whether the lines of the second half, which titles do not reach, are nearly all equally wide."""
    widths = Counter(line.count(delimiter) for line in lines[len(lines) // 2 :])
    return max(widths.values()) >= 0.8 * widths.total()


def _count_numbers(lines: list[str], delimiter: str | None) -> int:
    return sum(is_number(cell) for line in lines for cell in line.split(delimiter)[:20])


def _remove_quotes(lines: list[str], delimiter: str) -> None:
    """Rewrite the lines without quotes, and with tabs for spaces if those are the delimiter."""
    if delimiter == " ":
        lines[:] = [
            _joined(_quoted_cells(line.strip(), " ") if '"' in line else line.split(), "\t") for line in lines
        ]
        return
    for row in [row for row, line in enumerate(lines) if '"' in line]:
        if lines[row].count('"') % 2:
            _join_broken_cell(lines, row, delimiter)
        line = lines[row]
        # The numbers after the last quote are most of a line, and need no work.
        end = line.find(delimiter, line.rfind('"') + 1)
        end = len(line) if end < 0 else end
        lines[row] = _joined(_quoted_cells(line[:end], delimiter), delimiter) + line[end:]


def _join_broken_cell(lines: list[str], row: int, delimiter: str) -> None:
    """Move the rest of a quoted cell with line breaks up into its first line, unless the quote is stray."""
    for last in range(row + 1, min(row + _MOST_LINES_IN_A_CELL, len(lines))):
        if lines[last].count('"') % 2 == 0:
            continue
        record = "\n".join(lines[row : last + 1])
        cells = _strict_cells(record, delimiter)
        # Between two stray quotes lie whole rows, each as wide as the record would be.
        if cells and min(lines[row].count(delimiter), lines[last].count(delimiter)) < len(cells) - 1:
            lines[row : last + 1] = [record] + [""] * (last - row)
        return


def _strict_cells(line: str, delimiter: str) -> list[str] | None:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return None


def _quoted_cells(line: str, delimiter: str) -> list[str]:
    """The cells of a line. A quote that does not enclose a cell is part of its text."""
    if (cells := _strict_cells(line, delimiter)) is not None:
        return cells
    mark = re.escape(delimiter)
    found = re.findall(rf'(?: *"((?:[^"]|"")*+)" *|([^{mark}]*)){mark}', line + delimiter)
    return [
        bare[1:-1] if len(bare) > 1 and bare[0] == bare[-1] == '"' else bare or quoted.replace('""', '"')
        for quoted, bare in found
    ]


def _joined(cells: Iterable[str], delimiter: str) -> str:
    line = delimiter.join([cell.replace(delimiter, INNER_DELIMITER) for cell in cells])
    return line.replace("\n", _INNER_BREAK)
