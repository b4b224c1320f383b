"""GSEA of genes that are already ranked, against random sets of genes."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..model.cells import as_numbers
from ..model.gene_matches import GeneMatch
from ..model.gene_sets import Sets, as_gene_sets
from ..model.identifiers import as_ids, id_order
from ..runtime.errors import GeneweftError, check_choice, counted, some_of, warn
from ..runtime.messages import note
from ..stats.corrections import benjamini_hochberg
from .multilevel import N_CHAINS, score_tails
from .ranked_sets import Gsea
from .running_sums import ranked, step_weights
from .set_scores import Problem, gsea_result, permutation_tests, problem_of, tie_order

Duplicates = Literal["extreme", "mean", "max"]

_LEAST_P = 1e-50


def gsea_preranked(
    scores: pd.Series | Mapping[Any, float],
    sets: Sets,
    *,
    min_size: int = 15,
    max_size: int | None = 500,
    weight: float = 1.0,
    n_permutations: int = 1000,
    duplicates: Duplicates | None = None,
    seed: int = 0,
) -> Gsea:
    """Find the gene sets that lie towards either end of a ranked list.

    The enrichment score is as in `gsea`, and the null is a random set of the same size. That ignores the
    correlation between genes, so prefer `gsea` when there are samples enough. Small p-values, down to
    1e-50, come from multilevel splitting, with their error in `p_error`. The FDR is Benjamini and
    Hochberg's. Genes without a score are left out, and tied genes take a fixed order.

    Parameters
    ----------
    scores
        A signed statistic for each gene, such as t, by identifier.
    sets
        From `read_gene_sets`, `read_go` or `read_annotation`, a dict of lists, or clusters.
    min_size, max_size
        Test only sets with at least, and at most, this many of the ranked genes.
    weight
        The power of a gene's score in its step of the running sum; 0 gives the unweighted test.
    n_permutations
        Permutations for the NES, the FWER and the larger p-values.
    duplicates
        Which score a gene gets that is listed twice: the one furthest from 0, the mean or the highest.
        Without a rule a repeated identifier is an error, and of two names for a gene the extreme counts.
    seed
        Fixes the permutations.

    References
    ----------
    Korotkevich et al. 2021, Fast gene set enrichment analysis, bioRxiv 060012.

    Examples
    --------
    >>> scores = {f"g{i}": 49.5 - i for i in range(100)}
    >>> result = gw.gsea_preranked(scores, {"top": list(scores)[:10]}, min_size=5)
    >>> bool(result.table["p"][0] < 1e-10)
    True
    """
    sets = as_gene_sets(sets)
    values, ids, notes = _checked(scores, duplicates)
    match = sets.match(ids)
    values, kept = one_for_each_gene(values, match, duplicates)
    notes.append(match.summary)
    if len(kept) < len(ids):
        notes.append(f"Took the {duplicates or 'extreme'} score of each gene: {len(kept):,} of {len(ids):,}.")
    note(*notes)
    problem = problem_of(values, kept, match, sets, (min_size, max_size), weight, notes)
    parameters = {
        "min_size": min_size,
        "max_size": max_size,
        "weight": weight,
        "n_permutations": n_permutations,
        "duplicates": duplicates,
        "seed": seed,
    }
    return gsea_result(problem, random_set_tests(problem, n_permutations, seed), None, parameters)


def one_for_each_gene(
    values: np.ndarray, match: GeneMatch, duplicates: Duplicates | None
) -> tuple[np.ndarray, np.ndarray]:
    """The score of each gene that has any, and its row, in an order that settles ties."""
    order = id_order(match.ids, values[:, None])
    order = order[~np.isnan(values[order])]
    values, genes = values[order], pd.factorize(match.genes[order])[0]
    merit = values if duplicates == "max" else np.abs(values)
    kept = np.lexsort([-merit, genes])
    kept = kept[np.unique(genes[kept], return_index=True)[1]]
    values = np.bincount(genes, values) / np.bincount(genes) if duplicates == "mean" else values[kept]
    shuffle = tie_order(len(kept))
    return values[shuffle], order[kept][shuffle]


def _checked(scores: Any, duplicates: Duplicates | None) -> tuple[np.ndarray, pd.Index, list[str]]:
    if duplicates is not None:
        check_choice("duplicates", duplicates, Duplicates)
    if isinstance(scores, pd.DataFrame) and scores.shape[1] in (1, 2):
        scores = (scores.set_index(scores.columns[0]) if scores.shape[1] == 2 else scores).iloc[:, 0]
    if not isinstance(scores, pd.Series | Mapping):
        raise GeneweftError("Give the scores as a Series by gene; gw.read_ranking reads one from a file.")
    series = pd.Series(scores)
    values, ids = as_numbers(series), as_ids(series.index)
    if (text := np.isnan(values) & series.notna().to_numpy()).any():
        raise GeneweftError(f"The scores of {some_of(ids[text])} are not numbers.")
    if (infinite := np.isinf(values)).any():
        raise GeneweftError(
            f"The scores of {some_of(ids[infinite])} are infinite, as from the log of p = 0. Rank by the "
            "test statistic instead, or cap those scores."
        )
    missing = np.isnan(values)
    notes = [f"Left out {counted(missing.sum(), 'gene')} without a score: {some_of(ids[missing], 3)}."]
    values, ids = values[~missing], ids[~missing]
    if duplicates is None and ids.has_duplicates:
        raise GeneweftError(
            f"More than one score for {some_of(ids[ids.duplicated()].unique())}. Choose the one that counts "
            "with `duplicates` extreme, mean or max."
        )
    return values, ids, notes if missing.any() else []


def random_set_tests(problem: Problem, n_permutations: int, seed: int) -> pd.DataFrame:
    """Permute the genes, then refine each p-value for which multilevel splitting promises a smaller error."""
    tests = permutation_tests(problem, _shuffled, problem.scores, n_permutations, seed)
    es, n_alike, n_beyond = (tests[name].to_numpy() for name in ("es", "n_alike", "n_beyond"))
    p, share_alike = tests["p"].to_numpy().copy(), (1 + n_alike) / (1 + n_permutations)
    variance = (1 - p + 1 / (1 + n_alike)) / (1 + n_beyond)
    variance_alike = (1 - share_alike) / (1 + n_alike)
    promised = np.ceil(-np.log2(p * share_alike)) / N_CHAINS + variance_alike
    refined = np.flatnonzero(((promised < variance) | (n_beyond == 0)) & (n_alike > 0))
    weights = step_weights(problem.scores[ranked(problem.scores)], problem.weight)
    tails = score_tails(weights, np.diff(problem.membership.indptr)[refined], es[refined], seed)
    p[refined] = np.clip(np.exp(tails.log_p) / share_alike[refined], _LEAST_P, 1)
    variance[refined] = np.where(p[refined] > _LEAST_P, tails.variance + variance_alike[refined], np.nan)
    if (bounds := np.isnan(variance)).any():
        warn(f"The p-values of {some_of(problem.info.index[bounds], 3)} are smaller still than those given.")
    fdr = benjamini_hochberg(np.where(n_alike > 0, p, np.nan))
    return tests.assign(p=p, p_error=np.sqrt(variance) / np.log(2), fdr=fdr)


def _shuffled(scores: np.ndarray, streams: list[np.random.Generator]) -> np.ndarray:
    return np.array([stream.permutation(scores) for stream in streams])
