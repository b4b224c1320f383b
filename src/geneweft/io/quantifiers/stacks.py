"""The files of single samples, side by side as one matrix."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ...model.expression import Expression, Scale
from ...model.frozen_arrays import handed_over
from ...model.identifiers import find_ids
from ...runtime.errors import GeneweftError, counted, some_of, warn
from ..tables.expression_table import without_totals
from ..tables.headers import plain_name
from ..tables.row_roles import SUMMARY_ROWS
from .layouts import HTSEQ, STRANDS, SampleFile
from .sample_names import sample_names
from .transcripts import TranscriptGenes, genes_by_file, length_scaled, own_genes

# An unstranded library gives each strand half of the reads, to a few per cent. A stranded one gives one
# nearly all, or as little as 70% if it has much genomic DNA.
_STRANDED = 0.65
_NOT_COUNTS = ("tpm", "fpkm", "length", "pct")


class Stack:
    """Files of one layout. Each is cut down to its genes as it is added, so that thousands fit."""

    def __init__(self, first: SampleFile, tx2gene: Path | None) -> None:
        self.first, self.names = first, list[str]()
        self._tx2gene = tx2gene
        self._genes: TranscriptGenes | None = None
        if first.layout.of_transcripts:
            self._genes = genes_by_file(first.ids, tx2gene) if tx2gene else own_genes(first.ids, first.info)
        self._columns: list[np.ndarray] = []
        self._strands: list[int] = []

    def add(self, file: SampleFile) -> None:
        values = self._in_order(file)
        if file.measures == STRANDS:
            self._strands.append(_strand(values[~self.first.ids.isin(SUMMARY_ROWS)]))
            values = values[:, [0, self._strands[-1]]]
        elif self._genes is not None:
            if len(file.measures) > 1:
                values = np.column_stack([values[:, :2], values[:, 1] * values[:, 2]])
            values = self._genes.membership @ values
        else:
            values = values[:, :1].copy()
        self.names.append(file.name)
        self._columns.append(values)

    def expression(self) -> Expression:
        first, order = self.first, np.argsort(np.array(self.names, dtype=object), kind="stable")
        samples = pd.Index(sample_names([self.names[at] for at in order]), dtype=object)

        def measure(column: int) -> np.ndarray:
            return np.column_stack([self._columns[at][:, column] for at in order])

        what = f"The values are {first.measures[0]} from {first.layout.program}."
        column = 0
        if self._strands:
            column, what = self._chosen_strand(samples, np.array(self._strands)[order])
        values = measure(column)
        is_counts = not any(word in plain_name(first.measures[0]) for word in _NOT_COUNTS)
        if first.layout == HTSEQ:
            is_counts, what = bool((values == np.rint(values)).all()), ""
        scale: Scale = "counts" if is_counts else "unknown"
        if (genes := self._genes) is None:
            if first.layout.of_transcripts and not first.name.removesuffix(".gz").endswith("genes.sf"):
                warn("The rows are transcripts. To sum them to genes, give a table or GTF as `tx2gene`.")
            data = Expression(handed_over(values), first.ids, samples, first.info, scale=scale)
            return without_totals(replace(data, notes=(what,) if what else ()))
        if len(first.measures) > 1:
            values = length_scaled(values.sum(axis=0), measure(1), measure(2))
            what = f"The counts of {first.layout.program} allow for length, as tximport's lengthScaledTPM do."
        return Expression(
            handed_over(values),
            genes.genes,
            samples,
            genes.info,
            scale=scale,
            dropped=genes.dropped,
            notes=(f"{genes.summary}.", what),
            sources=(self._tx2gene,) if self._tx2gene else (),
        )

    def _in_order(self, file: SampleFile) -> np.ndarray:
        """The values in the first file's order of rows, which must be of the same reference."""
        first, values = self.first, file.values
        if file.ids is not first.ids:
            rows = find_ids(first.ids, file.ids, file.name)
            if (rows < 0).any() or len(file.ids) != len(rows):
                raise GeneweftError(
                    f"{file.name} and {first.name} do not count the same "
                    f"{'transcripts' if first.layout.of_transcripts else 'genes'}: only one has "
                    f"{some_of(first.ids.symmetric_difference(file.ids), 3)}. One file may be cut short, "
                    "come from another reference, or not be a sample."
                )
            values = values[rows]
        has_lengths = first.layout.of_transcripts and len(file.measures) > 1 and "genes.sf" not in file.name
        if has_lengths and (other := values[:, 3] != first.values[:, 3]).any():
            raise GeneweftError(
                f"{file.name} and {first.name} were made against different references: they give other "
                f"lengths for {some_of(first.ids[other], 3)}. Count all samples against one."
            )
        return values

    def _chosen_strand(self, samples: pd.Index, strands: np.ndarray) -> tuple[int, str]:
        usual, took = np.bincount(strands).argmax(), f"Took the counts of {self.first.layout.program}"
        if (strands != usual).any():
            warn(
                f"{some_of(samples[strands != usual])} did not keep the strand as the other "
                f"{counted((strands == usual).sum(), 'library', 'libraries')} did. Such a "
                "difference in protocol is a batch."
            )
            return 0, f"{took} from both strands, which suits every protocol."
        if not usual:
            return 0, f"{took} from both strands, as the reads fall on either."
        return 1, f"{took} from the {('forward', 'reverse')[usual - 1]} strand, which has most of the reads."


def _strand(counts: np.ndarray) -> int:
    """The column of `STRANDS` that suits a library."""
    reads = counts[:, 1:].sum(axis=0)
    return int(1 + reads.argmax()) if reads.max() > _STRANDED * reads.sum() else 0
