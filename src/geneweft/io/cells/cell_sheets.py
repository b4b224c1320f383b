"""Describe each cell by a sheet, which has a row for each cell or for each sample."""

import re

import numpy as np
import pandas as pd

from ...runtime.errors import GeneweftError, counted, some_of
from ...runtime.messages import note
from ..tables.sample_matches import match_names
from ..tables.sheets import as_texts

_BARCODE = re.compile(r"([ACGT]{8,})(?:[-.]1(?!\d))?")
_SEEN_ROWS = 2000


def described_cells(cells: pd.DataFrame, sheet: pd.DataFrame, name: str, origin: str | None) -> pd.DataFrame:
    """The cells' columns with the sheet's. `origin` is the column that tells the file of each cell."""
    names = pd.Index(as_texts(cells.index), dtype=object)
    found = _by_cell(names, sheet) if names.is_unique else None
    found = (
        found
        or _by_barcode(names, sheet, None if origin is None else cells[origin])
        or _by_sample(cells, sheet)
    )
    if found is None:
        raise GeneweftError(
            f"No column of {name} names the cells, which look like {some_of(names[:2])}"
            + (f", or their samples, such as {some_of(cells[origin].unique()[:2])}." if origin else ".")
        )
    key, rows = found
    note(f"Joined {name} by {key or 'its first column'}, for {counted((rows >= 0).sum(), 'cell')}.")
    info = (
        sheet.drop(columns=key).astype("category").reset_index(drop=True).reindex(rows).set_axis(cells.index)
    )
    return cells.assign(**{str(column): values.array for column, values in info.items()})


def _rows(wanted: pd.Index, listed: pd.Index) -> np.ndarray | None:
    once = np.flatnonzero(~listed.duplicated(keep=False))
    rows = np.append(once, -1)[listed[once].get_indexer(wanted)]
    # A sheet may list only the cells that passed, or those of other files too.
    return rows if 2 * np.count_nonzero(rows >= 0) > min(len(wanted), len(listed)) else None


def _by_cell(names: pd.Index, sheet: pd.DataFrame) -> tuple[str, np.ndarray] | None:
    for key, column in sheet.items():
        if column.iloc[:_SEEN_ROWS].is_unique:
            listed = pd.Index(as_texts(column), dtype=object)
            if (rows := _rows(names, listed)) is not None:
                return str(key), rows
            if (rows := _rows(names.str.replace("-", "."), listed.str.replace("-", "."))) is not None:
                return str(key), rows  # as R writes them
    return None


def _by_barcode(
    names: pd.Index, sheet: pd.DataFrame, origins: pd.Series | None
) -> tuple[str, np.ndarray] | None:
    """Barcodes repeat between samples, so the sheet must tell the sample too: in the name, or in a column."""
    key = next((key for key, column in sheet.items() if _BARCODE.search(str(column.iloc[0]))), None)
    if key is None:
        return None
    listed = as_texts(sheet[key])
    ours, theirs = (
        pd.Index([found[1] if (found := _BARCODE.search(name)) else name for name in side])
        for side in (names, listed)
    )
    if origins is None:
        return None if not ours.is_unique or (rows := _rows(ours, theirs)) is None else (str(key), rows)
    samples = origins.unique().tolist()
    rests = pd.Series([_BARCODE.sub("", name).strip("_-.:#") for name in listed])
    for column in (rests, *(column for _, column in sheet.items())):
        codes, levels = pd.factorize(column)
        if len(levels) <= 10 * len(samples) and (places := match_names(as_texts(levels), samples)).max() >= 0:
            owners = np.array([*samples, ""], dtype=object)[places[codes]]
            if (rows := _rows(ours + " " + origins.to_numpy(object), theirs + " " + owners)) is not None:
                return str(key), rows
    return None


def _by_sample(cells: pd.DataFrame, sheet: pd.DataFrame) -> tuple[str, np.ndarray] | None:
    keys = {str(key): as_texts(column) for key, column in sheet.items() if column.is_unique}
    best, most = None, 0
    for _, column in cells.items() if len(sheet) < len(cells) else ():
        codes, levels = pd.factorize(column)
        for key, listed in keys.items() if 0 < len(levels) <= 2 * len(sheet) else ():
            rows = match_names(as_texts(levels), listed)
            # Small numbers, such as those of clusters and replicates, match by chance.
            is_telling = key == column.name or not all(map(str.isdigit, listed))
            if is_telling and (n_found := int((rows >= 0).sum())) > max(most, len(levels) / 2):
                best, most = (key, np.append(rows, -1)[codes]), n_found
    return best
