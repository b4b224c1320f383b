"""The reading of a design, in plain sentences."""

from collections.abc import Sequence

import numpy as np

from ...model.design import Column, Design
from ...model.time_points import describe_series
from ...runtime.errors import counted, some_of
from .sheet import sizes_of


def describe(design: Design, from_names: bool) -> tuple[str, ...]:
    """What kind of study it is; then the blocks, batches and survival; then any samples without a place."""
    groups, n_samples = design.groups, counted(len(design.samples), "sample")
    factors = " by ".join(map(_with_levels, (*design.with_role("condition"), *design.with_role("time"))))
    source = ", going by the samples' names" if from_names else ""
    traits = [column.name for column in design.with_role("trait")]
    if design.ratio is not None:
        first = (
            f"Read as an experiment: {len(design.samples)} replicates of the ratio {design.ratio.levels[0]}."
        )
    elif design.kind == "experiment":
        low, high = sizes_of(groups).min(), sizes_of(groups).max()
        each = counted(high, "sample") if low == high else f"{low} to {high} samples"
        first = f"Read as an experiment{source}: {factors}, with {each} in each group."
    elif design.kind == "cohort":
        first = f"Read as a cohort of {n_samples}"
        first += f", with the trait{'s' * (len(traits) > 1)} {some_of(traits)}." if traits else "."
    else:
        courses = f"time courses {describe_series(design.courses)}" if design.courses else ""
        first = f"Read as a series of {n_samples} without replicates"
        first += f": {factors or courses}." if factors or courses else "."
    parts = [
        _are(design.with_role("block"), "block", "blocks"),
        _are(design.with_role("batch"), "batch", "batches"),
    ]
    if (survival := design.survival) is not None and survival.events is not None:
        parts.append(
            f"{survival.name} is a censored time with {counted(int(np.nansum(survival.events)), 'event')}"
        )
    sentences = [first, f"The column {'; '.join(filter(None, parts))}." if any(parts) else ""]
    if design.kind == "experiment" and (groups < 0).any():
        sentences.append(
            f"No condition is given for {some_of(design.samples[groups < 0])}: left out of the tests."
        )
    return tuple(filter(None, sentences))


def confounding(design: Design, names: Sequence[str]) -> str:
    factors = " and ".join(column.name for column in design.with_role("condition", "time"))
    return (
        f"{' and '.join(names)} {'is' if len(names) == 1 else 'are'} confounded with {factors}, and "
        "cannot be allowed for: differences between conditions may come from how the samples were handled."
    )


def _with_levels(column: Column) -> str:
    if column.role == "time" and len(column.levels) > 2:
        low, high = np.nanmin(column.values), np.nanmax(column.values)
        span = f"{low:g} to {high:g} {column.unit}".strip()
        if low != round(low, 2):  # of another unit, as a week is among months
            span = f"{column.levels[0]} to {column.levels[-1]}"
        return f"{column.name} ({len(column.levels)} times from {span})"
    return f"{column.name} ({some_of(column.levels)})"


def _are(columns: Sequence[Column], noun: str, plural: str) -> str:
    return "; ".join(
        f"{column.name} gives {counted(len(column.levels), noun, plural)}"
        if column.levels
        else f"{column.name} is a covariate"
        for column in columns
    )
