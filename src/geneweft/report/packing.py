"""Numbers and text, compressed into the page. viewer/unpack.js reads them."""

import json
import zlib
from base64 import b64encode
from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from ..runtime.memory import require_memory
from ..runtime.parallel import on_threads
from ..view.shading import Shading, logged, row_spans

_CELL_TYPES = ("float64", "float32", "uint16", "uint8")
_COARSEST = 127  # seven bits, once compressed
_MOST_EXACT_CELLS = 100_000
_COPIES_OF_THE_PAGE = 3


class Texts:
    """A column of text. Each distinct text is in the page once, however many columns hold it."""

    def __init__(self, cells: Sequence[Any] | np.ndarray | pd.Series) -> None:
        self.cells = np.asarray(cells, dtype=object)


def packed_content(content: dict[str, Any]) -> tuple[str, str]:
    """The content as JSON, and the bytes of the arrays and `Texts` that it holds."""
    pool: dict[str, int] = defaultdict(count().__next__)
    buffer = bytearray()

    def stand_in(part: Any) -> Any:
        if isinstance(part, np.generic):
            return part.item()
        if isinstance(part, Texts):
            codes, distinct = pd.factorize(part.cells)
            places = np.array([pool[text] for text in [*map(str, distinct.tolist()), ""]], np.int32)
            return stand_in(places[codes]) | {"packed": "text"}
        array = part if part.dtype.kind == "f" else part.astype(np.int32)
        buffer.extend(bytes(-len(buffer) % 8))
        where = {"packed": array.dtype.name, "at": len(buffer), "length": len(array)}
        buffer.extend(array.astype(array.dtype.newbyteorder("<")).tobytes())
        return where

    body = json.dumps(content, separators=(",", ":"), allow_nan=False, default=stand_in)
    text = f'{{"content":{body},"texts":{json.dumps(list(pool), separators=(",", ":"))}}}'
    buffer.extend(bytes(-len(buffer) % 8))
    return b64encode(zlib.compress(text.encode(), 1)).decode(), _deflated(np.frombuffer(buffer, np.uint64))


def singles_if_they_fit(values: np.ndarray) -> np.ndarray:
    return values.astype(np.float32 if _fit_singles(values) else np.float64)


def packed_matrix(shading: Shading, samples: np.ndarray, most_bytes: int) -> tuple[dict[str, Any], list[str]]:
    """How the values of some samples are stored, and their tiles: the finest type within `most_bytes`.

    Whole numbers count steps up from each row's lowest (logged) value; the highest stands for missing.
    """
    values = shading.values
    n_cells = len(values) * len(samples)
    choices = _CELL_TYPES[n_cells > _MOST_EXACT_CELLS :]
    if not (_fit_singles(shading.means) and _fit_singles(shading.spreads)):
        choices = tuple(name for name in choices if name != "float32")
    name = next((name for name in choices if n_cells * np.dtype(name).itemsize <= most_bytes), "uint8")
    cell_type = np.dtype(name).newbyteorder("<")
    n_bytes = n_cells * cell_type.itemsize
    require_memory(n_bytes * 4 / 3 * _COPIES_OF_THE_PAGE, "The report", "Keep fewer genes or samples.")
    missing = _COARSEST if n_bytes > most_bytes else 256**cell_type.itemsize - 1
    lows, steps = np.zeros(len(values)), np.ones(len(values))

    def tile(rows: slice) -> str:
        cells = values[rows] if len(samples) == values.shape[1] else values[rows][:, samples]
        if cell_type.kind == "u":
            cells, lows[rows], steps[rows] = _in_steps(logged(cells, shading.log_offset), missing)
        return _deflated(cells.astype(cell_type))

    tiles = on_threads(tile, row_spans((len(values), len(samples))))
    storage: dict[str, Any] = {"type": name, "samples": samples}
    if cell_type.kind == "u":
        storage |= {
            "missing": missing,
            "lows": singles_if_they_fit(lows),
            "steps": singles_if_they_fit(steps),
        }
    return storage, tiles


def _fit_singles(values: np.ndarray) -> bool:
    """Whether single precision has the range for the largest of these, with room to add many up."""
    largest = np.abs(values).max(initial=0, where=np.isfinite(values))
    return bool(largest == 0 or 1e-30 < largest < 1e30)


def _in_steps(rows: np.ndarray, missing: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    lows = np.nan_to_num(np.fmin.reduce(rows, axis=1))
    steps = np.nan_to_num(np.fmax.reduce(rows, axis=1) - lows) / (missing - 1)
    counts = (rows - lows[:, None]) / np.where(steps > 0, steps, 1)[:, None]
    return np.fmin(counts.round(), missing), lows, steps


def _deflated(numbers: np.ndarray) -> str:
    """All first bytes, then all second ones and so on: these pack better, with no search for repeats."""
    raw = numbers.ravel().view(np.uint8).reshape(-1, numbers.itemsize).T.tobytes()
    deflater = zlib.compressobj(1, strategy=zlib.Z_RLE)
    return b64encode(deflater.compress(raw) + deflater.flush()).decode()
