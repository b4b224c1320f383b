"""A figure laid out by measure, from its top left corner: far quicker than a layout engine."""

import re
from functools import lru_cache
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox, IdentityTransform, TransformedBbox

from ..runtime.errors import GeneweftError
from .canvas import INK, Figure, Size
from .quick_text import QuickText, outline

MARGIN = 0.18
_SLACK = 1.03  # for kerning, and for rounding to pixels
_BREAK = re.compile(r"(?<![=<]) (?![=<])")  # "p = 0.01" stays on one line
_WIDEST = 1.2  # ems, for a letter from another font


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def grown(self, by: float) -> "Box":
        return Box(self.left - by, self.top - by, self.right + by, self.bottom + by)


class Sheet:
    """Lengths are inches and type sizes are points. A figure under `least` is drawn to a smaller scale."""

    def __init__(self, size: Size, least: Size) -> None:
        if len(size) != 2 or not all(1 <= side <= 100 for side in size):
            raise GeneweftError(f"size must be a width and a height of 1 to 100 inches, not {size!r}.")
        self.scale = min(1, size[0] / least[0], size[1] / least[1])
        self.width, self.height = size[0] / self.scale, size[1] / self.scale
        self.figure = Figure(figsize=size)
        flip = Affine2D().scale(1 / self.width, -1 / self.height).translate(0, 1)
        self._to_figure = flip + self.figure.transFigure

    def axes(self, box: Box, label: str) -> Axes:
        corner = (box.left / self.width, 1 - box.bottom / self.height)
        axes = self.figure.add_axes((*corner, box.width / self.width, box.height / self.height), label=label)
        axes.set_axis_off()
        return axes

    def text(self, x: float, y: float, text: str, size: float, colour: str = INK, **options: Any) -> None:
        """One line, with its middle at the height y."""
        options = {"va": "center_baseline", "rotation_mode": "anchor", **options}
        drawn = QuickText(
            x, y, text, size=size * self.scale, color=colour, transform=self._to_figure, **options
        )
        drawn.set_figure(self.figure)
        self.figure.texts.append(drawn)

    def lines(self, paths: Any, colour: Any, width: float, **options: Any) -> None:
        options = {"zorder": 1, **options}  # all in the order of drawing
        self.figure.add_artist(
            LineCollection(
                paths, colors=colour, linewidths=width * self.scale, transform=self._to_figure, **options
            )
        )

    def shapes(self, outlines: Any, colours: Any, **options: Any) -> None:
        self.figure.add_artist(
            PolyCollection(outlines, facecolors=colours, linewidths=0, transform=self._to_figure, **options)
        )

    def boxes(self, boxes: list[Box], colours: Any) -> None:
        corners = [
            [(b.left, b.top), (b.right, b.top), (b.right, b.bottom), (b.left, b.bottom)] for b in boxes
        ]
        self.shapes(corners, colours, antialiased=False)

    def gradient(self, left: float, y: float, width: float, colours: list[str]) -> None:
        """A strip of a key. Each step lies under the next, which leaves no hairlines in a PDF."""
        starts = np.linspace(left, left + width, len(colours), endpoint=False)
        self.boxes([Box(x, y - 0.05, left + width, y + 0.05) for x in starts], colours)

    def dots(self, places: np.ndarray, areas: Any, colour: str, **options: Any) -> None:
        """Areas are in square points."""
        dots = PathCollection(
            [Path.circle(radius=0.5)],
            sizes=np.multiply(areas, self.scale**2),
            offsets=places,
            offset_transform=self._to_figure,
            facecolors=colour,
            linewidths=0,
            transform=IdentityTransform(),
            **options,
        )
        self.figure.add_artist(dots)

    def clip(self, box: Box) -> TransformedBbox:
        return TransformedBbox(Bbox([(box.left, box.bottom), (box.right, box.top)]), self._to_figure)


def text_width(text: str, size: float, weight: str = "normal") -> float:
    return sum(map(_advance, text, repeat(weight))) * size / 72


def fitted(text: str, room: float, size: float, weight: str = "normal") -> str:
    """The text on one line, ending in an ellipsis if it is too long."""
    text = " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
    if text_width(text, size, weight) <= room + 1e-9:
        return text
    room -= text_width("…", size, weight)
    for end, letter in enumerate(text):
        room -= text_width(letter, size, weight)
        if room < 0:
            return text[:end].rstrip() + "…"
    return text


def wrapped(parts: list[str], joint: str, room: float, size: float, weight: str = "normal") -> list[str]:
    """The parts on as few lines as hold them."""
    lines: list[str] = []
    for part in parts:
        if lines and text_width(lines[-1] + joint + part, size, weight) <= room:
            lines[-1] += joint + part
        else:
            lines.append(fitted(part, room, size, weight))
    return lines


def in_lines(text: str, room: float, size: float, weight: str = "normal", most: int = 99) -> list[str]:
    """A paragraph on at most so many lines."""
    lines = wrapped(_BREAK.split(" ".join(text.split())) if text else [], " ", room, size, weight)
    if len(lines) > most:
        lines[most - 1 :] = [fitted(" ".join(lines[most - 1 :]), room, size, weight)]
    return lines


def told_apart(names: list[str], room: float, size: float) -> list[str]:
    """Names cut to fit: at the end or, if they differ only there (as paths do), at the start."""
    heads = [fitted(name, room, size) for name in names]
    tails = [fitted(name[::-1], room, size)[::-1] for name in names]
    return tails if len(set(tails)) > len(set(heads)) else heads


def on_two_lines(text: str, room: float, size: float, weight: str = "normal") -> list[str]:
    """The text on one line if it fits, or else on two. It may break after a space, hyphen or underscore."""
    ends = [gap.end() for gap in re.finditer(r"[ _-]|$", text)]
    fitting = [end for end in ends if text_width(text[:end].rstrip(), size, weight) <= room]
    end = max(fitting, default=len(text))
    return [fitted(part, room, size, weight) for part in (text[:end], text[end:]) if part]


@lru_cache(maxsize=4096)
def _advance(letter: str, weight: str) -> float:
    """A letter's width in ems. To measure each whole label would take longer than to draw it."""
    font = findfont(FontProperties(weight=weight))
    return outline(letter, font)[2] / 100 * _SLACK if get_font(font).get_char_index(ord(letter)) else _WIDEST
