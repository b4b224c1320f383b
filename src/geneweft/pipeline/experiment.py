"""`run` for an experiment with replicates: which genes respond, and in which patterns."""

from dataclasses import replace

from ..discovery.experiments.gene_responses import plan_for, tested
from ..discovery.experiments.patterns import patterns_of
from ..model.gene_sets import GeneSets
from ..model.study import Study
from .answer import Answer


def responding_genes(
    study: Study,
    gene_sets: GeneSets | None,
    genes: list[str] | None,
    seed: int,
    min_size: int | None,
    max_fdr: float,
) -> Answer:
    plan = plan_for(study.design)
    tests = replace(tested(study, plan, max_fdr, gene_sets, seed), beside_patterns=genes is None)
    return Answer(patterns_of(study, plan, tests, genes, min_size, seed), (tests,))
