"""From observed and permuted enrichment scores to GSEA's table."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ..model.gene_matches import GeneMatch
from ..model.gene_sets import GeneSets
from ..runtime.errors import GeneweftError, check_count, counted, some_of, warn
from ..runtime.memory import require_memory
from ..runtime.messages import note
from ..runtime.parallel import on_threads, run_tasks, spans
from ..runtime.seeds import random_stream
from .ranked_sets import LEVEL, Gsea, ends_of
from .running_sums import (
    BATCH,
    TOLERANCE,
    SetIndex,
    enrichment_scores,
    leading_edge,
    ranked,
    set_index,
    step_weights,
)
from .size_limits import within_limits

_MANY_TIES = 0.05
_COLUMNS = ["term", "name", "size", "es", "nes", "p", "p_error", "fdr", "fwer", "leading_edge"]


class Problem(NamedTuple):
    """The genes' scores and the sets that can be tested on them."""

    ids: pd.Index
    scores: np.ndarray
    weight: float
    membership: sparse.csr_array
    info: pd.DataFrame
    skipped: pd.DataFrame
    match: GeneMatch
    notes: list[str]
    sources: tuple[Path, ...]


def tie_order(n_genes: int) -> np.ndarray:
    """A fixed shuffle of genes sorted by name. Ties in that order itself would put families side by side."""
    return random_stream(0).permutation(n_genes)


def problem_of(
    scores: np.ndarray,
    rows: np.ndarray,
    match: GeneMatch,
    sets: GeneSets,
    limits: tuple[int, int | None],
    weight: float,
    notes: list[str],
) -> Problem:
    """`scores` belong to the `rows` of `match`."""
    if not 0 <= weight <= 10:
        raise GeneweftError(f"weight must be from 0 (unweighted) to 10, and is usually 1, not {weight}.")
    if scores.min() == scores.max():
        raise GeneweftError("All genes have the same score, so there is no ranking.")
    membership = match.membership.tocsc()[:, rows].tocsr()
    sizes = np.diff(membership.indptr)
    reasons = np.select(
        [
            ~within_limits(sizes, *limits),
            sizes == len(scores),
            (membership @ (scores != 0).astype(np.int32) == 0) & (weight > 0),
        ],
        [
            "outside the limits on size",
            "it holds every ranked gene",
            "not testable, as all its genes score 0",
        ],
        "",
    )
    skipped = pd.DataFrame({"term": sets.terms, "size": sizes, "reason": reasons})[reasons != ""]
    if (tied := pd.Series(scores).duplicated(keep=False).mean()) > _MANY_TIES:
        warn(f"{tied:.0%} of the genes tie with another, and take a fixed but arbitrary order.")
    if weight > 0 and not scores.min() < 0 < scores.max():
        warn(
            "The scores all have one sign, so the weights favour one end of the ranking. Rank by a signed "
            "statistic, or pass `weight` 0 for the unweighted test."
        )
    tested = np.flatnonzero(reasons == "")
    ids = pd.Index(match.labels[rows])
    return Problem(
        ids,
        scores,
        weight,
        membership[tested],
        sets.info.iloc[tested],
        skipped,
        match,
        [*sets.notes, *notes],
        sets.sources,
    )


class Permuted(NamedTuple):
    """What a worker needs. `scores(source, streams)` gives a row of gene scores for each random stream."""

    scores: Callable[[Any, list[np.random.Generator]], np.ndarray]
    source: Any
    sets: SetIndex
    weight: float
    seed: int


def permutation_tests(
    problem: Problem,
    scores: Callable[[Any, list[np.random.Generator]], np.ndarray],
    source: Any,
    n_permutations: int,
    seed: int,
) -> pd.DataFrame:
    """A row for each set. Of `n_alike` nulls of its sign, `n_beyond` are as extreme."""
    check_count("n_permutations", n_permutations, least=10)
    require_memory(40 * n_permutations * len(problem.info), "GSEA", "Use fewer permutations or fewer sets.")
    job = Permuted(scores, source, set_index(problem.membership), problem.weight, seed)
    es = enrichment_scores(problem.scores[None], job.sets, problem.weight)[0]
    null = np.concatenate(run_tasks(_permute, job, spans(n_permutations, BATCH), "Permuting"))
    sides = on_threads(lambda sign: _one_side(sign, es, null), [s for s in (1, -1) if (s * es > 0).any()])
    # A score of exactly 0 has no side, and every permutation is as extreme.
    level = {"nes": 0.0, "fdr": 1.0, "fwer": 1.0, "n_alike": len(null), "n_beyond": len(null)}
    tests = pd.concat([*sides, pd.DataFrame(level, index=np.flatnonzero(es == 0))]).sort_index()
    return tests.assign(es=es, p=(1 + tests["n_beyond"]) / (1 + tests["n_alike"]))


def _one_side(sign: int, es: np.ndarray, null: np.ndarray) -> pd.DataFrame:
    """The sets whose score has this sign, against the permuted scores that have it."""
    side, mine = sign * null, np.flatnonzero(sign * es > 0)
    np.maximum(side, 0.0, out=side)
    n_alike = (side > 0).sum(axis=0)
    n_beyond = (side >= np.maximum(sign * es - TOLERANCE, TOLERANCE)).sum(axis=0)
    scale = n_alike / np.maximum(side.sum(axis=0), TOLERANCE)
    side *= scale
    nes = (sign * es * scale)[mine]
    fwer = (1 + _at_least(side.max(axis=1), nes)) / (1 + len(null))
    expected = (1 + _at_least(side.ravel(), nes)) / (1 + n_alike.sum())
    fdr = np.minimum(1.0, expected * len(nes) / _at_least(nes.copy(), nes))
    columns = {
        "nes": sign * nes,
        "fdr": fdr,
        "fwer": fwer,
        "n_alike": n_alike[mine],
        "n_beyond": n_beyond[mine],
    }
    return pd.DataFrame(columns, index=mine)


def _permute(job: Permuted, batch: slice) -> np.ndarray:
    streams = [random_stream(job.seed, permutation) for permutation in range(batch.start, batch.stop)]
    return enrichment_scores(job.scores(job.source, streams), job.sets, job.weight)


def _at_least(values: np.ndarray, bars: np.ndarray) -> np.ndarray:
    """How many values reach each bar. Sorts them in place."""
    values.sort()
    return len(values) - np.searchsorted(values, bars - TOLERANCE)


def leading_edges(hits: sparse.csr_array, genes: pd.Index, weights: np.ndarray, es: np.ndarray) -> list[str]:
    """The genes that make each set's score. `hits` has the sets by the ranked genes."""
    ids = genes.to_numpy()
    return [
        ";".join(ids[leading_edge(hits.indices[start:stop], weights, score)].tolist())
        for (start, stop), score in zip(pairwise(hits.indptr.tolist()), es.tolist(), strict=True)
    ]


def gsea_result(
    problem: Problem, tests: pd.DataFrame, classes: tuple[str, str] | None, parameters: dict[str, Any]
) -> Gsea:
    order = ranked(problem.scores)
    hits = problem.membership.tocsc()[:, order].tocsr()
    ranking = pd.Series(problem.scores[order], problem.ids[order], name="score")
    weights = step_weights(problem.scores[order], problem.weight)
    table = tests.assign(
        term=problem.info.index,
        name=problem.info["name"].to_numpy(),
        size=np.diff(hits.indptr),
        leading_edge=leading_edges(hits, ranking.index, weights, tests["es"].to_numpy()),
    )
    no_null = table.loc[table["n_alike"] == 0, ["term", "size"]]
    skipped = pd.concat([problem.skipped, no_null.assign(reason="no permutation gave a score of its sign")])
    if len(odd := skipped[skipped["reason"] != "outside the limits on size"]):
        warn(f"Could not test {some_of([f'{term} ({reason})' for term, _, reason in odd.to_numpy()], 3)}.")
    # Plain permutations tie at their smallest p, and there the FDR goes by the NES.
    rows = np.lexsort([table["term"].astype(str), -table["nes"].abs(), table["p"] * ("p_error" in table)])
    rows = rows[table["n_alike"].to_numpy()[rows] > 0]
    table = table.iloc[rows][[column for column in _COLUMNS if column in table]].reset_index(drop=True)
    top, bottom = ends_of(classes)
    found = table.loc[table["fdr"] < LEVEL, "es"]
    finding = (
        f"Tested {counted(len(table), 'set')} on {counted(len(order), 'gene')}, and skipped "
        f"{len(skipped):,}. At FDR < {LEVEL}: {(found > 0).sum():,} {top}, {(found < 0).sum():,} {bottom}."
    )
    note(finding)
    notes = (*problem.notes, finding)
    match = replace(problem.match, membership=problem.match.membership[:0])  # `hits` has what was tested
    return Gsea(
        table,
        skipped.reset_index(drop=True),
        ranking,
        hits[rows],
        classes,
        match,
        notes,
        parameters,
        problem.sources,
    )
