from pathlib import Path
from typing import Any

import numpy as np

from ..enrichment import overrepresentation
from ..io.annotation.sources import read_annotation
from ..io.reading import read
from ..runtime.errors import GeneweftError, counted
from ..runtime.messages import note
from .given_clusters import clusters_in, gene_list
from .options import Options, OutputFolder, with_options
from .results import saving_result

NO_GENE_SETS = "Name the gene sets: --gene-sets FILE, --organism NAME, or --ontology OBO --annotations GAF."
_MOST_LINES = 20


@with_options(annotation=read_annotation, testing=overrepresentation.enrich)
def enrich(
    clusters: Path,
    *,
    output: OutputFolder,
    background: Path | None = None,
    column: str | None = None,
    annotation: Options,
    testing: Options,
) -> None:
    """Find the GO terms or gene sets that clusters are enriched in.

    For example: `geneweft enrich results -o terms --organism yeast`, or
    `geneweft enrich genes.txt --background measured.txt --gene-sets hallmark.gmt -o terms`.

    Parameters
    ----------
    clusters
        A result folder, any tool's table of genes and their clusters, or a plain list of genes. Of the
        result of differential, the genes that go up and down.
    background
        The genes that were measured: the expression matrix, or a list. By default, those of CLUSTERS.
    column
        The column of CLUSTERS that holds the labels, if there are several.
    """
    with saving_result(output, ["enrichment.tsv", "unmatched.tsv"]) as save:
        groups, measured = clusters_in(clusters, column)
        measured = _measured(background) if background else measured
        if (sets := read_annotation(**annotation)) is None:
            raise GeneweftError(NO_GENE_SETS)
        result = overrepresentation.enrich(groups, sets, background=measured, **testing)
        for row in result.best_terms(_MOST_LINES).to_dict("records"):
            counts = f"{row['overlap']:,} of its {row['term_size']:,} genes"
            cluster = row.get("cluster_name", row["cluster"])
            note(f"  Cluster {cluster}: {row['name']} ({counts}, p = {row['p']:.0e})")
        save(result)


def _measured(path: Path) -> Any:
    if (listed := gene_list(path)) is not None:
        return listed
    data = read(path)
    if (silent := ~np.nan_to_num(data.values).any(axis=1)).any():
        note(f"Left {counted(silent.sum(), 'gene')} without any signal out of the background.")
    return data.take(~silent)
