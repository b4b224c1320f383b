"""How groups of samples relate to the columns of the sample sheet."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ...model.design import Column
from ...runtime.seeds import random_stream
from ...stats.corrections import benjamini_hochberg
from .groupings import indicators, renumbered

_N_PERMUTATIONS = 1999
_SAMPLES_PER_CELL = 5  # from here on the chi-squared distribution serves
_FOLLOWS = 0.7
_LEVEL = 0.05


def associate(labels: np.ndarray, columns: Sequence[Column], seed: int) -> pd.DataFrame:
    """A row for each column but censored times, strongest first: `column`, `strength`, `p`, `fdr`, `finding`.

    The strength is Cramér's V for categories and the correlation ratio of ranks for numbers, less what
    chance gives. Unassigned samples and missing cells are left out.
    """
    columns = [column for column in columns if column.type != "censored_time"]
    names = [column.name for column in columns]
    strength, p = np.array([_test(labels, column, seed) for column in columns]).reshape(-1, 2).T
    fdr = benjamini_hochberg(p)
    findings = [_finding(*row) for row in zip(names, strength, fdr, strict=True)]
    table = pd.DataFrame({"column": names, "strength": strength, "p": p, "fdr": fdr, "finding": findings})
    return table.sort_values(["strength", "column"], ascending=[False, True], ignore_index=True)


def related_columns(table: pd.DataFrame, least: float = 0) -> list[str]:
    rows = table[["column", "strength", "fdr"]].to_numpy()
    return [name for name, strength, fdr in rows if strength >= least and _is_related(strength, fdr)]


def followed_columns(table: pd.DataFrame) -> list[str]:
    return related_columns(table, _FOLLOWS)


def _test(labels: np.ndarray, column: Column, seed: int) -> tuple[float, float]:
    known = (labels > 0) & ~np.isnan(column.values)
    groups = renumbered(labels[known])
    if not groups.any() or (scores := _scores(column, column.values[known])) is None:
        return np.nan, np.nan
    n_samples, sizes, n_dimensions = len(groups), np.bincount(groups), max(scores.shape[1] - 1, 1)

    def explained(groupings: np.ndarray) -> np.ndarray:
        """The share of each standardised score's variance that lies between groups, summed over scores."""
        sums = (np.square((groupings == group) @ scores).sum(axis=-1) for group in range(len(sizes)))
        return np.array(list(sums)).T @ (1 / sizes) / n_samples

    observed, freedom = float(explained(groups)), n_dimensions * (len(sizes) - 1)
    chance, most = freedom / (n_samples - 1), min(n_dimensions, len(sizes) - 1)
    strength = np.sqrt(np.clip((observed - chance) / (most - chance), 0, 1)) if most > chance else 0.0
    p = chdtrc(freedom, (n_samples - 1) * observed)
    rarest = 0.5 if scores.shape[1] == 1 else (scores > 0).mean(axis=0).min()
    if p > 0.2 or sizes.min() * rarest >= _SAMPLES_PER_CELL or n_samples * len(sizes) > _N_PERMUTATIONS:
        return strength, p
    shuffled = random_stream(seed, 5).permuted(np.tile(groups.astype(np.int16), (_N_PERMUTATIONS, 1)), axis=1)
    return strength, (1 + (explained(shuffled) >= observed - 1e-9).sum()) / (1 + _N_PERMUTATIONS)


def _scores(column: Column, values: np.ndarray) -> np.ndarray | None:
    """Standardised ranks or indicators. None for constants and for identifiers."""
    codes = renumbered(values)
    if not codes.any() or column.type == "identifier":
        return None
    if not column.levels:
        ranks = pd.Series(values).rank().to_numpy()
        return ((ranks - ranks.mean()) / ranks.std())[:, None]
    if codes.max() + 1 > 0.6 * len(codes):
        return None
    shares = np.bincount(codes) / len(codes)
    return (indicators(codes) - shares) / np.sqrt(shares)


def _is_related(strength: float, fdr: float) -> bool:
    # A few samples cannot make even a perfect match significant.
    return bool(fdr <= _LEVEL or strength > 0.999)


def _finding(name: str, strength: float, fdr: float) -> str:
    if np.isnan(strength):
        return f"{name} cannot be compared with the groups: its values are all alike, or nearly all differ."
    if not _is_related(strength, fdr):
        return f"No sign that the groups relate to {name}."
    return f"The sample groups {'follow' if strength >= _FOLLOWS else 'partly follow'} {name}."
