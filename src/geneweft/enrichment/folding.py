"""Fold the terms that say nothing more than better ones."""

import numpy as np
from scipy import sparse

from ..stats.hypergeometric import log_upper_tail
from .strata import by_band, populations


def fold_terms(
    terms: sparse.csr_array, in_cluster: np.ndarray, bands: np.ndarray, log_threshold: float
) -> np.ndarray:
    """For each term (rows, best first), the row that it is folded into, or its own if it is kept.

    A term is kept if it stays significant given each term kept before it, and given all of them together.
    Otherwise it goes to the better kept term that holds most of its genes in the cluster.
    """
    terms = terms.astype(np.int32)
    covered = np.zeros(len(in_cluster), dtype=bool)
    into, most_shared = np.zeros((2, terms.shape[0]), dtype=np.int64)
    undecided = np.ones(terms.shape[0], dtype=bool)
    kept = []
    while undecided.any():
        kept.append(row := int(np.argmax(undecided)))
        inside = np.zeros(len(in_cluster), dtype=bool)
        inside[terms.indices[terms.indptr[row] : terms.indptr[row + 1]]] = True
        covered |= inside
        shared = terms @ (inside & in_cluster)
        into[undecided & (shared > most_shared)], most_shared = row, np.maximum(shared, most_shared)
        for given in (inside, covered) if len(kept) > 1 else (inside,):
            asked = np.flatnonzero(undecided & (shared > 0))
            undecided[asked] = _log_p_given(terms[asked], in_cluster, given, bands) < log_threshold
        undecided[row] = False
    into[kept] = kept
    return into


def _log_p_given(
    terms: sparse.csr_array, in_cluster: np.ndarray, given: np.ndarray, bands: np.ndarray
) -> np.ndarray:
    """The product of each term's tails inside and outside some genes, as a log."""
    log_p = np.zeros(terms.shape[0])
    for part in (given, ~given):
        drawn = part & in_cluster
        marked = by_band(terms, bands, part)
        counts, sizes = (np.bincount(bands, genes) for genes in (drawn, part))
        among = populations(marked, counts[None], sizes)[0]
        log_p += log_upper_tail(terms @ drawn, among, marked.sum(axis=1), drawn.sum())
    return log_p
