"""The key of a chart, the same in its figure and in the report."""

from collections.abc import Iterable, Mapping
from itertools import count

import numpy as np
import pandas as pd

from ..model.charts import Chart, Layer
from .colours import UNASSIGNED, cluster_colour, level_colour

MISSING = "missing"


def groups_of(layer: Layer) -> tuple[np.ndarray, list[str]]:
    """The place of each mark among the layer's groups, and their names. Without groups, the name is ""."""
    if "group" not in layer.data:
        return np.zeros(len(layer.data), dtype=np.int64), [""]
    codes, names = pd.factorize(layer.data["group"], use_na_sentinel=False)
    return codes, [MISSING if pd.isna(name) else str(name) for name in names]


def group_colours(chart: Chart, keys: Iterable[Mapping[str, str]] = ()) -> dict[str, str]:
    """The colour of each group that is drawn, in the order of the key.

    If one of the `keys`, such as that of a heat map's track, has all the levels, they keep its colours.
    """
    drawn = {name: None for panel in chart.panels for layer in panel.layers for name in groups_of(layer)[1]}
    groups = [name for name in dict(chart.groups) | drawn if name and name in drawn]
    levels = [name for name in groups if chart.groups.get(name) is None and name != MISSING]
    in_turn = dict(zip(levels, map(level_colour, count()), strict=False))
    known = next((key for key in keys if key.keys() >= in_turn.keys()), in_turn)
    return {
        name: known.get(name, UNASSIGNED)
        if (number := chart.groups.get(name)) is None
        else cluster_colour(number)
        for name in sorted(groups, key=lambda name: name == MISSING)
    }


def value_range(chart: Chart) -> tuple[float, float] | None:
    """The ends of the key to the colours of cells, if there are any."""
    cells = [layer for panel in chart.panels for layer in panel.layers if layer.mark == "cells"]
    if not cells:
        return None
    is_signed = any((layer.data["value"] < 0).any() for layer in cells)
    return -cells[0].limit if is_signed else 0, cells[0].limit
