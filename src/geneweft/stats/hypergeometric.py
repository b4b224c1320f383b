"""The upper tail of the hypergeometric distribution: the one-sided Fisher test of an overlap."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..runtime.compilation import kernel

SMALLEST_P = float(np.finfo(np.float64).tiny)
_NEGLIGIBLE = 1e-17


def upper_tail(overlap: ArrayLike, population: ArrayLike, marked: ArrayLike, drawn: ArrayLike) -> np.ndarray:
    """The chance of `overlap` or more marked items among those drawn. Arguments broadcast. Never 0."""
    return np.maximum(np.exp(log_upper_tail(overlap, population, marked, drawn)), SMALLEST_P)


def log_upper_tail(
    overlap: ArrayLike, population: ArrayLike, marked: ArrayLike, drawn: ArrayLike
) -> np.ndarray:
    """The natural log of `upper_tail`, which also orders chances too small for a float."""
    arguments = np.array(np.broadcast_arrays(overlap, population, marked, drawn), dtype=np.int64, order="C")
    tails = np.empty(arguments.shape[1:])
    _fill_tails(arguments.reshape(4, -1), tails.reshape(-1))
    return tails


@kernel
def _fill_tails(arguments: np.ndarray, tails: np.ndarray) -> None:
    for i in range(len(tails)):
        tails[i] = log_tail(arguments[0, i], arguments[1, i], arguments[2, i], arguments[3, i])


@kernel
def log_tail(overlap: Any, population: int, marked: int, drawn: int) -> float:
    """One value of `log_upper_tail`, for use in kernels."""
    if overlap <= 0 or overlap <= marked + drawn - population:
        return 0.0
    if overlap > marked or overlap > drawn:
        return -np.inf
    # Sum away from the mean, where the terms fall. The lower tail is the upper one of the unmarked.
    below_mean = overlap * population <= marked * drawn
    if below_mean:
        overlap, marked = drawn - overlap + 1, population - marked
    unmarked = population - marked
    total = term = 1.0
    count = overlap
    while term > _NEGLIGIBLE * total:
        term *= (marked - count) * (drawn - count) / ((count + 1.0) * (unmarked - drawn + count + 1.0))
        total += term
        count += 1
    tail = math.log(total) + log_chance(overlap, population, marked, drawn)
    return math.log1p(-math.exp(tail)) if below_mean else tail if tail < 0.0 else 0.0


@kernel
def log_chance(overlap: Any, population: int, marked: Any, drawn: int) -> float:
    """The log of the chance of exactly this overlap."""
    unmarked = _log_choose(population - marked, drawn - overlap)
    return _log_choose(marked, overlap) + unmarked - _log_choose(population, drawn)


@kernel
def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1.0) - math.lgamma(k + 1.0) - math.lgamma(n - k + 1.0)
