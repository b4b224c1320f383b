"""What the values can say about a design. They never choose the conditions, which would bias their tests."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.special import fdtrc

from ...model.expression import Expression
from ..scales import LARGEST_LOG

_GENES = 2000
_FEWEST_GENES = 20  # with fewer, the choice of a block would bias each one's test
_LEVEL = 0.001
_LEAST_RATIO = 1.25  # of variances; a block that explains less is not worth its degrees of freedom


class Evidence:
    """The best expressed genes of a matrix, which are looked at only if a question comes up."""

    def __init__(self, expression: Expression) -> None:
        self._expression = expression

    @cached_property
    def _logs(self) -> np.ndarray:
        """Samples by genes, each centred, with 0 for gaps."""
        values = self._expression.values
        levels = values.sum(axis=1)
        if np.isfinite(levels).sum() < min(_GENES, len(values)) / 2:
            levels = np.nansum(values, axis=1)
        levels = np.nan_to_num(levels, nan=-np.inf)
        logs = np.ma.masked_invalid(values[levels >= np.sort(levels)[-_GENES:][0]].T)
        if self._expression.scale != "log" and logs.max() > LARGEST_LOG:
            logs = np.ma.log2(logs.clip(min=0) + 1)
            logs -= logs.mean(axis=1, keepdims=True)
        return (logs - logs.mean(axis=0)).filled(0)

    def shows(self, factor: np.ndarray, beside: Sequence[np.ndarray]) -> bool:
        """Whether a factor explains more than chance would, once the others are taken out.

        This is an F test pooled over genes. Genes that move together count as fewer, by Huynh and Feldt's
        estimate, so that one hidden factor cannot pass for a block.
        """
        if len(self._expression.genes) < _FEWEST_GENES:
            return False
        known = np.all([codes >= 0 for codes in (factor, *beside)], axis=0)
        factors = [codes[known] for codes in (*beside, factor)]
        before, rank_before = residuals(self._logs[known], factors[:-1])
        sizes = np.linalg.norm(before, axis=0)
        # The most variable quarter are scaled down, so that a few wild genes decide nothing.
        before = (before / np.maximum(sizes, max(np.quantile(sizes, 0.75), 1e-8)))[:, sizes > 1e-8]
        after, rank_after = residuals(before, factors)
        gained, left = rank_after - rank_before, known.sum() - rank_after
        if not (gained and left and before.size):
            return False
        total, unexplained = np.square(before).sum(), max(np.square(after).sum(), 1e-12)
        ratio = (total - unexplained) / gained / (unexplained / left)
        products = before @ before.T if len(before) < len(sizes) else before.T @ before
        spread, freedom = total**2 / np.square(products).sum(), gained + left
        n_genes = np.clip(((freedom + 1) * spread - 2) / max(freedom - spread, 1e-9), 1, len(sizes))
        return bool(ratio >= _LEAST_RATIO and fdtrc(gained * n_genes, left * n_genes, ratio) <= _LEVEL)

    def are_replicates(self, groups: np.ndarray) -> bool:
        """Whether the groups account for most of the variation in the most variable tenth of the genes."""
        if len(self._expression.genes) < _FEWEST_GENES:
            return False
        logs = self._logs[groups >= 0]
        variances = logs.var(axis=0, ddof=1)
        telling = variances >= np.quantile(variances, 0.9)
        within, rank = residuals(logs[:, telling], [groups[groups >= 0]])
        return bool(np.square(within).sum() / (len(logs) - rank) < variances[telling].sum() / 2)


def residuals(values: np.ndarray, factors: Sequence[np.ndarray]) -> tuple[np.ndarray, int]:
    """What the factors leave unexplained in each column of `values`, and the rank of their model."""
    largest, *others = sorted((np.unique(codes, return_inverse=True)[1] for codes in factors), key=np.max)[
        ::-1
    ]
    sizes = np.bincount(largest)

    def within(columns: np.ndarray) -> np.ndarray:
        sums = np.add.reduceat(columns[np.argsort(largest)], sizes.cumsum() - sizes)
        return columns - (sums / sizes[:, None])[largest]

    if not others:
        return within(values), len(sizes)
    indicators = np.hstack([codes[:, None] == np.arange(codes.max() + 1) for codes in others]).astype(float)
    axes, lengths, _ = np.linalg.svd(within(indicators), full_matrices=False)
    axes, values = axes[:, lengths > 1e-8], within(values)
    return values - axes @ (axes.T @ values), len(sizes) + axes.shape[1]


def rank_of(factors: Sequence[np.ndarray]) -> int:
    """How many effects the factors have together, among the samples that have them all."""
    known = np.all([codes >= 0 for codes in factors], axis=0)
    return residuals(np.zeros((known.sum(), 1)), [codes[known] for codes in factors])[1] if known.any() else 0
