"""A picture of how the modules are related."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ...clustering.trees.agglomerative import hierarchical
from ...model.charts import Chart, Layer, Panel, named_rows
from ...model.expression import Expression

MOST_IN_TREE = 40


def eigengene_tree(values: pd.DataFrame, titles: Mapping[int, str], n_modules: int) -> Chart:
    """Average linkage on 1 - r, of some of the `n_modules` eigengenes."""
    tree = hierarchical(Expression(np.nan_to_num(values), values.index, values.columns, scale="log"))
    n_leaves, places = len(values), tree.places
    heights = np.append(np.zeros(n_leaves), tree.heights)
    left, right = tree.children.T
    lines = pd.DataFrame(
        {
            "x": np.concatenate([heights[left], heights[right], tree.heights]),
            "x2": np.tile(tree.heights, 3),
            "y": places[np.concatenate([left, right, left])],
            "y2": places[np.concatenate([left, right, right])],
        }
    )
    leaves = pd.DataFrame({"x": 0.0, "y": places[:n_leaves], "gene_cluster": values.index})
    panel = Panel(
        (Layer("segments", lines), Layer("points", leaves)),
        x_label="1 − correlation",
        **named_rows((titles[module] for module in values.index[tree.order]), margin=0),
    )
    some = f" These are the first {n_leaves} of {n_modules:,}, by stability or size." * (n_leaves < n_modules)
    caption = f"Modules that join near 0 rise and fall together.{some}"
    return Chart("eigengene_tree", "How the modules are related", (panel,), caption, in_folder=False)
