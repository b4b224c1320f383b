"""The files of a result folder."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from ..io.formats.treeview import write_cdt
from ..io.tables.sheets import write_table
from ..io.writing import write
from ..model.expression import Expression
from ..model.partition import Partition
from ..model.section import Section
from ..model.tree import Tree
from ..runtime.errors import check_choice
from ..runtime.files import PathLike
from ..view.colours import Palette
from ..view.shading import Show
from .folder import Draft, output_folder

if TYPE_CHECKING:
    from .analysis import Analysis

FigureFormat = Literal["png", "pdf", "svg"]

RECORD = "run.json"
# The fields of an Analysis that are stored as they are, each as <field>.tsv.
TABLES = ("cluster_summary", "enrichment", "motifs", "markers", "associations")
_USUAL_FILES = (
    "report.html",
    "expression.tsv",
    "dropped.tsv",
    "samples.tsv",
    "gene_clusters.tsv",
    "sample_clusters.tsv",
    "clustered.cdt",
    "clustered.gtr",
    "clustered.atr",
)
_MOST_NAME_COLUMNS = 3


def result_folder(folder: PathLike, figures: Sequence[str]) -> AbstractContextManager[Draft]:
    for suffix in figures:
        check_choice("figures", suffix, FigureFormat)
    return output_folder(folder, RECORD, [*_USUAL_FILES, *(f"heatmap.{suffix}" for suffix in figures)])


def save_section(section: Section, folder: PathLike, figures: Sequence[FigureFormat] = ("png",)) -> Path:
    with output_folder(folder, f"{section.kind}.json") as draft:
        for name, table in section.tables().items():
            write_table(table, draft / f"{name}.tsv")
        for name, figure in section.figures().items():
            for suffix in figures:
                figure.savefig(draft / f"{name}.{suffix}")
    return Path(folder)


def write_result(
    analysis: "Analysis",
    draft: Draft,
    figures: Sequence[FigureFormat] = ("png",),
    palette: Palette = "blue_red",
    show: Show = "auto",
) -> None:
    from ..report.page import render
    from .figures import draw_figures

    data, tables = analysis.data, dict(_tables(analysis))
    draw_figures(analysis, draft, figures, palette, show)
    write(data, draft / "expression.tsv")
    write_cdt(
        data,
        draft / "clustered.cdt",
        gene_tree=analysis.gene_tree,
        sample_tree=analysis.sample_tree,
        gene_order=_grouped(analysis.gene_clusters),
        sample_order=_grouped(analysis.sample_clusters),
        decimals=6,
    )
    for name, table in tables.items():
        write_table(table, draft / f"{name}.tsv")
    if analysis.found_motifs:
        from ..io.formats.motif_files import write_meme

        write_meme(analysis.found_motifs, draft / "motifs.meme")
    (draft / "report.html").write_text(render(analysis, palette=palette, show=show), encoding="utf-8")
    draft.record.update(_record(analysis))
    draft.record["column_kinds"] = {
        name: {str(column): dtype.kind for column, dtype in table.dtypes.items() if dtype.kind in "biuf"}
        for name, table in tables.items()
    }
    draft.record_inputs(analysis.sources)


def _grouped(clusters: Partition | None) -> Any:
    return None if clusters is None else clusters.labels.replace(0, 2**62).to_numpy().argsort(kind="stable")


def _tables(analysis: "Analysis") -> Iterator[tuple[str, pd.DataFrame]]:
    data = analysis.data
    yield "dropped", data.dropped
    if len(data.dropped_samples):
        yield "dropped_samples", data.dropped_samples
    if data.sample_info.shape[1]:
        yield "samples", with_ids(data.sample_info, "sample")
    for axis, items, tree, clusters in (
        ("gene", data, analysis.gene_tree, analysis.gene_clusters),
        ("sample", data.T, analysis.sample_tree, analysis.sample_clusters),
    ):
        if tree is not None:
            columns = {"left": tree.children[:, 0], "right": tree.children[:, 1], "height": tree.heights}
            yield f"{axis}_tree", pd.DataFrame(columns).assign(size=tree.sizes[len(tree.ids) :])
        if clusters is not None:
            yield f"{axis}_clusters", _with_names(clusters.to_frame(), items)
    if analysis.sample_pca is not None:
        yield "sample_pca", with_ids(analysis.sample_pca)
    yield from ((name, table) for name in TABLES if (table := getattr(analysis, name)) is not None)
    yield from analysis.further_tables.items()
    for section in filter(None, (analysis.gene_clusters, analysis.sample_clusters, *analysis.sections)):
        yield from section.tables().items()


def with_ids(table: pd.DataFrame, heading: str = "id") -> pd.DataFrame:
    """The table with its index as a first column."""
    while heading in table:
        heading += "_id"
    return table.rename_axis(heading).reset_index()


def _with_names(table: pd.DataFrame, items: Expression) -> pd.DataFrame:
    """The first columns of annotation follow, as symbols and descriptions make the table readable."""
    further = [name for name in items.gene_info if name not in table][:_MOST_NAME_COLUMNS]
    return pd.concat([table, items.gene_info[further].reset_index(drop=True)], axis=1)


def _record(analysis: "Analysis") -> dict[str, Any]:
    return {
        "title": analysis.title,
        "options": dict(analysis.options),
        "seed": analysis.options.get("seed"),
        "decisions": analysis.data.notes,
        "summary": analysis.summary,
        "methods": analysis.methods,
        "scale": analysis.data.scale,
        "pca_variance": analysis.pca_variance,
        "genes": _axis_record(analysis.gene_tree, analysis.gene_clusters),
        "samples": _axis_record(analysis.sample_tree, analysis.sample_clusters),
    }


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
