"""`geneweft network`."""

from pathlib import Path

from ..distance.usable import set_aside_unusable
from ..io.annotation.sources import read_annotation
from ..io.formats.clusters import read_clusters
from ..io.formats.fasta import read_promoters
from ..io.formats.graphml import write_graphml
from ..io.formats.motif_files import read_motifs
from ..io.reading import read
from ..io.tables.sheets import write_table
from ..pipeline.folder import output_folder
from ..preprocessing.automatic import prepare
from ..regulation.networks import gene_network
from ..runtime.errors import GeneweftError
from ..runtime.messages import note
from .motifs import NOT_FOR_NAMES
from .options import Options, OutputFolder, with_options

_FILES = ("edges.tsv", "nodes.tsv", "network.graphml", "regulators.graphml", "set_aside.tsv")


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
    with output_folder(output, "network.json", _FILES) as out:
        sequences = None if promoters is None else read_promoters(promoters, **genome)
        library = None if known is None else read_motifs(known)
        modules = None if clusters is None else read_clusters(clusters)
        annotation = read_annotation(**gene_names)
        table = set_aside_unusable(
            prepare(read(data, **reading), **preparing), linking.get("metric", "pearson")
        )
        graph = gene_network(
            table, promoters=sequences, known=library, clusters=modules, annotation=annotation, **linking
        )
        note(graph.summary)
        write_table(graph.edges, out / "edges.tsv")
        write_table(graph.nodes, out / "nodes.tsv")
        write_table(table.dropped, out / "set_aside.tsv")
        write_graphml(graph, out / "network.graphml")
        if library is not None:
            write_graphml(graph.only("regulates gene", "regulates module"), out / "regulators.graphml")
        out.record.update(options=linking | genome | gene_names | preparing | reading, notes=table.notes)
        sources = [*table.sources, promoters, genome.get("features"), known, clusters]
        out.record_inputs([*sources, *(annotation.sources if annotation else ())])
