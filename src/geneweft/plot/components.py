"""Rows on two principal components."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ..clustering.reduction.pca import PrincipalComponents
from ..model.identifiers import find_ids, id_order
from ..model.partition import Partition
from ..runtime.errors import GeneweftError, check_count, some_of
from ..view.colours import QUANTITY, UNASSIGNED, cluster_colour, level_colour
from ..view.sample_names import short_names
from .canvas import FAINT, INK, Figure, Size, new_figure, styled
from .sheet import fitted, text_width

_MOST_NAMED = 40
_MOST_LEVELS = 13
_FEWEST_FOR_A_SCALE = 7
_MOST_BARS = 10
_NAME_TYPE = 7
_LONGEST_NAME = 1.3


@styled()
def pca(
    components: PrincipalComponents,
    *,
    colour_by: Partition | pd.Series | None = None,
    axes: tuple[int, int] = (1, 2),
    size: Size = (7.6, 5),
) -> Figure:
    """Plot the rows on two principal components, at one scale, beside the variance of the first ten.

    Up to 40 points are named, as far as there is room.

    Parameters
    ----------
    components
        The result of `gw.pca`.
    colour_by
        Clusters, or a value for each row by identifier, such as a column of the sample sheet.
    axes
        The numbers of the components across and up.
    size
        The width and height in inches.
    """
    if not isinstance(components, PrincipalComponents):
        raise GeneweftError("This plot needs the result of gw.pca, as in plot.pca(gw.pca(data.T)).")
    if len(components.variance) < 2:
        raise GeneweftError("There is only one component, and the plot needs two.")
    for number in axes:
        check_count("A component", number, most=len(components.variance))
    points = components.scores.to_numpy()[:, [axes[0] - 1, axes[1] - 1]]
    figure = new_figure(size)
    panels = figure.subplot_mosaic(
        [["map", "key"], ["map", "bars"]], width_ratios=[3, 1], height_ratios=[2, 1]
    )
    plane, area = panels["map"], float(np.clip(4000 / len(points), 2, 45))
    colours = _colouring(colour_by, components.scores.index, panels["key"])
    drawn = plane.scatter(
        points[:, 0], points[:, 1], s=area, linewidths=0, alpha=0.9, rasterized=len(points) > 5000, **colours
    )
    if "cmap" in colours:
        bar = figure.colorbar(drawn, cax=panels["key"].inset_axes((0, 0.1, 0.1, 0.8)))
        bar.set_label(fitted(str(getattr(colour_by, "name", None) or ""), 2, 9))
    plane.set_aspect("equal", adjustable="datalim")
    plane.margins(0.08)
    across, up = (f"PC{n} ({components.variance.iloc[n - 1]:.1%} of the variance)" for n in axes)
    plane.set(xlabel=across, ylabel=up)
    _variance_bars(panels["bars"], components.variance[:_MOST_BARS], axes)
    if len(points) <= _MOST_NAMED:
        figure.draw_without_rendering()
        _name_points(plane, points, components.scores.index)
    return figure


def _colouring(colour_by: Partition | pd.Series | None, ids: pd.Index, key: Axes) -> dict[str, Any]:
    """Options for `scatter`. The legend goes into `key`."""
    key.set_axis_off()
    if colour_by is None:
        return {"color": cluster_colour(1)}
    if isinstance(colour_by, Partition):
        title, cells = "cluster", colour_by.labels_for(ids)
        shown = np.unique(cells[cells > 0])
        levels = {n: (colour_by.names.get(n, str(n)), cluster_colour(n)) for n in shown.tolist()}
    else:
        column = _matched(pd.Series(colour_by), ids)
        if column.dtype.kind in "fiu" and column.nunique() >= _FEWEST_FOR_A_SCALE:
            ramp = LinearSegmentedColormap.from_list("quantity", QUANTITY.stops[1:]).with_extremes(
                bad=UNASSIGNED
            )
            return {"c": column.to_numpy(float, na_value=np.nan), "cmap": ramp, "plotnonfinite": True}
        title, cells = str(column.name or ""), column.to_numpy(object)
        common = pd.Index(
            column[column.astype(str) != ""]
            .dropna()
            .astype(object)
            .value_counts()
            .index[:_MOST_LEVELS]
            .tolist()
        )
        levels = {level: (str(level), level_colour(at)) for at, level in enumerate(common[id_order(common)])}
    entries = list(levels.values())[:_MOST_LEVELS]
    colours = [levels[cell][1] if cell in levels else UNASSIGNED for cell in cells.tolist()]
    entries += [(f"and {len(levels) - len(entries):,} more", "none")] * (len(levels) > len(entries))
    entries += [("none" if len(levels) < _MOST_LEVELS else "other or none", UNASSIGNED)] * (
        UNASSIGNED in colours
    )
    marks = [Line2D([], [], marker="o", linestyle="", color=colour) for _, colour in entries]
    names = [fitted(name, _LONGEST_NAME, 8) for name, _ in entries]
    options = {
        "fontsize": 8,
        "labelspacing": 0.3,
        "handletextpad": 0.2,
        "borderaxespad": 0,
        "alignment": "left",
    }
    key.legend(marks, names, title=fitted(title, _LONGEST_NAME, 9), loc="upper left", **options)
    return {"color": colours}


def _matched(column: pd.Series, ids: pd.Index) -> pd.Series:
    positions = find_ids(ids, column.index, "colour_by")
    if (positions < 0).all():
        raise GeneweftError(
            f"colour_by ({some_of(column.index[:3])}, ...) names no point ({some_of(ids[:3])}, ...)."
        )
    return column.reset_index(drop=True).reindex(positions)


def _variance_bars(panel: Axes, variance: pd.Series, shown: tuple[int, int]) -> None:
    numbers = range(1, len(variance) + 1)
    panel.bar(numbers, variance, color=[INK if number in shown else UNASSIGNED for number in numbers])
    panel.set_xlabel("Component")
    panel.set_ylabel("Variance")
    panel.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    panel.set_xlim(0.3, len(variance) + 0.7)
    panel.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    panel.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def _name_points(plane: Axes, points: np.ndarray, ids: pd.Index) -> None:
    """Each name goes to the first side of its point where it covers nothing. Lengths are inches."""
    dpi = plane.figure.dpi
    places, frame = plane.transData.transform(points) / dpi, np.divide(plane.bbox.extents, dpi)
    taken = np.hstack([places - 0.04, places + 0.04])
    for point, place, name in zip(points, places, short_names(ids), strict=True):
        text = fitted(name, _LONGEST_NAME, _NAME_TYPE)
        half = np.array([text_width(text, _NAME_TYPE) / 2, 0.055])
        for side in ((1, 0), (-1, 0), (0, 1), (0, -1)):
            shift = side * (half + 0.06)
            low, high = place + shift - half, place + shift + half
            covers = ((low < taken[:, 2:]) & (high > taken[:, :2])).all(axis=1).any()
            if not covers and (low >= frame[:2]).all() and (high <= frame[2:]).all():
                taken = np.vstack([taken, [*low, *high]])
                style: dict[str, Any] = {"ha": "center", "va": "center", "size": _NAME_TYPE, "color": FAINT}
                plane.annotate(text, point, 72 * shift, textcoords="offset points", in_layout=False, **style)
                break
