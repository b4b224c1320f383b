"""`run` for the samples: subtypes, their names, and survival."""

from ..discovery.subtyping.sample_types import subtypes
from ..model.gene_sets import GeneSets
from ..model.partition import Partition
from ..model.study import Study
from .answer import Answer


def subtypes_and_survival(
    study: Study, modules: Partition, gene_sets: GeneSets | None, n_subtypes: int | None, seed: int
) -> Answer:
    return Answer(subtypes(study.adjusted, n_clusters=n_subtypes, seed=seed))
