"""Whether a table has its samples in rows."""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np
import pandas as pd

from ...model.sheets.headings import topic_of
from ...model.sheets.levels import words_of
from .column_names import named_as_annotation, names_genes
from .column_values import is_whole, seen_rows
from .headers import ID_MARK
from .row_roles import describes_samples

_FEWEST_GENES = 200
_MANY_ROWS, _MANY_COLUMNS = 12, 1000
_TELLING_SHARE = 0.2  # between rows, as genes but not normalised samples have
_CENTRED_SHARE = 0.3  # of negative values
# Shares of the variance of all ranks: enough to bear out the names, and enough without them.
_GENES_SHARE, _PLAINLY_GENES_SHARE = 0.6, 0.8
_MEASURES = frozenset(("rin", "rqn", "purity", "depth", "percent", "pct", "months", "days", "years", "score"))
_SAMPLE_HEADING = re.compile(r"sample|patient|subject|donor|barcode", re.IGNORECASE)
_SAMPLE_NAME = re.compile(r"^(?:TCGA|GTEX|GSM\d|[SED]RR\d|sample|patient|cell)|[ACGT]{12}", re.IGNORECASE)
_GENE_ACCESSION = re.compile(
    r"ENS[A-Z]*[GT]\d{11}|[NX][MR]_\d{6}|FBgn\d{7}|WBGene\d{8}|AT[1-5]G\d{5}|Y[A-P][LR]\d{3}[WC]|ILMN_\d{6}"
    r"|X?\d+(?:_[a-z])?_at$|A_\d\d_P\d|MMT\d{8}",
    re.IGNORECASE,
)
# Large families of genes, of which any long list of symbols has several.
_GENE_FAMILY = re.compile(
    r"(ZNF|ZFP|SLC|RP[LS]|MRP[LS]|TMEM|CCDC|FAM|CYP|COL|NDUF[ABSV]|PSM[A-D]|EIF|ATP|KRT|C[CX]C?L|RAB|UBE|DDX|USP|CDK"
    r"|HSP[AB]|IFIT?|MCM|MMP|KIF)\d",
    re.IGNORECASE,
)


def has_samples_in_rows(corner: str, columns: Sequence[str], rows: Sequence[str], values: np.ndarray) -> bool:
    """Whether the columns are genes. Neither names nor levels suffice alone.

    Knockouts are named after genes, and a few genes that rise together differ in level by sample.
    """
    are_named = _look_like_genes(columns)
    is_wide = len(columns) >= max(_FEWEST_GENES, 4 * len(rows))
    if len(rows) < 2 or corner.endswith(ID_MARK) or not (are_named or is_wide):
        return False
    if _look_like_genes(rows) or "GWEIGHT" in columns or set(columns) & set(rows):
        return False
    if not (are_named or _nothing_says_upright(corner, columns, rows)):
        return False
    seen = _some_cells(values)
    by_column, by_row = _level_shares(seen)
    if not are_named:
        # A few genes that rise together can have such levels too, but many cannot.
        is_plain = by_column > max(_PLAINLY_GENES_SHARE, 5 * by_row) and np.mean(seen < 0) <= _CENTRED_SHARE
        return bool(is_plain) and (len(rows) >= _MANY_ROWS or _are_replicates(rows))
    is_likely = (
        is_wide or _SAMPLE_HEADING.search(corner) or (len(columns) > len(rows) and not names_genes(corner))
    )
    return by_column > _GENES_SHARE or (by_row < _GENES_SHARE and bool(is_likely))


def may_have_samples_in_rows(
    corner: str, columns: Sequence[str], rows: Sequence[str], values: np.ndarray
) -> bool:
    """Whether the shape is that of a turned table, and neither names nor levels speak against it."""
    if len(columns) < max(_MANY_COLUMNS, 4 * len(rows)) or not _nothing_says_upright(corner, columns, rows):
        return False
    by_column, by_row = _level_shares(_some_cells(values))
    return by_row < max(by_column, _TELLING_SHARE)


def _some_cells(values: np.ndarray) -> np.ndarray:
    return seen_rows(seen_rows(values, _FEWEST_GENES).T, _FEWEST_GENES).T


def _nothing_says_upright(corner: str, columns: Sequence[str], rows: Sequence[str]) -> bool:
    has_gene = any(_GENE_ACCESSION.match(name) or _GENE_FAMILY.match(name) for name in rows)
    return not (has_gene or names_genes(corner) or _SAMPLE_NAME.search(columns[-1]))


def unlike_genes(names: Sequence[str], values: np.ndarray, columns: list[int]) -> list[int]:
    """In a turned table, the columns at either end that describe the samples, such as RIN or age."""
    inner = columns[:: max(1, len(columns) // _FEWEST_GENES)]
    are_accessions = np.mean([bool(_GENE_ACCESSION.match(names[at])) for at in inner]) > 0.9
    are_counts = len(columns) >= _FEWEST_GENES and is_whole(values[:, inner[1:-1]])

    def describes(at: int) -> bool:
        name, words = names[at], words_of(names[at])
        if _GENE_ACCESSION.match(name) or _GENE_FAMILY.match(name):
            return False
        is_named = describes_samples(name) or bool(_MEASURES.intersection(words) and not name[-1].isdigit())
        is_named = is_named or (
            topic_of(name, ()) in ("handling", "person", "remark") and not name[-1].isdigit()
        )
        # AFFX controls and ERCC spikes are no accessions, but have numbers.
        is_other = are_accessions and not any(map(str.isdigit, name))
        return is_named or is_other or (are_counts and not is_whole(values[:, at]))

    # Among genes, such names as sd and stat are genes too; so only those before the first count.
    named = named_as_annotation(names[: columns[0] + _FEWEST_GENES])
    leading = takewhile(lambda at: (at < len(named) and named[at]) or describes(at), columns)
    return sorted({*leading, *takewhile(describes, reversed(columns))})


def _look_like_genes(names: Sequence[str]) -> bool:
    """Whether names are mostly accessions of genes or probes, or have the symbols of several families."""
    seen = names[:: max(1, len(names) // 1000)]
    families = {found[1].upper() for found in map(_GENE_FAMILY.match, seen) if found}
    return len(families) > 4 or 2 * sum(map(bool, map(_GENE_ACCESSION.match, seen))) > max(len(seen), 4)


def _are_replicates(names: Sequence[str]) -> bool:
    """Whether names differ mostly in their numbers, as those of samples do."""
    stems = {re.sub(r"\d+|[\W_][A-Za-z]$", "", name) for name in names}
    return 2 * len(stems) <= len(names) > 2 and not any(map(names_genes, stems))


def _level_shares(seen: np.ndarray) -> tuple[float, float]:
    """How much of the variance of the ranks lies between columns, and how much between rows."""
    ranks = pd.Series(np.where(np.isinf(seen), np.nan, seen).ravel()).rank().to_numpy().reshape(seen.shape)
    ranks = np.nan_to_num(ranks - (np.isfinite(ranks).sum() + 1) / 2)
    whole = max(ranks.var(), 1e-9)
    return float(ranks.mean(axis=0).var() / whole), float(ranks.mean(axis=1).var() / whole)
