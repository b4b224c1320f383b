"""A linear rule on a few genes, which tells one class of samples from the rest."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from ..stats.moments import GroupMoments, group_moments
from .svm import train_machine

SampleMethod = Literal["svm", "voting"]


class Signature(NamedTuple):
    genes: np.ndarray
    centres: np.ndarray  # midway between the class and the rest, where a missing value is put
    weights: np.ndarray
    intercept: float
    relative: bool  # whether a score is a share of all votes cast

    def scores(self, values: np.ndarray) -> np.ndarray:
        votes = np.nan_to_num(values[:, self.genes] - self.centres) * self.weights
        totals = votes.sum(axis=1) + self.intercept
        return totals / np.abs(votes).sum(axis=1).clip(min=1e-300) if self.relative else totals


def _fit_signature(
    values: np.ndarray, positive: np.ndarray, moments: GroupMoments, method: SampleMethod, n_genes: int
) -> Signature:
    """`moments` are those of the class and of the rest."""
    # A gene must be measured in half of the class and half of the rest.
    measured = (2 * moments.counts >= [positive.sum(), (~positive).sum()]).all(axis=1)
    inside, outside = np.nan_to_num(moments.means).T
    differences, centres = (inside - outside) * measured, (inside + outside) / 2
    if method == "voting":
        signal = differences / np.sqrt(np.nan_to_num(moments.variances)).sum(axis=1).clip(min=1e-9)
        order = np.argsort(-signal, kind="stable")
        genes = np.union1d(order[: (n_genes + 1) // 2], order[::-1][: n_genes // 2])
        return Signature(genes, centres[genes], signal[genes], 0.0, relative=True)
    scales = damped(np.sqrt(np.nan_to_num(moments.pooled_variances)))
    genes = np.argsort(-np.abs(differences) / scales, kind="stable")[:n_genes]
    scaled = np.nan_to_num(values[:, genes] - centres[genes]) / scales[genes] * measured[genes]
    machine = train_machine((scaled @ scaled.T).astype(np.float32), positive, np.ones_like(positive))
    weights = machine.coefficients @ scaled / scales[genes]
    return Signature(genes, centres[genes], weights, machine.intercept, relative=False)


def damped(deviations: np.ndarray) -> np.ndarray:
    """As in SAM, adding the median favours large differences, which carry over to other cohorts."""
    return (deviations + np.median(deviations)).clip(min=1e-9)


def _against_rest(moments: GroupMoments, own: int) -> GroupMoments:
    rest = GroupMoments(*(np.delete(part, own, axis=1) for part in moments))
    pooled = (rest.counts.sum(axis=1), rest.grand_means, rest.squares.sum(axis=1) + rest.between_squares)
    return GroupMoments(
        *(np.column_stack([part[:, own], other]) for part, other in zip(moments, pooled, strict=True))
    )


def fit_signatures(
    values: np.ndarray, classes: np.ndarray, method: SampleMethod, n_genes: int
) -> list[Signature]:
    """Choose, scale and weigh genes for each class (numbered from 0), from these samples (rows) alone."""
    moments = group_moments(values.T, classes)

    def fit(own: int) -> Signature:
        return _fit_signature(values, classes == own, _against_rest(moments, own), method, n_genes)

    if classes.max() > 1:
        return [fit(own) for own in range(classes.max() + 1)]
    first = fit(0)
    return [first, first._replace(weights=-first.weights, intercept=-first.intercept)]


def class_scores(signatures: Sequence[Signature], values: np.ndarray) -> np.ndarray:
    return np.column_stack([signature.scores(values) for signature in signatures])
