"""How groups of samples relate to the columns of the sample sheet."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ...model.cells import as_numbers
from ...runtime.errors import warn
from ...runtime.seeds import random_stream
from ...stats.corrections import benjamini_hochberg
from ..design import is_technical

_N_PERMUTATIONS = 1999
_SAMPLES_PER_CELL = 5  # from here on the chi-squared distribution serves
_MOST_NUMBERS_AS_LEVELS = 5
_FOLLOWS = 0.7
_LEVEL = 0.05


def associate(labels: np.ndarray, sheet: pd.DataFrame, seed: int) -> pd.DataFrame:
    """A row for each column, strongest first: `column`, `strength`, `p`, `fdr` and `finding`.

    The strength is Cramér's V for categories and the correlation ratio of ranks for numbers, less what
    chance gives. Unassigned samples and empty cells are left out.
    """
    names = [str(name) for name in sheet.columns]
    tests = [_test(labels, column, _as_levels(name), seed) for name, column in sheet.items()]
    strength, p = np.array(tests, dtype=np.float64).reshape(-1, 2).T
    fdr = np.full(len(p), np.nan)
    fdr[~np.isnan(p)] = benjamini_hochberg(p[~np.isnan(p)])
    findings = [_finding(*row) for row in zip(names, strength, fdr, strict=True)]
    table = pd.DataFrame({"column": names, "strength": strength, "p": p, "fdr": fdr, "finding": findings})
    return table.sort_values(["strength", "column"], ascending=[False, True], ignore_index=True)


def followed_columns(table: pd.DataFrame) -> list[str]:
    rows = table[["column", "strength", "fdr"]].to_numpy()
    return [name for name, strength, fdr in rows if strength >= _FOLLOWS and _is_related(strength, fdr)]


def warn_of_batches(table: pd.DataFrame) -> None:
    for name, strength, fdr, finding in table[["column", "strength", "fdr", "finding"]].to_numpy():
        if is_technical(name) and _is_related(strength, fdr):
            warn(finding)


def _as_levels(name: object) -> bool:
    """Batch 7 is not more than batch 6."""
    return is_technical(name) and not any(word in str(name).lower() for word in ("rin", "depth"))


def _test(labels: np.ndarray, column: pd.Series, as_levels: bool, seed: int) -> tuple[float, float]:
    cells = column.astype(object).map(lambda cell: "" if pd.isna(cell) else str(cell).strip())
    known = (labels > 0) & ~cells.str.lower().isin(["", "na", "nan", "n/a"]).to_numpy()
    cells, groups = cells[known], np.unique(labels[known], return_inverse=True)[1]
    if (scored := _scores(cells, as_levels)) is None or not groups.any():
        return np.nan, np.nan
    scores, n_dimensions = scored
    n_samples, sizes = len(groups), np.bincount(groups)

    def explained(groupings: np.ndarray) -> np.ndarray:
        """The share of each standardised score's variance that lies between groups, summed over scores."""
        sums = (np.square((groupings == group) @ scores).sum(axis=-1) for group in range(len(sizes)))
        return np.array(list(sums)).T @ (1 / sizes) / n_samples

    observed, freedom = float(explained(groups)), n_dimensions * (len(sizes) - 1)
    chance, most = freedom / (n_samples - 1), min(n_dimensions, len(sizes) - 1)
    strength = np.sqrt(np.clip((observed - chance) / (most - chance), 0, 1)) if most > chance else 0.0
    rarest = 0.5 if scores.shape[1] == 1 else cells.value_counts().min() / n_samples
    if sizes.min() * rarest >= _SAMPLES_PER_CELL or n_samples > _N_PERMUTATIONS:
        return strength, chdtrc(freedom, (n_samples - 1) * observed)
    shuffled = random_stream(seed, 5).permuted(np.tile(groups, (_N_PERMUTATIONS, 1)), axis=1)
    return strength, (1 + (explained(shuffled) >= observed - 1e-9).sum()) / (1 + _N_PERMUTATIONS)


def _scores(cells: pd.Series, as_levels: bool) -> tuple[np.ndarray, int] | None:
    """Standardised ranks or indicators, and their dimension. None for constants and for identifiers."""
    codes, levels = pd.factorize(cells, sort=True)
    numbers = as_numbers(cells.str.replace(",", "."))
    if len(levels) > _MOST_NUMBERS_AS_LEVELS and not as_levels and not np.isnan(numbers).any():
        ranks = pd.Series(numbers).rank().to_numpy()
        return (((ranks - ranks.mean()) / ranks.std())[:, None], 1) if ranks.std() else None
    if not 1 < len(levels) <= 0.6 * len(cells):
        return None
    shares = np.bincount(codes) / len(codes)
    return ((codes[:, None] == np.arange(len(levels))) - shares) / np.sqrt(shares), len(levels) - 1


def _is_related(strength: float, fdr: float) -> bool:
    # A few samples cannot make even a perfect match significant.
    return bool(fdr <= _LEVEL or strength > 0.999)


def _finding(name: str, strength: float, fdr: float) -> str:
    if np.isnan(strength):
        return f"{name} cannot be compared with the groups: its values are all alike, or nearly all differ."
    if not _is_related(strength, fdr):
        return f"No sign that the groups relate to {name}."
    relation = f"The sample groups {'follow' if strength >= _FOLLOWS else 'partly follow'} {name}"
    return (
        f"{relation}: this looks like a batch effect, not biology." if is_technical(name) else f"{relation}."
    )
