"""What `--classes` names, in every command, and whether those are classes of genes or of samples."""

import re
from os.path import exists
from pathlib import Path
from typing import Annotated

import pandas as pd
from cyclopts import Parameter

from ..io.formats.broad import is_cls, read_cls
from ..io.formats.clusters import label_table, read_clusters
from ..io.reading import read
from ..io.tables.sample_sheets import one_spelling
from ..io.tables.text import read_bytes
from ..model.classes import cluster_names, sample_classes
from ..model.expression import Axis, Expression
from ..model.identifiers import find_ids
from ..model.partition import axis_named_by
from ..preprocessing.roles import read_design
from ..runtime.errors import GeneweftError, counted, some_of, warn
from ..runtime.messages import muted, note

CLASSES_HELP = (
    "Known classes: a column of the sample sheet or of the genes' annotation, a CLS file, a table of "
    "identifiers and labels, or a result folder."
)
Classes = Annotated[str | None, Parameter(help=CLASSES_HELP)]

_HEAD_BYTES = 4096


def known_classes(data: Expression, given: str | None, axis: Axis | None) -> tuple[Axis, pd.Series]:
    """The axis, and the classes by identifier. By default the condition, or the only column that fits."""
    if given is None and axis == "samples":
        with muted():
            conditions = read_design(data).with_role("condition")
        if len(conditions) == 1:
            note(f"The classes are those of the samples' column {conditions[0].name}.")
            return axis, pd.Series(conditions[0].texts, data.samples, name=conditions[0].name)
    columns = _columns(data, axis)
    named = [entry for entry in columns if given is not None and str(entry[1].name).lower() == given.lower()]
    if named:
        return min(named, key=lambda entry: entry[1].name != given)
    if given is None or not exists(given):  # noqa: PTH110  (Path.exists raises on a very long name)
        return _only_column(columns, given)
    path = Path(given)
    if path.is_dir():
        axis = axis or ("genes" if (path / "gene_clusters.tsv").is_file() else "samples")
        cells = cluster_names(read_clusters(path, axis=axis))
    elif ".cls" in path.name.lower() or is_cls(read_bytes(path)[:_HEAD_BYTES].decode(errors="replace")):
        return "samples", _cls(data, path, axis)
    else:
        cells = _table(path)
        axis = axis or axis_named_by(cells.index, data.genes, data.samples)
    if axis == "genes":
        return axis, cells
    absent = data.samples[find_ids(data.samples, cells.index, path.name) < 0]
    if 0 < len(absent) < len(data.samples):
        warn(f"{path.name} has no row for {counted(len(absent), 'sample')}: {some_of(absent)}.")
    return axis, sample_classes(data, cells)


def _columns(data: Expression, axis: Axis | None) -> list[tuple[Axis, pd.Series]]:
    tables: dict[Axis, pd.DataFrame] = {"samples": data.sample_info, "genes": data.gene_info}
    return [(side, cells) for side in tables if axis in (None, side) for _, cells in tables[side].items()]


def _only_column(columns: list[tuple[Axis, pd.Series]], given: str | None) -> tuple[Axis, pd.Series]:
    found = [(side, cells) for side, cells in columns if 1 < cells.nunique() <= len(cells) / 2]
    if not found and [side for side, _ in columns] == ["samples"]:
        found = columns
    if given is not None or len(found) != 1:
        problem = "Name the --classes" if given is None else f"No file or column is called {given}"
        there = f"The columns are {some_of([cells.name for _, cells in columns], 20)}." if columns else ""
        raise GeneweftError(f"{problem}. {there or 'A sample sheet comes with --samples.'}")
    side, cells = found[0]
    note(f"The classes are those of the {side}' column {cells.name}.")
    return side, cells


def _cls(data: Expression, path: Path, axis: Axis | None) -> pd.Series:
    if axis == "genes":
        raise GeneweftError(f"{path.name} is a CLS file, which has classes of samples, not of genes.")
    classes = pd.DataFrame(read_cls(path))
    if classes.shape[1] > 1:
        raise GeneweftError(f"{path} has {some_of(classes)}. Pass it as --samples, and one as --classes.")
    if len(classes) != len(data.samples):
        raise GeneweftError(
            f"{path} has {counted(len(classes), 'label')} for {counted(len(data.samples), 'sample')}."
        )
    return classes.iloc[:, 0].set_axis(data.samples).rename(path.name)


def _table(path: Path) -> pd.Series:
    try:
        cells, sheet = label_table(path)
        if re.search("clust|module", str(cells.name), re.IGNORECASE):
            return cluster_names(read_clusters(path))
    except GeneweftError as error:
        # Data sets for machine learning keep each gene's class beside its values.
        try:
            with muted():
                return _only_column(_columns(read(path), "genes"), None)[1]
        except GeneweftError:
            raise error from None
    if sheet.shape[1] > 2:
        note(f"The classes are those of the column {cells.name} of {path.name}.")
    return pd.Series(one_spelling(cells.tolist()), cells.index, name=cells.name)
