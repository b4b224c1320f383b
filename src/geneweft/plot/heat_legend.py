"""The title above a heat map, and the colour keys below it."""

import numpy as np

from ..view.colours import Ramp, as_hex, shades
from ..view.scene import Scene
from ..view.tracks import MOST_LEVELS, Track
from .canvas import FAINT
from .sheet import MARGIN, Sheet, fitted, text_width, wrapped

_TYPE = 7
_LINE = 0.17
_SWATCH = 0.1
_BAR = 1.5
_MOST_SHARE = 0.25  # of the figure's height


def draw_title(sheet: Sheet, title: str, caption: list[str]) -> float:
    """Draw the title and what was clustered, and give the height at which they end."""
    room, y = sheet.width - 2 * MARGIN, MARGIN
    if title:
        sheet.text(MARGIN, y + 0.08, fitted(title, room, 12, "bold"), 12, weight="bold")
        y += 0.24
    for line in wrapped(caption, "  ·  ", room, 7.5):
        sheet.text(MARGIN, y + 0.06, line, 7.5, FAINT)
        y += 0.15
    return y + 0.08


class Legend:
    """The colour bar at the foot, with a key for each track flowing beside it."""

    def __init__(self, sheet: Sheet, scene: Scene, bottom: float) -> None:
        self.sheet, self.scene = sheet, scene
        self.has_missing = scene.shading.has_missing
        bar = _BAR + 0.75 * self.has_missing
        self.left = MARGIN + max(bar, text_width(scene.shading.caption, _TYPE, "bold")) + 0.3
        tracks = [track for track in scene.samples.tracks + scene.genes.tracks if _needs_key(track, scene)]
        self.entries: list[tuple[float, int, str, list[str]]] = []
        self._flow(tracks)
        n_lines = max([3, *(line + 1 for _, line, _, _ in self.entries)])
        self.top = bottom - MARGIN - n_lines * _LINE

    def _flow(self, tracks: list[Track]) -> None:
        """Give each name and swatch its place. A key starts a new line unless all of it fits."""
        right = self.sheet.width - MARGIN
        x, line = self.left, 0
        for track in tracks:
            items = _items(track, min(1.6, right - self.left - 0.6))
            widths = [
                _swatch_width(colours) + text_width(text, _TYPE, "bold") + 0.07 for text, colours in items
            ]
            if x > self.left and x + sum(widths) > right:
                x, line = self.left, line + 1
            placed: list[tuple[float, int, str, list[str]]] = []
            for (text, colours), width in zip(items, widths, strict=True):
                if x + width > right and placed:
                    x, line = self.left + 0.15, line + 1
                placed.append((x, line, text, colours))
                x += width
            if (line + 1) * _LINE > max(3 * _LINE, _MOST_SHARE * self.sheet.height):
                break
            self.entries += placed
            x += 0.2

    def draw(self, ramp: Ramp, limits: tuple[float, float]) -> None:
        sheet, top = self.sheet, self.top
        sheet.text(MARGIN, top + _LINE / 2, self.scene.shading.caption, _TYPE, weight="bold")
        sheet.gradient(MARGIN, top + 1.45 * _LINE, _BAR, as_hex(shades(ramp, np.linspace(0, 1, 100))))
        low, high = limits
        for share, value, side in ((0, low, "left"), (0.5, (low + high) / 2, "center"), (1, high, "right")):
            label = f"{value:.4g}".replace("-", "−")
            sheet.text(MARGIN + share * _BAR, top + 2.3 * _LINE, label, _TYPE, FAINT, ha=side)
        if self.has_missing:
            sheet.gradient(MARGIN + _BAR + 0.15, top + 1.45 * _LINE, _SWATCH, [ramp.missing])
            sheet.text(MARGIN + _BAR + 0.3, top + 1.45 * _LINE, "missing", _TYPE, FAINT)
        for x, line, text, colours in self.entries:
            y = top + (line + 0.5) * _LINE
            if colours:
                sheet.gradient(x, y, _swatch_width(colours) - 0.04, colours)
            sheet.text(x + _swatch_width(colours), y, text, _TYPE, weight="normal" if colours else "bold")


def _needs_key(track: Track, scene: Scene) -> bool:
    """Gene clusters are named beside the map."""
    is_listed = track.kind == "category" or track in scene.samples.tracks
    return track.kind == "quantity" or (is_listed and len(track.levels) <= MOST_LEVELS + 1)


def _items(track: Track, room: float) -> list[tuple[str, list[str]]]:
    if track.kind == "quantity":
        steps = np.linspace(1, len(track.colours) - 1, 8).astype(int)
        levels = [(f"{track.levels[1]} to {track.levels[-1]}", [track.colours[step] for step in steps])]
    else:
        levels = [(level, [colour]) for level, colour in zip(track.levels, track.colours, strict=True)][1:]
    levels += [(track.levels[0] or "missing", track.colours[:1])] * (0 in track.codes)
    return [(fitted(text, room, _TYPE, "bold"), colours) for text, colours in [(track.name, []), *levels]]


def _swatch_width(colours: list[str]) -> float:
    return 0 if not colours else 0.04 + _SWATCH * (1 if len(colours) == 1 else 4)
