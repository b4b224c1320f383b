"""The whole analysis, with defaults chosen from the data."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from ..discovery.experiments.gene_responses import MAX_FDR
from ..discovery.samples.intake import study_of
from ..distance.spaces import require_few_enough
from ..model.expression import Data
from ..model.gene_sets import Sets, as_gene_sets
from ..model.motif import Motif
from ..model.promoters import Promoters
from ..model.study import Study
from ..model.symbols import with_symbols
from ..preprocessing.automatic import prepare
from ..preprocessing.roles import read_design
from ..runtime.errors import GeneweftError, check_count
from ..runtime.forking import meanwhile
from ..runtime.signatures import defaults_of, options_of
from . import wording
from .admission import admit
from .analysis import Analysis
from .cohort_modules import modules_and_traits
from .cohort_subtypes import named_subtypes, survival_sections
from .experiment import responding_genes
from .explaining import with_motifs, with_terms
from .layout import is_quick_to_lay_out, layout_of
from .provenance import repeating

_INTAKE = (study_of, read_design, prepare)


def run(
    data: Data | Study | Callable[[], Data],
    *,
    gene_sets: Sets | None = None,
    promoters: Promoters | None = None,
    known: Sequence[Motif] | None = None,
    genes: Sequence[str] | None = None,
    max_fdr: float = MAX_FDR,
    min_module_size: int | None = None,
    n_subtypes: int | None = None,
    title: str | None = None,
    seed: int = 0,
    **options: Any,
) -> Analysis:
    """Answer the question that the study asks: which genes respond, or which modules and subtypes there are.

    `study_of` prepares the values, reads the design and judges the samples. An experiment with replicates
    then gets its responding genes in patterns, and other data get `gene_modules`. Then follow `subtypes`, a
    tree of each axis (average linkage on Pearson distance, in optimal leaf order), the samples' principal
    components and, where their inputs are given, `enrich` and `find_motifs`. Each decision is kept in
    `data.notes`, and each gene set aside in `data.dropped`.

    Parameters
    ----------
    data
        A matrix or a Study; or a function that gives a matrix, which is then freed once it is prepared.
    gene_sets
        GO or other gene sets, from `read_annotation`, by which to explain the modules.
    promoters
        From `read_promoters`, in which to find each module's motifs.
    known
        From `read_motifs`, by which to name the motifs found.
    genes
        Cluster only these genes.
    max_fdr
        In an experiment, the false discovery rate up to which a gene is said to respond.
    min_module_size
        Ask for fewer and larger modules: none has fewer genes than this.
    n_subtypes
        The number of groups of samples, if it is known.
    title
        The heading of the report and figures; by default the file's name.
    seed
        Fixes all random choices.
    **options
        `keep_samples`, roles such as `condition` (see `read_design`), and options of `prepare`.

    Examples
    --------
    >>> import geneweft as gw
    >>> gw.run(gw.read("counts.csv", samples="samples.csv")).save("out")  # doctest: +SKIP
    """
    check_count("seed", seed, least=0)
    defaults = defaults_of(*_INTAKE)
    if unknown := [name for name in options if name not in defaults]:
        known_names = ", ".join([*options_of(run), *defaults])
        raise GeneweftError(f"run has no option {unknown[0]}. Its options are {known_names}.")
    if known is not None and promoters is None:
        raise GeneweftError("Known motifs name those found in promoters: give the promoters too.")
    study, name, cautions, is_derived = admit(data, options)
    sets = None if gene_sets is None else as_gene_sets(gene_sets)
    if (prepared := with_symbols(study.adjusted, sets)) is not study.adjusted:
        logs = prepared if study.logs is study.adjusted else replace(study.logs, gene_info=prepared.gene_info)
        study = replace(study, logs=logs, adjusted=prepared)
    require_few_enough(len(prepared.genes))
    if len(prepared.genes) < 2:
        raise GeneweftError(
            f"At least two genes are needed, and {len(prepared.genes)} vary across the samples."
        )

    listed = None if genes is None else list(genes)
    if not (is_experiment := study.design.kind == "experiment") and max_fdr != MAX_FDR:
        raise GeneweftError(
            f"`max_fdr` is for experiments, and this is a {study.design.kind}. Name the `condition`."
        )
    find_genes = partial(responding_genes, max_fdr=max_fdr) if is_experiment else modules_and_traits
    choices = options | {"min_module_size": min_module_size, "n_subtypes": n_subtypes, "seed": seed}
    choices |= {"max_fdr": max_fdr} if max_fdr != MAX_FDR else {}
    inputs: dict[str, Any] = {"gene_sets": sets, "promoters": promoters, "known": known}
    inputs["genes"] = None if genes is None else ...
    is_quick, is_cohort = is_quick_to_lay_out(prepared), study.design.kind == "cohort"
    with (
        meanwhile(partial(layout_of, prepared), pays=is_quick) as finished_layout,
        meanwhile(
            partial(named_subtypes, study, sets, n_subtypes, seed), pays=is_quick and is_cohort
        ) as found,
    ):
        modules, of_genes = find_genes(study, sets, listed, seed, min_size=min_module_size)
        groups = found()
        prepared = replace(prepared, notes=tuple(dict.fromkeys([*prepared.notes, *study.design.notes])))
        if listed is not None:
            prepared = prepared.noting(f"Only the genes of a given list of {len(listed):,} were clustered.")
        result = Analysis(
            prepared,
            title or name,
            gene_clusters=modules,
            sample_clusters=groups,
            design=study.design,
            account=cautions,
            sections=(*of_genes, *survival_sections(study, groups, modules), *study.checks),
            command=repeating("run", inputs | choices, defaults),
            options=defaults | choices,
            sources=prepared.sources,
            is_derived=is_derived,
        )
        if sets is not None and modules.n_clusters:
            result = with_terms(result, sets, seed)
        if promoters is not None and modules.n_clusters:
            result = with_motifs(result, promoters, known)
        result = finished_layout().applied_to(result)
    return wording.in_words(result, seed, study.checks)
