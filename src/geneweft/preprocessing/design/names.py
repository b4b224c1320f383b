"""Add to a sheet what only the samples' names say."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from ...model.sheets.headings import Topic
from ...model.sheets.sample_names import NUMBERED, REPLICATE, SUBJECT, sheet_from_names
from .kinds import traits_of
from .sheet import Sheet, are_replicated

_LONGEST_LEVEL = 30
_TOPICS: dict[str, Topic] = {NUMBERED: "replicate", REPLICATE: "replicate", SUBJECT: "subject"}


def add_names(sheet: Sheet, samples: pd.Index) -> set[str]:
    """Read the names or, where they are accessions, GEO's titles. Returns the new headings."""
    found = sheet_from_names(list(map(str, samples)))
    if not found.keys() - _TOPICS.keys() and "title" in sheet.cells:
        found = sheet_from_names(list(map(str, sheet.cells["title"])))
    factors = found.keys() - _TOPICS.keys()
    telling = [
        one
        for one in traits_of(sheet)
        if sheet.topics[one.name] not in ("person", "quality") and are_replicated(one.codes)
    ]
    # The sheet prevails, unless it speaks in whole sentences.
    if sheet.settled or any(max(map(len, one.levels), default=0) <= _LONGEST_LEVEL for one in telling):
        factors = set()
    for column in telling if factors else ():
        sheet.settle(replace(column, role="none"))
    wanted = factors if sheet.open("subject", "line", "replicate") else factors | _TOPICS.keys()
    known = [_grouping(cells) for name, cells in sheet.cells.items() if name not in sheet.settled]
    found = {
        name: cells
        for name, cells in found.items()
        if name in wanted - sheet.cells.keys() and _grouping(cells) not in known
    }
    sheet.add(found)
    sheet.topics |= {name: topic for name, topic in _TOPICS.items() if name in found}
    return set(found)


def _grouping(cells: Iterable[Any]) -> list[int]:
    return pd.factorize(pd.Series(cells))[0].tolist()
