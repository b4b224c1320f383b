"""A result's charts, as viewer/charts draws them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..model.charts import Chart, Layer, Panel
from ..view.chart_colours import group_colours, groups_of, value_range
from ..view.chart_scales import Scale, bar_breadth, scales_of
from .packing import Texts, singles_if_they_fit
from .tables import packed_cells

_PLACES = ("x", "y", "x2", "y2", "value", "size")
_TEXTS = ("label", "line", "gene", "sample")
_CLUSTERS = ("gene_cluster", "sample_cluster")


def chart_content(chart: Chart, keys: Sequence[Mapping[str, str]]) -> dict[str, Any]:
    """`keys` are the colours of the heat map's tracks, which the same levels keep in a chart."""
    return {
        "name": chart.name,
        "title": chart.title,
        "caption": chart.caption,
        "leads": chart.leads,
        "colours": list(group_colours(chart, keys).items()),
        "valueLabel": chart.value_label,
        "valueRange": value_range(chart),
        "panels": list(map(_panel, chart.panels)),
    }


def _panel(panel: Panel) -> dict[str, Any]:
    x, y = map(_scale, scales_of(panel))
    rows = [] if panel.rows_below is None else panel.rows_below.groupby("group", sort=False)
    return {
        "title": panel.title,
        "x": x,
        "y": y,
        "xLabel": panel.x_label,
        "yLabel": panel.y_label,
        "xGuides": np.array(panel.x_guides, float)[np.isfinite(panel.x_guides)].tolist(),
        "yGuides": np.array(panel.y_guides, float)[np.isfinite(panel.y_guides)].tolist(),
        "axes": panel.axes,
        "geneCluster": panel.gene_cluster,
        "rowsLabel": panel.rows_label,
        "rowsBelow": [
            {"group": str(group), "places": cells["x"].to_numpy(float), "labels": Texts(cells["label"])}
            for group, cells in rows
        ],
        "layers": [_layer(layer) for layer in panel.layers if len(layer.data)],
    }


def _scale(scale: Scale) -> dict[str, Any]:
    """The page chooses round ticks for the width that it has."""
    return {"start": scale.start, "end": scale.end, "ticks": scale.ticks if scale.named else None}


def _layer(layer: Layer) -> dict[str, Any]:
    content: dict[str, Any] = {"mark": layer.mark, "faint": layer.faint, "limit": layer.limit, "notes": []}
    for name, cells in layer.data.items():
        if name in _PLACES:
            content[name] = singles_if_they_fit(cells.to_numpy(float, na_value=np.nan))
        elif name in _TEXTS:
            content[name] = Texts(cells)
        elif name in _CLUSTERS:
            content[name] = pd.to_numeric(cells).fillna(0).to_numpy(np.int64)
        elif name == "group":
            codes, groups = groups_of(layer)
            content[name] = Texts(np.array(groups, dtype=object)[codes])
        else:
            content["notes"].append((str(name).replace("_", " "), packed_cells(cells)))
    return content | ({"breadth": bar_breadth(layer)} if layer.mark == "bars" else {})
