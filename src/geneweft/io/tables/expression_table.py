"""Find the expression matrix in a table of any make: plain, PCL, CDT or featureCounts."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...model.expression import Expression
from ...runtime.errors import GeneweftError, counted, some_of, warn
from .column_names import names_genes, names_places, units_of
from .column_roles import ColumnRoles, sort_columns
from .grid import Grid
from .headers import ID_MARK, ORANGE_TYPES, names_ids, plain_name, split_matrix
from .matrix import Cells, Choices, parse_cells, sample_annotation
from .numbers import is_missing
from .orientation import has_samples_in_rows, may_have_samples_in_rows
from .row_roles import not_genes, sort_rows


def read_table(grid: Grid, choices: Choices) -> Expression:
    names, body = split_matrix(grid)
    remarks = []
    if names is None:
        names = [f"column {at + 1}" for at in range(max(len(body.cells(row)) for row in body.spread(50)))]
        remarks.append("The first line holds values, not names, so the samples are numbered.")
        warn(f"{grid.name} has no header line. If its first line does name the samples, begin it with 'id'.")
    # In a CDT, or under geneweft's own mark, every row is a gene.
    stated = names[0].endswith(ID_MARK) or names[0].upper() == "GID"
    cells = parse_cells(names, body, choices)
    labels = cells.column(0)
    is_free = choices.transposed is None and not (
        stated or choices.is_own or choices.id_column or choices.sample_columns
    )
    if turned := is_free and has_samples_in_rows(names[0], names[1:], labels, cells.values[:, 1:]):
        choices = replace(choices, transposed=True)
        remarks.append("The columns are genes, so the table was turned; `no_transpose` keeps it as it is.")
    elif is_free and may_have_samples_in_rows(names[0], names[1:], labels, cells.values[:, 1:]):
        remarks.append(
            f"{grid.name} has {len(names) - 1:,} columns but only {counted(len(labels), 'row')}. The rows "
            "are taken for genes; if they are samples, give `transpose`, and else `no_transpose`."
        )
        warn(remarks[-1])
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
    roles = ColumnRoles(0, list(range(1, len(names)))) if square else sort_columns(cells, choices)
    id_column, samples, odd, repeats = roles
    if id_column and not stated and "EWEIGHT" in cells.column(id_column):
        raise GeneweftError(f"{grid.name} has a row EWEIGHT, so its identifiers must be in the first column.")
    if odd:
        listed = some_of(f"{names[column]} ({reason})" for column, reason in odd.items())
        noun = "genes" if choices.transposed else "samples"
        remarks.append(f"Taken for annotation, not {noun}: {listed}. `sample_columns` overrides this.")
    if repeats:
        listed = some_of((names[column] for column in repeats), 3)
        remarks.append(f"Took the counts, and left out the same samples in other units: {listed}.")
        cells = replace(cells, names=["" if at in repeats else name for at, name in enumerate(names)])
    if id_column is None:
        remarks.append("No column holds identifiers, so the rows are numbered; `id_column` names one.")
    data = _with_sample_rows(cells.expression(id_column, samples), above, samples)
    data = replace(data, notes=tuple(remarks))
    if not (stated or choices.sample_columns):
        _refuse_long_form(data, grid.name)
    data = data if stated or square else without_totals(data if choices.is_own else _with_full_ids(data))
    return data.T if turned else data


def _refuse_long_form(data: Expression, name: str) -> None:
    """Merging its repeated identifiers would average all samples."""
    has_values = len(data.samples) < 9 and any(
        name.lower() in ("value", "expression", units_of(name).lower()) for name in data.samples
    )
    if (len(data.samples) == 1 or has_values) and 2 * data.genes.nunique() <= len(data.genes):
        for heading, cells in data.gene_info.items():
            if 2 * cells.nunique() <= len(cells) and len(set(zip(data.genes, cells, strict=True))) == len(
                cells
            ):
                raise GeneweftError(
                    f"{name} has a row for each value, by {data.genes.name or 'gene'} and {heading}. "
                    "Pivot it, so that each sample has a column (pivot_wider in R, pivot in pandas)."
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


def _with_full_ids(data: Expression) -> Expression:
    """Name a place by its coordinates, and a row without a symbol by its other identifier."""
    info, heading = data.gene_info, str(data.genes.name)
    places = names_places([heading, *info.columns])
    if places[0] and places[1:].any() and not data.genes.is_unique:
        spans = map("-".join, zip(*(info[name] for name in info.columns[places[1:]]), strict=True))
        ids = [f"{chromosome}:{span}" for chromosome, span in zip(data.genes, spans, strict=True)]
        return replace(
            data, genes=pd.Index(ids, name="place", dtype=object), gene_info=info.reset_index(drop=True)
        )
    # Elsewhere NA may be a gene, but it is no HUGO symbol.
    blank = data.genes.isin(["", "NA"] if plain_name(heading) == "hugosymbol" else [""])
    others = [name for name in info.columns if names_genes(name) and names_ids(name)]
    if not blank.any() or not others:
        return data
    spare = info[others[0]].to_numpy()
    blank &= ~np.array(list(map(is_missing, spare)))
    if not blank.any():
        return data
    return replace(
        data,
        genes=pd.Index(np.where(blank, spare, data.genes), name=data.genes.name, dtype=object),
        gene_info=info.reset_index(drop=True),
        notes=(*data.notes, f"{others[0]} names the {counted(int(blank.sum()), 'row')} without a {heading}."),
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


def without_leaf_names(data: Expression) -> Expression:
    """A CDT's GID and AID only tie its rows and columns to the files of their trees."""
    genes, samples = data.gene_info, data.sample_info
    genes, samples = genes.drop(columns="GID", errors="ignore"), samples.drop(columns="AID", errors="ignore")
    return replace(data, gene_info=genes, sample_info=samples)
