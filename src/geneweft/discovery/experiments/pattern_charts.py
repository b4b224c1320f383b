"""A panel for each pattern, with the conditions overlaid."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ...model.charts import Chart, Layer, Panel
from ...runtime.errors import counted
from .layout import Layout
from .pattern_names import everywhere

_MOST_TICKS = 12
_QUARTILES = {"median": 0.5, "q25": 0.25, "q75": 0.75}


def course_table(courses: np.ndarray, labels: np.ndarray, layout: Layout) -> pd.DataFrame:
    """The quartiles of each pattern's genes in each group, in log2 about each gene's mean."""
    levels = {
        factor.name + "_level" * (factor.name in ("cluster", *_QUARTILES)): np.take(factor.levels, codes)
        for factor, codes in zip(layout.factors, layout.groups.T, strict=True)
    }
    tables = []
    for cluster in range(1, labels.max(initial=0) + 1):
        quartiles = np.quantile(courses[labels == cluster], list(_QUARTILES.values()), axis=0)
        tables.append(
            pd.DataFrame({"cluster": cluster} | levels | dict(zip(_QUARTILES, quartiles, strict=True)))
        )
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def pattern_chart(courses: pd.DataFrame, layout: Layout, names: Mapping[int, str], sizes: pd.Series) -> Chart:
    """Time, or else the factor with most levels, runs along x; each setting of the others has a colour."""
    n_levels = [len(factor.levels) for factor in layout.factors]
    along = int(np.argmax(n_levels)) if layout.course is None else layout.course
    factor, places = layout.factors[along], layout.places(along)
    ticks = dict(zip(places.tolist(), np.array(factor.levels)[layout.groups[:, along]].tolist(), strict=True))
    settings = [layout.name(group, without=along) for group in range(len(places))]
    keys = list(dict.fromkeys(settings))
    if layout.course is None:
        codes = layout.groups[:, along]
        ticks = {float(code): factor.levels[code] for code in codes}
        places = codes + (
            np.array([keys.index(setting) for setting in settings]) - (len(keys) - 1) / 2
        ) * 0.5 / len(keys)
    # The lines show that much, and a title has little room.
    shared = "" if layout.course is None else everywhere(layout)
    panels = []
    for cluster, course in courses.groupby("cluster"):
        marks = pd.DataFrame({"x": places, "y": course["median"].to_numpy()})
        marks = marks.assign(group=settings) if len(keys) > 1 else marks
        spread = marks.assign(y=course["q25"].to_numpy(), y2=course["q75"].to_numpy())
        layers = (
            (Layer("segments", spread.assign(x2=places)), Layer("points", marks))
            if layout.course is None
            else (Layer("band", spread, faint=True), Layer("lines", marks), Layer("points", marks))
        )
        panels.append(
            Panel(
                layers,
                f"{cluster} ({counted(sizes[cluster], 'gene')}): {names[cluster].replace(shared, '')}",
                f"{factor.name} ({factor.unit})" if factor.unit not in factor.name else factor.name,
                "relative log2 level",
                x_ticks=ticks if layout.course is None or len(ticks) <= _MOST_TICKS else None,
                x_limits=(-0.5, max(ticks) + 0.5) if layout.course is None else None,
                y_guides=(0,),
                gene_cluster=cluster,
            )
        )
    caption = "The median and middle half of the genes, each about its mean, without blocks and batches."
    return Chart(
        "patterns",
        "Patterns of response",
        tuple(panels),
        caption,
        dict.fromkeys(keys) if len(keys) > 1 else {},
    )
