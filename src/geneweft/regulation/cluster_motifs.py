"""The promoter elements that set each cluster apart: new ones, and known ones."""

from collections.abc import Sequence
from dataclasses import replace
from math import exp, log
from typing import Any

import numpy as np
import pandas as pd

from ..model.motif import Motif, as_motifs
from ..model.partition import Clusters, Partition, as_partition
from ..model.promoters import Promoters, Sequences, as_promoters
from ..runtime.errors import check_count, check_share
from ..runtime.messages import muted
from ..runtime.parallel import on_threads
from .bit_planes import BitPlanes
from .clustered_promoters import ClusteredPromoters, cluster_promoters
from .found_motifs import ClusterMotifs
from .naming import match_motifs
from .patterns import log_tests, spelled
from .refinement import Element, find_elements
from .scanning import affinities, scan_motifs
from .seed_words import find_seeds

_COLUMNS = {
    "cluster": int,
    "motif": object,
    "consensus": object,
    "pattern": object,
    "with_motif": int,
    "size": int,
    "fold": float,
    "p": float,
    "p_corrected": float,
    "genes": object,
}
# The shares of all promoters that are tried as a known motif's best matches.
_TOP_SHARES = np.array([0.01, 0.02, 0.05, 0.1, 0.2, 0.5])
_SAME_MOTIF = 0.75


def find_motifs(
    clusters: Clusters,
    promoters: Sequences,
    *,
    known: Sequence[Motif] | None = None,
    gene_info: pd.DataFrame | None = None,
    min_size: int = 5,
    max_motifs: int = 4,
    max_p: float = 0.05,
) -> ClusterMotifs:
    """Discover the promoter motifs of each cluster, on both strands.

    All words of 5 to 8 letters and all spaced pairs of triplets are counted, and the best grow into
    patterns with degenerate letters and gaps. A pattern's p is the exact chance that so many of the
    cluster's promoters hold it, were they drawn from promoters of like length and GC content. It is
    corrected by a weighted Bonferroni over all patterns that could ever be spelled, which holds however the
    search went, and then by Benjamini and Hochberg's rule over the clusters. DNA that a cluster's promoters
    share, as divergent and duplicated genes do, counts once. Genes without a promoter are left out, and no
    site covers an unknown base. Nothing is random, and time and memory grow linearly with the bases.

    Parameters
    ----------
    clusters
        A Partition, or labels by gene. All its genes are the background, the unassigned ones too.
    promoters
        From `read_promoters`, or sequences by gene.
    known
        Motifs from `read_motifs`, to name the new ones by: see `match_motifs`.
    gene_info
        A row for each identifier of `clusters`. If those are probes, a column that names genes is used.
    min_size
        The fewest promoters with which a cluster is searched.
    max_motifs
        The most motifs for one cluster.
    max_p
        The accepted share of false motifs, and so the most that random clusters risk of yielding any.

    References
    ----------
    Tavazoie et al. 1999, Nat Genet 22:281. Bailey 2011, Bioinformatics 27:1653.

    Examples
    --------
    >>> import geneweft as gw
    >>> from geneweft import example
    >>> phases = gw.read(example.EXPRESSION).gene_info["phase"]
    >>> found = gw.find_motifs(phases, gw.read_promoters(example.PROMOTERS))
    >>> found.table["consensus"][0]
    'ACGCGT'
    """
    check_count("max_motifs", max_motifs)
    check_share("max_p", max_p)
    known = None if known is None else as_motifs(known)
    partition = as_partition(clusters)
    dna = cluster_promoters(partition, as_promoters(promoters), gene_info, min_size)
    n_clusters, log_level = len(dna.clusters), log(max_p)
    planes, whole_planes = BitPlanes.of(dna.masked, dna.strata), BitPlanes.of(dna.whole, dna.strata)
    seeds = find_seeds(dna.masked, dna.strata, dna.members) if n_clusters else []

    def search(row: int) -> list[Element]:
        return find_elements(planes, dna.strata, dna.members[row], seeds[row], log_level, max_motifs)

    rows = []
    motifs: list[Motif] = []
    for row, elements in enumerate(on_threads(search, range(n_clusters), "Searching for motifs")):
        first = len(motifs)
        for pattern, log_p, counts in sorted(elements, key=lambda own: own.log_p + log_tests(own.pattern)):
            motif = Motif(
                f"{dna.clusters[row]}-{spelled(pattern)}", counts, n_sites=int(counts.sum(axis=1).max())
            )
            if motifs[first:] and match_motifs([motif], motifs[first:])["similarity"][0] >= _SAME_MOTIF:
                continue  # the weaker sites of a motif that is listed already
            motifs.append(motif)
            rows.append(
                dna.evidence(row, whole_planes.holders(pattern), planes.holders(pattern))
                | {"motif": motif.id, "consensus": motif.consensus, "pattern": spelled(pattern)}
                | {"p": exp(log_p), "p_corrected": exp(log_p + log_tests(pattern))}
            )
    table = _significant(rows, partition, n_clusters, max_p)
    motifs = [motifs[row] for row in table.index]
    table = table.reset_index(drop=True)
    if known is not None:
        names = match_motifs(motifs, known).drop(columns="motif")
        table = pd.concat([table.drop(columns="genes"), names, table["genes"]], axis=1)
        motifs = [replace(motif, name=name) for motif, name in zip(motifs, names["best_match"], strict=True)]
    return ClusterMotifs(
        table, tuple(motifs), n_clusters, noun=partition.cluster_noun, describes=partition.fingerprint
    )


def enrich_motifs(
    clusters: Clusters,
    promoters: Sequences,
    known: Sequence[Motif],
    *,
    gene_info: pd.DataFrame | None = None,
    min_size: int = 5,
    max_p: float = 0.05,
) -> ClusterMotifs:
    """Find the known motifs that are enriched in each cluster's promoters.

    Promoters are ranked by their affinity for a motif, the sum of its odds over all places and both
    strands. The top 1, 2, 5, 10, 20 and 50% are tried as those that hold it, and tested as in
    `find_motifs`, with Bonferroni's correction over motifs and shares. Testing a short list of motifs has
    more power than a search among all patterns.

    Parameters
    ----------
    known
        From `read_motifs`.
    clusters, promoters, gene_info, min_size, max_p
        As in `find_motifs`.
    """
    check_share("max_p", max_p)
    known = sorted(as_motifs(known), key=lambda motif: motif.id)
    partition = as_partition(clusters)
    dna = cluster_promoters(partition, as_promoters(promoters), gene_info, min_size)
    n_tests = len(known) * len(_TOP_SHARES)
    log_level = log(max_p) - log(n_tests)
    rows = []
    for motif, masked, whole in zip(known, *_affinities(dna, known), strict=True):
        for row, cut, log_p in _enriched(dna, masked, log_level):
            rows.append(
                dna.evidence(row, dna.strata.pack(whole > cut), dna.strata.pack(masked > cut))
                | {"motif": motif.id, "consensus": motif.consensus, "p": exp(log_p)}
                | {"p_corrected": n_tests * exp(log_p)}
            )
    table = _significant(rows, partition, len(dna.clusters), max_p).drop(columns="pattern")
    table = table.sort_values(["cluster", "p", "motif"], ignore_index=True)
    table.insert(
        list(table).index("consensus"), "name", table["motif"].map({motif.id: motif.name for motif in known})
    )
    found = set(table["motif"])
    motifs = tuple(motif for motif in known if motif.id in found)
    return ClusterMotifs(
        table, motifs, len(dna.clusters), stem="known_motifs", describes=partition.fingerprint
    )


def explain_by_motifs(
    clusters: Partition, promoters: Promoters, known: Sequence[Motif] | None, with_sites: bool, **options: Any
) -> ClusterMotifs:
    """The new motifs, with the known ones that are enriched and, if asked for, the sites of both."""
    found = find_motifs(clusters, promoters, known=known, **options)
    if known is not None:
        options.pop("max_motifs", None)
        with muted():
            found = replace(found, known=enrich_motifs(clusters, promoters, known, **options))
    matrices = [*found.motifs, *(found.known.motifs if found.known else ())]
    return replace(found, sites=scan_motifs(promoters, matrices)) if with_sites and matrices else found


def _affinities(dna: ClusteredPromoters, known: list[Motif]) -> tuple[np.ndarray, np.ndarray]:
    """Motifs x promoters, masked and whole. Only those that masking changed are scanned twice."""
    masked = dna.masked
    changed = np.flatnonzero(masked.known_lengths < dna.whole.known_lengths)
    again = dna.whole.take(changed)
    starts = np.append(masked.starts, masked.starts[-1] + again.starts[1:])
    both = affinities(
        Promoters(masked.ids.append(again.ids), np.append(masked.bases, again.bases), starts), known
    ).T
    whole = both[:, : len(masked)].copy()
    whole[:, changed] = both[:, len(masked) :]
    return both[:, : len(masked)], whole


def _enriched(
    dna: ClusteredPromoters, affinity: np.ndarray, log_level: float
) -> list[tuple[int, float, float]]:
    """The row, the best cut in affinity and the log p of each cluster that is significant."""
    cuts = np.quantile(affinity, 1 - _TOP_SHARES)
    holders = np.column_stack([dna.strata.pack(affinity > cut) for cut in cuts])
    scores = dna.strata.scores(holders, dna.members)
    tried = [
        (row, scores[row].argmax()) for row in np.flatnonzero(scores.max(axis=1) > -log_level / 2).tolist()
    ]
    tests = [(row, cuts[at], dna.strata.log_p(holders[:, at], dna.members[row])) for row, at in tried]
    return [test for test in tests if test[2] <= log_level]


def _significant(
    rows: list[dict[str, object]], partition: Partition, n_clusters: int, max_p: float
) -> pd.DataFrame:
    """Rows come corrected within their cluster. Look-alike motifs abound, so a cluster is one discovery."""
    table = pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)
    own = table["p_corrected"].to_numpy()
    best = np.sort(table.groupby("cluster")["p_corrected"].min().to_numpy())
    # A row passes at the lowest level q at which enough clusters are found for p <= q x their share.
    shares = np.arange(1, len(best) + 1) / n_clusters
    table["p_corrected"] = (np.maximum(own[:, None], best) / shares).min(axis=1, initial=1)
    table = table[table["p_corrected"] <= max_p]
    if partition.names:
        table.insert(1, "cluster_name", table["cluster"].map(partition.names))
    return table
