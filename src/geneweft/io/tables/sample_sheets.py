"""Find samples by name: to join a sheet to them, or to leave them out."""

import difflib
import fnmatch
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ...model.expression import Data, Expression, as_expression
from ...runtime.errors import GeneweftError, counted, some_of, warn
from ...runtime.files import PathLike
from ...runtime.messages import note
from ..formats.broad import is_cls, read_cls
from ..formats.geo import is_geo, series_samples
from .grid import as_grid
from .headers import split_sheet
from .matrix import sample_annotation
from .sheets import as_sheet, as_texts, distinct, read_sheet
from .text import as_text, read_bytes
from .workbooks import is_workbook

# What aligners add to a sample's name, which featureCounts then writes as a path.
_FILE_ENDING = re.compile(
    r"(?:[._-]?aligned)?(?:[._-](?:sortedbycoord|out|sorted|sort|dedup|markdup|counts?|htseq))*"
    r"\.(?:bam|sam|cram|cel|txt|tsv|counts?|gbgout)(?:\.gz|\.gbgout)?$"
)
# Case has a meaning in AA, Aa and aa, and in B/b.
_GENOTYPE = re.compile(r"(?:([a-z])\1)*|(\w+)/\2")


def join_samples(data: Data, samples: PathLike | pd.DataFrame | pd.Series) -> Expression:
    """Add a sheet's columns to `sample_info`. They replace any of the same name."""
    data = as_expression(data)
    if isinstance(samples, pd.DataFrame | pd.Series):
        frame = pd.DataFrame(samples)
        if not isinstance(frame.index, pd.RangeIndex):
            labels = distinct([*map(str, frame.columns), str(frame.index.name or "sample")])
            frame = frame.set_axis(labels[:-1], axis=1).rename_axis(labels[-1]).reset_index()
        return _join(data, frame, "the sample sheet", typed=True)
    path = Path(samples)
    data = replace(data, sources=(*data.sources, path))
    raw = read_bytes(path)
    if not is_workbook(raw) and (is_cls(as_text(raw, path)) or ".cls" in path.name.lower()):
        return _join_classes(data, pd.DataFrame(read_cls(path)), path)
    grid = as_grid(raw, str(path))
    sheet = series_samples(grid) if is_geo(grid) else as_sheet(*split_sheet(grid))
    return _join(data, sheet, path.name, typed=False)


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
    entries = set(map(str, [samples] if isinstance(samples, str | os.PathLike) else samples))
    unwanted = np.array([name in entries for name in names], dtype=bool)
    for entry in sorted(entries.difference(names)):
        found = _match(names, [entry]) >= 0
        if not found.any() and os.path.isfile(entry):  # noqa: PTH113  (Path raises for a long name)
            found = (
                _match(names, read_sheet(entry, header=False).iloc[:, :1].to_numpy().ravel().tolist()) >= 0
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


def _join_classes(data: Expression, classes: pd.DataFrame, path: Path) -> Expression:
    if len(classes) != len(data.samples):
        raise GeneweftError(
            f"{path} has {counted(len(classes), 'label')}, but the data has "
            f"{counted(len(data.samples), 'sample')}."
        )
    return _adding(
        data, classes, f"Took {some_of(classes.columns)} from {path.name}, by position as CLS has no names."
    )


def _join(data: Expression, sheet: pd.DataFrame, name: str, *, typed: bool) -> Expression:
    if sheet.empty:
        raise GeneweftError(
            f"{name} has no rows. A sample sheet has a header, and then a row for each sample."
        )
    samples = as_texts(data.samples)
    keys = [as_texts(column) for _, column in sheet.items()]
    attempts = [_match(samples, names) for names in keys]
    key = max(range(len(keys)), key=lambda at: (np.count_nonzero(attempts[at] >= 0), -at))
    rows = attempts[key]
    if (rows < 0).all():
        key = max(range(len(keys)), key=lambda at: (_likeness(samples, keys[at]), -at))
    _require_one_row_each(sheet, keys[key], rows, name)
    absent = [sample for sample, row in zip(samples, rows, strict=True) if row < 0]
    used = {keys[key][row] for row in rows[rows >= 0]}
    spare = [entry for entry in dict.fromkeys(keys[key]) if entry and entry not in used]
    if absent and (spare or not used):
        raise GeneweftError(_mismatch(absent, spare, name, str(sheet.columns[key])))
    if absent:
        warn(f"{name} has no row for {some_of(absent)}, whose annotation is left empty.")
    info = sheet.iloc[:, [at for at in range(len(keys)) if at != key]].reset_index(drop=True).reindex(rows)
    if not typed:
        info = sample_annotation(
            (str(key), one_spelling(as_texts(column))) for key, column in info.items() if key
        )
    unused = f" Not in the data: {some_of(spare)}." if spare else ""
    by = sheet.columns[key] or "the first column"
    return _adding(
        data, info, f"Joined {name} by {by}: {some_of(info.columns, 8) or 'no more columns'}.{unused}"
    )


def one_spelling(cells: list[str]) -> list[str]:
    """The cells with "Treated" and "treated." as the commonest spelling, lest a slip make a new group."""
    usual: dict[str, str] = {}
    spelling = {}
    for cell, _ in Counter(cells).most_common():
        word = _folded(cell).rstrip(".")
        spelling[cell] = cell if _GENOTYPE.fullmatch(word) else usual.setdefault(word, cell)
        if spelling[cell] != cell:
            note(f"Taking {cell!r} to mean {spelling[cell]!r}.")
    return [spelling[cell] for cell in cells]


def _adding(data: Expression, info: pd.DataFrame, sentence: str) -> Expression:
    own = data.sample_info.drop(columns=info.columns, errors="ignore")
    joined = pd.concat([info.reset_index(drop=True), own.reset_index(drop=True)], axis=1)
    return data.noting(sentence, sample_info=joined)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def _file_stem(name: str) -> str:
    return _FILE_ENDING.sub("", re.split(r"[/\\]", _folded(name))[-1])


def _match(samples: Sequence[str], names: Sequence[str]) -> np.ndarray:
    """The row of each sample, or -1. Case, and then folder and file ending, may differ if that is clear."""
    rows = np.full(len(samples), -1)
    forms: tuple[Callable[[str], str], ...] = (str.strip, _folded, _file_stem)
    for form in forms:
        taken = {names[row] for row in rows[rows >= 0]}
        free = {name: row for row, name in reversed(list(enumerate(names))) if name and name not in taken}
        waiting = {samples[at] for at in np.flatnonzero(rows < 0).tolist()}
        here, there = Counter(map(form, waiting)), Counter(map(form, free))
        row_of = {form(name): row for name, row in free.items()}
        for at in np.flatnonzero(rows < 0).tolist():
            if here[key := form(samples[at])] == there[key] == 1:
                rows[at] = row_of[key]
    return rows


def _require_one_row_each(sheet: pd.DataFrame, names: list[str], rows: np.ndarray, name: str) -> None:
    used = {names[row] for row in rows[rows >= 0]}
    versions = Counter(names[row] for row in np.flatnonzero(~sheet.astype(str).duplicated().to_numpy()))
    if repeated := [entry for entry, count in versions.items() if count > 1 and entry in used]:
        raise GeneweftError(
            f"{name} has rows that disagree for {some_of(repeated)}. Keep one for each sample."
        )


def _likeness(samples: Sequence[str], names: Sequence[str]) -> float:
    return max(difflib.SequenceMatcher(None, samples[0][-100:], name[-100:]).ratio() for name in names[:200])


def _mismatch(absent: list[str], spare: list[str], name: str, column: str) -> str:
    def with_nearest(sample: str) -> str:
        nearest = difflib.get_close_matches(_file_stem(sample)[:100], by_stem, n=1, cutoff=0.5)
        return f"{sample} (nearest: {by_stem[nearest[0]]})" if nearest else sample

    by_stem = {_file_stem(entry)[:100]: entry for entry in spare[:2000]}
    return (
        f"The samples do not match the column {column or 1} of {name}. "
        f"Only in the data: {some_of([*map(with_nearest, absent[:5]), *absent[5:]])}. "
        f"Only in the sheet: {some_of(spare) or 'none'}. Make the names the same."
    )
