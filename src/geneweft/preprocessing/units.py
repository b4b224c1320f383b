"""From CPM, TPM, coverage sums and their logs back to reads.

Sequencing leaves two marks that no unit hides. A gene without reads lies on a floor, which gives the offset
of a log. And the values just above the floor are single reads, which gives the size of the unit.
"""

from typing import Literal, NamedTuple

import numpy as np

from ..model.study import PRIOR_COUNT
from .draft import Draft
from .gene_lengths import read_steps
from .levels import MANY_GENES, are_off_level, sample_levels
from .logarithms import BASES, base_of, floors_of, undone
from .row_statistics import evenly, row_means, row_variances
from .scales import LARGEST_LOG, are_counts, whole_share
from .single_reads import (
    FEWEST_FAINT,
    SHORTEST_READ,
    are_gaps,
    by_level,
    faint_genes,
    grid_share,
    is_rounding,
    least_noise,
    low_values,
    mostly_single_reads,
    read_size,
    read_sizes,
    smallest,
    spans_like_transcripts,
)

_SAMPLES_FOR_STEPS = 12


class Unit(NamedTuple):
    """How values go back to reads: `base` ** value, less `offsets`, over `read_sizes` and `gene_sizes`.

    The offsets and read sizes are by sample.
    """

    base: float | None
    offsets: np.ndarray
    read_sizes: np.ndarray | float = 1.0
    gene_sizes: np.ndarray | None = None

    def reads(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        reads = undone(values, self.base, self.offsets) / self.read_sizes
        if self.gene_sizes is not None:
            reads /= self.gene_sizes[rows, None]
        # Whole reads come back whole despite rounding, so that they tie and pass limits as the counts do.
        return np.where(np.abs(reads - (whole := np.rint(reads))) < 0.02, whole, reads)

    def __str__(self) -> str:
        size, offset = float(np.median(self.read_sizes)), float(np.median(self.offsets))
        unit = "read counts" if size == 1 else f"sequencing data in which one read is about {size:.3g}"
        if self.gene_sizes is not None:
            unit = "reads per length of gene, such as TPM"
        if self.base is None:
            return unit
        return f"{BASES.get(self.base, f'logs to base {self.base:.3g}')} of {unit}, with {offset:.3g} added"


def find_unit(draft: Draft, probe: np.ndarray, *, is_log: bool) -> Unit | Literal["gaps"] | None:
    """The way back to reads, or "gaps" if 0 stands for a missing value. None if neither is called for."""
    unit = _logarithm(draft, probe) if is_log else Unit(None, np.zeros(draft.shape[1]))
    if unit is None or (not is_log and np.nanmin(probe) < 0):
        return None
    linear = undone(probe, unit.base, unit.offsets[draft.probed_columns()])
    if not is_log and mostly_single_reads(linear) and smallest(linear).min() == 1:
        return None
    if unit.offsets.max() > 2 and not _rises_by_reads(linear, unit.offsets.max()):
        return None
    if len(faint := faint_genes(linear)) < FEWEST_FAINT:
        return _without_floor(unit, draft, probe, linear)
    size, on_grid = read_size(linear[faint]), grid_share(linear) > 0.6
    if size < SHORTEST_READ / 2 and whole_share(linear) > 0.25:
        return _without_floor(unit, draft, probe, linear)
    if not on_grid and np.nanmin(probe) == 0 and are_gaps(linear, faint, size):
        return "gaps"
    # A short list in a normalised unit may be genes that rise together, which new depths would undo.
    if not spans_like_transcripts(linear) or (len(linear) < MANY_GENES and size < SHORTEST_READ):
        return None
    if on_grid and not is_rounding(smallest(linear)):
        base, offsets = unit.base, unit.offsets
        sizes = np.min(draft.over_tiles(lambda tile: smallest(undone(tile, base, offsets))), axis=0)
        unit = unit._replace(read_sizes=sizes)
        return None if _is_ready(unit, probe, linear, within=1.1) else unit
    unit = unit._replace(read_sizes=min(size, least_noise(linear)))
    return None if _is_ready(unit, probe, linear, within=2) else _off_grid(unit, draft, probe, linear, faint)


def _rises_by_reads(linear: np.ndarray, offset: float) -> bool:
    """Arrays have floors too, from 10 up. Values pile on them, and one step is hardly commoner than two."""
    if offset < 9:
        return mostly_single_reads(linear / smallest(linear))
    n_zeros, n_ones, n_twos = (np.count_nonzero(np.rint(linear) == count) for count in range(3))
    return mostly_single_reads(linear) and bool(n_zeros < 3 * n_ones or n_ones > 1.25 * n_twos)


def _logarithm(draft: Draft, logs: np.ndarray) -> Unit | None:
    if whole_share(logs) > 0.99 or np.nanmax(draft.summary.high) > LARGEST_LOG:  # grades or calls; no logs
        return None
    floors, columns = floors_of(draft, logs), draft.probed_columns()
    # Abundances differ more between genes than within them, unless they are mostly 0. Ratios do not.
    above = np.where(on_floor := logs == floors[columns], np.nan, logs)
    if on_floor.mean() < 0.2 and not np.nanvar(row_means(above)) > np.nan_to_num(row_variances(above)).mean():
        return None
    if (logs < floors[columns]).any():
        return Unit(2.0, np.zeros(len(floors)))
    base = base_of(logs, floors[columns])
    return Unit(base, base**floors)


def _without_floor(unit: Unit, draft: Draft, probe: np.ndarray, linear: np.ndarray) -> Unit | None:
    """Counts show without it. Filtered CPM and TPM sum to just under a million, and still need TMM."""
    if len(linear) < 2 * FEWEST_FAINT:
        return None
    if unit.offsets.any() and are_counts(np.rint(linear) if whole_share(linear) > 0.99 else linear):
        return unit
    totals = np.nansum(linear, axis=0)
    if len(linear) < MANY_GENES or not 0.8e6 < totals.min() <= totals.max() < 1.001e6:
        return None
    if whole_share(linear) > 0.25 or (unit.base == 2 and np.ptp(sample_levels(probe)) < 0.05):
        return None
    # The faintest genes passed a filter, and so have some twenty reads.
    means = row_means(linear)
    return _with_sizes(unit, draft, linear, np.quantile(means[means > 0], 0.01) / 20, filtered=True)


def _with_sizes(unit: Unit, draft: Draft, linear: np.ndarray, usual: float, *, filtered: bool) -> Unit:
    rows = by_level(linear, np.flatnonzero((linear > 0).any(axis=1)))
    values = undone(draft.block(rows), unit.base, unit.offsets)
    return unit._replace(read_sizes=read_sizes(values, usual, filtered=filtered))


def _off_grid(unit: Unit, draft: Draft, probe: np.ndarray, linear: np.ndarray, faint: np.ndarray) -> Unit:
    """Reads differ in size from gene to gene. Each gene's own is used where it shows, else the usual one."""
    size, columns = float(unit.read_sizes), draft.probed_columns()
    shown = evenly(np.arange(len(columns)), _SAMPLES_FOR_STEPS)
    errors = np.full((len(linear), len(shown)), _rounding(probe))
    if unit.base is not None:
        errors *= np.log(unit.base) * np.nan_to_num(linear[:, shown] + unit.offsets[columns[shown]])
    steps = read_steps(np.nan_to_num(linear[:, shown]), errors) if size < SHORTEST_READ else None
    if steps is None or not _differ_like_lengths(steps[faint]):
        return _with_sizes(unit, draft, linear, size, filtered=False)
    gene_sizes = np.nan_to_num(steps, nan=min(np.nanmedian(steps), 1.5 * size))
    singles = undone(draft.block(faint), unit.base, unit.offsets) / steps[faint, None]
    return unit._replace(read_sizes=low_values(singles, 0.1), gene_sizes=gene_sizes)


def _differ_like_lengths(steps: np.ndarray) -> bool:
    """Under a curve that is no plain log, such as DESeq2's vst, single reads all have one size."""
    steps = np.sort(steps[np.isfinite(steps)])
    n_alike = np.searchsorted(steps, 1.01 * steps) - np.arange(len(steps))
    return len(steps) >= FEWEST_FAINT and bool(n_alike.max() < len(steps) / 4)


def _is_ready(unit: Unit, logs: np.ndarray, linear: np.ndarray, within: float) -> bool:
    """Whether this is log-CPM with the usual prior count, filtered and normalised, as `prepare` leaves it."""
    if unit.base != 2 or not 1 / within < np.mean(unit.offsets / unit.read_sizes) / PRIOR_COUNT < within:
        return False
    poor = np.count_nonzero(linear >= 7 * np.median(unit.read_sizes), axis=1) < min(2, linear.shape[1] // 2)
    return bool(poor.mean() < 0.005) and not are_off_level(logs)


def _rounding(values: np.ndarray) -> float:
    """Half of the last decimal that was written."""
    some = values[:: len(values) // 500 + 1]
    exact = (digits for digits in range(8) if not (np.abs(some - some.round(digits)) > 1e-11).any())
    return 0.5 * 10.0 ** -next(exact, 7)
