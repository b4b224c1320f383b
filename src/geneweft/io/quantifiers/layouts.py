"""The counts of one sample, and how each program lays them out."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...runtime.errors import GeneweftError, some_of
from ..tables.grid import Grid
from ..tables.headers import plain_name
from ..tables.matrix import Choices, parse_cells
from ..tables.numbers import is_number
from ..tables.sheets import without_remarks

STRANDS = ("unstranded", "stranded_first", "stranded_second")
_HTSEQ_SUMMARY = re.compile(r"(__)?alignment_not_unique\W")
_MOST_LINES_ABOVE = 10


class Layout(NamedTuple):
    """The names of a program's columns. For transcripts: count, TPM, effective length and length."""

    program: str
    id: str
    measures: tuple[str, ...]
    annotation: tuple[str, ...] = ()
    of_transcripts: bool = False


_HEADED = (
    Layout("salmon", "Name", ("NumReads", "TPM", "EffectiveLength", "Length"), of_transcripts=True),
    Layout("kallisto", "target_id", ("est_counts", "tpm", "eff_length", "length"), of_transcripts=True),
    Layout(
        "RSEM's isoforms",
        "transcript_id",
        ("expected_count", "TPM", "effective_length", "length"),
        ("gene_id",),
        of_transcripts=True,
    ),
    Layout("RSEM", "gene_id", ("expected_count",)),
    Layout("the GDC", "gene_id", STRANDS, ("gene_name", "gene_type")),
    Layout("the GDC's miRNA", "miRNA_ID", ("read_count", "reads_per_million_miRNA_mapped")),
    Layout("StringTie", "Gene ID", ("TPM", "FPKM", "Coverage"), ("Gene Name",)),
)
STAR = Layout("STAR", "gene", STRANDS)
FEATURE_COUNTS = Layout("featureCounts", "Geneid", ("count",), ("Length",))
HTSEQ = Layout("HTSeq", "gene", ("count",), ("name", "name 2"))


@dataclass(frozen=True, eq=False)
class SampleFile:
    """The `values` of one sample, with a column for each of `measures`."""

    name: str
    layout: Layout
    ids: pd.Index
    info: pd.DataFrame
    measures: tuple[str, ...]
    values: np.ndarray
    # Where those stand in the file.
    columns: list[int]
    width: int
    n_lines_above: int


def stated_layout(grid: Grid) -> tuple[Layout, list[str], Grid] | None:
    """The layout, column names and rows of a file that leaves no doubt that it is one sample's."""
    for row in range(min(len(grid), _MOST_LINES_ABOVE)):
        if len(grid.lines[row]) > 1000:
            continue
        cells = grid.cells(row)
        plain = set(map(plain_name, cells))
        # Under a header, STAR's first row begins a table of three samples.
        if cells[0] == "N_unmapped" and len(cells) == 4 and (not row or len(grid.cells(row - 1)) < 3):
            return STAR, [STAR.id, *STRANDS], grid[row:]
        for layout in _HEADED:
            if plain.issuperset(map(plain_name, (layout.id, *layout.measures))) and len(plain) == len(cells):
                return layout, cells, grid[row + 1 :]
    if _HTSEQ_SUMMARY.match(grid.lines[-1]) and grid.cells(0)[-1].isdigit():
        return _bare_counts(grid)
    return None


def likely_layout(grid: Grid) -> tuple[Layout, list[str], Grid] | None:
    """As `stated_layout`, for a file that stands among those of other samples."""
    if found := stated_layout(grid):
        return found
    for row in range(min(len(grid), _MOST_LINES_ABOVE)):
        cells = grid.cells(row)
        if cells[:-1] == ["Geneid", "Chr", "Start", "End", "Strand", "Length"]:
            return FEATURE_COUNTS, [*cells[:-1], "count"], grid[row + 1 :]
        if cells[0] == "N_unmapped" and len(cells) == 4:
            return STAR, [STAR.id, *STRANDS], grid[row:]
    return _bare_counts(grid.take([row for row, line in enumerate(grid.lines) if line[0] != "#"]))


def _bare_counts(grid: Grid) -> tuple[Layout, list[str], Grid] | None:
    """A gene and a count on each line. With --additional-attr, HTSeq puts the symbol between them."""
    rows = [grid.cells(row) for row in grid.spread(20)]
    fitting = [
        cells
        for cells in rows
        if 2 <= len(cells) <= 4
        and is_number(cells[-1])
        and cells[-1][0] != "-"
        and not any(map(is_number, cells[1:-1]))
    ]
    if 2 * len(fitting) <= len(rows):
        return None
    is_headed = len(rows[0]) < 2 or not rows[0][-1][:1].isdigit()
    names = [HTSEQ.id, *HTSEQ.annotation[: len(fitting[-1]) - 2], "count"]
    return HTSEQ, names, grid[int(is_headed) :]


def read_sample_file(layout: Layout, names: list[str], body: Grid, choices: Choices) -> SampleFile:
    """Read the layout's measures, or the one that `sample_columns` names."""
    plain = list(map(plain_name, names))
    measures = layout.measures
    if choices.sample_columns:
        measures = choices.sample_columns
        if len(measures) > 1 or plain_name(measures[0]) not in plain:
            raise GeneweftError(
                f"In the files of single samples, `sample_columns` names the one column to take from each. "
                f"{body.name} has {some_of(names, 10)}."
            )
    columns = [plain.index(plain_name(name)) for name in measures]
    kept = {plain.index(name) for name in map(plain_name, (layout.id, *layout.annotation)) if name in plain}
    named = [name if at in kept or at in columns else "" for at, name in enumerate(names)]
    cells = parse_cells(names, without_remarks(names, body), choices)
    cells.require_full_rows()
    data = replace(cells, names=named).expression(plain.index(plain_name(layout.id)), sorted(columns))
    values = data.values[:, np.argsort(np.argsort(columns))]
    if not choices.sample_columns and len(odd := np.flatnonzero(~(values >= 0).all(axis=1))):
        raise GeneweftError(
            f"{cells.body.place(odd[0])} has an empty or negative value, which {layout.program} does not "
            "write. The file may be cut short, or edited."
        )
    n_above = body.line_numbers[0] - 1
    return SampleFile(
        body.name, layout, data.genes, data.gene_info, measures, values, columns, len(names), n_above
    )
