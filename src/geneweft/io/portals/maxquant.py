"""MaxQuant's proteinGroups.txt, also after R has put dots into its header."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from ...model.expression import Expression, Scale
from ...runtime.errors import GeneweftError
from ..tables.grid import Grid
from ..tables.headers import plain_name
from ..tables.matrix import Choices, parse_cells
from ..tables.sheets import without_remarks

_IDS = ("majorityproteinids", "proteinids")
_ANNOTATION = (*_IDS, "genenames", "proteinnames")
# The measures that compare samples, best first. The name of a sample follows each.
_MEASURES = (
    r"LFQ[ ._]intensity",
    r"Reporter[ ._]intensity[ ._]corrected",
    r"Ratio[ ._]H[/._]L[ ._]normalized",
    r"Intensity",
    r"iBAQ(?![ ._]peptides)",
)
_MARKS = {
    "reverse": "a decoy",
    "potentialcontaminant": "a contaminant",
    "contaminant": "a contaminant",
    "onlyidentifiedbysite": "identified only by a modified site",
}
_PREFIXES = {"": "no identifier", "REV__": "a decoy", "CON__": "a contaminant"}


def maxquant_header(grid: Grid) -> int | None:
    """The row of the header, if this is MaxQuant's table."""
    for row, line in enumerate(grid.lines[:10]):
        if "protein" in line.lower() and any(plain_name(name) in _IDS for name in grid.cells(row)):
            return row if _measured(grid.cells(row))[1] else None
    return None


def read_maxquant(grid: Grid, header: int, choices: Choices) -> Expression:
    names = grid.cells(header)
    cells = parse_cells(names, without_remarks(names, grid[header + 1 :]), choices)
    cells.require_full_rows()
    plain = list(map(plain_name, names))
    id_column = cells.chosen_id(choices, next(plain.index(name) for name in _IDS if name in plain))
    reasons = [_PREFIXES.get(name[:5], "") for name in cells.column(id_column)]
    for at in [at for at, name in enumerate(plain) if name in _MARKS]:
        reasons = [
            old or _MARKS[plain[at]] * ("+" in mark)
            for old, mark in zip(reasons, cells.column(at), strict=True)
        ]
    measure, sample_of = _measured(names)
    samples = cells.chosen_samples(choices, range(len(names)) if choices.sample_columns else list(sample_of))
    kept = {id_column, *samples, *(at for at, name in enumerate(plain) if name in _ANNOTATION)}
    data = replace(cells, names=[name * (at in kept) for at, name in enumerate(names)]).expression(
        id_column, samples
    )
    if all(reasons):
        raise GeneweftError(f"{grid.name} has only decoys and contaminants.")
    data = data.drop(
        np.array(reasons) != "", np.array([reason for reason in reasons if reason], dtype=object)
    )
    # A table that has been through Perseus keeps these names for its logs.
    is_linear = np.nanmax(data.values, initial=0) > 100
    scale: Scale = "ratio" if "ratio" in measure.lower() else "intensity" if is_linear else "unknown"
    if not set(samples) <= sample_of.keys():
        measure, scale, sample_of = "", "unknown", {}
    taken = f"The values are MaxQuant's {measure}" if measure else "The table is MaxQuant's"
    return replace(
        data,
        values=np.where(data.values == 0, np.nan, data.values),
        samples=pd.Index([sample_of.get(at, names[at]) for at in samples], dtype=object),
        scale=scale if np.nanmin(data.values, initial=0) >= 0 else "unknown",
        notes=(f"{taken}, where 0 means missing.",),
    )


def _measured(names: list[str]) -> tuple[str, dict[int, str]]:
    """The best measure that several samples have, and the sample in each of its columns."""
    for measure in _MEASURES:
        found = [re.fullmatch(rf"({measure})[ ._](.+)", name, re.IGNORECASE) for name in names]
        sample_of = {at: match[2] for at, match in enumerate(found) if match}
        # With several TMT experiments, a bare channel is the sum over all of them.
        channels = {at: name for at, name in sample_of.items() if not name.isdigit()}
        if len(sample_of := (channels or sample_of) if "Reporter" in measure else sample_of) > 1:
            return re.sub("[._]", " ", next(filter(None, found))[1]), sample_of
    return "", {}
