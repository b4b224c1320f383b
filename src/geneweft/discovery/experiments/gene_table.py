"""The result of testing each gene."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from ...model.charts import Chart
from ...model.identifiers import id_order
from ...model.partition import Partition
from ...model.section import Section
from ...runtime.errors import GeneweftError, counted, listed, some_of
from .contrast_charts import gene_charts, set_charts

_MOST_LISTED = 8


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
        For each `test` with fold changes, the `es`, `nes`, `p`, `fdr` and `leading_edge` of each gene set.
        There is no `fdr` where the test calls no gene.
    interactions
        The tests that are interactions.
    preparation, on_samples
        What was done to the data first, and which samples or batches are in doubt; empty for a study.
    checks, dropped
        The verdict on each sample, and the genes that were set aside; None for a study.
    of_ratios
        Whether log ratios were tested against 0, with one prior variance for all.
    beside_patterns
        Whether the responding genes were counted with their patterns, so that the findings need not.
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
    interactions: tuple[str, ...] = ()
    preparation: tuple[str, ...] = ()
    on_samples: tuple[str, ...] = ()
    checks: Section | None = None
    dropped: pd.DataFrame | None = None
    of_ratios: bool = False
    beside_patterns: bool = False

    @property
    def tests(self) -> list[str]:
        return self.p.columns.tolist()

    @property
    def responding(self) -> pd.Index:
        """The genes that the first test calls."""
        return self.p.index[self.fdr.iloc[:, 0].to_numpy() <= self.max_fdr]

    @property
    def calls(self) -> Partition:
        """The genes that the first test calls, as clusters: down and up, unless it is an F test."""
        test = self.tests[0]
        change, called = self.log2_fold_change[test], self.fdr[test] <= self.max_fdr
        names = {1: f"down ({test})", 2: f"up ({test})"} if change.notna().any() else {1: test}
        return Partition(called * (1 + (change > 0)), names=names)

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
        rows = np.concatenate([self.ranked(self.tests[test]) for test in tests])
        columns = np.repeat(tests, len(self.p))
        numbers = {
            name: getattr(self, name).to_numpy()[rows, columns]
            for name in ("log2_fold_change", "statistic", "p", "fdr")
        }
        known = {name: column.array[rows] for name, column in self.genes.items()}
        return pd.DataFrame({"id": self.p.index[rows], "test": self.p.columns[columns], **numbers, **known})

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"differential_summary": self.summary, "differential": self.table}
        further = {"contrast_gsea": self.gsea, "not_tested": self.dropped}
        tables |= {stem: table for stem, table in further.items() if table is not None and len(table)}
        return tables | (self.checks.tables() if self.checks else {})

    def facts(self) -> dict[str, Any]:
        return {"calls": self.calls.fingerprint}

    def names_of(self, rows: np.ndarray) -> list[str]:
        """What to call the genes at some positions: their symbols, or else their identifiers."""
        symbols = self.genes["symbol"].to_numpy()[rows] if "symbol" in self.genes else [""] * len(rows)
        return [symbol or str(gene) for symbol, gene in zip(symbols, self.p.index[rows], strict=True)]

    def ranked(self, test: str) -> np.ndarray:
        """The genes' positions, from the smallest p-value up."""
        return self._by_id[np.argsort(self.p[test].to_numpy()[self._by_id], kind="stable")]

    @cached_property
    def _by_id(self) -> np.ndarray:
        return id_order(self.p.index)

    def findings(self) -> tuple[str, ...]:
        sentences = [self._headline(), *self.on_samples]
        if n_untested := int(self.p.iloc[:, 0].isna().sum()):
            sentences[0] += f" Missing values left {counted(n_untested, 'gene')} untested."
        if len(self.tests) > 1:
            counts = [f"{row.called:,} for {row.test}" for row in self.summary.itertuples()]
            sentences.append(f"Genes called: {some_of(counts, _MOST_LISTED)}.")
        if len(self.gsea) and self.gsea["fdr"].notna().any():
            n_sets = self.gsea.loc[self.gsea["fdr"] <= 0.05, "term"].nunique()
            doubt = " That count is generous, as its test takes genes to be independent." * bool(n_sets)
            sentences.append(f"GSEA calls {counted(n_sets, 'gene set')} in a contrast (FDR 0.05).{doubt}")
        return tuple(sentences)

    def _headline(self) -> str:
        test, tested, called, up, down = self.summary.iloc[0]
        rate, order = f"(FDR {self.max_fdr:g})", self.ranked(test)
        best, is_directed = order[:called], not pd.isna(up) and test not in self.interactions
        rising = self.log2_fold_change[test].to_numpy()[best] > 0
        if not called:
            (nearest,), fdr = self.names_of(order[:1]), self.fdr[test].iloc[order[0]]
            opening = f"The test of {test} calls none of {counted(tested, 'gene')} {rate}. "
            closest = f"{nearest} comes closest, at an FDR of {fdr:.2g}."
            return opening * (not self.beside_patterns) + closest + self._on_contrasts(rate)
        if words := self._by_factor(test):
            return f"Tested factor by factor {rate}, {words}."
        if self.beside_patterns:
            sides = {" (up)": best[rising], " (down)": best[~rising]} if is_directed else {"": best}
            leaders = [", ".join(self.names_of(rows[:3])) + way for way, rows in sides.items() if len(rows)]
            return f"The clearest responses: {'; '.join(leaders)}.{self._on_contrasts(rate)}"
        if is_directed:
            ups, downs = self._led_by(best[rising]), self._led_by(best[~rising])
            going = counted(up, "gene goes", "genes go")
            return f"For {test}, {going} up{ups}, and {down:,} down{downs} {rate}."
        subject = f"the interaction {test}" if test in self.interactions else self.subject
        return f"{counted(called, 'gene changes', 'genes change')} with {subject} {rate}{self._led_by(best)}."

    def _by_factor(self, test: str) -> str:
        """With several factors: how many genes change with each, and with their interactions."""
        counts, lead = dict(zip(self.tests, self.summary["called"], strict=True)), f"{test} with "
        parts = [(n, name.removeprefix(lead)) for name, n in counts.items() if name.startswith(lead)]
        if not parts:
            return ""
        (n_first, first), *others = sorted(parts, reverse=True)
        opening = f"{counted(n_first, 'gene changes', 'genes change')} with {first}"
        clauses = [listed([opening, *(f"{n:,} with {name}" for n, name in others)])]
        for (_, one), (_, other) in combinations(parts, 2):
            if (n_genes := counts.get(f"{one}:{other}")) is not None:
                genes = counted(n_genes, "gene") if n_genes else "no gene"
                clauses.append(f"in {genes} the effect of {other} depends on {one}")
        return "; ".join(clauses)

    def _on_contrasts(self, rate: str) -> str:
        """A single contrast can find what an F test of many groups misses."""
        others = self.summary.iloc[1:].query("called > 0").dropna(subset="up")
        if others.empty:
            return ""
        most = others.loc[others["called"].idxmax()]
        return f" Of the single contrasts, {most['test']} calls the most genes: {most['called']:,} {rate}."

    def _led_by(self, rows: np.ndarray) -> str:
        return f", led by {listed(self.names_of(rows[:3]))}" if len(rows) else ""

    def methods_text(self) -> str:
        weighing = (
            "Counts were weighted by voom (Law et al. 2014), and variances were moderated"
            if self.from_counts
            else "Variances were moderated" + ", along their trend with the mean," * (not self.of_ratios)
        )
        sentences = [
            *self.preparation,
            f"Each gene was fitted by a linear model with {self.model}.",
            f"{weighing} by robust empirical Bayes (Smyth 2004; Phipson et al. 2016).",
            "The p-values of each t or F test were adjusted over the genes (Benjamini and Hochberg 1995).",
        ]
        if len(self.gsea):
            sentences.append(
                "Gene sets were tested by GSEA of the t statistics (Subramanian et al. 2005), against random "
                "sets of genes drawn by importance sampling."
            )
        return " ".join(sentences)

    def references(self) -> tuple[str, ...]:
        return (
            "Smyth 2004, Stat Appl Genet Mol Biol 3:3",
            "Phipson et al. 2016, Ann Appl Stat 10:946",
            "Benjamini and Hochberg 1995, J R Stat Soc B 57:289",
            *(["Law et al. 2014, Genome Biology 15:R29"] if self.from_counts else []),
            *(["Subramanian et al. 2005, PNAS 102:15545"] if len(self.gsea) else []),
        )

    def sample_names(self) -> Sequence[str]:
        return () if self.checks is None else self.checks.sample_names()

    def without_repeats(self, results: Sequence[Section], steps: str) -> "Differential":
        is_checked = self.checks is not None and any(own.kind == self.checks.kind for own in results)
        preparation = tuple(sentence for sentence in self.preparation if sentence not in steps)
        return replace(self, preparation=preparation, checks=None if is_checked else self.checks)

    def charts(self) -> list[Chart]:
        return list(self._charts)

    @cached_property
    def _charts(self) -> list[Chart]:
        return [*gene_charts(self), *set_charts(self.gsea), *(self.checks.charts() if self.checks else ())]

    def __repr__(self) -> str:
        shown = self.summary.astype("string").fillna("").to_string(index=False, max_rows=20)
        return f"Differential, at FDR {self.max_fdr:g}:\n{shown}"
