"""Which columns of a table hold the identifiers, annotation and samples."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from .column_names import named_as_annotation
from .headers import name_shape, names_ids, plain_name
from .numbers import TEXT

# Numbers that are lost as such: 0,5 among points, <0.1, 12.5%, 1,234, (0.5) and 0.5- for negative ones.
_NEARLY_NUMBER = re.compile(
    r"[<>≤≥~(]? ?[-+−]?(?:\d*[.,]\d+(?:[eE][-+]?\d+)? ?[%*)-]?|\d+ ?[%*)-])|[<>≤≥] ?\d+"
)
_FEWEST_ROWS = 20
_FEWEST_FRACTIONS = 100
_SEEN_ROWS = 2000
_SEEN_COLUMNS = 30
_LIKE_A_SAMPLE = 0.8
_UNLIKE_A_SAMPLE = 0.4


def holds_text(values: np.ndarray, cells: Sequence[str]) -> bool:
    """Whether a column is text, rather than a sample with some bad cells."""
    rows = np.flatnonzero(values == TEXT)
    n_numbers = np.count_nonzero(np.isfinite(values))
    texts = {cells[row] for row in rows[:: max(1, len(rows) // _SEEN_ROWS)]}
    if len(rows) <= n_numbers or 2 * sum(map(bool, map(_NEARLY_NUMBER.fullmatch, texts))) > len(texts):
        return False
    return n_numbers == 0 or len(texts) > 2


def find_id_column(names: Sequence[str], values: np.ndarray, texts: dict[int, list[str]]) -> int | None:
    """The first column, unless it only counts the rows or is a sample. `texts` has the columns of text."""
    first = values[:, 0]
    if np.isinf(first).any() or not np.isfinite(first).any():
        mostly_numbers = 2 * np.count_nonzero(np.isfinite(first)) > len(first)
        if not mostly_numbers or _is_whole(first[np.isfinite(first)]):
            return 0 if names[0] or np.isinf(first).any() or not texts else min(texts)
    if counts_rows(first) and first[0] <= 1:
        unnamed = plain_name(names[0]) in ("", "x", "unnamed0", "index", "row") or not names_ids(names[0])
        return 1 if 1 in texts and unnamed and 2 * len(set(texts[1])) > len(first) else 0
    if names_ids(names[0]) or named_as_annotation(names[:1])[0]:
        return 0
    others = _seen(values)[:, [at for at in range(1, min(len(names), _SEEN_COLUMNS)) if at not in texts]]
    distinct = len(np.unique(first)) > 0.9 * len(first)
    if _is_whole(first) and distinct and not _follows(_seen(first), others):
        return 0

    def merit(at: int) -> tuple[int, bool, bool, int]:
        return len(set(texts[at])), " " not in texts[at][0], names_ids(names[at]), -at

    return max(texts, key=merit, default=None)


def unlike_samples(
    names: Sequence[str], values: np.ndarray, columns: list[int], *, last_text: int = -1
) -> dict[int, str]:
    """Those at either end of `columns` whose numbers cannot be expression, each with the reason."""
    seen = _seen(values)
    reasons: dict[int, str] = {}
    for edge in (columns[:8], columns[:-9:-1]):
        for column in edge:
            others = [other for other in columns if other != column and other not in reasons]
            before_text = column < last_text and len(others) > 1 and others[len(others) // 2] > last_text
            if column in reasons or len(others) < 2:
                break
            reason = _oddity(values[:, column], seen[:, column], seen[:, others], before_text)
            # Of fractions, the numbers are weaker evidence than a name that continues a series.
            shape = name_shape(names[column])
            if not reason and not ("9" in shape and any(name_shape(names[at]) == shape for at in others)):
                reason = _other_quantity(seen[:, column], seen[:, others])
            if not reason:
                break
            reasons[column] = reason
    return reasons


def _oddity(column: np.ndarray, seen: np.ndarray, others: np.ndarray, before_text: bool) -> str | None:
    present = seen[np.isfinite(seen)]
    if len(seen) > 5 and is_sum(seen, others.T):
        return "the sum of the other columns"
    if len(present) < 2 or not _is_whole(present) or present.min() == present.max():
        return None
    others = others[:, :: max(1, others.shape[1] // _SEEN_COLUMNS)]
    if before_text and not _follows(seen, others):
        return "whole numbers among the columns of text"
    if len(present) < _FEWEST_ROWS:
        return None
    if counts_rows(column) and not _follows(seen, others):
        return "row numbers"
    fractional = np.array([not _is_whole(other[np.isfinite(other)]) for other in others.T])
    if 2 * fractional.sum() > len(fractional):
        return None if _follows(seen, others) else "whole numbers beside fractions"
    zeros_elsewhere = np.median((others == 0).sum(axis=0)) >= _FEWEST_ROWS
    if zeros_elsewhere and present.min() > 0 and _samples_agree(others):
        return None if _follows(seen, others) else "never zero, and unlike the counts"
    return None


def _other_quantity(seen: np.ndarray, others: np.ndarray) -> str | None:
    """Why a column of fractions is something else, such as a p-value, a fold change or a share of GC."""
    # Further such columns may lie at either end, so those in the middle stand for the samples.
    margin = min(others.shape[1] // 3, (others.shape[1] - 2) // 2)
    others = others[:, margin : others.shape[1] - margin][:, :_SEEN_COLUMNS]
    own, rest = seen[np.isfinite(seen)], others[np.isfinite(others)]
    if min(len(own), len(rest)) < _FEWEST_FRACTIONS or _is_whole(own) or own.min() == own.max():
        return None
    low, lower, upper, high = np.quantile(rest, [0.01, 0.1, 0.9, 0.99])
    if lower < 0 < upper and high - low > 1 and own.min() >= 0 and own.max() <= 1:
        return "between 0 and 1, beside values of both signs"
    # A failed sample ranks the genes differently too, but keeps to the range of the others.
    middle = np.median(own)
    apart = not low <= middle <= high or (rest.min() >= 0 and np.quantile(own, 0.1) < 0)
    apart = apart or _is_whole(rest) or (own.min() >= 0 and own.max() <= 1 and upper > 4)
    if apart and _samples_agree(others) and abs(_agreement(seen, others)) < _UNLIKE_A_SAMPLE:
        return "on another scale, and unrelated to the samples"
    return None


def _samples_agree(samples: np.ndarray) -> bool:
    return _follows(samples[:, samples.shape[1] // 2], samples[:, :1])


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


def _seen(values: np.ndarray) -> np.ndarray:
    return values[:: max(1, len(values) // _SEEN_ROWS)]


def _is_whole(values: np.ndarray) -> bool:
    return bool((values == np.rint(values)).all())


def counts_rows(column: np.ndarray) -> bool:
    return bool(np.isfinite(column).all() and _is_whole(column) and (column[1:] == column[:-1] + 1).all())


def _follows(column: np.ndarray, others: np.ndarray) -> bool:
    """Whether a column ranks the genes as the others do, as any sample of counts or intensities does."""
    return len(column) >= _FEWEST_ROWS and others.size > 0 and _agreement(column, others) > _LIKE_A_SAMPLE


def _agreement(column: np.ndarray, others: np.ndarray) -> float:
    ranks = pd.DataFrame(np.column_stack([column, others])).rank()
    return float(pd.DataFrame({"own": ranks[0], "usual": ranks.iloc[:, 1:].mean(axis=1)}).corr().iloc[0, 1])
