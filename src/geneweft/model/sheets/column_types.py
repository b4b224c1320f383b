"""Give a column of a sheet its type."""

import re

import numpy as np
import pandas as pd

from ...runtime.errors import GeneweftError, some_of
from ..cells import as_numbers
from ..design import Column, ColumnType
from ..missing import cell_texts
from .headings import only_numbers_things
from .levels import in_natural_order
from .times import is_time_heading, read_times

_MOST_LEVELS = 0.6  # of the samples; a column with more only names them
_DATE = re.compile(
    r"(?:\d{4}([-/.])\d\d?\1\d\d?|(?P<first>\d\d?)([-/.])\d\d?\3(?:\d\d){1,2}"
    r"|\d\d?[- ][a-z]{3,9}[- ](?:\d\d){1,2}"
    r"|[a-z]{3,9} \d\d?,? \d{4})(?:[ t]\d\d?:\d\d(?::\d\d)?)?",
    re.IGNORECASE,
)


def typed_column(name: str, cells: pd.Series) -> Column:
    """The cells as times, dates, numbers, categories or identifiers. Two numbers are two categories."""
    if (
        cells.dtype.kind in "fiu"
        and cells.nunique() > 2
        and not (is_time_heading(name) or only_numbers_things(name))
    ):
        return Column(name, "number", "trait", as_numbers(cells.mask(np.isinf(as_numbers(cells)))))
    codes, distinct = pd.factorize(cell_texts(cells), sort=True)
    texts = distinct.tolist()
    known = distinct != ""
    numbers = numbers_in(distinct)
    numbers[np.isinf(numbers)] = np.nan
    are_codes = np.isnan(numbers).any() and len(distinct) == len(codes) and not (numbers % 1 > 0).any()
    are_numbers = _nearly_all(numbers[known]) and not (are_codes and known.all())
    if known.sum() > 1 and (is_time_heading(name) or not are_numbers):
        times, unit, marked = read_times(texts, name)
        if np.isfinite(times[known]).all() and (marked or is_time_heading(name)):
            return _time_column(name, distinct[codes], times[codes], unit)
    if known.sum() > 2 and are_numbers and not only_numbers_things(name) and not _are_padded(texts):
        return Column(name, "number", "trait", numbers[codes])
    if known.any() and _nearly_all((days := _days(distinct))[known]):
        return Column(name, "date", "trait", days[codes])
    only_names = known.sum() > max(2, _MOST_LEVELS * known[codes].sum())
    return category(name, cells, "identifier" if only_names else "category")


def category(name: str, cells: pd.Series | np.ndarray, type: ColumnType = "category") -> Column:
    """Each different cell is a level. An ordered categorical keeps its order."""
    texts = cell_texts(cells)
    levels = in_natural_order(set(texts) - {""})
    if isinstance(cells.dtype, pd.CategoricalDtype) and cells.dtype.ordered:
        present = set(levels)
        levels = [level for level in cell_texts(cells.dtype.categories) if level in present]
    codes = pd.Index(levels, dtype=object).get_indexer(texts)
    return Column(name, type, "trait", np.where(codes < 0, np.nan, codes), tuple(levels))


def declared_time(name: str, cells: pd.Series) -> Column:
    """The cells as times. Those that are none are missing."""
    texts = cell_texts(cells)
    column = _time_column(name, texts, *read_times(texts.tolist(), name)[:2])
    if len(column.levels) < 2:
        raise GeneweftError(f"Expected times such as 0, 7.5 or '2 h', but found {some_of(cells.unique())}.")
    return column


def _time_column(name: str, texts: np.ndarray, times: np.ndarray, unit: str) -> Column:
    known = ~np.isnan(times)
    words = pd.Series(texts[known]).groupby(times[known]).min()
    return Column(name, "time", "trait", times, tuple(words), unit)


def numbers_in(texts: np.ndarray) -> np.ndarray:
    """Numbers with a decimal point or comma. A bound, as in the age ">89", counts as the number."""
    return as_numbers([text.lstrip("<>≤≥= ").replace(",", ".") for text in texts])


def _nearly_all(parsed: np.ndarray) -> bool:
    """Of a column's different cells, one in ten may be a slip or a word such as "pending"."""
    return bool(10 * np.isnan(parsed).sum() <= len(parsed))


def _are_padded(texts: list[str]) -> bool:
    """035 is a name."""
    return any(text[:1] == "0" and text[1:2].isdigit() for text in texts)


def _days(texts: np.ndarray) -> np.ndarray:
    matches = [_DATE.fullmatch(text) for text in texts]
    if not any(matches):
        return np.full(len(texts), np.nan)
    day_first = any(
        match and match["first"] and (int(match["first"]) > 12 or "." in match[0]) for match in matches
    )
    dates = pd.to_datetime(
        pd.Series(texts).where(list(map(bool, matches))), format="mixed", dayfirst=day_first, errors="coerce"
    )
    return ((dates - pd.Timestamp(0)) / pd.Timedelta(days=1)).to_numpy(np.float64, na_value=np.nan)
