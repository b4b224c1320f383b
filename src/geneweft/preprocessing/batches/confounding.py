"""How far a batch goes with the biology."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...model.design import Column, Design
from ...stats.linear_model import orthonormal
from .linear import apart_from, biology

_STRONG = 0.5
_MOST_TRAITS = 3


class Overlap(NamedTuple):
    """A batch against the conditions, or against one trait.

    Attributes
    ----------
    strength
        The largest share of a difference in the biology that is also one between batches; 1 if they coincide.
    total
        Whether the biology accounts for every difference between the batches.
    """

    columns: tuple[Column, ...]
    strength: float
    total: bool

    @property
    def name(self) -> str:
        return " and ".join(column.name for column in self.columns)

    @property
    def is_strong(self) -> bool:
        return self.strength > _STRONG


def overlaps(batch: Column, design: Design) -> list[Overlap]:
    """The conditions, and then the traits that go with the batch beyond chance, the closest first."""
    factors, n_samples = design.with_role("condition", "time"), len(design.samples)
    found = [_overlap(batch, factors)[0]] if factors else []
    if design.kind != "cohort":
        return found
    traits = [
        _overlap(batch, (trait,))
        for trait in design.with_role("trait")
        if not trait.technical
        and trait.type in ("category", "number", "time")
        and len(trait.levels) <= n_samples / 3
    ]
    traits = sorted((one for one in traits if one[1] < 0.01), key=lambda one: (not one[0].total, one[1]))
    return found + [overlap for overlap, _ in traits[:_MOST_TRAITS]]


def _overlap(batch: Column, columns: Sequence[Column]) -> tuple[Overlap, float]:
    """With the p of Pillai's trace, which is Pearson's chi-squared for two factors."""
    from scipy.special import chdtrc

    known = np.flatnonzero(~np.isnan([column.values for column in (batch, *columns)]).any(axis=0))
    if len(known) < 3:
        return Overlap(tuple(columns), 0.0, False), 1.0
    own, other = (biology([one.take(known) for one in part], len(known)) for part in ([batch], columns))
    bases = [
        orthonormal(terms - terms.mean(axis=0))[0] if terms.shape[1] else terms for terms in (own, other)
    ]
    if not (freedom := bases[0].shape[1] * bases[1].shape[1]):
        return Overlap(tuple(columns), 0.0, False), 1.0
    shares = np.square(np.linalg.svd(bases[0].T @ bases[1], compute_uv=False))
    total = not apart_from(own, other).shape[1] and len(known) > 0.8 * len(batch.values)
    return Overlap(tuple(columns), round(float(shares[0]), 6), total), float(
        chdtrc(freedom, len(known) * shares.sum())
    )
