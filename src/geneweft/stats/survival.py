"""Censored times: Kaplan-Meier curves, the log-rank test and Cox regression, as in R's survival.

`events` is 1 where the event happened at that time, and 0 where the follow-up ended without it. Subjects
whose time or event is NaN are left out.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

_MOST_STEPS = 30
_TOLERANCE = 1e-9  # of a coefficient, for a covariate in standard deviations
_LARGEST_EXPONENT = 300


class Curve(NamedTuple):
    """One entry for each distinct time. `survival` holds from that time on."""

    times: np.ndarray
    at_risk: np.ndarray
    events: np.ndarray
    censored: np.ndarray
    survival: np.ndarray

    @property
    def median(self) -> float:
        """Where the curve crosses one half, midway if it rests there; NaN if it never gets so low."""
        reached, passed = (self.times[self.survival < 0.5 + margin] for margin in (1e-9, -1e-9))
        if not len(reached):
            return np.nan
        return float((reached[0] + passed[0]) / 2 if len(passed) else reached[0])

    def at_risk_at(self, times: np.ndarray) -> np.ndarray:
        return np.append(self.at_risk, 0)[np.searchsorted(self.times, times)]


class LogRank(NamedTuple):
    """`observed` and `expected` count the events of each group, in the sorted order of the groups."""

    statistic: float
    freedom: int
    p: float
    observed: np.ndarray
    expected: np.ndarray


class Cox(NamedTuple):
    """For each covariate: the log hazard ratio of one unit, its standard error, and Wald's p."""

    coefficient: np.ndarray
    error: np.ndarray
    p: np.ndarray


def kaplan_meier(times: np.ndarray, events: np.ndarray) -> Curve:
    """The product-limit estimate (Kaplan and Meier 1958)."""
    known = _known(times, events)
    distinct, places, leaving = np.unique(times[known], return_inverse=True, return_counts=True)
    happened = np.bincount(places, events[known], len(distinct)).astype(np.int64)
    at_risk = leaving[::-1].cumsum()[::-1]
    return Curve(distinct, at_risk, happened, leaving - happened, np.cumprod(1 - happened / at_risk))


def log_rank(times: np.ndarray, events: np.ndarray, groups: np.ndarray) -> LogRank:
    """Test whether groups share one hazard (Mantel 1966). p is NaN if no two are at risk at an event."""
    known = _known(times, events)
    distinct, places = np.unique(times[known], return_inverse=True)
    names, codes = np.unique(groups, return_inverse=True)
    leaving, happened = np.zeros((2, len(distinct), len(names)))
    np.add.at(leaving, (places, codes[known]), 1)
    np.add.at(happened, (places, codes[known]), events[known])
    at_risk = leaving[::-1].cumsum(axis=0)[::-1]
    n_at_risk, n_events = at_risk.sum(axis=1), happened.sum(axis=1)
    shares = at_risk / n_at_risk[:, None]
    weights = n_events * (n_at_risk - n_events) / np.maximum(n_at_risk - 1, 1)
    observed, expected = happened.sum(axis=0), n_events @ shares
    covariance = np.diag(weights @ shares) - (shares.T * weights) @ shares
    free = np.flatnonzero(weights @ shares > 0)[1:]
    if not len(free):
        return LogRank(np.nan, 0, np.nan, observed, expected)
    excess = (observed - expected)[free]
    statistic = float(excess @ np.linalg.solve(covariance[np.ix_(free, free)], excess))
    return LogRank(statistic, len(free), float(chdtrc(len(free), statistic)), observed, expected)


def cox(times: np.ndarray, events: np.ndarray, covariates: np.ndarray) -> Cox:
    """Fit a proportional hazards model to each row of `covariates` alone (Cox 1972; ties by Efron 1977).

    A row gets NaN if it has a missing value, or no finite estimate: it is constant, or orders the events
    perfectly. Time and memory are linear in the size of `covariates`.
    """
    known = np.flatnonzero(_known(times, events))
    order = known[np.argsort(-times[known], kind="stable")]
    coefficient, error = np.full((2, len(covariates)), np.nan)
    if (happened := events[order] > 0).any():
        values = covariates[:, order].astype(np.float64)
        rows = np.flatnonzero(np.ptp(values, axis=1) > 0)
        values, spreads = values[rows], values[rows].std(axis=1)
        scores = (values - values.mean(axis=1, keepdims=True)) / spreads[:, None]
        coefficient[rows], error[rows] = _maximise(scores, _risk_sets(times[order], happened)) / spreads
    return Cox(coefficient, error, chdtrc(1, np.square(coefficient / error)))


def _known(times: np.ndarray, events: np.ndarray) -> np.ndarray:
    return ~(np.isnan(times) | np.isnan(events))


class _RiskSets(NamedTuple):
    """An entry for each event, among subjects in falling order of time."""

    subjects: np.ndarray
    last_at_risk: np.ndarray
    tie: np.ndarray  # numbers the distinct times of events
    tie_starts: np.ndarray
    share_gone: np.ndarray  # of the tied events, by Efron's rule

    def sums(self, values: np.ndarray) -> np.ndarray:
        tied = np.add.reduceat(values[:, self.subjects], self.tie_starts, axis=1)
        return values.cumsum(axis=1)[:, self.last_at_risk] - self.share_gone * tied[:, self.tie]


def _risk_sets(falling: np.ndarray, happened: np.ndarray) -> _RiskSets:
    subjects = np.flatnonzero(happened)
    last = np.searchsorted(-falling, -falling[subjects], side="right") - 1
    _, starts, tie, sizes = np.unique(last, return_index=True, return_inverse=True, return_counts=True)
    return _RiskSets(subjects, last, tie, starts, (np.arange(len(tie)) - starts[tie]) / sizes[tie])


def _maximise(scores: np.ndarray, sets: _RiskSets) -> np.ndarray:
    """Coefficients and their errors, by Newton's method. A step that lowers the likelihood is halved."""
    fitted = np.full((2, len(scores)), np.nan)
    best, step = np.zeros((2, len(scores)))
    highest = np.full(len(scores), -np.inf)
    rows = np.arange(len(scores))
    for _ in range(_MOST_STEPS):
        tried = best[rows] + step[rows]
        likelihood, slope, information = _partial_likelihood(scores[rows], tried, sets)
        better = (likelihood >= highest[rows] - _TOLERANCE) & (information > _TOLERANCE)
        best[rows[better]], highest[rows[better]] = tried[better], likelihood[better]
        step[rows] = np.divide(slope, information, out=step[rows] / 2, where=better)
        done = better & (np.abs(step[rows]) < _TOLERANCE)
        fitted[:, rows[done]] = tried[done], information[done] ** -0.5
        if not len(rows := rows[~done]):
            break
    return fitted


def _partial_likelihood(scores: np.ndarray, slopes: np.ndarray, sets: _RiskSets) -> np.ndarray:
    """Its logarithm, the first derivative of that, and minus the second."""
    linear = (scores * slopes[:, None]).clip(-_LARGEST_EXPONENT, _LARGEST_EXPONENT)
    risks = np.exp(linear)
    total = sets.sums(risks)
    mean, square = sets.sums(risks * scores) / total, sets.sums(risks * scores**2) / total
    terms = linear[:, sets.subjects] - np.log(total), scores[:, sets.subjects] - mean, square - mean**2
    return np.sum(terms, axis=2)
