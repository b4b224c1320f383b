"""The result of `classify_genes`."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ..model.charts import Chart, Layer, Mark, Panel, named_rows
from ..model.section import Section
from ..runtime.errors import counted

_MOST_SHOWN = 25


@dataclass(frozen=True, eq=False, repr=False)
class GeneFunctions(Section):
    """How well each class can be learned, and the genes proposed for those that can.

    Attributes
    ----------
    table
        A row for each class, all from held-out genes: `term`, `name`, `size`, `tp`, `fp`, `fn`, `precision`,
        `recall`, `savings` (2 tp - fp), `neighbour_savings` (the same by guilt by association),
        `average_precision`, `accuracy` beside the `baseline_accuracy` of calling no gene, `p_corrected`
        and `learnable`.
    candidates
        For each learnable `term`, its best non-members: `rank`, `id`, `score`, `called` (the score is above
        0), `precision` (the share of members among all genes that score as high), and whether the gene is
        `annotated` to any other class.
    dropped
        The `id` and `reason` of each row that was set aside before.
    notes, parameters, sources
        What was done to the data, the options used, and the files that the classes came from.
    """

    kind, command, heading = "gene_functions", "classify", "Classes of genes"

    table: pd.DataFrame
    candidates: pd.DataFrame
    dropped: pd.DataFrame
    notes: tuple[str, ...]
    parameters: Mapping[str, Any]
    sources: tuple[Path, ...] = ()

    @property
    def summary(self) -> str:
        learned, classes = self.table[self.table["learnable"]], counted(len(self.table), "class", "classes")
        if learned.empty:
            return f"Of {classes}, none can be learned from these data."
        best = learned.iloc[0]
        name = f"class {best['name']}" if best["name"].isdigit() else best["name"]
        return (
            f"{len(learned):,} of {classes} can be learned; {name} saves most, with precision "
            f"{best['precision']:.0%} and recall {best['recall']:.0%} on held-out genes. "
            f"Proposed: {counted(self.candidates['called'].sum(), 'new membership')}."
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"classes": self.table, "candidates": self.candidates, "not_classified": self.dropped}

    def findings(self) -> tuple[str, ...]:
        return (self.summary,)

    def methods_text(self) -> str:
        options = self.parameters
        machine = f"a support vector machine with a {options['kernel']} kernel (Brown et al. 2000)"
        rule = machine if options["method"] == "svm" else "a vote of the most correlated genes"
        return (
            f"Each class was learned against all other genes by {rule}, and judged on held-out genes in "
            f"{options['n_folds']} folds. A class counted as learnable if its calls saved more than they "
            "cost, and held more members than chance allows after Bonferroni's correction."
        )

    def references(self) -> tuple[str, ...]:
        return ("Brown et al. 2000, PNAS 97:262",) * (self.parameters["method"] == "svm")

    def charts(self) -> list[Chart]:
        return [self.performance_chart(_MOST_SHOWN)]

    def performance_chart(self, most: int) -> Chart:
        """The held-out performance of the best classes."""
        table = self.table.head(most)
        names = [f"{name} ({size:,})" for name, size in zip(table["name"], table["size"], strict=True)]
        rows = named_rows(names)

        def marks(mark: Mark, column: str, group: str) -> Layer:
            return Layer(
                mark, pd.DataFrame({"x": table[column], "y": range(len(table)), "group": group}).dropna()
            )

        shares = (marks("points", "precision", "precision"), marks("points", "recall", "recall"))
        savings = (marks("bars", "savings", "classifier"), marks("points", "neighbour_savings", "neighbours"))
        panels = (
            Panel(shares, x_label="Share, in held-out genes", x_limits=(-0.03, 1.03), **rows),
            Panel(savings, x_label="Savings: 2 × true calls − false calls", **rows),
        )
        caption = (
            "Precision is the share of calls that are right, and recall the share of members that are called."
        )
        groups = {"precision": 1, "recall": 2, "classifier": 0, "neighbours": 4}
        return Chart("classes", self.heading, panels, caption, groups, leads=bool(table["learnable"].any()))

    def __repr__(self) -> str:
        shown = self.table[
            ["name", "size", "precision", "recall", "savings", "neighbour_savings", "learnable"]
        ]
        rows = shown.head(15).to_string(index=False, float_format="{:.2f}".format, max_colwidth=50)
        return f"GeneFunctions: {self.summary}\n{rows}"
