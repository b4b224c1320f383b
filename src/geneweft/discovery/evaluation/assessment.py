"""All checks of one clustering, whichever tool made it."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from ...clustering.methods import TreeThenCut
from ...clustering.trees.agglomerative import hierarchical
from ...distance.metrics import DIFFERENCES, Metric
from ...distance.usable import set_aside_unusable
from ...model.expression import Data, Expression, as_expression
from ...model.identifiers import BY_POSITION, find_ids
from ...model.methods import Method
from ...model.partition import Clusters, Partition, as_partition
from ...runtime.errors import GeneweftError, check_choice, check_count, counted, some_of, warn
from ...runtime.messages import muted, note, progress
from ...runtime.seeds import random_stream
from ...runtime.signatures import as_list
from ...validation.agreement import adjusted_rand, contingency, rand_index
from ...validation.compactness import as_compared, cluster_shape
from ...validation.consensus_clustering import consensus
from ...validation.gap import gap_statistic
from ...validation.merit import figure_of_merit
from ...validation.multiscale_bootstrap import branch_support
from ...validation.reclustering import in_id_order, labels_of_all
from ...validation.resampling import FEWEST_ITEMS, Scheme, Stability, stability, verdict
from ...validation.silhouette import metric_of
from .comparison import named_method
from .evidence import Assessment
from .recipes import COUNT_DECIDERS, Recipe

Check = Literal["merit", "gap", "consensus", "support"]

_MOST_FOR_A_MATRIX = 3000
_STARTS_AMONG_MANY = 3
_DRAWS_OF_AUTOMATIC_METHODS = 20
_FAR = 0.4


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

    Only the rows that `clusters` lists, and that the metric can compare, take part. A Partition from geneweft
    knows its method, and patterns of response keep the stability that their replicates gave. For other labels
    with no method, k-means and the usual trees are tried, and the one that best reproduces the clusters
    stands in. A cluster that a stand-in keeps finding is stable; one that it misses may still hold under the
    method that made it.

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
    for check in as_list(checks):
        check_choice("Each of checks", check, Check)
    table, given = as_expression(data), as_partition(clusters)
    method = method or Recipe.recorded(given.method, given.parameters)
    recipe, options = None, {}
    if isinstance(method, Recipe):
        recipe = method
        method, own_metric = recipe.method(given.n_clusters or 1)
        metric, options = metric or own_metric, {"method": recipe.name, **recipe.options}
        n_draws = _DRAWS_OF_AUTOMATIC_METHODS if n_draws is None and recipe.is_automatic else n_draws
    metric = metric or (metric_of(given) if "metric" in given.parameters else None)
    usable = set_aside_unusable(table, metric or "euclidean")
    expression, partition = _listed_rows(usable, given, table.genes)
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
    if recipe:
        summary.append(f"The method {recipe.name} is run again on each draw.")
    resampled, judged = expression, partition
    if method is None and count > 1 and (own := _by_replicates(given, partition)):
        found["stability"], metric = own, metric or "pearson"
    if method is None and (checks or "stability" not in found):
        resampled, judged = expression.take(assigned), Partition(partition.labels[assigned])
        best = _stand_in(resampled, judged.labels.to_numpy(), metric, "support" in checks, seed)
        method, metric = best.method, best.metric
        summary.append(best.sentence)
    metric = metric or "euclidean"
    drawing: dict[str, Any] = {"seed": seed} | ({} if n_draws is None else {"n_draws": n_draws})
    most = max(count + 2, min(10, len(resampled.genes) // 2)) if max_clusters is None else max_clusters
    check_count("max_clusters", most, least=2)
    found |= _further_checks(resampled, method, metric, checks, most, drawing) if method else {}
    if count > 1:
        found["shape"] = cluster_shape(expression, partition, metric=metric)
    if (
        method
        and "stability" not in found
        and count > 1
        and len(resampled.genes) >= max(FEWEST_ITEMS, 2 * count)
    ):
        found["stability"] = stability(resampled, method, judged, scheme=scheme, **drawing)
    found["parameters"] = {"axis": given.axis, **options, "metric": metric}
    found |= {"dropped": usable.dropped[len(table.dropped) :], "describes": given.fingerprint}
    result = _with_tables(Assessment(partition, pd.DataFrame(), (), **found))
    summary += result.verdicts()
    note(*summary)
    return replace(result, summary=tuple(summary))


def _listed_rows(
    expression: Expression, partition: Partition, all_ids: pd.Index
) -> tuple[Expression, Partition]:
    """The rows that a partition lists, and the partition with exactly those, in their order."""
    if partition.ids.name == BY_POSITION:
        partition = replace(partition, labels=pd.Series(partition.labels_for(all_ids), all_ids))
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
    return kept, Partition(
        labels,
        partition.method,
        parameters=partition.parameters,
        names=partition.names,
        noun=partition.axis[:-1],
    )


def _by_replicates(given: Partition, listed: Partition) -> Stability | None:
    """Drawing genes would not show whether new replicates give the same patterns of response."""
    if given.method != "response_patterns" or "stability" not in getattr(given, "table", ()):
        return None
    jaccard = given.table.set_index("cluster")["stability"][listed.sizes.index].to_numpy()  # type: ignore[attr-defined]
    table = listed.sizes.reset_index().assign(jaccard=jaccard, verdict=list(map(verdict, jaccard)))
    details = given.details[["confidence"]].iloc[find_ids(listed.ids, given.ids, "the clusters")]
    return Stability(
        table, replace(listed, details=details), "the replicates' noise", given.parameters["n_draws"]
    )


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
