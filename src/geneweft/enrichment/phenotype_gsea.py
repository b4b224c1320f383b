"""GSEA of an expression matrix against a phenotype (Subramanian et al. 2005)."""

from collections.abc import Sequence
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from ..model.expression import Data, as_expression
from ..model.gene_sets import Sets, as_gene_sets
from ..runtime.blas import serial_blas
from ..runtime.errors import GeneweftError, check_choice, counted, some_of
from ..runtime.messages import note
from .phenotypes import Distance, Phenotype, Ranker, RankingMetric, as_phenotype, chosen_metric, ranker
from .preranked import random_set_tests
from .ranked_sets import Gsea, class_title, higher_in
from .relabelling import Relabelling, relabelling_of
from .set_scores import gsea_result, permutation_tests, problem_of, tie_order

Permute = Literal["phenotype", "genes"]


def gsea(
    data: Data,
    phenotype: Any,
    sets: Sets,
    *,
    contrast: Sequence[str] = (),
    metric: RankingMetric | None = None,
    permute: Permute = "phenotype",
    block: Sequence[str] = (),
    batch: Sequence[str] = (),
    min_size: int = 15,
    max_size: int | None = 500,
    weight: float = 1.0,
    n_permutations: int = 1000,
    seed: int = 0,
) -> Gsea:
    """Find the gene sets that rise or fall with a phenotype.

    Genes are ranked by their score r against the phenotype. Down that list, a set's running sum rises by
    |r| ** weight (as a share of the set's total) at each member, and falls by an equal step at every other
    gene; `es` is its signed extreme. Permuting the phenotype keeps the correlation between genes. `nes` is
    `es` over the mean size of the set's permuted scores of that sign, p is (b + 1) / (m + 1) for b as
    extreme among those m, and FDR and FWER compare the NES with the permuted NES of all sets.

    Scores use the values that a gene has; with too few it scores 0. Samples without a phenotype are left
    out. Of several rows for one gene, that with the highest mean counts. Tied genes take a fixed order.
    Time grows with permutations times the total size of the sets.

    Parameters
    ----------
    data
        Genes by samples, normalised. Probes are matched through their symbols in `gene_info`.
    phenotype
        The name of a column of the sample sheet, a Series by sample, a value for each sample in order, or
        clusters of the samples. Numbers are taken as numbers if there are more than two different ones.
    sets
        From `read_gene_sets`, `read_go` or `read_annotation`, a dict of lists, or clusters of genes.
    contrast
        Two classes to compare, or one to compare with the rest. Positive scores mean higher in the first.
        By default a class named like a control comes second.
    metric
        What to rank the genes by. By default signal_to_noise for two classes, and pearson for numbers.
    permute
        What to permute. Genes give smaller p-values that are too hopeful, but need few samples.
    block, batch
        The sheet's columns of donors or pairs, and of batches, or "none"; by default as `read_design` finds
        them. The phenotype is permuted within them, and a patient's samples keep one phenotype together.
    min_size, max_size
        Test only sets with at least, and at most, this many of the ranked genes.
    weight
        The power of a gene's score in its step of the running sum; 0 gives the unweighted test.
    n_permutations
        The number of permutations.
    seed
        Fixes the permutations.

    References
    ----------
    Subramanian et al. 2005, PNAS 102:15545.

    Examples
    --------
    >>> import numpy as np
    >>> values = np.random.default_rng(0).normal(size=(200, 20))
    >>> values[:20, :10] += 2
    >>> result = gw.gsea(values, ["a"] * 10 + ["b"] * 10, {"up": range(20), "other": range(50, 90)})
    >>> result.table["term"][0]
    'up'
    """
    check_choice("permute", permute, Permute)
    expression, sets = as_expression(data), as_gene_sets(sets)
    if expression.scale == "counts" or (expression.scale == "unknown" and _are_raw_counts(expression.values)):
        raise GeneweftError("Raw counts rank genes by library size. Normalise them first, with gw.prepare.")
    trait = as_phenotype(expression, phenotype, contrast)
    metric = chosen_metric(metric, trait, expression)
    used = ~np.isnan(trait.values)
    ordered = (expression if used.all() else expression.T.take(used).T).by_id()
    values = trait.values[used][ordered.columns]
    values = pd.Series(values).rank().to_numpy() if metric == "spearman" else values
    match = sets.match(expression.genes, expression.gene_info)
    rows = _one_row_per_gene(ordered.values, match.genes[ordered.rows])

    notes = [_comparison(trait, metric), match.summary]
    if not used.all():
        notes.insert(
            1, f"Left out {counted((~used).sum(), 'sample')}: {some_of(expression.samples[~used], 3)}."
        )
    if len(rows) < len(ordered.rows):
        notes.append(
            f"{counted(len(ordered.rows), 'row')} measure {counted(len(rows), 'gene')}; each is ranked "
            "by its row with the highest mean."
        )
    note(*notes)
    scorer = ranker(ordered.values[rows], metric)
    with serial_blas():
        scores = scorer.scores(values[None])[0]
    problem = problem_of(scores, ordered.rows[rows], match, sets, (min_size, max_size), weight, notes)
    if permute == "genes":
        tests = random_set_tests(problem, n_permutations, seed)
    else:
        samples = np.flatnonzero(used)[ordered.columns]
        relabelling, sentences = relabelling_of(expression, samples, values, block, batch)
        problem.notes.extend(sentences)
        tests = permutation_tests(problem, _rescored, (scorer, relabelling), n_permutations, seed)
    parameters = {
        "contrast": trait.classes,
        "metric": metric,
        "permute": permute,
        "min_size": min_size,
        "max_size": max_size,
        "weight": weight,
        "n_permutations": n_permutations,
        "seed": seed,
    }
    return gsea_result(problem, tests, trait.classes, parameters)


def _are_raw_counts(values: np.ndarray) -> bool:
    """A genome's worth of whole numbers from 0 up, with unequal totals."""
    if len(values) < 1000 or values.min(initial=1) != 0 or (values != np.rint(values)).any():
        return False
    totals = values.sum(axis=0)
    return bool(totals.max() > 1.25 * totals.min())


def _one_row_per_gene(values: np.ndarray, genes: np.ndarray) -> np.ndarray:
    """Chosen without a look at the phenotype, so that permutations stay fair. Empty rows are left out."""
    counts = np.count_nonzero(~np.isnan(values), axis=1)
    rows = np.lexsort([-np.nansum(values, axis=1) / np.maximum(counts, 1), genes])
    rows = rows[counts[rows] > 0]
    if not len(rows):
        raise GeneweftError("These samples have no values.")
    rows = np.sort(rows[np.unique(genes[rows], return_index=True)[1]])
    return rows[tie_order(len(rows))]


def _comparison(trait: Phenotype, metric: str) -> str:
    if trait.classes is None:
        likeness = "nearness to" if metric in get_args(Distance) else "correlation with"
        return f"Ranked genes by their {metric} {likeness} {trait.name}."
    first, second = (
        f"{class_title(name)} ({counted((trait.values == code).sum(), 'sample')})"
        for name, code in zip(trait.classes, (1, 0), strict=True)
    )
    return (
        f"Ranked genes by {metric}: {first} against {second} in {trait.name}. "
        f"Positive scores mean {higher_in(trait.classes[0])}."
    )


def _rescored(source: tuple[Ranker, Relabelling], streams: list[np.random.Generator]) -> np.ndarray:
    scorer, relabelling = source
    return scorer.scores(np.array([relabelling.draw(stream) for stream in streams]))
