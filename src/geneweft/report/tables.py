"""The folder's tables, as columns for the page."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..model.design import Design
from ..model.partition import Partition
from ..model.section import Section
from .packing import Texts

# Tables of genes or samples keep more rows, as the view of one gene is drawn from them.
_MOST_ROWS, _MOST_ROWS_WITH_IDS, _MOST_COLUMNS = 20_000, 200_000, 200
_TITLES = {
    "gene_clusters": "Genes",
    "cluster_summary": "Clusters",
    "sample_clusters": "Sample groups",
    "samples": "Sample sheet",
    "sample_pca": "Principal components",
    "enrichment": "Enriched terms",
    "differential": "Tests of each gene",
    "qc": "Sample checks",
    "differential_summary": "Genes called in each test",
    "associations": "Sample groups and traits",
    "unmatched": "Genes without annotation",
    "dropped": "Genes set aside",
    "dropped_samples": "Samples set aside",
}
# Columns whose names are geneweft's own shorthand: what the page calls them, and what they mean.
_COLUMN_WORDS = {
    "fdr": ("FDR", "The false discovery rate: the share of false findings among those at least this strong"),
    "telling": ("best of its kind", "Significant, and not just a repeat of a better term"),
    "p_tango": ("corrected p", "The chance that random genes give any term this strong"),
    "membership": ("membership", "The correlation with its cluster's profile"),
    "nearest": ("nearest cluster", "The cluster that it is most like, whether or not it belongs to one"),
    "confidence": ("confidence", "How often it stays with its cluster when the data are resampled"),
    "stability": ("stability", "How well it comes back when the data are resampled, from 0 to 1"),
}


def tables_of(
    tables: Mapping[str, pd.DataFrame],
    results: Sequence[Section],
    ids: Mapping[str, Sequence[str]],
    design: Design | None = None,
) -> list[dict[str, Any]]:
    """Each table that has rows and is not a matrix. `ids` are those of the "genes" and the "samples"."""
    sources = {name: result for result in results for name in result.tables()}
    known = {axis: set(names) for axis, names in ids.items()}
    described = []
    for name, table in tables.items():
        if not len(table) or not 0 < table.shape[1] <= _MOST_COLUMNS:
            continue
        source = sources.get(name)
        id_name = table.columns[0] if name == "samples" else "id"
        axis = source.axis if source else "samples" if "samples" in name else "genes"
        id_axis = _axis_of(table[id_name], known, axis) if list(table).count(id_name) == 1 else None
        kept = _best_rows(table, max(_MOST_ROWS_WITH_IDS, len(known["genes"])) if id_axis else _MOST_ROWS)
        file = name if "." in name else f"{name}.tsv"
        about_clusters = source is not None and (source.describes or isinstance(source, Partition))
        ranks = _ranks(design, kept[id_name]) if id_axis == "samples" else {}
        described.append(
            {
                "name": name,
                "file": file,
                "title": _TITLES.get(
                    name, name.replace("_", " ").capitalize().replace("Gsea", "GSEA").replace("gsea", "GSEA")
                ),
                "rowCount": len(kept),
                "remark": f"These are the best of the {len(table):,} rows of {file}."
                * (len(kept) < len(table)),
                "idName": id_name,
                "idAxis": id_axis,
                "clusterAxis": axis if about_clusters and "cluster" in table else None,
                "columns": [
                    _column(str(heading), cells, heading == id_name, name == "samples")
                    | {"ranks": ranks.get(heading)}
                    for heading, cells in kept.items()
                ],
            }
        )
    return described


def packed_cells(cells: pd.Series) -> np.ndarray | Texts:
    """Numbers with all their digits, and anything else as the text that the folder has."""
    if cells.dtype.kind == "f" or (cells.dtype.kind in "iu" and cells.abs().max() < 2**53):
        if isinstance(cells.dtype, np.dtype) and cells.dtype.kind != "f" and cells.abs().max() < 2**31:
            return cells.to_numpy()
        return cells.to_numpy(np.float32 if cells.dtype == np.float32 else np.float64, na_value=np.nan)
    is_text = cells.dtype != object or pd.api.types.infer_dtype(cells) == "string"
    return Texts(cells if is_text else cells.map(str, na_action="ignore"))


def _column(name: str, cells: pd.Series, is_id: bool, is_users: bool) -> dict[str, Any]:
    label, meaning = (name, None) if is_users else _COLUMN_WORDS.get(name, (name.replace("_", " "), None))
    return {
        "name": name,
        "label": label,
        "help": meaning,
        "cells": Texts(cells) if is_id else packed_cells(cells),
    }


def _axis_of(ids: pd.Series, known: Mapping[str, set[str]], usual: str) -> str:
    """The markers of groups of samples are genes: the ids themselves tell."""
    first = ids.head(20).astype(str).tolist()
    return max(known, key=lambda axis: (sum(name in known[axis] for name in first), axis == usual))


def _best_rows(table: pd.DataFrame, most: int) -> pd.DataFrame:
    """In the table's order: those with the smallest p, the same number for each test; or else the first."""
    if len(table) <= most or "p" not in table:
        return table.head(most)
    p = table["p"].fillna(1)
    ranks = p.groupby(table["test"].to_numpy()).rank(method="first") if "test" in table else p
    return table.iloc[np.sort(np.argsort(ranks.to_numpy(), kind="stable")[:most])]


def _ranks(design: Design | None, ids: pd.Series) -> dict[str, np.ndarray]:
    """What to sort by in the sheet's columns of dates and times, whose text would mislead."""
    if design is None or not design.samples.is_unique:
        return {}
    places = design.samples.astype(str).get_indexer(ids.astype(str))
    columns = (column for column in design.columns if column.type in ("date", "time"))
    return {column.name: np.append(column.values, np.nan)[places] for column in columns}
