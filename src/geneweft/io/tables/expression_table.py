"""Find the expression matrix in a table of any make: plain, PCL, CDT or featureCounts."""

from dataclasses import replace

import numpy as np

from ...model.expression import Expression
from ...runtime.errors import GeneweftError, some_of, warn
from .column_names import mixed_units, named_as_annotation, named_as_derived
from .column_roles import counts_rows, find_id_column, holds_text, unlike_samples
from .grid import Grid
from .headers import ANNOTATION_MARK, ID_MARK, ORANGE_TYPES, split_matrix
from .matrix import Cells, Choices, parse_cells, sample_annotation
from .numbers import TEXT
from .row_roles import describes_samples, not_genes, sort_rows


def read_table(grid: Grid, choices: Choices) -> Expression:
    names, body = split_matrix(grid)
    remarks = []
    if names is None:
        if body.cells(0)[0] == "N_unmapped" and len(body.cells(0)) == 4:
            raise GeneweftError(
                f"{grid.name} is STAR's counts of one sample, in three ways of taking the strands. "
                "Put the right column of each sample into one table, under a header."
            )
        names = [f"column {at + 1}" for at in range(max(len(body.cells(row)) for row in body.spread(50)))]
        remarks.append("The first line holds values, not names, so the samples are numbered.")
        warn(f"{grid.name} has no header line. If its first line does name the samples, begin it with 'id'.")
    # In a CDT, or under geneweft's own mark, every row is a gene.
    stated = names[0].endswith(ID_MARK) or names[0].upper() == "GID"
    cells = parse_cells(names, body, choices)
    labels = cells.column(0)
    about_samples, genes = sort_rows(cells, labels, stated)
    if len(about_samples) + len(genes) < len(labels):
        skipped = [
            body.line_numbers[row] for row in sorted(set(range(len(labels))) - {*about_samples, *genes})
        ]
        remarks.append(f"Skipped as comments, footnotes or repeated headers: line {some_of(skipped)}.")
    above, cells = cells.take(about_samples), cells.take(genes)
    if not len(genes):
        raise GeneweftError(f"{grid.name} has a header, but no rows of values.")
    square = _is_square(names, cells, choices)
    if not square:
        cells.require_full_rows()
    id_column, samples, odd = (0, list(range(1, len(names))), {}) if square else _sort_columns(cells, choices)
    if id_column and not stated and "EWEIGHT" in cells.column(id_column):
        raise GeneweftError(f"{grid.name} has a row EWEIGHT, so its identifiers must be in the first column.")
    if odd:
        listed = some_of(f"{names[column]} ({reason})" for column, reason in odd.items())
        remarks.append(f"Taken for annotation, not samples: {listed}. `sample_columns` overrides this.")
    if id_column is None:
        remarks.append("No column holds identifiers, so the rows are numbered; `id_column` names one.")
    data = _with_sample_rows(cells.expression(id_column, samples), above, samples)
    data = replace(data, notes=tuple(remarks))
    if not (stated or choices.sample_columns):
        _refuse_long_form(data, grid.name)
    return data if stated or square else without_totals(data)


def _refuse_long_form(data: Expression, name: str) -> None:
    """Merging its repeated identifiers would average all samples."""
    if len(data.samples) == 1 and 2 * data.genes.nunique() <= len(data.genes):
        for heading, cells in data.gene_info.items():
            if 2 * cells.nunique() <= len(cells) and len(set(zip(data.genes, cells, strict=True))) == len(
                cells
            ):
                raise GeneweftError(
                    f"{name} has a row for each value, by gene and {heading}. Pivot it, so that each "
                    "sample has a column (pivot_wider in R, pivot in pandas)."
                )


def without_totals(data: Expression) -> Expression:
    reasons = not_genes(data.genes.tolist(), data.values)
    mask = np.zeros(len(data.genes), dtype=bool)
    mask[list(reasons)] = True
    if mask.all():
        raise GeneweftError(
            "No row is a gene: each is a total or has no identifier. Choose them with `id_column`."
        )
    return data.drop(mask, np.array([reasons[row] for row in sorted(reasons)], dtype=object))


def _is_square(names: list[str], cells: Cells, choices: Choices) -> bool:
    """Whether the rows are named as the columns are, as in a matrix of distances."""
    chosen = choices.id_column or choices.sample_columns or choices.annotation_columns
    return not chosen and len(names) - 1 == len(cells.body) and set(names[1:]) == set(cells.column(0))


def _sort_columns(cells: Cells, choices: Choices) -> tuple[int | None, list[int], dict[int, str]]:
    """The column of identifiers, the samples, and why any columns of numbers are not among those."""
    names, values = cells.names, cells.values
    upper = [name.upper() for name in names]
    worded = np.flatnonzero((values == TEXT).any(axis=0)).tolist()
    cells.fetch([at for at in worded if 2 * np.isfinite(values[:, at]).sum() < len(values)])
    texts = {
        at: cells.column(at) for at in worded if cells.has(at) and holds_text(values[:, at], cells.column(at))
    }
    # TreeView's rule, where samples follow GWEIGHT.
    border = upper.index("GWEIGHT") if "GWEIGHT" in upper else -1
    if all(at in texts or upper[at] == "GORDER" for at in range(border + 1, len(names))):
        border = -1
    stated = names[0].endswith(ID_MARK) or border > 0

    if choices.id_column is not None:
        id_column: int | None = cells.chosen_id(choices, 0)
    elif upper[0] == "GID" and len(names) > 2 and (border > 1 or cells.column(0)[0].startswith("GENE")):
        id_column = 1
    else:
        id_column = 0 if stated else find_id_column(names, values, texts)
    allowed = cells.chosen_samples(choices, [at for at in range(len(names)) if at != id_column])
    if choices.sample_columns:
        return id_column, allowed, {}

    never = {*range(border + 1), *_sparing_samples(texts, values)}
    samples = [
        at
        for at in allowed
        if at not in never
        and not names[at].endswith(ANNOTATION_MARK)
        and upper[at] not in ("GWEIGHT", "GORDER")
        if names[at] or not np.isnan(values[:, at]).all()
    ]
    if id_column and 0 in samples and (not names[0] or counts_rows(values[:, 0])):
        samples.remove(0)  # the row numbers that R and pandas write
    odd: dict[int, str] = {}
    if not stated:
        named = _named_otherwise(names, samples, choices.transposed)
        odd = {at: "by name" for at in samples if named[at] and np.isfinite(values[:, at]).any()}
        samples = [at for at in samples if not named[at]]
        if units := mixed_units([names[at] for at in samples]):
            raise GeneweftError(
                f"{cells.body.name} has columns of {some_of(units)}, which cannot be compared. "
                f"Choose one kind, as with `sample_columns`='*{units[0]}*'."
            )
        if not choices.transposed:  # genes may differ from each other in any way
            odd |= unlike_samples(names, values, samples, last_text=max(texts, default=-1))
        samples = [at for at in samples if at not in odd]
    if not any(np.isfinite(values[:, at]).any() or at in worded for at in samples):
        raise GeneweftError(_no_samples(cells, odd))
    return id_column, samples, odd


def _named_otherwise(names: list[str], samples: list[int], transposed: bool) -> np.ndarray:
    """A mask of the columns that their names rule out."""
    named = named_as_annotation(names)
    if transposed:
        # Among genes, such names as sd and stat are genes too.
        named |= np.array(list(map(describes_samples, names)))
        named[next((at for at in samples if not named[at]), len(names)) :] = False
    else:
        left = [at for at in samples if not named[at]]
        named[left] = named_as_derived([names[at] for at in left])
    return named


def _sparing_samples(texts: dict[int, list[str]], values: np.ndarray) -> list[int]:
    """The columns of text, but for any between samples that has just one word: that sample has failed."""
    numeric = set(range(1, values.shape[1])) - texts.keys()

    def has_failed(at: int) -> bool:
        amid = {at - 1, at + 1} <= numeric and np.isfinite(values[:, [at - 1, at + 1]]).any(axis=0).all()
        return bool(amid and np.count_nonzero(values[:, at] == TEXT) == 1 < len(values))

    return [at for at in texts if not has_failed(at)]


def _no_samples(cells: Cells, odd: dict[int, str]) -> str:
    if odd:
        return (
            f"{cells.body.name} has no samples: its columns of numbers "
            f"({some_of(cells.names[at] for at in odd)}) look like annotation or statistics. If they are "
            f"samples, name them with `sample_columns`."
        )
    start = some_of([cell[:30] for cell in cells.body.cells(0)], 4)
    return (
        f"{cells.body.name} has no column of numbers (line {cells.body.line_numbers[0]} reads: {start}). "
        "Give a table with a gene in each row and a sample in each column."
    )


def _with_sample_rows(data: Expression, above: Cells, samples: list[int]) -> Expression:
    if not len(above.body):
        return data
    labels = above.column(0)
    weights = next((row for row, label in enumerate(labels) if label.upper() == "EWEIGHT"), None)
    rows = [row for row, label in enumerate(labels) if label and row != weights]
    rows = [row for row in rows if not set(above.body.cells(row)) <= ORANGE_TYPES]
    info = sample_annotation(above.take(rows).rows_about(samples), above.notation)
    given = None if weights is None else above.take([weights]).weights(samples)[0]
    return replace(data, sample_info=info, sample_weights=given)
