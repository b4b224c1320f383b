"""Everything that a figure or the report may draw, as plain tables."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ..model.design import Design
from ..model.expression import Expression
from ..model.partition import Partition
from ..model.section import Section
from ..model.tree import Tree


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """The results of an analysis. Trees and partitions have the rows or columns of `data`, in its order.

    Attributes
    ----------
    data
        What was clustered, with its notes and its dropped rows.
    gene_clusters
        Its details may hold `pattern` and `confidence`.
    cluster_summary
        A row for each gene cluster: `cluster`, `size`, and perhaps `pattern` and `stability`.
    enrichment
        `cluster`, `term`, `name`, `overlap`, `term_size`, `fold`, `p`, `fdr`, `p_tango`, and `telling`,
        which marks the significant terms that are left once redundant ones are folded.
    motifs
        `cluster`, `motif`, `consensus`, `with_motif`, `fold`, `p_corrected`, and perhaps `best_match`.
    motif_matrices
        The base frequencies (positions x ACGT) of each `motif`.
    sample_pca
        A row for each sample, with the columns `PC1`, `PC2`, ….
    pca_variance
        The share of the variance on each of those components.
    markers
        Genes that mark each sample cluster: `cluster`, `id`, `difference`, `t`.
    associations
        How the sample clusters relate to each `column` of the sample sheet: `strength` from 0 to 1, `p`,
        `fdr`, and a `finding` in words.
    summary
        What was found, in plain sentences.
    methods
        A paragraph for a paper.
    """

    data: Expression
    title: str = "geneweft"
    gene_tree: Tree | None = None
    sample_tree: Tree | None = None
    gene_clusters: Partition | None = None
    sample_clusters: Partition | None = None
    cluster_summary: pd.DataFrame | None = None
    enrichment: pd.DataFrame | None = None
    motifs: pd.DataFrame | None = None
    motif_matrices: Mapping[str, np.ndarray] = field(default_factory=dict)
    sample_pca: pd.DataFrame | None = None
    pca_variance: tuple[float, ...] = ()
    markers: pd.DataFrame | None = None
    associations: pd.DataFrame | None = None
    summary: tuple[str, ...] = ()
    methods: str = ""
    design: Design | None = None
    sections: tuple[Section, ...] = ()
