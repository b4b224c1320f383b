"""Sequence logos."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.textpath import TextPath

from ..model.motif import Motif
from ..runtime.errors import GeneweftError, check_count
from .canvas import FAINT, Figure, Size, new_figure, styled
from .sheet import fitted

_COLOURS = {"A": "#009e73", "C": "#0072b2", "G": "#e69f00", "T": "#d55e00"}
_PANEL = (3.1, 1.45)


@styled()
def motif_logos(motifs: Any, *, most: int = 24, size: Size | None = None) -> Figure:
    """Draw each motif as a logo, whose letters are as tall as their share of the position's information.

    Parameters
    ----------
    motifs
        The result of `find_motifs` or `enrich_motifs`, or a list of motifs.
    most
        The most logos to draw. A result shows each cluster's strongest motif before any second one.
    size
        Width and height in inches.
    """
    check_count("most", most)
    panels = _findings(motifs, most) if hasattr(motifs, "table") else _plain(motifs, most)
    if not panels:
        raise GeneweftError("There is no motif to draw.")
    n_columns = min(3, len(panels))
    n_rows = -(-len(panels) // n_columns)
    figure = new_figure(size or (_PANEL[0] * n_columns + 0.4, _PANEL[1] * n_rows))
    for at, (motif, title, evidence) in enumerate(panels):
        axes = figure.add_subplot(n_rows, n_columns, at + 1)
        draw_logo(axes, motif.frequencies)
        axes.set(xlim=(0, max(12, len(motif))), xticks=[], yticks=[0, 1, 2])
        axes.spines["bottom"].set_visible(False)
        axes.set_ylabel("" if at % n_columns else "bits")
        room = figure.get_figwidth() / n_columns - 0.6
        axes.set_title(fitted(title, room, 8.5), fontsize=8.5, pad=14 if evidence else 4)
        style: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points", "color": FAINT}
        axes.annotate(fitted(evidence, room, 7.5), (0, 1), (0, 4), size=7.5, **style)
    return figure


def draw_logo(axes: Axes, frequencies: np.ndarray) -> None:
    """Fill the positions 0 to the width, and 0 to 2 bits."""
    bits = 2 + (frequencies * np.log2(frequencies.clip(min=1e-9))).sum(axis=1, keepdims=True)
    heights = frequencies * bits
    bottoms = np.zeros_like(heights)
    order = heights.argsort(axis=1)
    stacked = np.take_along_axis(heights, order, axis=1)
    np.put_along_axis(bottoms, order, stacked.cumsum(axis=1) - stacked, axis=1)
    for base, (letter, colour) in enumerate(_COLOURS.items()):
        outline, codes = np.asarray(_glyph(letter).vertices), _glyph(letter).codes
        paths = [
            Path(outline * np.array([0.94, height]) + [place + 0.03, bottoms[place, base]], codes)
            for place, height in enumerate(heights[:, base])
            if height > 0.005
        ]
        axes.add_artist(PathPatch(Path.make_compound_path(*paths), facecolor=colour, linewidth=0))
    axes.set(xlim=(0, len(frequencies)), ylim=(0, 2))


@cache
def _glyph(letter: str) -> Path:
    """The outline, stretched over the unit square."""
    outline = TextPath((0, 0), letter, size=1, prop=FontProperties(family="DejaVu Sans", weight="bold"))
    box = outline.get_extents()
    return Path((outline.vertices - box.min) / box.size, outline.codes)


def _findings(result: Any, most: int) -> list[tuple[Motif, str, str]]:
    motifs = {motif.id: motif for motif in result.motifs}
    table = result.table.assign(turn=result.table.groupby("cluster").cumcount())
    panels = []
    for row in table.sort_values(["turn", "p_corrected"]).head(most).sort_index().itertuples():
        motif = motifs[row.motif]
        name = row.consensus if motif.name == motif.id else f"{'like ' * hasattr(row, 'pattern')}{motif.name}"
        evidence = f"{row.with_motif:,} of {row.size:,} genes, {row.fold:.1f}-fold, p = {row.p_corrected:.1g}"
        cluster = fitted(str(getattr(row, "cluster_name", f"Cluster {row.cluster}")), 1.1, 8.5)
        panels.append((motif, f"{cluster}: {name}", evidence))
    return panels


def _plain(motifs: Motif | Sequence[Motif], most: int) -> list[tuple[Motif, str, str]]:
    listed = [motifs] if isinstance(motifs, Motif) else motifs
    return [(motif, motif.name, "") for motif in listed[:most]]


def figures(found: Any) -> dict[str, Figure]:
    return {found.stem: motif_logos(found)} if found.motifs else {}
