"""The nested levels as an outline, in which each group's bar spans those of its parts."""

from collections.abc import Iterator

import pandas as pd

from ...model.charts import Chart, Layer, Panel
from .wording import p_text

_MOST_ROWS = 50
_COARSER = "a coarser group"


def level_chart(levels: pd.DataFrame) -> Chart:
    """Levels below the default one are left out if they would make too many rows."""
    default = int(levels.loc[levels["default"], "level"].iloc[0])
    n_samples = int(levels.loc[levels["default"], "size"].sum())
    for deepest in range(levels["level"].max(), default - 1, -1):
        rows = pd.DataFrame(_outline(levels[levels["level"] <= deepest], 1, 0, 0, 0))
        if len(rows) <= _MOST_ROWS:
            break
    chosen = levels[levels["default"]]
    keys = {number: f"subtype {number}" for number in chosen["group"].tolist()} | {0: _COARSER}
    bars = rows.assign(y=rows.index, x=rows["x2"] + rows["samples"], group=rows["sample_cluster"].map(keys))
    tests = bars.dropna(subset="p")
    tests = pd.DataFrame({"x": 1.12 * n_samples, "y": tests["y"], "label": tests["p"].map(p_text)})
    panel = Panel(
        (Layer("bars", bars.drop(columns=["name", "p"])), Layer("text", tests)),
        x_label="Samples",
        y_ticks=dict(
            zip(bars["y"].astype(float), bars["name"] + " (" + bars["samples"].astype(str) + ")", strict=True)
        ),
        x_limits=(0, 1.24 * n_samples),
        y_limits=(len(bars) - 0.4, -0.6),
    )
    caption = "Each group lies above its parts; p tests whether it is one group. Colours show the default."
    groups = {key: number for number, key in keys.items() if number or (bars["group"] == key).any()}
    return Chart("subtype_levels", "Groups within groups", (panel,), caption, groups)


def _outline(levels: pd.DataFrame, level: int, parent: int, start: int, cluster: int) -> Iterator[dict]:
    """A row for each part of a group, followed by those of its own parts. An unsplit group has one row."""
    parts = levels[(levels["level"] == level) & (levels["parent"] == parent)]
    for group, size, name, is_default in parts[["group", "size", "name", "default"]].to_numpy():
        own = group if is_default else cluster
        below = list(_outline(levels, level + 1, group, start, own))
        if below and below[0]["samples"] == size:
            yield from below
        else:
            p = levels.loc[(levels["level"] == level + 1) & (levels["parent"] == group), "p"].max()
            yield {"name": name, "samples": size, "x2": start, "p": p, "sample_cluster": own}
            yield from below
        start += size
