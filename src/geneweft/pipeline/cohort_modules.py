"""`run` for the genes of a cohort or a series: modules, and what they go with."""

from ..discovery.coexpression.modules import gene_modules
from ..model.gene_sets import GeneSets
from ..model.study import Study
from .answer import Answer


def modules_and_traits(
    study: Study, gene_sets: GeneSets | None, genes: list[str] | None, seed: int, min_size: int | None = None
) -> Answer:
    return Answer(gene_modules(study.adjusted, seed=seed))
