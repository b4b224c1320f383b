"""All checks of one clustering, whichever tool made it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from ...clustering.methods import TreeThenCut
from ...clustering.trees.agglomerative import hierarchical
from ...distance.metrics import DIFFERENCES, Metric
from ...model.expression import Data, Expression, as_expression
from ...model.identifiers import find_ids
from ...model.methods import Method
from ...model.partition import Clusters, Partition, as_partition
from ...runtime.errors import GeneweftError, check_choice, check_count, counted, some_of, warn
from ...runtime.messages import muted, note, progress
from ...runtime.seeds import random_stream
from ...validation.agreement import adjusted_rand, contingency, rand_index
from ...validation.compactness import Shape, as_compared, cluster_shape
from ...validation.consensus_clustering import Consensus, consensus
from ...validation.gap import Gap, gap_statistic
from ...validation.merit import Merit, figure_of_merit
from ...validation.multiscale_bootstrap import Support, branch_support
from ...validation.reclustering import in_id_order, labels_of_all
from ...validation.resampling import DISSOLVED, FEWEST_ITEMS, STABLE, Scheme, Stability, stability
from ...validation.silhouette import metric_of
from .comparison import named_method
from .recipes import COUNT_DECIDERS, Recipe

Check = Literal["merit", "gap", "consensus", "support"]

_MOST_FOR_A_MATRIX = 3000
_STARTS_AMONG_MANY = 3
_DRAWS_OF_AUTOMATIC_METHODS = 20
_FAR = 0.4


@dataclass(frozen=True, eq=False, repr=False)
class Assessment:
    """The evidence for a clustering. A check that was not asked for, or that cannot apply, is None.

    Attributes
    ----------
    partition
        The clusters, with each item's `silhouette`, `neighbour` and `confidence` in the details.
    table
        A row for each cluster: the columns of `shape.table` and `stability.table`.
    summary
        What was done and found, in plain sentences.
    """

    partition: Partition
    table: pd.DataFrame
    summary: tuple[str, ...]
    shape: Shape | None = None
    stability: Stability | None = None
    adjusted_rand: float | None = None
    contingency: pd.DataFrame | None = None
    merit: Merit | None = None
    gap: Gap | None = None
    consensus: Consensus | None = None
    support: Support | None = None

    def __repr__(self) -> str:
        table = self.table.to_string(index=False, max_rows=20, float_format="{:.2f}".format)
        return "\n".join([*self.summary, table])


class _StandIn(NamedTuple):
    agreement: float
    name: str
    metric: Metric
    method: Method

    @property
    def sentence(self) -> str:
        name = "k-means" if self.name == "kmeans" else f"{self.name} linkage"
        return (
            f"No method is named, so {name} ({self.metric}) stands in: of those tried, it comes closest to "
            f"these clusters (adjusted Rand index {self.agreement:.2f})."
        ) + (
            self.agreement < _FAR
        ) * " That is far off, so low stability may only show that the methods differ."


def validate(
    data: Data,
    clusters: Clusters,
    method: Method | Recipe | None = None,
    *,
    classes: Clusters | None = None,
    metric: Metric | None = None,
    checks: Collection[Check] = (),
    max_clusters: int | None = None,
    scheme: Scheme = "bootstrap",
    n_draws: int | None = None,
    seed: int = 0,
) -> Assessment:
    """Judge one clustering by its shape, its stability and, if there are any, known classes.

    Only the rows that `clusters` lists take part. A Partition from geneweft knows its method. For other
    labels with no method, k-means and the usual trees are tried, and the one that best reproduces the
    clusters stands in. A cluster that a stand-in keeps finding is stable; one that it misses may still hold
    under the method that made it.

    Parameters
    ----------
    data
        The items are its rows.
    clusters
        A Partition, or labels by identifier.
    method
        The function that made the clusters, as in `stability`. By default the one on their record.
    classes
        Known labels to hold the clusters against.
    metric
        The distance that shapes are measured by. By default that of the clusters, or of the stand-in.
    checks
        Further, slower checks of the method: the figure of merit, the gap statistic and consensus, each over
        a range of cluster numbers, and the support of its tree's branches.
    max_clusters
        The end of that range. By default 10, or two more than there are clusters.
    scheme
        How the data are disturbed for stability: by the bootstrap, by half-samples or by added noise.
    n_draws
        The number of draws. By default 100; 1,000 for consensus and at each scale of support; and 20 where
        `gene_modules` or `subtypes` is run again.
    seed
        Sets the draws.
    """
    for check in [checks] if isinstance(checks, str) else checks:
        check_choice("Each of checks", check, Check)
    expression, partition = _listed_rows(as_expression(data), as_partition(clusters))
    count, assigned = partition.n_clusters, partition.labels.to_numpy() > 0
    if not count:
        raise GeneweftError("All items are unassigned, so there are no clusters to judge.")
    summary = [
        f"{counted(count, 'cluster')} of {counted(len(assigned), 'item')}, {(~assigned).sum():,} unassigned."
    ]
    found: dict[str, Any] = {}
    if classes is not None:
        # Among named clusters, items without a name would be left out, and dropping hard ones would pay.
        named = replace(partition, names=partition.names and {0: "unassigned", **partition.names})
        found["adjusted_rand"] = adjusted_rand(named, classes)
        with muted():
            found["contingency"] = contingency(named, classes)
    method = method or Recipe.recorded(partition.method, partition.parameters)
    if isinstance(method, Recipe):
        summary.append(f"The method {method.name} is run again on each draw.")
        if n_draws is None and method.is_automatic:
            n_draws = _DRAWS_OF_AUTOMATIC_METHODS
        method, own_metric = method.method(count)
        metric = metric or own_metric
    metric = metric or (metric_of(partition) if "metric" in partition.parameters else None)
    resampled, judged = expression, partition
    if method is None:
        resampled, judged = expression.take(assigned), Partition(partition.labels[assigned])
        best = _stand_in(resampled, judged.labels.to_numpy(), metric, "support" in checks, seed)
        method, metric = best.method, best.metric
        summary.append(best.sentence)
    metric = metric or "euclidean"
    drawing: dict[str, Any] = {"seed": seed} | ({} if n_draws is None else {"n_draws": n_draws})
    most = max(count + 2, min(10, len(resampled.genes) // 2)) if max_clusters is None else max_clusters
    check_count("max_clusters", most, least=2)
    found |= _further_checks(resampled, method, metric, checks, most, drawing)
    if count > 1:
        found["shape"] = cluster_shape(expression, partition, metric=metric)
    if count > 1 and len(resampled.genes) >= max(FEWEST_ITEMS, 2 * count):
        found["stability"] = stability(resampled, method, judged, scheme=scheme, **drawing)
    result = _with_tables(Assessment(partition, pd.DataFrame(), (), **found))
    for sentence in (summary := [*summary, *_findings(result)]):
        note(sentence)
    return replace(result, summary=tuple(summary))


def _listed_rows(expression: Expression, partition: Partition) -> tuple[Expression, Partition]:
    """The rows that a partition lists, and the partition with exactly those, in their order."""
    labels = partition.labels_for(expression.genes)
    listed = find_ids(expression.genes, partition.ids, "the clusters") >= 0
    if not listed.all():
        note(f"Left out {counted(int((~listed).sum()), 'row')} that the clusters do not list.")
    known = expression.genes.astype(str).append(pd.Index(expression.dropped["id"]).astype(str))
    absent = (
        partition.ids[find_ids(partition.ids, known.unique(), "the data") < 0]
        if listed.sum() < len(partition.ids)
        else []
    )
    if len(absent):
        warn(f"The data lack {counted(len(absent), 'item')} of the clusters: {some_of(absent, 3)}.")
    kept = expression.take(listed)
    labels = pd.Series(labels[listed], kept.genes)
    return kept, Partition(labels, partition.method, parameters=partition.parameters, names=partition.names)


def _stand_in(
    expression: Expression, labels: np.ndarray, metric: Metric | None, needs_tree: bool, seed: int
) -> _StandIn:
    ordered, rows = in_id_order(expression)
    counts, candidates = [len(np.unique(labels))], []
    metrics: list[Metric] = [metric] if metric else ["euclidean", "pearson"]
    for distance in metrics:
        names = [*([] if needs_tree else ["kmeans"]), "ward", "average", "complete"]
        if len(rows) > _MOST_FOR_A_MATRIX:
            names = names[: -2 if distance in DIFFERENCES else -1]
        candidates += [(name, distance) for name in names]
    tried, errors = [], []
    with progress("Looking for a method", len(candidates)) as advance:
        for name, distance in candidates:
            try:
                method = named_method(name, distance)
                if name == "kmeans" and len(rows) > _MOST_FOR_A_MATRIX:
                    method = partial(method, n_starts=_STARTS_AMONG_MANY)
                found = labels_of_all(method, ordered, counts, random_stream(seed))[0]
                tried.append(_StandIn(rand_index(found, labels[rows]), name, distance, method))
            except GeneweftError as error:
                errors.append(error)
            advance(1)
    if not tried:
        raise errors[-1]
    return max(tried, key=lambda candidate: candidate.agreement)


def _further_checks(
    expression: Expression,
    method: Method,
    metric: str,
    checks: Collection[str],
    most: int,
    drawing: dict[str, Any],
) -> dict[str, Any]:
    # These try many numbers of clusters, whatever cut, grid or threshold settled the one that is judged.
    method = method.grow if isinstance(method, TreeThenCut) else method
    if isinstance(method, partial):
        options = {name: value for name, value in method.keywords.items() if name not in COUNT_DECIDERS}
        method = partial(method.func, *method.args, **options)
    found: dict[str, Any] = {}
    if "support" in checks and isinstance(method, partial) and method.func is hierarchical:
        found["support"] = branch_support(expression, **method.keywords, **drawing)
    elif "support" in checks:
        found["support"] = branch_support(expression, method, **drawing)
    several = range(2, most + 1)
    if "merit" in checks:
        compared = as_compared(expression, metric)
        found["merit"] = figure_of_merit(compared, method, n_clusters=several, seed=drawing["seed"])
    if "gap" in checks:
        compared = as_compared(expression, metric)
        found["gap"] = gap_statistic(compared, method, n_clusters=[1, *several], **drawing)
    if "consensus" in checks:
        found["consensus"] = consensus(expression, method, n_clusters=several, **drawing)
    return found


def _findings(found: Assessment) -> Iterator[str]:
    if found.shape:
        yield f"{found.shape.silhouettes}. Davies-Bouldin index {found.shape.davies_bouldin:.2f}."
    if found.stability:
        jaccard = found.stability.table["jaccard"]
        yield (
            f"Stability ({found.stability.scheme}, {counted(found.stability.n_draws, 'draw')}): "
            f"{(jaccard >= STABLE).sum():,} of {len(jaccard):,} clusters stable (Jaccard {STABLE} or more), "
            f"{(jaccard <= DISSOLVED).sum():,} dissolved."
        )
    else:
        yield "Stability is not measured: it takes two or more clusters, and twice as many items."
    if found.adjusted_rand is not None:
        yield f"Adjusted Rand index with the classes: {found.adjusted_rand:.3f} (0 is chance, 1 the same)."
    if found.merit:
        merits = found.merit.table
        nearest = merits.iloc[(merits["n_clusters"] - found.partition.n_clusters).abs().argmin()]
        yield (
            f"Figure of merit with {nearest['n_clusters']:.0f} clusters: {nearest['merit']:.4g}, "
            f"against {nearest['control']:.4g} for random ones."
        )
    if found.gap:
        at_limit = found.gap.n_clusters == found.gap.table["n_clusters"].max()
        yield f"The gap statistic chooses {counted(found.gap.n_clusters, 'cluster')}" + (
            ", the most that was tried." if at_limit else "."
        )
    if found.consensus:
        yield found.consensus.finding
    if found.support:
        yield f"{found.support}."


def _with_tables(found: Assessment) -> Assessment:
    partition = found.partition
    table = partition.sizes.rename_axis("cluster").reset_index()
    details = pd.DataFrame(index=partition.ids)
    if partition.names:
        table.insert(1, "name", table["cluster"].map(partition.names))
    if found.shape is not None:
        table = table.merge(found.shape.table)
        for column in ("silhouette", "neighbour"):
            details[column] = found.shape.silhouettes.table[column].to_numpy()
    if found.stability is not None:
        table = table.merge(found.stability.table)
        confidence, judged = np.full(len(details), np.nan), found.stability.partition.labels.to_numpy() > 0
        confidence[partition.labels.to_numpy() > 0] = found.stability.confidence.to_numpy()[judged]
        details["confidence"] = confidence
    return replace(found, partition=replace(partition, details=details), table=table)
