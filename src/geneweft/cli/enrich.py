from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..enrichment import overrepresentation
from ..io.annotation.gene_lists import is_gene_list, listed_genes
from ..io.annotation.sources import read_annotation
from ..io.formats.clusters import read_clusters
from ..io.reading import read
from ..io.tables.grid import read_grid
from ..io.tables.sheets import write_table
from ..pipeline.folder import output_folder
from ..runtime.errors import GeneweftError, counted
from ..runtime.messages import note
from .options import Options, OutputFolder, with_options

NO_GENE_SETS = "Name the gene sets: --gene-sets FILE, --organism NAME, or --ontology OBO --annotations GAF."
_FILES = ("enrichment.tsv", "enrichment.png", "unmatched.tsv")
_MOST_LINES = 30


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
        A result folder, any tool's table of genes and their clusters, or a plain list of genes.
    background
        The genes that were measured: a list, or the expression matrix. By default, all genes in CLUSTERS.
    column
        The column of CLUSTERS that holds the labels, if there are several.
    """
    with output_folder(output, "enrich.json", _FILES) as out:
        listed = None if column else _gene_list(clusters)
        groups = read_clusters(clusters, column=column) if listed is None else listed
        measured = _measured(background) if background else None
        if (sets := read_annotation(**annotation)) is None:
            raise GeneweftError(NO_GENE_SETS)
        result = overrepresentation.enrich(groups, sets, background=measured, **testing)
        _show_best(result.telling)

        from ..plot.enriched_terms import enrichment_dots

        write_table(result.table, out / "enrichment.tsv")
        write_table(result.match.unmatched, out / "unmatched.tsv")
        enrichment_dots(result).savefig(out / "enrichment.png")
        out.record.update(options=annotation | dict(result.parameters), decisions=result.notes)
        labels = clusters / "gene_clusters.tsv" if clusters.is_dir() else clusters
        out.record_inputs([labels, background, *sets.sources])


def _show_best(telling: pd.DataFrame) -> None:
    each = max(1, _MOST_LINES // 2 // max(1, telling["cluster"].nunique()))
    for row in telling.groupby("cluster").head(each).head(_MOST_LINES).to_dict("records"):
        counts = f"{row['overlap']:,} of its {row['term_size']:,} genes"
        cluster = row.get("cluster_name", row["cluster"])
        note(f"  Cluster {cluster}: {row['name']} ({counts}, p = {row['p']:.0e})")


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
