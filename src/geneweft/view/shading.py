"""What the colours of a heat map stand for. None of it changes the data or the clusters."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..distance.metrics import DIFFERENCES
from ..preprocessing.scales import LARGEST_LOG
from ..runtime.errors import GeneweftError, check_choice
from ..runtime.parallel import on_threads, spans
from .findings import Findings

Show = Literal["auto", "values", "centred", "z_scores"]

_CELLS_AT_ONCE = 250_000
_ROUND_NUMBERS = np.array([1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10])


@dataclass(frozen=True, eq=False)
class Shading:
    """Values as they are drawn: logged if they are not yet, then as they are, centred or as z-scores.

    Attributes
    ----------
    log_offset
        The c of log2(x + c), or None if no log is taken.
    signed
        Whether the (logged) values lie around zero, as log ratios do.
    noun
        What the (logged) values are.
    means, spreads
        The mean and standard deviation of each (logged) row; 0 for a flat one.
    """

    values: np.ndarray
    show: Show
    log_offset: float | None
    signed: bool
    noun: str
    means: np.ndarray
    spreads: np.ndarray
    has_missing: bool

    @property
    def caption(self) -> str:
        captions = {"centred": f"{self.noun}, centred by row", "z_scores": f"{self.noun}, z-score by row"}
        return captions.get(self.show, self.noun)

    @property
    def label(self) -> str:
        """For the axis of a profile."""
        return {"centred": "relative level", "z_scores": "z-score"}.get(self.show, self.noun)

    def averaged(self, codes: np.ndarray) -> "Shading":
        """With a column for each code from 0: the mean of its columns, relative to the same row means."""
        tiles = (logged(self.values[part], self.log_offset) for part in row_spans(self.values.shape))
        return replace(self, values=np.vstack([group_means(tile, codes) for tile in tiles]), log_offset=None)

    def rows(self, positions: np.ndarray | slice) -> np.ndarray:
        shown = logged(self.values[positions], self.log_offset)
        if self.show != "values":
            shown = shown - self.means[positions, None]
        if self.show == "z_scores":
            spreads = self.spreads[positions, None]
            shown /= np.where(spreads > 0, spreads, np.inf)
        return shown

    def pooled(self, order: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """The rows in `order`, averaged over the runs that begin at `starts`."""
        ends = np.append(starts[1:], len(order))
        at_once = max(1, _CELLS_AT_ONCE * len(starts) // (len(order) * self.values.shape[1]))

        def means(part: slice) -> np.ndarray:
            return run_means(
                self.rows(order[starts[part][0] : ends[part][-1]]), starts[part] - starts[part][0]
            )

        return np.vstack(on_threads(means, spans(len(starts), at_once)))

    def colour_range(self, shown: np.ndarray, share: float = 0.97) -> tuple[float, float]:
        """The values at the ends of the palette: round ones that hold a share of those `shown`."""
        present = shown[~np.isnan(shown)]
        if not len(present):
            return -1.0, 1.0
        middle = 0.0 if self.signed or self.show != "values" else np.quantile(present, [0.01, 0.99]).mean()
        away = np.abs(present - middle)
        reach = _round_up(np.quantile(away, share) or away.max() or 1.0)
        middle = round(float(middle), 2 - int(np.floor(np.log10(reach))))
        return middle - reach, middle + reach


def shading_of(findings: Findings, show: Show = "auto") -> Shading:
    """Choose what to draw: ratios as they are, and other values relative to their row.

    Levels stay in view where a distance that sees them made the clusters, or the rows are too short to
    have a shape.
    """
    check_choice("show", show, Show)
    data = findings.data
    is_log, offset = data.scale == "log", None
    lowest, highest = (0, 0) if is_log else (end.reduce(data.values, axis=None) for end in (np.fmin, np.fmax))
    if data.scale in ("counts", "intensity", "ratio") and lowest >= 0:
        offset = 0.0 if lowest > 0 and data.scale != "counts" else 1.0
    tiles = on_threads(lambda part: _row_summaries(logged(data.values[part], offset)), row_spans(data.shape))
    means, spreads, counts, n_below, n_above = np.hstack(tiles)
    below, above = n_below.sum(), n_above.sum()
    log_like = offset is not None or max(-lowest, highest) <= LARGEST_LOG
    looks_signed = bool(log_like and min(below, above) > 0.15 * (below + above))
    signed = looks_signed if data.level == "unknown" else data.level == "relative"
    if show == "auto":
        if signed or data.shape[1] < 3 or _clustered_by_level(findings):
            show = "values"
        else:
            show = "centred" if log_like else "z_scores"
    if offset is not None:
        unit = {"counts": "count"}.get(data.scale, data.scale)
        noun = f"log2({unit} + 1)" if offset else f"log2 {unit}"
    elif signed and np.abs(means).max() > 1e-6:
        noun = "log ratio"
    else:
        noun = "log expression" if data.scale == "log" else "expression"
    return Shading(
        data.values, show, offset, signed, noun, means, spreads, bool(counts.min() < data.shape[1])
    )


def check_limits(limits: tuple[float, float] | None) -> None:
    if limits is not None and not (np.shape(limits) == (2,) and -np.inf < limits[0] < limits[1] < np.inf):
        raise GeneweftError(f"limits must be a low and a high value, such as (-2, 2), not {limits!r}.")


def logged(values: np.ndarray, offset: float | None) -> np.ndarray:
    return values if offset is None else np.log2(values + offset)


def run_means(rows: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The means of the runs of rows that begin at `starts`; missing only where a whole run is."""
    if len(starts) == len(rows):
        return rows
    present = ~np.isnan(rows)
    if present.all():
        return np.add.reduceat(rows, starts) / np.diff(starts, append=len(rows))[:, None]
    sums = np.add.reduceat(np.where(present, rows, 0), starts)
    with np.errstate(invalid="ignore"):
        return sums / np.add.reduceat(present, starts, dtype=np.float64)


def group_means(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """A column for each code from 0: the mean of the columns that have it."""
    order = np.argsort(codes, kind="stable")[np.count_nonzero(codes < 0) :]
    return run_means(values[:, order].T, np.unique(codes[order], return_index=True)[1]).T


def row_spans(shape: tuple[int, ...]) -> list[slice]:
    """Runs of rows that are small enough to copy freely."""
    return spans(shape[0], max(1, _CELLS_AT_ONCE // shape[1]))


def _row_summaries(rows: np.ndarray) -> np.ndarray:
    """For each row: its mean and standard deviation, and how many values it has, below and above zero."""
    counts, means = np.full(len(rows), rows.shape[1]), rows.mean(axis=1)
    if has_gaps := np.isnan(means).any():
        counts = np.count_nonzero(~np.isnan(rows), axis=1)
        means = np.nansum(rows, axis=1) / np.maximum(counts, 1)
    centred = np.nan_to_num(rows - means[:, None]) if has_gaps else rows - means[:, None]
    lengths = np.sqrt(np.einsum("ij,ij->i", centred, centred))
    out_of_range = (lengths == 0) | np.isinf(lengths)  # perhaps only their squares are
    lengths[out_of_range] = np.hypot.reduce(np.abs(centred[out_of_range]), axis=1)
    spreads = lengths / np.sqrt(np.maximum(counts - 1, 1))
    spreads[spreads <= 1e-12 * np.abs(means)] = 0  # a flat row's rounding error is no pattern
    return np.array([means, spreads, counts, (rows < 0).sum(axis=1), (rows > 0).sum(axis=1)])


def _clustered_by_level(findings: Findings) -> bool:
    if findings.gene_tree is not None:
        return findings.gene_tree.metric in DIFFERENCES
    options = {} if findings.gene_clusters is None else findings.gene_clusters.parameters
    return options.get("metric") in DIFFERENCES and not options.get("standardise")


def _round_up(number: float) -> float:
    power = 10.0 ** np.floor(np.log10(number))
    return float(f"{_ROUND_NUMBERS[np.searchsorted(_ROUND_NUMBERS, number / power - 1e-9)] * power:.3g}")
