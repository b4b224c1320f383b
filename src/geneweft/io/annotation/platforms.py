"""From probes to genes, by a GEO platform (GPL) or a CHIP file."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ...model.expression import Data, Expression, as_expression
from ...model.merging import MergeRule, merge_rows
from ...runtime.errors import GeneweftError, counted, some_of
from ...runtime.files import PathLike
from ..formats.geo import marked_table
from ..tables.grid import read_grid
from ..tables.headers import plain_name, split_sheet
from ..tables.numbers import is_missing
from ..tables.sheets import as_texts

# The names that platforms give to their genes, best first.
_GENE_COLUMNS = (
    *("genesymbol", "symbol", "genesymbols", "hgncsymbol", "mgisymbol", "geneassignment", "ilmngene"),
    *("externalgenename", "genename", "platformorf", "orf", "gene"),
)
_RULES = {
    "best": "the probe with the highest mean",
    "mean": "the mean of its probes",
    "median": "the median of its probes",
    "max": "the highest of its probes in each sample",
    "sum": "the sum of its probes",
}


def read_platform(path: PathLike) -> pd.Series:
    """Read the gene of each probe from a GPL table (curated, submitted or in a family file) or a CHIP file.

    Any table will do that has the probes first and a column named like "Gene Symbol", or just two columns.

    Returns
    -------
    The gene by probe: "" where there is none, and "A /// B" where there are several. Of repeated lines
    for a probe, the first that names a gene counts.
    """
    grid = read_grid(path)
    if grid.lines[0][0] in "^!":
        grid = marked_table(grid, "platform")[1]
    if len(grid) < 2:
        raise GeneweftError(f"The platform table in {path} is empty.")
    names, body = split_sheet(grid)
    plain = [plain_name(name) for name in names]
    probe = next((plain.index(name) for name in ("probesetid", "id", "probeid") if name in plain), 0)
    candidates = [plain.index(name) for name in _GENE_COLUMNS if name in plain]
    candidates = [at for at in candidates or [1][: len(names) == 2] if at != probe]
    probes, *columns = body.columns([probe, *candidates])
    for at, column in zip(candidates, columns, strict=True):
        meaning = {cell: _genes(cell, is_assignment=plain[at] == "geneassignment") for cell in set(column)}
        if any(meaning.values()):
            genes = pd.Series(
                [meaning[cell] for cell in column], pd.Index(probes, name="probe"), object, "gene"
            )
            genes = genes.iloc[np.argsort((genes == "").to_numpy(), kind="stable")]
            return genes[~genes.index.duplicated()].loc[list(dict.fromkeys(probes))]
    raise GeneweftError(
        f"{path} has no column of gene symbols among {some_of(names, 12)}. "
        "Name the right one Gene Symbol, or give a table of two columns: probe and gene."
    )


def _genes(cell: str, *, is_assignment: bool) -> str:
    entries = [entry.strip() for entry in cell.split("///")]
    if is_assignment:  # accession // symbol // title // ...
        entries = [[*re.split(r"\s*//\s*", entry), ""][1] for entry in entries]
    return " /// ".join(dict.fromkeys(entry for entry in entries if not is_missing(entry) or entry == "nan"))


def collapse_probes(data: Data, platform: PathLike | pd.Series, *, rule: MergeRule = "best") -> Expression:
    """Turn rows of probes into one row for each gene.

    Probes without a gene, and those that fit several, are recorded as dropped, as are those that
    another probe of their gene stands for. The probe that was kept is in `gene_info["probe"]`.

    Parameters
    ----------
    platform
        A GPL or CHIP file, or a Series of genes by probe.
    rule
        "best" keeps the probe with the highest mean, which agrees best between studies (Miller et al.
        2011, BMC Bioinformatics 12:322). The others combine all of a gene's probes, sample by sample, over
        the values that are present.
    """
    data = as_expression(data)
    name = "the platform"
    if not isinstance(platform, pd.Series):
        data, name = replace(data, sources=(*data.sources, Path(platform))), Path(platform).name
        platform = read_platform(platform)
    gene_of = dict(zip(as_texts(platform.index)[::-1], as_texts(platform)[::-1], strict=True))
    probes = as_texts(data.genes)
    genes = np.array([gene_of.get(probe) for probe in probes], dtype=object)
    reasons = np.array([_fault(gene, name) for gene in genes], dtype=object)
    if 2 * sum(gene is None for gene in genes) > len(genes) or (reasons != "").all():
        raise GeneweftError(
            f"{name} gives a gene for only {np.count_nonzero(reasons == ''):,} of "
            f"{counted(len(genes), 'row')}. The rows are named like {some_of(probes[:3])}, and its probes "
            f"like {some_of(platform.index[:3])}. Is it the platform of this data?"
        )
    lost = reasons != ""
    mapped = data.drop(lost, reasons[lost])
    merged = merge_rows(mapped, genes[~lost], rule)
    kept = as_texts(merged.genes)
    ids = pd.Index([gene_of[probe] for probe in kept], name="gene", dtype=object)
    return merged.noting(
        f"Mapped {counted(len(mapped.genes), 'probe')} to {counted(len(ids), 'gene')} by {name}, each taking "
        f"{_RULES[rule]}; {np.count_nonzero(lost):,} probes have no single gene.",
        genes=ids,
        gene_info=merged.gene_info.assign(probe=kept).set_axis(ids),
    )


def _fault(gene: str | None, platform: str) -> str:
    if gene is None:
        return f"not on the platform: {platform}"
    return "the probe has no gene" if not gene else "the probe fits several genes" if "///" in gene else ""
