"""What counts as a number, or as missing, in a cell."""

import math
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import repeat
from typing import Literal, NamedTuple

import numpy as np

from ...model.missing import MISSING_WORDS

Decimal = Literal[".", ","]

# No table may hold infinite values, so these two can stand for the cells that are not numbers.
TEXT = math.inf
INFINITE = -math.inf

_AS_NAN = {spelling: "nan" for word in MISSING_WORDS - {"."} for spelling in (word, word.upper())}
# The cells, a line each, that are not plainly words. Only those need a closer look.
_NO_WORD = re.compile(
    r"\n((?![a-hj-z]).*|(?:n/?a|n\.a\.|nan|null|none|missing|unknown|not \w+|discrepancy)[^\S\n]*$)",
    re.I | re.M,
)
_TYPOGRAPHY = str.maketrans("−–‐‑\u00a0\u202f\u2009’", "----   '")
_SPACED = re.compile(r"[+-]?[1-9]\d{0,2}(?:[ ']\d{3})+(?:[.,]\d*)?")
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(?:\.\d{3})+(?:,\d*)?"),
}
_PLAIN = {
    mark: re.compile(rf"[+-]?(?:\d+(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?") for mark in (".", ",")
}
_PLAINLY_POINT = re.compile(r"-?\d{1,15}\.(?:\d\d?|\d{4,})")
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


class Notation(NamedTuple):
    """How a table writes its numbers."""

    decimal: Decimal = "."
    grouped: bool = False  # the other mark stands between thousands
    na_values: Collection[str] = ()

    def parse_all(self, cells: list[str]) -> np.ndarray:
        """As `parse` for each cell, but several times faster where all are plain numbers or missing."""
        text = "\n".join(["", *cells])
        if "_" not in text and (self.decimal == "." or "." not in text):
            plain = cells if self.decimal == "." else [cell.replace(",", ".") for cell in cells]
            with suppress(ValueError):
                values = np.fromiter(map(float, map(_AS_NAN.get, plain, plain)), np.float64, len(cells))
                return np.where(np.isinf(values), INFINITE, values)
        meaning = {
            cell: self.parse(cell) for cell in set(cells if self.na_values else _NO_WORD.findall(text))
        }
        return np.fromiter(map(meaning.get, cells, repeat(TEXT)), np.float64, len(cells))

    def parse(self, cell: str) -> float:
        """A cell's number; or NaN, `TEXT` or `INFINITE`."""
        cell = cell.strip()
        if cell in self.na_values or cell.lower() in MISSING_WORDS:
            return math.nan
        if (cell[0].isalpha() or cell[-1].isalpha()) and "inf" not in cell.lower():
            return TEXT
        if not _PLAIN[self.decimal].fullmatch(cell):
            cell = cell.translate(_TYPOGRAPHY).removeprefix("'")
            if _SPACED.fullmatch(cell):
                cell = cell.replace(" ", "").replace("'", "")
            elif self.grouped and _GROUPED[self.decimal].fullmatch(cell):
                cell = cell.replace("," if self.decimal == "." else ".", "")
            if not _PLAIN[self.decimal].fullmatch(cell):
                return INFINITE if cell.lower().lstrip("+-") in ("inf", "infinity", "∞") else TEXT
        value = float(cell.replace(",", "."))
        return INFINITE if math.isinf(value) else value


_READINGS = (Notation(".", grouped=True), Notation(",", grouped=True))


def is_number(cell: str) -> bool:
    """Whether a cell is a number under either decimal mark."""
    return any(math.isfinite(notation.parse(cell)) for notation in _READINGS)


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING_WORDS


def is_ambiguous(cell: str) -> bool:
    """Whether a cell, such as 1,234, is one number with a decimal mark and another with thousands."""
    return bool(_EITHER_WAY.fullmatch(cell.translate(_TYPOGRAPHY)))


def find_notation(cells: Iterable[str]) -> Notation | None:
    """The notation that most of the cells allow, or None if none of them shows it."""
    shown: tuple[list[str], list[str]] = ([], [])
    for cell in cells:
        if _PLAINLY_POINT.fullmatch(cell):
            shown[0].append(cell)
        elif "," in cell or "." in cell:
            point, comma = (math.isfinite(notation.parse(cell)) for notation in _READINGS)
            if point != comma:
                shown[comma].append(cell)
    if not any(shown):
        return None
    comma = len(shown[1]) > len(shown[0])
    other = "." if comma else ","
    return Notation("," if comma else ".", grouped=any(other in cell for cell in shown[comma]))
