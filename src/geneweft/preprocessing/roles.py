"""Read the design of a study from its sheet, or from the names of its samples."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..model.design import Column, Design, Role, StudyKind, TimeSeries
from ..model.expression import Data, Expression, as_expression
from ..model.sample_groups import PerSample, heading_among, sample_column
from ..model.sheets.censored_times import censored_time, find_censored_times
from ..model.sheets.column_types import declared_time
from ..model.sheets.courses import FEWEST_TIMES, courses_in_names
from ..model.sheets.headings import Topic
from ..model.sheets.sample_names import NUMBERED, REPLICATE, SUBJECT, sheet_from_names
from ..runtime.errors import GeneweftError, check_choice, some_of, warn
from ..runtime.messages import note
from .design.conditions import find_conditions, find_subjects, find_time
from .design.evidence import Evidence
from .design.kinds import is_cohort, is_experiment, traits_of
from .design.nuisance import find_batches, find_further_blocks, mark_handling
from .design.sheet import Sheet, are_replicated, sizes_of
from .design.wording import confounding, describe

_LONGEST_LEVEL = 30
_TOPICS_IN_NAMES: dict[str, Topic] = {NUMBERED: "replicate", SUBJECT: "subject"}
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
    sheet, evidence = Sheet(len(expression.samples)), Evidence(expression)
    sheet.add({str(name): cells for name, cells in expression.sample_info.items()})
    if isinstance(replicates, str):
        condition, time = (
            [*_listed(condition), replicates],
            time or ("none" if replicates != "none" else None),
        )
    elif replicates is not None:
        sheet.add({"replicates": sample_column(expression, replicates)})
        condition, time = ["replicates"], time or "none"
    given = {
        "condition": _listed(condition),
        "time": _listed(time),
        "block": _listed(block),
        "batch": _listed(batch),
    }
    _pair_survival(sheet, survival, {name.lower() for names in given.values() for name in names})
    from_names = _add_names(sheet, expression)
    _declare(sheet, given)
    declared = sheet.with_role("condition", "time")

    mark_handling(sheet)
    if not given["time"]:
        find_time(sheet)
    if not given["condition"]:
        find_conditions(sheet)
    if not given["block"]:
        find_subjects(sheet)
    courses = () if given["time"] == ["none"] and not declared else _courses(sheet, expression.samples)
    kind = kind or _kind(sheet, evidence, expression.samples, given, bool(courses))
    if kind == "experiment":
        _require_conditions(sheet)
    elif kind == "cohort":
        _make_traits(sheet, declared)
    if kind != "series" and not sheet.with_role("time"):
        courses = ()
    confounded = [] if given["batch"] else find_batches(sheet, evidence)
    if kind == "experiment" and not given["block"]:
        find_further_blocks(sheet, evidence)

    design = Design(expression.samples, _columns(sheet, from_names), kind, courses=tuple(courses))
    notes = describe(design, any(one.name in from_names for one in design.with_role("condition", "time")))
    for sentence in notes:
        note(sentence)
    if confounded and kind == "experiment":
        notes += (confounding(design, confounded),)
        warn(notes[-1])
    return replace(design, notes=notes)


def _listed(names: Sequence[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def _pair_survival(sheet: Sheet, survival: tuple[str, str] | None, spoken_for: set[str]) -> None:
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


def _add_names(sheet: Sheet, expression: Expression) -> set[str]:
    """Add what the samples' names, or GEO's titles, say and the sheet does not. Returns the new headings."""
    found = sheet_from_names(list(map(str, expression.samples)))
    if not found.keys() - _TOPICS_IN_NAMES.keys() and "title" in sheet.cells:
        found = sheet_from_names(list(map(str, sheet.cells["title"])))
    named = Sheet(sheet.n_samples)
    named.add({name: cells for name, cells in found.items() if name not in (NUMBERED, REPLICATE, SUBJECT)})
    # The sheet prevails, unless it speaks in whole sentences.
    telling = [
        column
        for column in traits_of(sheet)
        if column.type in ("category", "time") or are_replicated(column.codes)
    ]
    wordy = [
        one for one in telling if named.columns and max(map(len, one.levels), default=0) > _LONGEST_LEVEL
    ]
    if len(wordy) < len(telling) or sheet.settled:
        found = {name: cells for name, cells in found.items() if name not in named.columns}
    else:
        for column in wordy:
            sheet.settle(replace(column, role="none"))
    if sheet.open("subject", "line", "replicate"):
        found = {name: cells for name, cells in found.items() if name in named.columns}
    known = [pd.factorize(cells)[0].tolist() for cells in sheet.cells.values()]
    found = {
        name: cells
        for name, cells in found.items()
        if name not in sheet.cells and (wordy or pd.factorize(pd.Series(cells))[0].tolist() not in known)
    }
    sheet.add(found)
    sheet.topics |= {name: topic for name, topic in _TOPICS_IN_NAMES.items() if name in found}
    return set(found)


def _declare(sheet: Sheet, given: dict[str, list[str]]) -> None:
    roles: dict[str, str] = {}
    for role in _ORDER:
        for wanted in given.get(role, ()):
            if wanted.lower() == "none":
                continue
            name = heading_among(wanted, list(sheet.columns))
            if roles.setdefault(name, role) != role:
                raise GeneweftError(f"{name} cannot be both the {roles[name]} and the {role}.")
            column = sheet.columns[name]
            if role == "time":
                column = declared_time(name, sheet.cells[name])
            elif role == "condition" or column.type != "number" or not (column.values % 1 > 0).any():
                column = sheet.levels(name, role)
            elif np.isnan(column.values).any():
                raise GeneweftError(f"The {role} {name} is a measurement, so every sample needs a value.")
            if role == "condition" and len(column.levels) < 2:
                raise GeneweftError(
                    f"The condition {name} has nothing to compare: {some_of(column.levels) or 'no value'}."
                )
            covariate = role == "block" and (not column.levels or sheet.topics[name] == "person")
            sheet.settle(replace(column, role=role, technical=role == "batch", covariate=covariate))


def _kind(
    sheet: Sheet, evidence: Evidence, samples: pd.Index, given: dict[str, list[str]], has_courses: bool
) -> StudyKind:
    conditions = [name.lower() for name in given["condition"]]
    if {*conditions, *given["time"]} - {"none"} and "none" not in conditions:
        return "experiment" if sizes_of(sheet.groups).max(initial=0) > 1 else "series"
    if "none" not in conditions and is_experiment(sheet, evidence):
        return "experiment"
    if "none" in conditions and has_courses:
        return "series"
    return "cohort" if is_cohort(sheet, samples, has_courses) else "series"


def _require_conditions(sheet: Sheet) -> None:
    if sheet.groups.max() < 1:
        raise GeneweftError(
            "An experiment needs conditions, and neither the sample sheet nor the samples' names give any. "
            "Name their column with `condition`."
        )


def _make_traits(sheet: Sheet, declared: list[Column]) -> None:
    """In a cohort, what looked like a condition is a trait like any other."""
    for column in sheet.with_role("condition", "time", "none"):
        if column.name not in [one.name for one in declared]:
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
