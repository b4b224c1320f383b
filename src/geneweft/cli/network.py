"""`geneweft network`."""

from pathlib import Path

from ..io.annotation.sources import read_annotation
from ..io.formats.clusters import read_clusters
from ..io.formats.fasta import read_promoters
from ..io.formats.motif_files import read_motifs
from ..io.reading import read
from ..preprocessing.automatic import prepare
from ..regulation.networks import gene_network
from ..runtime.errors import GeneweftError
from .motifs import NOT_FOR_NAMES
from .options import Options, OutputFolder, with_options
from .results import saving_result

_FILES = ("edges.tsv", "nodes.tsv", "network.graphml", "regulators.graphml", "not_linked.tsv")


@with_options(
    linking=gene_network,
    genome=read_promoters,
    gene_names=read_annotation,
    preparing=prepare,
    reading=read,
    without=NOT_FOR_NAMES,
)
def network(
    data: Path,
    /,
    *,
    output: OutputFolder,
    promoters: Path | None = None,
    known: Path | None = None,
    clusters: Path | None = None,
    linking: Options,
    genome: Options,
    gene_names: Options,
    preparing: Options,
    reading: Options,
) -> None:
    """Link genes to their neighbours and their regulators.

    `geneweft network results --promoters upstream.fasta --known jaspar.meme -o network`

    It writes edges.tsv and nodes.tsv, all of it as network.graphml, and the links from regulators alone as
    regulators.graphml. GO or gene sets serve only to link the names of genes, regulators and promoters.

    Parameters
    ----------
    data
        The expression matrix, or a result folder, whose gene clusters are then the modules.
    promoters
        A FASTA file of promoters or, with --features, of the genome.
    known
        Motifs in MEME or JASPAR format, each named after its regulator.
    clusters
        The modules: a result folder, or any table of genes and their clusters.
    """
    if genome and (promoters is None or "features" not in genome):
        raise GeneweftError("To cut promoters, give the genome as --promoters and its genes as --features.")
    if clusters is None and (data / "gene_clusters.tsv").is_file():
        clusters = data
    with saving_result(output, _FILES) as save:
        sequences = None if promoters is None else read_promoters(promoters, **genome)
        library = None if known is None else read_motifs(known)
        modules = None if clusters is None else read_clusters(clusters)
        annotation = read_annotation(**gene_names)
        table = prepare(read(data, **reading), **preparing)
        save(
            gene_network(
                table, promoters=sequences, known=library, clusters=modules, annotation=annotation, **linking
            )
        )
