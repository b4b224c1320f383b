"""The permutations of a phenotype that the design of a study allows."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..model.design import joint_codes
from ..model.expression import Expression
from ..preprocessing.roles import read_design
from ..runtime.errors import warn
from ..runtime.messages import muted, note

_FEW_ORDERS = 1000


class Relabelling(NamedTuple):
    """Units swap their values within strata. A unit is a sample, or all samples of one patient."""

    values: np.ndarray  # of each unit
    strata: np.ndarray
    units: np.ndarray  # of each sample

    def draw(self, stream: np.random.Generator) -> np.ndarray:
        shuffled, drawn = stream.permutation(len(self.values)), np.empty_like(self.values)
        drawn[np.argsort(self.strata, kind="stable")] = self.values[
            shuffled[np.argsort(self.strata[shuffled], kind="stable")]
        ]
        return drawn[self.units]

    @property
    def log_orders(self) -> float:
        """The log of the number of different labellings."""
        alike = pd.Series(self.values).groupby(self.strata).value_counts()
        strata = np.unique(self.strata, return_counts=True)[1]
        return sum(map(math.lgamma, strata + 1)) - sum(map(math.lgamma, alike + 1))


def relabelling_of(
    expression: Expression,
    samples: np.ndarray,
    values: np.ndarray,
    block: Sequence[str],
    batch: Sequence[str],
) -> tuple[Relabelling, list[str]]:
    """For the phenotype `values` of the samples at some positions; with a sentence, if it is restricted."""
    with muted():
        design = read_design(expression, block=block, batch=batch).take(samples)
    factors = [column for column in design.with_role("block", "batch") if column.levels]
    subjects = design.subjects
    # A column that merely repeats the phenotype says nothing on which samples belong together.
    if len(np.unique(subjects)) <= len(np.unique(values)) == 2 and _are_constant(values, subjects).all():
        subjects = np.arange(len(values))
    is_whole = _are_constant(values, subjects)
    units = pd.factorize(np.where(is_whole, subjects, -1 - np.arange(len(values))))[0]
    firsts = np.unique(units, return_index=True)[1]
    free = Relabelling(values[firsts], np.zeros(len(firsts), dtype=np.int64), units)
    batches = joint_codes([one for one in factors if one.role == "batch" or one.covariate], len(values))
    strata = np.where(is_whole, batches, batches.max() + 1 + subjects)
    chosen = free._replace(strata=pd.factorize(strata[firsts])[0])
    names = " and ".join(column.name for column in factors)
    if chosen.strata.any() and chosen.log_orders < math.log(_FEW_ORDERS):
        # Where each stratum has the same mix, permuting freely errs on the safe side and leaves more orders.
        means = pd.Series(values).groupby(strata).mean()
        if chosen.log_orders < 0.5:
            warn(f"The phenotype is confounded with {names}, so the sets may reflect either.")
            chosen = free
        elif np.ptp(means) < 1e-9 and not (block or batch):
            chosen = free
    if chosen.log_orders < math.log(_FEW_ORDERS):
        warn(
            f"These samples can be relabelled in only {round(math.exp(chosen.log_orders))} ways, so no "
            "p-value is very small. `permute` genes has more power, but ignores that genes are correlated."
        )
    if not chosen.strata.any() and len(firsts) == len(values):
        return chosen, []
    note(sentence := f"The phenotype was permuted as {names} allow{'s' * (len(factors) == 1)}.")
    return chosen, [sentence]


def _are_constant(values: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """Whether all samples of each sample's subject have one value."""
    return (pd.Series(values).groupby(subjects).transform("nunique") == 1).to_numpy()
