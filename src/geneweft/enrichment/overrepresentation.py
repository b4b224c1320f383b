"""The terms that clusters hold more of than chance would give."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..model.gene_sets import Sets, as_gene_sets, membership_matrix
from ..model.partition import Clusters
from ..runtime.errors import GeneweftError, check_count, counted
from ..runtime.messages import note
from ..stats.corrections import benjamini_hochberg, bonferroni
from ..stats.hypergeometric import SMALLEST_P, log_upper_tail
from .cluster_terms import Enrichment
from .folding import fold_terms
from .size_limits import within_limits
from .strata import by_band, populations
from .tango import LOG_TOLERANCE, best_random_log_p, tango_p
from .universe import Universe, as_clusters, universe_of

# Of terms that fit about as well, "nucleosome" says more than "protein heterodimerization activity".
_FUNCTION_DISCOUNT = 0.9


def enrich(
    clusters: Clusters,
    sets: Sets,
    *,
    background: Any = None,
    annotated_only: bool = False,
    by_expression: bool = True,
    min_size: int = 3,
    max_size: int | None = 3000,
    n_draws: int = 1000,
    alpha: float = 0.05,
    max_rows: int | None = 20_000,
    seed: int = 0,
) -> Enrichment:
    """Test every cluster for every term, and keep a few telling terms for each.

    With n genes in the background, a term G and a cluster C that share t genes, p is the hypergeometric
    chance of t or more. Bonferroni and Benjamini-Hochberg correct for all clusters times all terms.
    `p_tango` is (1 + b) / (1 + draws), where b counts the random clusterings, of the same sizes, whose best
    p over all terms and clusters is as small; it allows for the overlap of the terms. Significant terms are
    then visited from the best down, and one is `telling` if it stays significant given the telling terms
    before it, singly and together. A gene counts once, however many rows it has.

    Well expressed genes are more often in clusters, and in many terms. So if the background is a matrix of
    abundances, random clusters take as many genes from each band of expression as the real ones, and n is,
    for each term and cluster, the size that gives the overlap expected of those.
    Time grows with the number of draws times the number of annotations.

    Parameters
    ----------
    clusters
        A Partition, labels by gene, or a plain list of genes.
    sets
        From `read_go`, `read_gene_sets` or `read_annotation`, or a dict of lists.
    background
        The genes that were measured, or the expression data, whose symbols then serve for probes. By
        default all genes of `clusters`, the unassigned too. A plain list of genes needs one.
    annotated_only
        Leave genes that are in no set out of the background and the clusters.
    by_expression
        Compare clusters with genes that are as well expressed, where the background tells which those are.
    min_size, max_size
        Test only terms with at least, and at most, this many genes in the background.
    n_draws
        Random clusterings for TANGO's correction.
    alpha
        The accepted chance of any false finding in the whole table.
    max_rows
        List only this many rows, those of the smallest p, and any further significant ones.
    seed
        Fixes the random clusterings.

    References
    ----------
    Shamir et al. 2005, BMC Bioinformatics 6:232 (EXPANDER and TANGO).
    Young et al. 2010, Genome Biol 11:R14 (the bias towards genes with many reads).

    Examples
    --------
    >>> result = gw.enrich([1, 2, 3, 6], {"T": [1, 2, 3, 4, 5]}, background=range(1, 21))
    >>> round(float(result.table["p"].iloc[0]), 6)
    0.031992
    """
    if not 0 < alpha < 1:
        raise GeneweftError(f"alpha must lie between 0 and 1, not {alpha}.")
    check_count("n_draws", n_draws, least=int(np.ceil(1 / alpha - 1e-9)) - 1, most=10**7)
    check_count("max_rows", 1 if max_rows is None else max_rows)
    partition, sets = as_clusters(clusters, background), as_gene_sets(sets)
    universe = universe_of(partition, sets, background, annotated_only, by_expression)
    numbers, sizes = np.unique(universe.labels[universe.labels > 0], return_counts=True)
    if not len(numbers):
        raise GeneweftError("No gene of the background is in a cluster, so there is nothing to test.")
    if sizes[0] == len(universe.labels):
        raise GeneweftError(
            "All genes are in one cluster, so there are none to compare it with. Give the genes that were "
            "measured as `background`."
        )
    tested = np.flatnonzero(within_limits(np.diff(universe.membership.indptr), min_size, max_size))
    # Among equal p-values the narrowest term comes first.
    info = sets.info.iloc[tested]
    depths = info["depth"].fillna(0) if "depth" in info else np.zeros(len(info))
    tested = tested[np.lexsort([info.index.astype(str), -depths, sets.sizes.to_numpy()[tested]])]
    info, membership = sets.info.iloc[tested], universe.membership[tested]

    n_genes, n_tests = len(universe.labels), len(numbers) * len(tested)
    bands, assigned = universe.bands, np.flatnonzero(universe.labels)
    members = membership_matrix(
        np.searchsorted(numbers, universe.labels[assigned]), assigned, (len(numbers), n_genes)
    )
    counts = by_band(members, bands)
    among = populations(by_band(membership, bands), counts, np.bincount(bands))
    best = best_random_log_p(membership, bands, counts, n_draws, seed)
    log_threshold = best[min(int(alpha * (n_draws + 1) + 1e-9), n_draws) - 1] - LOG_TOLERANCE
    tests = _tests(membership, members, among, numbers, log_threshold, max_rows)
    into = _folded(tests, info, membership, universe, log_threshold)
    term, p = tests["term"].to_numpy(), tests["p"].to_numpy()
    overlap, size, term_size = (tests[name] for name in ("overlap", "cluster_size", "term_size"))
    table = pd.DataFrame(
        {
            "cluster": tests["cluster"],
            **({"cluster_name": tests["cluster"].map(partition.names)} if partition.names else {}),
            "term": info.index[term],
            **{column: info[column].to_numpy()[term] for column in ("name", "aspect") if column in info},
            "overlap": overlap,
            "cluster_size": size,
            "term_size": term_size,
            "fold": overlap * tests["population"] / (size * term_size),
            "odds_ratio": overlap
            * (n_genes - size - term_size + overlap)
            / ((size - overlap) * (term_size - overlap)),
            "p": p,
            "p_bonferroni": bonferroni(p, n_tests),
            "fdr": tests["fdr"],
            "p_tango": tango_p(tests["log_p"].to_numpy(), best),
            "telling": into == term,
            "folded_into": np.where((into < 0) | (into == term), "", info.index.to_numpy(object)[into]),
            "genes": _shared_genes(tests, membership, universe),
        }
    )
    parameters = {
        "annotated_only": annotated_only,
        "by_expression": bool(bands.any()),
        "min_size": min_size,
        "max_size": max_size,
        "n_draws": n_draws,
        "alpha": alpha,
        "max_rows": max_rows,
        "seed": seed,
    }
    notes = [*universe.notes, _tally(table, len(numbers), len(tested), alpha)]
    note(*notes)
    match = replace(universe.match, membership=universe.match.membership[:0])  # the sets are not the result
    found = (table, n_tests, n_genes, match, (*sets.notes, *notes), parameters, len(numbers), sets.sources)
    return Enrichment(*found, partition.cluster_noun, describes=partition.fingerprint)


def _tests(
    membership: sparse.csr_array,
    members: sparse.csr_array,
    among: np.ndarray,
    numbers: np.ndarray,
    log_threshold: float,
    max_rows: int | None,
) -> pd.DataFrame:
    """The pairs to list, by cluster and then best first. Those that share no gene have p = 1."""
    sizes = np.diff(members.indptr).astype(np.int64)
    overlaps = (membership.astype(np.int32) @ members.astype(np.int32).T).tocoo()
    terms, clusters, overlap = (part.astype(np.int64) for part in (overlaps.row, overlaps.col, overlaps.data))
    term_sizes = np.diff(membership.indptr).astype(np.int64)[terms]
    log_p = log_upper_tail(overlap, among[clusters, terms], term_sizes, sizes[clusters])
    p = np.maximum(np.exp(log_p), SMALLEST_P)
    rows = np.arange(len(p))
    if max_rows is not None and max_rows < len(p):
        # Tied rows go together, so that the order of the input decides nothing.
        rows = rows[log_p < max(log_threshold, np.partition(log_p, max_rows)[max_rows])]
    rows = rows[np.lexsort([terms[rows], log_p[rows], clusters[rows]])]
    columns = {
        "cluster": numbers[clusters[rows]],
        "term": terms[rows],
        "overlap": overlap[rows],
        "cluster_size": sizes[clusters[rows]],
        "term_size": term_sizes[rows],
        "population": among[clusters[rows], terms[rows]],
        "log_p": log_p[rows],
        "p": p[rows],
        "fdr": benjamini_hochberg(p, among.size)[rows],
    }
    return pd.DataFrame(columns)


def _folded(
    tests: pd.DataFrame,
    info: pd.DataFrame,
    membership: sparse.csr_array,
    universe: Universe,
    log_threshold: float,
) -> np.ndarray:
    """For each significant row the term that speaks for it, and -1 for the others."""
    into, terms = np.full(len(tests), -1), tests["term"].to_numpy()
    is_function = info["aspect"].eq("function").to_numpy(bool)[terms] if "aspect" in info else False
    turns = tests["log_p"] * np.where(is_function, _FUNCTION_DISCOUNT, 1)
    significant = tests.assign(turn=turns)[tests["log_p"] < log_threshold]
    for cluster, found in significant.sort_values("turn", kind="stable").groupby("cluster"):
        own = terms[found.index]
        into[found.index] = own[
            fold_terms(membership[own], universe.labels == cluster, universe.bands, log_threshold)
        ]
    return into


def _shared_genes(tests: pd.DataFrame, membership: sparse.csr_array, universe: Universe) -> np.ndarray:
    by_gene, texts, terms = membership.tocsc(), np.empty(len(tests), dtype=object), tests["term"].to_numpy()
    for cluster, rows in tests.groupby("cluster").indices.items():
        genes = np.flatnonzero(universe.labels == cluster)
        shared = by_gene[:, genes].tocsr()[terms[rows]]
        names = universe.names[genes][shared.indices].tolist()
        texts[rows] = [";".join(names[start:stop]) for start, stop in pairwise(shared.indptr.tolist())]
    return texts


def _tally(table: pd.DataFrame, n_clusters: int, n_terms: int, alpha: float) -> str:
    telling, n_significant = table[table["telling"]], (table["p_tango"] <= alpha).sum()
    tested = f"{counted(n_terms, 'term')} tested, at a family-wise error of {alpha:g}"
    if telling.empty:
        return f"No term is enriched beyond chance in {counted(n_clusters, 'cluster')} ({tested})."
    return (
        f"Terms are enriched in {telling['cluster'].nunique():,} of {counted(n_clusters, 'cluster')}: "
        f"{counted(len(telling), 'distinct term')}, of {n_significant:,} significant ({tested})."
    )
