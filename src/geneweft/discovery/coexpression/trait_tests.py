"""Test profiles over the samples against each column of the sheet."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtrc, ndtri

from ...distance.centroids import cluster_means
from ...model.design import Column, Design
from ...stats.design_matrix import coded, is_factor
from ...stats.linear_model import fit_model
from ...stats.survival import cox

_FEWEST_SUBJECTS = 4


class _Test(NamedTuple):
    strength: np.ndarray
    p: np.ndarray
    n: int
    test: str


def columns_to_test(design: Design) -> tuple[Column, ...]:
    """The batches are covariates, and patients are the units."""
    return tuple(
        column
        for column in design.columns
        if column.type != "identifier"
        and column.codes.max() > 0
        and (column.role in ("trait", "condition", "time") or column.covariate)
    )


def trait_table(profiles: np.ndarray, design: Design) -> pd.DataFrame:
    """For each `row` and `column`: the `strength`, `p`, `n` independent units, the `test` and the `finding`.

    p is the larger of those for the values and for their normal scores, as a few wild samples would
    otherwise give small p-values far too often.
    """
    both, n_rows = np.vstack([profiles, _normal_scores(profiles)]), len(profiles)
    batches = np.column_stack([np.ones(len(design.samples)), *map(coded, design.with_role("batch"))])
    subjects, tables = design.subjects, []
    for column in columns_to_test(design):
        if column.events is not None:
            found = _by_cox(both, column, subjects)
        else:
            found = _by_least_squares(both, column, subjects, np.nan_to_num(batches))
        strength, p = found.strength[:n_rows], np.maximum(found.p[:n_rows], found.p[n_rows:])
        table = {"row": np.arange(n_rows), "column": column.name, "strength": strength, "p": p, "n": found.n}
        tables.append(
            pd.DataFrame(table | {"test": found.test, "finding": _in_words(profiles, column, strength)})
        )
    if not tables:
        return pd.DataFrame(columns=["row", "column", "strength", "p", "n", "test", "finding"])
    return pd.concat(tables, ignore_index=True).dropna(subset="p")


def _normal_scores(profiles: np.ndarray) -> np.ndarray:
    ranks = pd.DataFrame(profiles.round(9)).rank(axis=1)
    return ndtri((ranks.to_numpy() - 0.5) / ranks.count(axis=1).to_numpy()[:, None])


def _by_least_squares(values: np.ndarray, column: Column, subjects: np.ndarray, batches: np.ndarray) -> _Test:
    known = ~np.isnan(column.values)
    trait, subjects = coded(column)[known], pd.factorize(subjects[known])[0]
    n_subjects, lost, how = int(subjects.max()) + 1, 0, ""
    parts = [values[:, known].T, batches[known], trait]
    if n_subjects < len(subjects):
        means = [cluster_means(part, subjects) for part in parts]
        # A trait is tested where most of it varies: between the subjects, or within them.
        if (trait - means[2][subjects]).var(axis=0).sum() > trait.var(axis=0).sum() / 2:
            parts = [part - mean[subjects] for part, mean in zip(parts, means, strict=True)]
            parts[1][:, 0], lost, how = 1, n_subjects - 1, ", within subjects"
        else:
            parts, how = means, ", on subjects' means"
    rows, others, trait = parts[0].T, parts[1].round(12), parts[2].round(12)
    without, full = fit_model(rows, others), fit_model(rows, np.hstack([others, trait]))
    n_added, freedom = without.freedom - full.freedom, full.freedom - lost
    with np.errstate(invalid="ignore", divide="ignore"):
        left = (full.variances * full.freedom / (without.variances * without.freedom)).clip(0, 1)
        p = fdtrc(n_added, freedom, (1 - left) / left * freedom / n_added)
    p[(n_added < 1) | (freedom < 1) | (n_subjects < _FEWEST_SUBJECTS and not lost)] = np.nan
    sign = np.sign(full.effects[:, -1]) if trait.shape[1] == 1 else 1
    name = "correlation" if not is_factor(column) else "t test" if trait.shape[1] == 1 else "F test"
    return _Test(sign * np.sqrt(1 - left), p, n_subjects, name + how)


def _by_cox(values: np.ndarray, column: Column, subjects: np.ndarray) -> _Test:
    """The strength is the correlation that Wald's z would stand for among as many subjects as events."""
    assert column.events is not None
    times, events = cluster_means(np.column_stack([column.values, column.events]), subjects).T
    events = np.ceil(events)
    fit = cox(times, events, np.nan_to_num(cluster_means(values.T, subjects).T))
    z, known = fit.coefficient / fit.error, ~np.isnan(times + events)
    return _Test(z / np.sqrt(z**2 + events[known].sum()), fit.p, int(known.sum()), "Cox regression")


def _in_words(profiles: np.ndarray, column: Column, strength: np.ndarray) -> np.ndarray:
    name = column.name
    if column.events is not None:
        return np.where(strength > 0, f"goes with a higher risk ({name})", f"goes with a lower risk ({name})")
    if not is_factor(column):
        return np.where(strength > 0, f"rises with {name}", f"falls with {name}")
    known = column.codes >= 0
    means = np.nan_to_num(cluster_means(profiles[:, known].T, column.codes[known]))
    if len(means) == 2:
        level = f"where {name} is {column.levels[1]}"
        return np.where(strength > 0, f"is higher {level}", f"is lower {level}")
    # The level that stands out most surely, which is not always that of the most extreme mean.
    apart = (means * np.sqrt(np.bincount(column.codes[known]))[:, None]).T
    levels = np.abs(apart).argmax(axis=1)
    ways = np.where(apart[np.arange(len(levels)), levels] > 0, "high", "low")
    return np.array(
        [f"is {way} where {name} is {column.levels[at]}" for way, at in zip(ways, levels, strict=True)]
    )
