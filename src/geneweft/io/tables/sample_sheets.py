"""Find samples by name: to join a sheet to them, or to leave them out."""

import difflib
import fnmatch
import os
import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ...model.expression import Data, Expression, as_expression
from ...runtime.errors import GeneweftError, counted, some_of
from ...runtime.files import PathLike
from ...runtime.messages import note
from ...runtime.signatures import as_list
from ..formats.broad import is_cls, read_cls
from ..formats.geo import is_geo, series_samples
from .grid import Grid, as_grid
from .headers import plain_name, split_sheet
from .matrix import sample_annotation
from .numbers import is_number
from .sample_matches import folded, match_names
from .sheet_joins import join_sheet
from .sheets import as_sheet, as_texts, distinct, read_sheet
from .text import as_text, read_bytes
from .workbooks import is_workbook

_PATIENT = re.compile(r"(?:patient|case|subj|subject|donor)(?:id)?")
# Case has a meaning in AA, Aa and aa, and in B/b.
_GENOTYPE = re.compile(r"(?:([a-z])\1)*|(\w+)/\2")


def join_samples(
    data: Data, samples: PathLike | pd.DataFrame | pd.Series, *, may_lack: bool = False
) -> Expression:
    """Add a sheet's columns to `sample_info`. They replace any of the same name.

    The sheet may have a row for each lane or for each patient, and names as R has changed them.

    Parameters
    ----------
    may_lack
        The sheet may lack some samples while it lists others. By default that is taken for a slip in a name.
    """
    data = as_expression(data)
    if isinstance(samples, pd.DataFrame | pd.Series):
        frame = pd.DataFrame(samples)
        if not isinstance(frame.index, pd.RangeIndex):
            labels = distinct([*map(str, frame.columns), str(frame.index.name or "sample")])
            frame = frame.set_axis(labels[:-1], axis=1).rename_axis(labels[-1]).reset_index()
        return _join(data, frame, "the sample sheet", typed=True, may_lack=may_lack)
    path = Path(samples)
    data = replace(data, sources=(*data.sources, path))
    raw = read_bytes(path)
    if not is_workbook(raw) and (is_cls(as_text(raw, path)) or ".cls" in path.name.lower()):
        return _join_classes(data, pd.DataFrame(read_cls(path)), path)
    grid = as_grid(raw, str(path))
    sheet = series_samples(grid) if is_geo(grid) else _sheet_of(grid, as_texts(data.samples))
    return _join(data, _with_attributes(sheet), path.name, typed=False, may_lack=may_lack)


def drop_samples(data: Data, samples: PathLike | Iterable[object]) -> Expression:
    """Leave samples out, and record them in `dropped_samples`.

    Each entry is a sample's name, a pattern such as "blank*", or a file with a name on each line. Names match
    as in a sample sheet. One that matches no sample is an error, unless it stands in a file with others that
    do: such a list may serve several tables.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame([[1, 2, 3]], columns=["wt_1", "wt_2", "blank_1"])
    >>> gw.drop_samples(table, ["wt_2", "blank*"]).samples.tolist()
    ['wt_1']
    """
    data = as_expression(data)
    names = as_texts(data.samples)
    entries = set(map(str, as_list(samples)))
    unwanted = np.array([name in entries for name in names], dtype=bool)
    for entry in sorted(entries.difference(names)):
        found = match_names(names, [entry]) >= 0
        if not found.any() and os.path.isfile(entry):  # noqa: PTH113  (Path raises for a long name)
            found = (
                match_names(names, read_sheet(entry, header=False).iloc[:, :1].to_numpy().ravel().tolist())
                >= 0
            )
            data = replace(data, sources=(*data.sources, Path(entry)))
        elif not found.any():
            found = np.array([fnmatch.fnmatchcase(name.lower(), entry.lower()) for name in names], dtype=bool)
        if not found.any():
            nearest = difflib.get_close_matches(entry[-100:], names, n=3, cutoff=0)
            raise GeneweftError(f"{entry} names no sample to leave out. The nearest are {some_of(nearest)}.")
        unwanted |= found
    if not unwanted.any():
        return data
    if unwanted.all():
        raise GeneweftError("Every sample would be left out. Name fewer.")
    return data.T.drop(unwanted, "left out on request").T.noting(
        f"Left out {counted(int(unwanted.sum()), 'sample')}: {some_of(data.samples[unwanted])}."
    )


def keep_samples(data: Expression, wanted: Collection[str]) -> Expression:
    """Keep the samples that have, for each column named as `column=value`, one of the values given."""
    values: dict[str, set[str]] = {}
    for entry in wanted:
        column, _, value = entry.partition("=")
        if column not in data.sample_info or not value:
            raise GeneweftError(
                f"`only` takes a column of the sheet and a value, as in tissue=liver, not {entry!r}. The "
                f"columns are {some_of(data.sample_info.columns, 12) or 'none'}."
            )
        values.setdefault(column, set()).add(folded(value))
    kept = np.ones(len(data.samples), dtype=bool)
    for column, chosen in values.items():
        cells = [cell.removesuffix(".0") for cell in as_texts(data.sample_info[column])]
        if absent := chosen - set(map(folded, cells)):
            raise GeneweftError(
                f"No sample's {column} is {some_of(absent)}. Choose from {some_of(sorted(set(cells)), 12)}."
            )
        kept &= [folded(cell) in chosen for cell in cells]
    if not kept.any():
        raise GeneweftError(f"No sample has all of {some_of(wanted)}.")
    if kept.all():
        return data
    return data.T.drop(~kept, "left out on request").T.noting(
        f"Kept the {counted(int(kept.sum()), 'sample')} with {some_of(wanted)}."
    )


def _sheet_of(grid: Grid, samples: list[str]) -> pd.DataFrame:
    """A header that names samples is none: the sheet lies on its side, or starts with its first sample."""
    names, body = split_sheet(grid)
    sheet = as_sheet(names, body)
    is_sample = sheet.columns.isin(samples)
    if not is_sample.any():
        return sheet
    listed = sheet.isin(samples).sum().to_numpy()
    if not is_sample[0] and is_sample.sum() > max(listed.max(), len(samples) / 2):
        note("The sheet has a column for each sample, and was turned.")
        turned = sheet.iloc[:, 1:].T.reset_index()
        return turned.set_axis(distinct(["sample", *sheet.iloc[:, 0]]), axis=1)
    key = int(listed.argmax())
    if not (is_sample[key] and listed[key]) or sheet.columns[key] in set(sheet.iloc[:, key]):
        return sheet
    note("The sheet has no header, so its columns are numbered.")
    headings = ["sample" if at == key else f"column {at + 1}" for at in range(len(names))]
    first = pd.DataFrame([names], columns=headings)
    return pd.concat([first, as_sheet(headings, body)], ignore_index=True)


def _join_classes(data: Expression, classes: pd.DataFrame, path: Path) -> Expression:
    if len(classes) != len(data.samples):
        raise GeneweftError(
            f"{path} has {counted(len(classes), 'label')}, but the data has "
            f"{counted(len(data.samples), 'sample')}."
        )
    return _adding(
        data, classes, f"Took {some_of(classes.columns)} from {path.name}, by position as CLS has no names."
    )


def _join(data: Expression, sheet: pd.DataFrame, name: str, *, typed: bool, may_lack: bool) -> Expression:
    info, summary = join_sheet(_names_for(data, sheet), sheet, name, may_lack=may_lack)
    if not typed:
        info = sample_annotation(
            (str(key), one_spelling(as_texts(column))) for key, column in info.items() if key
        )
    return _adding(data, info, summary)


def _names_for(data: Expression, sheet: pd.DataFrame) -> list[str]:
    """The samples' names; or their patients', if an earlier sheet gave those and this one lists only them."""
    samples = as_texts(data.samples)
    patients = [name for name in data.sample_info.columns if _PATIENT.fullmatch(plain_name(str(name)))]
    if not patients or sheet.isin(samples).any(axis=None):
        return samples
    known = as_texts(data.sample_info[patients[0]])
    # Numbers, such as those of replicates, would match by chance in any other column.
    named = [bool(_PATIENT.fullmatch(plain_name(str(name)))) for name in sheet.columns]
    listed = sheet.loc[:, named] if all(map(is_number, filter(None, known))) else sheet
    return known if listed.isin(list(filter(None, known))).any(axis=None) else samples


def one_spelling(cells: list[str]) -> list[str]:
    """The cells with "Treated" and "treated." as the commonest spelling, lest a slip make a new group."""
    usual: dict[str, str] = {}
    spelling = {}
    for cell, _ in Counter(cells).most_common():
        word = folded(cell).rstrip(".")
        spelling[cell] = cell if _GENOTYPE.fullmatch(word) else usual.setdefault(word, cell)
        if spelling[cell] != cell:
            note(f"Taking {cell!r} to mean {spelling[cell]!r}.")
    return [spelling[cell] for cell in cells]


def _adding(data: Expression, info: pd.DataFrame, sentence: str) -> Expression:
    own = data.sample_info.drop(columns=info.columns, errors="ignore")
    joined = pd.concat([info.reset_index(drop=True), own.reset_index(drop=True)], axis=1)
    return data.noting(sentence, sample_info=joined)


def _with_attributes(sheet: pd.DataFrame) -> pd.DataFrame:
    """recount3 packs what the authors said of a sample into one cell, as `key;;value|key;;value`."""
    if "sample_attributes" not in sheet or "external_id" not in sheet:
        return sheet
    fields = [dict(re.findall(r"([^|]+?);;([^|]*)", cell)) for cell in sheet["sample_attributes"]]
    own = sheet[[name for name in ("external_id", "sample_acc", "sample_title") if name in sheet]]
    return pd.concat([own, pd.DataFrame(fields).drop(columns=own.columns, errors="ignore")], axis=1)
