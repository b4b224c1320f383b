"""Undo a log whose base and offset nobody wrote down."""

import numpy as np

from .draft import Draft
from .row_statistics import evenly
from .scales import WHOLE_GENOME, whole_share
from .single_reads import FEWEST_FAINT, grid_share

BASES = {2.0: "log2", np.e: "natural logs", 10.0: "log10"}


def undone(values: np.ndarray, base: float | None, offsets: np.ndarray | float) -> np.ndarray:
    if base is None:
        return values
    linear = np.exp2(values * np.log2(base)) - offsets
    return np.where(linear < 1e-9 * np.asarray(offsets), 0, linear)


def floors_of(draft: Draft, probe: np.ndarray) -> np.ndarray:
    """Each sample's log of no reads. Where no values pile up it is 0, as in the log of x + 1."""
    lowest = np.fmin.reduce(probe, axis=0)
    piled = np.count_nonzero(probe == lowest, axis=0) > 1
    at_lowest = np.count_nonzero(probe == lowest.min(), axis=0)
    if (
        np.mean(at_lowest > 0) < 0.5
        and piled.mean() > 0.9
        and np.mean(probe == lowest) > 0.002
        and lowest.min() < 0
    ):
        return np.fmin.reduce(draft.over_tiles(lambda tile: np.fmin.reduce(tile, axis=0)))
    # A filter leaves ties at its limit too, but no more of them than at the next value.
    at_next = np.count_nonzero(probe == probe.min(where=probe > lowest.min(), initial=np.inf))
    is_limit = lowest.min() > 0 and at_lowest.sum() < min(2 * at_next, probe.size / 200)
    if at_lowest.sum() >= FEWEST_FAINT and not is_limit:
        return np.full(draft.shape[1], np.nanmin(draft.summary.low))
    return np.zeros(draft.shape[1])


def base_of(logs: np.ndarray, floors: np.ndarray) -> float:
    """The base under which reads are whole, or else the samples have one total, such as a million."""
    logs = logs[:, (shown := evenly(np.arange(len(floors)), 8))]
    floors, evidence = floors[shown], []
    bases = [*BASES, _base_of_steps(logs[:, 0] - floors[0])]
    for base in bases:
        linear = undone(logs, base, base**floors)
        totals = np.nansum(linear, axis=0)
        on_grid = grid_share(linear)
        evidence.append(
            (
                whole_share(linear) > 0.25,
                np.ptp(totals) < 0.002 * totals.max(),
                round(on_grid, 1) * (on_grid > 0.6),
                len(logs) >= WHOLE_GENOME and 2e5 < np.median(totals) < 2e6,
                # Transcripts span far more than 2 ** 7.
                base == (10 if np.nanmax(logs - floors) < 7 else 2),
            )
        )
    # A base that was fitted must beat the usual ones by the reads alone.
    if evidence[-1][2] <= max(0.8, *(own[2] for own in evidence[:-1])):
        evidence.pop()
    return bases[evidence.index(max(evidence))]


def _base_of_steps(rises: np.ndarray) -> float:
    """The base under which the 30th value above the floor is 30 times the first, as whole reads would be."""
    if len(steps := np.unique(rises[rises > 0])) < 30:
        return 2.0
    rates = np.geomspace(0.05, 5, 2000)
    return float(np.exp(np.interp(30, np.expm1(rates * steps[29]) / np.expm1(rates * steps[0]), rates)))
