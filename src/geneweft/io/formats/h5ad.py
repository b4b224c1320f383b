"""AnnData's h5ad files, in which samples are rows."""

import shutil
import tempfile
import warnings
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import get_args

import numpy as np
import pandas as pd

from ...model.expression import Expression, Scale, as_expression
from ...runtime.errors import GeneweftError
from ...runtime.memory import require_memory
from ..tables.sheets import as_texts, distinct
from ..tables.text import open_binary

SIGNATURE = b"\x89HDF\r\n\x1a\n"
_WAY_OUT = "Save a part of it, such as the variable genes or the means of cell groups."


def read_h5ad(path: Path) -> Expression:
    with open_binary(path) as stream, tempfile.TemporaryDirectory() as folder:
        if stream.seekable():
            return _read(path, path)
        with (unpacked := Path(folder, "unpacked.h5ad")).open("wb") as file:
            shutil.copyfileobj(stream, file)
        return _read(unpacked, path)


def _read(file: Path, name: Path) -> Expression:
    anndata = _anndata()
    try:
        require_memory(_claimed_bytes(file, name), f"Reading {name}", _WAY_OUT)
        with warnings.catch_warnings(action="ignore"):  # on old layouts and repeated names
            annotated = anndata.read_h5ad(file)
    except (GeneweftError, MemoryError):
        raise
    except Exception as error:  # h5py and anndata raise all kinds for a damaged file
        if "truncated file" in str(error):
            raise GeneweftError(f"{name} is cut short. Copy or download it again.") from None
        raise GeneweftError(f"{name} is not an h5ad file, or is damaged: {error}") from None
    if annotated.X is None or not all(annotated.shape):
        raise GeneweftError(f"{name} has no values in X. Copy the layer to analyse there.")
    require_memory(20.0 * annotated.n_obs * annotated.n_vars, f"The full matrix of {name}", _WAY_OUT)
    data = as_expression(annotated)
    scale = annotated.uns.get("geneweft_scale", "log" if "log1p" in annotated.uns else "unknown")
    return replace(
        data,
        values=np.ascontiguousarray(data.values),
        gene_info=data.gene_info.drop(columns="GWEIGHT", errors="ignore"),
        sample_info=data.sample_info.drop(columns="EWEIGHT", errors="ignore"),
        gene_weights=data.gene_info.get("GWEIGHT"),
        sample_weights=data.sample_info.get("EWEIGHT"),
        scale=scale if str(scale) in get_args(Scale) else "unknown",
    )


def _claimed_bytes(file: Path, name: Path) -> int:
    """The size of all arrays once read. HDF5 lets a tiny file declare any, or point into other files."""
    import h5py

    n_bytes, keys = 0, []
    with h5py.File(file, "r") as store:
        store.visititems_links(lambda key, link: keys.append((key, link)))
        for key, link in keys:
            item = store[key] if isinstance(link, h5py.HardLink) else None
            if item is None or (isinstance(item, h5py.Dataset) and (item.external or item.is_virtual)):
                raise GeneweftError(
                    f"{name} takes {key} from another file or place. Save it again with anndata."
                )
            if isinstance(item, h5py.Dataset):
                n_bytes += (item.size or 0) * item.dtype.itemsize
            elif key == "X":  # a sparse matrix, which is to be filled out
                n_bytes += 8 * int(np.prod(item.attrs.get("shape", 0), dtype=np.float64))
    return n_bytes


def write_h5ad(data: Expression, path: Path) -> None:
    anndata = _anndata()
    genes = _annotation(data.gene_info, "GWEIGHT", data.gene_weights)
    samples = _annotation(data.sample_info, "EWEIGHT", data.sample_weights)
    with warnings.catch_warnings(action="ignore"):  # on repeated names
        annotated = anndata.AnnData(data.values.T.copy(), samples, genes, uns={"geneweft_scale": data.scale})
        annotated.write_h5ad(path)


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


def _anndata() -> ModuleType:
    try:
        import anndata
    except ImportError:
        raise GeneweftError("h5ad files need anndata: pip install anndata.") from None
    return anndata
