"""Bring samples of any cohort on to one scale."""

from typing import Literal

import numpy as np
from scipy.special import ndtri

from ..model.expression import Expression
from ..preprocessing.scales import LARGEST_LOG
from ..runtime.messages import note
from ..runtime.parallel import on_threads, spans

Scaling = Literal["ranks", "log", "none"]

# In a smaller panel, most genes may differ between the classes, and ranks would hide that.
FEWEST_GENES_TO_RANK = 200
_SAMPLES_PER_TASK = 16


def chosen_scaling(training: Expression, values: np.ndarray, scaling: Scaling | None) -> Scaling:
    """For the training cohort's `values` of the genes that are used, in rows."""
    if scaling is None:
        unlogged = training.scale != "log" and np.nanmax(values) > LARGEST_LOG
        scaling = "ranks" if len(values) >= FEWEST_GENES_TO_RANK else "log" if unlogged else "none"
    note(f"Using {describe_scaling(scaling)} of {len(values):,} genes.")
    return scaling


def describe_scaling(scaling: Scaling) -> str:
    return {"ranks": "each sample's ranks", "log": "log2(value + 1)", "none": "the given values"}[scaling]


def rescaled(values: np.ndarray, scaling: Scaling, usual: np.ndarray | None = None) -> np.ndarray:
    """Genes by samples become samples by genes. No sample's result depends on another's.

    Ranks become normal scores; or, where only some genes are left, the quantiles of `usual`, their scores.
    """
    values = np.ascontiguousarray(values.T)
    if scaling != "ranks":
        return np.log2(values.clip(min=0) + 1) if scaling == "log" else values

    def of_band(band: slice) -> np.ndarray:
        shares = np.array([_rank_shares(row) for row in values[band]])
        if usual is None:
            return ndtri(shares)
        return np.interp(shares, np.linspace(0, 1, len(usual)), usual)

    return np.vstack(on_threads(of_band, spans(len(values), _SAMPLES_PER_TASK)))


def _rank_shares(values: np.ndarray) -> np.ndarray:
    """Each rank over one more than the number of measured values. Ties share their middle rank."""
    measured = ~np.isnan(values)
    _, places, counts = np.unique(values[measured], return_inverse=True, return_counts=True)
    shares = np.full(len(values), np.nan)
    shares[measured] = ((counts.cumsum() - (counts - 1) / 2) / (len(places) + 1))[places]
    return shares
