"""Add to an analysis what its modules mean. A step whose input does not fit is skipped, with the reason."""

from collections.abc import Sequence
from dataclasses import replace

from ..model.gene_sets import GeneSets
from ..model.motif import Motif
from ..model.promoters import Promoters
from ..runtime.errors import GeneweftError, warn
from .analysis import Analysis


def with_terms(result: Analysis, sets: GeneSets, seed: int) -> Analysis:
    from ..enrichment.overrepresentation import enrich

    try:
        found = enrich(result.gene_clusters, sets, background=result.data, seed=seed)
    except GeneweftError as error:
        return _skipped(result, "Enrichment", error)
    return replace(result.with_sections(found), sources=(*result.sources, *sets.sources))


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
