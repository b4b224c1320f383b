"""TANGO's null distribution: the best p-value, over all terms and clusters, of clusters drawn at random."""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..runtime.compilation import bare_kernel, kernel
from ..runtime.parallel import run_tasks, stop_if_cancelled
from ..runtime.seeds import random_stream
from ..stats.hypergeometric import log_chance, log_tail
from .strata import by_band, populations

_DRAWS_PER_TASK = 25
# Equal p-values from different counts differ by rounding.
LOG_TOLERANCE = 1e-9


class _Design(NamedTuple):
    starts: np.ndarray  # of each gene's terms
    terms: np.ndarray
    term_sizes: np.ndarray
    cluster_sizes: np.ndarray
    kinds: np.ndarray  # each cluster's row in the next two
    populations: np.ndarray  # by kind of cluster and term
    needed: np.ndarray  # likewise: the least overlap whose p-value may be under the cap
    log_cap: float
    genes: np.ndarray  # sorted by band
    places: np.ndarray  # among these, that the clusters take one after another
    choices: np.ndarray  # how many genes of its band are left for each place
    seed: int


def best_random_log_p(
    membership: sparse.csr_array, bands: np.ndarray, counts: np.ndarray, n_draws: int, seed: int
) -> np.ndarray:
    """The least log p-value of each draw, in rising order, for terms by genes.

    Each random cluster has as many genes from each band as a row of `counts` says. Only overlaps with p
    below a cap are scored. A draw that has none is made again under a higher cap, so the result is exact.
    """
    distinct = _distinct_rows(membership)
    by_gene, term_sizes = distinct.tocsc(), np.diff(distinct.indptr).astype(np.int64)
    counts = counts[np.lexsort([*counts.T, counts.sum(axis=1)])].astype(np.int64)
    sizes, band_sizes = counts.sum(axis=1), np.bincount(bands)
    kinds_of_cluster, kinds = np.unique(counts, axis=0, return_inverse=True)
    among = populations(by_band(distinct, bands), kinds_of_cluster, band_sizes)
    firsts = band_sizes.cumsum() - band_sizes + counts.cumsum(axis=0) - counts
    places = np.repeat(firsts.ravel() - (counts.cumsum() - counts.ravel()), counts.ravel()) + np.arange(
        sizes.sum()
    )
    choices = np.repeat(band_sizes.cumsum(), band_sizes)[places] - places
    dealing = (np.argsort(bands, kind="stable"), places, choices, seed)
    starts, terms = by_gene.indptr.astype(np.uint64), by_gene.indices.astype(np.uint32)
    best = np.full(n_draws, np.inf)
    cap = 100 / (len(sizes) * len(term_sizes))
    while len(waiting := np.flatnonzero(best == np.inf)):
        needed = np.zeros(among.shape, dtype=np.int32)
        if cap < 1:
            _fill_needed(kinds_of_cluster.sum(axis=1), term_sizes, among, cap, needed)
        arrays = (starts, terms, term_sizes, sizes, kinds.ravel(), among, needed)
        design = _Design(*arrays, float(np.log(cap)), *dealing)
        tasks = np.array_split(waiting, -(-len(waiting) // _DRAWS_PER_TASK))
        best[waiting] = np.concatenate(run_tasks(_draw, design, tasks, "Drawing random clusters"))
        cap *= 30
    return np.sort(best)


def tango_p(log_p: np.ndarray, best: np.ndarray) -> np.ndarray:
    """The share of draws, counting the real clusters as one, whose best p-value is as small."""
    return (1 + np.searchsorted(best, log_p + LOG_TOLERANCE, side="right")) / (1 + len(best))


def _distinct_rows(membership: sparse.csr_array) -> sparse.csr_array:
    """From the smallest up. Terms with the same genes cannot change a minimum."""
    bounds, genes = membership.indptr.tolist(), membership.indices
    rows = {genes[bounds[row] : bounds[row + 1]].tobytes(): row for row in range(membership.shape[0])}
    return membership[sorted(rows.values(), key=lambda row: bounds[row + 1] - bounds[row])]


def _draw(design: _Design, draws: np.ndarray) -> list[float]:
    genes, places, choices, seed = design[-4:]
    best = []
    for draw in draws:
        stop_if_cancelled()
        picks = places + (random_stream(seed, draw).random(len(places)) * choices).astype(np.int64)
        _deal(genes.copy(), places, picks)
        best.append(_best_log_p(picks, *design[:-4]))
    return best


@bare_kernel
def _deal(genes: np.ndarray, places: np.ndarray, picks: np.ndarray) -> None:
    """Turn picked places into their genes: a shuffle of Fisher and Yates that stops when all are dealt."""
    for turn, pick in enumerate(picks):
        picks[turn], genes[pick] = genes[pick], genes[places[turn]]


@kernel
def _fill_needed(
    cluster_sizes: np.ndarray, term_sizes: np.ndarray, populations: np.ndarray, cap: float, needed: np.ndarray
) -> None:
    """Step up from the mode while the first two terms of the tail alone exceed the cap."""
    for i in range(len(cluster_sizes)):
        drawn = cluster_sizes[i]
        for j in range(len(term_sizes)):
            marked, population = term_sizes[j], populations[i, j]
            if j > 0 and marked == term_sizes[j - 1] and population == populations[i, j - 1]:
                needed[i, j] = needed[i, j - 1]
                continue
            overlap = (marked + 1) * (drawn + 1) // (population + 2)
            chance = math.exp(log_chance(overlap, population, marked, drawn))
            while chance > 0:
                rest = population - marked - drawn + overlap + 1.0
                following = chance * (marked - overlap) * (drawn - overlap) / ((overlap + 1.0) * rest)
                if chance + following <= cap:
                    break
                overlap, chance = overlap + 1, following
            needed[i, j] = overlap


@kernel
def _best_log_p(
    genes: np.ndarray,
    starts: np.ndarray,
    terms: np.ndarray,
    term_sizes: np.ndarray,
    cluster_sizes: np.ndarray,
    kinds: np.ndarray,
    populations: np.ndarray,
    needed: np.ndarray,
    log_cap: float,
) -> float:
    """Deal `genes` out to the clusters in turn. Infinite if no p-value is under the cap."""
    overlaps = np.zeros(len(term_sizes), dtype=np.int32)
    best = np.inf
    dealt = 0
    for cluster in range(len(cluster_sizes)):
        size, least, among = cluster_sizes[cluster], needed[kinds[cluster]], populations[kinds[cluster]]
        for gene in genes[dealt : dealt + size]:
            for entry in range(starts[gene], starts[gene + 1]):
                overlaps[terms[entry]] += 1
        dealt += size
        for first in range(0, len(overlaps), 512):
            block, bar = overlaps[first : first + 512], least[first : first + 512]
            reached = False
            for term in range(len(block)):
                reached |= block[term] >= bar[term]
            for term in range(len(block) if reached else 0):
                if block[term] >= bar[term]:
                    log_p = log_tail(
                        np.int64(block[term]), among[first + term], term_sizes[first + term], size
                    )
                    best = log_p if log_p < best else best
            for term in range(len(block)):
                block[term] = 0
    return best if best <= log_cap else np.inf
