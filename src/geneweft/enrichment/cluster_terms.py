"""The result of `enrich`."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..model.charts import Chart, Layer, Panel, named_rows
from ..model.gene_matches import GeneMatch
from ..model.gene_sets import readable_name
from ..model.section import Section
from ..runtime.errors import counted

_MOST_BARS = 30


@dataclass(frozen=True, eq=False, repr=False)
class Enrichment(Section):
    """The terms of each cluster.

    Attributes
    ----------
    table
        A row for each cluster and term that share a gene, by cluster and then best first: `cluster`,
        `term`, `name`, `overlap`, `cluster_size`, `term_size`, `fold` (overlap over its expectation),
        `odds_ratio` (the plain ad/bc), `p`, `p_bonferroni`, `fdr`, `p_tango`, `telling`, `folded_into`
        and `genes`; for GO also `aspect`, and for clusters with names `cluster_name`.
    n_tests
        Clusters times terms: what Bonferroni and the FDR correct for.
    n_background
        The number of genes in the background.
    match
        What the identifiers were taken for; `match.unmatched` lists the rest.
    notes
        The annotation's release, the matching, the background and the finding, in plain sentences.
    parameters
        The options used.
    n_clusters
        How many clusters were tested.
    sources
        The files that the gene sets came from.
    noun
        What the clusters are called, as in "module".
    """

    kind, command, heading = "enrichment", "enrich", "Enriched terms"

    table: pd.DataFrame
    n_tests: int
    n_background: int
    match: GeneMatch
    notes: tuple[str, ...]
    parameters: Mapping[str, Any]
    n_clusters: int
    sources: tuple[Path, ...] = ()
    noun: str = "cluster"

    @property
    def significant(self) -> pd.DataFrame:
        """The rows that pass TANGO's correction."""
        return self.table[self.table["p_tango"] <= self.parameters["alpha"]]

    @property
    def telling(self) -> pd.DataFrame:
        """The significant rows that are left once redundant terms are folded."""
        return self.table[self.table["telling"]]

    def best_terms(self, most: int) -> pd.DataFrame:
        """At most this many telling rows, shared among the clusters, by cluster and then best first."""
        telling = self.telling.sort_values("p", kind="stable")
        turns = telling.groupby("cluster").cumcount().to_numpy()
        return telling.iloc[np.argsort(turns, kind="stable")[:most]].sort_index()

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"enrichment": self.table, "unmatched": self.match.unmatched}

    def findings(self) -> tuple[str, ...]:
        if self.telling.empty:
            return (f"No {self.noun} holds more genes of any function or pathway than chance would give.",)
        best, n_enriched = self.best_terms(1).iloc[0], self.telling["cluster"].nunique()
        strongest = f"{readable_name(best['name'])} ({best['overlap']:,} genes, p = {best['p']:.0e})"
        if self.n_clusters == 1:
            return (
                f"The genes are enriched in {counted(len(self.telling), 'term')}, above all {strongest}.",
            )
        name = best.get("cluster_name")
        cluster = f'"{name}"' if isinstance(name, str) else f"{self.noun} {best['cluster']}"
        share = f"{n_enriched:,} of {self.n_clusters:,} {self.noun}s {'is' if n_enriched == 1 else 'are'}"
        if n_enriched == self.n_clusters:
            share = f"{'Both' if n_enriched == 2 else f'All {n_enriched:,}'} {self.noun}s are"
        return (f"{share} enriched in a function or pathway, above all {cluster} in {strongest}.",)

    def methods_text(self) -> str:
        options = self.parameters
        return " ".join(
            [
                *self.notes[:-1],
                f"Each cluster was tested for {counted(self.n_tests // self.n_clusters, 'term')} by the "
                f"hypergeometric test, with the family-wise error held at {options['alpha']:g} by "
                f"{options['n_draws']:,} random clusterings (TANGO; Shamir et al. 2005).",
                "Terms that added nothing to better ones were folded into them.",
            ]
        )

    def references(self) -> tuple[str, ...]:
        return ("Shamir et al. 2005, BMC Bioinformatics 6:232",)

    def charts(self) -> list[Chart]:
        if (terms := self.best_terms(_MOST_BARS)).empty:
            return []
        numbered = f"{self.noun} " + terms["cluster"].astype(str)
        bars = pd.DataFrame(
            {
                "x": -np.log10(terms["p"]),
                "y": range(len(terms)),
                "group": terms["cluster_name"].fillna(numbered) if "cluster_name" in terms else numbered,
                "gene_cluster": terms["cluster"],
                "genes": terms["overlap"],
            }
        )
        panel = Panel(
            (Layer("bars", bars),), x_label="−log10 p", **named_rows(map(readable_name, terms["name"]))
        )
        caption = (
            f"Each {self.noun}'s best terms. The longer a bar, the less likely its overlap is by chance."
        )
        groups = dict(zip(bars["group"], bars["gene_cluster"].tolist(), strict=True))
        return [Chart("enrichment", self.heading, (panel,), caption, groups)]

    def __repr__(self) -> str:
        best = self.telling.drop_duplicates("cluster")[["cluster", "name", "overlap", "term_size", "p"]]
        shown = best.to_string(index=False, max_rows=20, max_colwidth=60, float_format="{:.1e}".format)
        return f"Enrichment: {self.notes[-1]}" + (f"\n{shown}" if len(best) else "")
