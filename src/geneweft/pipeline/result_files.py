"""The files of an analysis."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from functools import partial
from typing import Any

import pandas as pd

from ..io.formats.stored_matrix import MATRIX, write_stored_matrix
from ..io.formats.treeview import write_cdt
from ..io.stored import store
from ..io.writing import write
from ..model.expression import Expression
from ..model.partition import Partition
from ..model.section import Section
from ..model.tree import Tree
from ..runtime.forking import delegated
from ..view.colours import Palette
from ..view.findings import Findings
from ..view.scene import Scene, scene_of
from ..view.shading import Show
from .folder import RECORD, Draft
from .records import storable, store_name, write_extras, write_figures, write_tables

REPORT = "report.html"
CORE_FILES = (
    "expression.tsv",
    MATRIX,
    "dropped.tsv",
    "samples.tsv",
    "gene_clusters.tsv",
    "sample_clusters.tsv",
    "clustered.cdt",
    "clustered.gtr",
    "clustered.atr",
    store_name(RECORD),
)
# What the values are, which the matrix's file cannot say.
MEANINGS = tuple(field.name for field in fields(Expression) if isinstance(field.default, str))
MOST_CELLS_AS_TEXT = 20_000_000
_MOST_CELLS_TO_SEND = 5_000_000  # in less time than it takes to import Matplotlib
_STORED_AS_THEY_ARE = ("design", "axis", "nouns", "account", "steps", "cited", "told", "command")


def _write_data(findings: Findings, draft: Draft, is_derived: bool) -> None:
    data = findings.data
    if data.values.size > MOST_CELLS_AS_TEXT:
        write_stored_matrix(data, draft / MATRIX, is_derived=is_derived)
        return
    write(data, draft / "expression.tsv")
    write_cdt(
        data,
        draft / "clustered.cdt",
        gene_tree=findings.gene_tree,
        sample_tree=findings.sample_tree,
        gene_order=_grouped(findings.gene_clusters),
        sample_order=_grouped(findings.sample_clusters),
        decimals=6,
    )


def _write_results(findings: Findings, draft: Draft) -> None:
    """The tables for people, and the store and the record from which `load` rebuilds the results."""
    data, tables = findings.data, findings.tables() | dict(_tree_tables(findings))
    write_tables(tables, draft)
    partitions = {name: getattr(findings, name) for name in ("gene_clusters", "sample_clusters")}
    content = {name: getattr(findings, name) for name in _STORED_AS_THEY_ARE} | partitions
    sections = tuple(storable(own) for own in findings.sections if own not in partitions.values())
    store(content | {"sections": sections}, draft / store_name(RECORD))
    draft.record.update(
        title=findings.title,
        command=findings.command,
        decisions=data.notes,
        summary=findings.summary,
        methods=findings.methods,
        references=findings.references,
        **{name: getattr(data, name) for name in MEANINGS},
        genes=_axis_record(findings.gene_tree, findings.gene_clusters),
        samples=_axis_record(findings.sample_tree, findings.sample_clusters),
        column_kinds={
            name: {str(column): dtype.kind for column, dtype in table.dtypes.items() if dtype.kind in "biuf"}
            for name, table in tables.items()
            if name in ("samples", "gene_clusters", "sample_clusters")
        },
    )


def write_analysis(
    findings: Findings,
    shown: Findings,
    draft: Draft,
    *,
    formats: Sequence[str],
    palette: Palette,
    show: Show,
    is_derived: bool,
) -> None:
    """Every file. `shown` also has the results that the folder holds already, for the report."""
    from ..report.page import render

    scene = scene_of(shown, show)
    draw = partial(_draw, scene, findings.results, draft, formats, palette)
    with delegated(draw, is_small=findings.data.values.size <= _MOST_CELLS_TO_SEND) as finish_drawing:
        _write_results(findings, draft)
        (draft / REPORT).write_text(render(scene, palette=palette), encoding="utf-8")
        _write_data(findings, draft, is_derived)
        finish_drawing()


def _draw(
    scene: Scene, results: Iterable[Section], draft: Draft, formats: Sequence[str], palette: Palette
) -> None:
    for name, figure in _figures(scene, palette) if formats else ():
        write_figures({name: figure}, draft, formats)
    for result in results:
        write_extras(result, draft, formats)


def _figures(scene: Scene, palette: Palette) -> Iterator[tuple[str, Any]]:
    from .. import plot

    yield "heatmap", plot.heatmap(scene, palette=palette)
    findings, genes = scene.findings, scene.findings.gene_clusters
    if findings.design is None and (findings.axis == "samples" or genes is None or not genes.n_clusters):
        return
    if findings.design is not None or genes is None or genes.patterns is not None:
        yield "overview", plot.overview(scene, palette=palette)
    elif hasattr(genes, "grid"):
        yield "profiles", plot.som_grid(findings.data, genes)
    elif genes.method != "adaptive" or not genes.count_reason:
        # The default cut's hundred or so clusters are better read from the report's cards.
        yield "profiles", plot.profiles(scene)


def _grouped(clusters: Partition | None) -> Any:
    return None if clusters is None else clusters.labels.replace(0, 2**62).to_numpy().argsort(kind="stable")


def _tree_tables(findings: Findings) -> Iterator[tuple[str, pd.DataFrame]]:
    for stem, tree in (("gene_tree", findings.gene_tree), ("sample_tree", findings.sample_tree)):
        if tree is not None:
            columns = {"left": tree.children[:, 0], "right": tree.children[:, 1], "height": tree.heights}
            yield stem, pd.DataFrame(columns).assign(size=tree.sizes[len(tree.ids) :])


def _axis_record(tree: Tree | None, clusters: Partition | None) -> dict[str, Any]:
    record: dict[str, Any] = {}
    if tree is not None:
        record["tree"] = {"metric": tree.metric, "linkage": tree.method}
    if clusters is not None:
        record["clusters"] = {
            "method": clusters.method,
            "parameters": dict(clusters.parameters),
            "details": list(clusters.details.columns),
        }
    return record
