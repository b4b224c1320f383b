"""What its values say about a column of numbers."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from .headers import name_shape

_FEWEST_ROWS = 20
_ENOUGH_ROWS = 100
_SEEN_ROWS = 1000
_EDGE_COLUMNS = 12
_MOST_COLUMNS_WITH_MEANS = 200
# Rank correlations with the samples.
_LIKE_A_SAMPLE, _RELATED, _UNRELATED = 0.8, 0.65, 0.4
_REPLICATE = re.compile(r"[\W_]*(?:rep|r)?\d+$|[\W_]+[a-z]$", re.IGNORECASE)


def seen_rows(values: np.ndarray) -> np.ndarray:
    return values[:: max(1, len(values) // _SEEN_ROWS)]


def is_whole(values: np.ndarray) -> bool:
    present = values[np.isfinite(values)]
    return bool((present == np.rint(present)).all())


def counts_rows(column: np.ndarray) -> bool:
    return bool(np.isfinite(column).all() and is_whole(column) and (column[1:] == column[:-1] + 1).all())


def follows(column: np.ndarray, others: np.ndarray) -> bool:
    """Whether a column ranks the genes as the others do, as any sample of counts or intensities does."""
    if len(column) < _FEWEST_ROWS or not others.size:
        return False
    ranks = _unit_ranks(np.column_stack([column, others]))
    return _agreement(ranks[:, 0], ranks[:, 1:]) > _LIKE_A_SAMPLE


def is_sum(total: np.ndarray, parts: np.ndarray) -> bool:
    """Whether `total` is the sum of the rows of `parts`, and not by their all being in proportion."""
    if not (np.isfinite(total).all() and total.min() >= 0 and total.max() > 0):
        return False
    with np.errstate(all="ignore"):
        # The first few settle most cases without a pass over the matrix.
        if not all(np.allclose(total[:n], np.nansum(parts[:, :n], axis=0), 1e-6, 0) for n in (3, None)):
            return False
        shares = np.nan_to_num(parts[:, total > 0] / total[total > 0])
    return not np.allclose(shares, shares[:, :1])


def sums_and_means(names: Sequence[str], values: np.ndarray, columns: list[int]) -> dict[int, str]:
    """The columns that are the sum of all others, or the mean of some that are adjacent or named alike."""
    seen = seen_rows(values)[:, columns]
    reasons = {
        columns[at]: "the sum of the other columns"
        for at in (0, len(columns) - 1)
        if len(seen) > 5 and len(columns) > 2 and is_sum(seen[:, at], np.delete(seen, at, axis=1).T)
    }
    if not 2 < len(columns) <= _MOST_COLUMNS_WITH_MEANS:
        return reasons
    rows = seen[np.isfinite(seen).all(axis=1) & (np.abs(seen).max(axis=1) < 1e100)]
    # Rounding counts least in the rows that vary most.
    steps = np.median(np.abs(np.diff(rows[:, :30], axis=1)), axis=1)
    order = np.argsort(-steps, kind="stable")[:_FEWEST_ROWS]
    rows, slack = rows[order], 0.02 * steps[order]
    if len(rows) < _FEWEST_ROWS or not slack.all() or np.linalg.matrix_rank(rows) < min(3, len(columns) - 1):
        return reasons
    starts, ends = np.triu_indices(len(columns) + 1, 2)
    alike: dict[str, list[int]] = {}
    for at, column in enumerate(columns):
        if (stem := _REPLICATE.sub("", names[column])) != names[column]:
            alike.setdefault(stem, []).append(at)
    groups = [members for members in alike.values() if len(members) > 1]
    running = np.cumsum(np.column_stack([np.zeros(len(rows)), rows]), axis=1)
    of_runs = (running[:, ends] - running[:, starts]) / (ends - starts)
    means = np.column_stack([of_runs, *(rows[:, members].mean(axis=1) for members in groups)])
    found, which = np.nonzero(np.abs(rows[0, :, None] - means[0]) <= slack[0])
    for row, mean, most in zip(rows[1:], means[1:], slack[1:], strict=True):
        close = np.abs(row[found] - mean[which]) <= most
        found, which = found[close], which[close]
    for at, group in zip(found.tolist(), which.tolist(), strict=True):
        members = (
            list(range(starts[group], ends[group])) if group < len(starts) else groups[group - len(starts)]
        )
        errors = np.abs(rows[:, at] - means[:, group]).sum()
        if at not in members and np.ptp(rows[:, members], axis=1).sum() > 50 * errors + 1e-9:
            first, last = names[columns[members[0]]], names[columns[members[-1]]]
            reasons.setdefault(columns[at], f"the mean of {first} to {last}")
    return reasons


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
    reasons = {}
    for at, column in enumerate(shown):
        others = [other for other in usual if other != at]
        own, rest = (cells[np.isfinite(cells)] for cells in (seen[:, at], seen[:, others]))
        if len(own) < 2 or own.min() == own.max() or not len(rest) or (samples_agree and at in usual):
            continue
        agreement = _agreement(ranks[:, at], ranks[:, others]) if len(seen) >= _FEWEST_ROWS else 0
        if agreement > _LIKE_A_SAMPLE:
            continue
        reason = None
        if is_whole(own):
            before_text = (
                column < last_text < columns[len(columns) // 2 + (column <= columns[len(columns) // 2])]
            )
            reason = _odd_whole_numbers(values[:, column], own, seen[:, others], before_text, samples_agree)
        in_series = "9" in shapes[at] and shapes.count(shapes[at]) > 1
        if not reason and not in_series and min(len(own), len(rest)) >= _ENOUGH_ROWS:
            reason = _other_quantity(own, rest, agreement if samples_agree else None)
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
    if len(ranks) >= _FEWEST_ROWS and len(usual) >= max(2, n_columns / 4) and not is_positions:
        return usual, True
    levels = pd.DataFrame(np.where(np.isinf(seen), np.nan, seen)).quantile([0.1, 0.9]).fillna(0).to_numpy()
    apart = np.abs(levels - np.median(levels, axis=1, keepdims=True)).sum(axis=0)
    middle = np.argsort(apart, kind="stable")[: max(3, n_columns // 2)].tolist()
    return middle, len(ranks) >= _FEWEST_ROWS and _agreement(
        ranks[:, middle[0]], ranks[:, middle[1:]]
    ) > _RELATED


def _odd_whole_numbers(
    column: np.ndarray, own: np.ndarray, others: np.ndarray, before_text: bool, samples_agree: bool
) -> str | None:
    if before_text:
        return "whole numbers among the columns of text"
    if len(own) < _FEWEST_ROWS:
        return None
    if counts_rows(column):
        return "row numbers"
    if 2 * sum(not is_whole(other) for other in others.T) > others.shape[1] and np.median(own) != 0:
        return "whole numbers beside fractions"
    if samples_agree and own.min() > 0 and np.median((others == 0).sum(axis=0)) >= _FEWEST_ROWS:
        return "never zero, and unlike the counts"
    return None


def _other_quantity(own: np.ndarray, rest: np.ndarray, agreement: float | None) -> str | None:
    """Why a column is such as a p-value, a length or a share of GC. Ratios have no `agreement`."""
    low, lower, upper, high = np.quantile(rest, [0.01, 0.1, 0.9, 0.99])
    own_lower, middle, own_upper = np.quantile(own, [0.1, 0.5, 0.9])
    is_share = own.min() >= 0 and own.max() <= 1 and not is_whole(own)
    if lower < 0 < upper and high - low > 1 and is_share:
        return "between 0 and 1, beside values of both signs"
    if agreement is None:
        return "far outside the range of the samples" if lower < 0 < upper and own_lower > 3 * high else None
    apart = middle > high or (rest.min() >= 0 and own_lower < 0) or (is_share and upper > 4)
    apart = apart or (not is_whole(own) and (middle < low or is_whole(rest)))
    if apart and abs(agreement) < _UNRELATED:
        return "on another scale, and unrelated to the samples"
    if min(own.min(), rest.min()) >= 0 and agreement < _RELATED and np.mean(own == 0) <= np.mean(rest == 0):
        span, usual_span = np.log((own_upper + 1) / (own_lower + 1)), np.log((upper + 1) / (lower + 1))
        if usual_span > 3 and span < 0.6 * usual_span:
            return "in a far narrower range than the samples, and unlike them"
    return None


def repeated_blocks(values: np.ndarray, columns: list[int]) -> list[list[int]]:
    """The columns cut into blocks, if those are the same samples in other units, such as counts and TPM."""
    seen = seen_rows(values)
    for n_blocks in range(5, 1, -1):
        size, left = divmod(len(columns), n_blocks)
        if left or size < 2 or len(seen) < _ENOUGH_ROWS:
            continue
        in_turn = [columns[at * size : (at + 1) * size] for at in range(n_blocks)]
        for blocks in (in_turn, [columns[at::n_blocks] for at in range(n_blocks)]):
            if all(_same_samples(seen[:, blocks[0][:8]], seen[:, block[:8]]) for block in blocks[1:]):
                return blocks
    return []


def _same_samples(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two blocks differ only by a factor for each gene, one for each sample, and perhaps a log."""
    complete = np.isfinite(first).all(axis=1) & np.isfinite(second).all(axis=1)
    pair = [first[complete], second[complete]]
    linear = [len(block) > 0 and block.min() >= 0 and block.max() > 50 for block in pair]
    if not any(linear):
        return False
    least = np.min(
        [block.min(axis=1) for block, is_linear in zip(pair, linear, strict=True) if is_linear], axis=0
    )
    rows = least > np.median(least)
    if np.count_nonzero(rows) < _FEWEST_ROWS or np.array_equal(*pair):
        return False
    changes = []
    for block, is_linear in zip(pair, linear, strict=True):
        logs = np.log(block[rows]) if is_linear else block[rows]
        logs = logs - logs.mean(axis=1, keepdims=True)
        changes.append((logs - logs.mean(axis=0)).reshape(-1, 1))
    # Replicates of very different tissues come near, but are of one kind.
    of_one_kind = all(linear) and is_whole(pair[0]) == is_whole(pair[1])
    return _agreement(*map(_unit_columns, changes)) > (0.9995 if of_one_kind else 0.98)


def levels_differ_by_column(values: np.ndarray) -> bool:
    """Whether columns differ in level far more than rows do, as genes do and samples do not."""
    seen = seen_rows(seen_rows(values).T)
    ranks = pd.Series(np.where(np.isinf(seen), np.nan, seen).ravel()).rank().to_numpy().reshape(seen.shape)
    ranks = np.nan_to_num(ranks - (np.isfinite(ranks).sum() + 1) / 2)
    by_column, by_row = ranks.mean(axis=1).var(), ranks.mean(axis=0).var()
    return bool(by_column > max(0.6 * ranks.var(), 5 * by_row))


def _unit_ranks(seen: np.ndarray) -> np.ndarray:
    """Columns whose products are rank correlations. Missing cells take the middle rank."""
    ranks = pd.DataFrame(np.where(np.isinf(seen), np.nan, seen)).rank().to_numpy()
    return _unit_columns(np.nan_to_num(ranks - (np.isfinite(ranks).sum(axis=0) + 1) / 2))


def _unit_columns(centred: np.ndarray) -> np.ndarray:
    return centred / np.maximum(np.hypot.reduce(centred, axis=0), 1e-9)


def _agreement(own: np.ndarray, others: np.ndarray) -> float:
    return float(own.ravel() @ _unit_columns(others.mean(axis=1)))
