"""Whether a table has its samples in rows."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from .column_names import names_genes
from .column_values import seen_rows
from .headers import ID_MARK

_FEWEST_GENES = 200
# Shares of the variance of all ranks: enough to bear out the names, and enough without them.
_GENES_SHARE, _PLAINLY_GENES_SHARE = 0.6, 0.8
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
    if not are_named and (
        names_genes(corner) or not _are_replicates(rows) or _SAMPLE_NAME.search(columns[-1])
    ):
        return False
    seen = seen_rows(seen_rows(values, _FEWEST_GENES).T, _FEWEST_GENES).T
    by_column, by_row = _level_shares(seen)
    if not are_named:
        is_centred = np.mean(seen < 0) > 0.3
        return by_column > max(_PLAINLY_GENES_SHARE, 5 * by_row) and not is_centred
    is_likely = (
        is_wide or _SAMPLE_HEADING.search(corner) or (len(columns) > len(rows) and not names_genes(corner))
    )
    return by_column > _GENES_SHARE or (by_row < _GENES_SHARE and bool(is_likely))


def _look_like_genes(names: Sequence[str]) -> bool:
    """Whether names are mostly accessions of genes or probes, or have the symbols of several families."""
    seen = names[:: max(1, len(names) // 1000)]
    families = {found[1].upper() for found in map(_GENE_FAMILY.match, seen) if found}
    return len(families) > 4 or 2 * sum(map(bool, map(_GENE_ACCESSION.match, seen))) > max(len(seen), 4)


def _are_replicates(names: Sequence[str]) -> bool:
    """Whether names differ mostly in their numbers, as those of samples do, and none is a gene's."""
    stems = {re.sub(r"\d+|[\W_][A-Za-z]$", "", name) for name in names}
    is_gene = any(_GENE_ACCESSION.match(name) or _GENE_FAMILY.match(name) for name in names)
    return 2 * len(stems) <= len(names) > 2 and all(stems) and not (is_gene or any(map(names_genes, stems)))


def _level_shares(seen: np.ndarray) -> tuple[float, float]:
    """How much of the variance of the ranks lies between columns, and how much between rows."""
    ranks = pd.Series(np.where(np.isinf(seen), np.nan, seen).ravel()).rank().to_numpy().reshape(seen.shape)
    ranks = np.nan_to_num(ranks - (np.isfinite(ranks).sum() + 1) / 2)
    whole = max(ranks.var(), 1e-9)
    return float(ranks.mean(axis=0).var() / whole), float(ranks.mean(axis=1).var() / whole)
