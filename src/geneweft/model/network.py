"""Genes, regulators and modules, and the links between them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from ..runtime.errors import counted, some_of
from .charts import Chart, Layer, Panel, named_rows
from .section import Section

_MOST_REGULATORS = 20


@dataclass(frozen=True, eq=False, repr=False)
class Network(Section):
    """A graph as two tables.

    Attributes
    ----------
    nodes
        `id`, `name`, `kind` (gene, regulator or module) and, given clusters, `cluster`.
    edges
        `source`, `target`, `kind`, and the evidence that each kind has. For "coexpression", which has no
        direction: `correlation`, and whether each gene is the other's neighbour (`mutual`). For "regulates
        gene": `score`, the `motif`, `match` (the share of promoters that match it as well), `support` (of the
        neighbours; 1 by chance), the best site's `position`, and the `correlation` with the regulator's own
        expression. For "regulates module": `motif`, `with_motif`, `fold` and `p_corrected`.
    scores
        The score of every gene (rows) for every regulator, linked or not.
    dropped
        The `id` and `reason` of each gene that was set aside.
    """

    kind = "network"
    heading = "Network"

    nodes: pd.DataFrame
    edges: pd.DataFrame
    scores: pd.DataFrame = field(default_factory=pd.DataFrame)
    dropped: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: tuple[str, ...] = ()
    parameters: Mapping[str, Any] = field(default_factory=dict)

    def only(self, *kinds: str) -> "Network":
        """The edges of some kinds, with the nodes that they touch and the columns that they fill."""
        edges = self.edges[self.edges["kind"].isin(kinds)].reset_index(drop=True)
        edges = edges.loc[:, edges.notna().any() | edges.columns.isin(["source", "target", "kind"])]
        touched = self.nodes["id"].isin(edges["source"]) | self.nodes["id"].isin(edges["target"])
        return replace(self, nodes=self.nodes[touched].reset_index(drop=True), edges=edges)

    @property
    def summary(self) -> str:
        kinds = self.edges["kind"].value_counts()
        text = f"{counted(kinds.get('coexpression', 0), 'link')} between co-expressed genes"
        if self.scores.empty:
            return f"{text}."
        regulators = self._regulators()
        names = regulators["regulator"][:5]
        text += f", and {regulators['genes'].sum():,} from {counted(len(regulators), 'regulator')} to genes"
        if "cluster" in self.nodes:
            text += f" and {kinds.get('regulates module', 0):,} to modules"
        return f"{text}. The most evidence is for {some_of(names)}." if len(names) else f"{text}."

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"edges": self.edges, "nodes": self.nodes} | (
            {"not_linked": self.dropped} if len(self.dropped) else {}
        )

    def findings(self) -> tuple[str, ...]:
        return (f"The network has {self.summary}",)

    def methods_text(self) -> str:
        text = "Each gene was linked to its {n_neighbours} nearest neighbours by {metric} correlation."
        if not self.scores.empty:
            text += (
                " A regulator was linked to a gene where its motif matched the promoters of the gene and of "
                "its neighbours, with a score of {min_score:g} or more."
            )
        return text.format(**self.parameters) if self.parameters else ""

    def charts(self) -> list[Chart]:
        if (best := self._regulators().head(_MOST_REGULATORS)).empty:
            return []
        bars = Layer("bars", best.assign(x=best["score"], y=best.index))
        panel = Panel((bars,), x_label="Summed score of its links", **named_rows(best["regulator"]))
        return [Chart("regulators", "The regulators with the most evidence", (panel,))]

    def _regulators(self) -> pd.DataFrame:
        """The name, number of `genes` and summed `score` of each that has a link, the strongest first."""
        links = self.edges[self.edges["kind"] == "regulates gene"].reindex(columns=["source", "score"])
        sums = links.groupby("source", sort=False)["score"].agg(genes="size", score="sum")
        sums = sums.sort_values("score", ascending=False, kind="stable")
        return sums.assign(regulator=self.nodes.set_index("id")["name"][sums.index]).reset_index(drop=True)

    def __repr__(self) -> str:
        return f"Network: {counted(len(self.nodes), 'node')}; {self.summary}"
