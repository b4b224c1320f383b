"""`run` for an experiment with replicates: which genes respond, and in which patterns."""

from ..discovery.coexpression.modules import gene_modules
from ..model.gene_sets import GeneSets
from ..model.study import Study
from .answer import Answer


def responding_genes(study: Study, gene_sets: GeneSets | None, genes: list[str] | None, seed: int) -> Answer:
    return Answer(gene_modules(study.adjusted, seed=seed))
