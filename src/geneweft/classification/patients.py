"""Which training samples come from one patient, and so must not vouch for each other."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from ..model.expression import Expression
from ..preprocessing.roles import read_design
from ..runtime.errors import GeneweftError, counted
from ..runtime.messages import muted
from .cohorts import FEWEST_GENES_TO_RANK

_GENES = 2000
_LARGEST_CLASS_COMPARED = 5000


def find_patients(
    training: Expression, taught: np.ndarray, classes: np.ndarray, values: np.ndarray, block: Sequence[str]
) -> tuple[np.ndarray, str]:
    """A code from 0 for each of the samples `taught`, and a sentence if some share one.

    They come from the design's block or, failing that, from `values` that are far more alike than others.
    """
    with muted():
        design = read_design(training, block=block, batch="none", kind="cohort").take(taught)
    blocks = design.with_role("block")
    patients = pd.factorize(blocks[0].codes if blocks else np.arange(len(taught)))[0]
    if (lonely := pd.Series(patients).groupby(classes).nunique() < 2).any():
        if block:
            raise GeneweftError(
                f"All samples of {counted(lonely.sum(), 'class', 'classes')} have one {blocks[0].name}, "
                'so none can be held out. Leave such a class out, or give `block` "none".'
            )
        # Where a class is a patient or a line, only its samples can be held out.
        patients = pd.factorize(np.where(lonely.to_numpy()[classes], -1 - np.arange(len(taught)), patients))[
            0
        ]
    if patients.max() + 1 < len(taught):
        return patients, f"The samples of one {blocks[0].name} stayed in one fold."
    if (
        block
        or values.shape[1] < FEWEST_GENES_TO_RANK
        or (patients := _twins(values, classes)).max() + 1 == len(taught)
    ):
        return patients, ""
    n_twins = int((np.bincount(patients)[patients] > 1).sum())
    return (
        patients,
        f"{n_twins:,} samples are so like another that they may be replicates; these stayed in one fold.",
    )


def _twins(values: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Link samples whose squared distance is under half the usual one in their class."""
    genes = np.argsort(-np.nan_to_num(values.var(axis=0)), kind="stable")[:_GENES]
    codes = np.arange(len(values))
    for members in pd.Series(codes).groupby(classes).indices.values():
        if len(members) > _LARGEST_CLASS_COMPARED:
            continue
        own = pd.DataFrame(values[np.ix_(members, genes)])
        centred = (own - own.mean()).fillna(0).to_numpy(np.float32)
        products = centred @ centred.T
        distances = np.diagonal(products) + np.diagonal(products)[:, None] - 2 * products
        n_groups, groups = connected_components(
            distances < np.median(distances[np.triu_indices(len(own), 1)]) / 2
        )
        # A class that falls into a few large parts has subclasses, not replicates.
        if n_groups > 2 and np.bincount(groups).max() <= len(members) / 2:
            codes[members] = members[np.unique(groups, return_index=True)[1]][groups]
    return pd.factorize(codes)[0]
