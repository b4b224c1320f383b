"""Write a matrix in the format that a file's suffix names, with its values unchanged."""

import gzip
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from ..model.expression import Data, Expression, as_expression
from ..runtime.errors import GeneweftError, some_of
from ..runtime.files import PathLike, replacing
from .formats.h5ad import write_h5ad
from .formats.treeview import cdt_rows
from .tables.column_names import named_as_annotation
from .tables.column_roles import holds_text, not_samples
from .tables.headers import ANNOTATION_MARK, ID_MARK, names_ids, plain_name
from .tables.labelled_rows import LabelledRows, text_chunks
from .tables.numbers import TEXT, is_missing, is_number
from .tables.orientation import has_samples_in_rows
from .tables.row_roles import could_lose_rows
from .tables.sheets import as_texts
from .tables.workbooks import write_worksheet


def write(data: Data, path: PathLike, *, annotation: bool = True) -> None:
    """Write a matrix as TSV (.tsv, .txt), CSV, xlsx, GCT, PCL or h5ad, by the suffix of `path`.

    Text formats are gzipped if `.gz` follows. Every number reads back exactly, and missing cells are empty.
    Text that a spreadsheet would run as a formula gets a leading apostrophe, which `read` takes off. The
    file appears whole or not at all.

    Parameters
    ----------
    annotation
        Write the annotation of the genes, and in GCT and h5ad that of the samples too. A GCT is then of
        version 1.3 if version 1.2 cannot hold it all.
    """
    data = as_expression(data)
    if not annotation:
        data = replace(data, gene_info=pd.DataFrame(), sample_info=pd.DataFrame())
    writer = writer_for(Path(path))
    with replacing(path) as draft:
        writer(data, draft)


def writer_for(path: Path) -> Callable[[Expression, Path], None]:
    """The function that writes the format which `path` names."""
    name = path.name.lower()
    suffix = Path(name.removesuffix(".gz")).suffix
    if suffix in _TEXT_FORMATS:
        return partial(_write_text, _TEXT_FORMATS[suffix])
    if path.suffix.lower() in _BINARY_FORMATS:
        return _BINARY_FORMATS[suffix]
    raise GeneweftError(
        f"The suffix of {path.name} names no format that geneweft writes. Use "
        f"{some_of([*_TEXT_FORMATS, *_BINARY_FORMATS], 10)}; .gz may follow those that are text."
    )


def _write_text(chunks: Callable[[Expression], Iterator[bytes]], data: Expression, path: Path) -> None:
    with path.open("wb") as file:
        if path.suffix.lower() != ".gz":
            file.writelines(chunks(data))
            return
        # Numbers gain little from harder packing; and with no name or time, equal data gives equal files.
        with gzip.GzipFile("", "wb", compresslevel=2, fileobj=file, mtime=0) as packed:
            packed.writelines(chunks(data))


def _table(data: Expression) -> LabelledRows:
    """A plain table, with marks in the header wherever `read` would otherwise take it differently."""
    ids, samples = as_texts(data.genes), as_texts(data.samples)
    id_name = str(data.genes.name or "id")
    id_name = "id" if id_name.upper() == "GID" else " ".join(id_name.split())
    fields = [(str(name), as_texts(column)) for name, column in data.gene_info.items()]
    stated = _could_be_misread(data, id_name, ids, samples)
    known = named_as_annotation([name for name, _ in fields]) & (not stated)
    names = [
        name if is_known or _is_text(cells) else name + ANNOTATION_MARK
        for (name, cells), is_known in zip(fields, known, strict=True)
    ]
    names, labels = [id_name + ID_MARK * stated, *names], [ids, *(cells for _, cells in fields)]
    if data.gene_weights is not None:
        names, labels = [*names, "GWEIGHT"], [*labels, as_texts(data.gene_weights)]
    head = [[*names, *samples]]
    if data.sample_weights is not None:
        head.append(["EWEIGHT", *[""] * (len(names) - 1), *as_texts(data.sample_weights)])
    return LabelledRows(head, labels, data.values)


def _could_be_misread(data: Expression, id_name: str, ids: list[str], samples: list[str]) -> bool:
    return bool(data.values.size) and bool(
        not (plain_name(id_name) and names_ids(id_name))
        or (len(samples) == 1 and not data.genes.is_unique)
        or len(set(samples)) < len(samples)
        or (len(data.gene_info.columns) and is_number(ids[0]))
        or named_as_annotation([*map(str, data.gene_info.columns), *samples])[-len(samples) :].any()
        or any(not_samples(samples, data.values, list(range(len(samples)))))
        or has_samples_in_rows(id_name, samples, ids, data.values)
        or (len(data.gene_info.columns) and (ids[0].lower().startswith("chr") or "NA" in ids))
        or could_lose_rows(id_name, ids, data.values)
    )


def _is_text(cells: list[str]) -> bool:
    """Whether a column cannot be taken for a sample, not even for one with bad cells."""
    values = np.array([np.nan if is_missing(cell) else TEXT for cell in map(str.strip, cells)])
    enough = int(np.count_nonzero(values == TEXT)) >= min(2, len(cells))
    return enough and not any(map(is_number, set(cells))) and holds_text(values, cells)


def _gct(data: Expression) -> LabelledRows:
    ids, samples = as_texts(data.genes), as_texts(data.samples)
    names = list(map(str, data.gene_info.columns))
    fields = [[cell or "na" for cell in as_texts(column)] for _, column in data.gene_info.items()]
    sizes = list(map(str, data.shape))
    if len(names) < 2 and not len(data.sample_info.columns):
        head = [["#1.2"], sizes, ["Name", "Description", *samples]]
        return LabelledRows(head, [ids, *(fields or [["na"] * len(ids)])], data.values)
    head = [["#1.3"], [*sizes, str(len(names)), str(len(data.sample_info.columns))], ["id", *names, *samples]]
    for name, column in data.sample_info.items():
        head.append([str(name), *["na"] * len(names), *(cell or "na" for cell in as_texts(column))])
    return LabelledRows(head, [ids, *fields], data.values)


_TEXT_FORMATS: dict[str, Callable[[Expression], Iterator[bytes]]] = {
    ".tsv": lambda data: text_chunks(_table(data)),
    ".txt": lambda data: text_chunks(_table(data)),
    ".csv": lambda data: text_chunks(_table(data), ","),
    ".gct": lambda data: text_chunks(_gct(data)),
    ".pcl": lambda data: text_chunks(cdt_rows(data)),
}
_BINARY_FORMATS: dict[str, Callable[[Expression, Path], None]] = {
    ".xlsx": lambda data, path: write_worksheet(*_table(data)[:3], path),
    ".h5ad": write_h5ad,
}
