"""The counts of cells as a stream of entries, whatever holds them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...runtime.errors import GeneweftError, some_of
from ...runtime.parallel import spans

ENTRIES_AT_ONCE = 2**21
_SEEN_ENTRIES = 2**16
# RNA velocity's layers are whole numbers too, but each has only some of the reads.
_PARTIAL_LAYERS = ("spliced", "unspliced", "ambiguous")


class Entries(NamedTuple):
    cells: np.ndarray
    genes: np.ndarray
    counts: np.ndarray


@dataclass(frozen=True, eq=False)
class CellCounts:
    """One file's cells. `entries(n)` gives the values that are not zero, about n at a time."""

    name: str
    cells: pd.DataFrame
    genes: pd.DataFrame
    entries: Callable[[int], Iterator[Entries]]


def compressed_entries(data: Any, indices: Any, starts: Any, by_cell: bool, size: int) -> Iterator[Entries]:
    """The entries of a CSR or CSC matrix, whose arrays may still be on disk."""
    starts = np.asarray(starts[:], dtype=np.int64)
    if (
        not len(starts)
        or starts[0]
        or (np.diff(starts) < 0).any()
        or not starts[-1] == len(data) == len(indices)
    ):
        raise ValueError("its index pointer does not fit its values")
    for part in spans(len(data), size):
        first, last = np.searchsorted(starts, [part.start, part.stop - 1], side="right") - 1
        lengths = np.diff(starts[first : last + 2].clip(part.start, part.stop))
        major, minor = np.repeat(np.arange(first, last + 1), lengths), indices[part]
        yield Entries(major, minor, data[part]) if by_cell else Entries(minor, major, data[part])


def dense_entries(matrix: Any, size: int) -> Iterator[Entries]:
    """The entries of a matrix with a cell in each row."""
    for rows in spans(matrix.shape[0], max(1, size // max(1, matrix.shape[1]))):
        block = np.asarray(matrix[rows])
        cells, genes = np.nonzero(block)
        yield Entries(cells + rows.start, genes, block[cells, genes])


def matrix_entries(matrix: Any) -> Callable[[int], Iterator[Entries]]:
    """For an array, a SciPy matrix, or either as HDF5 stores it, with a cell in each row."""
    matrix = getattr(matrix, "group", matrix)  # AnnData's wrapper of a sparse matrix on disk
    if isinstance(matrix, Mapping):
        kind = matrix.attrs.get("encoding-type", matrix.attrs.get("h5sparse_format"))  # type: ignore[attr-defined]
        return partial(
            compressed_entries, matrix["data"], matrix["indices"], matrix["indptr"], "csr" in str(kind)
        )
    if hasattr(matrix, "tocsr"):
        matrix = matrix if matrix.format == "csc" else matrix.tocsr()
        return partial(compressed_entries, matrix.data, matrix.indices, matrix.indptr, matrix.format == "csr")
    return partial(dense_entries, matrix)


def are_counts(values: np.ndarray) -> bool:
    return bool((values >= 0).all() and (values.dtype.kind != "f" or (values == np.rint(values)).all()))


def layer_of_counts(layers: dict[str, Any], wanted: str | None, name: str) -> str:
    """The user's layer, or else the first of whole numbers: one named for counts, then X, then raw."""
    if wanted is not None:
        if wanted not in layers:
            raise GeneweftError(f"{name} has no layer {wanted}, but {some_of(layers, 10)}.")
        return wanted
    for layer in sorted(
        layers, key=lambda key: (key != "counts", "count" not in key.lower(), key not in ("X", "raw"))
    ):
        seen = next(matrix_entries(layers[layer])(_SEEN_ENTRIES), None)
        if layer not in _PARTIAL_LAYERS and seen is not None and are_counts(seen.counts):
            return layer
    raise GeneweftError(
        f"{name} has no raw counts: the values of {some_of(layers, 10) or 'X'} are not whole numbers. Sums "
        "of normalised or logged values are no counts. If some are estimated counts, name them as `layer`."
    )
