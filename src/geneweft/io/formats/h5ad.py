"""AnnData's h5ad files, in which samples are rows."""

import io
import shutil
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any, get_args

import numpy as np
import pandas as pd

from ...model.expression import Expression, Scale, as_expression
from ...runtime.errors import GeneweftError
from ...runtime.memory import require_memory
from ..tables.sheets import as_texts, distinct
from ..tables.text import open_binary

SIGNATURE = b"\x89HDF\r\n\x1a\n"
SINGLE_CELLS = "a matrix of single cells, which `geneweft pseudobulk` sums to samples"
_WAY_OUT = "If these are single cells, `geneweft pseudobulk` sums them to samples in little memory."


def read_h5ad(path: Path) -> Expression:
    with naming_damage(path), open_hdf5(path) as store:
        if any(hasattr(group, "keys") and "barcodes" in group for group in store.values()):
            raise GeneweftError(f"{path} is {SINGLE_CELLS}.")
        require_memory(_claimed_bytes(store), f"Reading {path}", _WAY_OUT)
        with warnings.catch_warnings(action="ignore"):  # on old layouts and repeated names
            annotated = anndata_module().read_h5ad(store.filename)
    if annotated.X is None or not all(annotated.shape):
        raise GeneweftError(f"{path} has no values in X. Copy the layer to analyse there.")
    require_memory(20.0 * annotated.n_obs * annotated.n_vars, f"The full matrix of {path}", _WAY_OUT)
    data = as_expression(annotated)
    scale = annotated.uns.get("geneweft_scale", "unknown") if data.scale == "unknown" else data.scale
    return replace(
        data,
        gene_info=data.gene_info.drop(columns="GWEIGHT", errors="ignore"),
        sample_info=data.sample_info.drop(columns="EWEIGHT", errors="ignore"),
        gene_weights=data.gene_info.get("GWEIGHT"),
        sample_weights=data.sample_info.get("EWEIGHT"),
        scale=scale if str(scale) in get_args(Scale) else "unknown",
    )


@contextmanager
def naming_damage(name: object) -> Iterator[None]:
    """h5py and anndata raise all kinds of error for a damaged file."""
    try:
        yield
    except (GeneweftError, MemoryError):
        raise
    except Exception as error:
        if "truncated file" in str(error):
            raise GeneweftError(f"{name} is cut short. Copy or download it again.") from None
        raise GeneweftError(f"{name} is damaged, or not of the format that it seems: {error}") from None


@contextmanager
def open_hdf5(path: Path) -> Iterator[Any]:
    """The file, gzipped or not, unless it points into other files as HDF5 allows."""
    anndata_module()
    import h5py

    with open_binary(path) as stream, tempfile.TemporaryDirectory() as folder:
        if not stream.seekable():
            with Path(folder, "unpacked.h5").open("wb") as file:
                shutil.copyfileobj(stream, file)
        with h5py.File(path if stream.seekable() else Path(folder, "unpacked.h5"), "r") as store:
            links = []
            store.visititems_links(lambda key, link: links.append((key, link)))
            for key, link in links:
                item = store[key] if isinstance(link, h5py.HardLink) else None
                if item is None or (isinstance(item, h5py.Dataset) and (item.external or item.is_virtual)):
                    raise GeneweftError(
                        f"{path} takes {key} from another file or place. Save it again with anndata."
                    )
            yield store


def _claimed_bytes(store: Any) -> int:
    """The size of all arrays once read. HDF5 lets a tiny file declare any."""
    sizes = []

    def add(key: str, item: Any) -> None:
        if hasattr(item, "dtype"):
            sizes.append((item.size or 0) * item.dtype.itemsize)
        elif key == "X":  # a sparse matrix, which is to be filled out
            sizes.append(8 * int(np.prod(item.attrs.get("shape", 0), dtype=np.float64)))

    store.visititems(add)
    return sum(sizes)


def write_h5ad(data: Expression, path: Path) -> None:
    anndata = anndata_module()
    import h5py

    require_memory(2.5 * data.values.nbytes, "Writing h5ad", "Write TSV instead.")
    genes = _annotation(data.gene_info, "GWEIGHT", data.gene_weights)
    samples = _annotation(data.sample_info, "EWEIGHT", data.sample_weights)
    # HDF5 cannot close a file that met a full disk or a quota, so the file is made in memory.
    with warnings.catch_warnings(action="ignore"), h5py.File(image := io.BytesIO(), "w") as store:
        annotated = anndata.AnnData(data.values.T.copy(), samples, genes, uns={"geneweft_scale": data.scale})
        anndata.io.write_elem(store, "/", annotated)
    path.write_bytes(image.getbuffer())


def _annotation(info: pd.DataFrame, weight_name: str, weights: np.ndarray | None) -> pd.DataFrame:
    """The table with only such names and types as HDF5 takes."""
    columns = [_storable(column) for _, column in info.items()]
    names = distinct(str(name).replace("/", "|") or "unnamed" for name in info.columns)
    name = info.index.name if info.index.name not in names and "/" not in str(info.index.name) else None
    index = pd.Index(as_texts(info.index), dtype=object, name=None if name is None else str(name))
    frame = pd.DataFrame(dict(zip(names, columns, strict=True)), index=index)
    return frame if weights is None else frame.assign(**{weight_name: weights})


def _storable(column: pd.Series) -> np.ndarray | pd.Categorical:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return column.to_numpy()
    texts = pd.Series(as_texts(column), dtype=object).mask(column.isna().to_numpy())
    return pd.Categorical(texts, pd.Index(sorted(texts.dropna().unique()), dtype=object))


def anndata_module() -> ModuleType:
    try:
        import anndata
    except ImportError:
        raise GeneweftError("h5ad files need anndata: pip install anndata.") from None
    return anndata
