"""`geneweft motifs`."""

from pathlib import Path
from typing import Annotated

import pandas as pd
from cyclopts import Parameter

from ..io.annotation.gene_lists import is_gene_list, listed_genes
from ..io.annotation.sources import read_annotation
from ..io.formats.clusters import read_clusters
from ..io.formats.fasta import read_promoters
from ..io.formats.motif_files import read_motifs
from ..io.reading import read
from ..io.tables.grid import read_grid
from ..model.identifiers import find_ids
from ..model.partition import Partition
from ..pipeline.folder import RECORD
from ..regulation.cluster_motifs import explain_by_motifs, find_motifs
from ..regulation.promoter_matches import with_names_from
from ..runtime.errors import GeneweftError
from ..runtime.messages import muted
from .options import Options, OutputFolder, with_options
from .results import saving_result

_FILES = ("cluster_motifs.tsv", "cluster_motifs.meme", "cluster_motifs.png", "known_motifs.tsv", "sites.tsv")
NOT_FOR_NAMES = ("aspects", "evidence", "exclude_evidence", "ignore_case")


@with_options(searching=find_motifs, genome=read_promoters, gene_names=read_annotation, without=NOT_FOR_NAMES)
def motifs(
    clusters: Path,
    /,
    *,
    promoters: Path,
    output: OutputFolder,
    known: Path | None = None,
    column: str | None = None,
    sites: Annotated[bool, Parameter(negative=())] = False,
    searching: Options,
    genome: Options,
    gene_names: Options,
) -> None:
    """Find the promoter motifs of clusters.

    `geneweft motifs results --promoters upstream.fasta --known jaspar.meme -o motifs`

    New motifs go to cluster_motifs.tsv, with their matrices (.meme) and logos (.png). If genes and
    promoters are named in different ways, --organism or GO's files link the names.

    Parameters
    ----------
    clusters
        A result folder, any table of genes and their clusters, or a plain list of genes.
    promoters
        A FASTA file of promoters or, with --features, of the genome.
    known
        Motifs in MEME or JASPAR format. They name the new ones, and are tested too (known_motifs.tsv).
    column
        The column of CLUSTERS that holds the labels, if there are several.
    sites
        Also list where the new and the enriched known motifs lie in every promoter (sites.tsv).
    """
    if "upstream" in genome and "features" not in genome:
        raise GeneweftError("--upstream is the length to cut from a genome, and needs --features.")
    with saving_result(output, _FILES) as save:
        partition, sequences = _clusters(clusters, column), read_promoters(promoters, **genome)
        if (annotation := read_annotation(**gene_names)) is not None:
            sequences = with_names_from(annotation, sequences, partition.ids)
        library = None if known is None else read_motifs(known)
        gene_info = _annotation(clusters, partition)
        save(explain_by_motifs(partition, sequences, library, sites, gene_info=gene_info, **searching))


def _annotation(path: Path, clusters: Partition) -> pd.DataFrame | None:
    """It may name the genes of probes."""
    table = clusters.details
    if (path / RECORD).is_file():
        with muted():
            data = read(path)
        table = data.gene_info.reset_index(drop=True).reindex(find_ids(clusters.ids, data.genes, "the data"))
    return table if len(table.columns) else None


def _clusters(path: Path, column: str | None) -> Partition:
    if column is None and not path.is_dir() and is_gene_list(grid := read_grid(path)):
        return Partition(pd.Series(1, listed_genes(grid).unique()))
    return read_clusters(path, column=column)
