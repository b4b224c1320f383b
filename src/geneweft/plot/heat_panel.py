"""The cells of a heat map, with the trees, tracks and sample names around them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from matplotlib.colors import ListedColormap, Normalize

from ..view.arrangement import Arrangement, are_together, run_starts, runs
from ..view.colours import Ramp, as_rgb, shades
from ..view.sample_names import short_names
from ..view.scene import Axis, Scene
from ..view.shading import run_means
from ..view.tracks import Track
from .branches import branches_of, combs
from .canvas import DPI, FAINT, INK
from .cell_image import CellImage
from .sheet import Box, Sheet, fitted, text_width, told_apart

TRACK = 0.13  # the breadth of a track
GAP = 0.035
_TREE_COLOUR, _COMB_COLOUR = "#3a4450", "#a3abb6"
_SMALLEST_TYPE, _LONG_NAME_TYPE, _LABEL_TYPE, _TRACK_TYPE = 4.2, 5.5, 8, 7
_MOST_UNASSIGNED = 0.12  # of the height
_LONGEST_SAMPLE_NAME = 1.3
_MOST_BORDERS = 40
_MOST_DRAWN_CELLS = 2500


def label_size(pitch: float) -> float:
    """The type size for labels that lie `pitch` inches apart, or 0 if they could not be read."""
    size = min(_LABEL_TYPE, pitch * 72 / 1.25)
    return size if size >= _SMALLEST_TYPE else 0


@dataclass(frozen=True, eq=False)
class HeatPanel:
    """`frame` holds the trees and tracks as well as the cells; gene labels are the caller's."""

    sheet: Sheet
    scene: Scene
    rows: Arrangement
    columns: Arrangement
    frame: Box
    tree_width: float

    @cached_property
    def cells(self) -> Box:
        top = self.frame.top + len(self.scene.samples.tracks) * (TRACK + GAP)
        if self.columns.joins is not None:
            top += min(0.7, 0.12 * self.frame.height) + GAP
        names = self.sample_names.values()
        foot = max((text_width(name, self._sample_type) for name in names), default=0)
        if self.scene.genes.tracks:
            foot = max(foot, *(text_width(self._track_name(t), _TRACK_TYPE) for t in self.scene.genes.tracks))
        return Box(self._left, top, self.frame.right, self.frame.bottom - foot - 2 * GAP)

    @cached_property
    def squeezed(self) -> int:
        """The number of unassigned genes at the foot, if they are many and get less than their share."""
        n, unassigned = len(self.rows.order), int((self.scene.genes.labels[self.rows.order] == 0).sum())
        if self.rows.kind != "clusters" or label_size(self.cells.height / n):
            return 0
        return unassigned if unassigned > _MOST_UNASSIGNED * n else 0

    @cached_property
    def row_edges(self) -> np.ndarray:
        n, box = len(self.rows.order), self.cells
        knee = box.bottom - _MOST_UNASSIGNED * box.height * bool(self.squeezed)
        return np.interp(np.arange(n + 1), [0, n - self.squeezed, n], [box.top, knee, box.bottom])

    @cached_property
    def column_edges(self) -> np.ndarray:
        return np.linspace(self.cells.left, self.cells.right, len(self.columns.order) + 1)

    def draw(self, ramp: Ramp, limits: tuple[float, float] | None) -> tuple[float, float]:
        """Draw all, and give the values at the two ends of the ramp."""
        limits = self._draw_cells(ramp, limits)
        self._draw_borders()
        self._draw_side(self.scene.genes, self.rows, self.row_edges, self.frame.left, self.cells.left, True)
        self._draw_side(
            self.scene.samples, self.columns, self.column_edges, self.frame.top, self.cells.top, False
        )
        for place, name in self.sample_names.items():
            x = self.column_edges[place : place + 2].mean()
            self.sheet.text(
                x, self.cells.bottom + 1.5 * GAP, name, self._sample_type, rotation=90, ha="right"
            )
        return limits

    @property
    def _left(self) -> float:
        tree = self.tree_width + GAP if self.rows.joins is not None else 0
        return self.frame.left + tree + len(self.scene.genes.tracks) * (TRACK + GAP)

    @cached_property
    def _whole_names(self) -> list[str]:
        return short_names(self.scene.samples.names[column] for column in self.columns.order)

    @property
    def _name_room(self) -> float:
        return min(_LONGEST_SAMPLE_NAME, self.frame.height / 4)

    @cached_property
    def _sample_type(self) -> float:
        """Long names are set smaller before they are cut."""
        if not (size := label_size((self.frame.right - self._left) / len(self.columns.order))):
            return 0
        longest = max(text_width(name, 1) for name in self._whole_names)
        return min(size, max(_LONG_NAME_TYPE, self._name_room / (longest or 1)))

    @cached_property
    def sample_names(self) -> dict[int, str]:
        if not (size := self._sample_type):
            return {}
        return dict(enumerate(told_apart(self._whole_names, self._name_room, size)))

    def _track_name(self, track: Track) -> str:
        return fitted(track.name, 0.9, _TRACK_TYPE)

    def _pixel_starts(self, edges: np.ndarray) -> np.ndarray:
        """The first item of each line of pixels, or every item if there is room."""
        n_pixels = max(1, int((edges[-1] - edges[0]) * self.sheet.scale * DPI))
        if len(edges) - 1 <= n_pixels and np.allclose(np.diff(edges), edges[1] - edges[0]):
            return np.arange(len(edges) - 1)
        return np.searchsorted(edges, np.linspace(edges[0], edges[-1], n_pixels + 1)[:-1], "right") - 1

    def _draw_cells(self, ramp: Ramp, limits: tuple[float, float] | None) -> tuple[float, float]:
        starts, lines = np.unique(self._pixel_starts(self.row_edges), return_inverse=True)
        shown = self.scene.shading.pooled(self.rows.order, starts)[lines][:, self.columns.order]
        shown = run_means(shown.T, self._pixel_starts(self.column_edges)).T
        limits = limits or self.scene.shading.colour_range(shown)
        colours = ListedColormap(shades(ramp, np.linspace(0, 1, 255)) / 255).with_extremes(bad=ramp.missing)
        axes = self.sheet.axes(self.cells, "heat map")
        if shown.size <= _MOST_DRAWN_CELLS:  # as shapes, since some PDF viewers blur a coarse image
            axes.pcolormesh(shown, cmap=colours, norm=Normalize(*limits))
            axes.invert_yaxis()
        else:
            image = CellImage(axes, cmap=colours, norm=Normalize(*limits), interpolation="nearest")
            image.set_data(shown)
            axes.add_image(image).set_extent(image.get_extent())
        return limits

    def _draw_borders(self) -> None:
        """White lines between the groups that are large enough to spare them."""
        box, lines = self.cells, []
        for x in _borders(self.scene.sample_groups(self.columns)[0][self.columns.order], self.column_edges):
            lines.append([(x, box.top), (x, box.bottom)])
        for track in self.scene.genes.tracks:
            if track.kind in ("pattern", "cluster"):
                codes = track.codes[self.rows.order]
                if len(track.levels) <= _MOST_BORDERS and are_together(codes):
                    lines += [[(box.left, y), (box.right, y)] for y in _borders(codes, self.row_edges)]
        self.sheet.lines(lines, "white", 0.8, zorder=2)

    def _draw_side(
        self, axis: Axis, way: Arrangement, edges: np.ndarray, outer: float, inner: float, upright: bool
    ) -> None:
        """The tree and the tracks of one axis, between the `outer` edge of the frame and the cells."""
        across = inner - len(axis.tracks) * (TRACK + GAP)
        if way.joins is not None and axis.tree is not None:
            forks, roots = branches_of(axis.tree, way.joins, edges)
            patterns = [track.codes[way.order] for track in axis.tracks if track.kind == "pattern"]
            borders = edges[run_starts(patterns[0])] if patterns else edges[:0]
            width = float(np.interp((edges[-1] - edges[0]) / len(edges), [0.01, 0.1], [0.4, 0.8]))
            for paths, colour in ((combs(roots, borders), _COMB_COLOUR), (forks, _TREE_COLOUR)):
                paths[..., 1] = across - GAP - paths[..., 1] * (across - GAP - outer)
                self.sheet.lines(paths[..., ::-1] if upright else paths, colour, width)
        for track in axis.tracks:
            self._draw_track(track, way, edges, across, upright)
            middle, name = across + TRACK / 2, self._track_name(track)
            if upright:
                y = self.cells.bottom + 1.5 * GAP
                self.sheet.text(middle, y, name, _TRACK_TYPE, FAINT, rotation=90, ha="right")
            else:
                self.sheet.text(self.cells.right + 2 * GAP, middle, name, _TRACK_TYPE, FAINT)
            across += TRACK + GAP

    def _draw_track(
        self, track: Track, way: Arrangement, edges: np.ndarray, at: float, upright: bool
    ) -> None:
        starts = np.unique(self._pixel_starts(edges))
        places = np.append(edges[starts], edges[-1])
        blocks = [(code, places[a], places[b]) for code, a, b in runs(track.codes[way.order[starts]])]
        boxes = [Box(at, a, at + TRACK, b) if upright else Box(a, at, b, at + TRACK) for _, a, b in blocks]
        self.sheet.boxes(boxes, [track.colours[code] for code, _, _ in blocks])
        if track.kind == "quantity" or (upright and track.kind == "category"):
            return
        for (code, a, b), box in zip(blocks, boxes, strict=True):
            name = track.levels[code]
            if track.numbers and (upright or text_width(name, 6, "bold") >= b - a - GAP):
                name = str(track.numbers[code])
            if code and b - a > 0.11 and text_width(name, 6, "bold") < b - a - GAP and name.isprintable():
                turned = upright and text_width(name, 6, "bold") > TRACK
                ink = INK if as_rgb([track.colours[code]])[0] @ (0.3, 0.6, 0.1) > 150 else "white"
                x, y = (box.left + box.right) / 2, (box.top + box.bottom) / 2
                self.sheet.text(x, y, name, 6, ink, ha="center", weight="bold", rotation=90 * turned)


def _borders(groups: np.ndarray, edges: np.ndarray) -> list[float]:
    blocks = [(edges[start], edges[end]) for _, start, end in runs(groups)]
    roomy = [end - start > 0.04 for start, end in blocks]
    return [block[0] for place, block in enumerate(blocks) if place and roomy[place] and roomy[place - 1]]
