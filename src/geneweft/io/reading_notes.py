"""Say what was read, and what about it the user should know."""

import re
from dataclasses import replace

import numpy as np

from ..model.excel_dates import former_symbols, made_into_dates
from ..model.expression import Expression
from ..runtime.errors import counted, some_of, warn
from ..runtime.messages import note

_DONOR = re.compile(r"donor|patient|subject|individual|mouse|animal|orig.ident|^ind$|^sample", re.IGNORECASE)
_FEWEST_CELLS = 300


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
    for sentence in notes:
        note(sentence)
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


def warn_of_single_cells(data: Expression) -> None:
    """Single cells are mostly zeros, and many share a donor."""
    if (
        len(data.samples) < _FEWEST_CELLS
        or np.mean(data.values[:: max(1, len(data.genes) // 200)] == 0) < 0.5
    ):
        return
    for name, column in data.sample_info.items():
        if _DONOR.search(str(name)) and 1 < column.nunique() <= len(column) / 30:
            warn(
                f"These look like single cells, many from each {name}. Such cells are no "
                f"replicates, so tests on them find false differences. Sum them first, with `geneweft "
                f"pseudobulk --by {name}` and the columns of condition and cell type."
            )
            return


def _with_suggestion(date: str) -> str:
    symbols = former_symbols(date)
    return f"{date} ({'ambiguous: ' * (len(symbols) > 1)}{' or '.join(symbols)})" if symbols else date
