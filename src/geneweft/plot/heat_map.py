"""The clustered heat map."""

from collections.abc import Sequence

import numpy as np

from ..model.expression import Data
from ..model.partition import Clusters
from ..model.tree import Tree
from ..view.arrangement import Order, choose
from ..view.captions import what_was_clustered
from ..view.colours import Palette, ramp_of
from ..view.findings import Findings
from ..view.scene import Rows, Scene, as_scene
from ..view.shading import Show, check_limits
from .callouts import MOST_NAMED_GENES, callout_width, draw_callouts
from .canvas import FAINT, Figure, Size, styled
from .heat_legend import Legend, draw_title
from .heat_panel import GAP, HeatPanel, label_size
from .sheet import MARGIN, Box, Sheet, fitted, text_width, told_apart

_LEAST = (6.0, 4.5)
_LONGEST_GENE_LABEL = 3.2
_TRACK_NAMES = 1.0
_MOST_NAMED_SAMPLES = 100


@styled()
def heatmap(
    data: Findings | Data,
    *,
    gene_tree: Tree | None = None,
    sample_tree: Tree | None = None,
    gene_clusters: Clusters = None,
    sample_clusters: Clusters = None,
    gene_order: Order = "auto",
    sample_order: Order = "auto",
    genes: Rows = "auto",
    means: bool = False,
    tracks: Sequence[str] | None = None,
    show: Show = "auto",
    palette: Palette = "blue_red",
    limits: tuple[float, float] | None = None,
    title: str | None = None,
    size: Size | None = None,
) -> Figure:
    """Draw a heat map with its trees, cluster bars, annotation tracks and each cluster's best terms.

    Genes and samples are named when there is room to read the names. Rows that share a line of pixels
    are averaged, so every gene counts at any size; a cell is grey only if all its values are missing.
    Time grows with the number of values, and little memory is needed beyond the data.

    Parameters
    ----------
    data
        The result of `gw.run`, or a matrix with genes as rows.
    gene_tree, sample_tree, gene_clusters, sample_clusters
        What to arrange the matrix by, matched to it by identifier. Any may be absent.
    gene_order, sample_order
        "clusters" draws each cluster as a block with its own part of the tree, and pale lines gather
        the blocks. "auto" does so if the clusters were found without the tree, and else follows the
        "tree". "input" keeps the order of the data. "design" puts the samples in order of condition and
        time, as "auto" does for the result of an experiment; "time" is the same.
    genes
        "all", or only those that are "clustered", such as the responding genes. "auto" is the latter for
        the result of an experiment or a cohort, and for any other of `run` that has most genes in no module.
    means
        Show the mean of each condition, or else of each cluster of samples, in place of its samples.
    tracks
        The columns of the sample sheet to draw above the map; "group" or "subtype" names the clusters of
        samples. By default, up to five: those of the design, and then the traits that matter most.
    show
        "values", or each row "centred" on its mean, or its "z_scores". Counts, intensities and plain
        ratios are logged first. "auto" shows log ratios as they are, and centres other values unless
        they were clustered by Euclidean or Manhattan distance. The colour bar says what is shown.
    palette
        "blue_red" and "blue_yellow" are safe for colour-blind readers; "green_red" is Eisen's.
    limits
        The values at the two ends of the palette. By default, about 3% of the cells lie beyond them.
    title
        By default that of the analysis.
    size
        Width and height in inches; by default they follow the shape of the data.

    Examples
    --------
    >>> import numpy as np
    >>> data = np.random.default_rng(0).normal(size=(30, 8))
    >>> figure = gw.plot.heatmap(data, gene_tree=gw.hierarchical(data), size=(6, 6))
    >>> figure.get_size_inches().tolist()
    [6.0, 6.0]
    """
    ramp = ramp_of(palette)
    check_limits(limits)
    scene = as_scene(
        data,
        show,
        gene_tree=gene_tree,
        sample_tree=sample_tree,
        gene_clusters=gene_clusters,
        sample_clusters=sample_clusters,
    )
    scene = scene if tracks is None else scene.with_tracks(tracks)
    scene = scene.with_means() if means else scene
    rows = choose(scene.genes.arrangements, gene_order, "gene_order")
    if only_clustered := scene.shows_only_clustered(genes):
        rows = rows.only(scene.genes.labels > 0)
    columns = choose(scene.samples.arrangements, "auto" if means else sample_order, "sample_order")
    sheet = Sheet(size or _natural_size(scene, rows.order), _LEAST)
    caption = what_was_clustered(scene, only_clustered, (rows.joins is not None, columns.joins is not None))
    top = draw_title(sheet, scene.findings.title if title is None else title, caption)
    legend = Legend(sheet, scene, sheet.height)
    right, tree_width = sheet.width - MARGIN, min(1.0, 0.11 * sheet.width)
    callouts = min(callout_width(scene), 0.35 * sheet.width)

    def panel_with(gene_labels: float) -> HeatPanel:
        beside = max(gene_labels + callouts, _TRACK_NAMES * bool(scene.samples.tracks))
        frame = Box(MARGIN, top, right - beside, legend.top - 0.1)
        return HeatPanel(sheet, scene, rows, columns, frame, tree_width)

    panel, labels = panel_with(0), 0.0
    if type_size := label_size(panel.cells.height / len(rows.order)):
        labels = min(_gene_label_width(scene, rows.order, type_size), 0.55 * sheet.width - callouts)
        panel = panel_with(labels)  # a narrower map has no longer sample names, so the rows still fit
        _draw_gene_labels(panel, labels, type_size)
    legend.draw(ramp, panel.draw(ramp, limits))
    if scene.genes.cards:
        draw_callouts(panel, panel.cells.right + labels + 0.06, right)
    return sheet.figure


def _natural_size(scene: Scene, rows: np.ndarray) -> Size:
    n_genes, n_samples = len(rows), len(scene.samples.names)
    named = n_genes <= MOST_NAMED_GENES
    beside = callout_width(scene) + (_gene_label_width(scene, rows, 7) if named else 0)
    cells = np.clip(0.3 * n_samples, 1.5 if named else 3, 6.6)
    if n_samples <= _MOST_NAMED_SAMPLES:
        cells = max(cells, 0.075 * n_samples)
    left = 1.5 + 0.17 * len(scene.genes.tracks)
    width = left + cells + max(beside, _TRACK_NAMES * bool(scene.samples.tracks))
    height = np.clip(0.22 * n_genes, 2, 8.2 if named else 7) + 2.5 + 0.2 * len(scene.samples.tracks)
    return round(max(_LEAST[0], width), 1), round(height, 1)


def _gene_label_width(scene: Scene, rows: np.ndarray, size: float) -> float:
    genes = scene.genes
    names = max(text_width(genes.name_of(row), size) for row in rows)
    texts = max(text_width(genes.descriptions[row], size) for row in rows) if genes.descriptions else 0
    return min(_LONGEST_GENE_LABEL, names + texts + (7 if texts else 4) * GAP)


def _draw_gene_labels(panel: HeatPanel, width: float, size: float) -> None:
    genes, left = panel.scene.genes, panel.cells.right + 2 * GAP
    room = width - 4 * GAP
    names = told_apart([genes.name_of(row) for row in panel.rows.order], room, size)
    indent = max(text_width(name, size) for name in names) + 3 * GAP
    middles = (panel.row_edges[:-1] + panel.row_edges[1:]) / 2
    for row, name, y in zip(panel.rows.order, names, middles, strict=True):
        panel.sheet.text(left, y, name, size)
        if genes.descriptions and room - indent > 0.2:
            panel.sheet.text(
                left + indent, y, fitted(genes.descriptions[row], room - indent, size), size, FAINT
            )
