"""Find the batches and the further blocks, so that the design can still be estimated."""

from dataclasses import replace

import numpy as np

from ...model.design import Column
from .evidence import Evidence, rank_of
from .sheet import Sheet, are_replicated, lies_within, sizes_of


def mark_handling(sheet: Sheet) -> None:
    """A doubtful heading such as "site" is technical if each of its levels lies in one batch."""
    batches = [sheet.columns[name].codes for name in sheet.open("handling")]
    for name in sheet.open("maybe handling"):
        if any(are_replicated(codes) and lies_within(sheet.columns[name].codes, codes) for codes in batches):
            sheet.settle(replace(sheet.levels(name, "batch"), role="none"))


def find_batches(sheet: Sheet, evidence: Evidence) -> list[str]:
    """The first technical column is a batch, and further ones are if the values show them.

    Returns the names of those that are confounded with the conditions.
    """
    found = [sheet.levels(name, "batch") for name in sheet.open("handling")]
    confounded = []
    for batch in sorted(found, key=lambda one: ("batch" not in one.name.lower(), len(one.levels))):
        if not are_replicated(batch.codes):
            continue
        sheet.settle(replace(batch, role="none"))
        if is_confounded(sheet, batch):
            confounded.append(batch.name)
            continue
        taken = sheet.with_role("batch")
        coarser = [other for other in taken if lies_within(batch.codes, other.codes)]
        if _fits(sheet, batch, coarser) and (not taken or evidence.shows(batch.codes, _model(sheet))):
            for other in coarser:
                sheet.settle(replace(other, role="none"))
            sheet.settle(batch)
    return confounded


def find_further_blocks(sheet: Sheet, evidence: Evidence) -> None:
    """Replicates' numbers, litters, sex and the like are blocks only if the values show them."""
    for name in sheet.open(
        "replicate", "household", "subject", "line", "person", "material", "treatment", ""
    ):
        topic = sheet.topics[name]
        if sheet.columns[name].type != "category" and sizes_of(sheet.columns[name].codes).min() < 2:
            continue
        block = replace(sheet.levels(name, "block"), covariate=topic not in ("subject", "line"))
        if are_replicated(block.codes) and _fits(sheet, block) and evidence.shows(block.codes, _model(sheet)):
            sheet.settle(block)


def is_confounded(sheet: Sheet, column: Column) -> bool:
    """Whether some difference between conditions is also one between the column's levels."""
    groups = sheet.groups
    return rank_of([groups, column.codes]) < groups.max() + len(np.unique(column.codes[groups >= 0]))


def _model(sheet: Sheet, without: list[Column] | None = None) -> list[np.ndarray]:
    """The factors so far. Subjects that lie within conditions, or are a cohort's, get no effect each."""
    groups = sheet.groups
    blocks = [
        block for block in sheet.with_role("block") if groups.max() > 0 and not is_confounded(sheet, block)
    ]
    others = [column for column in (*blocks, *sheet.with_role("batch")) if column not in (without or ())]
    if not are_replicated(groups):  # a smooth course or main effects stand in for the groups
        groups = np.minimum(groups, 0)
    return [groups, *(column.codes for column in others if column.levels)]


def _fits(sheet: Sheet, column: Column, replacing: list[Column] | None = None) -> bool:
    """Whether each of the column's effects can be told from all others, with some noise left to measure."""
    model = _model(sheet, replacing)
    placed = model[0] >= 0
    n_effects, rank = len(np.unique(column.codes[placed])) - 1, rank_of([*model, column.codes])
    return 0 < n_effects == rank - rank_of(model) and rank < placed.sum()
