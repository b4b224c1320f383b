"""The text that goes with each gene: what a reader would call it, and its description."""

import re
from itertools import islice

import numpy as np
import pandas as pd

from ..model.cells import as_numbers
from ..model.expression import Expression
from ..model.missing import cell_texts

_DESCRIPTION = re.compile(r"desc|title|^name$|product|annotation|function", re.IGNORECASE)
_LONGEST_USUAL_DESCRIPTION, _LONGEST_SYMBOL = 200, 14
_FEWEST_DESCRIPTIONS = 12


def gene_descriptions(data: Expression, symbols: list[str] | None) -> list[str] | None:
    """Each gene's description, as far as the table has one that says more than its id and symbol."""
    columns = [cell_texts(cells.map(str, na_action="ignore")).tolist() for cells in description_columns(data)]
    if not columns:
        return None
    texts = [
        " ".join(" ".join(dict.fromkeys(part for part in parts if part not in (str(gene), symbol))).split())
        for gene, symbol, *parts in zip(
            data.genes.tolist(), symbols or [""] * data.shape[0], *columns, strict=True
        )
    ]
    return texts if any(texts) else None


def short_gene_names(names: list[str], symbols: list[str] | None, numbered: bool) -> list[str]:
    """Symbols or, in a table without them, identifiers that are neither row numbers nor long accessions."""
    return symbols or ["" if numbered or len(name) > _LONGEST_SYMBOL else name for name in names]


def description_columns(data: Expression) -> list[pd.Series]:
    """Those that are named as such, but for very wordy further ones; or else the first of varied text."""
    named = [cells for name, cells in data.gene_info.items() if _DESCRIPTION.search(str(name))]
    if named or data.symbols is not None:
        further = [one for one in named[1:] if one.astype(str).str.len().mean() <= _LONGEST_USUAL_DESCRIPTION]
        return named[:1] + further
    varied = (
        cells
        for _, cells in data.gene_info.items()
        if cells.astype(str).nunique() > min(_FEWEST_DESCRIPTIONS, len(cells) / 2) and not _are_numbers(cells)
    )
    return list(islice(varied, 1))


def _are_numbers(cells: pd.Series) -> bool:
    texts = cell_texts(cells.head(100).astype(str))
    return bool(np.isfinite(as_numbers(pd.Series(texts[texts != ""], dtype=object))).all())
