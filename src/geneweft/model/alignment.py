"""The one rule that finds stored genes among the rows of other data."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..runtime.errors import GeneweftError, counted, some_of
from .expression import Expression
from .gene_names import are_serial_numbers, is_entrez_heading, plain_names
from .missing import names_no_gene

_NAMING = re.compile(r"symbol|entrez|ensembl|refseq|^(gene|orf|identifier|hugo|hgnc)$|gene.?(name|id)", re.I)
_ID = "identifier"


@dataclass(frozen=True, eq=False)
class Alignment:
    """Which rows of some data stand for which stored genes.

    Attributes
    ----------
    genes, rows
        Pairs of positions, sorted by the first. A gene has several rows if it has several probes.
    n_genes
        How many genes were looked for.
    summary
        How many were found and by which names, in a sentence.
    """

    genes: np.ndarray
    rows: np.ndarray
    n_genes: int
    summary: str

    @property
    def found(self) -> np.ndarray:
        """Whether each stored gene has a row."""
        return np.bincount(self.genes, minlength=self.n_genes) > 0

    def values(self, matrix: np.ndarray) -> np.ndarray:
        """A row for each stored gene: the mean of its rows of `matrix`, or NaN if it has none."""
        aligned = np.full((self.n_genes, matrix.shape[1]), np.nan)
        single = np.bincount(self.genes, minlength=self.n_genes)[self.genes] == 1
        aligned[self.genes[single]] = matrix[self.rows[single]]
        means = pd.DataFrame(matrix[self.rows[~single]]).groupby(self.genes[~single]).mean()
        aligned[means.index] = means.to_numpy()
        return aligned


def gene_names_of(expression: Expression) -> pd.DataFrame:
    """What a fitted model keeps to find its genes again: the annotation that names them, by identifier."""
    info = expression.gene_info
    return info.loc[:, [bool(_NAMING.search(str(heading))) for heading in info.columns]]


def align_genes(stored: pd.DataFrame | pd.Index, data: Expression, *, fewest: int = 1) -> Alignment:
    """Find the genes of `gene_names_of`, or bare identifiers, in other data; refuse fewer than `fewest`.

    Names match whatever their version suffix, and in another letter case if they do not match as they are.
    Each side's identifiers, their parts around a bar, and its columns of symbols and accessions are tried.
    The pair that finds most genes is used, and the identifiers themselves if they find nearly as many.
    """
    stored = pd.DataFrame(index=stored) if isinstance(stored, pd.Index) else stored
    if stored.index.equals(data.genes) and stored.index.is_unique:
        pairs, through = pd.DataFrame({"gene": range(len(stored)), "row": range(len(stored))}), ""
    else:
        theirs = list(_namings(gene_names_of(data)))
        tried = [
            (_pairs(own, other), own_heading, heading)
            for own_heading, own in _namings(stored)
            for heading, other in theirs
            if own_heading == heading == _ID or not _may_match_by_chance((own_heading, own), (heading, other))
        ]
        pairs, own_heading, heading = max(tried, key=lambda one: one[0]["gene"].nunique())
        if tried[0][0]["gene"].nunique() >= 0.9 * pairs["gene"].nunique():
            pairs, own_heading, heading = tried[0]
        through = "" if own_heading == heading == _ID else f", matching {own_heading} to {heading}"
    n_found = pairs["gene"].nunique()
    if n_found < fewest:
        raise GeneweftError(
            f"The new data share {counted(n_found, 'gene')} with the {len(stored):,} stored, but {fewest:,} "
            f"or more are needed. Those look like {some_of(stored.index[:3])}, and the new ones like "
            f"{some_of(data.genes[:3])}. Name both in the same way, or give both a column of symbols or "
            "Entrez ids (`gene_info` or `platform`)."
        )
    summary = f"Found {n_found:,} of {counted(len(stored), 'gene')} in the new data{through}."
    if n_several := int((pairs["gene"].value_counts() > 1).sum()):
        summary += f" Averaged the rows of the {n_several:,} that have several."
    pairs = pairs.sort_values(["gene", "row"])
    return Alignment(pairs["gene"].to_numpy(np.int64), pairs["row"].to_numpy(np.int64), len(stored), summary)


def _namings(table: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    """Each way to name the rows: its heading, and the names by position."""
    ids = pd.Series(plain_names(table.index), dtype=object)
    yield _ID, ids
    columns = [(str(heading), cells) for heading, cells in table.items()]
    if len(ids) and ids.str.contains("|", regex=False).mean() > 0.5:
        columns += [(f"part of the {_ID}", ids.str.split("|").str[part]) for part in (0, 1)]
    for heading, cells in columns:
        names = pd.Series(plain_names(cells), dtype=object)
        yield heading, names[[not names_no_gene(name) for name in names.tolist()]]


def _may_match_by_chance(*namings: tuple[str, pd.Series]) -> bool:
    return any(not is_entrez_heading(heading) and are_serial_numbers(names) for heading, names in namings)


def _pairs(own: pd.Series, other: pd.Series) -> pd.DataFrame:
    genes = pd.DataFrame({"gene": own.index, "name": own.to_numpy()}, dtype=object)
    rows = pd.DataFrame({"row": other.index, "name": other.to_numpy()}, dtype=object)
    exact = genes.merge(rows, on="name")
    # In a fly, dl and Dl are two genes.
    genes, rows = (side[~side["name"].isin(exact["name"])] for side in (genes, rows))
    genes, rows = (side.assign(name=side["name"].str.lower()) for side in (genes, rows))
    return pd.concat([exact, genes.merge(rows, on="name")])
