"""One two-colour slide as GenePix, Spot or Agilent Feature Extraction reports it, and GAL array lists."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...runtime.errors import GeneweftError, some_of
from ..tables.grid import Grid, read_grid
from ..tables.headers import plain_name
from ..tables.numbers import Notation, find_notation
from ..tables.sheets import without_remarks

_MOST_LINES_ABOVE = 500
_FOREGROUND = re.compile(r"f(\d{3}|[12]|cy[35])(?:mean|median)")
_AGILENT_FLAGS = ("ismanualflag", "gisfeatnonunifol", "risfeatnonunifol")
_LABELS = {
    "id": "ID",
    "name": "Name",
    "probename": "ProbeName",
    "genename": "GeneName",
    "systematicname": "SystematicName",
    "controltype": "ControlType",
}


class SpotTable(NamedTuple):
    """The spots of one file, in its order."""

    program: str
    places: pd.MultiIndex  # block, row and column
    channels: np.ndarray  # red, green, red background, green background; one column for each spot
    flagged: np.ndarray
    labels: pd.DataFrame


class _Table:
    """The rows under a header, whose columns are found without regard to case and punctuation."""

    def __init__(self, grid: Grid, header: int) -> None:
        self.headings = grid.cells(header)
        self.names = [plain_name(heading) for heading in self.headings]
        self.body = without_remarks(self.headings, grid[header + 1 :])
        if not len(self.body):
            raise GeneweftError(f"{grid.name} has a header, but no spots.")
        # R and Spot may lead each row with a name that has no heading.
        widths = {len(self.body.cells(row)) for row in self.body.spread(20)}
        if widths == {len(self.names) + 1}:
            self.headings, self.names = ["", *self.headings], ["", *self.names]

    def texts(self, names: Sequence[str]) -> list[list[str]]:
        if absent := [name for name in names if name not in self.names]:
            raise GeneweftError(
                f"{self.body.name} has no column {some_of(absent)}. Export it with all columns."
            )
        return self.body.columns([self.names.index(name) for name in names])

    def numbers(self, names: Sequence[str]) -> np.ndarray:
        """One row for each column named. Empty cells and GenePix's "Error" are missing."""
        columns = self.texts(names)
        try:
            numbers = np.array(columns, dtype=np.float64)
        except ValueError:
            notation = find_notation(cell for column in columns for cell in column[:500]) or Notation()
            parse = notation._replace(na_values=("Error",)).parse
            numbers = np.array([[parse(cell) for cell in column] for column in columns])
        for column, row in np.argwhere(np.isinf(numbers))[:1]:
            where = self.body.place(row, self.headings[self.names.index(names[column])])
            raise GeneweftError(
                f"{where}: {columns[column][row]!r} is not a number. Correct or empty that cell."
            )
        return numbers

    def places(self, block: np.ndarray, row: np.ndarray, column: np.ndarray) -> pd.MultiIndex:
        numbers = np.array([block, row, column])
        for line in np.flatnonzero(~(np.abs(numbers) < 1e9).all(axis=0))[:1]:
            raise GeneweftError(
                f"{self.body.place(line)} does not say where its spot is. Is the file cut short?"
            )
        places = pd.MultiIndex.from_arrays(numbers.astype(np.int64), names=["block", "row", "column"])
        for line in np.flatnonzero(places.duplicated())[:1]:
            raise GeneweftError(f"{self.body.place(line)} repeats the spot of an earlier line. Remove one.")
        return places

    def labels(self) -> pd.DataFrame:
        names = [name for name in _LABELS if name in self.names]
        return pd.DataFrame(dict(zip(map(_LABELS.get, names), self.texts(names), strict=True)), dtype=object)


def table_kind(cells: Sequence[str]) -> str | None:
    """The program whose header a line is: "GenePix", "Spot", "Agilent", or "GAL" for an array list."""
    names = set(map(plain_name, cells))
    if {"block", "row", "column"} <= names:
        return "GenePix" if any(map(_FOREGROUND.fullmatch, names)) else "GAL"
    if {"gridr", "gridc", "spotr", "spotc"} <= names:
        return "Spot"
    return "Agilent" if {"featurenum", "row", "col"} <= names else None


def find_header(grid: Grid) -> tuple[str | None, int]:
    for row in range(min(len(grid), _MOST_LINES_ABOVE)):
        if kind := table_kind(grid.cells(row)):
            return kind, row
    return None, 0


def spot_table(grid: Grid) -> SpotTable:
    program, header = find_header(grid)
    if program not in _PROGRAMS:
        raise GeneweftError(f"{grid.name} is no output of GenePix, Spot or Agilent Feature Extraction.")
    table = _Table(grid, header)
    place, channels, flags = _PROGRAMS[program](table)
    last = len(table.body) - 1
    if last and len(table.body.cells(last)) < min(
        len(table.body.cells(row)) for row in table.body[:last].spread(50)
    ):
        raise GeneweftError(f"{table.body.place(last)} ends early. Copy or download the file again.")
    return SpotTable(program, table.places(*place), channels, np.logical_or.reduce(flags), table.labels())


def read_gal(path: Path) -> pd.DataFrame:
    """The `ID` and `Name` of each spot, by block, row and column."""
    grid = read_grid(path)
    kind, header = find_header(grid)
    if kind not in ("GAL", "GenePix") or (labels := (table := _Table(grid, header)).labels()).empty:
        raise GeneweftError(f"{path} is no GAL file: those have the columns Block, Row, Column, ID and Name.")
    return labels.set_axis(table.places(*table.numbers(["block", "row", "column"])))


# Each spot's block, row and column; its four channels; and whether each kind of flag is raised.
_Measured = tuple[Sequence[np.ndarray], np.ndarray, np.ndarray]


def _genepix(table: _Table) -> _Measured:
    waves = sorted({match[1] for name in table.names if (match := _FOREGROUND.fullmatch(name))})
    if len(waves) != 2:
        raise GeneweftError(f"{table.body.name} has the channels {some_of(waves)}; two colours are needed.")
    red, green = waves if waves == ["1", "2"] else waves[::-1]
    average = "mean" if f"f{red}mean" in table.names else "median"
    channels = [f"f{red}{average}", f"f{green}{average}", f"b{red}median", f"b{green}median"]
    numbers = table.numbers(["block", "row", "column", *channels, *{"flags"} & set(table.names)])
    return list(numbers[:3]), numbers[3:7], numbers[7:] < 0


def _spot(table: _Table) -> _Measured:
    places, channels = ["gridr", "gridc", "spotr", "spotc"], ["rmean", "gmean", "morphr", "morphg"]
    numbers = table.numbers([*places, *channels, *{"badspot"} & set(table.names)])
    block = (numbers[0] - 1) * np.fmax.reduce(numbers[1]) + numbers[1]
    return [block, *numbers[2:4]], numbers[4:8], numbers[8:] > 0


def _agilent(table: _Table) -> _Measured:
    if not any(name.startswith("r") and name.endswith("signal") for name in table.names):
        raise GeneweftError(f"{table.body.name} is a one-colour Agilent scan; two colours are needed.")
    average = "median" if "rmediansignal" in table.names else "mean"
    channels = [f"r{average}signal", f"g{average}signal", "rbgmediansignal", "gbgmediansignal"]
    numbers = table.numbers(
        ["row", "col", *channels, *(flag for flag in _AGILENT_FLAGS if flag in table.names)]
    )
    return [np.ones(numbers.shape[1]), *numbers[:2]], numbers[2:6], numbers[6:] > 0


_PROGRAMS = {"GenePix": _genepix, "Spot": _spot, "Agilent": _agilent}
