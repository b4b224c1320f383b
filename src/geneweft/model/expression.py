"""The expression matrix, with all that is known about its rows and columns."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd

from ..runtime.errors import GeneweftError, check_choice, counted, some_of
from ..runtime.messages import note
from .annotation import annotation_by_name
from .cell_matrices import anndata_values
from .cells import as_numbers
from .frozen_arrays import frozen, handed_over, owner_of
from .identifiers import as_ids, id_order
from .missing import names_no_gene

Axis = Literal["genes", "samples"]
Scale = Literal["unknown", "counts", "intensity", "ratio", "log"]
Level = Literal["unknown", "absolute", "relative"]
# An Expression, a DataFrame, a two-dimensional array or an AnnData: see `as_expression`.
Data = Any

_SYMBOL = re.compile(r"symbol|^gene.?name$|^identifier$", re.IGNORECASE)
_CELLS_PER_SCAN = 2**20
# Matrices that hold no infinity, by their id, so that a changed copy of an Expression need not look again.
_scanned: WeakValueDictionary[int, np.ndarray] = WeakValueDictionary()


def _no_drops() -> pd.DataFrame:
    return pd.DataFrame({"id": [], "reason": []}, dtype=object)


class ById(NamedTuple):
    """A private, writable copy of a matrix with rows and columns sorted by identifier.

    A method that works on this gives the same result whatever the order of the user's file.
    """

    values: np.ndarray
    weights: np.ndarray | None  # of the columns
    rows: np.ndarray  # the input position of each row
    columns: np.ndarray

    def restore_rows(self, per_row: np.ndarray) -> np.ndarray:
        return per_row[np.argsort(self.rows)]

    def restore_columns(self, per_column: np.ndarray) -> np.ndarray:
        return per_column[..., np.argsort(self.columns)]


@dataclass(frozen=True, eq=False, repr=False)
class Expression:
    """Values of genes (rows) in samples (columns). NaN, and nothing else, means missing.

    Attributes
    ----------
    values
        A read-only float64 matrix. It is a copy of the one given, unless that is read-only too.
    genes, samples
        The identifiers, exactly as given.
    gene_info, sample_info
        Annotation, one row for each gene or sample. Rows that have names are matched by them.
    gene_weights, sample_weights
        What each counts in a distance along the other axis (GWEIGHT and EWEIGHT), or None if equal.
    scale
        What the values are: "counts", "intensity", "ratio", "log" or "unknown".
    dropped, dropped_samples
        The `id` and `reason` of each row or column that a step has removed.
    notes
        What was found and done so far, in plain sentences.
    sources
        The files that were read.
    level
        For logs: "absolute" for abundances, "relative" for values around 0 such as log ratios, or "unknown".
    """

    values: np.ndarray
    genes: pd.Index
    samples: pd.Index
    gene_info: pd.DataFrame = field(default_factory=pd.DataFrame)
    sample_info: pd.DataFrame = field(default_factory=pd.DataFrame)
    gene_weights: np.ndarray | None = None
    sample_weights: np.ndarray | None = None
    scale: Scale = "unknown"
    dropped: pd.DataFrame = field(default_factory=_no_drops)
    dropped_samples: pd.DataFrame = field(default_factory=_no_drops)
    notes: tuple[str, ...] = ()
    sources: tuple[Path, ...] = ()
    level: Level = "unknown"

    def __post_init__(self) -> None:
        values = frozen(self.values)
        genes, samples = as_ids(self.genes), as_ids(self.samples)
        check_choice("scale", self.scale, Scale)
        if values.shape != (len(genes), len(samples)):
            raise GeneweftError(
                f"The values have the shape {values.shape}, but there are "
                f"{counted(len(genes), 'gene')} and {counted(len(samples), 'sample')}."
            )
        if _has_infinity(values):
            rows, columns = np.nonzero(np.isinf(values))
            raise GeneweftError(
                f"Infinite values in {some_of(genes[np.unique(rows)])} (first in column "
                f"{samples[columns[0]]}), as from the log of zero. Leave such cells empty, or give "
                "the values before the log."
            )
        checked = {
            "values": values,
            "genes": genes,
            "samples": samples,
            "gene_info": annotation_by_name(self.gene_info, genes, "gene"),
            "sample_info": annotation_by_name(self.sample_info, samples, "sample"),
            "gene_weights": _weights(self.gene_weights, genes, "gene"),
            "sample_weights": _weights(self.sample_weights, samples, "sample"),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.genes), len(self.samples)

    @property
    def T(self) -> "Expression":
        """The same data with samples as rows."""
        return replace(
            self,
            values=self.values.T,
            genes=self.samples,
            samples=self.genes,
            gene_info=self.sample_info,
            sample_info=self.gene_info,
            gene_weights=self.sample_weights,
            sample_weights=self.gene_weights,
            dropped=self.dropped_samples,
            dropped_samples=self.dropped,
        )

    @property
    def symbols(self) -> pd.Series | None:
        """Each gene's symbol, or "" where it has none, if `gene_info` has a column of them."""
        for heading, cells in self.gene_info.items():
            if _SYMBOL.search(str(heading)):
                return pd.Series(
                    ["" if names_no_gene(c) else str(c).strip() for c in cells.tolist()], self.genes, object
                )
        return None

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.values, index=self.genes, columns=self.samples, copy=True)

    def take(self, rows: np.ndarray | slice) -> "Expression":
        """The rows at some positions, or under a mask. Use `drop` to keep a record of the others."""
        return replace(
            self,
            values=handed_over(self.values[rows]),
            genes=self.genes[rows],
            gene_info=self.gene_info.iloc[rows],
            gene_weights=None if self.gene_weights is None else self.gene_weights[rows],
        )

    def drop(self, mask: np.ndarray, reason: str | np.ndarray) -> "Expression":
        """Remove the rows under `mask`, and record them with one reason, or one for each removed row."""
        if not mask.any():
            return self
        gone = pd.DataFrame({"id": self.genes[mask].to_numpy(object), "reason": reason}, dtype=object)
        if (symbols := self.symbols) is not None:
            gone["symbol"] = pd.Series(symbols.to_numpy()[mask], dtype=object)
        return replace(self.take(~mask), dropped=pd.concat([self.dropped, gone], ignore_index=True))

    def noting(self, sentence: str, **changes: Any) -> "Expression":
        """A copy with some fields changed, and a sentence on it that is both shown and recorded.

        New `values` are taken over without a copy, and become read-only.
        """
        note(sentence)
        if isinstance(changes.get("values"), np.ndarray):
            handed_over(changes["values"])
        return replace(self, notes=(*self.notes, sentence), **changes)

    def by_id(self) -> ById:
        rows, columns = id_order(self.genes, self.values), id_order(self.samples, self.values.T)
        weights = None if self.sample_weights is None else self.sample_weights[columns]
        return ById(np.ascontiguousarray(self.values[rows].take(columns, axis=1)), weights, rows, columns)

    def __repr__(self) -> str:
        missing = np.isnan(self.values).mean() if self.values.size else 0
        lines = [
            f"Expression: {counted(len(self.genes), 'row')} x {counted(len(self.samples), 'column')}, "
            f"{self.scale} scale, {missing:.1%} missing, {len(self.dropped):,} dropped"
        ]
        for name in ("genes", "samples", "gene_info", "sample_info"):
            if listed := some_of(getattr(self, name)):
                lines.append(f"  {name}: {listed}")
        return "\n".join(lines)


def _has_infinity(values: np.ndarray) -> bool:
    owner = owner_of(values)
    if _scanned.get(id(owner)) is owner:
        return False
    rows = values.T if values.flags.f_contiguous else values
    step = _CELLS_PER_SCAN // (rows.shape[1] + 1) + 1
    if any(np.isinf(rows[start : start + step]).any() for start in range(0, len(rows), step)):
        return True
    if owner.size == values.size:
        _scanned[id(owner)] = owner
    return False


def _weights(weights: np.ndarray | None, ids: pd.Index, kind: str) -> np.ndarray | None:
    if weights is None:
        return None
    weights = np.array(weights, dtype=np.float64)
    if weights.shape != (len(ids),):
        raise GeneweftError(f"There are {weights.size:,} weights for {counted(len(ids), kind)}.")
    if (bad := ~(np.isfinite(weights) & (weights >= 0))).any():
        raise GeneweftError(f"A weight must be a number of 0 or more; see {some_of(ids[bad])}.")
    return None if (weights == 1).all() else handed_over(weights)


def as_expression(data: Data) -> Expression:
    """Accept an Expression, a DataFrame (text columns become annotation), an array or an AnnData."""
    if isinstance(data, Expression):
        return data
    if isinstance(inner := getattr(data, "expression", None), Expression):  # normalised slides
        return inner
    if isinstance(data, pd.DataFrame):
        return _from_frame(data)
    if hasattr(data, "var_names") and hasattr(data, "obs_names"):
        values, is_log = anndata_values(data)
        annotation = data.var_names, data.obs_names, data.var.copy(), data.obs.copy()
        return Expression(handed_over(values), *annotation, scale="log" if is_log else "unknown")
    try:
        values = np.ma.filled(np.ma.asarray(data, dtype=np.float64), np.nan)
    except (TypeError, ValueError):
        values = np.empty(0)
    if values.ndim != 2:
        raise GeneweftError(
            f"Expected a matrix of numbers with genes as rows, not this {type(data).__name__}. "
            "Give a DataFrame, a two-dimensional array or an AnnData; gw.read opens a file."
        )
    return Expression(values, pd.RangeIndex(len(values)), pd.RangeIndex(values.shape[1]))


def _from_frame(frame: pd.DataFrame) -> Expression:
    frame = frame.infer_objects() if (frame.dtypes == np.dtype(object)).any() else frame
    numeric = np.array([dtype.kind in "fiu" for dtype in frame.dtypes], dtype=bool)
    text = frame.loc[:, ~numeric]
    for name, column in text.items():
        cells = column.dropna()
        numbers = as_numbers(cells.astype(str))
        is_number = np.isfinite(numbers)
        if is_number.all() and (numbers % 1).any():
            raise GeneweftError(f"Column {name} holds measurements as text. Convert it with astype(float).")
        if len(cells) / 2 < is_number.sum() < len(cells):
            raise GeneweftError(
                f"Column {name} holds numbers, but also {some_of(map(repr, cells[~is_number].unique()))}. "
                "Correct those cells, or remove the column if it is no sample."
            )
    if not numeric.any():
        raise GeneweftError("The table has no column of numbers.")
    samples = frame if numeric.all() else frame.loc[:, numeric]
    return Expression(samples.to_numpy(np.float64, na_value=np.nan), frame.index, samples.columns, text)
