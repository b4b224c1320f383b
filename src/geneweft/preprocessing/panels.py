"""Depths for counts whose own totals cannot give them: a short panel may rise or fall as a whole."""

import numpy as np
import pandas as pd

from ..model.expression import Expression
from ..model.sample_groups import sample_column
from ..runtime.errors import GeneweftError, some_of, warn
from ..stats.moments import group_moments

LONGEST_PANEL = 200
_ASK = "Name the sample sheet's column of library sizes, or of housekeeping totals, with `depths`"


def depths_from_sheet(table: Expression, column: str) -> np.ndarray:
    depths = pd.to_numeric(sample_column(table, column), errors="coerce").to_numpy(float, na_value=np.nan)
    if (unusable := ~(np.isfinite(depths) & (depths > 0))).any():
        raise GeneweftError(
            f"A depth must be a number above 0. In {column}, see {some_of(table.samples[unusable])}."
        )
    return depths


def panel_moves_whole(depths: np.ndarray, groups: np.ndarray | None, n_genes: int) -> bool:
    """Whether a panel's level follows the conditions, and so may be the finding. It asks for true depths."""
    levels = np.log2(depths)
    if np.ptp(levels) < 1:
        return False
    if groups is not None and follow_groups(levels, groups):
        warn(
            f"The {n_genes} genes rise and fall together with the conditions. So short a panel cannot tell "
            f"that from depth, so the change stays and the samples are not normalised. {_ASK}."
        )
        return True
    warn(
        f"The samples' depths come from only {n_genes} genes, so a change that most of these share is lost. "
        f"{_ASK}; or keep such a change with `normalise`='none'."
    )
    return False


def by_steady_genes(counts: np.ndarray, depths: np.ndarray, groups: np.ndarray) -> np.ndarray | None:
    """Depths under which the most alike half of the genes are flat, or None if they are so already.

    A panel is chosen to respond, so more of it may move one way than TMM trims.
    """
    placed = groups >= 0
    means = group_moments(np.log2((counts + 0.5) / depths), groups).means
    if not np.isfinite(means).all():
        return None
    means -= means.mean(axis=1, keepdims=True)
    shifts = np.median(means, axis=0)
    for _ in range(10):
        distances = np.square(means - shifts).sum(axis=1)
        shifts = means[distances <= np.median(distances)].mean(axis=0)
    # Noise alone moves the alike half by a fraction of its own spread.
    if np.abs(shifts).max() < max(0.05, np.sqrt(np.median(distances)) / 2):
        return None
    return np.where(placed, depths * 2 ** shifts[groups], depths)


def follow_groups(levels: np.ndarray, groups: np.ndarray) -> bool:
    from scipy.special import fdtr

    moments = group_moments(levels[None], groups)
    between, within = groups.max(), moments.freedom[0]
    if not (between and within) or np.nanmax(moments.means) - np.nanmin(moments.means) < 0.5:
        return False
    inverse_f = moments.pooled_variances[0] / (moments.between_squares[0] / between)
    return bool(fdtr(within, between, inverse_f) < 0.01)
