"""`geneweft compare`: rank several methods and numbers of clusters."""

import sys
from dataclasses import replace
from pathlib import Path

from ..discovery.evaluation import comparison
from ..io.annotation.sources import read_annotation
from ..io.reading import read
from .judged_inputs import read_classes, read_matrix
from .known_classes import Classes
from .options import Axis, OptionalFolder, Options, with_options
from .results import saving_result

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
    with saving_result(output, _FILES) as save:
        table = read_matrix(data, reading)
        result = comparison.compare(
            table if axis == "genes" else table.T,
            classes=read_classes(table, classes, axis),
            gene_sets=read_annotation(**annotation),
            **comparing,
        )
        sys.stdout.write(result.overview + "\n")
        save(replace(result, axis=axis))
