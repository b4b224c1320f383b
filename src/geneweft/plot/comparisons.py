"""Methods side by side, over the numbers of clusters."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.ticker import LogLocator, NullLocator

from ..runtime.errors import GeneweftError
from ..view.colours import level_colour
from .canvas import FAINT, INK, Figure, Size, new_figure, styled
from .sheet import fitted

if TYPE_CHECKING:
    from ..discovery.evaluation.comparison import Comparison

_PANELS = {
    "score": "Score: explained × stability",
    "merit": "Figure of merit (lower is better)",
    "stability": "Stability (bootstrap Jaccard)",
    "silhouette": "Mean silhouette",
    "davies_bouldin": "Davies-Bouldin (lower is better)",
    "agreement": "Agreement with other methods",
    "adjusted_rand": "Agreement with the classes",
    "enriched": "Share of clusters enriched",
    "terms": "Telling terms",
}
_MARKERS = "osD^vP<>X"
_MOST_TICKS = 8


@styled()
def comparison(
    result: "Comparison", *, measures: Sequence[str] | None = None, size: Size | None = None
) -> Figure:
    """A panel for each measure, with a line for each method and a dashed one for random clusters.

    Parameters
    ----------
    result
        From `gw.compare`.
    measures
        The columns of the result's table to draw, such as `["merit"]`. By default all.
    size
        Width and height in inches.
    """
    known = [name for name in _PANELS if name in result.table]
    measures = known if measures is None else np.ravel(measures).tolist()
    if not measures or not set(measures) <= set(known):
        raise GeneweftError(f"measures must be among {', '.join(known)}, not {measures!r}.")
    methods = list(dict.fromkeys(name for name, _ in result.partitions))
    counts = sorted(set(result.table["n_clusters"]))
    across = 2 if len(measures) == 4 else min(len(measures), 3)
    down = math.ceil(len(measures) / across)
    figure = new_figure(size or ((6.4, 4) if len(measures) == 1 else (1.5 + 3.2 * across, 0.2 + 2.7 * down)))
    for place, measure in enumerate(measures):
        axes = figure.add_subplot(down, across, place + 1, xlabel="Clusters")
        axes.set_title(_PANELS[measure])
        values = result.table.pivot(index="n_clusters", columns="method", values=measure)
        lines = [
            axes.plot(values[name], markersize=4, **_style(name, rank))[0]
            for rank, name in enumerate(methods)
        ]
        if measure == "davies_bouldin" and (values > 0).all(axis=None):
            axes.set_yscale("log")  # random clusters score many times more
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axes.yaxis.set_major_formatter("{x:g}")
            axes.yaxis.set_minor_locator(NullLocator())
        if counts[-1] > 6 * counts[0]:
            axes.set_xscale("log")
        ticks = counts[:: -(-len(counts) // _MOST_TICKS)]
        axes.set_xticks(ticks, map(str, ticks))
        axes.xaxis.set_minor_locator(NullLocator())
    best = result.table.iloc[0]
    ring = figure.axes[0].plot(
        best["n_clusters"], best[measures[0]], "o", markersize=11, color=INK, fillstyle="none"
    )
    names = [fitted(name, 1.3, 9) for name in [*methods, "best score"]]
    figure.legend([*lines, *ring], names, loc="outside right upper")
    return figure


def _style(method: str, rank: int) -> dict[str, Any]:
    if method == "random":
        return {"color": FAINT, "linestyle": "--", "marker": "."}
    return {"color": level_colour(rank), "marker": _MARKERS[rank % len(_MARKERS)]}
