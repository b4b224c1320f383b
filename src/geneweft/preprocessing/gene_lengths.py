"""The size of one read in each gene, for TPM and FPKM.

Such a value is a number of reads, times a factor for the sample, over the gene's length. Where the reads were
whole, a gene's values are therefore multiples of one step, which shows if enough digits were written. With
the steps, a gene's noise follows from its level again, as the tests expect.
"""

import numpy as np

_FEWEST_GENES = 20
# The most reads that are sought, and the error of the samples' factors, which each round makes smaller.
_ROUNDS = ((12, 5e-3), (100, 5e-4), (1000, 5e-5))
_CHANCE = 0.01
_CELLS = 1 << 17


def read_steps(values: np.ndarray, errors: np.ndarray) -> np.ndarray | None:
    """Each gene's step in the first sample, or NaN; None if the values have no such steps.

    `values` are a few samples, and `errors` the most that rounding has moved each value.
    """
    if (factors := _first_factors(values, errors)) is None:
        return None
    steps = np.full(len(values), np.nan)
    for most, factor_error in _ROUNDS:
        scaled = values / factors
        tolerances = errors / factors + factor_error * scaled
        open_ = np.flatnonzero(np.isnan(steps) & (np.count_nonzero(scaled > 0, axis=1) > 1))
        steps[open_] = _largest_steps(scaled[open_], tolerances[open_], most)
        if (found := ~np.isnan(steps)).sum() < max(_FEWEST_GENES, len(open_) / 100):
            return None
        factors = _refined(values[found], errors[found], factors, steps[found])
    return steps


def _first_factors(values: np.ndarray, errors: np.ndarray) -> np.ndarray | None:
    """Two samples often have one read each of a faint gene, so that is their commonest ratio."""
    faint = (values == 0).any(axis=1)
    logs = np.log(np.where(values > 60 * errors, values, np.nan)[faint])
    reference, factors = np.argmax(np.count_nonzero(~np.isnan(logs), axis=0)), []
    for column in logs.T:
        ratios = np.sort((ratios := column - logs[:, reference])[~np.isnan(ratios)])
        if len(ratios) < _FEWEST_GENES:
            return None
        ends = np.searchsorted(ratios, ratios + 0.02)
        start = np.argmax(ends - np.arange(len(ratios)))
        if ends[start] - start < max(5, len(ratios) / 20):  # by chance it is a hundredth
            return None
        factors.append(np.median(ratios[start : ends[start]]))
    return np.exp(np.subtract(factors, factors[0]))


def _largest_steps(values: np.ndarray, tolerances: np.ndarray, most: int) -> np.ndarray:
    """For each row, the largest step that divides all values, its highest at most so many times; or NaN."""
    order = np.argsort(-values, axis=1)
    values, tolerances = (np.take_along_axis(part, order, axis=1) for part in (values, tolerances))
    shares = values[:, 1:] / values[:, :1]
    slack = tolerances[:, 1:] / values[:, :1] + shares * tolerances[:, :1] / values[:, :1]
    # Values that are nearly equal fit a small number of reads, however many they are.
    scatter = np.where(shares[:, -1] > 0, 1 - shares[:, -1], 1)
    reads, open_, first = np.zeros(len(values)), np.arange(len(values)), 1
    while len(open_) and first <= most:
        tried = np.arange(first, first := min(first + max(4, _CELLS // len(open_)), most + 1))
        multiples = shares[open_, :1] * tried
        rows, places = np.nonzero(np.abs(multiples - np.rint(multiples)) <= slack[open_, :1] * tried)
        rows, counts = open_[rows], tried[places]
        for column in range(1, shares.shape[1]):
            multiples = shares[rows, column] * counts
            fits = np.abs(multiples - np.rint(multiples)) <= slack[rows, column] * counts
            rows, counts = rows[fits], counts[fits]
        luck = 2 * slack[rows] * np.maximum(counts, 1 / scatter[rows].clip(1e-9))[:, None]
        sure = counts * np.prod(luck.clip(max=1), axis=1, where=shares[rows] > 0) < _CHANCE
        reads[rows[sure][::-1]] = counts[sure][::-1]
        hopeful = (
            first * np.prod((2 * slack[open_] * first).clip(max=1), axis=1, where=shares[open_] > 0) < _CHANCE
        )
        open_ = open_[(reads[open_] == 0) & hopeful]
    return values[:, 0] / np.where(reads > 0, reads, np.nan)


def _refined(values: np.ndarray, errors: np.ndarray, factors: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """The factors that make the reads of these genes most nearly whole."""
    reads = np.rint(values / factors / steps[:, None])
    weights = np.where(reads > 0, np.square(values / (errors + 1e-4 * values).clip(1e-300)), 0)
    misfit = np.log(np.where(reads > 0, values / factors / reads.clip(1), 1))
    for _ in range(3):
        misfit -= np.average(misfit, axis=1, weights=weights)[:, None]
        by_sample = (misfit * weights).sum(axis=0) / weights.sum(axis=0).clip(1e-300)
        misfit -= by_sample
        factors = factors * np.exp(by_sample)
    return factors
