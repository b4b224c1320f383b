"""Several methods over a range of cluster numbers, beside the random control."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
import pandas as pd

from ...clustering.methods import choose_method
from ...distance.agglomeration.dispatch import Linkage
from ...distance.metrics import Metric
from ...distance.usable import set_aside_unusable
from ...model.expression import Data, Expression, as_expression
from ...model.gene_sets import Sets, as_gene_sets
from ...model.methods import Method
from ...model.partition import Clusters, Partition, numbered_by_size
from ...runtime.errors import GeneweftError, check_choice, check_count, warn
from ...runtime.messages import muted
from ...runtime.parallel import on_threads, run_tasks
from ...runtime.seeds import random_stream
from ...runtime.signatures import as_list
from ...validation.agreement import adjusted_rand, rand_index
from ...validation.compactness import as_compared, shape_with
from ...validation.groups import mean_by_size
from ...validation.merit import column_folds, control_merit, fold_merits
from ...validation.reclustering import Call, cluster_counts, in_id_order, labels_of_all
from ...validation.recovery import ABSENT, Tally
from ...validation.resampling import drawn_rows
from ...validation.silhouette import Silhouettes, silhouettes_of_each
from .ranking import CONTROL, Comparison

Contender = Literal[
    "average", "complete", "single", "centroid", "ward",
    "hierarchical", "divisive", "kmeans", "kmedoids", "som", "cast", "fuzzy", "mixture", "random",
]  # fmt: skip

_MOST_ITEMS_FOR_FEW = 300
_FEW, _MANY = (2, 3, 4, 5, 6, 8), (2, 4, 6, 9, 16, 30)
_TANGO_DRAWS = 199
# In noise, the explained share of k clusters has a standard error of about √((k - 1) / columns) / items.
_ERRORS_OF_CHANCE = 3.5
_LEAST_EXPLAINED = 0.01


class _Job(NamedTuple):
    methods: Mapping[str, Method]
    expression: Expression
    scored: np.ndarray
    counts: list[int]
    folds: list[np.ndarray]
    seed: int


_WHOLE, _DRAW, _FOLD = range(3)


def compare(
    data: Data,
    *,
    methods: Sequence[Contender] | Mapping[str, Method] = ("average", "ward", "kmeans"),
    n_clusters: Sequence[int] | None = None,
    metric: Metric = "pearson",
    classes: Clusters | None = None,
    gene_sets: Sets | None = None,
    n_draws: int = 10,
    n_folds: int = 5,
    seed: int = 0,
) -> Comparison:
    """Run several methods with several numbers of clusters, and rank the results beside random clusters.

    The score is explained x stability. Explained is 1 less the figure of merit over that of random
    clusters: it rises with finer clusters, and is near 0 for one giant cluster. Stability is the bootstrap
    Jaccard index of the average item's cluster, which falls once clusters are too fine. Classes and gene
    sets never enter the score, and so remain independent evidence. All methods see the same draws and
    folds. Each runs 1 + `n_draws` + `n_folds` times, for every number of clusters unless it gives a tree.

    Parameters
    ----------
    data
        The items are its rows. Those that the metric cannot compare are set aside, in `dropped`.
    methods
        Names of methods, or of linkages for a tree. In Python, also a dict of your own functions.
    n_clusters
        The numbers of clusters to try. By default from 2 to 8, or to 30 if there are over 300 items.
    metric
        The distance that the named methods use and that shapes are measured by.
    classes
        Known labels to hold the clusters against.
    gene_sets
        GO or other gene sets to test the clusters for.
    n_draws
        Bootstrap draws for stability.
    n_folds
        The groups in which columns are left out, for the figure of merit.
    seed
        Sets the draws, the folds and the methods' random choices.

    Examples
    --------
    >>> import numpy as np, geneweft as gw
    >>> values = np.random.default_rng(0).normal(np.kron(4 * np.eye(3), np.ones((20, 4))))
    >>> gw.compare(values, methods=["kmeans", "ward"]).best.n_clusters
    3
    """
    data = as_expression(data)
    given = set_aside_unusable(data, metric)
    contenders = _contenders(methods, metric)
    counts = _counts(n_clusters, len(given.genes))
    check_count("n_draws", n_draws, most=10_000)
    folds = column_folds(given.shape[1], n_folds, seed)
    _check_evidence(given, classes, gene_sets := None if gene_sets is None else as_gene_sets(gene_sets))
    expression, rows = in_id_order(given)
    job = _Job(contenders, expression, as_compared(expression, metric).values, counts, folds, seed)

    runs = _run_all(job, n_draws)
    control = control_merit(job.scored)
    partitions, records = {}, []
    for name, (whole, draws, merits) in runs.items():
        for place, count in enumerate(counts):
            labels = numbered_by_size(whole[place] - 1)
            parameters = {"n_clusters": count, "metric": metric}
            by_input = pd.Series(labels[np.argsort(rows)], given.genes)
            partitions[name, count] = Partition(by_input, name, parameters=parameters)
            sizes, explained = np.bincount(labels)[1:], 1 - merits[place] / control
            stability = mean_by_size(Tally.of(labels, draws[:, place]).jaccard, sizes)
            measures = {"explained": explained, "stability": stability, "merit": merits[place]}
            records.append({"method": name, "n_clusters": count, "score": explained * stability, **measures})

    divided = [partition for partition in partitions.values() if partition.n_clusters > 1]
    widths = dict(zip(divided, silhouettes_of_each(given, divided, metric), strict=True))

    @muted()
    def describe(partition: Partition) -> dict[str, float]:
        shape = _shape(given, partition, widths.get(partition))
        return shape | _evidence(given, partition, classes, gene_sets, seed)

    described = on_threads(describe, partitions.values(), "Scoring")
    table = pd.concat([pd.DataFrame(records), pd.DataFrame(described)], axis=1)
    agreement = pd.DataFrame(
        _agreements(partitions), columns=["n_clusters", "method", "other", "adjusted_rand"]
    )
    means = agreement[agreement["other"] != CONTROL].groupby(["method", "n_clusters"])["adjusted_rand"].mean()
    table.insert(table.columns.get_loc("largest") + 1, "agreement", means.reindex(partitions).to_numpy())
    table = table.sort_values("score", ascending=False, kind="stable", ignore_index=True)
    table.insert(0, "rank", table.index + 1)
    best = table.iloc[0]
    chance = _ERRORS_OF_CHANCE * np.sqrt((best["n_clusters"] - 1) / given.shape[1]) / len(rows)
    beats_chance = best["method"] != CONTROL and best["explained"] > max(chance, _LEAST_EXPLAINED)
    options = {"metric": metric, "n_draws": n_draws, "n_folds": n_folds, "seed": seed}
    return Comparison(
        table, agreement, partitions, bool(beats_chance), given.dropped[len(data.dropped) :], options
    )


def named_method(name: str, metric: str) -> Method:
    """A method, or the tree of a linkage, that waits for its number of clusters."""
    if name in get_args(Linkage):
        return choose_method("hierarchical", metric=metric, linkage=name)
    return choose_method(name, count_later=True, metric=None if name == CONTROL else metric)


def _contenders(methods: Sequence[str] | Mapping[str, Method], metric: str) -> dict[str, Method]:
    if isinstance(methods, Mapping):
        found = {str(name): Call.of(method).method for name, method in methods.items()}
    else:
        found = {}
        for name in as_list(methods):
            check_choice("Each of methods", name, Contender)
            found[name] = named_method(name, metric)
    if not found.keys() - {CONTROL}:
        raise GeneweftError("Name at least one method to compare with random clusters.")
    return found | {CONTROL: named_method(CONTROL, metric)}


def _counts(n_clusters: Sequence[int] | None, n_items: int) -> list[int]:
    most = n_items // 2
    if n_clusters is None:
        n_clusters = [k for k in (_FEW if n_items <= _MOST_ITEMS_FOR_FEW else _MANY) if k <= max(most, 2)]
    return cluster_counts(
        n_clusters, 2, most, f"a bootstrap draw holds little over half of the {n_items:,} items"
    )


def _check_evidence(given: Expression, classes: Clusters | None, gene_sets: Any) -> None:
    """Fail now, not after the work, on labels or sets that are about other items."""
    if classes is not None:
        adjusted_rand(pd.Series(1, given.genes), classes)
    if gene_sets is not None:
        gene_sets.match(given.genes, given.gene_info)


def _run_all(job: _Job, n_draws: int) -> dict[str, tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """For each method: its labels of the whole data and of each draw, and its figures of merit."""
    steps = [(_WHOLE, 0), *((_DRAW, i) for i in range(n_draws)), *((_FOLD, i) for i in range(len(job.folds)))]
    results = run_tasks(_run, job, [(name, *step) for name in job.methods for step in steps], "Comparing")
    runs, failures = {}, []
    for place, name in enumerate(job.methods):
        own: list[Any] = results[place * len(steps) : (place + 1) * len(steps)]
        if error := next((result for result in own if isinstance(result, GeneweftError)), None):
            failures.append(f"{name} failed: {error}")
        else:
            runs[name] = own[0], np.array(own[1 : n_draws + 1]), np.sum(own[n_draws + 1 :], axis=0)
    if not runs.keys() - {CONTROL}:
        raise GeneweftError(failures[0])
    for failure in failures:
        warn(f"Left out of the comparison, as {failure}")
    return runs


def _run(job: _Job, task: tuple[str, int, int]) -> np.ndarray | GeneweftError:
    name, kind, number = task
    method, random, n_items = job.methods[name], random_stream(job.seed, kind, number), len(job.scored)
    try:
        if kind == _FOLD:
            figures = fold_merits(method, job.expression, job.counts, job.folds[number], job.scored, random)
            return np.nansum(figures, axis=0)
        rows = drawn_rows(n_items, "bootstrap", random) if kind == _DRAW else np.arange(n_items)
        labels = np.full((len(job.counts), n_items), ABSENT, dtype=np.int32)
        counts = [min(count, len(rows)) for count in job.counts]
        labels[:, rows] = labels_of_all(method, job.expression.take(rows), counts, random)
    except GeneweftError as error:
        return error
    return labels


def _shape(given: Expression, partition: Partition, widths: Silhouettes | None) -> dict[str, float]:
    figures = [np.nan] * 4
    if widths:
        shape = shape_with(given, widths)
        figures = [shape.silhouettes.mean, shape.davies_bouldin, shape.tightness, shape.separation]
    named = dict(zip(("silhouette", "davies_bouldin", "tightness", "separation"), figures, strict=True))
    return named | {"largest": partition.sizes.max() / len(given.genes)}


def _evidence(
    given: Expression, partition: Partition, classes: Clusters | None, gene_sets: Any, seed: int
) -> dict[str, float]:
    evidence = {} if classes is None else {"adjusted_rand": adjusted_rand(partition, classes)}
    if gene_sets is not None and partition.n_clusters:
        from ...enrichment.overrepresentation import enrich

        telling = enrich(
            partition, gene_sets, background=given, n_draws=_TANGO_DRAWS, max_rows=1, seed=seed
        ).telling
        evidence |= {"enriched": telling["cluster"].nunique() / partition.n_clusters, "terms": len(telling)}
    return evidence


def _agreements(partitions: Mapping[tuple[str, int], Partition]) -> Iterator[tuple[int, str, str, float]]:
    for ((name, count), first), ((other, other_count), second) in combinations(partitions.items(), 2):
        if count == other_count:
            index = rand_index(first.labels.to_numpy(), second.labels.to_numpy())
            yield from ((count, name, other, index), (count, other, name, index))
