"""The result of `gsea` and `gsea_preranked`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..model.charts import DOWN, GREY, UP, Chart, Layer, Panel, named_rows
from ..model.gene_matches import GeneMatch
from ..model.gene_sets import readable_name
from ..model.section import Section, with_ids
from ..runtime.errors import GeneweftError, counted
from .running_sums import running_sum, step_weights

LEVEL = 0.05  # of the FDR
_MOST_BARS = 20


@dataclass(frozen=True, eq=False, repr=False)
class Gsea(Section):
    """Where each gene set lies in a ranking of the genes.

    Attributes
    ----------
    table
        A row for each set tested, best first: `term`, `name`, `size`, `es`, `nes`, `p`, `fdr`, `fwer` and
        `leading_edge`. With multilevel p-values also `p_error`, the standard deviation of log2 p, which is
        missing where p is only an upper bound.
    skipped
        The `term`, `size` and `reason` of each set that was not tested.
    ranking
        The score of each gene, from the highest down.
    hits
        A sparse matrix of booleans: the rows of `table` by the genes of `ranking`.
    classes
        The class at the top of the ranking and the one at the bottom, if two were compared.
    match
        What the identifiers were taken for.
    notes
        What was compared, matched and found, in plain sentences.
    parameters
        The options used.
    sources
        The files that the gene sets came from.
    n_plots
        For how many of the best sets the running sum is drawn.
    """

    kind, heading = "gsea", "Gene set enrichment"

    table: pd.DataFrame
    skipped: pd.DataFrame
    ranking: pd.Series
    hits: sparse.csr_array
    classes: tuple[str, str] | None
    match: GeneMatch
    notes: tuple[str, ...]
    parameters: Mapping[str, Any]
    sources: tuple[Path, ...] = ()
    n_plots: int = 5

    @property
    def significant(self) -> pd.DataFrame:
        """The rows with an FDR under 0.05."""
        return self.table[self.table["fdr"] < LEVEL]

    @property
    def plotted(self) -> dict[str, Any]:
        """The terms whose running sums are drawn, by the stems of their files."""
        return {
            f"running_sum_{place}_{re.sub(r'[^A-Za-z0-9]+', '_', str(row.name))[:60].strip('_')}": row.term
            for place, row in enumerate(self.table.head(self.n_plots).itertuples(), 1)
        }

    def row_of(self, term: Any) -> int:
        """The position in `table` of a set, given by its term or its name."""
        for column in ("term", "name"):
            if len(rows := np.flatnonzero(self.table[column] == term)):
                return int(rows[0])
        reasons = self.skipped.loc[self.skipped["term"] == term, "reason"].tolist()
        raise GeneweftError(f"{term} was not tested: {reasons[0] if reasons else 'there is no such set'}.")

    def running_sum(self, term: Any) -> pd.DataFrame:
        """For each ranked gene its `score`, whether it is a `hit` in the set, and the `running_sum`."""
        hits = self.hits[[self.row_of(term)]].toarray()[0]
        sums = running_sum(hits, step_weights(self.ranking.to_numpy(), self.parameters["weight"]))
        return pd.DataFrame({"score": self.ranking, "hit": hits, "running_sum": sums}, self.ranking.index)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            "gsea": self.table,
            "skipped_sets": self.skipped,
            "ranking.rnk": with_ids(self.ranking.to_frame()),
        }

    def findings(self) -> tuple[str, ...]:
        found, tested = self.significant, counted(len(self.table), "gene set")
        if found.empty:
            return (f"None of {tested} leans to either end of the ranking, at an FDR of {LEVEL}.",)
        sides = [
            f"{len(rows):,} {'is' if len(rows) == 1 else 'are'} {end}, "
            f"led by {readable_name(rows['name'].iloc[0])}"
            for end, rows in zip(
                ends_of(self.classes), (found[found["es"] > 0], found[found["es"] < 0]), strict=True
            )
            if len(rows)
        ]
        return (f"Of {tested}, {'; '.join(sides)} (FDR < {LEVEL}).",)

    def methods_text(self) -> str:
        options = self.parameters
        null = (
            "random sets of genes, refined by multilevel splitting (Korotkevich et al. 2021), with "
            "Benjamini and Hochberg's FDR"
            if "p_error" in self.table
            else "permutations of the phenotype"
        )
        return (
            f"{' '.join(self.notes[:-1])} Gene sets were scored by GSEA (Subramanian et al. 2005) with "
            f"weight {options['weight']:g}, against {options['n_permutations']:,} {null}."
        )

    def references(self) -> tuple[str, ...]:
        splitting = ("Korotkevich et al. 2021, bioRxiv 060012",) * ("p_error" in self.table)
        return ("Subramanian et al. 2005, PNAS 102:15545", *splitting)

    def charts(self) -> list[Chart]:
        return [self._scores(), *map(self._walk, self.plotted.items())] if len(self.table) else []

    def _scores(self) -> Chart:
        best = self.table.head(_MOST_BARS).sort_values("nes", ascending=False, kind="stable")
        top, bottom = ends_of(self.classes)
        groups = np.where(best["fdr"] < LEVEL, np.where(best["es"] > 0, top, bottom), "not significant")
        bars = pd.DataFrame({"x": best["nes"], "y": range(len(best)), "group": groups, "fdr": best["fdr"]})
        panel = Panel(
            (Layer("bars", bars),),
            x_label="Normalised enrichment score",
            **named_rows(map(readable_name, best["name"])),
        )
        colours = {top: UP, bottom: DOWN, "not significant": GREY}
        key = {name: colour for name, colour in colours.items() if name in groups}
        caption = f"The best sets. Those in colour have an FDR under {LEVEL}."
        return Chart("gsea", self.heading, (panel,), caption, key, leads=not self.significant.empty)

    def _walk(self, plotted: tuple[str, Any]) -> Chart:
        stem, term = plotted
        row, walk = self.table.iloc[self.row_of(term)], self.running_sum(term)
        hits, sums = np.flatnonzero(walk["hit"]), np.append(0, walk["running_sum"])
        corners = np.unique([0, *hits, *(hits + 1), len(walk)])
        end = ends_of(self.classes)[int(row["es"] < 0)]
        line = pd.DataFrame({"x": corners, "y": sums[corners], "group": end})
        genes = pd.DataFrame(
            {"x": hits + 1, "y": sums[hits + 1], "gene": walk.index[hits], "group": end, "size": 0.5}
        )
        layers = (Layer("lines", line), Layer("points", genes))
        panel = Panel(layers, x_label="Rank", y_label="Running sum", y_guides=(0,))
        caption = f"NES {row['nes']:.2f}, FDR {row['fdr']:.2g}. The sum rises at each of the set's genes."
        return Chart(
            stem, readable_name(row["name"]), (panel,), caption, {end: DOWN if row["es"] < 0 else UP}
        )

    def __repr__(self) -> str:
        best = self.table.head(10)[["name", "size", "es", "nes", "p", "fdr"]]
        shown = best.to_string(index=False, max_colwidth=50, float_format="{:.3g}".format)
        return f"Gsea: {self.notes[-1]}\n{shown}"


def class_title(name: str) -> str:
    return f"group {name}" if name.lstrip("-").isdigit() else name


def higher_in(name: str) -> str:
    return f"higher in {class_title(name)}"


def ends_of(classes: tuple[str, str] | None) -> tuple[str, str]:
    """What it means to lie at the top of a ranking, and at its bottom."""
    return (higher_in(classes[0]), higher_in(classes[1])) if classes else ("at the top", "at the bottom")
