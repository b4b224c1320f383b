"""The limits and ticks of a chart's axes, the same in its figure and in the report."""

import math
from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np

from ..model.charts import Layer, Panel

_PADDING = 0.05
_MOST_STEPS = 7
_BAR_SHARE = 0.75


class Scale(NamedTuple):
    """`start` lies at the left or the bottom. Ticks are `named` if the chart gave them."""

    start: float
    end: float
    ticks: list[tuple[float, str]]
    named: bool


def scales_of(panel: Panel) -> tuple[Scale, Scale]:
    return (
        _scale(panel.x_limits or _limits(panel, "x", panel.x_ticks), panel.x_ticks),
        _scale(panel.y_limits or _limits(panel, "y", panel.y_ticks), panel.y_ticks),
    )


def round_ticks(low: float, high: float) -> list[tuple[float, str]]:
    """Two to eight round numbers between the limits, with the digits that tell them apart."""
    power = 10.0 ** math.floor(math.log10((high - low) / _MOST_STEPS))
    step = next(power * size for size in (1, 2, 5, 10) if (high - low) / (power * size) <= _MOST_STEPS)
    ticks = np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1) * step
    decimals = max(0, -math.floor(math.log10(step) + 1e-9))
    form = f",.{decimals}f" if decimals < 5 and step < 1e6 else ".10g"
    return [(tick, f"{tick:{form}}".replace("-", "−")) for tick in ticks.tolist()]


def bar_breadth(layer: Layer) -> float:
    steps = np.diff(np.unique(layer.data["y"].dropna()))
    return _BAR_SHARE * float(steps.min() if len(steps) else 1)


def is_grid(panel: Panel) -> bool:
    return any(layer.mark == "cells" for layer in panel.layers)


def _scale(limits: tuple[float, float], names: Mapping[float, str] | None) -> Scale:
    start, end = map(float, limits)
    if start == end:
        start, end = start - (abs(start) or 1) / 2, end + (abs(end) or 1) / 2
    low, high = sorted((start, end))
    if names is None:
        return Scale(start, end, round_ticks(low, high), False)
    return Scale(start, end, sorted((float(at), str(names[at])) for at in names if low <= at <= high), True)


def _limits(panel: Panel, axis: Literal["x", "y"], ticks: Mapping[float, str] | None) -> tuple[float, float]:
    guides = panel.x_guides if axis == "x" else panel.y_guides
    places = np.concatenate([guides, list(ticks or ()), *(_reach(layer, axis) for layer in panel.layers)])
    places = places[np.isfinite(places)]
    if not len(places):
        return 0, 1
    low, high = places.min(), places.max()
    padding = 0 if is_grid(panel) else _PADDING * (high - low)
    marks = {layer.mark for layer in panel.layers}
    if ticks and "points" in marks and not is_grid(panel):  # a named place is the middle of its room
        padding = max(padding, (high - low) / len(ticks) / 3)
    from_zero = low == 0 and axis == "x" and marks & {"bars", "steps"}
    is_labelled = axis == "x" and any(
        layer.mark == "bars" and "label" in layer.data for layer in panel.layers
    )
    return low - (0 if from_zero else padding), high + padding * (4 if is_labelled else 1)


def _reach(layer: Layer, axis: str) -> np.ndarray:
    places = np.concatenate(
        [layer.data[name].to_numpy(float) for name in (axis, f"{axis}2") if name in layer.data] or [[]]
    )
    if layer.mark == "bars" and axis == "x":
        return places if "x2" in layer.data else np.append(places, 0)
    half = 0.5 if layer.mark == "cells" else bar_breadth(layer) / 2 if layer.mark == "bars" else 0
    return np.append(places - half, places + half) if half else places
