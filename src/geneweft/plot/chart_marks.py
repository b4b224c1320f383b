"""The marks inside one panel of a chart."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..model.charts import Layer
from ..view.chart_colours import groups_of
from ..view.chart_scales import Scale, bar_breadth
from ..view.colours import NO_LEVEL, RAMPS, as_hex, shades
from .canvas import FAINT, INK
from .sheet import Box, Sheet, fitted, text_width

_MANY_POINTS = 1000  # from here on points are small, and pixels even in PDF and SVG
_LABEL_TYPE = 7
_HALF_LINE = 0.055
_FEW_LABELS = 10  # further ones may not cover a labelled point
_MOST_LABELS = 200
_LONGEST_LABEL = 1.6
_DOT = 0.015  # the radius that a label keeps clear of
_SIDES = np.array([(1, 0), (-1, 0), (0, -1), (0, 1), (1, -0.5), (-1, -0.5), (1, 0.5), (-1, 0.5)])
_SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2


def cell_colours(shares: np.ndarray) -> list[str]:
    """For values from -1 to 1."""
    colours = as_hex(shades(RAMPS["blue_red"], (np.nan_to_num(shares) + 1) / 2))
    return np.where(np.isnan(shares), NO_LEVEL, colours).tolist()


class Plane:
    """A box of a sheet with its two scales."""

    def __init__(self, sheet: Sheet, box: Box, x: Scale, y: Scale) -> None:
        self.sheet, self.box = sheet, box
        self.pitch = np.array([box.width / (x.end - x.start), -box.height / (y.end - y.start)])
        self.origin = np.array([box.left, box.bottom]) - self.pitch * (x.start, y.start)
        self.clip = {"clip_box": sheet.clip(box.grown(0.05))}
        self.taken = np.empty((0, 4))

    def at(self, points: np.ndarray) -> np.ndarray:
        return self.origin + self.pitch * points

    def draw(self, layer: Layer, colours: Mapping[str, str]) -> None:
        if layer.mark == "cells":
            self._cells(layer)
        elif layer.mark != "text":
            codes, names = groups_of(layer)
            # The largest group lies beneath the others.
            for code in np.argsort(-np.bincount(codes), kind="stable").tolist():
                colour = colours.get(names[code], FAINT if layer.faint or layer.mark == "bars" else INK)
                self._marks(layer, layer.data[codes == code], colour)

    def label(self, layer: Layer) -> None:
        if "label" not in layer.data:
            return
        rows = layer.data[layer.data["label"].fillna("").astype(str) != ""]
        places, labels = self._places(rows), rows["label"].astype(str)
        if layer.mark == "cells":
            for place, label, value in zip(places, labels, rows["value"], strict=True):
                self._in_cell(place, label, "white" if abs(value) > 0.6 * layer.limit else INK)
            return
        points = self._places(layer.data)
        for place, label in zip(places[:_MOST_LABELS], labels, strict=False):
            if layer.mark != "text":
                self._beside(place, fitted(label, _LONGEST_LABEL, _LABEL_TYPE), places, points)
                continue
            half = min(text_width(label, 7.5), self.box.width) / 2
            x = np.clip(place[0], self.box.left + half, self.box.right - half)
            self.sheet.text(x, place[1], label, 7.5, ha="center", zorder=4)

    def _places(self, rows: pd.DataFrame, x: str = "x", y: str = "y") -> np.ndarray:
        return self.at(np.column_stack([rows[x].to_numpy(float), rows[y].to_numpy(float)]))

    def _marks(self, layer: Layer, rows: pd.DataFrame, colour: str) -> None:
        sheet, places = self.sheet, self._places(rows)
        style = {"alpha": 0.55 if layer.faint else 1, **self.clip}
        if layer.mark == "points":
            many = len(layer.data) >= _MANY_POINTS
            area = np.clip(2400 / len(layer.data), 4, 22) * (0.55 if layer.faint else 1)
            sizes = area * rows["size"].to_numpy(float) if "size" in rows else [area]
            sheet.dots(places, sizes, colour, rasterized=many, **style)
        elif layer.mark == "segments":
            sheet.lines(np.stack([places, self._places(rows, "x2", "y2")], axis=1), colour, 0.9, **style)
        elif layer.mark == "bars":
            starts = self._places(rows.assign(x2=rows.get("x2", 0)), "x2")
            sides = np.column_stack([places[:, 0] - starts[:, 0], np.full(len(rows), bar_breadth(layer))])
            corners = (places + starts)[:, None] / 2 + _SQUARE * (sides * (1, self.pitch[1]))[:, None]
            sheet.shapes(corners, colour, **style)
        else:
            lines = pd.factorize(rows["line"])[0] if "line" in rows else np.zeros(len(rows), dtype=np.int64)
            parts = np.split(np.argsort(lines, kind="stable"), np.cumsum(np.bincount(lines))[:-1])
            if layer.mark == "band":
                other = self._places(rows, y="y2")
                outlines = [np.vstack([places[part], other[part][::-1]]) for part in parts]
                sheet.shapes(
                    [path[~np.isnan(path[:, 1])] for path in outlines], colour, alpha=0.18, **self.clip
                )
            else:
                paths = [_stepped(places[part]) if layer.mark == "steps" else places[part] for part in parts]
                sheet.lines(paths, colour, 0.6 if layer.faint else 1.6, joinstyle="round", **style)

    def _cells(self, layer: Layer) -> None:
        squares = self._places(layer.data)[:, None] + _SQUARE * (np.abs(self.pitch) * 0.96)
        self.sheet.shapes(squares, cell_colours(layer.data["value"].to_numpy(float) / layer.limit))

    def _in_cell(self, place: np.ndarray, label: str, ink: str) -> None:
        lines = label.split("\n")
        width, height = np.abs(self.pitch) * 0.9
        size = min(_LABEL_TYPE, width / max(text_width(line, 1) for line in lines), 64 * height / len(lines))
        label, size = (label, size) if size >= 4 else ("•", 5)
        self.sheet.text(
            place[0],
            place[1],
            label,
            size,
            ink,
            ha="center",
            va="center" if "\n" in label else "center_baseline",
            zorder=4,
        )

    def _beside(self, place: np.ndarray, label: str, labelled: np.ndarray, points: np.ndarray) -> None:
        """On the side of the place where it covers the fewest points, and no label."""
        half = np.array([text_width(label, _LABEL_TYPE) / 2, _HALF_LINE])
        frame, middles = np.array(self.box.grown(0.06)), place + _SIDES * (half + 0.05)
        low, high = (middles - half)[:, None], (middles + half)[:, None]

        def covered(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
            return ((low < ends) & (high > starts)).all(axis=2).sum(axis=1)

        is_free = ((low >= frame[:2]) & (high <= frame[2:])).all(axis=(1, 2))
        is_free &= covered(self.taken[:, :2], self.taken[:, 2:]) == 0
        if len(self.taken) >= _FEW_LABELS:
            is_free &= covered(labelled - _DOT, labelled + _DOT) == 0
        if is_free.any():
            near = points[(np.abs(points[:, 1] - place[1]) < 4 * _HALF_LINE)]
            side = np.where(is_free, covered(near - _DOT, near + _DOT), np.inf).argmin()
            self.taken = np.vstack([self.taken, [*low[side, 0], *high[side, 0]]])
            self.sheet.text(middles[side, 0], middles[side, 1], label, _LABEL_TYPE, ha="center", zorder=4)


def _stepped(points: np.ndarray) -> np.ndarray:
    """Level up to each next point, and then straight up or down."""
    doubled = np.repeat(points, 2, axis=0)
    return np.column_stack([doubled[1:, 0], doubled[:-1, 1]])
