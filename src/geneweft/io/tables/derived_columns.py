"""Columns computed from the samples: their sums, means and spreads, or themselves in other units."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from .column_names import names_a_statistic, names_p_values
from .column_values import (
    ENOUGH_ROWS,
    FEWEST_ROWS,
    agreement_of,
    is_whole,
    ranks_alike,
    seen_rows,
    unit_columns,
)

MOST_COLUMNS_WITH_MEANS = 200
_REPLICATE = re.compile(r"[\W_]*(?:rep|r)?\d+$|[\W_]+[a-z]$", re.IGNORECASE)
_STATISTICS = {"total": "sum", "sd": "std", "se": "sem"} | {
    word: word for word in ("sum", "median", "min", "max", "std", "sem", "var")
}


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
    """The columns that are the sum or mean of others that are adjacent or named alike."""
    if len(columns) < 3:
        return {}
    is_wide = len(columns) > MOST_COLUMNS_WITH_MEANS
    seen = seen_rows(values, ENOUGH_ROWS)[:, columns] if is_wide else seen_rows(values)[:, columns]
    reasons = {
        columns[at]: "the sum of the other columns"
        for at, others in ((0, seen[:, 1:]), (-1, seen[:, :-1]))
        if len(seen) > 5 and is_sum(seen[:, at], others.T)
    }
    if is_wide:
        return reasons
    rows = seen[np.isfinite(seen).all(axis=1) & (np.abs(seen).max(axis=1) < 1e100)]
    # Rounding counts least in the rows that vary most.
    steps = np.median(np.abs(np.diff(rows[:, :30], axis=1)), axis=1)
    order = np.argsort(-steps, kind="stable")[:FEWEST_ROWS]
    rows, slack = rows[order], 0.02 * steps[order]
    if len(rows) < FEWEST_ROWS or not slack.all() or np.linalg.matrix_rank(rows) < min(3, len(columns) - 1):
        return reasons
    starts, ends = np.triu_indices(len(columns) + 1, 2)
    alike: dict[str, list[int]] = {}
    for at, column in enumerate(columns):
        if (stem := _REPLICATE.sub("", names[column])) != names[column]:
            alike.setdefault(stem, []).append(at)
    groups = [members for members in alike.values() if len(members) > 1]
    reasons |= {
        columns[at]: why for at, why in _statistics([names[at] for at in columns], rows, groups).items()
    }
    running = np.cumsum(np.column_stack([np.zeros(len(rows)), rows]), axis=1)
    sums = np.column_stack(
        [running[:, ends] - running[:, starts], *(rows[:, members].sum(axis=1) for members in groups)]
    )
    for word, made in (("mean", sums / np.append(ends - starts, list(map(len, groups)))), ("sum", sums)):
        for at, group in _equal_columns(rows, made, slack):
            is_run = group < len(starts)
            members = list(range(starts[group], ends[group])) if is_run else groups[group - len(starts)]
            if at not in members and _is_made_from(rows[:, at], made[:, group], rows[:, members]):
                first, last = names[columns[members[0]]], names[columns[members[-1]]]
                reasons.setdefault(columns[at], f"the {word} of {first} to {last}")
    return reasons


def _equal_columns(rows: np.ndarray, made: np.ndarray, slack: np.ndarray) -> list[tuple[int, int]]:
    """The pairs of a column of `rows` and one of `made` that agree within each row's slack."""
    found, which = np.nonzero(np.abs(rows[0, :, None] - made[0]) <= slack[0])
    for row, other, most in zip(rows[1:], made[1:], slack[1:], strict=True):
        close = np.abs(row[found] - other[which]) <= most
        found, which = found[close], which[close]
    return list(zip(found.tolist(), which.tolist(), strict=True))


def _is_made_from(column: np.ndarray, expected: np.ndarray, samples: np.ndarray) -> bool:
    """Whether a column is far nearer to what is expected than to any sample, or than those to each other."""
    nearest = np.abs(samples - column[:, None]).sum(axis=0).min()
    return bool(min(nearest, np.ptp(samples, axis=1).sum()) > 50 * np.abs(column - expected).sum() + 1e-9)


def _statistics(names: list[str], rows: np.ndarray, groups: list[list[int]]) -> dict[int, str]:
    """The columns that are what their names say, as ctl_median may be and the cell line SUM-159 is not."""
    said = {
        at: word
        for at, name in enumerate(names)
        for word in re.findall("[a-z]+", re.sub(r"\d.?min", "", name.lower()))
        if word in _STATISTICS
    }
    others = [at for at in range(len(names)) if at not in said]
    groups = [*groups, others, sorted(at for members in groups for at in members)]
    reasons = {}
    for at, word in said.items():
        for members in [members for members in groups if len(members) > 1 and at not in members]:
            expected = pd.DataFrame(rows[:, members]).agg(_STATISTICS[word], axis=1).to_numpy()
            if _is_made_from(rows[:, at], expected, rows[:, members]):
                reasons[at] = f"the {word} of {names[members[0]]} to {names[members[-1]]}"
    return reasons


def statistics_of_tests(names: Sequence[str], values: np.ndarray, columns: list[int]) -> dict[int, str]:
    """Such as limma's t and B, which unlike T and B cells go with a column of p-values."""
    suspects = [at for at in columns if names_a_statistic(names[at])]
    p = [at for at, name in enumerate(names) if names_p_values(name)] if suspects else []
    seen = seen_rows(values)
    p = [at for at in p if ((seen[:, at] >= 0) & (seen[:, at] <= 1)).mean() > 0.5]
    if not p or len(seen) < 6:
        return {}
    return {at: "the statistic of a test" for at in suspects if ranks_alike(seen[:, at], seen[:, p])}


def repeated_blocks(values: np.ndarray, columns: list[int]) -> list[list[int]]:
    """The columns cut into blocks, if those are the same samples in other units, such as counts and TPM."""
    seen = seen_rows(values)
    for n_blocks in range(5, 1, -1):
        size, left = divmod(len(columns), n_blocks)
        if left or size < 2 or len(seen) < ENOUGH_ROWS:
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
    if np.count_nonzero(rows) < FEWEST_ROWS or np.array_equal(*pair):
        return False
    changes = []
    for block, is_linear in zip(pair, linear, strict=True):
        logs = np.log(block[rows]) if is_linear else block[rows]
        logs = logs - logs.mean(axis=1, keepdims=True)
        changes.append((logs - logs.mean(axis=0)).reshape(-1, 1))
    # Replicates of very different tissues come near, but are of one kind.
    of_one_kind = all(linear) and is_whole(pair[0]) == is_whole(pair[1])
    return agreement_of(*map(unit_columns, changes)) > (0.9995 if of_one_kind else 0.98)
