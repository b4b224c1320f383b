"""The result of testing each gene."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd

from ...model.charts import Chart
from ...model.identifiers import id_order
from ...model.section import Section
from ...runtime.errors import GeneweftError, counted, some_of
from .contrast_charts import gene_charts, set_charts

_MOST_FINDINGS = 8


@dataclass(frozen=True, eq=False, repr=False)
class Differential(Section):
    """Each gene's moderated tests. `table` has them all, and `result[test]` one, best genes first.

    Attributes
    ----------
    log2_fold_change, statistic, p, fdr
        Genes by tests. An F test has no fold change. The first test says which genes respond.
    genes
        Each gene's `mean` log2 value, and its `symbol` if that is known.
    max_fdr
        The false discovery rate up to which a gene is called.
    subject
        The columns that the first test is about.
    model
        What was fitted, in words.
    from_counts
        Whether voom weighed the values; if not, the prior variance follows a trend.
    gsea
        For each `test` with fold changes, the table of `gsea_preranked` on its t statistics.
    preparation
        What was done to the data first, unless they came as a study.
    """

    kind: ClassVar[str] = "differential"
    heading: ClassVar[str] = "Tests of each gene"

    log2_fold_change: pd.DataFrame
    statistic: pd.DataFrame
    p: pd.DataFrame
    fdr: pd.DataFrame
    genes: pd.DataFrame
    max_fdr: float
    subject: str
    model: str
    from_counts: bool
    gsea: pd.DataFrame = field(default_factory=pd.DataFrame)
    preparation: tuple[str, ...] = ()

    @property
    def tests(self) -> list[str]:
        return self.p.columns.tolist()

    @property
    def responding(self) -> pd.Index:
        """The genes that the first test calls."""
        return self.p.index[self.fdr.iloc[:, 0].to_numpy() <= self.max_fdr]

    @cached_property
    def table(self) -> pd.DataFrame:
        """`id`, `test`, `log2_fold_change`, `statistic`, `p`, `fdr`, then the columns of `genes`."""
        return self._rows(np.arange(len(self.tests)))

    @cached_property
    def summary(self) -> pd.DataFrame:
        """For each `test`: the genes `tested`, those `called`, and of these how many go `up` and `down`."""
        called, changes = self.fdr <= self.max_fdr, self.log2_fold_change
        signed = changes.notna().any()
        counts = {
            "tested": self.p.notna().sum(),
            "called": called.sum(),
            "up": (called & (changes > 0)).sum().astype("Int64").where(signed),
            "down": (called & (changes < 0)).sum().astype("Int64").where(signed),
        }
        return pd.DataFrame(counts).rename_axis("test").reset_index()

    def __getitem__(self, test: str) -> pd.DataFrame:
        if test not in self.tests:
            raise GeneweftError(f"There is no test {test}. The tests are: {some_of(self.tests, 20)}.")
        return self._rows(np.array([self.tests.index(test)]))

    def _rows(self, tests: np.ndarray) -> pd.DataFrame:
        by_id = id_order(self.p.index)
        rows = by_id[np.argsort(self.p.to_numpy()[by_id][:, tests].T, kind="stable")].ravel()
        columns = np.repeat(tests, len(by_id))
        numbers = {
            name: getattr(self, name).to_numpy()[rows, columns]
            for name in ("log2_fold_change", "statistic", "p", "fdr")
        }
        known = {name: column.array[rows] for name, column in self.genes.items()}
        return pd.DataFrame({"id": self.p.index[rows], "test": self.p.columns[columns], **numbers, **known})

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"differential_summary": self.summary, "differential": self.table}
        return tables | ({"contrast_gsea": self.gsea} if len(self.gsea) else {})

    def findings(self) -> tuple[str, ...]:
        sentences = []
        for test, tested, called, up, down in self.summary.head(_MOST_FINDINGS).itertuples(index=False):
            share = (
                f"{called:,} of {counted(tested, 'gene')}" if called else f"none of {counted(tested, 'gene')}"
            )
            ways = f", {up:,} up and {down:,} down" if called and not pd.isna(up) else ""
            sentences.append(f"Test of {test}: {share} at FDR {self.max_fdr:g}{ways}.")
        if len(self.gsea):
            found = self.gsea[self.gsea["fdr"] <= 0.05]
            sentences.append(
                f"GSEA finds {counted(found['term'].nunique(), 'gene set')} that move in some contrast (FDR 0.05)."
            )
        return tuple(sentences)

    def methods_text(self) -> str:
        weighing = (
            "Counts were weighted by voom (Law et al. 2014), and variances were moderated"
            if self.from_counts
            else "Variances were moderated, along their trend with the mean,"
        )
        sets = " Each contrast's t statistics were tested for gene sets by GSEA (Korotkevich et al. 2021)."
        return " ".join(
            [
                *self.preparation,
                f"Each gene was fitted by a linear model with {self.model}. {weighing} by robust empirical "
                "Bayes (Smyth 2004; Phipson et al. 2016). The p-values of each t or F test were adjusted over "
                f"the genes (Benjamini and Hochberg 1995).{sets if len(self.gsea) else ''}",
            ]
        )

    def references(self) -> tuple[str, ...]:
        return (
            "Smyth 2004, Stat Appl Genet Mol Biol 3:3",
            "Phipson et al. 2016, Ann Appl Stat 10:946",
            "Benjamini and Hochberg 1995, J R Stat Soc B 57:289",
            *(["Law et al. 2014, Genome Biology 15:R29"] if self.from_counts else []),
            *(["Korotkevich et al. 2021, bioRxiv 060012"] if len(self.gsea) else []),
        )

    def charts(self) -> list[Chart]:
        return [*gene_charts(self), *set_charts(self.gsea)]

    def __repr__(self) -> str:
        shown = self.summary.astype(object).fillna("").to_string(index=False, max_rows=20)
        return f"Differential, at FDR {self.max_fdr:g}:\n{shown}"
