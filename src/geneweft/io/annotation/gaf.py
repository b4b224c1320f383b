"""Which gene has which GO term, from a GAF file or NCBI's gene2go."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
import pandas as pd

from ...model.gene_names import Rank, name_table
from ...runtime.errors import GeneweftError, counted, some_of
from ...runtime.files import PathLike
from ...runtime.memory import require_memory
from ..tables.text import streamed_lines

_ROWS_BETWEEN_CHECKS = 2**20
_DATE = re.compile(r"! *(?:date.generated|generated): *(\d{4}-?\d\d-?\d\d)", re.IGNORECASE)
_GENE2GO_ROW = re.compile(r"\d+\t\d+\t\w+:\w+\t")
_SYSTEMATIC_NAME = re.compile(r"Y[A-P][LR]\d{3}[WC](-[A-Z])?|Q\d{4}|AT[1-5CM]G\d{5}|CG\d+")
_COMPLEXES = ("protein_complex", "protein-containing complex", "protein-containing_complex", "GO:0032991")

# A gene's database, its id there, its symbol, its synonyms and its taxon.
_Product = tuple[str, str, str, str, str]


@dataclass(frozen=True, eq=False, repr=False)
class Associations:
    """A row of `table` (`gene`, `term`, `evidence`) for each annotation that is not negated."""

    table: pd.DataFrame
    genes: pd.Index
    names: pd.DataFrame
    n_negated: int
    date: str


def read_associations(path: PathLike, taxon: int | None = None) -> Associations:
    with streamed_lines(path) as lines:
        head = list(islice(lines, 300))
        is_gene2go = any(_GENE2GO_ROW.match(line) for line in head)
        numbered = enumerate(chain(head, lines), 1)
        rows = _gene2go_rows(numbered, path, taxon) if is_gene2go else _gaf_rows(numbered, path)
        products: dict[_Product, int] = {}
        words: dict[str, str] = {}  # one copy of each term and code
        owners, terms, evidence, n_negated = [], [], [], 0
        for product, qualifier, term, code in rows:
            owner = products.setdefault(product, len(products))
            if "NOT" in qualifier.upper() and "NOT" in re.split(r"[|\s]", qualifier.upper()):
                n_negated += 1
                continue
            owners.append(owner)
            terms.append(words.setdefault(term, term))
            evidence.append(words.setdefault(code, code))
            if len(owners) % _ROWS_BETWEEN_CHECKS == 0:
                require_memory(200 * len(owners), f"Reading {path}", "Use the file of one organism.")
    if not owners:
        raise GeneweftError(f"{path} holds no annotations" + (f" of taxon {taxon}." if taxon else "."))
    gene_of, genes, names = _genes(list(products), _of_one_taxon(list(products), path, taxon), is_gene2go)
    columns = {"gene": gene_of[owners], "term": pd.Categorical(terms), "evidence": pd.Categorical(evidence)}
    table = pd.DataFrame(columns)
    date = next((found[1] for line in head if (found := _DATE.match(line))), "")
    return Associations(table[table["gene"] >= 0], genes, names, n_negated, date)


def _gaf_rows(lines: Iterator[tuple[int, str]], path: PathLike) -> Iterator[tuple[_Product, str, str, str]]:
    for number, line in lines:
        cells = line.split("\t", 13)
        if len(cells) < 7 or ":" not in cells[4] or line[0] == "!":
            if line.lstrip('"')[:1] in "!#" or not line.strip():
                continue
            raise GeneweftError(
                f"{path}, line {number}: expected the tab-separated columns of a GAF file, with a GO id in "
                "the fifth, or of gene2go. Give the file as it was downloaded, in UTF-8."
            )
        if len(cells) < 13:
            cells += [""] * 6
        if cells[11] not in _COMPLEXES and cells[0] != "ComplexPortal":
            yield (cells[0], cells[1], cells[2], cells[10], cells[12]), cells[3], cells[4], cells[6]


def _gene2go_rows(
    lines: Iterator[tuple[int, str]], path: PathLike, taxon: int | None
) -> Iterator[tuple[_Product, str, str, str]]:
    start = "" if taxon is None else f"{taxon}\t"
    first = None
    for number, line in lines:
        if not line.startswith(start) or not line[0].isdigit():
            continue
        cells = line.split("\t", 5)
        if len(cells) < 5:
            raise GeneweftError(f"{path}, line {number} has {counted(len(cells), 'column')}; gene2go has 8.")
        first = first or cells[0]
        if cells[0] != first:
            raise _several_taxa(path, [first, cells[0]])
        yield ("", cells[1], cells[1], "", first), cells[4], cells[2], cells[3]


def _of_one_taxon(products: list[_Product], path: PathLike, taxon: int | None) -> list[bool]:
    taxa = [product[4].partition("|")[0].rpartition(":")[2].strip() for product in products]
    counts = Counter(taxa)
    commonest, count = counts.most_common(1)[0]
    if taxon is not None and str(taxon) not in counts:
        raise GeneweftError(f"{path} has no annotations of taxon {taxon}, but of {some_of(counts)}.")
    if taxon is None and count < 0.9 * len(taxa):  # a few genes of a strain or a virus do not count
        raise _several_taxa(path, list(counts))
    return [found == str(taxon or commonest) for found in taxa]


def _several_taxa(path: PathLike, taxa: list[str]) -> GeneweftError:
    return GeneweftError(f"{path} covers several species (taxa {some_of(taxa)}). Choose one with `taxon`.")


def _genes(
    products: list[_Product], wanted: list[bool], is_gene2go: bool
) -> tuple[np.ndarray, pd.Index, pd.DataFrame]:
    """The gene of each product, or -1; the genes; and their names."""
    positions: dict[tuple[str, str], int] = {}
    symbols: list[str] = []
    gene_of = np.full(len(products), -1)
    official, synonyms = {}, {}
    for row in np.flatnonzero(wanted):
        database, accession, symbol, others, _ = products[row]
        # UniProt has several proteins for some genes; elsewhere two genes may share a symbol.
        key = (database, symbol if database == "UniProtKB" and symbol else accession)
        gene = gene_of[row] = positions.setdefault(key, len(positions))
        if gene == len(symbols):
            symbols.append(symbol or accession)
        official[database_id(database, accession), gene] = official[symbol, gene] = True
        for place, name in enumerate(others.split("|")):
            if place == 0 and _SYSTEMATIC_NAME.fullmatch(name):
                official[name, gene] = True
            elif not name.isdigit():
                synonyms[name, gene] = True
    tables = [
        name_table([name for name, _ in pairs], [gene for _, gene in pairs], rank)
        for pairs, rank in (
            (official, Rank.ENTREZ if is_gene2go else Rank.OFFICIAL),
            (synonyms, Rank.SYNONYM),
        )
    ]
    return gene_of, pd.Index(symbols, dtype=object), pd.concat(tables, ignore_index=True)


def database_id(database: str, accession: str) -> str:
    """An id as people write it. A bare number keeps its prefix, or it would pass for an Entrez id."""
    return f"{database}:{accession}" if database and accession.isdigit() else accession
