"""Named sets of genes, such as GO terms and pathways."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..runtime.errors import GeneweftError, counted, some_of
from .gene_matches import GeneMatch, match_genes
from .gene_names import Rank, name_table, plain_names
from .identifiers import as_ids
from .partition import Partition, as_partition

# GeneSets, a mapping from each set's name to its genes, or clusters: see `as_gene_sets`.
Sets = Any

_MSIGDB_NAME = re.compile(r"(HALLMARK|KEGG|REACTOME|BIOCARTA|PID|WP|GO|GOBP|GOCC|GOMF|HP)_([A-Z\d][A-Z\d_]*)")
_SHORT_WORD = re.compile(
    "A[NST]|AND|BY|FOR|FROM|IN|INTO|O[FNR]|THE|TO|UP|VIA|WITH|NON|ACID|BASE|BETA|BILE|BODY|BONE|CELL|DRUG|FAT"
    "|GAP|GENE|HEAT|HEME|HOST|ION|IRON|LATE|LONG|LOW|HIGH|PORE|ROLE|SALT|SITE|STEM|TUBE|TYPE|ZINC"
)


@dataclass(frozen=True, eq=False, repr=False)
class GeneSets:
    """Named sets of genes, with every name that the genes are known by. `sets[term]` lists one set.

    Attributes
    ----------
    membership
        A sparse matrix of booleans, terms by genes.
    info
        A row for each term, indexed by it: its `name`, and perhaps its `description`, `aspect` and `depth`.
    genes
        The usual name of each gene.
    names
        Every `name` by which a `gene` (a position in `genes`) can be found, with a `rank` for its trust.
    ignore_case
        Whether symbols match even if their letter case suggests another species.
    notes
        What was read, from which release, and what was left out.
    sources
        The files that were read.
    """

    membership: sparse.csr_array
    info: pd.DataFrame
    genes: pd.Index
    names: pd.DataFrame
    ignore_case: bool = False
    notes: tuple[str, ...] = ()
    sources: tuple[Path, ...] = ()

    @property
    def terms(self) -> pd.Index:
        return self.info.index

    @property
    def sizes(self) -> pd.Series:
        """The number of genes in each set."""
        return pd.Series(np.diff(self.membership.indptr), self.terms, name="size")

    def __len__(self) -> int:
        return len(self.terms)

    def __contains__(self, term: object) -> bool:
        return term in self.terms

    def __iter__(self) -> Any:
        return iter(self.terms)

    def __getitem__(self, term: object) -> list[str]:
        row = self.terms.get_loc(term)
        start, stop = self.membership.indptr[row : row + 2]
        return sorted(self.genes[self.membership.indices[start:stop]])

    def to_dict(self) -> dict[Any, list[str]]:
        return {term: self[term] for term in self.terms}

    def take(self, rows: np.ndarray) -> "GeneSets":
        """The terms at some positions, or under a mask."""
        rows = np.arange(len(self))[np.asarray(rows)]
        return replace(self, membership=self.membership[rows], info=self.info.iloc[rows])

    def match(self, ids: Iterable[Any], gene_info: pd.DataFrame | None = None) -> GeneMatch:
        """Find identifiers among the genes, or raise an error that says why hardly any are there.

        If the identifiers are probes, a column of `gene_info` (a row for each) that names genes is used.
        """
        return match_genes(self, as_ids(ids), gene_info)

    def __repr__(self) -> str:
        n_genes = len(np.unique(self.membership.indices))
        heading = f"GeneSets: {counted(len(self), 'set')} of {counted(n_genes, 'gene')}"
        return "\n  ".join([heading, f"terms: {some_of(self.terms)}", *self.notes])


def readable_name(name: object) -> str:
    """A set's name as a sentence or a figure should show it. Tables keep the name as it came.

    Examples
    --------
    >>> readable_name("HALLMARK_TNFA_SIGNALING_VIA_NFKB"), readable_name("KEGG_CELL_CYCLE")
    ('TNFA signaling via NFKB', 'Cell cycle (KEGG)')
    """
    if not (found := _MSIGDB_NAME.fullmatch(str(name))):
        return str(name)
    words = [word if _is_abbreviation(word) else word.lower() for word in found[2].split("_")]
    text = " ".join(words)
    return text[0].upper() + text[1:] + (f" ({found[1]})" if found[1] != "HALLMARK" else "")


def _is_abbreviation(word: str) -> bool:
    is_short = len(word) <= 4 and not _SHORT_WORD.fullmatch(word)
    return is_short or not word.isalpha() or not re.search("[AEIOUY]", word)


def membership_matrix(terms: Any, genes: Any, shape: tuple[int, int]) -> sparse.csr_array:
    """The matrix that is true at each pair of positions; pairs may repeat."""
    positions = np.asarray(terms, dtype=np.int32), np.asarray(genes, dtype=np.int32)
    return sparse.csr_array((np.ones(len(positions[0]), dtype=bool), positions), shape=shape)


def as_gene_sets(sets: Sets) -> GeneSets:
    """Accept GeneSets, a mapping from each set's name to its genes, or clusters, each of which is a set."""
    if isinstance(sets, GeneSets):
        return sets
    if isinstance(sets, Partition | pd.Series):
        clusters = as_partition(sets)
        members = clusters.ids.groupby(clusters.labels.to_numpy())
        sets = {clusters.names.get(n, f"cluster {n}"): members[n] for n in clusters.sizes.index}
    if not isinstance(sets, Mapping):
        raise GeneweftError(
            f"Expected gene sets, not a {type(sets).__name__}. Give a dict from each set's name to its "
            "genes, or read a file with gw.read_gene_sets or gw.read_go."
        )
    if bare := [term for term, genes in sets.items() if isinstance(genes, str) or not np.iterable(genes)]:
        raise GeneweftError(f"Each set must be a list of genes, but these are not: {some_of(bare)}.")
    listed = [genes.tolist() if hasattr(genes, "tolist") else list(genes) for genes in sets.values()]
    rows = np.repeat(np.arange(len(listed)), [len(genes) for genes in listed])
    spelt, spellings = pd.factorize(np.fromiter(chain.from_iterable(listed), object, len(rows)))
    codes, genes = pd.factorize(np.array([name or None for name in plain_names(spellings)], dtype=object))
    if not len(genes):
        raise GeneweftError("The gene sets hold no genes.")
    codes = np.append(codes, -1)[spelt]  # blank and missing names are -1
    return GeneSets(
        membership_matrix(rows[codes >= 0], codes[codes >= 0], (len(listed), len(genes))),
        pd.DataFrame({"name": [str(term) for term in sets]}, index=as_ids(sets.keys())),
        pd.Index(genes),
        name_table(genes, range(len(genes)), Rank.OFFICIAL),
    )
