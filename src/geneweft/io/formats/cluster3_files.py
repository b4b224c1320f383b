"""The files that Cluster 3.0 writes besides the CDT: for k-means, self-organising maps and PCA."""

from pathlib import Path

import numpy as np

from ...model.expression import Expression
from ..tables.labelled_rows import LabelledRows, text_chunks
from ..tables.sheets import as_texts
from .treeview import cdt_rows

DECIMALS = 6


def write_groups(data: Expression, groups: np.ndarray, path: Path, *, of_arrays: bool) -> None:
    """A KGG or KAG file: each row of `data` with its cluster, counted from 0."""
    heading = "ARRAY" if of_arrays else cdt_rows(data).head[0][0]
    _write(LabelledRows([[heading, "GROUP"]], [as_texts(data.genes)], groups[:, None].astype(float)), path)


def write_gene_nodes(data: Expression, nodes: np.ndarray, grid: tuple[int, int], path: Path) -> None:
    """A GNF file: each node's profile over the samples."""
    _write(LabelledRows([["NODE", *as_texts(data.samples)]], [_node_names(grid)], nodes), path)


def write_array_nodes(data: Expression, nodes: np.ndarray, grid: tuple[int, int], path: Path) -> None:
    """An ANF file: each node's profile over the genes, as a column."""
    table = cdt_rows(data)
    _write(LabelledRows([[*table.head[0][:2], *_node_names(grid)]], table.labels[:2], nodes.T), path)


def write_by_gene(
    data: Expression, singular_values: np.ndarray, columns: np.ndarray, path: Path, means: np.ndarray | None
) -> None:
    """The PCA file with a row for each gene: its coordinates after GWEIGHT, or its loadings after `means`."""
    table, headings = cdt_rows(data), _texts(singular_values)
    if means is None:
        _write(LabelledRows([[*table.head[0][:3], *headings]], table.labels, columns), path)
    else:
        head = [*table.head[0][:2], "MEAN", *headings]
        _write(LabelledRows([head], table.labels[:2], np.column_stack([means, columns])), path)


def write_by_component(
    data: Expression, singular_values: np.ndarray, columns: np.ndarray, path: Path, means: np.ndarray | None
) -> None:
    """The PCA file with a row for each component: coordinates under EWEIGHT, or loadings under `means`."""
    weights = np.ones(len(data.samples)) if data.sample_weights is None else data.sample_weights
    labels = ["EWEIGHT" if means is None else "MEAN", *_texts(singular_values)]
    values = np.vstack([weights if means is None else means, columns.T])
    _write(LabelledRows([["EIGVALUE", *as_texts(data.samples)]], [labels], values), path)


def _node_names(grid: tuple[int, int]) -> list[str]:
    return [f"NODE({x},{y})" for x, y in np.ndindex(grid)]


def _texts(numbers: np.ndarray) -> list[str]:
    return [f"{number:.{DECIMALS}f}" for number in numbers]


def _write(table: LabelledRows, path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(text_chunks(table._replace(values=table.values.round(DECIMALS), for_treeview=True)))
