"""Read the design of a study from its sheet, or from the names of its samples."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..model.design import Column, Design, Role, StudyKind, TimeSeries
from ..model.expression import Data, as_expression
from ..model.sample_groups import PerSample, sample_column
from ..model.sheets.courses import FEWEST_TIMES, courses_in_names
from ..runtime.errors import GeneweftError, check_choice, warn
from ..runtime.messages import note
from ..runtime.signatures import as_list
from .design.conditions import (
    fill_blank_controls,
    find_conditions,
    find_days_of_repeats,
    find_repeated_ratio,
    find_subjects,
    find_time,
    set_dyes_aside,
)
from .design.declared import declare, pair_survival
from .design.evidence import Evidence
from .design.kinds import is_cohort, is_experiment, traits_of
from .design.names import add_names
from .design.nuisance import find_batches, find_further_blocks, mark_handling
from .design.sheet import Sheet, are_replicated, sizes_of
from .design.wording import confounding, describe

_ORDER: tuple[Role, ...] = ("condition", "time", "block", "batch", "trait", "none")


def read_design(
    data: Data,
    *,
    condition: Sequence[str] = (),
    time: str | None = None,
    block: Sequence[str] = (),
    batch: Sequence[str] = (),
    survival: tuple[str, str] | None = None,
    replicates: PerSample | None = None,
    kind: StudyKind | None = None,
) -> Design:
    """Type each column of the sample sheet, and give it a role.

    Roles that are not given are read from the sheet or, if that says nothing, from names such as ctrl_1 and
    WT_30min_rep2. The values never choose a condition. They only decide whether a further block or batch is
    worth allowing for, and whether groups that the sheet leaves in doubt are replicates.

    Parameters
    ----------
    condition
        The columns that say how each sample was treated, or what it is; or "none".
    time
        The column of a time course, or "none".
    block
        The columns that name a donor, pair or cell line; or "none".
    batch
        The columns that say how the samples were handled, or "none".
    survival
        The two columns of a censored time: the time, and whether the event happened.
    replicates
        The column whose value replicates share, or "none".
    kind
        Whether the study is an experiment with replicates, a cohort, or a series without replicates.

    Examples
    --------
    >>> import geneweft as gw, pandas as pd
    >>> gw.read_design(pd.DataFrame([[5, 6, 1, 2]], columns=["KO_1", "KO_2", "WT_1", "WT_2"]))
    Design: Read as an experiment, going by the samples' names: group (WT, KO), with 2 samples in each group.
    """
    if kind is not None:
        check_choice("kind", kind, StudyKind)
    expression = as_expression(data)
    if expression.samples.empty:
        return Design(expression.samples)
    sheet, evidence = Sheet(len(expression.samples)), Evidence(expression)
    sheet.add({str(name): cells for name, cells in expression.sample_info.items()})
    if replicates is not None:
        if not isinstance(replicates, str):
            sheet.add({"replicates": sample_column(expression, replicates)})
            replicates = "replicates"
        condition = [*as_list(condition), replicates]
        time = time or (None if replicates == "none" else "none")
    given = dict(zip(_ORDER, map(as_list, (condition, time, block, batch)), strict=False))
    pair_survival(sheet, survival, {name.lower() for names in given.values() for name in names})
    from_names = add_names(sheet, expression.samples)
    fill_blank_controls(sheet)
    for role, names in given.items():
        for name in names:
            if name.lower() != "none":
                declare(sheet, role, name)
    declared = sheet.with_role("condition", "time")

    mark_handling(sheet)
    set_dyes_aside(sheet)
    if not given["time"]:
        find_time(sheet)
    if not given["condition"]:
        find_conditions(sheet)
    if not given["block"]:
        if not given["time"]:
            find_days_of_repeats(sheet)
        find_subjects(sheet)
    courses = _courses(sheet, expression.samples) if sheet.with_role("time") or not given["time"] else []
    is_open = kind in (None, "experiment") and not (given["condition"] or courses)
    if one_ratio := is_open and find_repeated_ratio(sheet):
        kind = "experiment"
    if kind is None:
        may_have_replicates = "none" not in map(str.lower, given["condition"])
        if may_have_replicates and declared:
            kind = "experiment" if sizes_of(sheet.groups).max(initial=0) > 1 else "series"
        elif may_have_replicates and is_experiment(sheet, evidence):
            kind = "experiment"
        else:
            is_course = bool(courses) and not may_have_replicates
            kind = (
                "cohort"
                if is_cohort(sheet, expression.samples, bool(courses)) and not is_course
                else "series"
            )
    if kind == "experiment" and sheet.groups.max() < 1 and not one_ratio:
        raise GeneweftError(
            "An experiment needs conditions, and neither the sample sheet nor the samples' names give any. "
            "Name their column with `condition`."
        )
    if kind == "cohort":
        _make_traits(sheet, declared)
        if not (given["block"] or sheet.with_role("block")):
            find_subjects(sheet)
    if kind != "series" and not sheet.with_role("time"):
        courses = []
    confounded = [] if given["batch"] or one_ratio else find_batches(sheet, evidence)
    if kind == "experiment" and not (given["block"] or declared or one_ratio):
        find_further_blocks(sheet, evidence)

    design = Design(expression.samples, _columns(sheet, from_names), kind, courses=tuple(courses))
    notes = describe(design, any(one.name in from_names for one in design.with_role("condition", "time")))
    note(*notes)
    if confounded and kind == "experiment":
        notes += (confounding(design, confounded),)
        warn(notes[-1])
    return replace(design, notes=notes)


def _make_traits(sheet: Sheet, declared: list[Column]) -> None:
    """In a cohort, what looked like a condition is a trait like any other."""
    for column in sheet.with_role("condition", "time", "none"):
        if column not in declared and not column.technical:
            sheet.settled.remove(column.name)
            sheet.add({column.name: sheet.cells[column.name]})


def _courses(sheet: Sheet, samples: pd.Index) -> list[TimeSeries]:
    if not (times := sheet.with_role("time")):
        return courses_in_names(list(map(str, samples)))
    time, conditions = times[0], sheet.with_role("condition")
    if len(time.levels) < FEWEST_TIMES:
        return []
    codes = np.where(np.isnan(time.values), -1, sheet.joint(conditions))
    members = [np.flatnonzero(codes == code) for code in np.unique(codes[codes >= 0])]
    return [
        TimeSeries.of(" ".join(one.texts[own[0]] for one in conditions), own, time.values[own], time.unit)
        for own in members
    ]


def _columns(sheet: Sheet, from_names: set[str]) -> tuple[Column, ...]:
    """Those with a role in the order in which they got it, and the traits in that of the sheet."""
    traits = {column.name for column in traits_of(sheet)}
    columns = [sheet.columns[name] for name in sheet.settled]
    for name, column in sheet.columns.items():
        if name in traits:
            is_label = sheet.topics[name] == "household" and column.type == "number"
            columns.append(sheet.levels(name) if is_label else column)
        elif name not in sheet.settled and name not in from_names:
            technical = sheet.topics[name] == "handling" and are_replicated(column.codes)
            columns.append(
                replace(sheet.levels(name) if technical else column, role="none", technical=technical)
            )
    return tuple(sorted(columns, key=lambda column: _ORDER.index(column.role)))
