"""Tell an experiment from a cohort, and both from conditions without replicates."""

import numpy as np
import pandas as pd

from ...model.design import Column
from ...model.sheets.levels import has_control
from ...model.sheets.sample_names import NUMBERED
from .evidence import Evidence
from .sheet import Sheet, are_balanced, are_replicated, is_small_screen, typical_size

_FEWEST_IN_COHORT = 20
# Replicates to a condition: as many as are usual, and more than anybody makes.
USUAL_REPLICATES, _MOST_REPLICATES = 12, 100
# Beyond these, patients seen twice are a cohort, and conditions are a compendium.
_MOST_PAIRS, _MOST_CONDITIONS = 30, 50


def traits_of(sheet: Sheet) -> list[Column]:
    """The columns without a role that say something about the samples."""
    names = sheet.open("treatment", "material", "person", "household", "quality", "maybe handling", "")
    return [sheet.columns[name] for name in names if sheet.columns[name].type != "identifier"]


def is_experiment(sheet: Sheet, evidence: Evidence) -> bool:
    """Whether the groups that were found are replicates, not just patients with something in common."""
    groups, factors = sheet.groups, sheet.with_role("condition", "time")
    has_replicates = are_replicated(groups) or (len(factors) == 1 and is_small_screen(factors[0]))
    if groups.max() < 1 or not has_replicates or typical_size(groups) > _MOST_REPLICATES:
        return False
    if any(column.type == "censored_time" for column in sheet.columns.values()):
        return False
    if any(len(one.levels) > _MOST_CONDITIONS for one in sheet.with_role("condition")):
        return False
    if (_are_paired(sheet) and typical_size(groups) <= _MOST_PAIRS) or set(sheet.open("replicate")) - {
        NUMBERED
    }:
        return True
    traits = traits_of(sheet)
    are_people = any(sheet.topics[trait.name] == "person" for trait in traits)
    is_deliberate = any(one.role == "time" or sheet.topics[one.name] == "treatment" for one in factors)
    if typical_size(groups) > USUAL_REPLICATES:
        return is_deliberate and not are_people
    is_small = sheet.n_samples <= 2 * USUAL_REPLICATES
    if is_deliberate or any(has_control(factor.levels) for factor in factors):
        return is_small or not are_people or are_balanced(groups) or evidence.are_replicates(groups)
    if all(sheet.topics[factor.name] == "person" for factor in factors):
        return is_small and (not traits or evidence.are_replicates(groups))
    if is_small and (not are_people or any(sheet.topics[factor.name] == "material" for factor in factors)):
        return True
    return (not traits and are_balanced(groups)) or evidence.are_replicates(groups)


def is_cohort(sheet: Sheet, samples: pd.Index, has_courses: bool) -> bool:
    """Of a study that is no experiment: samples with traits or mere numbers, not conditions with names."""
    traits = traits_of(sheet)
    if any(trait.type == "censored_time" for trait in sheet.columns.values()):
        return True
    if has_courses and not are_replicated(sheet.groups):
        return any(sheet.topics[trait.name] == "person" for trait in traits)
    if sheet.with_role("condition", "time"):
        return are_replicated(sheet.groups)
    if has_courses:
        return False
    if len(samples) < _FEWEST_IN_COHORT:
        return any(sheet.topics[trait.name] == "person" for trait in traits)
    if traits or sheet.with_role("block"):
        return True
    return not sheet.open("treatment", "material") and samples.astype(str).str.contains(r"\d").mean() > 0.5


def _are_paired(sheet: Sheet) -> bool:
    """Whether most samples are of subjects that were seen under several conditions."""
    groups = sheet.groups
    for block in sheet.with_role("block")[:1]:
        n_groups = pd.Series(groups).groupby(block.codes).transform("nunique")
        return bool(np.mean(n_groups > 1) > 0.5)
    return False
