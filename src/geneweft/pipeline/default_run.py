"""The whole analysis, with defaults chosen from the data."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..clustering.reduction.pca import pca
from ..discovery.samples.intake import study_of
from ..distance.spaces import require_few_enough
from ..model.expression import Data, Expression, as_expression
from ..model.gene_sets import Sets, as_gene_sets
from ..model.motif import Motif
from ..model.promoters import Promoters
from ..model.tree import Tree
from ..preprocessing.automatic import prepare
from ..preprocessing.imputation import impute
from ..preprocessing.roles import read_design
from ..preprocessing.row_statistics import row_means
from ..runtime.errors import GeneweftError, check_count, counted
from ..runtime.memory import require_memory
from ..runtime.signatures import options_of
from . import wording
from .analysis import Analysis
from .cohort_modules import modules_and_traits
from .cohort_subtypes import subtypes_and_survival
from .experiment import responding_genes
from .explaining import with_motifs, with_terms
from .trees import display_tree

# With missing values the gene tree needs a matrix, of 1.8 GB at this size.
_MOST_INCOMPLETE_GENES = 15_000
_COMPONENTS = 5
_COPIES = 3  # of the matrix, at the peak
INTAKE = (study_of, read_design, prepare)


def run(
    data: Data,
    *,
    gene_sets: Sets | None = None,
    promoters: Promoters | None = None,
    known: Sequence[Motif] | None = None,
    genes: Sequence[str] | None = None,
    n_subtypes: int | None = None,
    title: str | None = None,
    seed: int = 0,
    **options: Any,
) -> Analysis:
    """Prepare the data, find gene modules and sample subtypes, test them, and explain them.

    The steps are `prepare`, `gene_modules`, `subtypes`, a tree of each axis (average linkage on Pearson
    distance, in optimal leaf order), `pca` of the samples and, where their inputs are given, `enrich` and
    `find_motifs`. Each decision is kept in `data.notes`, and each gene set aside in `data.dropped`.

    Parameters
    ----------
    gene_sets
        GO or other gene sets, from `read_annotation`, by which to explain the modules.
    promoters
        From `read_promoters`, in which to find each module's motifs.
    known
        From `read_motifs`, by which to name the motifs found.
    genes
        Cluster only these genes.
    n_subtypes
        The number of groups of samples, if it is known.
    title
        The heading of the report and figures; by default the file's name.
    seed
        Fixes all random choices.
    **options
        `keep_samples`, the roles of `read_design` such as `condition`, and options of `prepare` such as `scale`.

    Examples
    --------
    >>> import geneweft as gw
    >>> gw.run(gw.read("counts.csv", samples="samples.csv")).save("out")  # doctest: +SKIP
    """
    check_count("seed", seed, least=0)
    defaults = {name: option.default for step in INTAKE for name, option in options_of(step).items()}
    if unknown := [name for name in options if name not in defaults]:
        known_names = ", ".join([*options_of(run), *defaults])
        raise GeneweftError(f"run has no option {unknown[0]}. Its options are {known_names}.")
    if known is not None and promoters is None:
        raise GeneweftError("Known motifs name those found in promoters: give the promoters too.")
    given = as_expression(data)
    if min(given.shape) < 2:
        sizes = f"{counted(given.shape[0], 'gene')} and {counted(given.shape[1], 'sample')}"
        raise GeneweftError(f"At least two genes and two samples are needed, and the data have {sizes}.")
    require_memory(
        _COPIES * given.values.nbytes, "The analysis", "Keep fewer genes with geneweft preprocess."
    )
    study = study_of(given, **options)
    prepared = study.adjusted
    require_few_enough(len(prepared.genes))
    steps = prepared.notes[len(given.notes) :]
    if len(prepared.genes) < 2:
        raise GeneweftError(
            f"At least two genes are needed, and {len(prepared.genes)} vary across the samples."
        )

    sets = None if gene_sets is None else as_gene_sets(gene_sets)
    find_genes = responding_genes if study.design.kind == "experiment" else modules_and_traits
    modules, of_genes = find_genes(study, sets, None if genes is None else list(genes), seed)
    groups, of_samples = subtypes_and_survival(study, modules, sets, n_subtypes, seed)
    prepared, gene_tree = _gene_tree(prepared)
    by_sample = replace(prepared, values=prepared.values - row_means(prepared.values)[:, None]).T
    components = pca(by_sample, n_components=min(_COMPONENTS, *prepared.shape))
    choices = {"n_subtypes": n_subtypes, "seed": seed}
    result = Analysis(
        prepared,
        title or wording.title(given),
        gene_tree,
        display_tree(by_sample),
        modules,
        groups,
        cluster_summary=getattr(modules, "table", None),
        sample_pca=components.scores,
        pca_variance=tuple(np.nan_to_num(components.variance).tolist()),
        design=study.design,
        sections=(*of_genes, *of_samples, *study.checks),
        options=defaults | options | choices,
        sources=given.sources,
    )
    found = [sentence for section in result.sections for sentence in section.findings()[:1]]
    result = replace(result, summary=wording.summary(result, *found), methods=wording.methods(result, steps))
    if sets is not None and modules.n_clusters:
        result = with_terms(result, sets, seed)
    if promoters is not None and modules.n_clusters:
        result = with_motifs(result, promoters, known)
    return result


def _gene_tree(data: Expression) -> tuple[Expression, Tree | None]:
    if len(data.genes) <= _MOST_INCOMPLETE_GENES or not np.isnan(data.values).any():
        return data, display_tree(data)
    data = data.noting("For the gene tree alone, missing values are filled in from similar genes.")
    return data, display_tree(impute(data))
