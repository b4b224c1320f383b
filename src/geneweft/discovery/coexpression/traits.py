"""What each module goes with."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from ...model.charts import Chart
from ...model.design import Column, Design
from ...model.expression import Data
from ...model.identifiers import id_order
from ...model.partition import Clusters, Partition, as_partition
from ...model.section import Section
from ...model.study import Study
from ...runtime.blas import serial_blas
from ...runtime.errors import GeneweftError, counted, some_of
from ...stats.corrections import benjamini_hochberg
from ..samples.intake import study_of
from .eigengene_fit import Eigengenes, eigengenes, fit_eigengenes
from .module_preservation import Preservation
from .modules import STABLE
from .trait_charts import against_traits, trait_map
from .trait_tests import columns_to_test, trait_table

MAX_FDR = 0.05
_MOST_PANELS, _MOST_OF_A_PATTERN = 6, 1000
_SEX = re.compile("sex|gender", re.IGNORECASE)


@dataclass(frozen=True, eq=False, repr=False)
class ModuleTraits(Section):
    """Each module's eigengene, tested against each column of the sample sheet.

    Attributes
    ----------
    table
        `cluster`, `column`, `strength`, `p`, `fdr`, the `n` subjects, the `test` and the `finding` in words,
        best first. The strength is Pearson's r for a number or two levels, else the correlation ratio.
    pattern_table
        The same for the broad patterns, by `pattern`.
    values, columns
        The eigengenes, and the typed columns that they were tested against.
    sizes, titles
        Each module's number of genes, and what it is called.
    trusted
        The modules that are stable, or preserved; these lead the findings.
    repeated
        In new samples: what became of the findings in the old ones, whose strength is the column `before`.
        `fdr_again` is the FDR among only the modules' main traits there.
    """

    kind: ClassVar[str] = "module_traits"
    heading: ClassVar[str] = "Modules and traits"

    table: pd.DataFrame
    pattern_table: pd.DataFrame
    values: pd.DataFrame
    columns: tuple[Column, ...]
    sizes: Mapping[int, int]
    titles: Mapping[int, str] = field(default_factory=dict)
    trusted: tuple[int, ...] = ()
    repeated: tuple[str, ...] = ()

    @cached_property
    def leading(self) -> pd.DataFrame:
        """The best row of each module that goes with something, the most notable first.

        Trusted modules lead, by log p times log size. Sex and dates seldom surprise, so come last.
        """
        best = self.table[self.table["fdr"] <= MAX_FDR].drop_duplicates("cluster")
        best = best[~best["column"].isin([column.name for column in self.columns if column.technical])]
        evidence = np.log(best["p"].clip(1e-300)) * np.log1p(best["cluster"].map(self.sizes))
        return best.iloc[np.lexsort([evidence, ~best["cluster"].isin(self.trusted), self._is_minor(best)])]

    def _is_minor(self, rows: pd.DataFrame) -> pd.Series:
        minor = [
            own.name
            for own in self.columns
            if own.type == "date" or own.technical or _SEX.fullmatch(own.name)
        ]
        return rows["column"].isin(minor)

    def tables(self) -> dict[str, pd.DataFrame]:
        patterns = {"pattern_traits": self.pattern_table} if len(self.pattern_table) else {}
        return {"module_traits": self.table} | patterns

    def findings(self) -> tuple[str, ...]:
        return self.repeated + self._own_findings()

    def beside(self, before: "ModuleTraits", kept: Preservation | None) -> "ModuleTraits":
        """With the strengths of an earlier cohort, and whether its findings come back here."""
        keys = ["cluster", "column"]
        table = self.table.merge(before.table[keys].assign(before=before.table["strength"]), "left", keys)
        again = before.leading.merge(self.table, on=keys, suffixes=("", "_new"))
        if again.empty:
            return replace(self, table=table)
        again["fdr_again"] = benjamini_hochberg(again["p_new"])
        again["holds"] = (again["finding"] == again["finding_new"]) & (again["fdr_again"] <= MAX_FDR)
        table = table.merge(again[[*keys, "fdr_again"]], "left", keys)
        verdicts = {} if kept is None else kept.verdicts
        sentences = [
            f"Module {self.titles[row.cluster]} {row.finding} in the old samples "
            f"(strength {row.strength:.2f}), {'and here too' if row.holds else 'but not clearly here'} "
            f"({row.strength_new:.2f})"
            + (f"; it is {verdicts[row.cluster]}." if row.cluster in verdicts else ".")
            for row in again.head(3).itertuples()
        ]
        count = (
            f"Of {counted(len(again), 'module')} whose main trait both sheets have, "
            f"{again['holds'].sum() or 'none'} went with it here too (FDR {MAX_FDR:g} among these)."
        )
        return replace(self, table=table, repeated=(count, *sentences))

    def _own_findings(self) -> tuple[str, ...]:
        if (leading := self.leading).empty:
            names = some_of(column.name for column in self.columns)
            return (f"No module goes with {names} more than chance would have it (FDR {MAX_FDR:g}).",)
        name = leading["column"].iloc[0]
        count = int((self.table.loc[self.table["column"] == name, "fdr"] <= MAX_FDR).sum())
        opening = f"{count:,} of {counted(len(self.values), 'module')} go{'es' * (count == 1)} with {name}"
        first, *rest = (f"{self.titles[row['cluster']]} {_phrase(row)}" for _, row in leading[:3].iterrows())
        opening += f", and {len(leading):,} with some trait" * (len(leading) > count)
        return f"{opening}; module {first}.", *(f"Module {other}." for other in rest)

    def highlights(self) -> Mapping[int, str]:
        return {int(row["cluster"]): _phrase(row).removeprefix("is ") for _, row in self.leading.iterrows()}

    def cautions(self) -> Mapping[int, str]:
        best = self.table[self.table["fdr"] <= MAX_FDR].drop_duplicates("cluster")
        best = best[~best["cluster"].isin(self.leading["cluster"])]
        return {
            int(cluster): f"follows {name}, which says how the samples were handled"
            for cluster, name in zip(best["cluster"], best["column"], strict=True)
        }

    def methods_text(self) -> str:
        is_repeated = bool(self.table["test"].str.contains("subjects").any())
        repeats = " Samples of one subject were averaged, or compared with each other where the trait varied."
        return (
            "Each eigengene was tested against each column of the sample sheet by a linear model with any "
            "batches as covariates, or by Cox regression for censored times. Of the p-values for "
            "the values and their normal scores the larger was kept, and the FDR controlled over all tests "
            f"(Benjamini and Hochberg 1995).{repeats * is_repeated}"
        )

    def references(self) -> tuple[str, ...]:
        return ("Benjamini and Hochberg 1995, J R Stat Soc B 57:289",)

    def charts(self) -> list[Chart]:
        if self.table.empty:
            return []
        best = self.leading
        order = [*best["cluster"], *self.table["cluster"]]
        charts = [trait_map(self.table, list(dict.fromkeys(order)), self.titles, MAX_FDR)]
        drawn = best[best["test"] != "Cox regression"].groupby("column").head(3).head(_MOST_PANELS)
        return charts + (
            [against_traits(drawn, self.values, self.columns, self.titles)] if len(drawn) else []
        )

    def chart_of(self, cluster: int, column: str) -> Chart:
        """One eigengene against one column, for `gw.plot.chart`."""
        rows = self.table[(self.table["cluster"] == cluster) & (self.table["column"] == column)]
        if rows.empty:
            raise GeneweftError(
                f"Module {cluster} was not tested against {column}. The modules are {some_of(self.titles)}, "
                f"and the columns {some_of((own.name for own in self.columns), 20)}."
            )
        return against_traits(rows, self.values, self.columns, self.titles)

    def __repr__(self) -> str:
        shown = self.leading[["cluster", "column", "strength", "fdr"]].head(10)
        listed = f"\n{shown.to_string(index=False, float_format='{:.2g}'.format)}" if len(shown) else ""
        return f"ModuleTraits: {self.findings()[0]}{listed}"


def _phrase(row: pd.Series) -> str:
    is_r = row["test"].startswith(("correlation", "t test"))
    return f"{row['finding']} ({f'r = {row.strength:.2f}, ' * is_r}FDR {max(row['fdr'], 1e-300):.1g})"


def module_traits(data: Data | Study, clusters: Clusters, **options: Any) -> ModuleTraits:
    """Test each cluster's eigengene against each column of the sample sheet, by the column's type.

    Numbers and dates get Pearson's r, as in WGCNA; categories a t or F test; and censored times Cox
    regression. Batches are covariates. Repeated samples of one patient are averaged, unless the column varies
    mainly within patients, where it is then tested. The FDR is controlled over all tests together.

    Parameters
    ----------
    clusters
        From any method, or as labels by identifier.
    **options
        Those of `study_of`, among them the roles `block`, `batch` and `survival`.

    Examples
    --------
    >>> import geneweft as gw
    >>> data = gw.read("liver.tsv", samples="mice.tsv")  # doctest: +SKIP
    >>> gw.module_traits(data, gw.gene_modules(data)).table.head()  # doctest: +SKIP
    """
    study, partition = study_of(data, **options), as_partition(clusters)
    if not columns_to_test(study.design):
        raise GeneweftError("There is no trait to test. Give a sample sheet with a column that varies.")
    return traits_of(study, partition, eigengenes(study, partition))


def traits_of(study: Study, modules: Partition, fitted: Eigengenes) -> ModuleTraits:
    """Of modules that were found in this study, with their broad patterns."""
    summary, patterns = getattr(modules, "table", pd.DataFrame()), modules.patterns
    trusted = summary.loc[summary["stability"] >= STABLE, "cluster"] if "stability" in summary else ()
    trusted = [number for number in trusted if number not in modules.cautions()]
    broad = None
    if patterns is not None and patterns.n_clusters < modules.n_clusters:
        labels = pd.Series(patterns.labels_for(study.adjusted.genes))
        # So many genes, evenly spaced by name, give a pattern's eigengene with no large copy.
        by_name = labels[id_order(study.adjusted.genes, study.adjusted.values)].groupby(labels)
        spare = by_name.cumcount() % (1 + by_name.transform("size") // _MOST_OF_A_PATTERN) > 0
        broad = fit_eigengenes(study.adjusted, labels.mask(spare, 0).to_numpy()).values
    return tested_traits(fitted, study.design, tuple(trusted), broad, modules.fingerprint)


@serial_blas()
def tested_traits(
    fitted: Eigengenes,
    design: Design,
    trusted: tuple[int, ...],
    patterns: pd.DataFrame | None = None,
    describes: str = "",
) -> ModuleTraits:
    profiles = pd.concat([fitted.values, patterns])
    table = trait_table(profiles.to_numpy(), design)
    table.insert(4, "fdr", benjamini_hochberg(table["p"]))
    table = table.assign(size=-table["strength"].abs()).sort_values(["p", "size", "row"]).drop(columns="size")
    rows = table.pop("row").to_numpy(np.int64)
    table.insert(0, "cluster", profiles.index.to_numpy()[rows])
    of_modules = rows < len(fitted.values)
    return ModuleTraits(
        table[of_modules].reset_index(drop=True),
        table[~of_modules].reset_index(drop=True).rename(columns={"cluster": "pattern"}),
        fitted.values,
        columns_to_test(design),
        fitted.genes["cluster"].value_counts().to_dict(),
        fitted.titles,
        trusted,
        describes=describes,
    )
