from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from geneweft.stats.survival import cox, kaplan_meier, log_rank


def stored(name):
    return pd.read_csv(Path(__file__).parent / "reference" / f"survival_{name}.tsv", sep="\t")


PATIENTS = stored("patients")
TIMES, EVENTS, GROUPS = (PATIENTS[name].to_numpy() for name in ("time", "event", "group"))


def test_the_curve_is_that_of_survfit():
    assert_allclose(np.column_stack(kaplan_meier(TIMES, EVENTS)), stored("curve"))


def test_log_rank_and_medians_are_those_of_survdiff_and_survfit():
    test, expected = log_rank(TIMES, EVENTS, GROUPS), stored("groups")
    for name in ("observed", "expected", "statistic", "p"):
        assert_allclose(getattr(test, name), expected[name])
    medians = [kaplan_meier(TIMES[group == GROUPS], EVENTS[group == GROUPS]).median for group in (1, 2, 3)]
    assert_allclose(medians, expected["median"])


@pytest.mark.parametrize(("events", "median"), [([1, 1, 0, 1], 3), ([1, 1, 0, 0], 2), ([1, 0, 0, 0], np.nan)])
def test_the_median_of_a_curve_that_rests_at_one_half_or_above(events, median):
    assert_allclose(kaplan_meier(np.arange(1.0, 5), np.array(events)).median, median)


def test_those_who_leave_at_a_time_are_still_at_risk_then():
    curve = kaplan_meier(np.array([1.0, 2, 2, 5]), np.array([1, 0, 1, 0]))
    assert curve.at_risk_at(np.array([0, 2, 2.5, 5, 6])).tolist() == [4, 3, 1, 1, 0]


def test_cox_is_that_of_coxph():
    expected = stored("cox").set_index("covariate")
    assert_allclose(
        np.column_stack(cox(TIMES, EVENTS, PATIENTS[expected.index].T.to_numpy())), expected, 1e-6
    )


@pytest.mark.parametrize("seed", range(6))
def test_random_cohorts_agree_with_statsmodels(seed):
    from statsmodels.duration.hazard_regression import PHReg
    from statsmodels.duration.survfunc import survdiff

    random = np.random.default_rng(seed)
    covariates = random.standard_t(4, (3, 60)) * [[1], [100], [0.01]]
    times = np.ceil(10**seed * random.exponential(np.exp(-np.tanh(covariates[0]))))
    events, groups = 1.0 * (random.random(60) < 0.7), random.integers(4, size=60)
    test = log_rank(times, events, groups)
    assert_allclose([test.statistic, test.p], survdiff(times, events, groups))
    fits = [PHReg(times, row[:, None], events, ties="efron").fit() for row in covariates]
    expected = [(fit.params[0], fit.bse[0], fit.pvalues[0]) for fit in fits]
    assert_allclose(np.column_stack(cox(times, events, covariates)), expected, 1e-5)


def test_what_cannot_be_estimated_is_nan():
    times, events = np.arange(1.0, 9), np.ones(8)
    covariates = np.array([np.full(8, 0.1), times, np.r_[np.nan, np.ones(7)], times % 3])
    assert np.isnan(cox(times, events, covariates).p).tolist() == [True, True, True, False]
    assert np.isnan(cox(times, 0 * events, covariates).p).all()
    assert np.isnan(log_rank(times, 0 * events, times % 2).p)
    assert np.isnan(log_rank(times, events, np.zeros(8)).p)


def test_a_group_that_left_before_the_first_event_adds_no_freedom():
    times, events = np.arange(1.0, 9), np.r_[0, np.ones(7)]
    groups = np.array([0, 1, 1, 2, 1, 2, 2, 2])
    assert log_rank(times, events, groups)[:3] == pytest.approx(
        log_rank(times[1:], events[1:], groups[1:])[:3]
    )
