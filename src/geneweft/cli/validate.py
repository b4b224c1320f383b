"""`geneweft validate`: judge one clustering."""

import math
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from ..clustering.methods import OPTION_SOURCES, MethodName
from ..discovery.evaluation import assessment
from ..discovery.evaluation.recipes import Recipe
from ..distance.usable import set_aside_unusable
from ..io.formats.clusters import read_clusters
from ..io.reading import read
from ..io.tables.sheets import write_table
from ..model.expression import Axis, Expression
from ..model.partition import Partition
from ..model.section import with_ids
from ..pipeline.folder import RECORD, Draft, output_folder, read_record
from ..runtime.errors import GeneweftError, some_of
from ..runtime.files import file_hash
from .judged_inputs import read_classes, read_matrix
from .known_classes import Classes
from .options import OptionalFolder, Options, with_options

_FILES = ("validated_clusters.tsv", "cluster_validation.tsv", "silhouettes.png", "not_validated.tsv")


@with_options(judging=assessment.validate, method_options=OPTION_SOURCES, reading=read)
def validate(
    data: Path,
    clusters: Path | None = None,
    *,
    output: OptionalFolder = None,
    axis: Axis | None = None,
    column: str | None = None,
    classes: Classes = None,
    method: MethodName | Literal["gene_modules", "subtypes"] | None = None,
    judging: Options,
    method_options: Options,
    reading: Options,
) -> None:
    """Judge one clustering: its shape, its stability, and how it meets known classes.

    A row for each cluster is printed. With -o, the folder also gets each item's silhouette and confidence,
    and figures.

        geneweft validate results

        geneweft validate ratios.tsv --clusters labels.csv -o judged --checks gap consensus

    Parameters
    ----------
    data
        The expression matrix, on the scale that was clustered; or a result folder.
    clusters
        Any tool's table of identifiers and labels, or a result folder.
    axis
        Whether the clusters are of genes or of samples. By default the identifiers, or the folder, decide.
    column
        The column of labels, where the table has several.
    method
        The method that made the clusters. By default the one on a result folder's record, or a stand-in.
    """
    if clusters is None and not data.is_dir():
        raise GeneweftError(
            f"{data} is no result folder, so name the clusters to judge with --clusters FILE."
        )
    clusters = clusters or data
    with output_folder(output, "validate.json", _FILES) if output else nullcontext() as out:
        table = read_matrix(data, reading)
        record = _record_of(clusters) if column is None else {}
        partition = read_clusters(clusters, axis=axis or _recorded_axis(record), column=column)
        axis = axis or _axis_of(partition, table)
        items = table if axis == "genes" else table.T
        known = read_classes(table, classes, axis)
        recipe = _recipe(method, record.get(axis, {}).get("clusters", {}), method_options)
        metric = judging.pop("metric", recipe.method(partition.n_clusters or 1)[1] if recipe else None)
        items = set_aside_unusable(items, metric or "euclidean")
        result = assessment.validate(items, partition, recipe, classes=known, metric=metric, **judging)
        # Quoting keeps the user's labels from steering the terminal.
        text = result.table.to_string(index=False, float_format="{:.3f}".format, formatters={"name": repr})
        sys.stdout.write(text + "\n")
        if out is None:
            return
        for name, rows in _tables(result):
            write_table(rows, out / f"{name}.tsv")
        if len(items.dropped):
            write_table(items.dropped, out / "not_validated.tsv")
        _draw(result, out)
        used = {"method": recipe.name, **recipe.options} if recipe else {}
        out.record.update(options={"axis": axis, "metric": metric, **used, **judging}, summary=result.summary)
        out.record["figures"] = _figures(result)
        out.record_inputs([*table.sources, clusters, classes])


def _record_of(clusters: Path) -> dict[str, Any]:
    """The record of a result folder, given the folder or its table of clusters; empty for anything else."""
    if clusters.is_dir():
        return read_record(clusters / RECORD) or {}
    record = read_record(clusters.parent / RECORD) or {}
    is_own = clusters.name in ("gene_clusters.tsv", "sample_clusters.tsv")
    return record if is_own and record.get("files", {}).get(clusters.name) == file_hash(clusters) else {}


def _recorded_axis(record: dict[str, Any]) -> Axis:
    return "samples" if record.get("options", {}).get("axis") == "samples" else "genes"


def _axis_of(partition: Partition, table: Expression) -> Axis:
    ids, *axes = (names.astype(str).str.lower() for names in (partition.ids, table.genes, table.samples))
    in_genes, in_samples = (ids.isin(names).sum() for names in axes)
    fits_samples = in_samples > in_genes or (
        in_samples == in_genes and len(ids) == len(table.samples) != len(table.genes)
    )
    return "samples" if fits_samples else "genes"


def _recipe(method: str | None, made: dict[str, Any], options: Options) -> Recipe | None:
    """Flags override the record."""
    options = {name: value for name, value in options.items() if name not in ("seed", "max_clusters")}
    if made.get("parameters", {}).get("metric") == "given":
        raise GeneweftError("These clusters were made from distances, and validation needs the values.")
    recorded = Recipe.recorded(made.get("method", ""), made.get("parameters", {}))
    if recorded and method in (None, recorded.name):
        return recorded.changed(options)
    if method is None and (own := options.keys() - {"metric"}):
        raise GeneweftError(f"Name the --method that {some_of(sorted(own))} is meant for.")
    return Recipe(method, options) if method else None


def _tables(result: assessment.Assessment) -> Iterator[tuple[str, pd.DataFrame]]:
    yield "cluster_validation", result.table
    yield "validated_clusters", result.partition.to_frame()
    if result.contingency is not None:
        yield "contingency", with_ids(result.contingency, "cluster")
    for name in ("merit", "gap", "consensus"):
        if check := getattr(result, name):
            yield name, check.table
    if result.consensus:
        yield "consensus_clusters", result.consensus.partition().to_frame()
    if support := result.support:
        # The first and the last leaf name a branch; listing all would take the square of the leaves.
        ends = [support.members(node)[[0, -1]] for node in support.table["node"]]
        yield "support", pd.concat([support.table, pd.DataFrame(ends, columns=["first", "last"])], axis=1)


def _figures(result: assessment.Assessment) -> dict[str, float | None]:
    figures = {"adjusted_rand": result.adjusted_rand}
    if shape := result.shape:
        figures |= {"silhouette": shape.silhouettes.mean, "tightness": shape.tightness}
        figures |= {"separation": shape.separation, "davies_bouldin": shape.davies_bouldin}
    figures["stability"] = result.stability.mean if result.stability else None
    return {name: value for name, value in figures.items() if value is not None and math.isfinite(value)}


def _draw(result: assessment.Assessment, out: Draft) -> None:
    from ..plot import stability_plots

    if result.shape:
        stability_plots.silhouettes(result.shape.silhouettes, result.stability).savefig(
            out / "silhouettes.png"
        )
    if result.consensus:
        stability_plots.consensus_matrix(result.consensus).savefig(out / "consensus.png")
    if result.support:
        stability_plots.supported_tree(result.support).savefig(out / "support.png")
