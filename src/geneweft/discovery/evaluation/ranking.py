"""The ranking of methods, as a result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ...model.charts import Chart, Layer, Panel
from ...model.partition import Partition
from ...model.section import Section
from ...runtime.errors import GeneweftError

CONTROL = "random"
_PANELS = {
    "score": "Score: explained × stability",
    "merit": "Figure of merit (lower is better)",
    "stability": "Stability (bootstrap Jaccard)",
    "silhouette": "Mean silhouette",
    "davies_bouldin": "Davies-Bouldin (log10; lower is better)",
    "agreement": "Agreement with other methods",
    "adjusted_rand": "Agreement with the classes",
    "enriched": "Share of clusters enriched",
    "terms": "Telling terms",
}
_MOST_TICKS = 8


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Section):
    """How each method did with each number of clusters.

    Attributes
    ----------
    table
        Best first: `rank`, `method`, `n_clusters` and `score`; `explained`, `stability` and the figure of
        `merit`; `silhouette`, `davies_bouldin`, `tightness` and `separation`; the share of the items in the
        `largest` cluster; and the mean `agreement` with the other methods. With classes, `adjusted_rand`.
        With gene sets, the share of the clusters that are `enriched`, and the number of telling `terms`.
    agreement
        The `adjusted_rand` index of each `method` with each `other`, for each `n_clusters`.
    partitions
        The clusters, by method and number.
    beats_chance
        Whether the best explain more than clusters of pure noise might.
    dropped
        The `id` and `reason` of each row that the metric cannot compare.
    """

    kind = "comparison"
    command = "compare"
    heading = "Comparison of methods"

    table: pd.DataFrame
    agreement: pd.DataFrame
    partitions: Mapping[tuple[str, int], Partition]
    beats_chance: bool
    dropped: pd.DataFrame = field(default_factory=pd.DataFrame)
    parameters: Mapping[str, Any] = field(default_factory=dict)
    axis: str = field(default="genes", kw_only=True)  # type: ignore[misc]

    @property
    def best(self) -> Partition:
        return self.partitions[self.table["method"].iloc[0], self.table["n_clusters"].iloc[0]]

    @property
    def finding(self) -> str:
        best = self.table.iloc[0]
        if not self.beats_chance:
            return "No method predicts left-out columns better than random clusters do."
        return (
            f"Best is {best['method']} with {best['n_clusters']} clusters: they explain "
            f"{best['explained']:.0%} of the spread in left-out columns, with a stability of "
            f"{best['stability']:.2f}."
        )

    @property
    def overview(self) -> str:
        """The main columns of the table, as text."""
        shown = self.table.drop(columns=["merit", "tightness", "separation", "davies_bouldin"])
        return shown.to_string(index=False, float_format="{:.3f}".format)

    def tables(self) -> dict[str, pd.DataFrame]:
        labels = {f"{name}_{count}": own.labels.to_numpy() for (name, count), own in self.partitions.items()}
        clusters = pd.concat([self.best.to_frame(), pd.DataFrame(labels)], axis=1)
        tables = {"comparison": self.table, "agreement": self.agreement, "compared_clusters": clusters}
        return tables | ({"not_compared": self.dropped} if len(self.dropped) else {})

    def findings(self) -> tuple[str, ...]:
        return (self.finding,)

    def methods_text(self) -> str:
        names = ", ".join(sorted({name for name, _ in self.partitions} - {CONTROL}))
        return (
            f"Clustering methods ({names}) were ranked by the share of the spread in left-out columns that "
            "they explain (Yeung et al. 2001), times their bootstrap stability (Hennig 2007)."
        )

    def references(self) -> tuple[str, ...]:
        return "Yeung et al. 2001, Bioinformatics 17:309", "Hennig 2007, Comput Stat Data Anal 52:258"

    def charts(self, measures: Sequence[str] | None = None) -> list[Chart]:
        known = [name for name in _PANELS if name in self.table]
        measures = known if measures is None else np.ravel(measures).tolist()
        if not measures or not set(measures) <= set(known):
            raise GeneweftError(f"measures must be among {', '.join(known)}, not {measures!r}.")
        table, counts = self.table.sort_values("n_clusters"), sorted(set(self.table["n_clusters"]))
        place = np.log2 if counts[-1] > 6 * counts[0] else np.asarray
        ticks = {float(place(count)): str(count) for count in counts[:: -(-len(counts) // _MOST_TICKS)]}
        marks = pd.DataFrame(
            {"group": table["method"], "clusters": table["n_clusters"], "x": place(table["n_clusters"])}
        )
        # Random clusters score many times more.
        table["davies_bouldin"] = np.log10(table["davies_bouldin"].where(table["davies_bouldin"] > 0))
        panels = []
        for measure in measures:
            lines = marks.assign(y=table[measure]).dropna(subset="y")
            points = lines.assign(size=np.where(table["rank"][lines.index] == 1, 4, 1))
            panels.append(
                Panel(
                    (Layer("lines", lines), Layer("points", points)),
                    _PANELS[measure],
                    "Clusters",
                    x_ticks=ticks,
                )
            )
        groups = {name: 0 if name == CONTROL else None for name, _ in self.partitions}
        return [
            Chart(
                "comparison",
                "Methods side by side",
                tuple(panels),
                "The large dot has the best score.",
                groups,
            )
        ]

    def __repr__(self) -> str:
        return f"Comparison: {self.finding}\n{self.overview}"
