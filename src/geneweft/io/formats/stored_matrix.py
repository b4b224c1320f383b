"""The matrix of a large result, as one file that NumPy opens: `values`, `genes` and `samples`."""

import zipfile
from pathlib import Path

import numpy as np

from ...model.expression import Expression
from ...model.frozen_arrays import handed_over
from ...runtime.parallel import spans
from ..stored import restore, store

MATRIX = "expression.npz"
_TILE_CELLS = 2**20
_MOST_DECIMALS = 7
_VALUES = "values.npy"


def write_stored_matrix(data: Expression, path: Path, *, is_derived: bool = False) -> None:
    """Values take four bytes if that loses no digit, or if geneweft derived them; else eight."""
    tiles = [data.values[rows] for rows in spans(len(data.genes), max(1, _TILE_CELLS // data.shape[1]))]
    ways = [] if is_derived else [None, *range(1, _MOST_DECIMALS + 1)]
    exact = next(([way] for way in ways if all(_survives(tile, way) for tile in tiles)), [])
    dtype = np.dtype(np.float32 if is_derived or exact else np.float64)
    about = ("genes", "samples", "gene_info", "gene_weights", "sample_weights", "scale")
    store(({name: getattr(data, name) for name in about}, exact[0] if exact else None), path)
    with zipfile.ZipFile(path, "a") as archive:
        for name, ids in (("genes", data.genes), ("samples", data.samples)):
            with archive.open(f"{name}.npy", "w") as file:
                np.save(file, ids.to_numpy(str))
        with archive.open(_VALUES, "w", force_zip64=True) as file:
            header = {"descr": dtype.str, "fortran_order": False, "shape": data.shape}
            np.lib.format.write_array_header_1_0(file, header)
            for tile in tiles:
                file.write(np.ascontiguousarray(tile, dtype).data.cast("B"))


def read_stored_matrix(path: Path) -> Expression:
    about, decimals = restore(path)
    with np.load(path) as archive:
        values = _widened(archive[_VALUES], decimals)
    return Expression(handed_over(values), **about, sources=(path,))


def _survives(values: np.ndarray, decimals: int | None) -> bool:
    with np.errstate(over="ignore"):
        return np.array_equal(_widened(values.astype(np.float32), decimals), values, equal_nan=True)


def _widened(values: np.ndarray, decimals: int | None) -> np.ndarray:
    values = values.astype(np.float64, copy=False)
    return values if decimals is None else np.round(values, decimals, out=values)
