"""Draw each gene's variance towards that of genes like it (Smyth 2004; robustly, Phipson et al. 2016)."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import betaln, digamma, fdtr, fdtrc, fdtri, zeta

from .smoothing import lowess, natural_spline

# Stands for a prior of infinite freedom, which the F distribution's routines do not take.
_CERTAIN = 1e7
_WINSOR = np.array([0.05, 0.9])
_TREND_SPAN = 0.4


class Moderated(NamedTuple):
    """For each gene: the posterior variance and its degrees of freedom, then those of the prior."""

    variances: np.ndarray
    freedom: np.ndarray
    prior_variances: np.ndarray
    prior_freedom: np.ndarray


def moderate(
    variances: np.ndarray, freedom: np.ndarray, trend: np.ndarray | None = None, robust: bool = True
) -> Moderated:
    """Fit a scaled F distribution to the variances, and take it as their prior.

    With `trend`, usually the genes' means, the prior variance is a smooth function of it. With `robust`, wild
    variances neither weaken the prior nor are shrunk much. A gene without freedom gets the prior. Variances
    of 0 come from floors and ties, so they take no part in the fit.
    """
    freedom = np.broadcast_to(freedom, variances.shape).astype(np.float64)
    usable = (freedom > 0) & (variances > 0)
    prior, prior_freedom = np.full(len(variances), np.nan), np.zeros(len(variances))
    if usable.sum() < 3:
        return Moderated(np.where(usable, variances, np.nan), freedom, prior, prior_freedom)
    levels = None if trend is None or np.ptp(trend[usable]) == 0 else trend[usable]
    fit = _robust_prior if robust else _prior
    prior[usable], prior_freedom[usable] = fit(variances[usable], freedom[usable], levels)
    if not usable.all():
        prior_freedom[~usable] = prior_freedom.max()
        if trend is None or levels is None:
            prior[~usable] = prior[usable][0]
        else:
            order = np.argsort(levels)
            prior[~usable] = np.interp(trend[~usable], levels[order], prior[usable][order])
    total = freedom + prior_freedom
    posterior = (freedom * np.nan_to_num(variances) + prior_freedom * prior) / total
    return Moderated(posterior, np.minimum(total, freedom.sum()), prior, prior_freedom)


def _prior(variances: np.ndarray, freedom: np.ndarray, levels: np.ndarray | None) -> tuple[np.ndarray, float]:
    """Match the mean and variance of the log variances."""
    variances = np.maximum(variances, 1e-5 * np.median(variances))
    halves, which = np.unique(freedom / 2, return_inverse=True)
    logs = np.log(variances) - (digamma(halves) - np.log(halves))[which]
    curve = np.ones((len(logs), 1))
    if levels is not None:
        bends = min(1 + (len(logs) >= 6) + (len(logs) >= 30), len(np.unique(levels)) - 1)
        curve = np.column_stack([curve, natural_spline(levels, bends)])
    usual = curve @ np.linalg.lstsq(curve, logs)[0]
    excess = np.square(logs - usual).sum() / (len(logs) - curve.shape[1]) - zeta(2, halves)[which].mean()
    if excess <= zeta(2, _CERTAIN / 2):
        return (np.full(len(logs), variances.mean()) if levels is None else np.exp(usual)), _CERTAIN
    prior_freedom = _freedom_where(lambda guess: zeta(2, guess / 2), excess, 1e-3)
    return np.exp(usual + digamma(prior_freedom / 2) - np.log(prior_freedom / 2)), prior_freedom


def _robust_prior(
    variances: np.ndarray, freedom: np.ndarray, levels: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray | float]:
    """Match Winsorised moments instead, and give outliers a weaker prior."""
    plain, plain_freedom = _prior(variances, freedom, levels)
    most = freedom.max()
    logs = np.log(plain * _with_freedom(variances / plain, freedom, most, plain_freedom))
    if levels is None:
        cut = len(logs) // 10
        usual = np.full(len(logs), np.sort(logs)[cut : len(logs) - cut].mean())
    else:
        usual = np.interp(levels, *lowess(levels, logs, _TREND_SPAN))
    clipped = np.clip(logs - usual, *np.quantile(logs - usual, _WINSOR))
    spread = clipped.var(ddof=1)
    if spread <= _winsorised_moments(most, _CERTAIN)[1]:
        prior_freedom = _CERTAIN
    elif plain_freedom == _CERTAIN:
        return plain, plain_freedom
    else:
        prior_freedom = _freedom_where(
            lambda guess: _winsorised_moments(most, guess)[1], spread, plain_freedom
        )
    usual += clipped.mean() - _winsorised_moments(most, prior_freedom)[0]
    return np.exp(usual), _weakened_for_outliers(np.exp(logs - usual), most, prior_freedom)


def _with_freedom(ratios: np.ndarray, freedom: np.ndarray, wanted: float, prior_freedom: float) -> np.ndarray:
    """The F statistics that would be as extreme with `wanted` degrees of freedom."""
    high, low = (freedom < wanted) & (ratios > 1), (freedom < wanted) & (ratios <= 1)
    equal = ratios.copy()
    upper_tails = np.maximum(fdtrc(freedom[high], prior_freedom, ratios[high]), 1e-100)
    equal[high] = 1 / fdtri(prior_freedom, wanted, upper_tails)
    equal[low] = fdtri(wanted, prior_freedom, fdtr(freedom[low], prior_freedom, ratios[low]))
    return equal


def _weakened_for_outliers(ratios: np.ndarray, freedom: float, prior_freedom: float) -> np.ndarray:
    """Each gene's prior freedom: a mixture, by the chance that its variance is no outlier."""
    falling = np.argsort(-ratios)
    tails = fdtrc(freedom, prior_freedom, ratios[falling])
    ordinary = np.minimum(tails * len(ratios) / (np.arange(len(ratios)) + 0.5), 1)
    if prior_freedom == _CERTAIN:
        mixed = np.where(ordinary < 1, ordinary * len(ratios) * freedom, _CERTAIN)
    else:
        # Outliers get the freedom under which the largest variance would be a median one.
        weakest = prior_freedom
        for _ in range(2):
            tail = fdtrc(freedom, weakest, ratios[falling[0]])
            weakest = weakest * np.log(0.5) / np.log(tail) if 0 < tail < 1 else 0
        mixed = ordinary * prior_freedom + (1 - ordinary) * weakest
        running = np.cumsum(mixed) / np.arange(1, len(mixed) + 1)
        mixed[: running.argmin() + 1] = running.min()
    weakened = np.empty(len(ratios))
    weakened[falling] = np.maximum.accumulate(mixed)
    return weakened


def _winsorised_moments(above: float, below: float) -> tuple[float, float]:
    """The mean and variance of the Winsorised log of an F variable."""
    low, high = np.log(fdtri(above, below, _WINSOR))
    nodes, shares = _quadrature()
    logs = low + (high - low) * (nodes + 1) / 2
    odds = logs + np.log(above / below)
    density = np.exp(
        above / 2 * odds - (above + below) / 2 * np.logaddexp(0, odds) - betaln(above / 2, below / 2)
    )
    logs = np.append(logs, (low, high))
    masses = np.append(density * shares * (high - low) / 2, (_WINSOR[0], 1 - _WINSOR[1]))
    mean = masses @ logs
    return mean, masses @ np.square(logs - mean)


@cache
def _quadrature() -> tuple[np.ndarray, np.ndarray]:
    return np.polynomial.legendre.leggauss(32)


def _freedom_where(spread_at: Callable[[float], float], spread: float, least: float) -> float:
    """The degrees of freedom at which a falling function reaches `spread`, by bisection of their log."""
    low, high = least, _CERTAIN
    while high > low * (1 + 1e-8):
        middle = (low * high) ** 0.5
        low, high = (middle, high) if spread_at(middle) > spread else (low, middle)
    return low
