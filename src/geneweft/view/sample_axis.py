"""Where samples lie along the axis of a profile plot: time courses side by side, each in numeric order."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..model.design import TimeSeries
from .sample_names import short_names

_GAP = 0.025
UNEVEN = 0.4  # a median step below this share of the mean step would crowd the early times


class Stretch(NamedTuple):
    """Points that a line joins. Each is one sample, or the replicates at one time."""

    name: str
    unit: str | None  # None if these are no times
    columns: list[np.ndarray]
    places: np.ndarray  # from 0 to 1 along the whole axis
    labels: list[str]
    times: np.ndarray | None = None  # if the places are to scale


def stretches_of(samples: pd.Index, courses: Sequence[TimeSeries]) -> list[Stretch]:
    """Samples outside the time courses come last, in their own order."""
    stretches = [_of_course(course) for course in courses]
    rest = np.setdiff1d(np.arange(len(samples)), [at for course in courses for at in course.columns])
    if len(rest):
        labels = short_names(samples[rest])
        stretches.append(
            Stretch("other" if courses else "", None, list(rest[:, None]), _even(len(rest)), labels)
        )
    counts = np.array([len(stretch.places) for stretch in stretches])
    gap = min(_GAP, 0.2 / len(stretches))
    widths = counts / counts.sum() * (1 - gap * (len(stretches) - 1))
    starts = np.cumsum(widths + gap) - widths - gap
    return [
        stretch._replace(places=start + width * stretch.places)
        for stretch, start, width in zip(stretches, starts, widths, strict=True)
    ]


def _of_course(course: TimeSeries) -> Stretch:
    times, firsts = np.unique(course.times, return_index=True)
    steps = np.diff(times)
    to_scale = len(steps) and np.median(steps) >= UNEVEN * steps.mean()
    places = (times - times[0]) / steps.sum() if to_scale else _even(len(times))
    labels = [f"{time:.4g}" for time in times]
    columns = np.split(course.columns, firsts[1:])
    return Stretch(course.name, course.unit, columns, places, labels, times if to_scale else None)


def _even(count: int) -> np.ndarray:
    return np.linspace(0, 1, count) if count > 1 else np.array([0.5])
