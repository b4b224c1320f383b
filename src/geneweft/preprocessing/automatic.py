"""The steps that any expression matrix needs, chosen from its values."""

from dataclasses import replace
from typing import Literal, NamedTuple, cast

import numpy as np

from ..model.expression import Data, Expression, Level, Scale, as_expression
from ..model.scans import CONTROL, NEGATIVE_CONTROL, POSITIVE_CONTROL
from ..runtime.errors import GeneweftError, check_choice, counted
from .counts import (
    DEPTH_NAMES,
    Depth,
    effective_depths,
    into_log_cpm,
    is_shallow,
    on_log_cpm,
    refuse_negative,
)
from .draft import Draft
from .filters import drop_constant, drop_low_counts, drop_low_values, drop_scarce, samples_needed
from .levels import MANY_GENES, are_off_level, levelling, sample_levels
from .panels import LONGEST_PANEL, by_steady_genes, depths_from_sheet, follow_groups, panel_moves_whole
from .quantiles import quantile_normalise
from .recognition import SCALE_NAMES, KnownScale, is_prepared, settle_scale
from .row_statistics import row_means
from .scales import sorted_values
from .transforms import keep_within, take_logs

Normalisation = Literal["tmm", "median_of_ratios", "total", "median", "quantile", "none"]
Duplicates = Literal["sum", "mean", "median", "max", "best", "keep"]

_MANY_ZEROS = 0.01
_BRIGHT_LOG = 5  # as a log ratio, a 32-fold change in the mean of all samples


class Choices(NamedTuple):
    """The options of `prepare`."""

    scale: KnownScale | None = None
    normalise: Normalisation | None = None
    depths: str | None = None
    min_count: float | None = None
    floor: float | None = None
    offset: float | None = None
    min_present: float = 0.25
    duplicates: Duplicates | None = None


def prepare(
    data: Data,
    *,
    scale: KnownScale | None = None,
    normalise: Normalisation | None = None,
    depths: str | None = None,
    min_count: float | None = None,
    floor: float | None = None,
    offset: float | None = None,
    min_present: float = 0.25,
    duplicates: Duplicates | None = None,
) -> Expression:
    """Bring any expression matrix on to a log scale, ready to cluster. Each decision is noted.

    Sequencing data in any unit (counts, coverage sums, CPM, TPM, or their logs) go back to reads, lose their
    poorly expressed genes and become TMM-normalised log2 counts per million. Intensities and ratios are
    logged, and other logs stay as they are, unless their samples plainly need normalising. Empty samples,
    control spots, nearly empty and constant genes are dropped, and repeated identifiers merged; every row
    that goes is in `dropped`. Nothing is imputed or centred, and preparing twice changes no value.

    Parameters
    ----------
    scale
        What the values are, if they are recognised wrongly. "intensity" logs TPM and FPKM as they are, and
        "log" leaves the values alone.
    normalise
        How the samples are made comparable. By default "tmm" for counts; "median" for 2,000 or more
        intensities if the samples differ in level; and else "none".
    depths
        The sample sheet's column of library sizes, for counts of a panel too short to show them.
    min_count
        The reads that a gene needs in a tenth of the samples. By default 10, or 1 in single cells;
        0 keeps all genes with reads.
    floor
        Intensities below this are raised to it. By default, where some are negative, their median size.
    offset
        Added to intensities before the log. By default 1 where zeros are common, and genes that hardly
        ever reach it are dropped.
    min_present
        The share of the samples in which a gene must have a value.
    duplicates
        How rows with the same identifier are merged. By default the "sum" of counts, and the "mean" of
        logs; "best" keeps the highest row, and "keep" all.

    Examples
    --------
    >>> import geneweft as gw
    >>> gw.prepare([[128.0, 512.0], [2048.0, 0.5]]).values.tolist()
    [[7.0, 9.0], [11.0, -1.0]]
    """
    choices = Choices(scale, normalise, depths, min_count, floor, offset, min_present, duplicates)
    settle(draft := Draft(as_expression(data)), choices)
    return prepared(draft, choices)[0]


def settle(draft: Draft, choices: Choices) -> None:
    """The steps that need no design: empty samples and control spots go, and the scale is settled."""
    for name, kind in (("scale", KnownScale), ("normalise", Normalisation), ("duplicates", Duplicates)):
        if (value := getattr(choices, name)) is not None:
            check_choice(name, value, kind)
    _drop_empty_samples(draft)
    _drop_controls(draft)
    as_intensities = choices.floor is not None or choices.offset is not None
    into_reads = not as_intensities and choices.normalise not in ("median", "quantile", "none")
    settle_scale(draft, choices.scale, draft.probe(), into_reads=into_reads)
    _refuse_misfits(draft.genes.scale, choices)
    if draft.genes.scale == "counts":
        refuse_negative(draft.genes.genes, draft.summary.low < 0)
        if np.nanmax(draft.summary.high) > 0:
            draft.drop_samples(draft.column_sums() == 0, "no reads")


def prepared(
    draft: Draft, choices: Choices, groups: np.ndarray | None = None
) -> tuple[Expression, np.ndarray | None]:
    """The rest of `prepare`, with the depths if the result is log-CPM. `groups` are by given sample."""
    if draft.genes.scale == "counts":
        logs, depths = _from_counts(draft, choices, groups)
    else:
        logs, depths = _from_signals(draft, choices, groups), None
    return (quantile_normalise(logs), None) if choices.normalise == "quantile" else (logs, depths)


def _drop_empty_samples(draft: Draft) -> None:
    if not draft.summary.n_values.any():
        raise GeneweftError("The table holds no values.")
    if draft.summary.n_values.max() < draft.shape[1]:
        draft.drop_samples(draft.column_sums(np.isfinite) == 0, "no values")


def _drop_controls(draft: Draft) -> None:
    if CONTROL in draft.genes.gene_info:
        controls = draft.genes.gene_info[CONTROL].isin([NEGATIVE_CONTROL, POSITIVE_CONTROL]).to_numpy()
        if controls.any() and not controls.all():
            draft.drop_genes(controls, "a control spot", noted=False)
            draft.note(f"Dropped {counted(int(controls.sum()), 'control spot')}.")


def _drop_dead_genes(draft: Draft, min_present: float) -> None:
    drop_scarce(draft, min_present)
    if draft.shape[1] > 1:
        drop_constant(draft)


def _merge_duplicates(draft: Draft, choices: Choices) -> None:
    if choices.duplicates != "keep":
        draft.merge_duplicates(choices.duplicates)


def _refuse_misfits(scale: Scale, choices: Choices) -> None:
    """An option that does not apply shows that the user takes the data for something else."""
    linear, counts = scale in ("intensity", "ratio"), scale == "counts"
    misfits = {
        f"normalise={choices.normalise!r} is for counts": not counts and choices.normalise in DEPTH_NAMES,
        "min_count is for counts": not counts and choices.min_count is not None,
        "depths is for counts": not counts and choices.depths is not None,
        "floor is for intensities": not linear and choices.floor is not None,
        "offset is for intensities": not linear and choices.offset is not None,
    }
    for misfit in (misfit for misfit, holds in misfits.items() if holds):
        raise GeneweftError(
            f"{misfit}, and the values seem to be {SCALE_NAMES.get(scale, 'of another kind')}. "
            "Leave the option out, or say with `scale` what they are."
        )


def _from_counts(
    draft: Draft, choices: Choices, groups: np.ndarray | None
) -> tuple[Expression, np.ndarray | None]:
    _merge_duplicates(draft, choices)
    drop_scarce(draft, choices.min_present)
    is_panel, totals = draft.shape[0] < LONGEST_PANEL, draft.column_sums()
    draft.drop_genes(draft.summary.high == 0, "no reads")
    shallow = is_shallow(totals, lambda: np.mean(draft.probe() == 0))
    min_count, n_samples = choices.min_count, draft.shape[1]
    min_samples = None if groups is None else samples_needed(groups[draft.columns])
    if shallow:
        min_samples = min(max(n_samples // 100, 3), n_samples)
    drop_low_counts(draft, (1 if shallow else 10) if min_count is None else min_count, min_samples)
    draft.drop_samples(draft.column_sums() == 0, "hardly any reads")
    if choices.normalise == "none":
        take_logs(draft, offset=1)
        _drop_dead_genes(draft, choices.min_present)
        return replace(draft.expression(), level="absolute"), None

    counts = draft.values()
    if choices.depths is not None:
        depths, source = depths_from_sheet(draft.samples.T, choices.depths), f"the column {choices.depths}"
    else:
        # Single cells are too sparse for TMM.
        method = choices.normalise or ("total" if shallow else "tmm")
        method = cast(Depth, method if method in DEPTH_NAMES else "total")
        depths, source = effective_depths(counts, draft.samples.genes, method), DEPTH_NAMES[method]
        kept = None if groups is None else groups[draft.columns]
        if is_panel and not (shallow or choices.normalise):
            if panel_moves_whole(depths, kept, len(counts)):
                depths, source = np.full(len(depths), depths.mean()), "their mean, alike for all"
            elif kept is not None and (steady := by_steady_genes(counts, depths, kept)) is not None:
                depths, source = steady, "the steadier half of the genes"
    draft.note(on_log_cpm(depths, source), scale="log", level="absolute")
    draft.restart(into_log_cpm(counts, depths))
    _drop_dead_genes(draft, choices.min_present)
    return (_levelled(draft), None) if choices.normalise == "median" else (draft.expression(), depths)


def _from_signals(draft: Draft, choices: Choices, groups: np.ndarray | None) -> Expression:
    scale, floor, offset = draft.genes.scale, choices.floor, choices.offset
    if scale == "intensity" and floor is None and offset is None:
        floor, offset = _floor_and_offset(draft)
    if scale in ("intensity", "ratio"):
        keep_within(draft, floor, None)
        if offset and scale == "intensity":
            drop_low_values(draft, offset)
        take_logs(draft, offset or 0)
    # Dead rows go first, so that none is averaged with a live one.
    _drop_dead_genes(draft, choices.min_present)
    if not draft.genes.genes.is_unique:
        _merge_duplicates(draft, choices)
        _drop_dead_genes(draft, choices.min_present)
    normalise = choices.normalise
    if draft.genes.scale == "log" and not is_prepared(draft):
        probe = draft.probe()
        level = "absolute" if scale == "intensity" else "relative" if scale == "ratio" else _level(probe)
        draft.genes = replace(draft.genes, level=level)
        if level == "absolute" and choices.scale != "log":
            if scale == "log":
                _drop_floored_genes(draft, probe)
            if normalise is None and _differ_in_loading(draft, probe, groups):
                normalise = "median"
                draft.note(
                    "Most genes rise and fall together from sample to sample, as with depth or loading, so "
                    "the samples need normalising. `normalise`='none' overrides this."
                )
    if normalise == "median" and draft.genes.scale != "log":
        raise GeneweftError("Samples are shifted on a log scale. Take log2 first.")
    return _levelled(draft) if normalise == "median" else draft.expression()


def _differ_in_loading(draft: Draft, probe: np.ndarray, groups: np.ndarray | None) -> bool:
    """A shorter list may have been chosen for moving together, which only replicates can rule out."""
    if len(probe) >= MANY_GENES:
        return are_off_level(probe)
    if groups is None or len(probe) < LONGEST_PANEL:
        return False
    logs = draft.values()
    return are_off_level(logs) and not follow_groups(sample_levels(logs), groups[draft.columns])


def _level(logs: np.ndarray) -> Level:
    """Log ratios and centred values lie on both sides of 0, and the middle gene lies near it.

    So may log-CPM with many faint genes, but its brightest lie far above, and none as far below.
    """
    means = row_means(logs)
    low, high = np.nanquantile(means, [0.01, 0.99])
    if high > max(_BRIGHT_LOG, -1.5 * low):
        return "absolute"
    reach = np.nanquantile(np.abs(means), 0.9) + np.nanstd(logs[:: len(logs) // 500 + 1]) / 2
    around_zero = np.mean(logs < 0) > 0.15 and abs(np.nanmedian(means)) < reach / 3
    return "relative" if around_zero else "absolute"


def _drop_floored_genes(draft: Draft, probe: np.ndarray) -> None:
    floor = np.nanmin(draft.summary.low)
    if len(probe) >= MANY_GENES and np.mean(probe == floor) > _MANY_ZEROS:
        needed = max(draft.shape[1] // 100, 2 if draft.shape[1] > 3 else 1)
        above = draft.per_row(lambda logs: np.count_nonzero(logs > floor, axis=1))
        draft.drop_genes(above < needed, f"no expression: values on the floor of {floor:.3g}")


def _levelled(draft: Draft) -> Expression:
    logs = draft.values()
    shifts = sample_levels(logs)
    logs -= shifts
    draft.note(levelling(shifts))
    return draft.expression(logs)


def _floor_and_offset(draft: Draft) -> tuple[float | None, float | None]:
    """What keeps the log of the faintest values from being missing, or from being the largest signal."""
    if (lowest := np.nanmin(draft.summary.low)) > 0:
        return None, None
    values = sorted_values(draft.probe())
    negative, positive = values[values < 0], values[values > 0]
    if len(positive) == 0:
        raise GeneweftError(
            "No value is above 0, so these are no intensities. Say with `scale` what they are."
        )
    if lowest < 0 and len(negative):
        # Negative intensities are pure noise, and so show how large the noise is.
        return _rounded(min(-np.median(negative), np.quantile(positive, 0.25))), None
    if len(positive) > (1 - _MANY_ZEROS) * len(values):
        return float(min(draft.over_tiles(lambda tile: tile.min(where=tile > 0, initial=np.inf)))), None
    return None, _rounded(max(min(1, np.quantile(positive, 0.99) / 100), positive[0]))


def _rounded(value: float) -> float:
    return float(f"{value:.1g}")
