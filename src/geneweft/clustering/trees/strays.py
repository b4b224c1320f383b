"""A tree of all rows from one of the rows that the metric can compare."""

import numpy as np
import pandas as pd

from ...model.tree import Tree


def with_strays(tree: Tree, ids: pd.Index, leaves: np.ndarray, strays: np.ndarray) -> Tree:
    """`leaves` and `strays` are positions in `ids`. The strays join above the root, one by one."""
    nodes = np.concatenate([leaves, len(ids) + np.arange(len(leaves) - 1)])
    above = np.column_stack([nodes[-1] + np.arange(len(strays)), strays])
    heights = np.append(tree.heights, np.full(len(strays), tree.heights.max()))
    return Tree.from_merges(np.vstack([nodes[tree.children], above]), heights, ids, tree.metric, tree.method)
