"""Gene sets from GMT, GMX, or a table of sets and genes."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from ...model.gene_sets import GeneSets, as_gene_sets
from ...runtime.errors import GeneweftError, counted, some_of, warn
from ...runtime.files import PathLike
from ...runtime.memory import require_memory
from ..tables.grid import Grid, read_grid
from ..tables.headers import name_shape, plain_name
from ..tables.numbers import is_missing
from ..tables.sheets import distinct

_SET_HEADINGS = {
    "term",
    "termid",
    "set",
    "geneset",
    "setname",
    "gsname",
    "pathway",
    "category",
    "class",
    "go",
}
_GENE_HEADING = re.compile(r"(ensembl|entrez|ncbi)?(genes?|symbol|orf)(id|name|symbol)?")
_GO_ID = re.compile(r"GO:\d{7}")
_GO_ROOTS = ("GO:0008150", "GO:0003674", "GO:0005575")
_GENE_NAME = re.compile(r"[A-Za-z][A-Za-z0-9.-]{1,19}")


def read_gene_sets(path: PathLike) -> GeneSets:
    """Read gene sets from a file.

    GMT has a set on each line: its name, a description, and its genes. GMX, known by its suffix, has the
    same in each column. A table of two columns, or with columns headed like term and gene, has a set and
    one of its genes on each line. So has one of genes and GO ids, such as SGD's go_slim_mapping.tab.
    """
    grid = read_grid(path)
    require_memory(40 * sum(map(len, grid.lines)), f"Reading {path}", "Split the collection.")
    grid = grid.take([row for row, line in enumerate(grid.lines) if not line.startswith(("#", "```"))])
    rows = [grid.cells(row) for row in range(len(grid))]
    if ".gmx" in [suffix.lower() for suffix in Path(path).suffixes]:
        rows = _columns(grid, rows)
    elif terms := _go_terms(rows, path):
        rows = terms
    elif pairs := _pairs(rows):
        members: dict[str, list[str]] = {}
        for name, gene in pairs:
            members.setdefault(name, []).append(gene)
        rows = [[name, "", *genes] for name, genes in members.items()]
    if _lack_descriptions(rows):
        warn(
            f"{path} seems to have no descriptions, so {some_of(row[1] for row in rows if len(row) > 1)} are "
            "taken as genes. If they are descriptions, replace them by na."
        )
        rows = [[row[0], "", *row[1:]] for row in rows]
    filled = [row for row in rows if any(row[2:])]
    if not filled:
        raise GeneweftError(
            f"{path} holds no gene set. Each line should have a name, a description and then the genes, "
            "with tabs between."
        )
    if unnamed := [row for row in filled if not row[0]]:
        raise GeneweftError(f"{path}: the set of {some_of(filter(None, unnamed[0][2:]), 3)} has no name.")
    if len(filled) > 20 and 2 * len({row[0] for row in filled}) < len(filled):
        raise GeneweftError(
            f"{path} is no GMT file, as its first column repeats ({some_of(row[0] for row in filled[:3])}). "
            "If it has a line for each gene of a set, keep those two columns, or head them term and gene."
        )
    empty = [row[0] for row in rows if row[0] and not any(row[2:])]
    filled = [list(row) for row in dict.fromkeys(map(tuple, filled))]
    if repeated := [name for name, count in Counter(row[0] for row in filled).items() if count > 1]:
        warn(f"{path} gives one name to different sets, which are now numbered: {some_of(repeated)}.")
    sets = as_gene_sets(
        dict(zip(distinct(row[0] for row in filled), (row[2:] for row in filled), strict=True))
    )
    notes = [f"{counted(len(sets), 'gene set')} from {Path(path).name}."]
    notes += [f"Left out as having no genes: {some_of(empty)}."] if empty else []
    info = sets.info.assign(description=[row[1] for row in filled])
    return replace(sets, info=info, notes=tuple(notes), sources=(Path(path),))


def _columns(grid: Grid, rows: list[list[str]]) -> list[list[str]]:
    width = max(map(len, rows), default=0)
    require_memory(10 * width * len(rows), f"Reading {grid.name}", "Save it as GMT.")
    start = next((row for row, cells in enumerate(rows) if len(cells) == width), 0)  # under any title
    grid = grid[start:]
    columns = grid.columns(range(width))
    # The grid has no blank rows, but here one stands for the descriptions.
    if len(grid) > 1 and grid.line_numbers[1] > grid.line_numbers[0] + 1 and not _describes(rows[start + 1]):
        return [[column[0], "", *column[1:]] for column in columns]
    return columns


def _describes(cells: list[str]) -> bool:
    return all(cell.lower() in ("na", "") or " " in cell or "://" in cell for cell in cells)


def _lack_descriptions(rows: list[list[str]]) -> bool:
    """Whether what stands in the place of each description is spelled like the genes, as in typed lists."""
    seconds = {row[1] for row in rows if len(row) > 2 and row[1] != row[0]}
    if not seconds or any(is_missing(cell) or not _GENE_NAME.fullmatch(cell) for cell in seconds):
        return False
    shapes = {name_shape(gene) for row in rows[:50] for gene in row[2:500]}
    distinct_enough = 2 * len(seconds) > sum(len(row) > 2 for row in rows)
    return distinct_enough and 2 * sum(name_shape(cell) in shapes for cell in seconds) > len(seconds)


def _go_terms(rows: list[list[str]], path: PathLike) -> list[list[str]]:
    """The sets of a table that has a gene and then a GO id on each line, as SGD's slim does."""
    seen = rows[:: max(1, len(rows) // 200)]
    places = Counter(at for cells in seen for at, cell in enumerate(cells[:8]) if _GO_ID.fullmatch(cell))
    column, n_found = places.most_common(1)[0] if places else (0, 0)
    if not column or 2 * n_found <= len(seen):
        return []
    pairs = [cells for cells in rows if len(cells) > column and _GO_ID.fullmatch(cells[column])]
    if len({cells[column] for cells in pairs}) == len(pairs):  # a GMT whose descriptions are GO ids
        return []
    if max(map(len, seen)) > 12 or len({cells[0] for cells in pairs}) == 1:
        raise GeneweftError(f"{path} is a GAF or gene2go file. Give it as `annotations`, with an `ontology`.")
    is_named = len({(cells[column - 1], cells[column]) for cells in pairs}) == len(
        {cells[column] for cells in pairs}
    )
    # Of the columns with about as many entries as any, the first has the genes.
    sizes = [len(set(cells)) * (" " not in "".join(cells[:200])) for cells in zip(*pairs, strict=False)]
    gene = next(
        at
        for at, size in enumerate(sizes)
        if at != column and size >= 0.9 * max(sizes[:column] + sizes[column + 1 :])
    )
    terms: dict[str, list[str]] = {}
    for cells in pairs:
        if cells[column] not in _GO_ROOTS:
            name = cells[column - 1] if is_named else cells[column]
            terms.setdefault(cells[column], [name, cells[column]]).append(cells[gene])
    return list(terms.values())


def _pairs(rows: list[list[str]]) -> list[tuple[str, str]]:
    """The set and the gene of each line, if the table has a line for each member."""
    rows = [cells for cells in rows if len(cells) > 1]
    if not rows:
        return []
    has_two_columns = max(map(len, rows)) == 2
    headings = [plain_name(cell) for cell in rows[0]]
    of_sets = [at for at, heading in enumerate(headings) if heading in _SET_HEADINGS]
    of_genes = [at for at, heading in enumerate(headings) if _GENE_HEADING.fullmatch(heading)]
    if has_two_columns and (of_sets or of_genes):
        sets = of_sets[0] if of_sets else 1 - of_genes[0]
        return [(cells[sets], cells[1 - sets]) for cells in rows[1:]]
    if of_sets and of_genes:
        sets, genes = of_sets[0], of_genes[0]
        pairs = [(cells[sets], cells[genes]) for cells in rows[1:] if len(cells) > max(sets, genes)]
        return pairs if len(dict(pairs)) < len(pairs) else []  # or else a GMT with a header
    return [(name, gene) for name, gene in rows] if has_two_columns else []
