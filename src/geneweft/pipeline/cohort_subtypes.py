"""`run` for the samples: subtypes, their names, and survival."""

from contextlib import suppress

from ..discovery.subtyping.outcome import survival_of
from ..discovery.subtyping.result import Subtypes
from ..discovery.subtyping.sample_types import subtypes
from ..model.gene_sets import GeneSets
from ..model.partition import Partition
from ..model.section import Section
from ..model.study import Study
from ..runtime.errors import GeneweftError


def named_subtypes(study: Study, gene_sets: GeneSets | None, n_subtypes: int | None, seed: int) -> Subtypes:
    if study.design.kind == "experiment":  # the one question is whether the samples group by condition
        groups = subtypes(study, n_clusters=n_subtypes, n_levels=1, n_draws=6, seed=seed)
    else:
        groups = subtypes(study, n_clusters=n_subtypes, seed=seed)
    if gene_sets is not None and groups.n_clusters > 1 and study.design.kind == "cohort":
        from ..discovery.subtyping.marker_terms import with_marker_terms

        with suppress(GeneweftError):  # the modules' enrichment says why the sets do not fit
            groups = with_marker_terms(groups, study.adjusted, gene_sets, seed)
    return groups


def survival_sections(study: Study, groups: Subtypes, modules: Partition) -> tuple[Section, ...]:
    eigengenes = getattr(modules, "eigengenes", None)
    survival = survival_of(study.design, groups, None if eigengenes is None else eigengenes.values)
    return () if survival is None else survival.with_modules(modules)
