"""One panel of a chart: its title, axes and marks, laid out by measure."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..model.charts import Panel
from ..view.chart_scales import Scale, is_grid, scales_of
from .canvas import FAINT, INK, RULE
from .chart_marks import Plane
from .sheet import Box, Sheet, fitted, in_lines, text_width, told_apart

TYPE = 7.5
LINE = 0.15
_TITLE_TYPE = 8.5
_TICK = 0.035
_SLANT = 0.71  # the sine of 45 degrees
_LONGEST_SLANTED, _LONGEST_ROW_NAME = 1.5, 3.4


class Margins(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class PanelDrawing:
    """A panel in a room of some `width`. Inner panels of a grid leave shared axis labels to the outer."""

    def __init__(self, panel: Panel, width: float, x_label: bool = True, y_label: bool = True) -> None:
        self.panel = panel
        self.x, self.y = scales_of(panel)
        self.x_label, self.y_label = panel.x_label * x_label, panel.y_label * y_label
        self.rows = [] if panel.rows_below is None else list(panel.rows_below.groupby("group", sort=False))
        self.y_names = told_apart(
            [name for _, name in self.y.ticks], min(_LONGEST_ROW_NAME, 0.55 * width), TYPE
        )
        self.x_names = [name for _, name in self.x.ticks]
        left = _widest(self.y_names) + 0.08 + 1.2 * LINE * bool(panel.y_label)
        left = max(left, 0.3 * bool(self.rows))
        self.slanted = (
            self.x.named and not _all_numbers(self.x_names) and _crowded(self.x, width - left - 0.1)
        )
        foot = LINE + 0.04
        if self.slanted:
            self.x_names = told_apart(self.x_names, _LONGEST_SLANTED, TYPE)
            foot = _SLANT * _widest(self.x_names) + LINE
            left = max(left, _SLANT * _widest(self.x_names[:1]) - 0.05)
        self.label_depth = foot + LINE / 2
        foot += (LINE + 0.03) * bool(self.x_label) + LINE * len(self.rows)
        if not panel.axes:
            left, foot = 0.05, 0.05
        lines = panel.title.split("\n") if panel.title else []
        self.title = [part for line in lines for part in in_lines(line, width - 0.55, _TITLE_TYPE, most=3)]
        self.margins = Margins(left, LINE * len(self.title) + 0.08, 0.15, foot)

    def draw(self, sheet: Sheet, box: Box, colours: Mapping[str, str], title_left: float) -> None:
        """The marks fill the box, and the rest lies around it."""
        plane, panel = Plane(sheet, box, self.x, self.y), self.panel
        for row, line in enumerate(self.title):
            y = box.top - 0.14 - LINE * (len(self.title) - 1 - row)
            sheet.text(title_left, y, line, _TITLE_TYPE)
        guides = [[(x, self.y.start), (x, self.y.end)] for x in panel.x_guides]
        guides += [[(self.x.start, y), (self.x.end, y)] for y in panel.y_guides]
        if guides:
            sheet.lines(plane.at(np.array(guides)), RULE, 0.8, linestyles="--", **plane.clip)
        layers = [layer for layer in panel.layers if len(layer.data)]
        for layer in layers:
            plane.draw(layer, colours)
        for layer in layers:
            plane.label(layer)
        if panel.axes:
            self._draw_axes(plane)
            self._draw_rows(plane, colours)

    def _draw_axes(self, plane: Plane) -> None:
        sheet, box = plane.sheet, plane.box
        rules = [[(box.left, box.top), (box.left, box.bottom), (box.right, box.bottom)]]
        xs = [plane.at(np.array([at, 0]))[0] for at, _ in self.x.ticks]
        ys = [plane.at(np.array([0, at]))[1] for at, _ in self.y.ticks]
        widths = [LINE if self.slanted else text_width(name, TYPE) + 0.05 for name in self.x_names]
        slant = {"rotation": 45, "ha": "right"} if self.slanted else {"ha": "center"}
        for tick in with_room(xs, widths):
            rules.append([(xs[tick], box.bottom), (xs[tick], box.bottom + _TICK)])
            y = box.bottom + (0.07 if self.slanted else 0.11)
            sheet.text(xs[tick], y, self.x_names[tick], TYPE, INK if self.x.named else FAINT, **slant)
        for tick in with_room(ys, [0.11] * len(ys)):
            rules.append([(box.left - _TICK, ys[tick]), (box.left, ys[tick])])
            ink = INK if self.y.named else FAINT
            sheet.text(box.left - 0.06, ys[tick], self.y_names[tick], TYPE, ink, ha="right")
        if not is_grid(self.panel):
            sheet.lines(rules, FAINT, 0.6)
        if self.x_label:
            label = fitted(self.x_label, box.width + 0.3, TYPE)
            sheet.text((box.left + box.right) / 2, box.bottom + self.label_depth, label, TYPE, ha="center")
        if self.y_label:
            x, label = box.left - _widest(self.y_names) - 0.17, fitted(self.y_label, box.height + 0.4, TYPE)
            sheet.text(x, (box.top + box.bottom) / 2, label, TYPE, ha="center", rotation=90)

    def _draw_rows(self, plane: Plane, colours: Mapping[str, str]) -> None:
        sheet, box = plane.sheet, plane.box
        if self.rows:
            y = box.bottom + self.margins.bottom - LINE * (len(self.rows) + 0.5)
            sheet.text(box.left - 0.28, y, self.panel.rows_label, TYPE, FAINT)
        for row, (group, cells) in enumerate(self.rows):
            y = box.bottom + self.margins.bottom - LINE * (len(self.rows) - row - 0.5)
            if colour := colours.get(str(group)):
                sheet.boxes([Box(box.left - 0.28, y - 0.04, box.left - 0.2, y + 0.04)], colour)
            else:
                sheet.text(box.left - 0.15, y, fitted(str(group), self.margins.left, TYPE), TYPE, ha="right")
            for x, label in zip(cells["x"], cells["label"], strict=True):
                sheet.text(plane.at(np.array([x, 0]))[0], y, str(label), TYPE, FAINT, ha="center")


def _widest(names: list[str]) -> float:
    return max((text_width(name, TYPE) for name in names), default=0)


def _all_numbers(names: list[str]) -> bool:
    return all(name.replace(".", "").lstrip("-−").isdigit() for name in names)


def _crowded(scale: Scale, length: float) -> bool:
    places = [at * length / abs(scale.end - scale.start) for at, _ in scale.ticks]
    widths = [text_width(name, TYPE) + 0.05 for _, name in scale.ticks]
    return len(with_room(places, widths)) < len(places)


def with_room(places: list[float], widths: list[float]) -> list[int]:
    """The ticks whose labels clear the last one that was kept."""
    kept: list[int] = []
    for tick, (place, width) in enumerate(zip(places, widths, strict=True)):
        if not kept or abs(place - places[kept[-1]]) >= (width + widths[kept[-1]]) / 2:
            kept.append(tick)
    return kept
