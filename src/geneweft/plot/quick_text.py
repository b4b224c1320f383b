"""Text that is quick to draw as pixels. Matplotlib shapes and renders every letter of every label anew."""

from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.font_manager import findfont, get_font
from matplotlib.ft2font import LoadFlags
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D

_EM = 100
_HALF_ASCENT = 0.38 * _EM
_SHARE_BEFORE = {"left": 0, "center": 0.5, "right": 1}
_PLAIN_SIGNS = str.maketrans("", "", "−×·…•")


class QuickText(Text):
    """A line of plain letters is one path of their stored outlines. All else is left to Matplotlib."""

    def draw(self, renderer: Any) -> None:
        text = self.get_text()
        is_plain = text.translate(_PLAIN_SIGNS).isascii() and text.isprintable() and text.strip()
        is_usual = self.get_verticalalignment() == "center_baseline" and self.get_visible()
        if not (isinstance(renderer, RendererAgg) and is_plain and is_usual):
            super().draw(renderer)
            return
        path, width = _line(text, findfont(self.get_fontproperties()))
        placing = (
            Affine2D()
            .translate(-width * _SHARE_BEFORE[self.get_horizontalalignment()], -_HALF_ASCENT)
            .scale(renderer.points_to_pixels(self.get_fontsize()) / _EM)
            .rotate_deg(self.get_rotation())
            .translate(*self.get_transform().transform(self.get_position()))
        )
        style = renderer.new_gc()
        style.set_linewidth(0)
        style.set_snap(False)
        renderer.draw_path(style, path, placing, to_rgba(self.get_color(), self.get_alpha()))


@lru_cache(maxsize=1024)
def _line(text: str, font_file: str) -> tuple[Path, float]:
    points, codes, advances = zip(*(outline(letter, font_file) for letter in text), strict=True)
    ends = np.cumsum(advances)
    vertices = np.concatenate(points)
    vertices[:, 0] += np.repeat(ends - advances, list(map(len, points)))
    return Path(vertices, np.concatenate(codes)), ends[-1]


@lru_cache(maxsize=4096)
def outline(letter: str, font_file: str) -> tuple[np.ndarray, np.ndarray, float]:
    """A letter's points, their codes and its width, in hundredths of an em."""
    font = get_font(font_file)
    font.clear()
    font.set_size(_EM, 72)
    advance = font.load_char(ord(letter), LoadFlags.NO_HINTING).linearHoriAdvance / 65536
    points, codes = font.get_path()
    return points, codes, advance
