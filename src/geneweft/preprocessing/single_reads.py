"""What the values just above 0 say about the size of one read. All take values on a linear scale."""

import numpy as np

from .row_statistics import evenly, row_means, row_variances

FEWEST_FAINT, _MANY_FAINT, _MOST_FAINT = 10, 200, 2000
# A read adds its length to a coverage sum. In all other units it is far smaller than the shortest read.
SHORTEST_READ, _LONGEST_READ = 20, 2000


def mostly_single_reads(values: np.ndarray) -> bool:
    """Ones are common, and more so than twenties. In a coverage sum, one base is no likelier than twenty."""
    whole = np.rint(values)
    n_ones, n_twenties = int(np.count_nonzero(whole == 1)), int(np.count_nonzero(whole == 20))
    return n_ones > max(values.size / 500, 2 * n_twenties)


def faint_genes(linear: np.ndarray) -> np.ndarray:
    """Rows that are 0 in some samples: in a third, if enough are, and not in a failed one alone."""
    zeros, n_samples = linear == 0, linear.shape[1]
    n_zeros, seen = np.count_nonzero(zeros, axis=1), (linear > 0).any(axis=1)
    if n_samples > 2:
        per_sample = np.count_nonzero(zeros, axis=0)
        if (poorest := np.sort(per_sample))[-1] > 3 * poorest[-2]:
            n_zeros = n_zeros - zeros[:, per_sample.argmax()]
    faint = np.flatnonzero(seen & (3 * n_zeros >= n_samples))
    if len(faint) < _MANY_FAINT:
        faint = np.flatnonzero(seen & (n_zeros > 0))
    return by_level(linear, faint)


def by_level(linear: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Enough of the rows to stand for all, whatever their order."""
    return evenly(rows[np.argsort(row_means(linear[rows]))], _MOST_FAINT)


def smallest(linear: np.ndarray, axis: int = 0) -> np.ndarray:
    return np.where(linear > 0, linear, np.inf).min(axis=axis, initial=np.inf)


def read_size(faint: np.ndarray) -> float:
    """The least that a faint gene shows. In a filtered table, most genes with a 0 are off instead."""
    return float(np.quantile(smallest(faint, axis=1), 0.5 if len(faint) >= _MANY_FAINT else 0.1))


def low_values(linear: np.ndarray, share: float) -> np.ndarray:
    """Each sample's quantile of its positive values."""
    n_seen = np.count_nonzero(linear > 0, axis=0)
    ordered = np.sort(np.where(linear > 0, linear, np.nan), axis=0)
    low = ordered[(share * n_seen).astype(int), np.arange(len(n_seen))]
    return np.nan_to_num(low, nan=np.nanmedian(low))


def read_sizes(linear: np.ndarray, usual: float, *, filtered: bool) -> np.ndarray:
    """The usual size, but for a sample with more zeros and no small values, which is plainly shallower."""
    low, zeros = low_values(linear, 0.02), np.mean(linear == 0, axis=0)
    shallow = (low > 2 * np.median(low)) & (zeros > 0.01 + 1.2 * np.median(zeros))
    return np.where(shallow, low if filtered else usual * low / np.median(low), usual)


def grid_share(linear: np.ndarray) -> float:
    """The share of small values that are whole multiples of their sample's smallest: 0.3 by chance."""
    reads = linear / smallest(linear)
    reads = reads[(reads > 1.5) & (reads < 30)]
    return float(np.mean(np.abs(reads - np.rint(reads)) < 0.15)) if len(reads) >= 5 * FEWEST_FAINT else 0.0


def is_rounding(steps: np.ndarray) -> bool:
    """Whether a grid comes from the digits that were written. Reads differ in size from sample to sample."""
    return bool(np.median(steps) < 1 and np.mean(steps < 1.001 * steps.min()) > 0.5)


def are_gaps(linear: np.ndarray, faint: np.ndarray, size: float) -> bool:
    """Whether the step up from 0 is too large for a read, or lacks the noise that counting has."""
    if size < SHORTEST_READ or smallest(linear).min() < 5:
        return False
    spread = row_variances(np.log(np.where(linear > 0, linear / np.nansum(linear, axis=0).clip(1), np.nan)))
    bright = spread[(linear > 0).all(axis=1)]
    noise = np.ma.masked_invalid(spread[faint]).mean() - (np.median(bright) if len(bright) else 0)
    return bool(size > _LONGEST_READ or not noise > 0.1)


def spans_like_transcripts(linear: np.ndarray) -> bool:
    means = row_means(linear)
    middle, top = np.quantile(means[means > 0], [0.5, 0.99])
    return bool(len(linear) >= 200 and top > 10 * middle)


def least_noise(linear: np.ndarray) -> float:
    """A bound on the size of a read, as counting alone makes the variance that size times the mean."""
    totals = np.nansum(linear, axis=0)
    seen = linear[(linear > 0).all(axis=1)]
    if len(seen) < FEWEST_FAINT or linear.shape[1] < 3:
        return np.inf
    seen = seen * (totals.mean() / totals)
    means = row_means(seen)
    return float(np.median((row_variances(seen) / means)[means <= np.quantile(means, 0.2)])) or np.inf
