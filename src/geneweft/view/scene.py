"""Findings made ready to draw: the one source of what the figures and the report show."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..model.charts import Chart
from ..model.design import Design
from ..model.expression import Data, as_expression
from ..model.identifiers import require_ids
from ..model.partition import Clusters, Partition, as_partition
from ..model.section import Section
from ..model.tree import Tree
from ..preprocessing.roles import read_design
from ..runtime.errors import GeneweftError, check_choice, counted, some_of
from ..runtime.messages import muted
from ..runtime.signatures import as_list
from .arrangement import Arrangement, are_together, arrangements, by_design
from .clusters import ClusterCard, gene_cards, sample_cards
from .course import Course, course_of, first_members, group_names
from .findings import Findings
from .gene_text import gene_descriptions, short_gene_names
from .shading import Shading, Show, shading_of
from .tracks import Track, gene_tracks, sample_tracks, usual_tracks

Rows = Literal["auto", "all", "clustered"]


@dataclass(frozen=True, eq=False)
class Axis:
    """The genes or the samples. `labels` are their clusters, all 0 if there are none."""

    noun: str
    cluster_noun: str
    names: list[str]
    labels: np.ndarray
    tree: Tree | None
    arrangements: dict[str, Arrangement]
    tracks: list[Track]
    cards: list[ClusterCard] = field(default_factory=list)
    symbols: list[str] | None = None
    descriptions: list[str] | None = None

    def name_of(self, item: int) -> str:
        return (self.symbols and self.symbols[item]) or self.names[item]

    def title_of(self, card: ClusterCard) -> str:
        return f"{self.cluster_noun.capitalize()} {card.number}" + f": {card.name}" * bool(card.name)


@dataclass(frozen=True, eq=False)
class Scene:
    """`kind` is that of the study that `run` answered, or "". `every_track` holds the samples' tracks."""

    findings: Findings
    design: Design
    kind: str
    shading: Shading
    genes: Axis
    samples: Axis
    every_track: list[Track]

    @cached_property
    def charts(self) -> dict[Section, list[Chart]]:
        return {result: [one for one in result.charts() if one.panels] for result in self.findings.results}

    @cached_property
    def course(self) -> Course | None:
        return course_of(self.design)

    @cached_property
    def short_names(self) -> list[str]:
        """What a figure calls each gene; "" for one whose identifier would tell a reader nothing."""
        return _short_names(self.findings, self.genes)

    @property
    def keys(self) -> list[dict[str, str]]:
        """The colour of each level of each track, which the same levels keep in a chart."""
        tracks = (track for track in self.every_track if track.kind == "category")
        return [dict(zip(track.levels, track.colours, strict=True)) for track in tracks]

    @cached_property
    def conditions(self) -> tuple[np.ndarray, Axis] | None:
        """Each sample's group of replicates, or else its cluster; and those groups as columns."""
        codes, names, noun = self.design.groups, group_names(self.design), "condition"
        if not 1 < len(names) < np.count_nonzero(codes >= 0):
            cards, noun = self.samples.cards, self.samples.cluster_noun
            codes = pd.Index([card.number for card in cards]).get_indexer(self.samples.labels)
            names = [card.name or f"{noun} {card.number}" for card in cards]
        if not names:
            return None
        firsts = first_members(codes)
        tracks = [
            track.take(firsts)
            for track in self.every_track
            if (track.codes == track.codes[firsts][codes])[codes >= 0].all()
        ]
        way = Arrangement("design", np.arange(len(names)))
        return codes, Axis(noun, "", names, np.zeros(len(names), np.int64), None, {"design": way}, tracks)

    def sample_groups(self, way: Arrangement) -> tuple[np.ndarray, dict[int, str]]:
        """A number for each sample, which changes where the map has a border; and the numbers' names."""
        labels = self.samples.labels
        if way.kind == "design" and len(labels) == len(self.design.samples):
            if not self.design.courses:
                return self.design.groups + 1, dict(enumerate(group_names(self.design), 1))
            groups = self.design.course_codes + 1
            return groups, {n: course.name or "time" for n, course in enumerate(self.design.courses, 1)}
        names = {card.number: f"{self.samples.cluster_noun} {card.number}" for card in self.samples.cards}
        return labels * (bool(names) and are_together(labels[way.order])), names

    def members(self, cluster: int) -> np.ndarray:
        return np.flatnonzero(self.genes.labels == cluster)

    def shows_only_clustered(self, rows: Rows = "auto") -> bool:
        """By default the map of an experiment or a cohort does, and a series' if most are unassigned."""
        check_choice("genes", rows, Rows)
        share = np.mean(self.genes.labels > 0)
        if rows == "clustered" and not share:
            raise GeneweftError("No gene is in a cluster, so there is none to show alone.")
        by_cluster = next(iter(self.genes.arrangements)) == "clusters"
        by_default = by_cluster and (self.kind in ("experiment", "cohort") or (self.kind and share < 0.5))
        return bool(0 < share < 1 and (rows == "clustered" or (rows == "auto" and by_default)))

    def with_tracks(self, names: Sequence[str]) -> "Scene":
        by_name = {track.name: track for track in self.every_track}
        names = as_list(names)
        if unknown := [name for name in names if name not in by_name]:
            raise GeneweftError(
                f"There is no track {some_of(unknown)}. Those that tell these samples apart are: "
                f"{some_of(by_name, 30) or 'none'}."
            )
        return replace(self, samples=replace(self.samples, tracks=[by_name[name] for name in names]))

    def with_means(self) -> "Scene":
        """With the mean of each condition in place of its samples."""
        if self.conditions is None:
            raise GeneweftError("There are no replicates or clusters of samples to take the means of.")
        codes, columns = self.conditions
        shown = [track.name for track in self.samples.tracks]
        columns = replace(columns, tracks=[track for track in columns.tracks if track.name in shown])
        return replace(self, samples=columns, shading=self.shading.averaged(codes))


def scene_of(findings: Findings, show: Show = "auto") -> Scene:
    data = findings.data
    if not data.values.size:
        raise GeneweftError(f"There is nothing to draw: the data have the shape {data.shape}.")
    design, shading = design_of(findings), shading_of(findings, show)
    kind = "" if findings.design is None else design.kind
    are_modules = findings.gene_clusters is not None and findings.gene_clusters.patterns is not None
    gene_noun = "cluster" if not are_modules else "pattern" if kind == "experiment" else "module"
    sample_noun = "subtype" if kind == "cohort" else "group"

    genes = _axis(data.genes, findings.nouns[0], gene_noun, findings.gene_tree, findings.gene_clusters)
    symbols = None if (column := data.symbols) is None or not column.any() else column.tolist()
    genes = replace(genes, symbols=symbols, descriptions=gene_descriptions(data, symbols))
    cards = gene_cards(findings, shading.spreads, np.array(_short_names(findings, genes), dtype=object) != "")
    genes = replace(genes, tracks=gene_tracks(findings, gene_noun), cards=cards)

    samples = _axis(
        data.samples, findings.nouns[1], sample_noun, findings.sample_tree, findings.sample_clusters
    )
    tracks, ways = sample_tracks(findings, design, sample_noun), samples.arrangements
    if (designed := by_design(design)) is not None:
        leads = kind == "experiment" or (kind == "series" and design.courses)
        ways = {"design": designed} | ways if leads else ways | {"design": designed}
    usual = usual_tracks([one for one in tracks if one.kind != "cluster" or kind != "experiment"], design)
    samples = replace(samples, arrangements=ways, tracks=usual, cards=sample_cards(findings))
    return Scene(findings, design, kind, shading, genes, samples, tracks)


def design_of(findings: Findings) -> Design:
    """The design that the analysis used. For plain data it is read here, without a word."""
    if findings.design is not None:
        return findings.design
    with muted():
        return read_design(findings.data)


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


def _axis(ids: pd.Index, noun: str, cluster_noun: str, tree: Tree | None, clusters: Partition | None) -> Axis:
    labels = np.zeros(len(ids), dtype=np.int64) if clusters is None else clusters.labels.to_numpy()
    names = list(map(str, ids.tolist()))
    return Axis(noun, cluster_noun, names, labels, tree, arrangements(len(ids), tree, clusters), [])


def _short_names(findings: Findings, genes: Axis) -> list[str]:
    return short_gene_names(genes.names, genes.symbols, findings.data.genes.dtype.kind in "iu")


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
    return tree.over(ids, require_ids(tree.ids, ids, f"the {kind}s"))


def _matched_clusters(clusters: Clusters, ids: pd.Index) -> Partition:
    given = as_partition(clusters)
    if given.ids.equals(ids):
        return given
    by_position = isinstance(clusters, np.ndarray | list) and len(given.ids) == len(ids)
    labels = pd.Series(given.labels.to_numpy() if by_position else given.labels_for(ids), ids)
    details = pd.DataFrame()
    if (patterns := given.patterns) is not None:
        pattern_of = dict(zip(given.labels, patterns.labels, strict=True))
        details = pd.DataFrame({"pattern": labels.map(pattern_of)})
    return Partition(labels, given.method, details, parameters=given.parameters, names=given.names)
