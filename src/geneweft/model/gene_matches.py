"""The identifiers of an experiment, matched to the genes of an annotation."""

from dataclasses import dataclass
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from scipy import sparse

from ..runtime.errors import GeneweftError, counted, some_of, warn
from .gene_names import (
    AMBIGUOUS,
    UNKNOWN,
    Rank,
    are_serial_numbers,
    find_genes,
    is_entrez_heading,
    plain_names,
)
from .missing import MISSING_WORDS

# Shares of the identifiers or of the annotated genes, whichever are fewer.
_HARDLY_ANY = 0.05
_FEW, _FEW_IN_GO = 0.1, 0.25
_DOUBTFUL = 0.5


@dataclass(frozen=True, eq=False, repr=False)
class GeneMatch:
    """What each identifier stands for in some gene sets.

    Attributes
    ----------
    membership
        A sparse matrix of booleans, terms by identifiers.
    ids
        The identifiers as given.
    labels
        What was looked up for each: the identifier, or its symbol if it is a probe.
    genes
        A code for each identifier, equal for those that stand for the same gene, known or not.
    set_genes
        Each identifier's position in `GeneSets.genes`; negative if it is unknown or ambiguous.
    annotated
        Whether each identifier is in some set.
    summary
        All this in a sentence or two.
    """

    membership: sparse.csr_array
    ids: pd.Index
    labels: np.ndarray
    genes: np.ndarray
    set_genes: np.ndarray
    annotated: np.ndarray
    summary: str

    @property
    def matched(self) -> np.ndarray:
        """Whether each identifier names one known gene."""
        return self.set_genes >= 0

    @property
    def unmatched(self) -> pd.DataFrame:
        """The `id` of each identifier that names no known gene, and the `reason`."""
        reason = np.where(self.set_genes == AMBIGUOUS, "names more than one gene", "not in the annotation")
        return pd.DataFrame({"id": self.ids[~self.matched], "reason": reason[~self.matched]})

    def __repr__(self) -> str:
        return f"GeneMatch: {self.summary}"


class _Attempt(NamedTuple):
    """The lookup of one column of names."""

    labels: pd.Index
    genes: np.ndarray
    n_annotated: int  # distinct genes
    n_by_synonym: int
    n_by_case: int
    obstacle: str


_ATTEMPTS: WeakKeyDictionary[Any, dict[Any, _Attempt]] = WeakKeyDictionary()


def match_genes(sets: Any, ids: pd.Index, gene_info: pd.DataFrame | None) -> GeneMatch:
    if not len(ids):
        raise GeneweftError("There are no genes to match.")
    # Two more places, so that the negative codes index False.
    in_a_set = np.bincount(sets.membership.indices, minlength=len(sets.genes) + 2) > 0
    most = min(ids.nunique(), in_a_set.sum())
    direct = best = _attempt(sets, ids, in_a_set)
    if gene_info is not None and direct.n_annotated < _DOUBTFUL * most:
        others = [_attempt(sets, labels, in_a_set) for labels in _name_columns(gene_info, ids)]
        other = max(others, key=lambda attempt: (attempt.n_annotated, bool(attempt.obstacle)), default=direct)
        if other.n_annotated > 2 * direct.n_annotated or (other.obstacle and not direct.n_annotated):
            best = other
    if best.n_annotated < max(1, _HARDLY_ANY * most):
        raise GeneweftError(_why_so_few(sets, best, in_a_set))
    if best.n_annotated < (_FEW_IN_GO if "aspect" in sets.info else _FEW) * most:
        warn(f"The annotation has only {counted(best.n_annotated, 'gene')} of yours. Is it of this species?")

    matched = best.genes >= 0
    labels = np.array([str(label) for label in best.labels.tolist()], dtype=object)
    unknown = pd.factorize(np.array(plain_names(labels), dtype=object))[0] + len(sets.genes)
    rows = np.flatnonzero(matched)
    chooser = sparse.csr_array(
        (np.ones(len(rows), dtype=bool), (best.genes[rows], rows)), shape=(len(sets.genes), len(ids))
    )
    return GeneMatch(
        (sets.membership @ chooser).tocsc().tocsr(),  # the round trip is the quickest way to sort indices
        ids,
        labels,
        pd.factorize(np.where(matched, best.genes, unknown))[0],
        best.genes,
        in_a_set[best.genes],
        _summary(best, in_a_set.sum(), through_column=best is not direct),
    )


def _name_columns(gene_info: pd.DataFrame, ids: pd.Index) -> list[pd.Index]:
    """Columns that may name genes, with a row's identifier where they are blank."""
    columns = []
    for heading, column in gene_info.items():
        cells = plain_names(column)
        named = [cell for cell in cells if cell.lower() not in MISSING_WORDS]
        numbers = column.dtype.kind in "fiub" or 2 * sum(map(str.isdecimal, named)) > len(named)
        if named and (is_entrez_heading(heading) or not numbers):
            pairs = zip(cells, ids.tolist(), strict=True)
            labels = [f"({own})" if cell.lower() in MISSING_WORDS else cell for cell, own in pairs]
            columns.append(pd.Index(labels, name=heading, dtype=object))
    return columns


def _attempt(sets: Any, labels: pd.Index, in_a_set: np.ndarray) -> _Attempt:
    """`run` matches the same genes for each step, so the last lookup of each column is kept."""
    earlier = _ATTEMPTS.setdefault(sets, {})
    if (attempt := earlier.get(labels.name)) is None or not attempt.labels.identical(labels):
        attempt = earlier[labels.name] = _looked_up(sets, labels, in_a_set)
    return attempt._replace(genes=attempt.genes.copy())


def _looked_up(sets: Any, labels: pd.Index, in_a_set: np.ndarray) -> _Attempt:
    genes, ranks, other_case, other_species = find_genes(labels, sets.names)
    obstacle = ""
    by_entrez = ranks == Rank.ENTREZ
    is_serial = not is_entrez_heading(labels.name) and are_serial_numbers(labels)
    if is_serial and not are_serial_numbers(sets.genes):  # the sets themselves may list Entrez ids
        by_entrez |= (ranks == Rank.OFFICIAL) & np.array(list(map(str.isdecimal, plain_names(labels))))
    if is_serial and by_entrez.any():
        genes[by_entrez] = UNKNOWN
        obstacle = (
            "These look like the numbers of spots or rows, and are not taken for Entrez ids. Map them to "
            'genes with a table (`id_map`); or, if they are Entrez ids, head their column "entrez".'
        )
    if not sets.ignore_case and other_species.sum() > ((genes >= 0) & ~other_case).sum():
        obstacle = (
            f"{in_a_set[genes].sum():,} would match if letter case were ignored, but symbols such as Actb "
            "and ACTB are of different species. Use sets for your species or a table of orthologues "
            "(`id_map`), or pass `ignore_case`."
        )
        genes[:] = UNKNOWN
    # Beside a gene's own name, its synonym or its name in another case may well mean some other gene.
    by_synonym = ranks == Rank.SYNONYM
    for loose in (by_synonym, by_synonym | other_case):
        genes[loose & (genes >= 0) & np.isin(genes, genes[~loose])] = AMBIGUOUS
    known = genes >= 0
    n_annotated = len(np.unique(genes[in_a_set[genes]]))
    return _Attempt(
        labels, genes, n_annotated, (by_synonym & known).sum(), (other_case & known).sum(), obstacle
    )


def _why_so_few(sets: Any, attempt: _Attempt, in_a_set: np.ndarray) -> str:
    theirs = sets.genes[np.flatnonzero(in_a_set)[:3]]
    remedy = attempt.obstacle or (
        "Check the species. If the identifiers are of different kinds, give a table that links them or "
        "NCBI's gene_info (`id_map`), or name the `organism`. Probes need their platform's gene symbols."
    )
    return (
        f"{in_a_set[attempt.genes].sum():,} of {counted(len(attempt.labels), 'identifier')} matched the gene "
        f"sets. Yours look like {some_of(attempt.labels[:3])}, and theirs like {some_of(theirs)}. {remedy}"
    )


def _summary(attempt: _Attempt, n_in_sets: int, through_column: bool) -> str:
    details = [
        f"through the column {attempt.labels.name}" if through_column else "",
        f"{attempt.n_by_synonym:,} by a synonym" if attempt.n_by_synonym else "",
        f"{attempt.n_by_case:,} in another letter case" if attempt.n_by_case else "",
    ]
    summary = f"Matched {(attempt.genes >= 0).sum():,} of {counted(len(attempt.labels), 'identifier')}"
    summary += f" ({', '.join(filter(None, details))})" if any(details) else ""
    summary += f", and so {attempt.n_annotated:,} of the {counted(n_in_sets, 'gene')} in the sets."
    if 2 * attempt.n_annotated > n_in_sets and 5 * (attempt.genes == UNKNOWN).sum() > len(attempt.genes):
        summary += " The others stay in the analysis, as genes that are in no set."
    if len(ambiguous := attempt.labels[attempt.genes == AMBIGUOUS].unique()):
        summary += f" Left unmatched as ambiguous: {some_of(sorted(map(str, ambiguous)), 3)}."
    return summary
