"""The links among each module's hubs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
import pandas as pd

from ...model.charts import Chart, Layer, Panel
from ...model.expression import Expression
from ...model.network import Network
from ...model.section import Section
from ...runtime.errors import GeneweftError, some_of
from .eigengene_fit import Eigengenes, correlations

_MOST_GENES, _LINKS_PER_GENE = 50, 3
_MOST_DRAWN, _MOST_PANELS = 20, 4
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


@dataclass(frozen=True, eq=False, repr=False)
class ModuleNetwork(Section):
    """Up to 50 hubs of each module, each linked to the three of them that it correlates with best.

    Attributes
    ----------
    nodes, edges
        As in a `Network`. Each module's nodes are in falling order of `membership`.
    shown
        The modules that `charts` draws.
    """

    kind: ClassVar[str] = "module_network"
    heading: ClassVar[str] = "Module networks"

    nodes: pd.DataFrame
    edges: pd.DataFrame
    shown: tuple[int, ...] = ()
    titles: Mapping[int, str] = field(default_factory=dict)

    @property
    def network(self) -> Network:
        """For `gw.write_graphml`, and so for Cytoscape."""
        return Network(self.nodes, self.edges)

    def charts(self) -> list[Chart]:
        return [self.chart_of(*self.shown)] if self.shown else []

    def chart_of(self, *clusters: int) -> Chart:
        """The networks of some modules, for `gw.plot.chart`."""
        if unknown := [cluster for cluster in clusters if cluster not in self.titles]:
            raise GeneweftError(f"There is no module {unknown[0]}; the modules are {some_of(self.titles)}.")
        caption = (
            "Hubs lie in the middle, and each gene is linked to those that it correlates with best. "
            "Cytoscape opens all modules from modules.graphml."
        )
        panels = tuple(map(self._panel, clusters))
        return Chart("module_network", self.heading, panels, caption, in_folder=False)

    def _panel(self, cluster: int) -> Panel:
        nodes = self.nodes[self.nodes["cluster"] == cluster].head(_MOST_DRAWN)
        ranks, ids = np.arange(len(nodes)), pd.Index(nodes["id"])
        places = np.sqrt(ranks + 0.3) * np.exp(1j * _GOLDEN_ANGLE * ranks)
        edges = self.edges[self.edges["source"].isin(ids) & self.edges["target"].isin(ids)]
        start, end = (places[ids.get_indexer(edges[side])] for side in ("source", "target"))
        lines = pd.DataFrame({"x": start.real, "y": start.imag, "x2": end.real, "y2": end.imag})
        points = {"x": places.real, "y": places.imag, "label": nodes["name"], "gene": nodes["id"]}
        points |= {"size": 2.5 * nodes["membership"] ** 4, "kME": nodes["membership"].round(2)}
        layers = (Layer("segments", lines, faint=True), Layer("points", pd.DataFrame(points)))
        reach = float(np.abs(places).max()) * 1.1
        title = f"Module {self.titles[cluster]}"
        return Panel(layers, title, x_limits=(-reach, 1.4 * reach), axes=False, gene_cluster=cluster)

    def __repr__(self) -> str:
        return f"ModuleNetwork: {len(self.nodes):,} genes and {len(self.edges):,} links"


def network_of(
    logs: Expression, labels: np.ndarray, fitted: Eigengenes, first: Sequence[int]
) -> ModuleNetwork:
    """`fitted` are the eigengenes of these labels, and `first` the modules most worth drawing."""
    genes = fitted.genes.assign(id=fitted.genes.index, row=np.flatnonzero(labels)).reset_index(drop=True)
    genes = genes.iloc[fitted.hub_order].drop_duplicates("id").groupby("cluster").head(_MOST_GENES)
    rows, links = genes["row"].to_numpy(), []
    for places in genes.groupby("cluster").indices.values():
        values = logs.values[rows[places]]
        r = np.nan_to_num(correlations(values, values), nan=-1) - 3 * np.eye(len(places))
        best = np.zeros(r.shape, dtype=bool)
        np.put_along_axis(best, np.argsort(-r.round(9), kind="stable")[:, :_LINKS_PER_GENE], True, axis=1)
        first_ends, second_ends = np.nonzero(np.triu(best | best.T, 1))
        links.append([places[first_ends], places[second_ends], r[first_ends, second_ends]])
    sources, targets, strengths = map(np.concatenate, zip(*links, strict=True))
    ids = genes["id"].to_numpy()
    return ModuleNetwork(
        genes.assign(kind="gene")[["id", "name", "kind", "cluster", "membership"]].reset_index(drop=True),
        pd.DataFrame(
            {"source": ids[sources], "target": ids[targets], "kind": "coexpression", "correlation": strengths}
        ),
        tuple(map(int, first[:_MOST_PANELS])),
        fitted.titles,
    )
