"""The inside of the panels of a profile plot: lines, bands and ticks."""

import math
from typing import NamedTuple

import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.ticker import MaxNLocator

from ..view.colours import cluster_colour
from ..view.sample_axis import Stretch
from .canvas import FAINT, INK, RULE
from .sheet import Box, Sheet, fitted, in_lines, text_width

TYPE = 7.5
LINE = 0.15
LONGEST_NAME = 1.1


class Summary(NamedTuple):
    size: int
    mean: np.ndarray
    band: np.ndarray
    members: np.ndarray


class Panels:
    """Gathers the lines of all panels into a few collections, which is what keeps hundreds of them quick."""

    def __init__(
        self, sheet: Sheet, stretches: list[Stretch], limits: tuple[float, float], title_lines: int
    ) -> None:
        self.sheet, self.stretches, self.limits, self.title_lines = sheet, stretches, limits, title_lines
        self.ticks = [
            t for t in MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(*limits) if limits[0] <= t <= limits[1]
        ]
        self.rules: list[list[tuple[float, float]]] = []
        self.layers: dict[str, list[tuple[np.ndarray, tuple[float, ...]]]] = {
            "band": [],
            "member": [],
            "mean": [],
        }
        self.thickness = 1.0

    def add(self, box: Box, number: int, name: str, summary: Summary | None) -> None:
        count = f"{summary.size:,}" if summary else "0"
        room = box.width - text_width(f"  ({count})", TYPE)
        name = f"Cluster {name}" if name == str(number) and room > 0.9 else name
        lines = in_lines(name, room, TYPE, most=self.title_lines)
        lines[-1] += f"  ({count})"
        for row, line in enumerate(reversed(lines)):
            self.sheet.text(box.left, box.top - 0.07 - row * LINE, line, TYPE, INK if summary else FAINT)
        self.rules.append([(box.left, box.top), (box.left, box.bottom), (box.right, box.bottom)])
        if self.limits[0] < 0 < self.limits[1]:
            self.rules.append([(x, float(self._y(box, 0.0))) for x in (box.left, box.right)])
        self.thickness, start = min(0.7 + 0.6 * box.height, 1.8), 0
        if summary is None:
            return
        for stretch in self.stretches:
            self._add_stretch(
                box, cluster_colour(number), stretch, summary, slice(start, start + len(stretch.places))
            )
            start += len(stretch.places)

    def _add_stretch(self, box: Box, colour: str, stretch: Stretch, summary: Summary, part: slice) -> None:
        x = self._x(box, stretch.places)

        def path(values: np.ndarray) -> np.ndarray:
            points = np.column_stack([x, self._y(box, values[part])])[~np.isnan(values[part])]
            return points if len(points) != 1 else points + np.array([[-0.02, 0], [0.02, 0]])

        if len(mean := path(summary.mean)):
            outline = np.vstack([path(summary.band[0]), path(summary.band[1])[::-1]])
            # A member's line breaks where it leaves the scale, as it would mislead along the edge.
            members = summary.members[:, part]
            heights = self._y(box, np.where(members == members.clip(*self.limits), members, np.nan))
            lines = np.stack(np.broadcast_arrays(x, heights), axis=2)
            self.layers["band"].append((outline, to_rgba(colour, 0.25)))
            self.layers["member"] += [(line, to_rgba(colour, 0.22)) for line in lines]
            self.layers["mean"].append((mean, (*(0.65 * channel for channel in to_rgba(colour)[:3]), 1)))

    def label_values(self, box: Box) -> None:
        spacing = box.height * (self.ticks[1] - self.ticks[0]) / (self.limits[1] - self.limits[0])
        for tick in self.ticks[:: math.ceil(0.12 / spacing)]:
            y = float(self._y(box, tick))
            self.rules.append([(box.left - 0.03, y), (box.left, y)])
            self.sheet.text(box.left - 0.05, y, f"{tick:.5g}".replace("-", "−"), TYPE, FAINT, ha="right")

    def label_samples(self, box: Box) -> None:
        """As many ticks as fit, each within its own stretch."""
        for stretch in self.stretches:
            x, upright = self._x(box, stretch.places), stretch.unit is None
            half = 0.05 if upright else max(text_width(label, TYPE) for label in stretch.labels) / 2
            spacing = 2 * half + (0.02 if upright else 0.07)
            free, end = -np.inf, x[-1] + (half + 1e-9 if len(self.stretches) == 1 else -half / 2)
            for at, label in _even_ticks(stretch, x, spacing):
                if at >= free and at + half <= end and not (upright and stretch.name):
                    free = at + spacing
                    self._tick(at, box.bottom, label, upright)
            if stretch.name or not upright:
                name = stretch.name if len(self.stretches) > 1 else f"{stretch.name} time".strip()
                with_unit = f"{name} ({stretch.unit})" if stretch.unit else name
                room = x[-1] - x[0] + 0.02 * box.width
                text = with_unit if text_width(with_unit, TYPE) <= room else fitted(name, room, TYPE)
                if len(text) > 4 or text == name:
                    self.sheet.text((x[0] + x[-1]) / 2, box.bottom + 0.1 + LINE, text, TYPE, ha="center")

    def _tick(self, x: float, y: float, label: str, upright: bool) -> None:
        self.rules.append([(x, y), (x, y + 0.03)])
        if upright:
            self.sheet.text(
                x, y + 0.06, fitted(label, LONGEST_NAME, TYPE), TYPE, FAINT, ha="right", rotation=90
            )
        else:
            self.sheet.text(x, y + 0.1, label, TYPE, FAINT, ha="center")

    def finish(self) -> None:
        self.sheet.lines(self.rules, RULE, 0.6)
        self.sheet.shapes(*self._layer("band"))
        self.sheet.lines(*self._layer("member"), 0.4)
        self.sheet.lines(*self._layer("mean"), self.thickness)

    def _layer(self, name: str) -> tuple[list[np.ndarray], list[tuple[float, ...]]]:
        return [path for path, _ in self.layers[name]], [colour for _, colour in self.layers[name]]

    def _x(self, box: Box, places: np.ndarray) -> np.ndarray:
        return box.left + box.width * (0.03 + 0.94 * places)

    def _y(self, box: Box, values: np.ndarray | float) -> np.ndarray:
        low, high = self.limits
        return box.bottom - box.height * (np.clip(values, low, high) - low) / (high - low)


def _even_ticks(stretch: Stretch, x: np.ndarray, spacing: float) -> list[tuple[float, str]]:
    """Places and labels: every point if all fit, and else round times or every so many points."""
    if len(x) == 1 or np.diff(x).min() >= spacing:
        return list(zip(x, stretch.labels, strict=True))
    n_gaps = max(1, int((x[-1] - x[0]) / spacing))
    if (times := stretch.times) is None:
        return list(zip(x, stretch.labels, strict=True))[:: math.ceil((len(x) - 1) / n_gaps)]
    ticks = MaxNLocator(n_gaps, steps=[1, 2, 3, 5, 6, 10], min_n_ticks=1).tick_values(times[0], times[-1])
    return [(np.interp(tick, times, x), f"{tick:.4g}") for tick in ticks if times[0] <= tick <= times[-1]]
