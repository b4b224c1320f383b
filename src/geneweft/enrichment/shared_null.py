"""The p-values of enrichment scores under many rankings, from one stock of random sets.

Most of the sets are drawn with a bias towards the top of the ranking, and weighted back by their exact
likelihood ratio (importance sampling from a mixture). So a few thousand reach far into the tail. They are
only places in a ranking, and so serve every ranking of as many genes, from either end.
"""

from functools import partial
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from scipy.special import expit, gammaln, logit, ndtri

from ..runtime.parallel import on_threads
from ..runtime.seeds import random_stream

LEAST_P = 1e-10
# The ranking is cut into strata at these shares. A bias favours those above one of the _CUTS, by so much
# that its sets have a log likelihood ratio near one of the _DEPTHS.
_EDGES = np.array([0, 0.001, 0.003, 0.01, 0.03, 0.06, 0.12, 0.2, 0.3, 0.45, 0.6, 0.75, 0.9, 0.97, 1])
_CUTS, _DEPTHS = (0.003, 0.01, 0.03, 0.06, 0.12, 0.2, 0.3, 0.45, 0.6, 0.75), (2, 6, 12, 20, 30)
_N_PLAIN, _N_PER_BIAS = 1500, 50
_SHUFFLED_PLACES = 2**20
_SIZE_STEP = 1.45
_FEWEST_BEYOND = 10
_ROUNDING = 1e-6  # of a running sum in single precision


class _Stock(NamedTuple):
    """Random sets of one size: their rising places, the share of the misses above each, and their weights."""

    places: np.ndarray
    missed: np.ndarray
    chances: np.ndarray


class SharedNull:
    """Random sets of a few sizes. Between these, log p at one score is all but linear in the size."""

    def __init__(self, n_genes: int, limits: tuple[int, int], seed: int) -> None:
        low, high = logit(np.minimum(limits, n_genes - 1) / n_genes)
        odds = np.linspace(low, high, 1 + int(np.ceil((high - low) / np.log(_SIZE_STEP))))
        self._sizes = np.unique(np.round(n_genes * expit(odds))).astype(int)
        edges, random = np.unique(np.round(_EDGES * n_genes)).astype(int), random_stream(seed)
        places = np.tile(np.arange(n_genes, dtype=np.int32), (max(_SHUFFLED_PLACES // n_genes, 32), 1))
        shuffles = np.hstack([random.permuted(places[:, a:b], axis=1) for a, b in pairwise(edges)])
        self._stocks = on_threads(
            lambda size: _stock(edges, shuffles, size, random_stream(seed, size)), self._sizes.tolist()
        )

    def tests(self, weights: np.ndarray, sizes: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, ...]:
        """The NES and p of each set, among random sets of its size whose score has its sign.

        `weights` are those of the ranked genes.
        """
        weights = np.maximum(weights, 1e-30).astype(np.float32)
        usual, log_p = np.ones(len(scores)), np.zeros(len(scores))
        for sign in (1, -1):
            rows, own = np.flatnonzero(sign * scores > 0), weights[::sign].copy()
            tails = on_threads(partial(_tails, own, sign * scores[rows]), self._stocks)
            means, logs = zip(*tails, strict=True)
            shares = [np.interp(sizes[rows], self._sizes, one) for one in np.eye(len(self._sizes))]
            log_p[rows] = np.multiply(shares, logs).sum(axis=0)
            usual[rows] = np.interp(np.log(sizes[rows]), np.log(self._sizes), means)
        return scores / usual, np.clip(np.exp(log_p), LEAST_P, 1)


def _stock(edges: np.ndarray, shuffles: np.ndarray, size: int, random: np.random.Generator) -> _Stock:
    """A bias is an urn with more balls for some strata than they have genes. The first urn is true."""
    widths, urns = np.diff(edges), _urns(edges, size)
    n_draws = np.array([_N_PLAIN] + [_N_PER_BIAS] * (len(urns) - 1))
    counts = np.vstack(
        [random.multivariate_hypergeometric(urn, size, n) for urn, n in zip(urns, n_draws, strict=True)]
    )
    counts = counts[(counts <= widths).all(axis=1)]
    ways = _log_falling(urns.T[:, None], np.arange(size + 1)[:, None])  # strata by counts by urns
    likelihoods = sum(
        (own[drawn] for own, drawn in zip(ways, counts.T, strict=True)), -_log_falling(urns.sum(axis=1), size)
    )
    chances = 1 / (np.exp(likelihoods - likelihoods[:, :1]) @ n_draws)

    def of_members(of_strata: np.ndarray) -> np.ndarray:
        return np.repeat(np.broadcast_to(of_strata, counts.shape).ravel(), counts.ravel()).reshape(-1, size)

    # A stratum's members are a stretch of one of its shuffles, which wraps around.
    slots = (of_members(random.integers(widths, size=counts.shape)) + np.arange(size)) % of_members(widths)
    places = np.sort(
        shuffles[np.arange(len(counts))[:, None] % len(shuffles), slots + of_members(edges[:-1])]
    )
    return _Stock(places, ((places - np.arange(size)) / (edges[-1] - size)).astype(np.float32), chances)


def _urns(edges: np.ndarray, size: int) -> np.ndarray:
    """A score is raised by genes above the peak and by their lack below it, the more so if they are heavy."""
    widths, middles = np.diff(edges), (edges[1:] + edges[:-1]) / 2 / edges[-1]
    urns, strengths = [widths], np.geomspace(0.01, 10, 200)[:, None]
    for heaviness, cut, depth in product((1, np.abs(ndtri(middles))), _CUTS, _DEPTHS):
        odds = np.exp(strengths * heaviness * ((middles < cut) - 0.6))
        odds /= (odds @ widths / edges[-1])[:, None]
        reached = size * (odds * np.log(odds)) @ widths / edges[-1]
        urns.append(np.ceil(widths * odds[np.abs(reached - depth).argmin()]))
    return np.array(urns, dtype=np.int64)


def _log_falling(n: np.ndarray, k: np.ndarray | int) -> np.ndarray:
    """The log of n (n - 1) ... (n - k + 1)."""
    return gammaln(n + 1) - gammaln(np.maximum(n - k + 1, 0))


def _tails(weights: np.ndarray, scores: np.ndarray, stock: _Stock) -> tuple[float, np.ndarray]:
    """Among positive random scores: their mean, and the log of the share that reach each of `scores`."""
    steps = weights.take(stock.places)
    steps /= steps.sum(axis=1, keepdims=True)
    sums = steps.cumsum(axis=1)
    sums -= stock.missed
    peaks = sums.max(axis=1)
    rising = np.flatnonzero(peaks > (steps - sums).max(axis=1))
    if not len(rising):  # as for a set of most genes, where one end of the ranking is much the heavier
        return np.nan, np.zeros(len(scores))
    rising = rising[np.argsort(-peaks[rising], kind="stable")]
    peaks, chances = peaks[rising], stock.chances[rising] / stock.chances[rising].sum()
    n_beyond = np.searchsorted(-peaks, _ROUNDING - scores, side="right")
    # Beyond the last few sets, their share stands as a bound.
    n_beyond = np.clip(n_beyond, _FEWEST_BEYOND, len(peaks))
    return peaks @ chances, np.log(np.cumsum(chances)[n_beyond - 1])
