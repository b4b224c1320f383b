"""How `run` arranges the genes and samples, whatever their clusters are."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..clustering.reduction.sample_map import SampleMap, sample_map
from ..distance.kept import MOST_KEPT
from ..model.expression import Expression
from ..model.tree import Tree
from ..preprocessing.imputation import impute
from .analysis import Analysis
from .trees import display_tree

_MOST_INCOMPLETE_GENES = 15_000  # beyond this, a tree of genes with gaps is slow
_MOST_BYTES_FOR_MANY_GENES = 10**9
_PRODUCTS_IN_SECONDS = 1e12


class Layout(NamedTuple):
    gene_tree: Tree | None
    note: str
    sample_tree: Tree | None
    sample_map: SampleMap

    def applied_to(self, result: Analysis) -> Analysis:
        data = result.data.noting(self.note) if self.note else result.data
        result = replace(result, data=data, gene_tree=self.gene_tree, sample_tree=self.sample_tree)
        return result.with_sections(self.sample_map)


def layout_of(data: Expression) -> Layout:
    return Layout(*_gene_tree(data), display_tree(data.T, centre_columns=True), sample_map(data))


def is_quick_to_lay_out(data: Expression) -> bool:
    """Whether it takes seconds, and so needs neither a progress line nor much memory."""
    return max(data.shape) ** 2 * max(min(data.shape), 256) <= _PRODUCTS_IN_SECONDS


def _gene_tree(data: Expression) -> tuple[Tree | None, str]:
    if len(data.genes) > MOST_KEPT and data.values.nbytes > _MOST_BYTES_FOR_MANY_GENES:
        return None, "So many genes get no tree, and are shown by module; geneweft cluster grows one."
    if len(data.genes) <= _MOST_INCOMPLETE_GENES or not np.isnan(data.values).any():
        return display_tree(data), ""
    note = "For the gene tree alone, missing values are filled in from similar genes."
    return display_tree(impute(data)), note
