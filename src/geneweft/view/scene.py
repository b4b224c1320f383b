"""Findings made ready to draw: the one source of what the figures and the report show."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from ..model.expression import Data, as_expression
from ..model.identifiers import require_ids
from ..model.partition import Clusters, Partition, as_partition
from ..model.time_points import TimeSeries, find_time_series
from ..model.tree import Tree
from ..runtime.errors import GeneweftError, counted
from .arrangement import Arrangement, are_together, arrangements, by_time
from .clusters import ClusterCard, cluster_cards
from .findings import Findings
from .shading import Shading, Show, shading_of
from .tracks import Track, gene_descriptions, gene_symbols, gene_tracks, sample_tracks


@dataclass(frozen=True, eq=False)
class Axis:
    """The genes or the samples. `labels` are their clusters, all 0 if there are none."""

    names: list[str]
    descriptions: list[str] | None
    labels: np.ndarray
    tree: Tree | None
    arrangements: dict[str, Arrangement]
    tracks: list[Track]


@dataclass(frozen=True, eq=False)
class Scene:
    findings: Findings
    shading: Shading
    genes: Axis
    samples: Axis
    courses: list[TimeSeries]
    cards: list[ClusterCard]

    def sample_groups(self, way: Arrangement) -> np.ndarray:
        """A number for each place, which changes where a profile should break."""
        if way.kind != "time":
            labels = self.samples.labels[way.order]
            return labels * (are_together(labels) and labels.min() < labels.max())
        groups = np.zeros(len(way.order), dtype=np.int64)
        for number, course in enumerate(self.courses, 1):
            groups[course.columns] = number
        return groups[way.order]

    @cached_property
    def symbols(self) -> list[str]:
        return gene_symbols(self.findings.data)

    def leading_genes(self, rows: np.ndarray, most: int) -> list[int]:
        """Of the `rows` that have a name, those that vary most."""
        ranked = rows[np.argsort(-self.shading.spreads[rows], kind="stable")].tolist()
        return list(islice((row for row in ranked if self.symbols[row]), most))

    def members(self, cluster: int) -> np.ndarray:
        return np.flatnonzero(self.genes.labels == cluster)

    def group_name(self, way: Arrangement, group: int) -> str:
        if not group:
            return ""
        if way.kind == "time":
            return self.courses[group - 1].name or "time"
        clusters = self.findings.sample_clusters
        return ({} if clusters is None else clusters.names).get(group, f"group {group}")


def scene_of(findings: Findings, show: Show = "auto", most_tracks: int = 4) -> Scene:
    data = findings.data
    if not data.values.size:
        raise GeneweftError(f"There is nothing to draw: the data have the shape {data.shape}.")
    courses = find_time_series(data)
    genes = _axis(
        data.genes.tolist(),
        gene_descriptions(data),
        findings.gene_tree,
        findings.gene_clusters,
        gene_tracks(findings),
    )
    samples = _axis(
        data.samples.tolist(),
        None,
        findings.sample_tree,
        findings.sample_clusters,
        sample_tracks(findings, courses, most_tracks),
    )
    if courses:
        samples.arrangements["time"] = by_time(data.shape[1], courses)
    shading = shading_of(findings, show)
    return Scene(findings, shading, genes, samples, courses, cluster_cards(findings, shading.spreads))


def as_scene(data: Scene | Findings | Data, show: Show = "auto", **parts: Any) -> Scene:
    """A scene that is given serves again, unless `show` or the `parts` of `as_findings` change it."""
    is_changed = any(part is not None for part in parts.values())
    if isinstance(data, Scene) and show in ("auto", data.shading.show) and not is_changed:
        return data
    return scene_of(as_findings(data, **parts), show)


def as_findings(
    data: Scene | Findings | Data,
    gene_tree: Tree | None = None,
    sample_tree: Tree | None = None,
    gene_clusters: Clusters = None,
    sample_clusters: Clusters = None,
) -> Findings:
    """Findings from plain data, or with some parts replaced. Trees and clusters are matched by name."""
    data = data.findings if isinstance(data, Scene) else data
    findings = data if isinstance(data, Findings) else Findings(as_expression(data), title="")
    table = findings.data
    if gene_tree is not None:
        findings = replace(findings, gene_tree=_matched_tree(gene_tree, table.genes, "gene"))
    if sample_tree is not None:
        findings = replace(findings, sample_tree=_matched_tree(sample_tree, table.samples, "sample"))
    if gene_clusters is not None and gene_clusters is not findings.gene_clusters:
        findings = findings.with_clusters(genes=_matched_clusters(gene_clusters, table.genes))
    if sample_clusters is not None:
        findings = findings.with_clusters(samples=_matched_clusters(sample_clusters, table.samples))
    return findings


def _axis(
    ids: list[object],
    descriptions: list[str] | None,
    tree: Tree | None,
    clusters: Partition | None,
    tracks: list[Track],
) -> Axis:
    labels = np.zeros(len(ids), dtype=np.int64) if clusters is None else clusters.labels.to_numpy()
    return Axis(
        list(map(str, ids)), descriptions, labels, tree, arrangements(len(ids), tree, clusters), tracks
    )


def _matched_tree(tree: Tree, ids: pd.Index, kind: str) -> Tree:
    if not isinstance(tree, Tree):
        raise GeneweftError(
            f"{kind}_tree must be a Tree, as from gw.hierarchical, not a {type(tree).__name__}."
        )
    if len(tree.ids) != len(ids):
        raise GeneweftError(
            f"The {kind} tree has {counted(len(tree.ids), 'leaf', 'leaves')}, but the data have "
            f"{counted(len(ids), kind)}. Give the data that the tree was made from."
        )
    nodes = np.append(require_ids(tree.ids, ids, f"the {kind}s"), np.arange(len(ids), 2 * len(ids) - 1))
    return replace(tree, linkage=np.column_stack([nodes[tree.children], tree.linkage[:, 2:]]), ids=ids)


def _matched_clusters(clusters: Clusters, ids: pd.Index) -> Partition:
    given = as_partition(clusters)
    if given.ids.equals(ids):
        return given
    by_position = isinstance(clusters, np.ndarray | list) and len(given.ids) == len(ids)
    labels = pd.Series(given.labels.to_numpy() if by_position else given.labels_for(ids), ids)
    details = pd.DataFrame()
    if "pattern" in given.details:
        pattern_of = dict(zip(given.labels, given.details["pattern"], strict=True))
        details = pd.DataFrame({"pattern": labels.map(pattern_of)})
    return Partition(labels, given.method, details, parameters=given.parameters, names=given.names)
