from functools import partial
from pathlib import Path

from ..discovery.samples.intake import study_of
from ..io.annotation.gene_lists import read_genes_of_interest
from ..io.annotation.sources import read_annotation
from ..io.formats.fasta import read_promoters
from ..io.formats.motif_files import read_motifs
from ..io.reading import read
from ..pipeline import default_run
from ..pipeline.analysis import Analysis
from ..pipeline.folder import RECORD
from ..pipeline.result_files import CORE_FILES
from ..preprocessing.automatic import prepare
from ..preprocessing.roles import read_design
from ..runtime.errors import GeneweftError
from ..runtime.forking import meanwhile
from ..runtime.messages import note
from .options import Options, OutputFolder, with_options
from .results import saving_result


@with_options(
    analysis=[default_run.run, study_of, prepare],
    roles=read_design,
    annotation=read_annotation,
    genome=read_promoters,
    drawing=Analysis.save,
    reading=read,
)
def run(
    data: list[Path],
    /,
    *,
    output: OutputFolder,
    genes: Path | None = None,
    promoters: Path | None = None,
    known: Path | None = None,
    analysis: Options,
    roles: Options,
    annotation: Options,
    genome: Options,
    drawing: Options,
    reading: Options,
) -> None:
    """Run the whole analysis, with defaults chosen from the data and printed.

    It normalises the data, reads the design and checks the samples. An experiment with replicates gets its
    responding genes, in patterns; a cohort gets modules and subtypes, with their traits and survival; and
    conditions without replicates get modules. Annotation and promoters explain them. For example:
    `geneweft run counts.csv --samples samples.csv --organism human -o out`.

    Parameters
    ----------
    data
        An expression matrix in any format, or the folder of a quantifier, pipeline or portal.
    genes
        Cluster only these genes: a list, or the significant rows of a DESeq2, edgeR or limma table.
    promoters
        A FASTA file of promoters (or of the genome, with --features), in which to find each module's motifs.
    known
        Known motifs (JASPAR or MEME), by which to name those found.
    """
    if genome and promoters is None:
        raise GeneweftError("--features and --upstream describe the file of --promoters, which is not given.")
    is_local = bool(annotation) and "organism" not in annotation  # a download must show its progress
    with saving_result(output, [RECORD, "heatmap.png", *CORE_FILES], **drawing) as save:
        with meanwhile(partial(read_annotation, **annotation), pays=is_local) as annotation_read:
            matrix, gene_sets = [read(data, **reading)], annotation_read()
        result = default_run.run(
            matrix.pop,  # handed over, so that it can be freed
            gene_sets=gene_sets,
            genes=None if genes is None else read_genes_of_interest(genes),
            promoters=None if promoters is None else read_promoters(promoters, **genome),
            known=None if known is None else read_motifs(known),
            **analysis | roles,
        )
        save(result)
    if (design := result.design) and design.kind == "series" and not (design.columns or design.courses):
        note(
            "If some samples are replicates, name their conditions with --samples: each gene is then tested."
        )
    if not annotation and result.gene_clusters and result.gene_clusters.n_clusters:
        note("To learn what the clusters mean, add --organism, or --gene-sets with a file of your own.")
