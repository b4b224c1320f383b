"""From the roles of a sheet's columns to linear models, and the tests that answer the usual questions."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ...model.design import Column
from ...runtime.errors import GeneweftError, listed
from ...stats.design_matrix import coded, confounders, design_matrix, require_estimable
from ...stats.linear_model import is_estimable, known_rows, orthonormal, rank_of
from ...stats.smoothing import natural_spline
from .layout import Layout, is_ordered, level_codes

ANY_CHANGE = "any change"
_MOST_LEVELS_FOR_ALL_PAIRS = 4
_MOST_CONTRASTS = 60
_FEWEST_TIMES_FOR_SPLINES = 5

# Rows of contrasts by name: one row makes a t test, and several an F test.
Tests = dict[str, np.ndarray]
Contrast = tuple[Column, str, str]


class Model(NamedTuple):
    """Samples with one code in `pools` are averaged before the fit, which keeps at most `most_freedom`."""

    matrix: np.ndarray
    tests: Tests
    pools: np.ndarray | None = None
    most_freedom: float = np.inf
    has_trend: bool = True  # of the prior variance with the mean, unless there are weights


class Plan(NamedTuple):
    """What to fit and to test. A gene responds if the `leading` test calls it.

    `courses` turn the last model's coefficients into group means. Where blocks lie within conditions,
    `subjects` has each sample's block, the last model compares the blocks, and tests that neither model can
    make alone are `joined` from families of their tests.
    """

    models: tuple[Model, ...]
    leading: str
    subject: str
    description: str
    interactions: tuple[str, ...]
    layout: Layout | None = None
    courses: np.ndarray | None = None
    subjects: np.ndarray | None = None
    joined: tuple[tuple[str, list[list[str]]], ...] = ()


def plan_of(factors: Sequence[Column], others: Sequence[Column], contrast: Contrast | None = None) -> Plan:
    """A mean for each group of replicates, or a spline for each time course, beside the `others`."""
    nuisance = {column.name: coded(column) for column in others}
    n_samples = len(factors[0].values)
    layout = Layout.of(factors, known_rows(design_matrix(nuisance, n_samples).matrix))
    subject = listed([factor.name for factor in factors])
    n_groups, used = len(layout.groups), layout.of_samples >= 0
    smooth = n_groups == used.sum()
    basis = _splines(layout, subject) if smooth else np.eye(n_groups)
    means = np.where(used[:, None], basis[layout.of_samples], np.nan)

    def model(terms: dict[str, np.ndarray], tests: Tests) -> Model:
        matrix = np.column_stack([means, *terms.values()])
        padding = (0, 0), (0, matrix.shape[1] - basis.shape[1])
        return Model(matrix, {name: np.pad(rows, padding) for name, rows in tests.items()})

    tests = {name: rows @ basis for name, rows in _questions(layout, contrast, smooth).items()}
    if smooth:
        tests = {name: rows if len(rows) == 1 else orthonormal(rows.T)[0].T for name, rows in tests.items()}
    leading = next(iter(tests))
    each = "a mean for each level" if len(factors) == 1 else "a mean for each combination"
    description = f"{'a natural spline for each course' if smooth else each} of {subject}"
    description += f", and terms for {listed(nuisance)}" if nuisance else ""
    whole = model(nuisance, tests)
    courses = np.pad(basis, ((0, 0), (0, whole.matrix.shape[1] - basis.shape[1])))
    either = listed([factor.name for factor in factors], "or")
    interactions = tuple(f"{one.name}:{other.name}" for one, other in combinations(factors, 2))
    plan = Plan((_possible(whole),), leading, either, description, interactions, layout, courses)
    if _estimable(whole)[leading]:
        return plan

    hiding = confounders(design_matrix({subject: means, **nuisance}, n_samples), subject)
    blocks = [c for c in others if c.role == "block" and not c.covariate and c.name in hiding]
    rest = {name: term for name, term in nuisance.items() if name not in [block.name for block in blocks]}
    across = model(rest, tests)
    freedom = rank_of(whole.matrix) - rank_of(across.matrix)
    if not freedom or not _estimable(across)[leading]:
        terms = rest if freedom else nuisance
        for factor in factors:
            require_estimable(design_matrix({factor.name: coded(factor), **terms}, n_samples), factor.name)
        require_estimable(design_matrix({subject: means, **terms}, n_samples), subject)
    subjects = blocks[0].codes
    models = _within_and_across(whole, across, layout, subjects, freedom)
    description += f"; conditions that stay the same within each {blocks[0].name} were compared across them"
    joined = tuple(
        (name, [_implied_by(rows, [*one.tests], tests) for one in models])
        for name, rows in tests.items()
        if not any(name in one.tests for one in models)
    )
    courses = courses[:, : across.matrix.shape[1]]
    return plan._replace(
        models=models, description=description, courses=courses, subjects=subjects, joined=joined
    )


def plan_of_ratios(ratio: Column, covariates: Sequence[Column]) -> Plan:
    """Slides that repeat one comparison: is the mean log ratio 0?

    That mean is the effect, so a variance that followed it would hide the largest changes.
    """
    top, _, bottom = ratio.levels[0].partition(" / ")
    name, n_slides = f"{top} vs {bottom}", len(ratio.values)
    terms = [coded(column) for column in covariates]
    matrix = np.column_stack([ratio.values + 1, *(term - np.nanmean(term, axis=0) for term in terms)])
    mean = np.eye(1, matrix.shape[1])
    sides = replace(ratio, name="RNA", levels=(bottom, top), values=np.arange(2.0))
    layout = Layout((sides,), np.array([[0], [1]]), np.ones(n_slides, dtype=np.int64))
    description = f"one mean for the log ratio {ratio.levels[0]}"
    description += f", and terms for {listed([column.name for column in covariates])}" if terms else ""
    return Plan(
        (Model(matrix, {name: mean}, has_trend=False),),
        name,
        name,
        description,
        (),
        layout,
        np.vstack([0 * mean, mean]),
    )


def _implied_by(rows: np.ndarray, names: list[str], tests: Tests) -> list[str]:
    """The tests that have no effect to find if `rows` have none."""
    return [name for name in names if is_estimable(rows, tests[name]).all()]


def _within_and_across(
    whole: Model, across: Model, layout: Layout, subjects: np.ndarray, freedom: int
) -> tuple[Model, ...]:
    """Blocks that lie within conditions, as patients in diseases, are the replicates of those conditions."""
    used = layout.of_samples >= 0
    pools = np.unique(np.column_stack([subjects, layout.of_samples])[used], axis=0, return_inverse=True)[1]
    within = _possible(whole)

    def has_each_subject_once(rows: np.ndarray) -> bool:
        compared = np.abs(np.nan_to_num(across.matrix[used]) @ rows.T).max(axis=1) > 1e-9
        return len(set(subjects[used][compared])) == len(set(pools[compared]))

    between = {
        name: rows
        for name, rows in _possible(across).tests.items()
        if name not in within.tests and has_each_subject_once(rows)
    }
    across = Model(across.matrix, between, pools.ravel(), freedom)
    return (within, across) if within.tests else (across,)


def _questions(layout: Layout, contrast: Contrast | None, smooth: bool) -> Tests:
    """Tests of the group means, the leading one first."""
    means = np.eye(len(layout.groups))
    if contrast is not None:
        column, *levels = contrast
        factor = [factor.name for factor in layout.factors].index(column.name)
        top, bottom = level_codes(column, levels)
        pairs = _pairs(layout, factor, lambda codes: [(bottom, top)] * ({bottom, top} <= set(codes)))
        title = f"{layout.level(factor, top)} vs {layout.level(factor, bottom)}"
        if not pairs:
            raise GeneweftError(f"No two groups of samples differ only as {title}, so it cannot be tested.")
        return pairs if len(pairs) == 1 else {title: np.mean(list(pairs.values()), axis=0), **pairs}
    tests, pairs = {ANY_CHANGE: means[1:] - means[0]}, {}
    for factor, column in enumerate(layout.factors):
        few = len(column.levels) <= _MOST_LEVELS_FOR_ALL_PAIRS and not is_ordered(column)
        pairs |= _pairs(layout, factor, (lambda codes: combinations(codes, 2)) if few else _against_first)
        steps = [means[groups[1:]] - means[groups[0]] for groups in layout.series(factor) if len(groups) > 1]
        if len(layout.factors) > 1 and len(steps) > 1:
            tests[f"{ANY_CHANGE} with {column.name}"] = np.concatenate(steps)
    for first, second in combinations(range(len(layout.factors)), 2):
        if len(rows := _interaction(layout, first, second)):
            tests[f"{layout.factors[first].name}:{layout.factors[second].name}"] = rows
    # In an incomplete cross, as with one control for drugs and doses, all are compared with the first group.
    beside_first = layout.groups[(layout.groups != layout.groups[0]).sum(axis=1) < 2]
    for group, levels in enumerate(layout.groups):
        if not (beside_first == levels).any(axis=0).all():
            pairs[f"{layout.name(group)} vs {layout.name(0)}"] = means[[group]] - means[0]
    if len(means) == 2:
        return pairs
    return tests if smooth or len(pairs) > _MOST_CONTRASTS else tests | pairs


def _against_first(codes: list[int]) -> list[tuple[int, int]]:
    return [(codes[0], code) for code in codes[1:]]


def _pairs(layout: Layout, factor: int, choose: Callable[[list[int]], Iterable[tuple[int, int]]]) -> Tests:
    """Pairs of a factor's levels, chosen from those that each setting of the other factors has."""
    means, tests = np.eye(len(layout.groups)), {}
    for groups in layout.series(factor):
        at = dict(zip(layout.groups[groups, factor].tolist(), groups.tolist(), strict=True))
        for bottom, top in choose(list(at)):
            name = f"{layout.level(factor, top)} vs {layout.level(factor, bottom)}"
            tests[name + layout.where(groups[0], factor)] = means[[at[top]]] - means[[at[bottom]]]
    return tests


def _interaction(layout: Layout, first: int, second: int) -> np.ndarray:
    """Differences of differences, from the first levels that occur together."""
    at = {tuple(levels): group for group, levels in enumerate(layout.groups.tolist())}
    means, rows = np.eye(len(at)), []
    for levels, group in at.items():
        for corner in layout.groups[:group].tolist():
            differing = [i for i, level in enumerate(levels) if level != corner[i]]
            if differing != [first, second] or corner[second] > levels[second]:
                continue
            sides = [(*corner[:i], levels[i], *corner[i + 1 :]) for i in differing]
            if all(side in at for side in sides):
                rows.append(means[group] + means[at[tuple(corner)]] - sum(means[at[side]] for side in sides))
                break
    return np.array(rows)


def _splines(layout: Layout, subject: str) -> np.ndarray:
    """Groups by coefficients. The scatter about a smooth course stands in for replicates."""
    factor = layout.course
    series = [] if factor is None else layout.series(factor)
    if factor is None or max(map(len, series)) < _FEWEST_TIMES_FOR_SPLINES:
        raise GeneweftError(
            f"Each of the {len(layout.groups):,} groups of {subject} has one sample, so nothing shows the "
            f"noise. Tests need replicates, or a time course of {_FEWEST_TIMES_FOR_SPLINES} points or more. "
            "If a column names donors or pairs, give it as `block`."
        )
    parts = []
    for groups in series:
        curve = np.eye(len(groups))
        if len(groups) >= _FEWEST_TIMES_FOR_SPLINES:
            bends = natural_spline(layout.places(factor)[groups], min(max(len(groups) // 3, 2), 5))
            curve = np.column_stack([np.ones(len(groups)), bends])
        parts.append(np.eye(len(layout.groups))[:, groups] @ curve)
    return np.column_stack(parts)


def _estimable(model: Model) -> dict[str, bool]:
    can = is_estimable(model.matrix[known_rows(model.matrix)], np.concatenate(list(model.tests.values())))
    parts = np.split(can, np.cumsum([len(rows) for rows in model.tests.values()])[:-1])
    return {name: bool(part.all()) for name, part in zip(model.tests, parts, strict=True)}


def _possible(model: Model) -> Model:
    can = _estimable(model)
    return model._replace(tests={name: rows for name, rows in model.tests.items() if can[name]})
