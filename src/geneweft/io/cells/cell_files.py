"""Open the cells of an h5ad file, an AnnData, Cell Ranger's output or a table."""

import os
import re
import warnings
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...model.expression import as_expression
from ...runtime.errors import GeneweftError, some_of
from ...runtime.messages import note
from ..formats.h5ad import SIGNATURE, anndata_module, open_hdf5
from ..reading import read_matrix
from ..tables.matrix import Choices
from ..tables.sheets import read_sheet
from ..tables.text import open_binary
from .counts import CellCounts, Entries, compressed_entries, layer_of_counts, matrix_entries
from .ten_x import MATRIX_FILE, matrices_in

_OF_CELL_RANGER = re.compile(r"outs|count|filtered|raw|\w+_bc_matri\w+|GRC\w+|hg\d+|mm\d+")


def cell_sources(given: Any) -> list[Any]:
    """Each file or object that holds cells."""
    sources = []
    for each in given if isinstance(given, list | tuple) else [given]:
        if not isinstance(each, str | os.PathLike):
            sources.append(each)
        elif not Path(each).is_dir():
            sources.append(Path(each))
        elif found := matrices_in(Path(each)) or sorted(Path(each).glob("*.h5ad")):
            sources += found
        else:
            raise GeneweftError(f"{each} holds no h5ad file, and no matrix.mtx or .h5 of Cell Ranger.")
    return sources


def sample_of(path: Path) -> str:
    """What stands before Cell Ranger's name for a file, or else the nearest folder that it did not name."""
    stem = MATRIX_FILE.sub("", path.name) if MATRIX_FILE.search(path.name) else path.name.partition(".")[0]
    return stem or next(
        (name for name in path.resolve().parts[-2::-1] if not _OF_CELL_RANGER.fullmatch(name)), ""
    )


def open_cells(source: Any, layer: str | None, files: ExitStack) -> CellCounts:
    """The counts can be streamed until `files` closes."""
    if hasattr(source, "obs_names"):
        return _of_anndata(source, layer, "the AnnData")
    if isinstance(source, Path):
        with open_binary(source) as stream:
            start = stream.read(64)
        if start.startswith(b"%%MatrixMarket"):
            return _of_matrix_market(source)
        if start.startswith(SIGNATURE):
            store = files.enter_context(open_hdf5(source))
            return _of_h5ad(store, layer, source) if "obs" in store else _of_cell_ranger(store, source)
    data = read_matrix([source], Choices()) if isinstance(source, Path) else as_expression(source)
    name = str(source) if isinstance(source, Path) else "the table"
    layer_of_counts({"X": data.values.T}, layer, name)
    return CellCounts(name, data.sample_info, data.gene_info, matrix_entries(data.values.T))


def _of_anndata(annotated: Any, wanted: str | None, name: str) -> CellCounts:
    layers = {"X": annotated.X, "raw": annotated.raw and annotated.raw.X, **annotated.layers}
    layers = {key: matrix for key, matrix in layers.items() if matrix is not None}
    layer = _chosen(layers, wanted, name)
    genes = annotated.raw.var if layer == "raw" and "raw" not in annotated.layers else annotated.var
    return CellCounts(name, annotated.obs, genes, matrix_entries(layers[layer]))


def _of_h5ad(store: Any, wanted: str | None, path: Path) -> CellCounts:
    anndata = anndata_module()
    with warnings.catch_warnings(action="ignore"):  # on old layouts and repeated names
        if not hasattr(store["obs"], "keys"):  # as before 2020, when files were small
            return _of_anndata(anndata.read_h5ad(store.filename), wanted, str(path))
        places = {"X": "X", "raw": "raw/X", **{key: f"layers/{key}" for key in store.get("layers", ())}}
        layers = {key: store[place] for key, place in places.items() if place in store}
        layer = _chosen(layers, wanted, str(path))
        genes = anndata.io.read_elem(store["raw/var" if places[layer] == "raw/X" else "var"])
        return CellCounts(str(path), anndata.io.read_elem(store["obs"]), genes, matrix_entries(layers[layer]))


def _chosen(layers: dict[str, Any], wanted: str | None, name: str) -> str:
    layer = layer_of_counts(layers, wanted, name)
    note(f"The counts of {name} are in {layer}.")
    return layer


def _of_cell_ranger(store: Any, path: Path) -> CellCounts:
    """Before version 3 the matrix was named after the genome."""
    found = [group for group in store.values() if hasattr(group, "keys") and "barcodes" in group]
    if len(found) != 1:
        raise GeneweftError(f"{path} is neither an h5ad file nor Cell Ranger's matrix of one genome.")
    (matrix,) = found
    fields = (
        ("features/id", "features/name", "features/feature_type")
        if "features" in matrix
        else ("genes", "gene_names")
    )
    features = [np.char.decode(matrix[field][:].astype(bytes)).astype(object) for field in fields]
    barcodes = pd.Index(np.char.decode(matrix["barcodes"][:].astype(bytes)), dtype=object)
    entries = partial(compressed_entries, matrix["data"], matrix["indices"], matrix["indptr"], True)
    return CellCounts(str(path), pd.DataFrame(index=barcodes), _features(features), entries)


def _features(columns: list[Any]) -> pd.DataFrame:
    described = dict(zip(("gene_name", "feature_types"), map(list, columns[1:]), strict=False))
    return pd.DataFrame(described, pd.Index(list(columns[0]), name="gene_id", dtype=object), dtype=object)


def _of_matrix_market(path: Path) -> CellCounts:
    with open_binary(path) as stream:
        head = [stream.readline(1000).lower()]
        while head[-1].startswith(b"%") or head[-1].isspace():
            head.append(stream.readline(2**16))
    sizes = head[-1].split()
    if (
        b"coordinate" not in head[0]
        or b"general" not in head[0]
        or len(sizes) != 3
        or not all(map(bytes.isdigit, sizes))
    ):
        raise GeneweftError(f"{path} is not a sparse matrix of counts, as Cell Ranger writes it.")
    n_rows, n_columns, n_entries = map(int, sizes)
    barcodes, features = _listed_beside(path, "barcodes"), _listed_beside(path, "features", "genes")
    # Some programs write the cells in rows, and some a header above each list.
    for shape, genes_first in (((n_rows, n_columns), True), ((n_columns, n_rows), False)):
        if {len(features) - shape[0], len(barcodes) - shape[1]} <= {0, 1}:
            genes = _features([cells for _, cells in features.iloc[len(features) - shape[0] :, :3].items()])
            cells = pd.DataFrame(index=pd.Index(barcodes.iloc[len(barcodes) - shape[1] :, 0], dtype=object))
            return CellCounts(
                str(path), cells, genes, partial(_listed_entries, path, len(head), n_entries, genes_first)
            )
    raise GeneweftError(
        f"{path} has {n_rows:,} rows and {n_columns:,} columns, but the files beside it list "
        f"{len(features):,} genes and {len(barcodes):,} barcodes."
    )


def _listed_beside(matrix: Path, *kinds: str) -> pd.DataFrame:
    start = re.split(r"(?:matrix)?\.mtx", matrix.name)[0].rstrip("._-")
    pattern = rf"{re.escape(start)}[._-]?(?:{'|'.join(kinds)})\.(?:tsv|txt|csv)(?:\.gz)?"
    if not (found := [path for path in sorted(matrix.parent.iterdir()) if re.fullmatch(pattern, path.name)]):
        raise GeneweftError(f"{matrix} needs its {some_of(kinds[:1])}.tsv beside it.")
    return read_sheet(found[0], header=False)


def _listed_entries(
    path: Path, n_lines_above: int, n_stated: int, genes_first: bool, size: int
) -> Iterator[Entries]:
    n_entries, types = 0, {0: np.int64, 1: np.int64, 2: np.float64}
    with open_binary(path) as stream:
        for _ in range(n_lines_above):
            stream.readline()
        for part in (
            pd.read_csv(stream, sep=r"\s+", header=None, dtype=types, chunksize=size) if n_stated else ()
        ):
            rows, columns = part[0].to_numpy() - 1, part[1].to_numpy() - 1
            n_entries += len(part)
            yield Entries(*((columns, rows) if genes_first else (rows, columns)), part[2].to_numpy())
    if n_entries != n_stated:
        raise GeneweftError(f"{path} states {n_stated:,} values, but has {n_entries:,}. It may be cut short.")
