"""GSEA of several rankings of the same genes, such as the contrasts of an experiment."""

import numpy as np
import pandas as pd

from ..model.gene_matches import GeneMatch
from ..model.gene_sets import GeneSets
from ..runtime.messages import progress
from ..stats.corrections import benjamini_hochberg
from .preranked import one_for_each_gene
from .running_sums import enrichment_scores, ranked, set_index, step_weights
from .set_scores import Problem, leading_edges, problem_of
from .shared_null import SharedNull

_LIMITS = (15, 500)
_MAY_HAVE_MOVED = 0.25  # as an FDR


def gsea_of_each(scores: pd.DataFrame, match: GeneMatch, sets: GeneSets, seed: int) -> pd.DataFrame:
    """For each column of scores (`test`), its sets from the best down. `match` is that of the rows."""
    tables, null, n_genes = {}, None, 0
    with progress("GSEA of each contrast", scores.shape[1]) as advance:
        for test, column in scores.items():
            values, rows = one_for_each_gene(column.to_numpy(), match, "extreme")
            problem = problem_of(values, rows, match, sets, _LIMITS, 1.0, [])
            if null is None or n_genes != len(rows):  # gaps can leave a contrast with fewer genes
                null, n_genes = SharedNull(len(rows), _LIMITS, seed), len(rows)
            tables[test] = _table(problem, null)
            advance(1)
    return pd.concat(tables, names=["test", None]).reset_index(level=0).reset_index(drop=True)


def _table(problem: Problem, null: SharedNull) -> pd.DataFrame:
    sizes, order = np.diff(problem.membership.indptr), ranked(problem.scores)
    es = enrichment_scores(problem.scores[None], set_index(problem.membership), 1.0)[0]
    weights = step_weights(problem.scores[order], 1.0)
    nes, p = null.tests(weights, sizes, es)
    fdr, edges = benjamini_hochberg(p), np.full(len(p), "", dtype=object)
    moved = np.flatnonzero(fdr <= _MAY_HAVE_MOVED)
    hits = problem.membership[moved].tocsc()[:, order].tocsr()
    edges[moved] = leading_edges(hits, problem.ids[order], weights, es[moved])
    names = {"term": problem.info.index, "name": problem.info["name"].to_numpy(), "size": sizes}
    table = pd.DataFrame(names | {"es": es, "nes": nes, "p": p, "fdr": fdr, "leading_edge": edges})
    return table.iloc[np.lexsort([table["term"].astype(str), -np.abs(nes), p])]
