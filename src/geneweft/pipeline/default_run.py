"""The whole analysis, with defaults chosen from the data."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..clustering.reduction.pca import pca
from ..discovery.coexpression.modules import gene_modules
from ..discovery.subtyping.sample_types import subtypes
from ..distance.spaces import require_few_enough
from ..distance.usable import set_aside_unusable
from ..model.expression import Data, Expression, as_expression
from ..model.gene_sets import Sets, as_gene_sets
from ..model.motif import Motif
from ..model.promoters import Promoters
from ..model.sample_groups import PerSample
from ..model.tree import Tree
from ..preprocessing.automatic import prepare
from ..preprocessing.imputation import impute
from ..preprocessing.row_statistics import row_means
from ..runtime.errors import GeneweftError, check_count, counted
from ..runtime.memory import require_memory
from ..runtime.signatures import options_of
from . import wording
from .analysis import Analysis
from .explaining import with_motifs, with_terms
from .trees import display_tree

# With missing values the gene tree needs a matrix, of 1.8 GB at this size.
_MOST_INCOMPLETE_GENES = 15_000
_COMPONENTS = 5
_COPIES = 7  # of the matrix, at the peak


def run(
    data: Data,
    *,
    gene_sets: Sets | None = None,
    promoters: Promoters | None = None,
    known: Sequence[Motif] | None = None,
    replicates: PerSample | None = None,
    n_subtypes: int | None = None,
    title: str | None = None,
    seed: int = 0,
    **preparing: Any,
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
    replicates
        The sample sheet's column whose value replicates share; genes that vary no more than their replicates
        join no module. By default it is found from the sheet, and "none" uses no replicates.
    n_subtypes
        The number of groups of samples, if it is known.
    title
        The heading of the report and figures; by default the file's name.
    seed
        Fixes all random choices.
    **preparing
        Options of `prepare`, such as `scale`.

    Examples
    --------
    >>> import geneweft as gw
    >>> gw.run(gw.read("counts.csv", samples="samples.csv")).save("out")  # doctest: +SKIP
    """
    check_count("seed", seed, least=0)
    defaults = {name: option.default for name, option in options_of(prepare).items()}
    if unknown := [name for name in preparing if name not in defaults]:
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
    prepared = prepare(given, **preparing)
    require_few_enough(len(prepared.genes))
    steps = prepared.notes[len(given.notes) :]
    prepared = set_aside_unusable(prepared, "pearson" if len(prepared.samples) > 2 else "euclidean")
    if len(prepared.genes) < 2:
        raise GeneweftError(
            f"At least two genes are needed, and {len(prepared.genes)} vary across the samples."
        )

    groups = subtypes(prepared, n_clusters=n_subtypes, seed=seed)
    modules = gene_modules(prepared, replicates=replicates, seed=seed)
    prepared = replace(prepared, notes=(*prepared.notes, *groups.notes, *modules.notes))
    prepared, gene_tree = _gene_tree(prepared)
    by_sample = replace(prepared, values=prepared.values - row_means(prepared.values)[:, None]).T
    components = pca(by_sample, n_components=min(_COMPONENTS, *prepared.shape))
    choices = {"replicates": replicates, "n_subtypes": n_subtypes, "seed": seed}
    result = Analysis(
        prepared,
        title or wording.title(given),
        gene_tree,
        display_tree(by_sample),
        modules,
        groups,
        cluster_summary=modules.table,
        sample_pca=components.scores,
        pca_variance=tuple(np.nan_to_num(components.variance).tolist()),
        markers=groups.markers if len(groups.markers) else None,
        associations=groups.associations if len(groups.associations) else None,
        options=defaults | preparing | choices,
        sources=given.sources,
    )
    result = replace(
        result, summary=wording.summary(result, *groups.notes[1:3]), methods=wording.methods(result, steps)
    )
    if gene_sets is not None and modules.n_clusters:
        result = with_terms(result, as_gene_sets(gene_sets), seed)
    if promoters is not None and modules.n_clusters:
        result = with_motifs(result, promoters, known)
    return result


def _gene_tree(data: Expression) -> tuple[Expression, Tree | None]:
    if len(data.genes) <= _MOST_INCOMPLETE_GENES or not np.isnan(data.values).any():
        return data, display_tree(data)
    data = data.noting("For the gene tree alone, missing values are filled in from similar genes.")
    return data, display_tree(impute(data))
