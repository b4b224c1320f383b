"""`geneweft motifs`."""

from pathlib import Path
from typing import Annotated

import pandas as pd
from cyclopts import Parameter

from ..io.annotation.sources import read_annotation
from ..io.formats.fasta import read_promoters
from ..io.formats.motif_files import read_motifs
from ..model.expression import Expression
from ..model.identifiers import find_ids
from ..model.partition import Partition
from ..regulation.cluster_motifs import explain_by_motifs, find_motifs
from ..regulation.promoter_matches import with_names_from
from ..runtime.errors import GeneweftError
from .given_clusters import clusters_in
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
        A result folder, any table of genes and their clusters, or a plain list of genes. Of the
        result of differential, the genes that go up and down.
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
        given, measured = clusters_in(clusters, column)
        partition = given if isinstance(given, Partition) else Partition(pd.Series(1, given.unique()))
        sequences = read_promoters(promoters, **genome)
        if (annotation := read_annotation(**gene_names)) is not None:
            sequences = with_names_from(annotation, sequences, partition.ids)
        library = None if known is None else read_motifs(known)
        gene_info = _annotation(partition, measured)
        save(explain_by_motifs(partition, sequences, library, sites, gene_info=gene_info, **searching))


def _annotation(clusters: Partition, measured: Expression | pd.DataFrame | None) -> pd.DataFrame | None:
    """It may name the genes of probes."""
    table = clusters.details
    if measured is not None:
        known = measured.gene_info if isinstance(measured, Expression) else measured
        table = known.reset_index(drop=True).reindex(find_ids(clusters.ids, known.index, "the data"))
    return table if len(table.columns) else None
