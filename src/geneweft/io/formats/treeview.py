"""Java TreeView's CDT table, and the GTR and ATR files of its trees."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...distance.metrics import DIFFERENCES
from ...model.expression import Data, Expression, as_expression
from ...model.frozen_arrays import handed_over
from ...model.identifiers import require_ids
from ...model.tree import Tree
from ...runtime.errors import GeneweftError, counted
from ...runtime.files import PathLike, replacing
from ..reading_notes import reported
from ..tables.expression_table import read_table, without_leaf_names
from ..tables.grid import read_grid
from ..tables.headers import ID_MARK
from ..tables.labelled_rows import LabelledRows, text_chunks
from ..tables.matrix import Choices
from ..tables.numbers import Notation, find_notation, is_number
from ..tables.row_roles import could_lose_rows
from ..tables.sheets import as_texts


class ClusteredTable(NamedTuple):
    """A CDT's matrix, in display order, with the tree of each axis that has one."""

    data: Expression
    gene_tree: Tree | None
    sample_tree: Tree | None


def read_cdt(path: PathLike) -> ClusteredTable:
    """Read a CDT file with the GTR and ATR files of the same name, where they exist.

    A merge's height is 1 minus the similarity in the file. The trees are flipped to give the CDT's order.
    """
    path = Path(path)
    data = read_table(read_grid(path), Choices(transposed=False))
    files = [_beside(path, suffix) for suffix in (".gtr", ".atr")]
    leaves = [data.gene_info.get("GID"), data.sample_info.get("AID")]
    trees = [
        None if file is None or names is None else _read_tree(file, as_texts(names), ids)
        for file, names, ids in zip(files, leaves, (data.genes, data.samples), strict=True)
    ]
    stem = Path(path.name.removesuffix(".gz")).stem
    lacking = [
        f"{stem}{suffix} is not beside {path.name}, so the {noun} have no tree."
        for suffix, noun, file, names in zip(
            (".gtr", ".atr"), ("genes", "samples"), files, leaves, strict=True
        )
        if file is None and names is not None
    ]
    data = replace(
        without_leaf_names(data),
        notes=(*data.notes, *lacking),
        sources=(path, *(file for file, tree in zip(files, trees, strict=True) if file and tree)),
    )
    return ClusteredTable(reported(data, path.name), *trees)


def _beside(path: Path, suffix: str) -> Path | None:
    stem = Path(path.name.removesuffix(".gz")).stem
    files = [path.with_name(stem + ending) for ending in (suffix, suffix.upper(), suffix + ".gz")]
    return next((file for file in files if file.is_file() and file.stat().st_size), None)


def _read_tree(path: Path, leaves: list[str], ids: pd.Index) -> Tree:
    grid = read_grid(path)
    grid = grid if is_number([*grid.cells(0), "", "", ""][3]) else grid[1:]
    if len(grid) != len(leaves) - 1 or not len(grid):
        raise GeneweftError(
            f"{path} has {counted(len(grid), 'merge')}, but the CDT beside it needs {len(leaves) - 1:,}. "
            "The two may come from different runs; move it away to read the table alone."
        )
    notation = find_notation(grid.columns([3])[0][:200]) or Notation()
    free = {name: node for node, name in enumerate(leaves)}
    first_leaf = list(range(len(leaves)))
    children, scores = [], []
    for row, (name, *pair, score) in enumerate(zip(*grid.columns(range(4)), strict=True)):
        if pair[0] == pair[1] or not set(pair) <= free.keys() or not np.isfinite(notation.parse(score)):
            raise GeneweftError(
                f"{grid.place(row)} must join two leaves of the CDT, or earlier nodes, that are not yet "
                f"joined, and give a similarity. It has {pair[0]!r}, {pair[1]!r} and {score!r}."
            )
        children.append(sorted((free.pop(child) for child in pair), key=first_leaf.__getitem__))
        scores.append(notation.parse(score))
        free[name] = len(first_leaf)
        first_leaf.append(first_leaf[children[-1][0]])
    return Tree.from_merges(np.array(children), max(1, *scores) - np.array(scores), ids, "given", "given")


def write_cdt(
    data: Data,
    path: PathLike,
    *,
    gene_tree: Tree | None = None,
    sample_tree: Tree | None = None,
    gene_order: np.ndarray | None = None,
    sample_order: np.ndarray | None = None,
    decimals: int | None = None,
) -> list[Path]:
    """Write a CDT file for Java TreeView, and beside it a GTR and an ATR file for the trees given.

    As in Cluster 3.0, a merge's similarity is 1 minus its height, after raising that to its children's.
    Heights that are not correlation distances are first divided by the largest.

    Parameters
    ----------
    gene_tree, sample_tree
        Trees of the rows and of the columns, which also set their order.
    gene_order, sample_order
        Positions in display order, for an axis without a tree.
    decimals
        Round the numbers to this many places. By default they are exact.

    Returns
    -------
    The files written.
    """
    data, path = as_expression(data), Path(path)
    genes = _Axis.of(data.genes, gene_tree, gene_order, "GENE")
    samples = _Axis.of(data.samples, sample_tree, sample_order, "ARRY")
    # The labels are put in order apart from the values, which would take ten times as long by way of `T`.
    rows, columns = data.take(genes.order), data.take(slice(0)).T.take(samples.order).T
    ordered = replace(
        rows,
        values=handed_over(rows.values.take(samples.order, axis=1)),
        **{name: getattr(columns, name) for name in ("samples", "sample_info", "sample_weights")},
    )
    table = cdt_rows(ordered, genes.shown(), samples.shown())
    tables = {path: table}
    for suffix, axis in ((".gtr", genes), (".atr", samples)):
        if axis.tree is not None:
            tables[path.with_suffix(suffix)] = _tree_rows(axis.tree, axis.leaves)
    for file, rows in tables.items():
        with replacing(file) as draft, draft.open("wb") as stream:
            stream.writelines(
                text_chunks(rows if decimals is None else rows._replace(values=rows.values.round(decimals)))
            )
    return list(tables)


class _Axis(NamedTuple):
    tree: Tree | None
    order: np.ndarray
    leaves: list[str]  # the name of each leaf of the tree

    @classmethod
    def of(cls, ids: pd.Index, tree: Tree | None, order: np.ndarray | None, prefix: str) -> "_Axis":
        if tree is None:
            return cls(None, np.arange(len(ids)) if order is None else np.asarray(order), [])
        rows = require_ids(tree.ids, ids, "the data")
        return cls(tree, rows[tree.order], [f"{prefix}{row}X" for row in rows.tolist()])

    def shown(self) -> list[str] | None:
        return None if self.tree is None else [self.leaves[leaf] for leaf in self.tree.order.tolist()]


def cdt_rows(data: Expression, gids: list[str] | None = None, aids: list[str] | None = None) -> LabelledRows:
    """A CDT in the order of `data`. Without the names of leaves it is a PCL."""
    ids = as_texts(data.genes)
    id_name = str(data.genes.name or "ID")
    names = ["ID" if id_name.upper() in ("GID", "NAME", "GWEIGHT") else id_name, "NAME", "GWEIGHT"]
    labels = [ids, _descriptions(data.gene_info, ids), _weights(data.gene_weights, len(ids))]
    if gids is not None:
        names, labels = ["GID", *names], [gids, *labels]
    elif could_lose_rows(names[0], ids, data.values):
        names[0] += ID_MARK
    blanks = [""] * (len(names) - 1)
    head = [[*names, *as_texts(data.samples)]]
    head += [] if aids is None else [["AID", *blanks, *aids]]
    head.append(["EWEIGHT", *blanks, *_weights(data.sample_weights, len(data.samples))])
    return LabelledRows(head, labels, data.values, for_treeview=True)


def _descriptions(info: pd.DataFrame, ids: list[str]) -> list[str]:
    """The one column of text that every reader of the format takes: NAME, or the first two annotations."""
    upper = [str(name).upper() for name in info.columns]
    chosen = (
        [upper.index("NAME")]
        if "NAME" in upper
        else [at for at, name in enumerate(upper) if name != "GORDER"]
    )
    columns = [as_texts(info.iloc[:, at]) for at in chosen[:2]]
    return [" | ".join(filter(None, cells)) or name for name, *cells in zip(ids, *columns, strict=True)]


def _weights(weights: np.ndarray | None, count: int) -> list[str]:
    return ["1"] * count if weights is None else as_texts(weights)


def _tree_rows(tree: Tree, leaves: list[str]) -> LabelledRows:
    heights = tree.monotone_heights
    largest = heights.max(initial=0)
    if largest > 2 or (tree.metric in DIFFERENCES and largest > 0):
        heights = heights / largest
    nodes = [f"NODE{merge + 1}X" for merge in range(len(heights))]
    left, right = np.array([*leaves, *nodes], dtype=object)[tree.children.T].tolist()
    return LabelledRows([], [nodes, left, right], 1 - heights[:, None])
