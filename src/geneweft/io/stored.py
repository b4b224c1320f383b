"""Store geneweft's own objects without pickles: a zip of one JSON tree and the arrays that it names.

Reading builds only plain values, NumPy and pandas objects, and geneweft's dataclasses and named tuples.
"""

import dataclasses
import json
import pkgutil
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import date, time, timedelta
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..runtime.errors import GeneweftError

_PACKAGE = __name__.partition(".")[0]
_TREE = "content.json"
_PLAIN = (str, int, float, bool, type(None))
_COLLECTIONS = {"tuple": tuple, "set": set, "frozenset": frozenset}


def store(value: Any, path: Path) -> None:
    """Write a value. The same value gives the same bytes."""
    with zipfile.ZipFile(path, "w") as archive:

        def keep(array: np.ndarray) -> str:
            name = f"{len(archive.filelist)}.npy"
            with archive.open(name, "w", force_zip64=True) as file:
                np.lib.format.write_array(file, array, allow_pickle=False)
            return name

        tree = json.dumps(_Encoder(keep)(value), separators=(",", ":"))
        archive.writestr(zipfile.ZipInfo(_TREE), tree, zipfile.ZIP_DEFLATED, compresslevel=1)


def restore(path: Path) -> Any:
    """Read what `store` wrote. A field that its class has gained since takes its default."""
    try:
        with zipfile.ZipFile(path) as archive:
            return json.loads(archive.read(_TREE), object_hook=lambda node: _decoded(node, archive))
    except GeneweftError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError) as error:
        raise GeneweftError(f"{path} is damaged ({error}). Run the analysis again.") from None


def is_own(kind: type) -> bool:
    """Whether objects of this class can be stored and restored."""
    return kind.__module__.startswith(f"{_PACKAGE}.") and bool(_fields(kind))


def _fields(kind: type) -> tuple[str, ...]:
    if dataclasses.is_dataclass(kind):
        return tuple(field.name for field in dataclasses.fields(kind) if field.init)
    return getattr(kind, "_fields", ()) if issubclass(kind, tuple) else ()


@dataclasses.dataclass
class _Encoder:
    """All but plain values and lists become `{tag: arguments}`, which `_decoded` undoes."""

    keep: Callable[[np.ndarray], str]

    def __call__(self, value: Any) -> Any:
        kind = type(value)
        if kind in _PLAIN:
            return value
        if value is pd.NA or value is pd.NaT:
            return None
        if is_own(kind):
            fields = [[name, self(getattr(value, name))] for name in _fields(kind)]
            return {"object": [kind.__name__, kind.__module__, fields]}
        match value:
            case str():
                return str(value)
            case list():
                return value if set(map(type, value)) <= set(_PLAIN) else list(map(self, value))
            case np.ndarray() if value.dtype.kind in "OT":
                return {"objects": [self(value.ravel().tolist()), value.shape]}
            case np.ndarray():
                return {"array": [self.keep(value)]}
            case np.number() | np.bool_():
                return value.item()
            case pd.DataFrame():
                return {"frame": [self._columns(value), self(value.index), self(value.columns)]}
            case pd.Series():
                return {"series": [self._cells(value), self(value.index), self(value.name)]}
            case pd.RangeIndex():
                return {"range_index": [value.start, value.stop, value.step, self(value.name)]}
            case pd.MultiIndex():
                return {"multi_index": [self(value.to_frame(index=False)), self(list(value.names))]}
            case pd.Index():
                return {"index": [self._cells(value), self(value.name)]}
            case Mapping():
                return {"mapping": [self(list(value)), self(list(value.values()))]}
            case tuple() | range():
                return {"tuple": [self(list(value))]}
            case set() | frozenset():
                return {kind.__name__: [self(sorted(value, key=repr))]}
            case Path():  # results are passed on, and a path would tell where the user keeps things
                return {"path": [value.name]}
            case date() | time() | timedelta() | np.datetime64() | pd.Period() | pd.Interval():
                return str(value)  # a cell of a sample sheet
        if hasattr(value, "tocsr"):
            rows = value.tocsr()
            return {"sparse": [self((rows.data, rows.indices, rows.indptr)), self(rows.shape)]}
        raise GeneweftError(f"A result that holds a {kind.__name__} cannot be saved.")

    def _columns(self, frame: pd.DataFrame) -> Any:
        kinds = set(frame.dtypes)
        if len(kinds) == 1 and isinstance(only := kinds.pop(), np.dtype) and only.kind in "biuf":
            return self(frame.to_numpy())
        return [self._cells(column) for _, column in frame.items()]

    def _cells(self, column: pd.Series | pd.Index) -> Any:
        if isinstance(column.dtype, np.dtype):
            return self(column.to_numpy())
        if isinstance(column.dtype, pd.CategoricalDtype):
            cells = column.array
            return {"categories": [self(cells.codes), self(cells.categories), bool(cells.ordered)]}
        return {"nullable": [self(column.tolist()), str(column.dtype)]}


def _decoded(node: dict[str, list[Any]], archive: zipfile.ZipFile) -> Any:
    ((tag, arguments),) = node.items()
    parts: list[Any] = [tag, *arguments]
    match parts:
        case "object", name, module, fields:
            kind = _own_class(name, module)
            return kind(**{field: value for field, value in fields if field in _fields(kind)})
        case "array", name:
            with archive.open(name) as file:
                return np.lib.format.read_array(file, allow_pickle=False)
        case "objects", cells, shape:
            return np.fromiter(cells, object, len(cells)).reshape(shape)
        case "frame", cells, index, columns:
            if isinstance(cells, np.ndarray):
                return pd.DataFrame(cells, index, columns)
            typed = {place: pd.Series(column, dtype=column.dtype) for place, column in enumerate(cells)}
            return pd.DataFrame(typed, pd.RangeIndex(len(index))).set_axis(index).set_axis(columns, axis=1)
        case "series", cells, index, name:
            return pd.Series(cells, index, cells.dtype, name)
        case "range_index", start, stop, step, name:
            return pd.RangeIndex(start, stop, step, name=name)
        case "multi_index", levels, names:
            return pd.MultiIndex.from_frame(levels, names=names)
        case "index", cells, name:
            return pd.Index(cells, cells.dtype, name=name, tupleize_cols=False)
        case "categories", codes, categories, ordered:
            return pd.Categorical.from_codes(codes, categories, ordered)
        case "nullable", cells, dtype:
            return pd.array(cells, dtype=dtype)
        case "mapping", keys, values:
            return dict(zip(keys, values, strict=True))
        case "sparse", arrays, shape:
            from scipy.sparse import csr_array

            (rows := csr_array(arrays, shape)).check_format()
            return rows
        case "path", name:
            return Path(name)
    return _COLLECTIONS[tag](*arguments)


def _own_class(name: str, last_seen: str) -> type:
    """A class is known by its name. Its module is only where to look first, so that it is free to move."""
    for module in _modules(last_seen):
        with suppress(ImportError):
            if isinstance(kind := vars(import_module(module)).get(name), type) and is_own(kind):
                return kind
    raise GeneweftError(f"The result holds a {name}, which this version of geneweft does not know.")


def _modules(first: str) -> Iterator[str]:
    if first.startswith(f"{_PACKAGE}."):
        yield first
    yield from (
        found.name for found in pkgutil.walk_packages(import_module(_PACKAGE).__path__, f"{_PACKAGE}.")
    )
