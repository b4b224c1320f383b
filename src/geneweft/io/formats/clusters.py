"""Cluster labels from geneweft or any other tool."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ...model.expression import Axis
from ...model.partition import Partition, as_partition
from ...runtime.errors import GeneweftError, check_choice, counted, some_of, warn
from ...runtime.files import PathLike
from ...runtime.messages import note
from ...runtime.signatures import as_list
from ..tables.grid import Grid, read_grid
from ..tables.headers import ORANGE_TYPES, names_ids, plain_name, split_sheet
from ..tables.matrix import sample_annotation
from ..tables.numbers import TEXT, Notation, find_notation, is_missing, is_number
from ..tables.sheets import as_sheet

# Best first.
_LABEL_NAMES = (
    r"clusters?",
    r"\w*clust\w*",
    r"\w*modules?\w*|leiden|louvain|kmeans|community|membership|subtype",
    r"(?:group|class|label|partition|colou?r)\w*|x",
)
# WGCNA leaves genes grey, and its numeric labels use 0 as geneweft does.
_UNASSIGNED = frozenset({"grey", "unassigned", "noise"})


def read_clusters(
    path: PathLike, *, axis: Axis = "genes", column: str | None = None, unassigned: Sequence[str] = ()
) -> Partition:
    """Read the cluster of each gene or sample from a table, a KGG or KAG file, or a result folder.

    The labels are in the column named like "cluster", or else in the second; further columns become
    `details`. Labels may be words, which are kept in `names`. Empty, NA, negative and "grey" ones mean
    unassigned. So does 0 under geneweft's own header (`id`, `cluster`) and in WGCNA's columns of modules.
    Anywhere else 0 is a cluster, as in Cluster 3.0, scikit-learn and scanpy: all numbers are then raised by
    one, and `names` has the originals.

    Parameters
    ----------
    axis
        Which clusters of a result folder to read.
    column
        The column of labels, where there are several.
    unassigned
        Further labels that mean no cluster.
    """
    check_choice("axis", axis, Axis)
    path = Path(path)
    if path.is_dir():
        folder, path = path, path / f"{axis[:-1]}_clusters.tsv"
        if not path.is_file():
            raise GeneweftError(f"{folder} has no {path.name}. Was it the other axis that was clustered?")
    labels, sheet = label_table(path, column)
    none = list(map(str, as_list(unassigned)))
    partition = _partition(labels.mask(labels.isin(none), ""), path, sheet)
    shown = ("", labels.name, _id_column(sheet, str(labels.name)))
    details = sample_annotation((key, sheet[key].tolist()) for key in sheet if key not in shown)
    return replace(partition, details=details.set_axis(partition.ids) if len(details.columns) else details)


def label_table(path: Path, column: str | None = None) -> tuple[pd.Series, pd.DataFrame]:
    """The labels as text, by identifier and named after their column; and the table that they are from."""
    sheet = _sheet(read_grid(path))
    if sheet.shape[1] < 2 or sheet.empty:
        raise GeneweftError(f"{path} needs a column of identifiers and one of labels, and some rows.")
    label = _label_column(sheet, column, path)
    name = _id_column(sheet, label)
    sheet = sheet[sheet[name] != ""] if (sheet[name] != "").any() else sheet
    return sheet[label].set_axis(pd.Index(sheet[name].tolist(), dtype=object)), sheet


def _sheet(grid: Grid) -> pd.DataFrame:
    names, body = split_sheet(grid)
    header = grid[len(grid) - len(body) - 1 :]
    if len(names) > 1 and not names_ids(names[0]):
        below = set(body.columns([1])[0])
        if (
            names[1] in below
            or is_number(names[1])
            or (_stem(names[1]) in map(_stem, below) and names[1][-1:].isdigit())
        ):
            names, body = ["name", "label", *[""] * (len(names) - 2)], header  # there is no header
    from_orange = len(names) > 3 and len(body) > 2 and set(body.cells(0)) <= ORANGE_TYPES
    return as_sheet(names, body[2:] if from_orange else body)


def _stem(label: str) -> str:
    return label.rstrip("0123456789")


def _label_column(sheet: pd.DataFrame, column: str | None, path: Path) -> str:
    if column is not None:
        if column not in sheet:
            raise GeneweftError(f"{path} has no column {column}, but {some_of(sheet.columns, 12)}.")
        return column
    for pattern in _LABEL_NAMES:
        found = [name for name in sheet if re.fullmatch(pattern, plain_name(name))]
        found = [name for name in found if name != sheet.columns[0] or not sheet[name].is_unique] or found[1:]
        if found:
            return found[0]
    names = [name for name in sheet if not _is_measured(sheet[name])]
    first, second, *rest = names if len(names) > 1 and names[0] != sheet.columns[0] else sheet.columns
    if rest and _numbers_rows(sheet[first]):
        first, second = second, rest[0]
    return first if sheet[second].is_unique and not sheet[first].is_unique else second


def _is_measured(column: pd.Series) -> bool:
    return any(is_number(cell) and not cell.isdigit() for cell in column[:20])


def _numbers_rows(column: pd.Series) -> bool:
    return any(column.tolist() == list(map(str, range(first, len(column) + first))) for first in (0, 1))


def _id_column(sheet: pd.DataFrame, label: str) -> str:
    others = [name for name in sheet if name != label]
    if others[0] and not names_ids(others[0]):
        others = [name for name in others if not _is_measured(sheet[name])] or others
    return others[1] if len(others) > 1 and not others[0] and _numbers_rows(sheet[others[0]]) else others[0]


def _partition(labels: pd.Series, path: Path, sheet: pd.DataFrame) -> Partition:
    labels = labels.mask(labels.map(lambda label: is_missing(label) or label.lower() in _UNASSIGNED), "")
    notation = find_notation(labels.unique()[:200]) or Notation()
    numbers = labels.map({label: notation.parse(label) for label in labels.unique()}).replace(TEXT, np.nan)
    words = labels[numbers.isna() & (labels != "")]
    if len(words) == 1 and numbers.notna().sum() > 10:
        raise GeneweftError(
            f"The clusters in {path} are numbers, but {words.index[0]} has {words.iloc[0]!r}."
        )
    if words.empty:
        if ((numbers.dropna() % 1 != 0) | (numbers.dropna().abs() > 2**31)).any():
            raise GeneweftError(
                f"The column {labels.name} of {path} holds measurements, not clusters. "
                "Name the column of labels 'cluster'."
            )
        if (numbers == 0).any() and not _zero_is_unassigned(numbers, path, sheet):
            note(
                f"{path.name} counts its clusters from 0, and geneweft from 1: each number is one higher "
                "here."
            )
            numbers = numbers.where(numbers >= 0) + 1
            names = {int(number): str(int(number) - 1) for number in np.unique(numbers.dropna())}
            return replace(as_partition(numbers), names=names)
        labels = numbers
    partition = as_partition(labels)
    if not partition.n_clusters:
        note(f"{path.name} leaves all {counted(len(labels), 'row')} unassigned.")
    return partition


def _zero_is_unassigned(numbers: pd.Series, path: Path, sheet: pd.DataFrame) -> bool:
    if (numbers < 0).any():
        return False
    if list(sheet.columns[:2]) != ["id", "cluster"] and "module" not in plain_name(str(numbers.name)):
        return False
    if path.name not in ("gene_clusters.tsv", "sample_clusters.tsv"):
        warn(
            f"Label 0 of {path.name} ({counted(int((numbers == 0).sum()), 'row')}) is taken as unassigned. "
            f"If it is a cluster like the others, rename the column {numbers.name} to label."
        )
    return True
