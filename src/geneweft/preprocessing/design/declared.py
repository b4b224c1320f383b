"""The roles that the user gave, and the pairs of columns that make a censored time."""

from dataclasses import replace

import numpy as np

from ...model.design import Role
from ...model.sample_groups import heading_among
from ...model.sheets.censored_times import censored_time, find_censored_times
from ...model.sheets.column_types import declared_time
from ...model.sheets.sample_names import NUMBERED
from ...runtime.errors import GeneweftError, some_of
from .sheet import Sheet


def pair_survival(sheet: Sheet, survival: tuple[str, str] | None, spoken_for: set[str]) -> None:
    """Each pair of columns becomes one."""
    pairs = []
    if survival is not None:
        if isinstance(survival, str) or len(survival) != 2:
            raise GeneweftError("survival takes two columns: the time, and whether the event happened.")
        time, event = (heading_among(name, list(sheet.cells)) for name in survival)
        pairs.append(censored_time(sheet.cells, time, event))
        spoken_for = spoken_for | {name.lower() for name in pairs[0][1]}
    pairs += find_censored_times(
        {n: cells for n, cells in sheet.cells.items() if n.lower() not in spoken_for}
    )
    for column, sources in pairs:
        for name in sources:
            del sheet.columns[name]
        sheet.settle(column)


def declare(sheet: Sheet, role: Role, wanted: str) -> None:
    """Whole numbers under a block or batch are its labels; other numbers are a covariate."""
    name = heading_among(wanted, [name for name in sheet.columns if name != NUMBERED or wanted == NUMBERED])
    column = sheet.columns[name]
    if name in sheet.settled and column.role not in (role, "none"):
        raise GeneweftError(f"{name} cannot be both the {column.role} and the {role}.")
    if role == "time":
        column = declared_time(name, sheet.cells[name])
    elif role == "condition" or column.type != "number" or not (column.values % 1 > 0).any():
        column = sheet.levels(name, role)
    elif np.isnan(column.values).any():
        raise GeneweftError(f"The {role} {name} is a measurement, so every sample needs a value.")
    if role == "condition" and len(column.levels) < 2:
        found = some_of(column.levels) or "no value"
        raise GeneweftError(f"The condition {name} has nothing to compare: {found}.")
    covariate = role == "block" and (not column.levels or sheet.topics[name] == "person")
    sheet.settle(replace(column, role=role, technical=role == "batch", covariate=covariate))
