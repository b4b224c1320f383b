"""RNA-seq counts: sequencing depths, and logs of counts per million."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from ..model.expression import Data, Expression, as_expression
from ..model.study import PRIOR_COUNT
from ..runtime.errors import GeneweftError, check_choice, some_of
from ..runtime.parallel import on_threads, spans
from .row_statistics import row_tiles

Depth = Literal["tmm", "median_of_ratios", "total"]

DEPTH_NAMES = {"tmm": "TMM", "median_of_ratios": "the median of ratios", "total": "their totals"}
_SHALLOW_LIBRARY = 50_000
_TRIM_RATIOS, _TRIM_LEVELS = 0.3, 0.05


def size_factors(data: Data, *, method: Depth = "tmm") -> pd.Series:
    """Each sample's relative depth: dividing its counts by this makes the samples comparable.

    Parameters
    ----------
    method
        "tmm": the library size times the trimmed mean of M-values, as in edgeR; the factors have a
        geometric mean of 1. "median_of_ratios": the median ratio to each gene's geometric mean, over genes
        without zeros, as in DESeq2. "total": the library size, scaled as for "tmm".

    Notes
    -----
    Genes with a missing count are left out. Time is linear in the size of the matrix.

    References
    ----------
    Robinson and Oshlack (2010), Genome Biology 11:R25. Anders and Huber (2010), Genome Biology 11:R106.

    Examples
    --------
    >>> import geneweft as gw
    >>> gw.size_factors([[10, 40], [20, 80], [5, 20]]).round(3).tolist()
    [0.5, 2.0]
    """
    check_choice("method", method, Depth)
    expression = as_expression(data)
    require_counts(expression)
    libraries = _Libraries(expression.values, expression.samples)
    factors = (
        libraries.median_ratios() if method == "median_of_ratios" else _unit_mean(libraries.depths(method))
    )
    return pd.Series(factors, index=expression.samples, name="size_factor")


def log_cpm(data: Data, *, method: Depth = "tmm", prior_count: float = PRIOR_COUNT) -> Expression:
    """Turn counts into log2 counts per million: log2(1e6 (y + c) / (N + 2c)), as edgeR's `cpm` does.

    N is the sample's effective library size, and c = prior_count x N / mean(N), so that a count of 0 gives
    the same value in every sample. Missing counts stay missing.

    Parameters
    ----------
    method
        How the effective library sizes are found: see `size_factors`.
    prior_count
        The count added to a sample of average depth, which damps the noise of small counts.
    """
    check_choice("method", method, Depth)
    if not prior_count > 0:
        raise GeneweftError(f"prior_count must be above 0, not {prior_count}.")
    expression = as_expression(data)
    require_counts(expression)
    depths = effective_depths(expression.values, expression.samples, method)
    logs = into_log_cpm(expression.values.copy(), depths, prior_count)
    return expression.noting(
        on_log_cpm(depths, DEPTH_NAMES[method]), values=logs, scale="log", level="absolute"
    )


def into_log_cpm(counts: np.ndarray, depths: np.ndarray, prior_count: float = PRIOR_COUNT) -> np.ndarray:
    """As `log_cpm`, in place."""
    prior = prior_count * depths / depths.mean()
    per_million = 1e6 / (depths + 2 * prior)

    def convert(rows: slice) -> None:
        tile = counts[rows]
        tile += prior
        tile *= per_million
        np.log2(tile, out=tile)

    on_threads(convert, row_tiles(counts.shape))
    return counts


def on_log_cpm(depths: np.ndarray, source: str) -> str:
    return (
        f"Took log2 counts per million, with the samples' depths ({depths.min():,.0f} to {depths.max():,.0f} "
        f"reads) from {source}."
    )


def effective_depths(counts: np.ndarray, samples: pd.Index, method: Depth = "tmm") -> np.ndarray:
    """Each sample's number of reads, corrected for the share that its most abundant genes take."""
    return _Libraries(counts, samples).depths(method)


def is_shallow(totals: np.ndarray, share_of_zeros: Callable[[], float]) -> bool:
    """Whether these are single cells, where most counts are 0 however active the gene."""
    return bool(np.median(totals) < _SHALLOW_LIBRARY and share_of_zeros() > 0.5)


def require_counts(expression: Expression) -> None:
    if expression.values.size == 0:
        raise GeneweftError("The table holds no values.")
    if expression.scale == "log":
        raise GeneweftError("This step needs read counts, but the values are logs already.")
    refuse_negative(expression.genes, np.fmin.reduce(expression.values, axis=1) < 0)


def refuse_negative(genes: pd.Index, negative: np.ndarray) -> None:
    if negative.any():
        raise GeneweftError(
            f"This step needs read counts, but some are negative: {some_of(genes[negative])}."
        )


class _Libraries:
    """The samples' counts in the genes that have reads and no gaps, taken a few samples at a time."""

    def __init__(self, counts: np.ndarray, samples: pd.Index) -> None:
        self._counts, self._usable = counts, counts.sum(axis=1) > 0
        self.totals = counts.sum(axis=0, where=True if self._usable.all() else self._usable[:, None])
        if (empty := self.totals == 0).any():
            raise GeneweftError(
                f"There are no reads in {some_of(samples[empty])}, among the genes that have a count "
                "in every sample. Remove such samples, or write 0 for the missing counts."
            )
        # The last digits depend on the order of the rows, and would decide between tied genes in TMM.
        self.totals = np.array([float(f"{total:.11g}") for total in self.totals])

    def depths(self, method: Depth) -> np.ndarray:
        if method == "median_of_ratios":
            return _unit_mean(self.median_ratios()) * np.exp(np.log(self.totals).mean())
        return self.totals * self._tmm_factors() if method == "tmm" else self.totals

    def median_ratios(self) -> np.ndarray:
        everywhere = self._counts.min(axis=1)[self._usable] > 0
        if not everywhere.any():
            raise GeneweftError(
                "Every gene has a count of 0 somewhere, so there is no median of ratios. Use tmm."
            )
        rows = np.flatnonzero(self._usable)[everywhere]
        tiles = row_tiles((len(rows), len(self.totals)))
        usual = np.concatenate(on_threads(lambda tile: np.log(self._counts[rows[tile]]).mean(axis=1), tiles))
        return np.exp(self._each(lambda counts, _: np.median(np.log(counts[everywhere]) - usual)))

    def _tmm_factors(self) -> np.ndarray:
        quartiles = self._each(lambda counts, total: _upper_quartile(counts) / total)
        if np.median(quartiles) > 0:
            misfit = np.abs(quartiles - quartiles.mean())
        else:
            misfit = self._each(lambda counts, _: -np.sqrt(counts).sum())
        # Two samples are always equally near their mean; the depth decides, not the order or the rounding.
        chosen = np.argmax(np.where(np.isclose(misfit, misfit.min(), rtol=1e-9, atol=0), self.totals, 0))
        counts = self._counts[self._usable, chosen]
        seen = np.flatnonzero(counts)
        shares = counts[seen] / self.totals[chosen]
        reference = seen, shares, np.log2(shares), (1 - shares) / counts[seen]
        return _unit_mean(self._each(partial(_tmm_factor, reference)))

    def _each(self, function: Callable[[np.ndarray, float], float]) -> np.ndarray:
        """A function of each sample's counts and total."""
        rows = slice(None) if self._usable.all() else self._usable

        def of_some(columns: slice) -> list[float]:
            block = np.ascontiguousarray(np.ascontiguousarray(self._counts[rows, columns]).T)
            return list(map(function, block, self.totals[columns]))

        return np.concatenate(on_threads(of_some, spans(len(self.totals), 8)))


def _unit_mean(factors: np.ndarray) -> np.ndarray:
    return factors / np.exp(np.log(factors).mean())


def _upper_quartile(counts: np.ndarray) -> float:
    """As `np.quantile`, which takes several times as long."""
    place, part = divmod(0.75 * (len(counts) - 1), 1)
    upper = np.partition(counts, int(place))[int(place) :]
    return upper[0] + part * (upper[1:].min(initial=upper.max()) - upper[0])


def _tmm_factor(reference: tuple[np.ndarray, ...], sample: np.ndarray, total: float) -> float:
    """`reference` has the rows with reads, and their shares, log shares and variances."""
    rows, *known = reference
    sample = sample if len(rows) == len(sample) else sample[rows]
    if not sample.all():
        both = sample > 0
        sample, known = sample[both], [part[both] for part in known]
    if len(sample) == 0:
        return 1.0
    share, (reference_share, reference_logs, reference_variances) = sample / total, known
    ratios, levels = np.log2(share / reference_share), np.log2(share) + reference_logs
    kept = np.flatnonzero(_untrimmed(ratios, _TRIM_RATIOS) & _untrimmed(levels, _TRIM_LEVELS))
    variances = (1 - share[kept]) / sample[kept] + reference_variances[kept]
    if len(kept) == 0 or not variances.all():
        return 1.0
    return float(2 ** ((ratios[kept] / variances).sum() / (1 / variances).sum()))


def _untrimmed(values: np.ndarray, trim: float) -> np.ndarray:
    """Whether each value's mean rank escapes both trimmed ends. Only ties at the cuts need a rank."""
    cut = int(len(values) * trim)
    ordered = np.sort(values)
    ends = ordered[cut], ordered[-cut - 1]
    ranks = [(ordered.searchsorted(end) + ordered.searchsorted(end, "right") + 1) / 2 for end in ends]
    above = values >= ends[0] if ranks[0] >= cut + 1 else values > ends[0]
    return above & (values <= ends[1] if ranks[1] <= len(values) - cut else values < ends[1])
