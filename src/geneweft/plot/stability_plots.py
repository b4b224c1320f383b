"""Silhouettes, the consensus matrix, and a tree with the support of its branches."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator

from ..view.arrangement import runs
from ..view.colours import NO_LEVEL, as_rgb, cluster_colour
from ..view.sample_names import short_names
from .canvas import ACCENT, FAINT, INK, RULE, Figure, Size, new_figure, styled
from .sheet import fitted

if TYPE_CHECKING:
    from ..validation.consensus_clustering import Consensus
    from ..validation.multiscale_bootstrap import Support
    from ..validation.resampling import Stability
    from ..validation.silhouette import Silhouettes

_LINE = 0.135  # inches that a line of small text takes
_NAME_ROOM = 1.6
_MOST_PIXELS = 1200
_MOST_NAMED_LEAVES = 300
_SHADES = LinearSegmentedColormap.from_list("consensus", ["#ffffff", "#69a5d3", "#12396b"]).with_extremes(
    bad=NO_LEVEL
)


@styled()
def silhouettes(
    result: "Silhouettes", stability: "Stability | None" = None, *, size: Size | None = None
) -> Figure:
    """Each item's silhouette width, cluster by cluster. Bars to the left are items nearer another cluster.

    Parameters
    ----------
    result
        From `gw.silhouettes`, or the `silhouettes` of `gw.cluster_shape`.
    stability
        From `gw.stability` of the same clusters: their Jaccard indices are then shown too.
    size
        Width and height in inches.
    """
    rows = result.table.dropna(subset="silhouette").sort_values(
        ["cluster", "silhouette"], ascending=[True, False]
    )
    widths, clusters = rows["silhouette"].to_numpy(), runs(rows["cluster"].to_numpy())
    size = size or (7, float(np.clip(0.27 * len(clusters), 5, 11)))
    gap = len(rows) * min(0.012, 0.2 / len(clusters))
    height = len(rows) + gap * len(clusters)
    outlines, middles = [], []
    for place, (_, start, stop) in enumerate(clusters):
        edges = np.unique(
            np.linspace(start, stop, 2 + _MOST_PIXELS * (stop - start) // len(rows)).round()
        ).astype(int)
        xs, ys = np.repeat(widths[(edges[:-1] + edges[1:] - 1) // 2], 2), np.repeat(edges, 2) + gap * place
        outlines.append(np.column_stack([[0, *xs, 0], ys]))
        middles.append((start + stop) / 2 + gap * place)
    numbers = np.array([number for number, _, _ in clusters])
    figure = new_figure(size)
    axes = figure.add_subplot(xlabel=f"Silhouette width ({result.metric})", ylabel="Cluster (size)")
    axes.add_collection(PolyCollection(outlines, facecolors=list(map(cluster_colour, numbers)), linewidths=0))
    axes.axvline(0, color=INK, linewidth=0.6)
    axes.axvline(result.mean, color=INK, linewidth=0.8, linestyle="--")
    axes.set(xlim=(min(widths.min(), 0) - 0.02, max(widths.max(), 0.1) + 0.02), ylim=(height, -gap))
    axes.set_title(f"Mean silhouette {result.mean:.2f}")
    sizes = np.array([stop - start for _, start, stop in clusters])
    shown = _spaced(np.array(middles), sizes, height * _LINE / max(size[1] - 1, 0.5))
    axes.set_yticks(np.array(middles)[shown], [f"{numbers[i]} ({sizes[i]:,})" for i in shown], size=8)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    if stability is not None:
        table = stability.table.set_index("cluster").reindex(numbers[shown])
        right = axes.secondary_yaxis("right", ylabel="Stability (mean Jaccard index)")
        words = [
            f"{jaccard:.2f} {word}" for jaccard, word in zip(table["jaccard"], table["verdict"], strict=True)
        ]
        right.set_ticks(np.array(middles)[shown], words, size=8)
        right.tick_params(length=0)
        right.spines["right"].set_visible(False)
    return figure


@styled()
def consensus_matrix(result: "Consensus", n_clusters: int | None = None, *, size: Size = (9, 6)) -> Figure:
    """How often each pair of items fell together, beside the PAC of every number of clusters.

    Parameters
    ----------
    result
        From `gw.consensus`.
    n_clusters
        The number of clusters to show. By default the clearest.
    size
        Width and height in inches.
    """
    count = n_clusters or result.n_clusters
    tree = result.tree(count)
    shown = tree.order[
        np.linspace(0, len(tree.ids) - 1, min(len(tree.ids), _MOST_PIXELS)).round().astype(int)
    ]
    labels = tree.cut(count).labels.to_numpy()[shown]
    figure = new_figure(size)
    panels = figure.subplot_mosaic(
        [["matrix", "pac"], ["matrix", "key"]], width_ratios=[2.4, 1], height_ratios=[1, 1]
    )
    axes = panels["matrix"]
    values = result.matrix(count).to_numpy()[np.ix_(shown, shown)]
    image = axes.imshow(values, cmap=_SHADES, vmin=0, vmax=1, interpolation="auto")
    axes.set(xticks=[], yticks=[], frame_on=False)
    if len(shown) * _LINE < min(size[1] - 1, 0.6 * size[0] - _NAME_ROOM / 2):
        axes.set_yticks(range(len(shown)), _names(tree.ids[shown]), size=7)
        axes.tick_params(length=0)
    strip = axes.inset_axes((0, 1.01, 1, 0.03), xticks=[], yticks=[], frame_on=False)
    strip.imshow(as_rgb(list(map(cluster_colour, labels)))[None], aspect="auto", interpolation="nearest")
    strip.set_title(f"Consensus of {len(tree.ids):,} items in {count} clusters")
    _draw_pac(panels["pac"], result.table, count)
    panels["key"].set_axis_off()
    key = panels["key"].inset_axes((0, 0.7, 1, 0.06))
    figure.colorbar(image, key, orientation="horizontal", label="Share of draws in one cluster")
    return figure


@styled()
def supported_tree(result: "Support", *, least: float = 0.95, size: Size | None = None) -> Figure:
    """A tree with each branch's AU probability in per cent, and the well-supported branches in red.

    Parameters
    ----------
    result
        From `gw.branch_support`.
    least
        The AU from which a branch counts as supported.
    size
        Width and height in inches. By default the height leaves room for the names of up to 300 leaves.
    """
    tree, au = result.tree, result.table["au"].to_numpy()[:-1]
    n = len(tree.ids)
    size = size or (7, max(3.5, 1.2 + n * _LINE) if n <= _MOST_NAMED_LEAVES else 12)
    merges, places = tree.monotone_heights, tree.places
    heights = np.append(np.full(n, merges.min() - 0.08 * (np.ptp(merges) or 1)).clip(min=0), merges)
    parents = np.empty(2 * n - 2, dtype=np.int64)
    parents[tree.children] = np.arange(n, 2 * n - 1)[:, None]
    stems = np.stack([[heights[:-1], places[:-1]], [heights[parents], places[:-1]]]).transpose(2, 0, 1)
    forks = np.stack([np.repeat(heights[n:, None], 2, axis=1), places[tree.children]], axis=2)
    supported = n + np.flatnonzero(au >= least)
    figure = new_figure(size)
    axes = figure.add_subplot(xlabel=f"Height ({tree.method} linkage, {tree.metric})", yticks=[])
    axes.add_collection(LineCollection([*stems, *forks], colors=FAINT, linewidths=0.7))
    axes.add_collection(
        LineCollection([*stems[supported], *forks[supported - n]], colors=ACCENT, linewidths=1.6)
    )
    span = float(np.ptp(heights)) or 1.0
    axes.set(xlim=(heights.min() + 1.06 * span, heights.min()), ylim=(n - 0.3, -0.9))
    axes.set_title(f"AU in per cent; red branches reach {100 * least:.0f}")
    axes.spines["left"].set_visible(False)
    line = n * _LINE / max(size[1] - 1.15, 0.5)
    if line <= 1:
        axes.set_yticks(range(n), _names(tree.ids[tree.order]), size=7)
        axes.tick_params(axis="y", left=False, labelleft=False, labelright=True)
    taken = np.empty((0, 2))
    room = (span * 0.24 / max(size[0] - _NAME_ROOM - 0.5, 0.5), 0.8 * line)
    for node in n + np.lexsort([-tree.sizes[n:-1], au < least])[:_MOST_NAMED_LEAVES]:
        point = heights[node], places[node]
        if not (np.abs(taken - point) < room).all(axis=1).any():
            taken, colour = np.vstack([taken, point]), ACCENT if au[node - n] >= least else INK
            style: dict[str, Any] = {"textcoords": "offset points", "ha": "right", "size": 6, "color": colour}
            axes.annotate(f"{np.floor(100 * au[node - n]):.0f}", point, (-1.5, 1.5), **style)
    return figure


def _draw_pac(axes: Axes, table: pd.DataFrame, count: int) -> None:
    axes.plot(table["n_clusters"], table["pac"], "o-", color=RULE, markerfacecolor=FAINT, markeredgewidth=0)
    axes.plot(count, table.set_index("n_clusters")["pac"][count], "o", color=ACCENT)
    axes.set(xlabel="Clusters", ylabel="Ambiguous pairs (PAC)", ylim=(-0.02, None))
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))


def _spaced(places: np.ndarray, sizes: np.ndarray, room: float) -> list[int]:
    """The labels that fit, the largest clusters' first."""
    shown: list[int] = []
    for candidate in np.argsort(-sizes, kind="stable").tolist():
        if (np.abs(places[shown] - places[candidate]) >= room).all():
            shown.append(candidate)
    return sorted(shown)


def _names(ids: pd.Index) -> list[str]:
    return [fitted(name, _NAME_ROOM, 7) for name in short_names(ids)]


def figures(result: Any) -> dict[str, Figure]:
    """Those of an Assessment."""
    drawn = {
        "silhouettes": result.shape and silhouettes(result.shape.silhouettes, result.stability),
        "consensus": result.consensus and consensus_matrix(result.consensus),
        "support": result.support and supported_tree(result.support),
    }
    return {name: figure for name, figure in drawn.items() if figure is not None}
