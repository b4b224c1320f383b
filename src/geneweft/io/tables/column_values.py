"""What its values say about a column of numbers."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from .headers import name_shape

FEWEST_ROWS = 20
ENOUGH_ROWS = 100
_EDGE_COLUMNS = 12
# Rank correlations with the samples.
_LIKE_A_SAMPLE, _RELATED, _UNRELATED = 0.8, 0.65, 0.4
_DEPTH_RANGE = 1.5
# Of squared distances. The mean of n replicates has (n - 1) / 2n, which is under a half.
_NEARER_THAN_A_REPLICATE = 0.7


def seen_rows(values: np.ndarray, about: int = 1000) -> np.ndarray:
    return values[:: max(1, len(values) // about)]


def is_whole(values: np.ndarray) -> bool:
    present = values[np.isfinite(values)]
    return bool((present == np.rint(present)).all())


def counts_rows(column: np.ndarray) -> bool:
    return bool(np.isfinite(column).all() and is_whole(column) and (column[1:] == column[:-1] + 1).all())


def follows(column: np.ndarray, others: np.ndarray) -> bool:
    """Whether a column ranks the genes as the others do, as any sample of counts or intensities does."""
    if len(column) < FEWEST_ROWS or not others.size:
        return False
    ranks = _unit_ranks(np.column_stack([column, others]))
    return agreement_of(ranks[:, 0], ranks[:, 1:]) > _LIKE_A_SAMPLE


def further_samples(
    values: np.ndarray, means: list[int], spreads: list[int], samples: list[int]
) -> list[int]:
    """Those columns named for `means` or `spreads` that differ from the samples as those do from each other.

    A mean lies amid the samples, or nearer to its own than they to each other. A spread is on another level.
    """
    if not (doubtful := [*means, *spreads]) or len(samples) < 2:
        return []
    seen = seen_rows(values)[:, [*samples, *doubtful]]
    n_samples, ranks = len(samples), _unit_ranks(seen)
    known = seen[:, :n_samples]
    apart, upper = 1 - ranks.T @ ranks, ranks[ranks.mean(axis=1) >= 0]
    np.fill_diagonal(apart, np.inf)
    levels = pd.DataFrame(np.where(np.isinf(seen), np.nan, seen)).quantile(0.9).to_numpy()
    low, high = np.nanmin(levels[:n_samples]), np.nanmax(levels[:n_samples])

    def is_sample(at: int) -> bool:
        nearest = apart[at, :n_samples].argmin()
        is_near = apart[at, nearest] < _NEARER_THAN_A_REPLICATE * apart[nearest, :n_samples].min()
        own, others = upper[:, [at]], upper[:, :n_samples]
        is_amid = np.mean((own > others).all(axis=1) | (own < others).all(axis=1)) < 0.5 / (n_samples + 1)
        return bool(
            follows(seen[:, at], known)
            and is_whole(seen[:, at]) == is_whole(known)
            and low / _DEPTH_RANGE <= levels[at] <= high * _DEPTH_RANGE
            and not ((is_near or is_amid) and at < n_samples + len(means))
        )

    return [column for at, column in enumerate(doubtful, n_samples) if is_sample(at)]


def ranks_alike(column: np.ndarray, others: np.ndarray) -> bool:
    """Whether a column, or its size, ranks the genes just as one of the others does, either way."""
    ranks = _unit_ranks(np.column_stack([column, np.abs(column), others]))
    return bool(np.abs(ranks[:, :2].T @ ranks[:, 2:]).max() > 0.95)


def unlike_samples(
    names: Sequence[str], values: np.ndarray, columns: list[int], *, last_text: int = -1
) -> dict[int, str]:
    """Those of `columns` whose numbers cannot be expression, each with the reason.

    Of many columns, those at either end are judged. A failed sample stays a sample: it is unrelated to the
    others too, but keeps to their range, or has more zeros, or has a name that continues their series.
    """
    if len(columns) < 3:
        return {}
    inner = columns[_EDGE_COLUMNS:-_EDGE_COLUMNS]
    shown = sorted({*columns[:_EDGE_COLUMNS], *inner[:: max(1, len(inner) // 24)], *columns[-_EDGE_COLUMNS:]})
    seen = seen_rows(values)[:, shown]
    ranks = _unit_ranks(seen)
    usual, samples_agree = _usual_columns(seen, ranks)
    shapes = [name_shape(names[column]) for column in shown]
    words = [set(re.findall("[a-z]{2,}", names[column].lower())) for column in shown]
    half, reasons = len(columns) // 2, {}
    for at, column in enumerate(shown):
        others = [other for other in usual if other != at]
        own, rest = (cells[np.isfinite(cells)] for cells in (seen[:, at], seen[:, others]))
        if len(own) < 2 or not len(rest) or (samples_agree and at in usual):
            continue
        agreement = agreement_of(ranks[:, at], ranks[:, others]) if len(seen) >= FEWEST_ROWS else 0
        if agreement > _LIKE_A_SAMPLE:
            continue
        if is_whole(own) and column < last_text < columns[half + (column <= columns[half])]:
            reasons[column] = "whole numbers among the columns of text"
            continue
        if own.min() == own.max():
            continue
        reason = _odd_whole_numbers(values[:, column], own, seen[:, others], samples_agree)
        in_series = "9" in shapes[at] and shapes.count(shapes[at]) > 1
        if not reason and not in_series and min(len(own), len(rest)) >= ENOUGH_ROWS:
            reason = _other_quantity(own, rest, agreement if samples_agree else None)
            # An array that has failed is as narrow as a column of lengths, so its place and name decide.
            stands_apart = not {at - 1, at + 1} <= set(usual) and not any(
                shapes[at] == shapes[other] or words[at] & words[other] for other in others
            )
            if (
                not reason
                and stands_apart
                and samples_agree
                and agreement < _RELATED
                and _is_narrow(own, rest)
            ):
                reason = "in a far narrower range than the samples, and unlike them"
        if reason:
            reasons[column] = reason
    return reasons


def _usual_columns(seen: np.ndarray, ranks: np.ndarray) -> tuple[list[int], bool]:
    """The columns that stand for the samples: those that agree with each other, or else the half that is most
    alike in level."""
    n_columns = ranks.shape[1]
    alike = ranks.T @ ranks > _LIKE_A_SAMPLE
    usual = np.flatnonzero(alike[alike.sum(axis=1).argmax()]).tolist()
    # Two or three columns of coordinates agree with each other too.
    is_positions = len(usual) < 4 and (ranks[:, usual].T @ ranks[:, usual] > 0.9999).all()
    if len(ranks) >= FEWEST_ROWS and len(usual) >= max(2, n_columns / 4) and not is_positions:
        return usual, True
    levels = pd.DataFrame(np.where(np.isinf(seen), np.nan, seen)).quantile([0.1, 0.9]).fillna(0).to_numpy()
    apart = np.abs(levels - np.median(levels, axis=1, keepdims=True)).sum(axis=0)
    middle = np.argsort(apart, kind="stable")[: max(3, n_columns // 2)].tolist()
    return middle, len(ranks) >= FEWEST_ROWS and agreement_of(
        ranks[:, middle[0]], ranks[:, middle[1:]]
    ) > _RELATED


def _odd_whole_numbers(
    column: np.ndarray, own: np.ndarray, others: np.ndarray, samples_agree: bool
) -> str | None:
    if len(own) < FEWEST_ROWS or not is_whole(own):
        return None
    if counts_rows(column):
        return "row numbers"
    if 2 * sum(not is_whole(other) for other in others.T) > others.shape[1] and np.median(own) != 0:
        return "whole numbers beside fractions"
    if samples_agree and own.min() > 0 and np.median((others == 0).sum(axis=0)) >= FEWEST_ROWS:
        return "never zero, and unlike the counts"
    return None


def _other_quantity(own: np.ndarray, rest: np.ndarray, agreement: float | None) -> str | None:
    """Why a column is such as a p-value, a length or a share of GC. Ratios have no `agreement`."""
    low, lower, upper, high = np.quantile(rest, [0.01, 0.1, 0.9, 0.99])
    own_lower, middle = np.quantile(own, [0.1, 0.5])
    is_share = own.min() >= 0 and own.max() <= 1 and not is_whole(own)
    if lower < 0 < upper and high - low > 1 and is_share:
        return "between 0 and 1, beside values of both signs"
    if agreement is None:
        return "far outside the range of the samples" if lower < 0 < upper and own_lower > 3 * high else None
    apart = middle > high or (rest.min() >= 0 and own_lower < 0) or (is_share and upper > 4)
    apart = apart or (not is_whole(own) and (middle < low or is_whole(rest)))
    return "on another scale, and unrelated to the samples" if apart and abs(agreement) < _UNRELATED else None


def _is_narrow(own: np.ndarray, rest: np.ndarray) -> bool:
    if min(own.min(), rest.min()) < 0 or np.mean(own == 0) > np.mean(rest == 0):
        return False
    span, usual_span = (np.ptp(np.log1p(np.quantile(cells, [0.1, 0.9]))) for cells in (own, rest))
    return bool(usual_span > 3 and span < 0.6 * usual_span)


def _unit_ranks(seen: np.ndarray) -> np.ndarray:
    """Columns whose products are rank correlations. Missing cells take the middle rank."""
    ranks = pd.DataFrame(np.where(np.isinf(seen), np.nan, seen)).rank().to_numpy()
    return unit_columns(np.nan_to_num(ranks - (np.isfinite(ranks).sum(axis=0) + 1) / 2))


def unit_columns(centred: np.ndarray) -> np.ndarray:
    return centred / np.maximum(np.hypot.reduce(centred, axis=0), 1e-9)


def agreement_of(own: np.ndarray, others: np.ndarray) -> float:
    return float(own.ravel() @ unit_columns(others.mean(axis=1)))
