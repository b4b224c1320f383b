"""A data set as every analysis starts from it: scale, samples and design are settled."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from .design import Design
from .expression import Expression
from .frozen_arrays import handed_over
from .section import Section

# The reads that are added to a library of average depth before the log.
PRIOR_COUNT = 2.0


class Placement(NamedTuple):
    """The way back from a study's genes, or samples, to all those of the table that it was made from."""

    ids: pd.Index
    positions: np.ndarray
    dropped: pd.DataFrame

    def spread(self, values: np.ndarray, others: float) -> np.ndarray:
        """A value, or a row, for each of `ids`; `others` for those that were set aside."""
        full = np.full((len(self.ids), *values.shape[1:]), others, dtype=values.dtype)
        full[self.positions] = values
        return full

    def reasons(self, of_kept: np.ndarray) -> np.ndarray:
        """A reason for each of `ids`: the given ones, and those for which the others were set aside."""
        recorded = dict(zip(self.dropped["id"], self.dropped["reason"], strict=True))
        reasons = np.array([recorded.get(name, "") for name in self.ids.tolist()], dtype=object)
        reasons[self.positions] = of_kept
        return reasons


@dataclass(frozen=True, eq=False)
class Study:
    """All parts have the same samples, in one order; those that failed are gone.

    Attributes
    ----------
    logs
        The expressed genes as normalised log2 values. Tests use these, with the batches as covariates.
    adjusted
        The same rows with the batches taken out, for modules, subtypes and pictures; else `logs` itself.
    depths
        Each sample's effective library size, if the data are counts or can be turned back into them.
    checks
        What was found about the samples and the batches.
    unusual
        The positions of the samples that are sound, but unlike the others.
    origin
        Where the genes, and the samples, stood in the table that was given.
    """

    logs: Expression
    adjusted: Expression
    design: Design
    depths: np.ndarray | None = None
    checks: tuple[Section, ...] = ()
    unusual: np.ndarray = field(default_factory=lambda: np.zeros(0, dtype=np.int64))
    origin: tuple[Placement, Placement] | None = None

    @property
    def counts(self) -> Expression | None:
        """The rows of `logs` as numbers of reads, or None. Each call makes a new matrix: see `reads`."""
        if self.depths is None:
            return None
        return replace(self.logs, values=handed_over(self.reads(slice(None))), scale="counts")

    def reads(self, rows: np.ndarray | slice) -> np.ndarray:
        """Some rows of `counts`. They are worked out from `logs`, so that no second matrix is held."""
        assert self.depths is not None
        prior = PRIOR_COUNT * self.depths / self.depths.mean()
        reads = np.exp2(self.logs.values[rows])
        reads *= (self.depths + 2 * prior) / 1e6
        reads -= prior
        return np.abs(reads.round(6, out=reads), out=reads)

    @property
    def input_genes(self) -> Placement:
        return self.origin[0] if self.origin else _in_place(self.logs.genes, self.logs.dropped)

    @property
    def input_samples(self) -> Placement:
        return self.origin[1] if self.origin else _in_place(self.logs.samples, self.logs.dropped_samples)


def _in_place(ids: pd.Index, dropped: pd.DataFrame) -> Placement:
    return Placement(ids, np.arange(len(ids)), dropped)
