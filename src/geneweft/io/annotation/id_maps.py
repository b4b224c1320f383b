"""Teach gene sets more names for their genes, from NCBI's gene_info or the user's own table."""

import re
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from ...model.gene_names import UNKNOWN, Rank, are_serial_numbers, find_genes, is_entrez_heading, name_table
from ...model.gene_sets import GeneSets
from ...runtime.errors import GeneweftError, counted, some_of
from ...runtime.files import PathLike
from ...runtime.memory import require_memory
from ..tables.grid import read_grid
from ..tables.numbers import is_missing
from ..tables.text import streamed_lines
from .gaf import database_id
from .platforms import read_platform

_GENE_INFO_ROW = re.compile(r"\d+\t\d+\t(?:[^\t]+\t){4}")
_SYNONYM_HEADING = re.compile(r"synonym|alias|previous", re.IGNORECASE)
_PROBE_HEADING = re.compile(r"probe|spot|clone|feature", re.IGNORECASE)
_SEVERAL = re.compile(r"\s*///\s*")
_LIST = re.compile(r"\s*(?:///|[|,;])\s*")


def with_id_map(sets: GeneSets, path: PathLike, *, taxon: int | None = None) -> GeneSets:
    """The same sets, able to match the further identifiers in a file.

    The file is NCBI's gene_info, a platform (GPL or CHIP), or any table whose rows hold names of one gene
    (Ensembl, Entrez, symbol, orthologue). An identifier that it links to several genes stays unmatched.

    Parameters
    ----------
    taxon
        The NCBI taxon to take from a gene_info of several species.
    """
    with streamed_lines(path) as lines:
        head = [line for line in islice(lines, 5) if line.strip()]
    is_gene_info = any(_GENE_INFO_ROW.match(line) and line.count("\t") > 13 for line in head)
    headed = any(
        line.startswith(("#tax_id\tGeneID\tSymbol", "#Format: tax_id GeneID Symbol")) for line in head
    )
    genes, usual, names = _gene_info(sets, path, taxon) if is_gene_info or headed else _table(sets, path)
    n_linked = len(np.unique(genes[genes >= 0]))
    if not n_linked:
        raise GeneweftError(
            f"{path} names none of the genes in the sets, which look like {some_of(sets.genes[:3])}. "
            "Give a table with a column of those beside your identifiers, for the same species."
        )
    # Genes in no set are kept too, or their names would pass for synonyms of others.
    codes, further = pd.factorize(usual[genes < 0])
    genes[genes < 0] = len(sets.genes) + codes
    names = names.assign(gene=genes[names["gene"].to_numpy()])
    return replace(
        with_further_genes(sets, further, names),
        notes=(*sets.notes, f"{Path(path).name} gave further names for {counted(n_linked, 'gene')}."),
        sources=(*sets.sources, Path(path)),
    )


def with_further_genes(sets: GeneSets, genes: np.ndarray, names: pd.DataFrame) -> GeneSets:
    old = sets.membership
    wider = sparse.csr_array(
        (old.data, old.indices, old.indptr), shape=(len(sets), len(sets.genes) + len(genes))
    )
    return replace(
        sets,
        membership=wider,
        genes=sets.genes.append(pd.Index(genes, dtype=object)),
        names=pd.concat([sets.names, names], ignore_index=True),
    )


def sure_genes(names: list[str], known: pd.DataFrame) -> np.ndarray:
    """The gene that has each name as its own, in that letter case, or a negative code."""
    found = find_genes(names, known[known["rank"] != Rank.SYNONYM])
    return np.where(found.other_case, UNKNOWN, found.genes)


def _gene_info(
    sets: GeneSets, path: PathLike, taxon: int | None
) -> tuple[np.ndarray, np.ndarray, pd.DataFrame]:
    """For each record its gene in `sets` (or a negative code) and its symbol; and the records' names."""
    start = "" if taxon is None else f"{taxon}\t"
    records = []
    with streamed_lines(path) as lines:
        for line in lines:
            if line.startswith(start) and len(cells := line.split("\t", 11)) > 6 and cells[1].isdigit():
                records.append([*cells[:6], cells[10] if len(cells) > 11 else "-"])
                if len(records) % 2**18 == 0:
                    require_memory(2000 * len(records), f"Reading {path}", "Choose a species with `taxon`.")
    if not records:
        raise GeneweftError(f"{path} lists no gene" + (f" of taxon {taxon}." if taxon else "."))
    # The file of one organism also has a few genes of its subspecies and relatives.
    taxa = pd.Series([record[0] for record in records]).value_counts()
    if taxa.iloc[0] < 0.8 * len(records):
        raise GeneweftError(
            f"{path} covers several species ({some_of(taxa.index)}). Choose one with `taxon`."
        )
    commonest = taxa.index[0]
    _, entrez, symbols, tags, synonyms, links, approved = zip(
        *(r for r in records if r[0] == commonest), strict=True
    )
    rows = range(len(entrez))
    # Locus tags of fly and worm carry a prefix (Dmel_CG7138, CELE_C05D2.4) that people leave off.
    accessions = [(_accession(link), row) for row in rows for link in links[row].split("|") if link != "-"]
    accessions += [
        (tag.rpartition("_")[2], row) for row, tag in enumerate(tags) if tag[:5] in ("Dmel_", "CELE_")
    ]
    accessions += [(tag, row) for row, tag in enumerate(tags) if tag != "-"]
    # NCBI's ND1 is MT-ND1 to the nomenclature committee, and so to GO.
    renamed = [row for row in rows if approved[row] not in ("-", symbols[row])]
    others = [(n, row) for row in rows for n in synonyms[row].split("|") if n != "-" and not n.isdigit()]
    tables = [
        name_table(entrez, rows, Rank.ENTREZ),
        name_table([name for name, _ in accessions], [row for _, row in accessions], Rank.OFFICIAL),
        name_table([*symbols, *(approved[row] for row in renamed)], [*rows, *renamed], Rank.OFFICIAL),
        name_table([name for name, _ in others], [row for _, row in others], Rank.SYNONYM),
    ]
    genes = np.full(len(rows), UNKNOWN)
    for table in tables[2::-1]:  # stable ids come last, and so overrule symbols
        known = table[table["key"].isin(sets.names["key"])]
        found = sure_genes(known["name"].tolist(), sets.names)
        genes[known["gene"].to_numpy()[found >= 0]] = found[found >= 0]
    return genes, np.array(symbols, dtype=object), pd.concat(tables, ignore_index=True)


def _accession(link: str) -> str:
    database, _, accession = link.partition(":")
    return database_id(database, accession)


def _table(sets: GeneSets, path: PathLike) -> tuple[np.ndarray, np.ndarray, pd.DataFrame]:
    """As `_gene_info`. The column that names most genes of `sets` links the rows to them."""
    columns = _table_columns(path)
    found = [sure_genes(cells, sets.names) for cells in columns]
    counts = [len(np.unique(genes[genes >= 0])) for genes in found]
    key = max(
        range(len(columns)), key=lambda at: (counts[at] > 0, not are_serial_numbers(columns[at]), counts[at])
    )
    genes, keys = found[key], np.array(["" if "///" in cell else cell for cell in columns[key]], dtype=object)
    for cells, other, count in zip(columns, found, counts, strict=True):
        if 2 * count > counts[key] and not any(cell.isdigit() for cell in cells[:50]):
            genes = np.where(genes >= 0, genes, other)
    rows = np.flatnonzero((genes >= 0) | (keys != "")).tolist()
    new = np.flatnonzero(found[key] == UNKNOWN)
    tables = [name_table(keys[new], new, Rank.ENTREZ if _are_entrez(columns[key]) else Rank.OFFICIAL)]
    for cells in columns[:key] + columns[key + 1 :]:
        synonyms = any(_SYNONYM_HEADING.search(cell) for cell in cells[:4])
        split = (_LIST if synonyms else _SEVERAL).split
        pairs = [(name, row) for row in rows for name in split(cells[row])]
        rank = Rank.SYNONYM if synonyms else Rank.ENTREZ if _are_entrez(cells) else Rank.MAPPED
        tables.append(name_table([name for name, _ in pairs], [row for _, row in pairs], rank))
    return genes, keys, pd.concat(tables, ignore_index=True)


def _are_entrez(cells: list[str]) -> bool:
    """Whether a column has Entrez ids, rather than the user's own numbers of probes."""
    numbers = [cell for cell in cells if cell.isdecimal()]
    if 2 * len(numbers) <= sum(map(bool, cells)) or any(map(_PROBE_HEADING.search, cells[:4])):
        return False
    return any(map(is_entrez_heading, cells[:4])) or (len(numbers) > 1000 and not are_serial_numbers(numbers))


def _table_columns(path: PathLike) -> list[list[str]]:
    grid = read_grid(path)
    if grid.lines[0][0] in "^!" or grid.cells(0)[:2] == ["Probe Set ID", "Gene Symbol"]:
        genes = read_platform(path)
        return [genes.index.tolist(), genes.tolist()]
    width = max(len(grid.cells(row)) for row in grid.spread(200))
    if width < 2:
        raise GeneweftError(f"{path} has one column. It needs two: your identifiers, and those of the sets.")
    require_memory(400 * width * len(grid), f"Reading {path}", "Keep only the columns of identifiers.")
    return [["" if is_missing(cell) else cell for cell in cells] for cells in grid.columns(range(width))]
