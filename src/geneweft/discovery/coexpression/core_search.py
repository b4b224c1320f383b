"""Modules as groups of genes that stay each other's neighbours in halves of the samples."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit, pdtrc

from ...distance.screening import Screen
from ...distance.transforms import unit_rows
from ...runtime.parallel import on_threads, run_tasks, spans
from .geometry import gene_points, softened
from .halves import half_of
from .links import Groups, communities, indicator, neighbour_graph
from .members import beyond_chance, grown, largest_shares, mean_shapes, pruned, renumbered, reunited

LEAST_DRAWS = 10
MIN_SIZE = 5
FEWEST_GENES = 100  # with fewer, a gene's neighbours are too much of the table
_MOST_IN_GRAPH, _MOST_CANDIDATES = 5000, 20_000
_FULL, _MOST_ROUNDS = 0.9, 4
_WHITENING = 1 / 3
# The least density of links in a community of one draw, and in a core that the draws agree on.
_DRAW_DENSITY, _CORE_DENSITY = 0.05, 0.15
# Any large group keeps many of its links. This is what each e-fold in size must add to their share.
_COST_OF_SIZE = 0.115
_LARGE = 100  # from here on, a group need not keep still more of its links to count as a module
# Genes that were picked for their close neighbours look more isolated, by this for each e-fold of choice.
_COST_OF_CHOICE = 0.05
_LEAST_ISOLATION = 0.23
# The log odds of being found again in as many new samples: a constant, and the weights of the isolation and
# of 1 / subjects. See docs/modules.md.
_ODDS = (-3.6, 13.7, -43.0)


class Found(NamedTuple):
    """A label and a confidence for each row, and the stability of the modules 1, 2, …."""

    labels: np.ndarray
    confidence: np.ndarray
    stability: np.ndarray


class Evidence(NamedTuple):
    """The links between some rows."""

    rows: np.ndarray
    agreed: sparse.csr_array  # for neighbours in all samples: the share of the draws that put them together
    drawn: sparse.csr_array  # the mean of the draws' graphs


def find_cores(values: np.ndarray, subjects: np.ndarray, min_size: int, n_draws: int, seed: int) -> Found:
    # Copies of one row, as of a probe that is listed under several genes, are one measurement.
    copies = pd.factorize(np.einsum("ij,j->i", values, np.sqrt(np.arange(values.shape[1]) + 2.0)))[0]
    if copies.max() + 1 < len(values):
        values = values[np.unique(copies, return_index=True)[1]]
    given, values = values, softened(values)
    points = gene_points(values, _WHITENING)
    labels, isolation = np.zeros(len(values), dtype=np.int64), np.zeros(0)
    n_subjects = int(subjects.max()) + 1
    free: slice | np.ndarray = slice(None)
    for _ in range(_MOST_ROUNDS):
        evidence = gather_evidence(values[free], points[free], subjects, max(n_draws, LEAST_DRAWS), seed)
        found, more = choose_modules(values[free], points[free], evidence, min_size, n_subjects)
        labels[free], isolation = np.where(found > 0, found + len(isolation), 0), np.append(isolation, more)
        if 0 < len(more) < len(isolation):
            labels, remains = reunited(values, labels, len(isolation) - len(more))
            isolation = isolation[remains]
        # Where modules filled the graph, they may have crowded others out of it.
        free, is_full = np.flatnonzero(labels == 0), np.mean(found[evidence.rows] > 0) > _FULL
        if not is_full or len(evidence.rows) == len(found) or len(free) < FEWEST_GENES:
            break
    confidence = _confidence(values, labels, subjects, n_draws, seed)
    return Found(labels[copies], confidence[copies], _stability(given, labels, subjects, isolation))


def _stability(
    values: np.ndarray, labels: np.ndarray, subjects: np.ndarray, isolation: np.ndarray
) -> np.ndarray:
    """A module that few subjects carry also needs two of their kind to turn up among the new ones."""
    constant, per_isolation, if_few = _ODDS
    n_carriers = 1 / largest_shares(mean_shapes(values, labels), subjects)[0]
    odds = constant + per_isolation * isolation + if_few / (subjects.max() + 1)
    return expit(odds) * pdtrc(1, n_carriers)


def gather_evidence(
    values: np.ndarray, points: np.ndarray, subjects: np.ndarray, n_draws: int, seed: int
) -> Evidence:
    rows = _best_connected(values, points)
    draws = run_tasks(_draw, (values[rows], subjects, seed), range(n_draws), "Resampling the samples")
    agreed = neighbour_graph(points[rows]).tocoo()
    agreed.data = np.mean([labels[agreed.row] == labels[agreed.col] for _, labels in draws], axis=0)
    return Evidence(rows, agreed.tocsr(), sum(graph for graph, _ in draws) / n_draws)


def _best_connected(values: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The rows with the closest neighbours, among the most variable. Others can still join their modules."""
    if len(values) <= _MOST_IN_GRAPH:
        return np.arange(len(values))
    rows = np.sort(np.argsort(-values.var(axis=1), kind="stable")[:_MOST_CANDIDATES])
    places, screen = np.arange(len(rows)), Screen(unit_rows(points[rows], centre=False))
    distances = screen.search(MIN_SIZE - 1, places, places, places, np.zeros(len(rows))).values
    return np.sort(rows[np.argsort(distances.mean(axis=1), kind="stable")[:_MOST_IN_GRAPH]])


def _draw(shared: tuple[np.ndarray, np.ndarray, int], draw: int) -> tuple[sparse.csr_array, np.ndarray]:
    values, subjects, seed = shared
    graph = neighbour_graph(gene_points(values.take(half_of(subjects, seed, draw), axis=1), _WHITENING))
    return graph, communities(Groups.of_genes(graph), _DRAW_DENSITY)


def choose_modules(
    values: np.ndarray, points: np.ndarray, evidence: Evidence, min_size: int, n_subjects: int
) -> tuple[np.ndarray, np.ndarray]:
    """The label of each row, and each module's isolation. Chance counts a subject's samples once."""
    choice = _COST_OF_CHOICE * np.log(min(len(values), _MOST_CANDIDATES) / len(evidence.rows))
    least = _LEAST_ISOLATION + choice - _COST_OF_SIZE * np.log(min_size / MIN_SIZE)
    groups, isolation = _most_isolated(evidence, min_size, least)
    labels = np.zeros(len(values), dtype=np.int64)
    labels[evidence.rows] = groups + 1
    kept, isolation = np.isfinite(isolation), isolation - choice
    labels, isolation = pruned(values, renumbered(labels, kept), n_subjects), isolation[kept]
    kept = np.bincount(labels, minlength=len(isolation) + 1)[1:] >= min_size
    labels, isolation = renumbered(labels, kept), isolation[kept]
    kept = beyond_chance(values, labels, n_subjects)
    return grown(points, renumbered(labels, kept), n_subjects), isolation[kept]


def _most_isolated(evidence: Evidence, min_size: int, least: float) -> tuple[np.ndarray, np.ndarray]:
    """Join the cores at ever lower density. A union replaces its parts if it is more isolated than each.

    Groups are compared at the full cost of their size, but a large one is excused part of that when it must
    reach `least`. Most of the graph keeps its links whatever it holds: it is not excused, and must beat
    parts that are. A group that falls short has an isolation of -inf.
    """
    most = 0.75 * len(evidence.rows)

    def isolation_of(groups: Groups) -> np.ndarray:
        sizes = groups.sizes
        excused = np.where(sizes > most, sizes, sizes.clip(max=max(_LARGE, min_size)))
        both = groups.kept_inside[:, None] - _COST_OF_SIZE * np.log(np.c_[sizes, excused] / MIN_SIZE)
        return np.where(((sizes >= min_size) & (both[:, 1] >= least))[:, None], both, -np.inf)

    current = communities(Groups.of_genes(evidence.agreed), _CORE_DENSITY)
    groups = Groups.of_genes(evidence.drawn).joined(current)
    best = isolation_of(groups)
    chosen, scores, density = current.copy(), best[:, 1], _DRAW_DENSITY
    while density * len(current) > 0.05:  # by then a single link holds even the largest groups together
        unions = communities(groups, density)
        current, groups = unions[current], groups.joined(unions)
        own = isolation_of(groups)
        of_parts = np.full(own.shape, -np.inf)
        np.maximum.at(of_parts, unions, best)
        replaces = own[:, 0] > np.where(groups.sizes > most, of_parts[:, 1], of_parts[:, 0]) + 1e-9
        chosen = np.where(replaces[current], len(scores) + current, chosen)
        scores, best = np.append(scores, own[:, 1]), np.where(replaces[:, None], own, of_parts)
        density /= 2
    used, chosen = np.unique(chosen, return_inverse=True)
    return chosen, scores[used]


def _confidence(
    values: np.ndarray, labels: np.ndarray, subjects: np.ndarray, n_draws: int, seed: int
) -> np.ndarray:
    """In how many halves of the samples a member is nearer to the rest of its module than to any other."""
    confidence, members = np.full(len(labels), np.nan), np.flatnonzero(labels)
    if not n_draws or not len(members):
        return confidence
    own, places = labels[members] - 1, np.arange(len(members))
    by_sample, sum_up = np.ascontiguousarray(values[members].T), indicator(own).T.astype(values.dtype)

    def stays(draw: int) -> np.ndarray:
        shapes = by_sample[half_of(subjects, seed, draw)]
        shapes -= shapes.mean(axis=0)
        shapes /= np.sqrt(np.einsum("ij,ij->j", shapes, shapes)).clip(1e-15)
        sums = sum_up @ shapes.T
        lengths, nearest = np.linalg.norm(sums, axis=1).clip(1e-15), np.empty(len(own), dtype=np.int64)
        for band in spans(len(own), 4096):
            fits, at = shapes[:, band].T @ sums.T, (places[band] - band.start, own[band])
            # Its module without the gene itself, whose length is 1.
            to_rest = (fits[at] - 1) / np.sqrt((lengths[own[band]] ** 2 - 2 * fits[at] + 1).clip(1e-6))
            fits /= lengths
            fits[at] = to_rest
            nearest[band] = fits.argmax(axis=1)
        return nearest == own

    confidence[members] = np.mean(on_threads(stays, range(n_draws)), axis=0)
    return confidence
