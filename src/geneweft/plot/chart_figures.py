"""Draw a chart that a result describes."""

import math
import textwrap
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.lines import Line2D

from ..model.charts import Chart, Layer, Panel
from ..view.chart_colours import group_colours
from ..view.colours import RAMPS
from .canvas import FAINT, INK, RULE, Figure, Size, new_figure, styled

_DIVERGING = LinearSegmentedColormap.from_list("cells", RAMPS["blue_red"].stops)
_MANY_POINTS = 1000  # from here on points are small, and pixels even in PDF and SVG
_INCHES_PER_LETTER = 0.07
_INCHES_PER_NAMED_ROW = 0.22


@styled()
def chart(described: Chart, *, size: Size | None = None) -> Figure:
    """Draw one of a result's `charts()`.

    Parameters
    ----------
    size
        Width and height in inches; by default to fit the panels.
    """
    panels, colours = described.panels, group_colours(described)
    n_columns = len(panels) if len(panels) <= 3 else min(math.ceil(math.sqrt(len(panels))), 5)
    n_rows = math.ceil(len(panels) / n_columns)
    width, height = _panel_size(panels)
    figure = new_figure(size or (n_columns * width + 1.3 * bool(colours), n_rows * height + 0.4))
    figure.suptitle(described.title, x=0.01, ha="left", fontweight="bold", fontsize=10.5)
    for place, panel in enumerate(panels, 1):
        axes = figure.add_subplot(n_rows, n_columns, place)
        for layer in panel.layers:
            _draw(axes, layer, colours)
        _frame(axes, panel, width, colours)
    if colours:
        keys = [Line2D([], [], color=colour, marker="s", linestyle="") for colour in colours.values()]
        names = [textwrap.fill(name, 28) for name in colours]
        figure.legend(keys, names, loc="outside right center", handletextpad=0.1, ncols=1 + len(keys) // 25)
    if cells := [layer for panel in panels for layer in panel.layers if layer.mark == "cells"]:
        scale = ScalarMappable(Normalize(-cells[0].limit, cells[0].limit), _DIVERGING)
        figure.colorbar(scale, ax=figure.axes, label=described.value_label, shrink=0.5, fraction=0.04)
    return figure


def _panel_size(panels: tuple[Panel, ...]) -> Size:
    width, height = (5.4, 4.0) if len(panels) == 1 else (3.6, 3.2) if len(panels) <= 3 else (2.8, 2.2)
    for panel in panels:
        if panel.y_ticks:
            height = max(height, _INCHES_PER_NAMED_ROW * len(panel.y_ticks) + 1.6)
        if panel.x_ticks:
            margin = _INCHES_PER_LETTER * max(map(len, (panel.y_ticks or {0: ""}).values())) + 1
            per_tick = 0.42 if any(layer.mark == "cells" for layer in panel.layers) else 0.14
            width = max(width, per_tick * len(panel.x_ticks) + margin)
    return min(width, 30), min(height, 40)


def _by_colour(layer: Layer, colours: dict[str, str]) -> Iterator[tuple[str, pd.DataFrame]]:
    data = layer.data
    if "group" not in data:
        yield FAINT if layer.faint else INK, data
        return
    groups = data["group"].astype(str).to_numpy()
    # The largest group lies beneath the others.
    for name in pd.Series(groups).value_counts().index:
        yield colours[name], data[groups == name]


def _draw(axes: Axes, layer: Layer, colours: dict[str, str]) -> None:
    if layer.mark == "cells":
        _draw_cells(axes, layer)
        return
    many, alpha = len(layer.data) >= _MANY_POINTS, 0.35 if layer.faint else 1.0
    for colour, rows in _by_colour(layer, colours):
        x, y = rows["x"].to_numpy(float), rows["y"].to_numpy(float)
        if layer.mark == "points":
            area = (5 if many else 14 if layer.faint else 26) * rows.get("size", 1)
            axes.scatter(x, y, area, color=colour, alpha=alpha, linewidths=0, rasterized=many, zorder=3)
        elif layer.mark == "bars":
            axes.barh(y, x, color=colour, alpha=alpha)
        elif layer.mark == "segments":
            ends = rows[["x", "y", "x2", "y2"]].to_numpy(float).reshape(-1, 2, 2)
            axes.add_collection(LineCollection(list(ends), colors=colour, alpha=alpha, linewidths=0.9))
        elif layer.mark != "text":
            for _, line in rows.groupby("line", sort=False) if "line" in rows else [(0, rows)]:
                _draw_line(axes, layer, line, colour)
        if "label" in rows:
            _draw_labels(axes, rows, beside=layer.mark != "text")
    axes.autoscale_view()


def _draw_line(axes: Axes, layer: Layer, line: pd.DataFrame, colour: str) -> None:
    if layer.mark == "band":
        axes.fill_between(line["x"], line["y"], line["y2"], color=colour, alpha=0.18, linewidth=0)
        return
    style = "steps-post" if layer.mark == "steps" else "default"
    width, alpha = (0.6, 0.35) if layer.faint else (1.7, 1.0)
    axes.plot(line["x"], line["y"], color=colour, linewidth=width, alpha=alpha, drawstyle=style)


def _draw_labels(axes: Axes, rows: pd.DataFrame, beside: bool) -> None:
    named = rows[rows["label"].fillna("") != ""]
    axes.update_datalim(named[["x", "y"]].to_numpy(float))
    offset, align = ((3, 2), "left") if beside else ((0, 0), "center")
    for x, y, label in named[["x", "y", "label"]].to_numpy():
        text = axes.annotate(str(label), (x, y), offset, textcoords="offset points", size=7.5, ha=align)
        text.set_in_layout(False)


def _draw_cells(axes: Axes, layer: Layer) -> None:
    data = layer.data
    centres, shares = data[["x", "y"]].to_numpy(float), data["value"].to_numpy(float) / layer.limit
    squares = centres[:, None] + np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2
    fills = _DIVERGING((shares + 1) / 2)
    axes.add_collection(PolyCollection(list(squares), facecolors=fills, edgecolors="white", linewidths=0.4))
    axes.margins(0)
    axes.autoscale_view()
    axes.spines[:].set_visible(False)
    for (x, y), share, label in zip(centres, shares, data.get("label", ()), strict=False):
        if isinstance(label, str) and label:
            ink = "white" if abs(share) > 0.6 else INK
            axes.text(x, y, label, size=7, ha="center", va="center", color=ink).set_in_layout(False)


def _frame(axes: Axes, panel: Panel, width: float, colours: dict[str, str]) -> None:
    title = "\n".join(
        textwrap.fill(line, int(width / _INCHES_PER_LETTER) - 4) for line in panel.title.split("\n")
    )
    axes.set(title=title, xlabel=panel.x_label, ylabel=panel.y_label)
    if panel.x_ticks is not None:
        names = list(panel.x_ticks.values())
        crowded = _INCHES_PER_LETTER * len(names) * (max(map(len, names), default=0) + 1) > 0.8 * width
        slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
        axes.set_xticks(list(panel.x_ticks), names, **slant)
    if panel.y_ticks is not None:
        axes.set_yticks(list(panel.y_ticks), list(panel.y_ticks.values()))
    for x in panel.x_guides:
        axes.axvline(x, color=RULE, linestyle="--", linewidth=0.8, zorder=0)
    for y in panel.y_guides:
        axes.axhline(y, color=RULE, linestyle="--", linewidth=0.8, zorder=0)
    if panel.x_limits:
        axes.set_xlim(panel.x_limits)
    if panel.y_limits:
        axes.set_ylim(panel.y_limits)
    if not panel.axes:
        axes.set_axis_off()
    if panel.rows_below is not None:
        for row, (group, cells) in enumerate(panel.rows_below.groupby("group", sort=False)):
            for x, label in cells[["x", "label"]].to_numpy():
                colour = colours.get(str(group), INK)
                below = ((x, 0), (0, -44 - 11 * row), ("data", "axes fraction"), "offset points")
                axes.annotate(str(label), *below, size=8, color=colour, ha="center")
