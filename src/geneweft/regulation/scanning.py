"""The sites of weight matrices in promoters, and each promoter's total affinity."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..model.motif import Motif, as_motifs
from ..model.promoters import Promoters, Sequences, as_promoters
from ..runtime.errors import check_share
from ..runtime.memory import require_memory
from .sliding import STEP, slide_all

_BYTES_PER_SITE = 200


def scan_motifs(promoters: Sequences, known: Sequence[Motif], *, max_p: float = 1e-4) -> pd.DataFrame:
    """Find the sites of known motifs, on both strands.

    A site's score is the sum over positions of log2(frequency / background), where the background is the
    promoters' own share of A or T and of G or C. Its p is the exact chance that random DNA of that
    composition scores as high at one place, and is not corrected for the many places. No site covers an
    unknown base. Time grows with bases x motifs.

    Parameters
    ----------
    promoters
        From `read_promoters`, or sequences by gene.
    known
        From `read_motifs`.
    max_p
        The largest p of a site. A motif too short to reach it gives its perfect matches.

    Returns
    -------
    pandas.DataFrame
        A row for each site: `id`, `motif`, `name`, `position` (of its leftmost base; -1 is the promoter's
        last), `strand`, `score` and `p`.

    References
    ----------
    Staden 1989, Comput Appl Biosci 5:89.
    """
    promoters, motifs = as_promoters(promoters), as_motifs(known)
    check_share("max_p", max_p)
    sites = scan(promoters, motifs, max_p=max_p)[1]
    found = sites["motif"].to_numpy()
    sites["motif"] = pd.Index([motif.id for motif in motifs])[found]
    sites.insert(0, "id", promoters.ids[sites.pop("promoter")])
    sites.insert(2, "name", pd.Index([motif.name for motif in motifs])[found])
    return sites


def affinities(
    promoters: Promoters, motifs: Sequence[Motif], weights: np.ndarray | None = None
) -> np.ndarray:
    """For promoters x motifs, the sum of 2 ** score over all places: many weak sites add up.

    `weights[d - 1]` is what a site counts whose leftmost base is d bases before the gene.
    """
    background = _composition(promoters)
    scores = [_scores(motif, background) for motif in motifs]
    return slide_all(promoters, scores, np.full(len(motifs), np.inf), weights)[0]


def expected_affinities(
    promoters: Promoters, motifs: Sequence[Motif], weights: np.ndarray | None
) -> np.ndarray:
    """`affinities` of random DNA with each promoter's length and GC content."""
    background, strong = _composition(promoters), promoters.gc_shares
    shares = np.column_stack([1 - strong, strong, strong, 1 - strong]) / 2
    odds = [(shares @ 2 ** (STEP * _scores(motif, background).T)).prod(axis=1) for motif in motifs]
    lengths = promoters.lengths if weights is None else np.append(0, weights.cumsum())[promoters.lengths]
    return 2 * np.column_stack(odds) * lengths[:, None]


def scan(promoters: Promoters, motifs: Sequence[Motif], max_p: float) -> tuple[np.ndarray, pd.DataFrame]:
    """The affinities, and the sites with the positions of their `promoter` and `motif`."""
    background = _composition(promoters)
    scores = [_scores(motif, background) for motif in motifs]
    tails = [_tail(matrix, background) for matrix in scores]
    cuts = [min(int((tail > max_p).sum()), len(tail) - 1) for tail in tails]
    lowest = np.array([matrix.min(axis=1).sum() for matrix in scores])
    n_sites = 2 * len(promoters.bases) * sum(tail[cut] for tail, cut in zip(tails, cuts, strict=True))
    require_memory(_BYTES_PER_SITE * n_sites, "The table of sites", "Lower `max_p`, or scan fewer motifs.")
    totals, sites = slide_all(promoters, scores, 2 ** (STEP * (lowest + cuts - 0.5)), None)
    # A palindrome's sites were met on both strands.
    repeats = np.array([(False, np.array_equal(matrix, matrix[::-1, ::-1])) for matrix in scores]).ravel()
    sites = sites[~repeats[sites[:, 2].astype(np.int64)]]
    sites = sites[np.lexsort(sites[:, :3].T[::-1])]
    genes, places, lanes = sites[:, :3].T.astype(np.int64)
    steps, found = np.rint(np.log2(sites[:, 3]) / STEP).astype(np.int64), lanes // 2
    firsts = np.cumsum([0, *map(len, tails)])
    return totals, pd.DataFrame(
        {
            "promoter": genes,
            "motif": found,
            "position": places - promoters.lengths[genes],
            "strand": np.array(["+", "-"], dtype=object)[lanes % 2],
            "score": (steps * STEP).round(2),
            "p": np.concatenate(tails)[firsts[found] + steps - lowest[found]],
        }
    )


def _composition(promoters: Promoters) -> np.ndarray:
    counts = np.array([np.count_nonzero(promoters.bases == base) for base in range(4)]) + 1
    return (counts + counts[::-1]) / (2 * counts.sum())


def _scores(motif: Motif, background: np.ndarray) -> np.ndarray:
    """Log-odds in steps, with one pseudo-site. Many counts are scaled, so 100 sites is the most believed."""
    n_sites = min(motif.n_sites, 100)
    odds = (motif.frequencies / background * n_sites + 1) / (n_sites + 1)
    return np.rint(np.log2(odds) / STEP).astype(np.int64)


def _tail(scores: np.ndarray, background: np.ndarray) -> np.ndarray:
    """The chance of each score or more, from the lowest possible up."""
    chances = np.ones(1)
    for gains in scores - scores.min(axis=1, keepdims=True):
        grown = np.zeros(len(chances) + gains.max())
        for gain, share in zip(gains, background, strict=True):
            grown[gain : gain + len(chances)] += share * chances
        chances = grown
    return chances[::-1].cumsum()[::-1].clip(max=1)
