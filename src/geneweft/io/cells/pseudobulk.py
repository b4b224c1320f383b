"""Sum the counts of single cells to one sample for each donor, condition and cell type."""

import difflib
import re
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...model.expression import Expression
from ...model.frozen_arrays import handed_over
from ...model.identifiers import find_ids
from ...model.missing import cell_texts
from ...runtime.errors import GeneweftError, check_count, counted, some_of, warn
from ...runtime.files import PathLike
from ...runtime.memory import require_memory
from ...runtime.messages import progress
from ...runtime.signatures import as_list
from ..formats.h5ad import naming_damage
from ..tables.matrix import sample_annotation
from ..tables.sample_sheets import one_spelling
from ..tables.sheets import distinct, read_sheet
from .cell_files import cell_sources, open_cells, sample_of
from .cell_sheets import described_cells
from .counts import ENTRIES_AT_ONCE, CellCounts, are_counts

_CONDITION = re.compile(r"condition|treatment|stim|genotype|disease|time.?point", re.IGNORECASE)


def pseudobulk(
    cells: Any,
    *,
    by: Sequence[str],
    samples: PathLike | pd.DataFrame | None = None,
    layer: str | None = None,
    min_cells: int = 10,
) -> Expression:
    """Sum single cells' raw counts in groups, which are then samples like any others.

    The cells of one donor are no replicates of each other, so a test on cells finds hundreds of false
    differences, and one on their sums does not (Squair et al. 2021, Nat Commun 12:5692). A sparse matrix
    is read in pieces and never made dense: memory grows with the cells' annotation, and with genes x groups.

    Parameters
    ----------
    cells
        An h5ad file or AnnData; Cell Ranger's folder, .h5 or matrix.mtx; or a table with a cell in each
        column. Or several of these, or their folder: then the column "sample" tells them apart.
    by
        The columns that define a group, such as donor, condition and cell type.
    samples
        A sheet with a row for each cell, or for each sample. Cells that it lacks are left out.
    layer
        The layer of counts, or X or raw. By default, the first that has whole numbers.
    min_cells
        Groups with fewer cells are left out, and named in `dropped_samples`.

    Returns
    -------
    Counts of genes by groups. `sample_info` has the columns of `by`, all others that are the same within each
    group, and `n_cells`.

    Examples
    --------
    >>> import pandas as pd
    >>> counts = pd.DataFrame({"c1": [1, 0], "c2": [2, 5], "c3": [0, 7]}, ["IFIT1", "ACTB"])
    >>> sheet = pd.DataFrame({"donor": ["a", "a", "b"]}, counts.columns)
    >>> gw.pseudobulk(counts, by=["donor"], samples=sheet, min_cells=1).to_frame()
             a    b
    IFIT1  3.0  0.0
    ACTB   5.0  7.0
    """
    check_count("min_cells", min_cells)
    by = as_list(by)
    sources = cell_sources(cells)
    with ExitStack() as files:
        parts = []
        for source in sources:
            with naming_damage(source if isinstance(source, Path) else "The matrix"):
                parts.append(open_cells(source, layer, files))
        described = _described(parts, sources, samples)
        lower = {str(name).lower(): str(name) for name in described.columns}
        by = [name if name in described else lower.get(name.lower(), name) for name in by]
        groups, info = _groups(described, list(dict.fromkeys(by)))
        kept = info["n_cells"].to_numpy() >= min_cells
        if not kept.any():
            raise GeneweftError(
                f"No group has {min_cells:,} cells. Group by fewer columns, or lower `min_cells`."
            )
        places = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)[groups]
        sums = _sums(parts, places, int(kept.sum()), must_be_whole=layer is None)
    features = parts[0].genes
    genes, others = features[(is_gene := _is_gene(parts[0]))], features[~is_gene]
    genes = genes.drop(columns="feature_types", errors="ignore")
    data = Expression(
        handed_over(np.ascontiguousarray(sums.T)),
        genes.index,
        info.index[kept],
        genes.select_dtypes(["object", "category", "string"]).astype(object).reset_index(drop=True),
        info[kept],
        scale="counts",
        dropped=pd.DataFrame(
            {"id": others.index, "reason": others.get("feature_types", "")}, dtype=object
        ).reset_index(drop=True),
        sources=tuple(Path(each) for each in (*sources, samples) if isinstance(each, str | Path)),
    )
    return _reported(data, by, info["n_cells"][~kept], min_cells, int(np.count_nonzero(groups < 0)))


def _described(
    parts: list[CellCounts], sources: list[Any], samples: PathLike | pd.DataFrame | None
) -> pd.DataFrame:
    """All that is known of the cells of all parts."""
    cells, origin = parts[0].cells, None
    if len(parts) > 1:
        origin = "file" if "sample" in cells else "sample"
        names = distinct(
            sample_of(each) if isinstance(each, Path) else str(at + 1) for at, each in enumerate(sources)
        )
        cells = pd.concat(
            [part.cells.assign(**{origin: name}) for part, name in zip(parts, names, strict=True)]
        )
    if samples is None:
        return cells
    if isinstance(samples, pd.DataFrame):
        is_indexed = not isinstance(samples.index, pd.RangeIndex) and samples.index.name not in samples
        sheet, name = samples.reset_index(drop=not is_indexed).rename(columns=str), "the sheet"
    else:
        sheet, name = read_sheet(samples), Path(samples).name
    if sheet.empty:
        raise GeneweftError(f"{name} has no rows.")
    return described_cells(cells, sheet, name, origin)


def _levels(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """A code for each cell, which is -1 where it is missing, and the sorted words that they stand for."""
    codes, found = pd.factorize(column)
    commonest = np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")
    codes, found = np.append(np.argsort(commonest), -1)[codes], found[commonest]
    words = [word or None for word in one_spelling(cell_texts(found).tolist())]
    recoded, levels = pd.factorize(np.array(words, dtype=object), sort=True)
    return np.append(recoded, -1)[codes], list(levels)


def _groups(cells: pd.DataFrame, by: list[str]) -> tuple[np.ndarray, pd.DataFrame]:
    """The group of each cell, or -1, and the sheet of the groups."""
    headings = list(map(str, cells.columns))
    cells = cells.set_axis(headings, axis=1)
    if not by or (absent := [name for name in by if name not in headings]):
        nearest = difflib.get_close_matches(absent[0], headings, 1) if by else []
        raise GeneweftError(
            f"`by` must name columns of the cells{f', and {absent[0]} is none' if by else ''}. "
            + (
                f"They have {some_of(dict.fromkeys(nearest + headings), 20)}."
                if headings
                else "Give a sheet as `samples`."
            )
        )
    columns = {name: _levels(cells[name]) for name in by}
    known = np.logical_and.reduce([codes >= 0 for codes, _ in columns.values()])
    groups = np.full(len(cells), -1)
    groups[known] = (
        pd.DataFrame({name: codes[known] for name, (codes, _) in columns.items()}).groupby(by).ngroup()
    )
    first = np.flatnonzero(known)[np.unique(groups[known], return_index=True)[1]]
    for name in headings:
        codes = pd.factorize(cells[name])[0]
        if (
            name not in (*by, "n_cells")
            and len(set(codes[first])) > 1
            and (codes[first][groups[known]] == codes[known]).all()
        ):
            columns[name] = _levels(cells[name])
    pooled = [name for name in headings if _CONDITION.fullmatch(name) and name not in columns]
    if pooled := [name for name in pooled if (cells[name][known].groupby(groups[known]).nunique() > 1).any()]:
        warn(f"Cells that differ in {some_of(pooled)} were summed together; `by` keeps them apart.")
    fields = {
        name: [[*levels, ""][code] for code in codes[first]] for name, (codes, levels) in columns.items()
    }
    ids = distinct(map("_".join, zip(*(fields[name] for name in by), strict=True)))
    info = sample_annotation(fields.items()).assign(n_cells=np.bincount(groups[known]))
    return groups, info.set_axis(pd.Index(ids, dtype=object))


def _sums(parts: list[CellCounts], groups: np.ndarray, n_groups: int, *, must_be_whole: bool) -> np.ndarray:
    """Groups by genes, in the first part's order."""
    first = parts[0]
    ids, start = first.genes.index[_is_gene(first)], 0
    # The last row and column take the cells of no group, and the features that are no genes.
    width = len(ids) + 1
    require_memory(
        16 * n_groups * width, f"Summing to {counted(n_groups, 'group')}", "Group by fewer columns."
    )
    sums = np.zeros((n_groups + 1, width))
    with progress("Summing cells", len(groups)) as advance:
        for part in parts:
            own, columns = part.genes.index[is_gene := _is_gene(part)], np.full(len(part.genes), len(ids))
            columns[is_gene] = find_ids(own, ids, first.name)
            if (columns < 0).any() or len(own) != len(ids):
                raise GeneweftError(
                    f"{part.name} and {first.name} were counted against different references: only one has "
                    f"{some_of(ids.symmetric_difference(own), 3)}."
                )
            offsets = groups[start : start + len(part.cells)] % (n_groups + 1) * width
            start, done = start + len(part.cells), 0
            with naming_damage(part.name):
                for cells, genes, counts in part.entries(ENTRIES_AT_ONCE):
                    if min(cells.min(initial=0), genes.min(initial=0)) < 0:
                        raise IndexError("an index is negative")
                    _require_counts(counts, part.name, must_be_whole)
                    np.add.at(sums.reshape(-1), offsets[cells] + columns[genes], counts.astype(np.float64))
                    advance((reached := max(done, cells.max(initial=0))) - done)
                    done = reached
    return sums[:-1, :-1]


def _require_counts(values: np.ndarray, name: str, must_be_whole: bool) -> None:
    if not (are_counts(values) if must_be_whole else (values >= 0).all()):
        raise GeneweftError(
            f"{name} has values that are negative, missing or fractions, so they are no raw counts. If they "
            "are estimated counts, name their `layer`, which in a table or matrix.mtx is X."
        )


def _is_gene(part: CellCounts) -> np.ndarray:
    """Cell Ranger lists antibodies, guides and peaks among the genes."""
    kinds = part.genes.get("feature_types", pd.Series([""] * len(part.genes)))
    is_gene = (kinds == "Gene Expression").to_numpy()
    return is_gene if is_gene.any() else ~is_gene


def _reported(
    data: Expression, by: list[str], small: pd.Series, min_cells: int, n_unknown: int
) -> Expression:
    sizes = data.sample_info["n_cells"]
    data = data.noting(
        f"Summed the counts of {counted(sizes.sum(), 'cell')} by {some_of(by)} to "
        f"{counted(len(sizes), 'sample')} of {sizes.min():,} to {sizes.max():,} cells."
    )
    if n_unknown:
        data = data.noting(
            f"Left out {counted(n_unknown, 'cell')} without an entry for each of {some_of(by)}."
        )
    if len(data.dropped):
        data = data.noting(
            f"Left out {counted(len(data.dropped), 'feature')} of {some_of(data.dropped['reason'].unique())}."
        )
    if small.empty:
        return data
    listed = some_of((f"{name} ({size})" for name, size in small.items()), 12)
    reasons = [f"only {counted(size, 'cell')}" for size in small]
    return data.noting(
        f"Left out {counted(len(small), 'group')} of fewer than {min_cells:,} cells: {listed}.",
        dropped_samples=pd.DataFrame({"id": small.index, "reason": reasons}, dtype=object),
    )
