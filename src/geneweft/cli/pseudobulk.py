"""`geneweft pseudobulk`."""

import re
import shlex
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ..io.cells.pseudobulk import pseudobulk as sum_cells
from ..runtime.messages import note
from .matrix_output import matrix_output
from .options import Force, Options, OutputFile, with_options

_CELL_TYPE = re.compile(r"cell|cluster|leiden|louvain|annot|label|lineage", re.IGNORECASE)


@with_options(summing=sum_cells)
def pseudobulk(cells: list[Path], /, *, output: OutputFile, force: Force = False, summing: Options) -> None:
    """Sum single cells' raw counts by donor, condition and cell type.

    `geneweft pseudobulk cells.h5ad --by donor condition cell_type -o sums.tsv`

    The sheet of the sums is written beside them, where `geneweft run sums.tsv` finds it.

    Parameters
    ----------
    cells
        An h5ad file; Cell Ranger's folder, .h5 or matrix.mtx; or a table with a cell in each column. Or
        several of these, or their folder: then the column "sample" tells them apart.
    """
    with matrix_output(output, force) as save:
        sums = sum_cells(cells, **summing)
        save(replace(sums, dropped=pd.concat([sums.dropped, sums.dropped_samples])))
    command = f"geneweft run {shlex.quote(str(output))}"
    note(f"Analyse them with: {command} -o results")
    if column := next(filter(_CELL_TYPE.search, summing["by"]), None):
        commonest = sums.sample_info.groupby(column)["n_cells"].sum().idxmax()
        note(f"Or one cell type alone: {command} --only {shlex.quote(f'{column}={commonest}')} -o results")
