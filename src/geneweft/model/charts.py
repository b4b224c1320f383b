"""Charts as data. The figures and the report draw them alike, so a result describes each picture once."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

Mark = Literal["points", "lines", "steps", "band", "bars", "segments", "cells", "text"]
# For `Chart.groups`: the clusters whose colours stand for a rise, a fall and neither.
UP, DOWN, GREY = 4, 1, 0


@dataclass(frozen=True, eq=False)
class Layer:
    """Marks of one kind, one for each row of `data`.

    ========== ====================================================================================
    `x`, `y`   numbers; a panel's ticks put names to them
    `group`    optional: text that sets the colour and the key. Rows of one group form one line or band
    `line`     optional: tells apart several lines of one group
    `x2`, `y2` the other end of "segments"; `y2` is the other edge of a "band". "bars" lie level, and
               run to `x` from `x2`, or else from 0
    `value`    the colour of "cells", which are squares of side 1 around x and y, from -limit to limit
    `label`    optional: text drawn in a cell, or beside a point if earlier rows leave room; that of "text"
    `size`     optional: the relative size of a point, 1 by default
    ========== ====================================================================================

    The columns `gene`, `sample`, `gene_cluster` and `sample_cluster` say what a mark stands for, so that
    the report can select it. Any other column is shown when the reader points at the mark.
    """

    mark: Mark
    data: pd.DataFrame
    faint: bool = False
    limit: float = 1.0


@dataclass(frozen=True, eq=False)
class Panel:
    """One pair of axes. `x_ticks` and `y_ticks` name places on them; guides are dashed lines across.

    `rows_below` are rows of text under the x axis, headed by `rows_label`: `group`, `x` and `label`.
    """

    layers: tuple[Layer, ...]
    title: str = ""
    x_label: str = ""
    y_label: str = ""
    x_ticks: Mapping[float, str] | None = None
    y_ticks: Mapping[float, str] | None = None
    x_limits: tuple[float, float] | None = None
    y_limits: tuple[float, float] | None = None  # the larger one first turns the axis downwards
    x_guides: tuple[float, ...] = ()
    y_guides: tuple[float, ...] = ()
    axes: bool = True
    rows_below: pd.DataFrame | None = None
    rows_label: str = "at risk"
    gene_cluster: int = 0  # the cluster that the whole panel shows, if any


@dataclass(frozen=True, eq=False)
class Chart:
    """Panels in a grid, with one key.

    Attributes
    ----------
    name
        The stem of its file.
    caption
        How to read it, in a sentence.
    groups
        The groups of the key, in order, each with its colour: a cluster's number (0 is grey), or None for
        the next colour of the sheet's levels. Groups that are not listed follow, in order of appearance.
        Marks whose group is missing are grey.
    value_label
        What the colour of "cells" stands for.
    in_folder
        Whether the result folder gets it as a file. The report shows every chart.
    leads
        Whether it shows a main finding, and so belongs on the report's first screen and in the overview.
    """

    name: str
    title: str
    panels: tuple[Panel, ...]
    caption: str = ""
    groups: Mapping[str, int | None] = field(default_factory=dict)
    value_label: str = ""
    in_folder: bool = True
    leads: bool = False


def named_rows(names: Iterable[str], margin: float = 0.1) -> dict[str, Any]:
    """The options of a `Panel` whose rows, at y = 0, 1, … from the top, have these names."""
    ticks = dict(enumerate(names))
    return {"y_ticks": ticks, "y_limits": (len(ticks) - 0.5 + margin, -0.5 - margin)}
