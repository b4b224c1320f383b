from pathlib import Path
from typing import Any

import numpy as np

from ..enrichment import overrepresentation
from ..io.annotation.gene_lists import is_gene_list, listed_genes
from ..io.annotation.sources import read_annotation
from ..io.formats.clusters import read_clusters
from ..io.reading import read
from ..io.tables.grid import read_grid
from ..pipeline.folder import RECORD
from ..pipeline.loading import load_analysis
from ..runtime.errors import GeneweftError, counted
from ..runtime.messages import note
from .options import Options, OutputFolder, with_options
from .results import saving_result
from .saved_tests import saved_tests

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
        groups, measured = _clusters(clusters, column)
        measured = _measured(background) if background else measured
        if (sets := read_annotation(**annotation)) is None:
            raise GeneweftError(NO_GENE_SETS)
        result = overrepresentation.enrich(groups, sets, background=measured, **testing)
        for row in result.best_terms(_MOST_LINES).to_dict("records"):
            counts = f"{row['overlap']:,} of its {row['term_size']:,} genes"
            cluster = row.get("cluster_name", row["cluster"])
            note(f"  Cluster {cluster}: {row['name']} ({counts}, p = {row['p']:.0e})")
        save(result)


def _clusters(path: Path, column: str | None) -> tuple[Any, Any]:
    """The clusters, and the genes that were measured if a result knows them."""
    if column is None and (tests := saved_tests(path)) is not None:
        if tests.responding.empty:
            raise GeneweftError(f"No gene responds in {path}, so there are none to explain. Try gsea.")
        return tests.calls, tests.genes
    folder = path.parent if path.name == "gene_clusters.tsv" else path
    analysis = load_analysis(folder) if (folder / RECORD).is_file() else None
    if column is None and (listed := _gene_list(path)) is not None:
        return listed, None
    groups = read_clusters(path, column=column)
    if analysis is None:
        return groups, None
    stored = analysis.gene_clusters  # it has names that its table lacks
    return stored if stored and stored.fingerprint == groups.fingerprint else groups, analysis.data


def _gene_list(path: Path) -> Any:
    is_text = path.is_file() and not {".h5ad", ".tar", ".tgz"} & set(path.suffixes)
    return listed_genes(grid) if is_text and is_gene_list(grid := read_grid(path)) else None


def _measured(path: Path) -> Any:
    if (listed := _gene_list(path)) is not None:
        return listed
    data = read(path)
    if (silent := ~np.nan_to_num(data.values).any(axis=1)).any():
        note(f"Left {counted(silent.sum(), 'gene')} without any signal out of the background.")
    return data.take(~silent)
