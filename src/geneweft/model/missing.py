"""The one rule for which cells say that nothing is known."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

# Missing wherever they stand, in any letter case. The longer ones are those of TCGA, the GDC and cBioPortal.
UNKNOWN_WORDS = frozenset(
    {"", "na", "n/a", "n.a.", "<na>", "nan", "missing", "?", ".", "--", "'--", "---", "unknown"}
    | {"not available", "not applicable", "not reported", "not evaluated", "not collected", "discrepancy"}
    | {"#n/a", "#na", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!", "#spill!", "#calc!"}
    | {"#nv", "#wert!", "#zahl!", "#bezug!", "#valeur!", "#nombre!", "#n/d", "#¡div/0!", "#¡valor!"}
)
_DASHES = frozenset({"-", "–", "—"})
# Missing where a number or a gene's name should be; but a treatment may be "none", and a genotype "null".
MISSING_WORDS = UNKNOWN_WORDS | _DASHES | {"none", "null"}
_GENOTYPE = re.compile(r"wt|wild.?type|het\w*|mut\w*")
_NUMBER = re.compile(r"[+-]?[\d.,]*\d(e[+-]?\d+)?")


def is_missing(cell: Any) -> bool:
    """Whether a cell that should hold a number or a name holds none."""
    return bool(pd.isna(cell)) or _plain(str(cell)) in MISSING_WORDS


def names_no_gene(cell: Any) -> bool:
    """Whether a cell of symbols or accessions is empty; some annotation files write 0 there."""
    return is_missing(cell) or _text(cell) == "0"


def cell_texts(cells: Iterable[Any]) -> np.ndarray:
    """The cells of one column of a sheet as text, with "" for those that are missing.

    Three words depend on their column. "none" is a level unless the others are numbers. "-" is one beside
    "+", "null" beside a genotype, and both are where just one other level exists.

    Examples
    --------
    >>> cell_texts(["dex", "none", "?", None, 2.0]).tolist()
    ['dex', 'none', '', '', '2']
    """
    codes, distinct = pd.factorize(pd.Series(cells if hasattr(cells, "dtype") else list(cells), dtype=object))
    texts = [_text(cell) for cell in distinct]
    others = {_plain(text) for text in texts} - MISSING_WORDS
    levels = set()
    if len(others) == 1 or not all(map(_NUMBER.fullmatch, others)):
        levels.add("none")
        if len(others) == 1 or any("+" in word for word in others):
            levels |= _DASHES
        if len(others) == 1 or any(map(_GENOTYPE.fullmatch, others)):
            levels.add("null")
    missing = MISSING_WORDS - levels
    kept = ["" if _plain(text) in missing and text != "Na" else text for text in texts]  # sodium
    return np.array([*kept, ""], dtype=object)[codes]


def _text(cell: Any) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell).strip()


def _plain(text: str) -> str:
    return text.strip().strip("[]").lower()
