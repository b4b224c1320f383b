"""Affymetrix CEL files: version 3 text, version 4 binary, and Command Console."""

import re
import warnings
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...runtime.errors import GeneweftError
from ..tables.text import read_bytes
from .binary import Fields, damaged

_TEXT, _BINARY, _COMMAND_CONSOLE = b"[CEL]", b"\x40\0\0\0\x04\0\0\0", b"\x3b\x01\0\0"
_CHIP_TYPE = re.compile(rb"[\s\x14]([^\s\x14]{1,100})\.1sq")
_FLOAT_COLUMN = 6
_TEXT_COLUMNS = np.dtype([("x", "i4"), ("y", "i4"), ("mean", "f4")])
_CELL = np.dtype([("mean", "f4"), ("sd", "f4"), ("pixels", "i2")])


class Cel(NamedTuple):
    """The mean intensity of each cell, by row (y) and column (x), and the chip's type if it is stated."""

    intensities: np.ndarray
    chip_type: str


def is_cel(head: bytes) -> bool:
    return head.startswith((_BINARY, _COMMAND_CONSOLE)) or _TEXT in head[:16]


def read_cel(path: Path) -> Cel:
    raw = read_bytes(path)
    if not is_cel(raw):
        raise GeneweftError(f"{path} is not a CEL file.")
    if raw.startswith(_BINARY):
        cel = _binary(Fields(raw, path, "<"))
    elif raw.startswith(_COMMAND_CONSOLE):
        cel = _command_console(Fields(raw, path, ">"))
    else:
        cel = _text(raw, path)
    if not np.isfinite(cel.intensities).all():
        raise damaged(path, "some cells have no intensity")
    return cel


def stated_number(header: bytes, key: str, name: object) -> int:
    """The whole number of a line `key=value`."""
    if not (match := re.search(rb"[\r\n]%b *= *(\d{1,9})\s" % key.encode(), header, re.IGNORECASE)):
        raise damaged(name, f"it states no {key}")
    return int(match[1])


def _text(raw: bytes, path: Path) -> Cel:
    if not (heading := re.search(rb"CellHeader=X\s+Y\s+MEAN[^\r\n]*", raw)):
        raise damaged(path, "it has no table of intensities")
    header, end = raw[: heading.start()], raw.find(b"[", heading.end())
    n_rows, n_columns = stated_number(header, "Rows", path), stated_number(header, "Cols", path)
    table = BytesIO(raw[heading.end() : end if end > 0 else None])
    try:
        with warnings.catch_warnings(action="ignore"):  # on an empty table, which is refused below
            cells = np.loadtxt(table, _TEXT_COLUMNS, usecols=[0, 1, 2], ndmin=1, encoding="latin-1")
    except (ValueError, ArithmeticError):
        raise damaged(path, "its table of intensities holds more than numbers") from None
    x, y = cells["x"], cells["y"]
    if len(cells) != n_rows * n_columns or ((x < 0) | (x >= n_columns) | (y < 0) | (y >= n_rows)).any():
        raise damaged(path, f"its {len(cells):,} cells do not fill a chip of {n_rows:,} x {n_columns:,}")
    intensities = np.full((n_rows, n_columns), np.nan, dtype=np.float32)
    intensities[y, x] = cells["mean"]
    return Cel(intensities, _chip_type(header))


def _binary(fields: Fields) -> Cel:
    _, _, n_rows, n_columns, n_cells = fields.unpack("5i")
    header = fields.sized()
    # The specification and the writers disagree on which of the two comes first; the header names them.
    if re.search(rb"\nCols=%d\s" % n_rows, b"\n" + header):
        n_rows, n_columns = n_columns, n_rows
    try:
        fields.sized()  # the algorithm
        fields.sized()  # its parameters
        fields.skip(16)  # the cell margin, and the numbers of outliers, masks and sub-grids
    except GeneweftError:
        # Biopython's files have free text here. Those three numbers are 0, so the cells end the file.
        fields.position = len(fields.raw) - _CELL.itemsize * n_cells - 12
        if any(fields.unpack("3i")):
            raise
    cells = fields.array(_CELL, n_cells)
    return Cel(_as_chip(cells["mean"], n_rows, n_columns, fields.name), _chip_type(header))


def _command_console(fields: Fields) -> Cel:
    _, _, _, first_group = fields.unpack("BBiI")
    if fields.sized() != b"affymetrix-calvin-intensity":
        raise GeneweftError(f"{fields.name} is a Command Console file, but no CEL file of one channel.")
    for width in (1, 2, 2):  # the file's identifier, date and locale
        fields.sized(width)
    stated = _parameters(fields)
    n_rows, n_columns = (int.from_bytes(stated.get(f"affymetrix-cel-{n}", b"")[:4]) for n in ("rows", "cols"))
    fields.position = first_group
    _, fields.position, _ = fields.unpack("IIi")
    first_value, _ = fields.unpack("II")
    title = _wide_text(fields.sized(2))
    _parameters(fields)
    n_fields, _, (kind, _), n_cells = fields.integer(), fields.sized(2), fields.unpack("bi"), fields.integer()
    if (title, n_fields, kind) != ("Intensity", 1, _FLOAT_COLUMN):
        raise damaged(fields.name, "its first data set holds no intensities")
    fields.position = first_value
    intensities = _as_chip(fields.array("f4", n_cells), n_rows, n_columns, fields.name)
    return Cel(intensities, _wide_text(stated.get("affymetrix-array-type", b"")))


def _parameters(fields: Fields) -> dict[str, bytes]:
    """Triples of name, value and MIME type."""
    triples = [(fields.sized(2), fields.sized(), fields.sized(2)) for _ in range(fields.integer())]
    return {_wide_text(name): value for name, value, _ in triples}


def _wide_text(raw: bytes) -> str:
    return raw.decode("utf-16-be", errors="replace").rstrip("\0")


def _chip_type(header: bytes) -> str:
    return match[1].decode("latin-1") if (match := _CHIP_TYPE.search(header)) else ""


def _as_chip(cells: np.ndarray, n_rows: int, n_columns: int, name: object) -> np.ndarray:
    if n_rows < 1 or n_columns < 1 or len(cells) != n_rows * n_columns:
        raise damaged(name, f"its {len(cells):,} cells do not fill a chip of {n_rows:,} x {n_columns:,}")
    return cells.astype(np.float32).reshape(n_rows, n_columns)
