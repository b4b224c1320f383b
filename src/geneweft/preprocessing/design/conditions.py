"""Find the time and the conditions from the layout and the words of a sheet, never from the values."""

from dataclasses import replace

import numpy as np

from ...model.design import Column
from ...model.sheets.levels import are_serial, has_control
from ...model.sheets.times import is_time_heading
from .kinds import USUAL_REPLICATES
from .sheet import Sheet, are_balanced, are_replicated, is_small_screen, lies_within, sizes_of, typical_size

# How likely a column is to be what the study is about.
_TREATMENT, _CONTROLLED, _MATERIAL, _OTHER, _LINE, _PERSON = range(6)
_RANKS = {"treatment": _TREATMENT, "material": _MATERIAL, "line": _LINE, "person": _PERSON}
_MOST_MISSING = 1 / 3


def fill_blank_controls(sheet: Sheet) -> None:
    """A dose or a time that is left blank for just the controls is 0, as is a treatment at a shared start."""
    columns = [sheet.columns[name] for name in sheet.open()]
    controls = [one.codes == 0 for one in columns if one.type == "category" and has_control(one.levels)]
    controls += [one.values == 0 for one in columns if one.type == "time"]
    for column in columns:
        is_applied = column.type == "time" or sheet.topics[column.name] == "treatment"
        blank = column.codes < 0
        if is_applied and blank.any() and any(np.array_equal(blank, control) for control in controls):
            sheet.fill(
                column.name,
                "none"
                if column.levels[:1] and column.levels[0][0].isalpha() and column.type != "time"
                else "0",
            )


def set_dyes_aside(sheet: Sheet) -> None:
    """Once dye swaps are turned round, the column of ratios says all that Cy3 and Cy5 do."""
    if {"Cy3", "Cy5", "ratio"} <= sheet.columns.keys():
        sheet.topics["ratio"] = "treatment"
        for dye in sheet.open():
            if dye in ("Cy3", "Cy5"):
                sheet.settle(replace(sheet.columns[dye], role="none"))


def find_repeated_ratio(sheet: Sheet) -> bool:
    """A few slides that repeat one comparison are its replicates. Many are a cohort against a reference."""
    ratio = sheet.columns.get("ratio")
    if ratio is None or len(ratio.levels) != 1 or " / " not in ratio.levels[0] or sheet.groups.any():
        return False
    if not 2 <= sheet.n_samples <= USUAL_REPLICATES or sheet.open("person"):
        return False
    sheet.settle(replace(ratio, role="condition"))
    return True


def find_time(sheet: Sheet) -> None:
    """The column headed as the time of sampling, or else one of times that samples share."""
    names = [name for name in sheet.open() if sheet.columns[name].type == "time"]
    for name in sorted(names, key=lambda name: not is_time_heading(name)):
        column = sheet.columns[name]
        is_shared = sizes_of(column.codes).min() > 1 and not _describes_subjects(sheet, column)
        if is_time_heading(name) or (sheet.topics[name] != "handling" and is_shared):
            sheet.settle(replace(column, role="time"))
            return


def find_conditions(sheet: Sheet) -> None:
    """Take the likeliest column, and then each further one that the study was laid out by."""
    for rank, column in _candidates(sheet):
        taken, factors = sheet.with_role("condition"), sheet.with_role("condition", "time")
        groups, finer = sheet.groups, sheet.joint([*factors, column])
        if np.isnan(column.values).mean() > _MOST_MISSING or (finer < 0).all():
            continue
        if not factors:
            is_condition = are_replicated(finer) or (rank == _TREATMENT and is_small_screen(column))
        elif lies_within(groups, column.codes):
            sheet.settle(replace(column, role="none"))
            continue
        elif rank > _OTHER or (rank == _OTHER and (_numbers_subjects(column) or _only_counts(column, taken))):
            continue
        elif not are_replicated(finer):
            # Each condition once in each cell line is a paired design, which is left to the blocks.
            is_condition = not taken or (rank <= _CONTROLLED and _has_reference(column))
        elif taken and all(lies_within(column.codes, other.codes) for other in taken):
            if is_condition := rank <= _MATERIAL or not are_serial(column.levels):
                for other in taken:
                    sheet.settle(replace(other, role="none"))
        else:
            is_condition = rank <= _MATERIAL or (are_balanced(finer) and sizes_of(finer).min() > 1)
        if is_condition:
            sheet.settle(column)


def _candidates(sheet: Sheet) -> list[tuple[int, Column]]:
    found = []
    for name in sheet.open("treatment", "material", "line", "person", "maybe handling", ""):
        column, rank = sheet.columns[name], _RANKS.get(sheet.topics[name], _OTHER)
        if column.type in ("number", "time"):
            if not (are_replicated(column.codes) if rank == _TREATMENT else sizes_of(column.codes).min() > 1):
                continue
        elif column.type != "category" and not (rank == _TREATMENT and is_small_screen(column)):
            continue
        if rank != _TREATMENT and not has_control(column.levels) and _describes_subjects(sheet, column):
            continue
        column = sheet.levels(name, "condition")
        if rank in (_MATERIAL, _OTHER) and _has_reference(column, unless_answer=True):
            rank = _CONTROLLED
        found.append((rank, column))
    return sorted(found, key=lambda one: (one[0], *_drawbacks(one[1])))


def _has_reference(column: Column, unless_answer: bool = False) -> bool:
    """Yes and no describe patients as often as treatments, but patients do not fall into exact halves."""
    is_answer = column.levels[0].lower() in ("no", "false", "neg", "negative", "-", "–")
    if is_answer and len(sizes := sizes_of(column.codes)) == 2 and sizes[0] == sizes[1]:
        return True
    return has_control(column.levels) and not (is_answer and unless_answer)


def _only_counts(column: Column, conditions: list[Column]) -> bool:
    """Whoever spells out one condition does not code the next as 1 and 2: those are rounds or lots."""
    return column.levels == ("1", "2") and any(not are_serial(one.levels) for one in conditions)


def find_days_of_repeats(sheet: Sheet) -> None:
    """Conditions that were each sampled once on "day" 1, 2 and 3 were repeated on three days."""
    conditions = sheet.with_role("condition")
    for time in sheet.with_role("time") if conditions and not are_replicated(sheet.groups) else ():
        if time.name.lower() == "day" and set(time.values) in ({1, 2}, {1, 2, 3}):
            sheet.settle(sheet.levels(time.name, "block"))


def _describes_subjects(sheet: Sheet, column: Column) -> bool:
    """Whether samples share a value, such as an age, mostly because they are of one patient."""
    subjects = [*(sheet.columns[name] for name in sheet.open("subject")), *sheet.with_role("block")]
    return any(
        lies_within(one.codes, column.codes) and 2 * (column.codes.max() + 1) > one.codes.max() + 1 > 3
        for one in subjects
        if not one.covariate
    )


def _drawbacks(column: Column) -> tuple[bool, int, bool, int]:
    """Factors come before their combinations; and of columns that say the same, short words read best."""
    levels = column.levels
    return not has_control(levels), len(levels), are_serial(levels), max(map(len, levels))


def _numbers_subjects(column: Column) -> bool:
    """P1, P2, P3 under any heading; but 0, 10, 100 are doses."""
    return are_serial(column.levels) and len(column.levels) > 2 and column.levels[0] != "0"


def find_subjects(sheet: Sheet) -> None:
    """Patients, donors and lines that gave several samples are blocks, whatever the values say."""
    groups, has_conditions = sheet.groups, bool(sheet.with_role("condition", "time"))
    names = sheet.open("subject", "line")
    for name in sheet.open("", "material", "treatment", "maybe handling"):
        column = sheet.columns[name]
        if column.type != "category" or np.isnan(column.values).any():
            continue
        if len(column.levels) == 2 and _has_reference(column):
            continue
        once_in_each = (
            has_conditions
            and sizes_of(sheet.joint([*sheet.with_role("condition", "time"), column])).max(initial=0) == 1
        )
        numbered = _numbers_subjects(column) and sheet.topics[name] == ""
        small = typical_size(column.codes) <= len(column.levels)
        if (once_in_each and are_replicated(groups) and are_replicated(column.codes)) or (numbered and small):
            names.append(name)
    blocks = [sheet.levels(name, "block") for name in names]
    # A column that merely repeats the conditions, or names each sample, pairs nothing.
    blocks = [
        block
        for block in blocks
        if sizes_of(block.codes).max() > 1 and not (has_conditions and lies_within(groups, block.codes))
    ]
    if blocks:
        sheet.settle(
            max(blocks, key=lambda block: (sheet.topics[block.name] == "subject", len(block.levels)))
        )
    elif has_conditions:
        _find_technical_replicates(sheet)


def _find_technical_replicates(sheet: Sheet) -> None:
    """Beside technical replicates, each biological replicate of each condition is a subject."""
    names = sheet.open("replicate")
    biological = [name for name in names if "tech" not in name.lower()]
    if len(biological) == 1 and len(names) == 2:
        codes = sheet.joint([*sheet.with_role("condition", "time"), sheet.columns[biological[0]]])
        if sizes_of(codes).max(initial=0) > 1:
            sheet.add({biological[0]: np.where(codes < 0, np.nan, codes + 1)})
            sheet.settle(sheet.levels(biological[0], "block"))
