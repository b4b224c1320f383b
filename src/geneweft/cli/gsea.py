"""`geneweft gsea`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import pandas as pd
from cyclopts import Parameter

from ..discovery.experiments.gene_table import Differential
from ..enrichment import phenotype_gsea
from ..enrichment.preranked import gsea_preranked
from ..io.annotation.gene_lists import read_ranking
from ..io.annotation.sources import read_annotation
from ..io.formats.clusters import read_clusters
from ..io.reading import read
from ..model.expression import Expression
from ..model.gene_sets import as_gene_sets
from ..preprocessing.automatic import prepare
from ..preprocessing.scales import scale_of
from ..runtime.errors import GeneweftError, check_count, some_of
from ..runtime.messages import note
from .enrich import NO_GENE_SETS
from .given_clusters import saved_tests
from .known_classes import CLASSES_HELP, known_classes
from .options import Options, OutputFolder, with_options
from .results import saving_result

_FILES = ("gsea.tsv", "skipped_sets.tsv", "ranking.rnk")
_FOR_MATRICES = ("contrast", "metric", "permute", "block", "batch")


@with_options(annotation=read_annotation, testing=[phenotype_gsea.gsea, gsea_preranked], reading=read)
def gsea(
    data: Path,
    *,
    output: OutputFolder,
    classes: Annotated[
        str | None,
        Parameter(alias=["--phenotype", "--condition"], help=f"{CLASSES_HELP} Or numbers, such as doses."),
    ] = None,
    clusters: Path | None = None,
    score_column: str | None = None,
    n_plots: int = 5,
    annotation: Options,
    testing: Options,
    reading: Options,
) -> None:
    """Gene set enrichment analysis of a phenotype or a ranked list.

    For example: `geneweft gsea p53.gct --classes p53.cls --gene-sets c2.gmt -o out`,
    `geneweft gsea counts.csv --samples sheet.csv --classes treatment --organism human -o out`,
    `geneweft gsea results --classes results --contrast 1 2 --organism human -o out`, or
    `geneweft gsea genes.rnk --gene-sets reactome.gmt -o out`.

    Parameters
    ----------
    data
        An expression matrix or a result folder; counts are normalised first. Without --classes, a ranked
        list: RNK, a table of differential expression, or the folder of differential.
    clusters
        Clusters of genes to take as the gene sets: a table or a result folder.
    score_column
        The column of a table of differential expression to rank by. By default, its test statistic.
    n_plots
        For how many of the best sets to draw the running sum.
    """
    check_count("n_plots", n_plots, least=0)
    tests = None if classes or score_column else saved_tests(data)
    is_ranked = classes is None and "samples" not in reading and (tests is not None or not data.is_dir())
    given = [*testing, *reading, *(["score_column"] if score_column else [])]
    misfits = [*_FOR_MATRICES, *reading] if is_ranked else ["duplicates", "score_column"]
    if flags := [f"`{name}`" for name in given if name in misfits]:
        kind = "an expression matrix with --classes" if is_ranked else "a ranked list, without --classes"
        raise GeneweftError(f"{some_of(flags)} only applies to {kind}.")
    with saving_result(output, _FILES) as save:
        if is_ranked:
            values = _ranking(data, score_column) if tests is None else _statistics(tests)
        else:
            values = read(data, **reading)
            trait = known_classes(values, classes, "samples")[1]
            values, trait = _normalised(values, trait)
        sets = read_annotation(**annotation)
        if clusters is not None:
            if sets is not None:
                raise GeneweftError("Give either --clusters or other gene sets, not both.")
            sets = as_gene_sets(read_clusters(clusters))
        if sets is None:
            raise GeneweftError(NO_GENE_SETS)
        if tests is not None:  # probes go by their symbols
            values = values.set_axis(sets.match(values.index, tests.genes).labels)
            testing = {"duplicates": "extreme"} | testing
        if is_ranked:
            result = gsea_preranked(values, sets, **testing)
        else:
            result = phenotype_gsea.gsea(values, trait, sets, **testing)
        for row in result.significant.head(10).itertuples():
            note(f"  {row.name}: NES {row.nes:+.2f}, FDR {row.fdr:.2g}")
        earlier = () if is_ranked else values.notes
        if tests is not None:
            earlier = (f"Genes were ranked by the moderated t statistic of {tests.tests[0]}.",)
        save(replace(result, notes=(*earlier, *result.notes), n_plots=n_plots))


def _ranking(path: Path, score_column: str | None) -> pd.Series:
    try:
        return read_ranking(path, score_column=score_column)
    except GeneweftError as error:
        if ".rnk" in path.name.lower() or score_column or not path.exists():
            raise
        raise GeneweftError(f"{error} If it is an expression matrix, give its --classes.") from None


def _statistics(tests: Differential) -> pd.Series:
    if tests.log2_fold_change[first := tests.tests[0]].isna().all():
        raise GeneweftError(
            f"The test of {first} has no direction to rank by. Give geneweft differential the gene sets, "
            "for a GSEA of each contrast, or one --contrast."
        )
    note(f"Ranked genes by the t statistic of {first}.")
    return tests.statistic[first]


def _normalised(data: Expression, trait: pd.Series) -> tuple[Expression, pd.Series]:
    """Counts are prepared, which may drop samples."""
    if scale_of(data) != "counts":
        return data, trait
    data = prepare(data)
    return data, trait[trait.index.isin(data.samples)]
