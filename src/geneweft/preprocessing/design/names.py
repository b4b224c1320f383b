"""Add to a sheet what only the samples' names say."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from ...model.design import Column
from ...model.sheets.headings import Topic
from ...model.sheets.levels import has_control, words_of
from ...model.sheets.sample_names import NUMBERED, REPLICATE, SUBJECT, sheet_from_names
from .kinds import traits_of
from .sheet import Sheet, are_replicated

_LONGEST_LEVEL = 30
_LABEL_WORDS = {"sample", "name", "label", "title", "alias", "description", "id", "group", "condition"}
_TOPICS: dict[str, Topic] = {NUMBERED: "replicate", REPLICATE: "replicate", SUBJECT: "subject"}


def add_names(sheet: Sheet, samples: pd.Index) -> set[str]:
    """Read the names or, where they say nothing, the sheet's labels for them. Returns the new headings."""
    found, label = sheet_from_names(list(map(str, samples))), None
    for name in () if found.keys() - _TOPICS.keys() else _labels(sheet):
        implied = sheet_from_names(list(map(str, sheet.cells[name])))
        if name == "title" or implied.keys() - _TOPICS.keys():
            found, label = implied, name
            break
    factors = found.keys() - _TOPICS.keys()
    telling = [
        one
        for one in traits_of(sheet)
        if sheet.topics[one.name] not in ("person", "quality") and are_replicated(one.codes)
    ]
    # The sheet prevails, unless it speaks in whole sentences, or plainly of other things.
    if len(factors) == 1 and not sheet.settled and _cuts_across(sheet, found[min(factors)], telling):
        telling = []
    if sheet.settled or any(max(map(len, one.levels), default=0) <= _LONGEST_LEVEL for one in telling):
        factors = set()
    for column in telling if factors else ():
        sheet.settle(replace(column, role="none"))
    wanted = factors if sheet.open("subject", "line", "replicate") else factors | _TOPICS.keys()
    known = [_grouping(cells) for name, cells in sheet.cells.items() if name not in sheet.settled]
    found = {
        name: cells
        for name, cells in found.items()
        if name in wanted - (sheet.cells.keys() - {label}) and _grouping(cells) not in known
    }
    sheet.add(found)
    sheet.topics |= {name: topic for name, topic in _TOPICS.items() if name in found}
    return set(found)


def _labels(sheet: Sheet) -> list[str]:
    """GEO's titles, and the like: a second name for each sample, such as WT_1 beside a facility's code."""
    own = [
        name
        for name, column in sheet.columns.items()
        if column.type == "identifier" and _LABEL_WORDS.issuperset(words_of(name))
    ]
    return ["title"] if "title" in sheet.cells else own


def _cuts_across(sheet: Sheet, groups: list[str], columns: list[Column]) -> bool:
    """Whether the names have a control, and each of their groups meets each level of the sheet's columns."""
    return has_control(groups) and all(
        sheet.topics[column.name] != "treatment"
        and pd.crosstab(pd.Series(groups), column.codes).all(axis=None)
        for column in columns
    )


def _grouping(cells: Iterable[Any]) -> list[int]:
    return pd.factorize(pd.Series(cells))[0].tolist()
