"""Add to an analysis what its modules mean. A step whose input does not fit is skipped, with the reason."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..model.expression import Expression
from ..model.gene_matches import GeneMatch
from ..model.gene_sets import GeneSets
from ..model.motif import Motif
from ..model.promoters import Promoters
from ..model.section import PlainSection, Section
from ..runtime.errors import GeneweftError, warn
from .analysis import Analysis


def with_terms(result: Analysis, sets: GeneSets, seed: int) -> Analysis:
    from ..enrichment.overrepresentation import enrich

    try:
        found = enrich(result.gene_clusters, sets, background=result.data, seed=seed)
    except GeneweftError as error:
        return _skipped(result, "Enrichment", error)
    data = _with_symbols(result.data, sets, found.match)
    if not isinstance(found, Section):
        found = PlainSection("enrichment", frames={"enrichment": found.table}, sentences=found.notes[-1:])
    return replace(result.with_sections(found), data=data, sources=(*result.sources, *sets.sources))


def _with_symbols(data: Expression, sets: GeneSets, match: GeneMatch) -> Expression:
    """Add the annotation's names, where the data have only accessions such as Ensembl's."""
    if any("symbol" in str(name).lower() for name in data.gene_info):
        return data
    symbols = pd.Index(np.where(match.matched, sets.genes.astype(str)[match.set_genes.clip(0)], ""))
    telling = (symbols != pd.Index(match.labels).astype(str)) & symbols.str.contains("[A-Za-z]")
    if telling.sum() <= match.matched.sum() / 2:
        return data
    return replace(
        data, gene_info=data.gene_info.assign(symbol=symbols.to_numpy())[["symbol", *data.gene_info]]
    )


def with_motifs(result: Analysis, promoters: Promoters, known: Sequence[Motif] | None) -> Analysis:
    from ..regulation.cluster_motifs import find_motifs

    try:
        found = find_motifs(result.gene_clusters, promoters, known=known, gene_info=result.data.gene_info)
    except GeneweftError as error:
        return _skipped(result, "The search for motifs", error)
    result = result.with_sections(replace(found, stem="motifs"))
    return replace(result, sources=(*result.sources, *promoters.sources))


def _skipped(result: Analysis, step: str, error: GeneweftError) -> Analysis:
    warn(sentence := f"{step} was skipped. {error}")
    return replace(result, account=(*result.account, sentence))
