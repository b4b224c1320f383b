"""`geneweft validate`: judge one clustering."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from ..clustering.methods import OPTION_SOURCES, MethodName
from ..discovery.evaluation import assessment
from ..discovery.evaluation.recipes import Recipe
from ..io.formats.clusters import read_clusters
from ..io.reading import read
from ..model.expression import Axis
from ..model.partition import axis_named_by
from ..pipeline.folder import RECORD, read_record
from ..pipeline.loading import load_analysis
from ..runtime.errors import GeneweftError
from ..runtime.files import file_hash
from .judged_inputs import read_classes, read_matrix
from .known_classes import Classes
from .options import OptionalFolder, Options, with_options
from .results import saving_result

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
    with saving_result(output, _FILES) as save:
        table = read_matrix(data, reading)
        record = _record_of(clusters) if column is None else {}
        side = axis or record.get("options", {}).get("axis", "genes")
        partition = read_clusters(clusters, axis=side, column=column)
        axis = axis or (
            side if clusters.is_dir() else axis_named_by(partition.ids, table.genes, table.samples)
        )
        made = record.get(axis, {}).get("clusters", {"method": "given", "parameters": {}})
        partition = replace(partition, method=made["method"], parameters=made["parameters"], noun=axis[:-1])
        if made["method"] == "response_patterns":  # their stability is in the store
            partition = (
                load_analysis(clusters if clusters.is_dir() else clusters.parent).gene_clusters or partition
            )
        own = {name: value for name, value in method_options.items() if name not in ("seed", "max_clusters")}
        result = assessment.validate(
            table if axis == "genes" else table.T,
            partition,
            Recipe.chosen(method, partition, own),
            classes=read_classes(table, classes, axis),
            **judging,
        )
        # Quoting keeps the user's labels from steering the terminal.
        text = result.table.to_string(index=False, float_format="{:.3f}".format, formatters={"name": repr})
        sys.stdout.write(text + "\n")
        save(result)


def _record_of(clusters: Path) -> dict[str, Any]:
    """The record of a result folder, given the folder or its table of clusters; empty for anything else."""
    if clusters.is_dir():
        return read_record(clusters / RECORD) or {}
    record = read_record(clusters.parent / RECORD) or {}
    is_own = clusters.name in ("gene_clusters.tsv", "sample_clusters.tsv")
    return record if is_own and record.get("files", {}).get(clusters.name) == file_hash(clusters) else {}
