"""The evidence for one clustering, as a result."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ...model.charts import Chart, Layer, Panel
from ...model.partition import Partition
from ...model.section import Section, with_ids
from ...runtime.errors import counted
from ...validation.compactness import Shape
from ...validation.consensus_clustering import Consensus
from ...validation.gap import Gap
from ...validation.merit import Merit
from ...validation.multiscale_bootstrap import Support
from ...validation.resampling import DISSOLVED, STABLE, Stability

# By the attribute that holds a check: its words in the methods, and the work that they cite.
_CHECKS = {
    "shape": ("silhouette widths", "Rousseeuw 1987, J Comput Appl Math 20:53"),
    "stability": ("their Jaccard stability", "Hennig 2007, Comput Stat Data Anal 52:258"),
    "adjusted_rand": (
        "the adjusted Rand index with known classes",
        "Hubert and Arabie 1985, J Classif 2:193",
    ),
    "merit": ("the figure of merit", "Yeung et al. 2001, Bioinformatics 17:309"),
    "gap": ("the gap statistic", "Tibshirani et al. 2001, J R Stat Soc B 63:411"),
    "consensus": ("consensus clustering", "Monti et al. 2003, Mach Learn 52:91"),
    "support": ("the multiscale bootstrap", "Suzuki and Shimodaira 2006, Bioinformatics 22:1540"),
}
# By the same attribute: the title, and the columns of its table that are drawn over the number of clusters.
_CURVES = {
    "merit": ("Figure of merit (lower is better)", {"merit": "this method", "control": "random clusters"}),
    "gap": ("Gap statistic", {"gap": "this method"}),
    "consensus": ("Ambiguous pairs (PAC; lower is better)", {"pac": "this method"}),
}


@dataclass(frozen=True, eq=False, repr=False)
class Assessment(Section):
    """The evidence for a clustering. A check that was not asked for, or that cannot apply, is None.

    Attributes
    ----------
    partition
        The clusters, with each item's `silhouette`, `neighbour` and `confidence` in the details.
    table
        A row for each cluster: the columns of `shape.table` and `stability.table`.
    summary
        What was done and found, in plain sentences.
    dropped
        The `id` and `reason` of each row that the metric cannot compare.
    parameters
        The method that was run again, with its options, and the metric.
    """

    kind = "validation"
    command = "validate"
    heading = "Validation"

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
    dropped: pd.DataFrame = field(default_factory=pd.DataFrame)
    parameters: Mapping[str, Any] = field(default_factory=dict)

    @property
    def axis(self) -> str:  # type: ignore[override]
        return self.partition.axis

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"cluster_validation": self.table, "validated_clusters": self.partition.to_frame()}
        if self.contingency is not None:
            tables["contingency"] = with_ids(self.contingency, "cluster")
        tables |= {name: check.table for name in _CURVES if (check := getattr(self, name))}
        if self.consensus:
            tables["consensus_clusters"] = self.consensus.partition().to_frame()
        if support := self.support:
            # The first and the last leaf name a branch; listing all would take the square of the leaves.
            ends = [support.members(node)[[0, -1]] for node in support.table["node"]]
            tables["support"] = pd.concat(
                [support.table, pd.DataFrame(ends, columns=["first", "last"])], axis=1
            )
        return tables | ({"not_validated": self.dropped} if len(self.dropped) else {})

    def findings(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.verdicts(), *self.summary]))

    def verdicts(self) -> Iterator[str]:
        """What each check found, stability first."""
        if self.stability:
            jaccard = self.stability.table["jaccard"]
            yield (
                f"Stability ({self.stability.scheme}, {counted(self.stability.n_draws, 'draw')}): "
                f"{(jaccard >= STABLE).sum():,} of {len(jaccard):,} clusters stable "
                f"(Jaccard {STABLE} or more), {(jaccard <= DISSOLVED).sum():,} dissolved."
            )
        else:
            yield "Stability is not measured: it takes two or more clusters, and twice as many items."
        if self.shape:
            yield f"{self.shape.silhouettes}. Davies-Bouldin index {self.shape.davies_bouldin:.2f}."
        if self.adjusted_rand is not None:
            yield f"Adjusted Rand index with the classes: {self.adjusted_rand:.3f} (0 is chance, 1 the same)."
        if self.merit:
            merits = self.merit.table
            nearest = merits.iloc[(merits["n_clusters"] - self.partition.n_clusters).abs().argmin()]
            yield (
                f"Figure of merit with {nearest['n_clusters']:.0f} clusters: {nearest['merit']:.4g}, "
                f"against {nearest['control']:.4g} for random ones."
            )
        if self.gap:
            at_limit = self.gap.n_clusters == self.gap.table["n_clusters"].max()
            yield f"The gap statistic chooses {counted(self.gap.n_clusters, 'cluster')}" + (
                ", the most that was tried." if at_limit else "."
            )
        if self.consensus:
            yield self.consensus.finding
        if self.support:
            yield f"{self.support}."

    def cautions(self) -> Mapping[int, str]:
        if self.stability is None:
            return {}
        jaccard = self.stability.table.set_index("cluster")["jaccard"]
        dissolved = jaccard[jaccard <= DISSOLVED]
        return {
            cluster: f"dissolves when resampled (Jaccard {index:.2f})" for cluster, index in dissolved.items()
        }

    def facts(self) -> dict[str, Any]:
        figures = {
            "adjusted_rand": self.adjusted_rand,
            "stability": self.stability.mean if self.stability else None,
        }
        if shape := self.shape:
            figures["silhouette"] = shape.silhouettes.mean
            figures |= {name: getattr(shape, name) for name in ("tightness", "separation", "davies_bouldin")}
        known = {name: value for name, value in figures.items() if value is not None and math.isfinite(value)}
        return {"figures": known}

    def methods_text(self) -> str:
        checks = ", ".join(f"{words} ({work.partition(',')[0]})" for words, work in self._checks())
        text = f"The clusters of {self.axis} were judged by {checks}." if checks else ""
        if stability := self.stability:
            text += f" Stability is the mean over {counted(stability.n_draws, 'draw')} ({stability.scheme})."
        return text

    def references(self) -> tuple[str, ...]:
        return tuple(work for _, work in self._checks())

    def charts(self) -> list[Chart]:
        charts = []
        if self.stability and self.shape:
            table, label = self.table, self.table["cluster"].astype(str)
            points = pd.DataFrame(
                {"x": table["silhouette"], "y": table["jaccard"], "label": label, "verdict": table["verdict"]}
            )
            panel = Panel(
                (Layer("points", points.assign(**{f"{self.axis[:-1]}_cluster": table["cluster"]})),),
                x_label="Mean silhouette",
                y_label="Stability (mean Jaccard index)",
                y_limits=(0, 1.05),
                y_guides=(DISSOLVED, STABLE),
            )
            caption = (
                f"Clusters above {STABLE} come back in resampled data; those below {DISSOLVED} dissolve."
            )
            charts.append(
                Chart(
                    "stability",
                    "Stability and separation of each cluster",
                    (panel,),
                    caption,
                    in_folder=False,
                )
            )
        if curves := tuple(
            _curve(check.table, *_CURVES[name]) for name in _CURVES if (check := getattr(self, name))
        ):
            groups = {"this method": 1} | ({"random clusters": 0} if self.merit else {})
            charts.append(
                Chart("cluster_numbers", "Other numbers of clusters", curves, groups=groups, in_folder=False)
            )
        return charts

    def _checks(self) -> list[tuple[str, str]]:
        return [check for name, check in _CHECKS.items() if getattr(self, name) is not None]

    def __repr__(self) -> str:
        table = self.table.to_string(index=False, max_rows=20, float_format="{:.2f}".format)
        return "\n".join([*self.summary, table])


def _curve(table: pd.DataFrame, title: str, groups: dict[str, str]) -> Panel:
    marks = table.rename(columns={"n_clusters": "x", **groups}).melt("x", list(groups.values()), "group", "y")
    ticks = {count: str(count) for count in table["n_clusters"][:: -(-len(table) // 10)]}
    return Panel((Layer("lines", marks), Layer("points", marks)), title, "Clusters", x_ticks=ticks)
