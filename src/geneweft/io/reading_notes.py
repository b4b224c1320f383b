"""Say what was read, and what about it the user should know."""

import re
from dataclasses import replace

from ..model.excel_dates import former_symbols, made_into_dates
from ..model.expression import Expression
from ..runtime.errors import counted, some_of, warn
from ..runtime.messages import note

_FEWEST_CELLS, _CELLS_PER_DONOR, _ZEROS_IN_CELLS = 200, 20, 0.7
_DONOR = re.compile(
    r"donor|patient|individual|subject|mouse|animal|^ind$|sample|orig.ident|replicate", re.IGNORECASE
)


def reported(data: Expression, name: str) -> Expression:
    """The data with its notes complete, once they have been shown."""
    samples = some_of(data.samples) if len(data.samples) < 4 else f"{data.samples[0]} to {data.samples[-1]}"
    annotation = f", annotated with {some_of(data.gene_info.columns)}" if len(data.gene_info.columns) else ""
    notes = [
        f"Read {counted(len(data.genes) + len(data.dropped), 'row')} x "
        f"{counted(len(data.samples), 'sample')} "
        f"({samples}) from {name}{annotation}.",
        *data.notes,
    ]
    if len(data.sample_info.columns):
        notes.append(f"The file describes the samples by {some_of(data.sample_info.columns, 8)}.")
    for noun, dropped in (("row", data.dropped), ("sample", data.dropped_samples)):
        for reason, ids in dropped.groupby("reason", sort=False)["id"] if len(dropped) else ():
            named = f": {some_of(ids)}" if any(ids) else ""
            notes.append(f"Set aside {counted(len(ids), noun)} ({reason}){named}.")
    if not data.genes.is_unique:
        repeated = data.genes[data.genes.duplicated()].unique()
        notes.append(f"Found {counted(len(repeated), 'identifier')} on several rows: {some_of(repeated)}.")
    if copies := [name for name in data.genes.tolist() if str(name).endswith("_PAR_Y")]:
        notes.append(
            f"Kept {counted(len(copies), 'Y copy', 'Y copies')} of pseudoautosomal genes apart from the X "
            f"copies of the same identifier, which usually take all reads: {some_of(copies, 3)}."
        )
    note(*notes)
    return replace(data, notes=(*notes, *_warnings(data)))


def _warnings(data: Expression) -> list[str]:
    sentences = []
    if not data.samples.is_unique:
        sentences.append(
            f"Several samples are named {some_of(data.samples[data.samples.duplicated()].unique())}."
        )
    if len(dates := data.genes[made_into_dates(data.genes)].unique()):
        sentences.append(
            f"A spreadsheet seems to have turned gene names into dates or numbers: "
            f"{some_of(map(_with_suggestion, dates), 8)}. They are kept as they are, and never merged. "
            "Take the names from the original file."
        )
    for sentence in sentences:
        warn(sentence)
    return sentences


def single_cell_warning(data: Expression) -> tuple[str, ...]:
    """Cells would count as independent samples, though they share their donors."""
    n_cells = len(data.samples)
    donors = [
        name
        for name, column in data.sample_info.items()
        if _DONOR.search(str(name)) and 1 < column.nunique() <= n_cells / _CELLS_PER_DONOR
    ]
    if n_cells < _FEWEST_CELLS or not donors:
        return ()
    if (data.values[:: max(1, len(data.genes) // 1000)] == 0).mean() < _ZEROS_IN_CELLS:
        return ()
    sentence = (
        f"These look like {n_cells:,} single cells, from {data.sample_info[donors[0]].nunique():,} levels of "
        f"{donors[0]}. Cells of one donor are not independent, so the p-values here are too small: sum them "
        f"first, with geneweft pseudobulk --by {donors[0]} (add the condition and cell type)."
    )
    if sentence not in data.notes:  # as it is once `read` has warned
        warn(sentence)
    return (sentence,)


def _with_suggestion(date: str) -> str:
    symbols = former_symbols(date)
    return f"{date} ({'ambiguous: ' * (len(symbols) > 1)}{' or '.join(symbols)})" if symbols else date
