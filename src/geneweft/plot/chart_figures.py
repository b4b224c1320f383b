"""Draw a chart that a result describes."""

import math
from collections.abc import Mapping

import numpy as np

from ..model.charts import Chart
from ..view.chart_colours import group_colours, value_range
from ..view.chart_scales import is_grid
from .canvas import FAINT, Figure, Size, styled
from .chart_marks import cell_colours
from .chart_panel import LINE, TYPE, Margins, PanelDrawing
from .sheet import MARGIN, Box, Sheet, fitted, in_lines, text_width

_NAMED_ROW, _NAMED_COLUMN, _CELL_COLUMN = 0.19, 0.16, 0.42
_SWATCH, _BAR = 0.1, 1.1
_MOST_KEYS = 40
_LARGEST = 24


@styled()
def chart(described: Chart, *, size: Size | None = None) -> Figure:
    """Draw one of a result's `charts()`.

    Parameters
    ----------
    size
        Width and height in inches; by default to fit the panels.
    """
    colours = group_colours(described)
    natural = _natural_width(described)
    width = (natural if size is None else max(size[0], 0.6 * natural)) - 2 * MARGIN
    drawing = ChartDrawing(described, colours, width)
    title = in_lines(described.title, width, 10.5, "bold", most=2)
    caption = in_lines(described.caption, width, 7)
    head, foot = MARGIN + 0.2 * len(title) + 0.03, MARGIN + 0.13 * len(caption) + 0.05 * bool(caption)
    whole = (width + 2 * MARGIN, head + drawing.height + foot)
    shrink = min(1, _LARGEST / max(whole))
    sheet = Sheet(size or (whole[0] * shrink, whole[1] * shrink), (whole[0], whole[1] * (0.7 if size else 1)))
    for row, line in enumerate(title):
        sheet.text(MARGIN, MARGIN + 0.07 + 0.2 * row, line, 10.5, weight="bold")
    for row, line in enumerate(caption):
        sheet.text(MARGIN, sheet.height - foot + 0.13 * (row + 1), line, 7, FAINT)
    drawing.draw(sheet, Box(MARGIN, head, sheet.width - MARGIN, sheet.height - foot))
    return sheet.figure


class ChartDrawing:
    """A chart's key and grid of panels, measured for a `width`. `height` is what it would like."""

    def __init__(
        self, described: Chart, colours: Mapping[str, str], width: float, tallest: float = 3.2
    ) -> None:
        self.chart, self.colours = described, colours
        panels = described.panels
        self.across = _across(len(panels))
        one_x, one_y = (
            len({getattr(panel, name) for panel in panels}) == 1 for name in ("x_label", "y_label")
        )
        panel_drawings = [
            PanelDrawing(
                panel,
                width / self.across,
                x_label=not one_x or place >= len(panels) - self.across,
                y_label=not one_y or place % self.across == 0,
            )
            for place, panel in enumerate(panels)
        ]
        self.rows = [
            panel_drawings[start : start + self.across] for start in range(0, len(panels), self.across)
        ]
        self.margins = [Margins(*np.max([one.margins for one in row], axis=0)) for row in self.rows]
        self.margins[1:] = [row._replace(top=row.top + 0.1) for row in self.margins[1:]]
        self.keys, self.key_height = self._flow_key(width)
        usual = min(tallest, 3.2 if len(panels) == 1 else 2.4 if len(panels) <= 4 else 1.45)
        self.plot_heights = [max(_plot_height(one, usual) for one in row) for row in self.rows]
        self.height = self.key_height + sum(self.plot_heights) + sum(m.top + m.bottom for m in self.margins)

    def draw(self, sheet: Sheet, box: Box) -> None:
        self._draw_key(sheet, box)
        stretch = max(0.2, 1 + (box.height - self.height) / (sum(self.plot_heights) or 1))
        top, step = box.top + self.key_height, box.width / self.across
        for row, margins, height in zip(self.rows, self.margins, self.plot_heights, strict=True):
            top += margins.top
            for column, panel in enumerate(row):
                left = box.left + column * step
                indent = max(line[column].margins.left for line in self.rows if column < len(line))
                plot = Box(left + indent, top, left + step - margins.right, top + height * stretch)
                panel.draw(sheet, plot, self.colours, left + min(indent, 0.5))
            top += height * stretch + margins.bottom

    def _flow_key(self, width: float) -> tuple[list[tuple[float, int, str, str]], float]:
        """The place, line, name and colour of each key, after the colour bar, and the height of all."""
        has_bar = value_range(self.chart) is not None
        x, line, keys = has_bar * (text_width(self.chart.value_label, TYPE) + _BAR + 1), 0, []
        for name, colour in self.colours.items() if len(self.colours) <= _MOST_KEYS else ():
            name = fitted(name, width - 0.3, TYPE)
            length = _SWATCH + text_width(name, TYPE) + 0.2
            if x and x + length > width:
                x, line = 0, line + 1
            keys.append((x, line, name, colour))
            x += length
        return keys, (LINE * (line + 1) + 0.06) * bool(x)

    def _draw_key(self, sheet: Sheet, box: Box) -> None:
        for x, line, name, colour in self.keys:
            left, y = box.left + x, box.top + LINE * (line + 0.5)
            sheet.boxes([Box(left, y - _SWATCH / 2, left + _SWATCH, y + _SWATCH / 2)], colour)
            sheet.text(left + _SWATCH + 0.04, y, name, TYPE)
        if ends := value_range(self.chart):
            left, y = box.left + text_width(self.chart.value_label, TYPE) + 0.4, box.top + LINE / 2
            sheet.text(box.left, y, self.chart.value_label, TYPE)
            sheet.gradient(left, y, _BAR, cell_colours(np.linspace(ends[0] / ends[1], 1, 50)))
            for x, value, side in ((left - 0.04, ends[0], "right"), (left + _BAR + 0.04, ends[1], "left")):
                sheet.text(x, y, f"{value:.3g}".replace("-", "−"), TYPE, FAINT, ha=side)


def _across(n_panels: int) -> int:
    return max(1, n_panels if n_panels <= 3 else min(math.ceil(math.sqrt(n_panels)), 5))


def _natural_width(described: Chart) -> float:
    panels = described.panels
    width = 5.8 if len(panels) == 1 else 3.7 if len(panels) <= 4 else 2.6
    for panel in panels:
        names = min(
            3.4, max((text_width(str(name), TYPE) for name in (panel.y_ticks or {}).values()), default=0)
        )
        columns = (_CELL_COLUMN if is_grid(panel) else _NAMED_COLUMN) * len(panel.x_ticks or ())
        width = max(width, names + max(min(columns, 12), 0.9 * names, 1.6) + 0.6)
    return width * _across(len(panels)) + 2 * MARGIN


def _plot_height(drawing: PanelDrawing, usual: float) -> float:
    if not drawing.y.named or not drawing.y.ticks:
        return usual
    marks = {layer.mark for layer in drawing.panel.layers}
    n_rows = len(drawing.y.ticks)
    least = min(usual, 0.4 * n_rows) if marks & {"cells", "bars"} else usual
    return max(least, min(_NAMED_ROW * n_rows * (1.25 if "cells" in marks else 1), 20))
