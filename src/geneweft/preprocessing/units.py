"""From CPM, TPM, coverage sums and their logs back to reads.

Sequencing leaves two marks that no unit hides. A gene without reads lies on a floor, which gives the offset
of a log. And the values just above the floor are single reads, which gives the size of the unit.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from .draft import Draft
from .levels import are_off_level
from .row_statistics import evenly, row_means, row_variances
from .scales import are_counts, whole_share

_BASES = {2.0: "log2", np.e: "natural logs", 10.0: "log10"}
_FEWEST_FAINT = 10
_MANY_FAINT, _MOST_FAINT = 200, 2000
# A read adds its length to a coverage sum. In all other units it is far smaller than the shortest read.
_SHORTEST_READ, _LONGEST_READ = 20, 2000
_WHOLE_GENOME = 5000


class Unit(NamedTuple):
    """How values go back to reads: `base` ** value, less `offsets`, over `read_sizes`, both by sample."""

    base: float | None
    offsets: np.ndarray | float
    read_sizes: np.ndarray | float

    def reads(self, values: np.ndarray) -> np.ndarray:
        reads = _undone(values, self.base, self.offsets) / self.read_sizes
        # Whole reads come back whole, so that they tie and pass limits as the counts do.
        return np.where(np.abs(reads - (whole := np.rint(reads))) < 1e-6, whole, reads)

    def __str__(self) -> str:
        size, offset = float(np.median(self.read_sizes)), float(np.median(self.offsets))
        unit = "read counts" if size == 1 else f"sequencing data in which one read is about {size:.3g}"
        return unit if self.base is None else f"{_BASES[self.base]} of {unit}, with {offset:.2g} added"


def find_unit(draft: Draft, probe: np.ndarray, *, is_log: bool) -> Unit | Literal["gaps"] | None:
    """The way back to reads, or "gaps" if 0 stands for a missing value. None if neither is called for."""
    if not is_log and _mostly_single_reads(probe) and _smallest(probe).min() == 1:
        return None
    base, offsets, linear = None, np.zeros(draft.shape[1]), probe
    floors, columns = _floors(draft, probe) if is_log else offsets, draft.probed_columns()
    if (probe < floors[columns]).any() or (is_log and whole_share(probe) > 0.99):  # ratios; grades
        return None
    if is_log:
        base = _base(probe, floors[columns])
        offsets = base**floors
        linear = _undone(probe, base, offsets[columns])
        # Arrays have floors too, but high ones, and single steps above them are not the commonest.
        if offsets.max() > 2 and not (offsets.max() < 9 and _mostly_single_reads(linear / _smallest(linear))):
            return None
    faint = _faint_genes(linear)
    has_floor = len(faint) >= _FEWEST_FAINT
    size = _read_size(linear[faint]) if has_floor else 1.0
    if not has_floor or (size < _SHORTEST_READ / 2 and whole_share(linear) > 0.25):
        if not is_log or len(probe) < 2 * _FEWEST_FAINT:
            return None
        is_raw = are_counts(np.rint(linear) if whole_share(linear) > 0.99 else linear)
        return Unit(base, offsets, 1.0) if is_raw else None
    on_grid = _grid_share(linear) > 0.6
    if not (on_grid or floors.any()) and _are_gaps(linear, faint, size):
        return "gaps"
    if not _spans_like_transcripts(linear):  # as ratios that were cut off
        return None
    if base == 2 and not _holds_silent_genes(linear / size) and not are_off_level(probe):
        return None
    if on_grid and not _is_rounding(_smallest(linear)):
        smallest = draft.over_tiles(lambda tile: _smallest(_undone(tile, base, offsets)))
        return Unit(base, offsets, np.min(smallest, axis=0))
    shortfalls = _shortfalls(_undone(draft.block(faint), base, offsets))
    return Unit(base, offsets, min(size, _least_noise(linear)) * shortfalls)


def _mostly_single_reads(values: np.ndarray) -> bool:
    """Ones are common, and more so than twenties. In a coverage sum, one base is no likelier than twenty."""
    whole = np.rint(values)
    return np.count_nonzero(whole == 1) > max(values.size / 500, 2 * np.count_nonzero(whole == 20))


def _undone(values: np.ndarray, base: float | None, offsets: np.ndarray | float) -> np.ndarray:
    if base is None:
        return values
    linear = np.exp2(values * np.log2(base)) - offsets
    return np.where(linear < 1e-9 * np.asarray(offsets), 0, linear)


def _floors(draft: Draft, probe: np.ndarray) -> np.ndarray:
    """Each sample's log of no reads. Where no values pile up it is 0, as in the log of x + 1."""
    lowest = np.fmin.reduce(probe, axis=0)
    piled = np.count_nonzero(probe == lowest, axis=0) > 1
    if np.mean(lowest == lowest.min()) >= 0.5 and np.count_nonzero(probe == lowest.min()) >= _FEWEST_FAINT:
        return np.full(draft.shape[1], np.nanmin(draft.summary.low))
    if piled.mean() > 0.9 and np.mean(probe == lowest) > 0.002 and lowest.min() < 0:
        return np.fmin.reduce(draft.over_tiles(lambda tile: np.fmin.reduce(tile, axis=0)))
    return np.zeros(draft.shape[1])


def _base(logs: np.ndarray, floors: np.ndarray) -> float:
    """The base under which reads are whole, or else the samples have one total, such as a million."""
    logs = logs[:, (shown := evenly(np.arange(len(floors)), 8))]
    floors, evidence = floors[shown], []
    for base in _BASES:
        linear = _undone(logs, base, base**floors)
        totals = np.nansum(linear, axis=0)
        on_grid = _grid_share(linear)
        evidence.append(
            (
                whole_share(linear) > 0.25,
                np.ptp(totals) < 0.002 * totals.max(),
                round(on_grid, 1) * (on_grid > 0.6),
                len(logs) >= _WHOLE_GENOME and 2e5 < np.median(totals) < 2e6,
                # Transcripts span far more than 2 ** 7.
                base == (10 if np.nanmax(logs - floors) < 7 else 2),
            )
        )
    return list(_BASES)[evidence.index(max(evidence))]


def _faint_genes(linear: np.ndarray) -> np.ndarray:
    """Rows that are 0 in some samples: in a third or more, if there are enough such."""
    n_zeros = np.count_nonzero(linear == 0, axis=1)
    seen = (n_zeros > 0) & (linear > 0).any(axis=1)
    faint = np.flatnonzero(seen & (3 * n_zeros >= linear.shape[1]))
    if len(faint) < _MANY_FAINT:
        faint = np.flatnonzero(seen)
    return evenly(faint[np.argsort(row_means(linear[faint]))], _MOST_FAINT)


def _smallest(linear: np.ndarray, axis: int = 0) -> np.ndarray:
    return np.where(linear > 0, linear, np.inf).min(axis=axis, initial=np.inf)


def _read_size(faint: np.ndarray) -> float:
    """The least that a faint gene shows. In a filtered table, most genes with a 0 are off instead."""
    return float(np.quantile(_smallest(faint, axis=1), 0.35 if len(faint) >= _MANY_FAINT else 0.1))


def _shortfalls(faint: np.ndarray) -> np.ndarray:
    """How many times shallower than the others each sample is, where that is plain; else 1."""
    n_seen = np.count_nonzero(faint > 0, axis=0)
    low = np.sort(np.where(faint > 0, faint, np.nan), axis=0)[n_seen // 10, np.arange(len(n_seen))]
    times = low / np.nanmedian(low)
    return np.where((times > 5) & (len(faint) >= _MANY_FAINT), times, 1)


def _grid_share(linear: np.ndarray) -> float:
    """The share of small values that are whole multiples of their sample's smallest: 0.3 by chance."""
    reads = linear / _smallest(linear)
    reads = reads[(reads > 1.5) & (reads < 30)]
    return float(np.mean(np.abs(reads - np.rint(reads)) < 0.15)) if len(reads) >= 5 * _FEWEST_FAINT else 0.0


def _is_rounding(smallest: np.ndarray) -> bool:
    """Whether a grid comes from the digits that were written. Reads differ in size from sample to sample."""
    return bool(np.median(smallest) < 1 and np.mean(smallest < 1.001 * smallest.min()) > 0.5)


def _are_gaps(linear: np.ndarray, faint: np.ndarray, size: float) -> bool:
    """Whether the step up from 0 is too large for a read, or lacks the noise that counting has."""
    if size < _SHORTEST_READ or _smallest(linear).min() < 5:
        return False
    spread = row_variances(np.log(np.where(linear > 0, linear, np.nan)))
    bright = spread[(linear > 0).all(axis=1)]
    noise = np.ma.masked_invalid(spread[faint]).mean() - (np.median(bright) if len(bright) else 0)
    return bool(size > _LONGEST_READ or not noise > 0.1)


def _spans_like_transcripts(linear: np.ndarray) -> bool:
    means = row_means(linear)
    middle, top = np.quantile(means[means > 0], [0.5, 0.99])
    return bool(len(linear) >= 200 and top > 10 * middle)


def _least_noise(linear: np.ndarray) -> float:
    """A bound on the size of a read, as counting alone makes the variance that size times the mean."""
    totals = np.nansum(linear, axis=0)
    seen = linear[(linear > 0).all(axis=1)]
    if len(seen) < _FEWEST_FAINT or linear.shape[1] < 3:
        return np.inf
    seen = seen * (totals.mean() / totals)
    means = row_means(seen)
    return float(np.median((row_variances(seen) / means)[means <= np.quantile(means, 0.2)])) or np.inf


def _holds_silent_genes(reads: np.ndarray) -> bool:
    """Whether a deep library was never filtered. In single cells nearly all genes have few reads."""
    silent = np.mean(np.fmax.reduce(reads, axis=1) < 4)
    return bool(silent > 0.01 and not is_shallow(np.nansum(reads, axis=0), lambda: np.mean(reads == 0)))


def is_shallow(totals: np.ndarray, share_of_zeros: Callable[[], float]) -> bool:
    """Whether these are single cells, where most counts are 0 however active the gene."""
    return bool(np.median(totals) < 50_000 and share_of_zeros() > 0.5)
