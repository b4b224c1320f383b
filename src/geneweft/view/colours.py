"""The colours of clusters, annotations and values, the same in every figure and in the report."""

from typing import Literal, NamedTuple

import numpy as np

from ..runtime.errors import check_choice

Palette = Literal["blue_red", "green_red", "blue_yellow"]

UNASSIGNED = "#c4c8cd"
# The first six stay apart under red-green colour blindness, and neighbours differ in lightness.
_DISTINCT = (
    *("#2b74b8", "#ee9a1f", "#1f9e7a", "#c9503c", "#8a63b8", "#5cbbe3"),
    *("#d977ac", "#9ab338", "#8a5a3b", "#27477d", "#dfc136", "#12686e"),
    *("#f08a70", "#8f2f63", "#79c9a3", "#56616f", "#b4a0e0", "#4b7a2c"),
)
_PATTERNS = ("#3f4d63", "#8593a8", "#5d7f78", "#a58d6f", "#75607d", "#6f9bb0", "#9c6b66", "#8c9668")
_LEVELS = (
    *("#3d8f9b", "#e0a23f", "#96619b", "#8fbd73", "#b5564e", "#82b8e0", "#37474f"),
    *("#f5a3ad", "#7f8a3c", "#6a72c4", "#d9822b", "#63d0b4", "#c9508f"),
)
ABSENT, NO_LEVEL = "#c9ced6", "#f4f5f7"


class Ramp(NamedTuple):
    """Evenly spaced colours from the lowest value to the highest, and the colour of a missing one."""

    stops: tuple[str, ...]
    missing: str


RAMPS: dict[str, Ramp] = {
    "blue_red": Ramp(
        ("#12396b", "#2a6db0", "#69a5d3", "#bad6ea", "#f9f8f6", "#f7c6ad", "#e6846a", "#c0392f", "#7a0f22"),
        "#a9adb3",
    ),
    "green_red": Ramp(("#00ff00", "#000000", "#ff0000"), "#808080"),
    "blue_yellow": Ramp(("#29b6ff", "#000000", "#ffe81f"), "#808080"),
}
QUANTITY = Ramp(("#e3eecb", "#8fc7a8", "#3f8f8f", "#1f3f66"), NO_LEVEL)


def ramp_of(palette: Palette) -> Ramp:
    check_choice("palette", palette, Palette)
    return RAMPS[palette]


def cluster_colour(number: int) -> str:
    """The colour of a cluster as "#rrggbb". Cluster 0, the unassigned, is grey; the rest repeat after 18."""
    return _DISTINCT[(number - 1) % len(_DISTINCT)] if number > 0 else UNASSIGNED


def pattern_colour(number: int) -> str:
    """Muted, so that a pattern is not taken for a cluster."""
    return _PATTERNS[(number - 1) % len(_PATTERNS)] if number > 0 else UNASSIGNED


def level_colour(place: int) -> str:
    return _LEVELS[place % len(_LEVELS)]


def as_hex(colours: np.ndarray) -> list[str]:
    return ["#" + colour.tobytes().hex() for colour in colours]


def as_rgb(colours: tuple[str, ...] | list[str]) -> np.ndarray:
    """A row of three bytes for each "#rrggbb"."""
    return np.frombuffer(bytes.fromhex("".join(colours).replace("#", "")), np.uint8).reshape(-1, 3)


def shades(ramp: Ramp, shares: np.ndarray) -> np.ndarray:
    """The three bytes of the colour at each share, from 0 to 1, of the ramp."""
    stops = as_rgb(ramp.stops)
    places = np.linspace(0, 1, len(stops))
    channels = [np.interp(shares, places, channel) for channel in stops.T]
    return np.stack(channels, axis=-1).round().astype(np.uint8)
