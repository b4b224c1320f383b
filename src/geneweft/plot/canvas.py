"""The look that all figures share, and how they are saved."""

import logging
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Any

import matplotlib
import matplotlib.figure
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cbook import open_file_cm
from matplotlib.font_manager import fontManager

Size = tuple[float, float]

DPI = 150
INK, FAINT, RULE, ACCENT = "#1d2530", "#66707d", "#c4c8cd", "#c0392f"
# Matplotlib's own font has Latin, Greek, Cyrillic, Hebrew and Arabic. These add other scripts, if installed.
_WIDE_FONTS = {
    *("Noto Sans CJK JP", "Noto Sans Devanagari", "Noto Sans Thai", "Droid Sans Fallback"),
    *("Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic", "Nirmala UI"),
}
_STYLE: dict[Any, Any] = {
    "font.family": ["sans-serif", *sorted(_WIDE_FONTS.intersection(fontManager.get_font_names()))],
    "font.size": 9,
    "text.hinting": "no_hinting",  # letters then have one width in every format, and are drawn sooner
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"), INK),
    **dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color"), FAINT),
    **dict.fromkeys(("axes.linewidth", "xtick.major.width", "ytick.major.width"), 0.6),
    "axes.titlelocation": "left",
    **dict.fromkeys(("figure.constrained_layout.w_pad", "figure.constrained_layout.h_pad"), 0.07),
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # a gene's name may hold "$"
    "axes.formatter.use_mathtext": False,
    "svg.fonttype": "none",  # text stays editable
    "pdf.fonttype": 42,
    "savefig.dpi": DPI,
}


def _is_news(record: logging.LogRecord) -> bool:
    """That a font for other scripts has no bold face is not worth a warning for every title."""
    return not any(font in record.getMessage() for font in _WIDE_FONTS)


logging.getLogger("matplotlib.font_manager").addFilter(_is_news)


@contextmanager
def styled() -> Iterator[None]:
    """A decorator for each function that draws."""
    with matplotlib.rc_context(_STYLE):
        yield


class _Canvas(FigureCanvasAgg):
    def print_png(
        self, filename_or_obj: Any, *, metadata: Any = None, pil_kwargs: Any = None, **_: Any
    ) -> None:
        """Pillow tries five filters on each row. Flat colours pack as well with none, in half the time."""
        if metadata or pil_kwargs:
            super().print_png(filename_or_obj, metadata=metadata, pil_kwargs=pil_kwargs)
            return
        self.draw()
        pixels = self.buffer_rgba()
        height, width = self.renderer.height, self.renderer.width
        flat, row, per_metre = pixels.cast("B"), 4 * width, round(self.figure.dpi / 0.0254)
        rows = b"\0".join([b"", *(flat[start : start + row] for start in range(0, len(flat), row))])
        with open_file_cm(filename_or_obj, "wb") as file:
            file.write(b"\x89PNG\r\n\x1a\n")
            for chunk in (
                b"IHDR" + struct.pack(">2I5B", width, height, 8, 6, 0, 0, 0),
                b"pHYs" + struct.pack(">2IB", per_metre, per_metre, 1),
                b"IDAT" + zlib.compress(rows, 1),
                b"IEND",
            ):
                file.write(struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)))


class Figure(matplotlib.figure.Figure):
    """A figure that keeps its style when saved, and shows in a notebook without pyplot."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        _Canvas(self)

    def savefig(self, fname: Any, **options: Any) -> None:
        with styled():
            super().savefig(fname, **options)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        self.savefig(image := BytesIO(), format="png")
        return image.getvalue(), {"width": round(100 * self.get_figwidth())}


def new_figure(size: Size) -> Figure:
    return Figure(figsize=size, layout="constrained")
