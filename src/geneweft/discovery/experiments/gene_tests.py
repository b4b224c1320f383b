"""Fit a plan's models to every gene, and make its tests."""

from typing import NamedTuple

import numpy as np
from scipy.special import fdtri

from ...model.study import Study
from ...runtime.blas import serial_blas
from ...runtime.errors import GeneweftError, counted
from ...runtime.parallel import on_threads
from ...stats.contrasts import f_test, t_tests
from ...stats.empirical_bayes import moderate
from ...stats.linear_model import fit_model, known_rows, rank_of
from ...stats.moments import group_moments
from ...stats.voom import voom
from .plans import Model, Plan

# A sample with this many times the others' variance would hide what they agree on.
_GROSS_VARIANCE = 5


class Outcome(NamedTuple):
    """One test of every gene. An F test has no fold change."""

    log2_fold_change: np.ndarray
    statistic: np.ndarray
    p: np.ndarray


@serial_blas()
def run_plan(
    study: Study, plan: Plan, offsets: np.ndarray | None = None
) -> tuple[dict[str, Outcome], np.ndarray]:
    """The outcome of each test, the leading one first, and each gene's mean.

    `offsets` are taken from each sample's values first.
    """
    first = plan.models[0]
    used = known_rows(first.matrix)
    columns = slice(None) if used.all() else used
    if rank_of(first.matrix) >= used.sum():
        raise GeneweftError(
            f"With {plan.description}, the {counted(used.sum(), 'sample')} leave nothing to show the noise. "
            "Tests need more replicates, or fewer terms."
        )
    if study.depths is None:
        values, weights = study.logs.values[:, columns], None
    else:
        values, weights = voom(
            lambda rows: study.reads(rows)[:, columns],
            len(study.logs.genes),
            study.depths[used],
            first.matrix[used],
        )
    if offsets is not None:
        values = values - offsets[used].astype(values.dtype)
    if ((trust := weights_in_tests(study, plan)[used]) < 1).any():
        weights = np.broadcast_to(trust, values.shape) if weights is None else weights * trust
    outcomes: dict[str, Outcome] = {}
    for model in plan.models:
        if model.tests:
            has_trend = model.has_trend and study.depths is None
            own, means = _test(
                values, weights, model._replace(matrix=model.matrix[used], has_trend=has_trend)
            )
            outcomes |= own
    nothing, joined = np.full(len(values), np.nan), {}
    for name, families in plan.joined:
        if p := [_simes([outcomes[test].p for test in family]) for family in families if family]:
            joined[name] = Outcome(nothing, nothing, _simes(p))
    outcomes = joined | outcomes
    return {plan.leading: outcomes[plan.leading]} | outcomes, means


def sample_weights(values: np.ndarray, matrix: np.ndarray, unusual: np.ndarray) -> np.ndarray:
    """An unusual sample counts less, by as much as it strays further than the others from their fit."""
    weights = np.ones(len(matrix))
    others = matrix.copy()
    others[unusual] = np.nan
    if len(unusual := unusual[known_rows(matrix[unusual])]):
        fit = fit_model(values, others, matrix[unusual])
        with np.errstate(divide="ignore", invalid="ignore"):
            misses = np.square(values[:, unusual] - fit.effects) / (
                fit.variances[:, None] * (1 + fit.unscaled)
            )
        for place, column in zip(unusual, misses.T, strict=True):
            if len(column := column[np.isfinite(column)]):
                weights[place] = 1 / max(np.median(column) / fdtri(1, fit.freedom.max(), 0.5), 1)
    return weights


def weights_in_tests(study: Study, plan: Plan) -> np.ndarray:
    """Only a gross outlier counts less, so that the tests of any other study are limma's."""
    weights = sample_weights(study.logs.values, plan.models[0].matrix, study.unusual)
    return np.where(weights < 1 / _GROSS_VARIANCE, weights, 1)


def _test(
    values: np.ndarray, weights: np.ndarray | None, model: Model
) -> tuple[dict[str, Outcome], np.ndarray]:
    matrix = model.matrix
    if model.pools is not None:
        matrix, values = (group_moments(part, model.pools).means for part in (matrix.T, values))
        matrix, weights = matrix.T, None if weights is None else group_moments(weights, model.pools).means
    contrasts, places = np.unique(np.concatenate(list(model.tests.values())), axis=0, return_inverse=True)
    fit = fit_model(values, matrix, contrasts, weights)
    trend = fit.means if model.has_trend else None
    noise = moderate(fit.variances, np.minimum(fit.freedom, model.most_freedom), trend)

    def test(which: np.ndarray) -> Outcome:
        if len(which) > 1:
            return Outcome(np.full(len(values), np.nan), *f_test(fit, noise, which))
        return Outcome(fit.effects[:, which[0]], *(part[:, 0] for part in t_tests(fit, noise, which)))

    ends = np.cumsum([len(rows) for rows in model.tests.values()])
    return dict(
        zip(model.tests, on_threads(test, np.split(places.ravel(), ends[:-1])), strict=True)
    ), fit.means


def _simes(p: list[np.ndarray]) -> np.ndarray:
    """One p-value for whether any of several tests holds an effect (Simes 1986)."""
    rising = np.sort(p, axis=0)
    return np.fmin.reduce(rising * (~np.isnan(rising)).sum(axis=0) / np.arange(1, len(p) + 1)[:, None])
