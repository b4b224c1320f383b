"""From transcripts to genes, by a table or a GTF."""

import re
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...model.expression import Expression
from ...model.frozen_arrays import handed_over
from ...runtime.errors import GeneweftError, counted, some_of, warn
from ...runtime.files import PathLike
from ...runtime.messages import note
from ..tables.grid import Grid, read_grid
from ..tables.headers import plain_name
from ..tables.numbers import is_missing
from ..tables.sheets import as_texts
from ..tables.text import streamed_lines

_FEATURE = re.compile(r"(?:[^\t]*\t){3}\d+\t\d+\t[^\t]*\t[-+.?]\t")
_ATTRIBUTE = re.compile(r'\b(gene_id|gene_name|Parent)[ =]"*(?:gene:)?([^";\n]+)')
_TRANSCRIPT = re.compile(r'transcript_id[ =]"*([^";\n]+)')
_OF_TRANSCRIPTS = re.compile(r"transcript|^tx|^target|^isoform|^enst")
_OF_SYMBOLS = re.compile(r"symbol|name|^extgene")
_OF_NO_GENE = re.compile(r"type|descr|chr|start|end$|strand|length|bp$|source|synonym")
_WORRYING_LOSS = 0.05


@dataclass(frozen=True, eq=False)
class TranscriptGenes:
    """The genes of some transcripts. `membership` is a sparse matrix of ones, genes by transcripts."""

    membership: Any
    genes: pd.Index
    info: pd.DataFrame
    dropped: pd.DataFrame
    source: str

    @property
    def summary(self) -> str:
        return (
            f"Summed {counted(self.membership.nnz, 'transcript')} to {counted(len(self.genes), 'gene')} by "
            f"{self.source}"
        )


def genes_by_file(transcripts: pd.Index, path: PathLike) -> TranscriptGenes | None:
    """Look transcripts up in a GTF or GFF3 file, or in a table of transcripts and genes. None for genes."""
    ids = [name.partition("|")[0] for name in as_texts(transcripts)]
    with streamed_lines(path) as lines:
        is_gtf = any(map(_FEATURE.match, islice(lines, 2000)))
    known, genes, symbols = _gtf(path) if is_gtf else _table(path, ids)
    rows = _rows_of(ids, known, genes)
    found, symbols_found = (np.array([*cells, ""], dtype=object)[rows] for cells in (genes, symbols))
    n_found = np.count_nonzero(found != "")
    if 2 * n_found < len(ids):
        if 2 * np.count_nonzero(_rows_of(ids, genes, genes) >= 0) > len(ids):
            note(f"The rows are genes already, so {Path(path).name} is not needed.")
            return None
        raise GeneweftError(
            f"{path} gives a gene for only {n_found:,} of {counted(len(ids), 'row')}. The rows are named "
            f"like {some_of(ids[:2])}, and its transcripts like {some_of(known[-2:])}. `tx2gene` must come "
            "from the annotation that the reads were counted against."
        )
    if n_found < (1 - _WORRYING_LOSS) * len(ids):
        warn(f"{path} lacks {1 - n_found / len(ids):.0%} of the transcripts. Is it of the same release?")
    return _grouped(transcripts, found, symbols_found, Path(path).name)


def own_genes(transcripts: pd.Index, info: pd.DataFrame) -> TranscriptGenes | None:
    """The genes that a file itself names: in RSEM's column, or in GENCODE's names, `ENST…|ENSG…|…`."""
    if "gene_id" in info:
        return _grouped(
            transcripts, info["gene_id"].to_numpy(), np.full(len(info), ""), "their column gene_id"
        )
    if not re.match(r"ENS\w*T\d[^|]*\|ENS\w*G\d", transcripts[0]):
        return None
    parts = [[*name.split("|"), *[""] * 5] for name in transcripts.tolist()]
    genes, symbols = (np.array([cells[at] for cells in parts], dtype=object) for at in (1, 5))
    return _grouped(transcripts, np.where(genes == "", transcripts, genes), symbols, "their GENCODE names")


def sum_transcripts(data: Expression, path: PathLike) -> Expression:
    """Sum the rows of a matrix, which has no lengths to allow for."""
    if (found := genes_by_file(data.genes, path)) is None:
        return data
    values = data.values
    # No transcriptome's counts or TPM all stay this low.
    if np.nanmin(values) < 0 or data.scale == "log" or (len(values) > 1000 and np.nanmax(values) < 25):
        raise GeneweftError("These values look like logs, which `tx2gene` cannot sum. Give counts or TPM.")
    return replace(
        data,
        values=handed_over(found.membership @ values),
        genes=found.genes,
        gene_info=found.info,
        gene_weights=None,
        dropped=pd.concat([data.dropped, found.dropped], ignore_index=True),
        notes=(*data.notes, f"{found.summary}."),
        sources=(*data.sources, Path(path)),
    )


def length_scaled(totals: np.ndarray, tpm: np.ndarray, tpm_by_length: np.ndarray) -> np.ndarray:
    """Counts from TPM, which a change of isoform does not move (Soneson et al. 2015, F1000Res 4:1521).

    A gene's length in a sample is that of its transcripts, weighted by TPM; where it has none, the
    geometric mean of the other samples'. TPM times the mean length is scaled to each sample's total count.
    """
    known = (tpm > 0) & (tpm_by_length > 0)
    lengths = np.divide(tpm_by_length, tpm, out=np.ones_like(tpm), where=known)
    usual = np.exp(np.log(lengths).sum(axis=1) / np.maximum(known.sum(axis=1), 1))
    counts = tpm * np.where(known, lengths, usual[:, None]).mean(axis=1, keepdims=True)
    sums = counts.sum(axis=0)
    counts *= np.divide(totals, sums, out=np.zeros_like(sums), where=sums > 0)
    return counts


def _grouped(transcripts: pd.Index, genes: np.ndarray, symbols: np.ndarray, source: str) -> TranscriptGenes:
    from scipy import sparse  # slow to import, and most tables do not need it

    rows = np.flatnonzero(genes != "")
    codes, names = pd.factorize(genes[rows], sort=True)
    membership = sparse.csr_array((np.ones(len(rows)), (codes, rows)), shape=(len(names), len(genes)))
    named = symbols[membership.indices[membership.indptr[:-1]]]
    info = pd.DataFrame({"gene_name": named} if (named != "").any() else {}, dtype=object)
    dropped = pd.DataFrame({"id": transcripts[genes == ""], "reason": f"no gene in {source}"}, dtype=object)
    return TranscriptGenes(membership, pd.Index(names, name="gene_id", dtype=object), info, dropped, source)


def _rows_of(ids: list[str], known: list[str], genes: list[str]) -> np.ndarray:
    """The row of each transcript, or -1. Its version may differ, where that leaves no doubt of the gene."""
    row_of = dict(zip(known[::-1], range(len(known) - 1, -1, -1), strict=True))
    rows = [row_of.get(name, -1) for name in ids]
    if -1 in rows:
        bare: dict[str, int] = {}
        for row, name in enumerate(map(_unversioned, known)):
            if (earlier := bare.setdefault(name, row)) >= 0 and genes[earlier] != genes[row]:
                bare[name] = -1
        rows = [
            row if row >= 0 else bare.get(_unversioned(name), -1) for row, name in zip(rows, ids, strict=True)
        ]
    return np.array(rows)


def _unversioned(name: str) -> str:
    stem, _, version = name.partition("|")[0].rpartition(".")
    return stem if stem and version.isdigit() else name.partition("|")[0]


def _gtf(path: PathLike) -> tuple[list[str], list[str], list[str]]:
    found: dict[str, dict[str, str]] = {}
    with streamed_lines(path) as lines:
        for line in lines:
            if (transcript := _TRANSCRIPT.search(line)) and transcript[1] not in found:
                found[transcript[1]] = dict(_ATTRIBUTE.findall(line))
    if not found:
        raise GeneweftError(
            f"{path} has no line with a transcript_id. Give a table of transcripts and genes."
        )
    genes = [
        fields.get("gene_id") or fields.get("Parent", "").removeprefix("gene-") for fields in found.values()
    ]
    return list(found), genes, [fields.get("gene_name", "") for fields in found.values()]


def _table(path: PathLike, ids: list[str]) -> tuple[list[str], list[str], list[str]]:
    """The transcripts' column is known by its values; the genes' by its heading, or else it is the next."""
    grid = read_grid(path)
    seen = [grid.cells(row) for row in grid.spread(500)]
    width = max(map(len, seen))
    if width < 2:
        raise GeneweftError(f"{path} has one column. `tx2gene` needs two: transcripts and their genes.")
    wanted = {*ids, *map(_unversioned, ids[:: max(1, len(ids) // 20_000)])}
    hits = [
        sum(at < len(cells) and not wanted.isdisjoint((cells[at], _unversioned(cells[at]))) for cells in seen)
        for at in range(width)
    ]
    key = hits.index(max(hits))
    header = _header(grid, key, width)
    names = [plain_name(name) for name in header]
    others = [at for at in range(width) if at != key and not _OF_TRANSCRIPTS.search(names[at])]
    others = [at for at in others if (names[at] or not any(names)) and not _OF_NO_GENE.search(names[at])]
    others = others or [int(not key)]
    symbols = [at for at in others if _OF_SYMBOLS.search(names[at])] if any(names) else others[1:]
    gene = next((at for at in others if "gene" in names[at] and at not in symbols), others[0])
    columns = grid.columns([key, gene, *[at for at in symbols if at != gene][:1]])
    if len(set(columns[0])) < len(set(columns[1])):  # the data's rows are the genes
        columns[:2] = columns[1], columns[0]
    blank = {cell for cell in set(columns[1]) if len(cell) < 8 and is_missing(cell)}
    genes = ["" if cell in blank else cell for cell in columns[1]] if blank else columns[1]
    return columns[0], genes, columns[2] if len(columns) > 2 else [""] * len(genes)


def _header(grid: Grid, key: int, width: int) -> list[str]:
    """The names of the columns, which are blank if the table has none."""
    for row in range(min(len(grid), 10)):
        cells = grid.cells(row)
        cells = [""] * (width - len(cells)) + cells  # R writes no name above the row names
        if _OF_TRANSCRIPTS.search(name := plain_name(cells[key])) and not name[-3:].isdigit():
            return cells
    return [""] * width
