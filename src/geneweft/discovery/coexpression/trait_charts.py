"""Pictures of modules and traits."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ...model.charts import Chart, Layer, Panel, named_rows
from ...model.design import Column
from ...stats.design_matrix import is_factor

_MOST_MODULES, _MOST_COLUMNS, _MOST_POINTS = 10, 8, 1000


def trait_map(table: pd.DataFrame, order: Sequence[int], titles: Mapping[int, str], max_fdr: float) -> Chart:
    """The first modules of `order`, against the columns that they go with best. `table` is best first."""
    modules = pd.Index(sorted(order[:_MOST_MODULES]))
    shown = table[table["cluster"].isin(modules)]
    own_best = shown.drop_duplicates("cluster").set_index("cluster")["column"]
    wanted = [*own_best[list(order[:_MOST_MODULES])], *shown["column"]]
    columns = pd.Index(list(dict.fromkeys(wanted))[:_MOST_COLUMNS])
    shown = shown[shown["column"].isin(columns)]
    cells = pd.DataFrame(
        {
            "x": columns.get_indexer(shown["column"]),
            "y": modules.get_indexer(shown["cluster"]),
            "value": shown["strength"],
            "label": shown["strength"].map("{:.2f}".format).where(shown["fdr"] <= max_fdr, ""),
            "gene_cluster": shown["cluster"],
            "fdr": shown["fdr"],
        }
    )
    censored = set(shown.loc[shown["test"] == "Cox regression", "column"])
    panel = Panel(
        (Layer("cells", cells),),
        x_ticks={place: f"risk ({name})" if name in censored else name for place, name in enumerate(columns)},
        **named_rows((titles[module] for module in modules), margin=0),
    )
    caption = (
        f"Cells with a number pass an FDR of {max_fdr:g}. A column of three or more levels has no sign. "
        "The table has all modules and columns."
    )
    leads = bool((shown["fdr"] <= max_fdr).any())
    return Chart(
        "module_traits", "Modules and traits", (panel,), caption, value_label="correlation", leads=leads
    )


def against_traits(
    rows: pd.DataFrame, values: pd.DataFrame, columns: Sequence[Column], titles: Mapping[int, str]
) -> Chart:
    by_name = {column.name: column for column in columns}
    panels = tuple(
        _panel(values.loc[cluster], by_name[name], f"Module {titles[cluster]}\nr = {r:.2f}, FDR {fdr:.1g}")
        for cluster, name, r, fdr in rows[["cluster", "column", "strength", "fdr"]].itertuples(index=False)
    )
    caption = "A point for each sample, with the least-squares line or each level's mean."
    return Chart("eigengene_traits", "Eigengenes against traits", panels, caption, in_folder=False)


def _panel(eigengene: pd.Series, column: Column, title: str) -> Panel:
    points = pd.DataFrame({"x": column.values, "y": eigengene.to_numpy(), "sample": eigengene.index})
    ticks: dict[float, str] | None = None
    if is_factor(column):
        points = points.assign(x=column.codes)[column.codes >= 0].dropna()
        means = points.groupby("x")["y"].mean()
        line = pd.DataFrame({"x": means.index - 0.35, "x2": means.index + 0.35, "y": means, "y2": means})
        # Steps of the golden ratio spread a level's points evenly, with no random numbers.
        points["x"] += (points.groupby("x")["y"].rank(method="first") * 0.618 % 1 - 0.5) / 2
        ticks = dict(enumerate(column.levels))
    else:
        points = points.dropna()
        ends = np.array([points["x"].min(), points["x"].max()])
        low, high = points["y"].mean() + points["x"].cov(points["y"]) / points["x"].var() * (
            ends - points["x"].mean()
        )
        line = pd.DataFrame({"x": ends[:1], "x2": ends[1:], "y": low, "y2": high})
        if column.type == "date":
            ticks = {
                day: str(np.datetime64(int(day), "D"))
                for day in np.linspace(ends[0], ends[1], 3).round().tolist()
            }
    layers = (
        Layer("points", points.iloc[:: 1 + len(points) // _MOST_POINTS], faint=True),
        Layer("segments", line),
    )
    x_label = f"{column.name} ({column.unit})" if column.unit and ticks is None else column.name
    return Panel(layers, title, x_label, "eigengene", ticks, gene_cluster=int(eigengene.name))
