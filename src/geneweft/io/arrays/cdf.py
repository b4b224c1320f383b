"""Affymetrix CDF files, text or binary: which cells make up each probe set."""

import csv
import re
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd

from ...model.scans import ChipLayout
from ...runtime.errors import GeneweftError
from ..tables.text import read_bytes
from .binary import Fields, damaged
from .cel import stated_number

_TEXT, _BINARY = b"[CDF]", b"\x43\0\0\0"
_BLOCK = re.compile(rb"\[Unit\d+_Block\d+\]\s+Name=([^\r\n]*+)[^\[]*?CellHeader=([^\r\n]*)")
_CELL_FIELDS = [("atom", "i4"), ("x", "u2"), ("y", "u2"), ("index", "i4"), ("probe", "u1"), ("target", "u1")]
# By version: the bytes that follow the first version's fields in a block, and in a cell.
_LATER_BYTES = {1: (0, 0), 2: (4, 4), 3: (6, 4)}
_PARTNERS = np.zeros(256, dtype=np.uint8)
_PARTNERS[list(b"acgt")] = list(b"tgca")
_LOWER_CASE = 0x20


def is_cdf(head: bytes) -> bool:
    return head.startswith(_BINARY) or _TEXT in head[:16]


def read_cdf(path: Path) -> ChipLayout:
    raw = read_bytes(path)
    if not is_cdf(raw):
        raise GeneweftError(f"{path} is not a CDF file. Those come with the chip's library files.")
    read = _binary if raw.startswith(_BINARY) else _text
    (n_rows, n_columns), names, sizes, cells = read(raw, path)
    x, y = cells["x"].astype(np.int64), cells["y"].astype(np.int64)
    if ((x < 0) | (x >= n_columns) | (y < 0) | (y >= n_rows)).any():
        raise damaged(path, f"it names cells outside its chip of {n_rows:,} x {n_columns:,}")
    owners = np.repeat(np.arange(len(names)), sizes)
    # A perfect match's middle base pairs with the target's. Its mismatch partner has the same atom.
    is_perfect = _PARTNERS[cells["probe"] | _LOWER_CASE] == cells["target"] | _LOWER_CASE
    atoms = (owners << 32) + cells["atom"]
    paired, perfect, mismatch = np.intersect1d(atoms[is_perfect], atoms[~is_perfect], return_indices=True)
    if len(paired) == 0:
        raise GeneweftError(
            f"{path} has no mismatch probes, which MAS5 needs. Summarise such chips (Gene ST, Exon, "
            "Clariom) with RMA, and give geneweft the resulting table."
        )
    numbers = x + n_columns * y
    return ChipLayout(
        re.sub(r"\.cdf(\.gz)?$", "", path.name, flags=re.IGNORECASE),
        (n_rows, n_columns),
        pd.Index([name.partition(b"\0")[0].decode("latin-1").strip() for name in names]),
        owners[is_perfect][perfect],
        numbers[is_perfect][perfect],
        numbers[~is_perfect][mismatch],
    )


# The chip's shape, each probe set's name and number of cells, and the cells.
_Contents = tuple[tuple[int, int], list[bytes], list[int], np.ndarray]


def _text(raw: bytes, path: Path) -> _Contents:
    if not (blocks := list(_BLOCK.finditer(raw))):
        raise damaged(path, "it has no probe sets")
    header = raw[: blocks[0].start()]
    shape = stated_number(header, "Rows", path), stated_number(header, "Cols", path)
    if len(blocks) < stated_number(header, "NumberOfUnits", path):
        raise damaged(path, f"it ends after {len(blocks):,} probe sets")
    ends = [raw.find(b"[", block.end()) % (len(raw) + 1) for block in blocks]
    tables = [raw[block.end() : end] for block, end in zip(blocks, ends, strict=True)]
    sizes = [table.count(b"=") for table in tables]
    if sizes[-1] != stated_number(blocks[-1][0], "NumCells", path):
        raise damaged(path, "its last probe set lacks cells")
    wanted = {"X": "x", "Y": "y", "ATOM": "atom", "PBASE": "probe", "TBASE": "target"}
    try:
        table = pd.read_csv(
            BytesIO(b"\n".join([b"N=" + blocks[0][2], *tables]).replace(b"=", b"\t")),
            sep="\t",
            usecols=list(wanted),
            dtype="category",  # reading numbers, pandas crashes the process on a huge exponent
            index_col=False,
            na_filter=False,
            quoting=csv.QUOTE_NONE,
            encoding="latin-1",
        )
        cells = np.empty(sum(sizes), [("x", "i4"), ("y", "i4"), ("atom", "i4"), *_CELL_FIELDS[-2:]])
        for heading, field in wanted.items():
            cells[field] = table[heading].map(ord if heading.endswith("BASE") else np.int32)
    except (ValueError, TypeError, OverflowError):
        raise damaged(path, "its cells do not follow their CellHeader") from None
    return shape, [block[1] for block in blocks], sizes, cells


def _binary(raw: bytes, path: Path) -> _Contents:
    fields = Fields(raw, path, "<")
    _, version, n_columns, n_rows, n_units, n_quality_units = fields.unpack("iiHHii")
    if version not in _LATER_BYTES:
        raise GeneweftError(f"{path} is a binary CDF of version {version}; expression chips have 1 to 3.")
    more_in_block, more_in_cell = _LATER_BYTES[version]
    cell = np.dtype([*_CELL_FIELDS, ("later", "u1", more_in_cell)])
    fields.sized()  # the reference sequence
    fields.skip(64 * n_units)  # the units' names, which their blocks repeat
    fields.skip(4 * n_quality_units)
    names, sizes, tables = [], [], []
    for start in fields.array("i4", n_units).tolist():
        if start < fields.position:
            raise damaged(path, "its probe sets overlap")
        fields.position = start
        for _ in range(fields.unpack("7xi9x")[0]):
            n_cells, name = fields.unpack(f"4xi10x64s{more_in_block}x")
            tables.append(raw[fields.skip(n_cells * cell.itemsize) : fields.position])
            names.append(name)
            sizes.append(n_cells)
    if not names:
        raise damaged(path, "it has no probe sets")
    return (n_rows, n_columns), names, sizes, np.frombuffer(b"".join(tables), cell)
