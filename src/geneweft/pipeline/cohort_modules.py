"""`run` for the genes of a cohort or a series: modules, and what they go with."""

from contextlib import suppress
from dataclasses import replace

from ..discovery.coexpression.hub_network import network_of
from ..discovery.coexpression.module_search import gene_modules
from ..discovery.coexpression.trait_tests import columns_to_test
from ..discovery.coexpression.traits import traits_of
from ..model.gene_sets import GeneSets
from ..model.partition import Partition
from ..model.section import PlainSection, Section
from ..model.study import Study
from ..runtime.errors import GeneweftError
from ..runtime.messages import muted
from .answer import Answer

_PATTERN_DRAWS = 199  # each deals out the whole genome, and only the terms at 0.05 are kept


def modules_and_traits(
    study: Study, gene_sets: GeneSets | None, genes: list[str] | None, seed: int, min_size: int | None = None
) -> Answer:
    modules = gene_modules(study, genes=genes, min_size=min_size, seed=seed)
    if modules.eigengenes is None:
        return Answer(modules)
    sections: list[Section] = []
    first = modules.by_stability
    if columns_to_test(study.design) and len((traits := traits_of(study, modules, modules.eigengenes)).table):
        sections.append(traits)
        first = list(dict.fromkeys([*traits.highlights(), *first]))
    sections.append(network_of(study.adjusted, modules.labels.to_numpy(), modules.eigengenes, first))
    if gene_sets is not None and modules.patterns is not None:
        with muted(), suppress(GeneweftError):  # sets that do not fit are reported with the modules' terms
            sections.append(_pattern_terms(study, modules.patterns, gene_sets, seed))
    return Answer(modules, tuple(replace(section, describes=modules.fingerprint) for section in sections))


def _pattern_terms(study: Study, patterns: Partition, sets: GeneSets, seed: int) -> Section:
    from ..enrichment.overrepresentation import enrich

    terms = enrich(patterns, sets, background=study.adjusted, n_draws=_PATTERN_DRAWS, seed=seed).significant
    table = terms.rename(columns={"cluster": "pattern", "cluster_size": "pattern_size"})
    return PlainSection(
        "pattern_enrichment", "Terms of the broad patterns", frames={"pattern_enrichment": table}
    )
