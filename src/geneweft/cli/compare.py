"""`geneweft compare`: rank several methods and numbers of clusters."""

import sys
from contextlib import nullcontext
from pathlib import Path

import pandas as pd

from ..discovery.evaluation import comparison
from ..distance.usable import set_aside_unusable
from ..io.annotation.sources import read_annotation
from ..io.reading import read
from ..io.tables.sheets import write_table
from ..pipeline.folder import output_folder
from ..runtime.messages import note
from .judged_inputs import read_classes, read_matrix
from .known_classes import Classes
from .options import Axis, OptionalFolder, Options, with_options

_FILES = ("comparison.tsv", "comparison.png", "agreement.tsv", "compared_clusters.tsv", "not_compared.tsv")


@with_options(comparing=comparison.compare, annotation=read_annotation, reading=read)
def compare(
    data: Path,
    *,
    output: OptionalFolder = None,
    axis: Axis = "genes",
    classes: Classes = None,
    comparing: Options,
    annotation: Options,
    reading: Options,
) -> None:
    """Rank several methods and numbers of clusters, beside random clusters.

    The ranking is printed. With -o, the folder also gets a figure and every clustering: the best in the
    column `cluster` of compared_clusters.tsv, ready for `validate` and `enrich`.

        geneweft compare ratios.tsv -o ranking --methods kmeans ward som -k 5 10 20

    Parameters
    ----------
    data
        The expression matrix, on the scale to be clustered; or a result folder.
    """
    with output_folder(output, "compare.json", _FILES) if output else nullcontext() as out:
        table = read_matrix(data, reading)
        items = set_aside_unusable(table if axis == "genes" else table.T, comparing.get("metric", "pearson"))
        sets = read_annotation(**annotation)
        result = comparison.compare(
            items, classes=read_classes(table, classes, axis), gene_sets=sets, **comparing
        )
        sys.stdout.write(result.overview + "\n")
        note(result.finding)
        if out is None:
            return
        from ..plot import comparisons

        write_table(result.table, out / "comparison.tsv")
        write_table(result.agreement, out / "agreement.tsv")
        labels = {
            f"{name}_{count}": found.labels.to_numpy() for (name, count), found in result.partitions.items()
        }
        write_table(
            pd.concat([result.best.to_frame(), pd.DataFrame(labels)], axis=1), out / "compared_clusters.tsv"
        )
        if len(items.dropped):
            write_table(items.dropped, out / "not_compared.tsv")
        comparisons.comparison(result).savefig(out / "comparison.png")
        out.record.update(options={"axis": axis, **comparing, **annotation}, summary=[result.finding])
        out.record_inputs([*table.sources, classes, *(() if sets is None else sets.sources)])
