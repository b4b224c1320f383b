"""Scores of genes against a phenotype, for many permutations of it at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
import pandas as pd

from ..model.classes import class_names, sample_classes
from ..model.expression import Expression
from ..model.missing import cell_texts
from ..model.partition import Partition
from ..model.sheets.column_types import numbers_in, typed_column
from ..model.sheets.levels import is_control
from ..runtime.errors import GeneweftError, check_choice, counted, some_of
from ..runtime.signatures import as_list

ClassMetric = Literal["signal_to_noise", "t", "difference", "ratio", "log2_ratio"]
Correlation = Literal["pearson", "spearman", "uncentred"]
Distance = Literal["euclidean", "manhattan"]
RankingMetric = Literal[ClassMetric, Correlation, Distance]

_SD_FLOOR = 0.2


class Phenotype(NamedTuple):
    """A number for each sample, NaN for those left out. Of two classes, the first has 1 and the other 0."""

    values: np.ndarray
    classes: tuple[str, str] | None
    name: str


def as_phenotype(expression: Expression, phenotype: Any, contrast: Sequence[Any]) -> Phenotype:
    cells = sample_classes(expression, phenotype)
    name = "the phenotype" if cells.name is None else str(cells.name)
    labels, column = class_names(expression, phenotype), typed_column("phenotype", cells)
    numbers = column.values if column.type in ("number", "time") else numbers_in(labels)
    known = labels != ""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        found = [label for label in cell_texts(cells.cat.categories) if label in labels[known]]
    elif column.type in ("number", "time") and not len(contrast) and column.codes.max() > 1:
        return Phenotype(numbers, None, name)
    elif np.isfinite(numbers[known]).all():
        found = list(dict.fromkeys(labels[known][np.argsort(-numbers[known])]))
    else:
        found = sorted(set(labels[known]))
    found.sort(key=is_control)
    wanted = as_list(contrast)
    wanted = cell_texts([*wanted, *found])[: len(wanted)].tolist()
    if isinstance(phenotype, Partition):  # clusters that have names still go by their numbers
        named = {str(number): text for number, text in phenotype.names.items()}
        wanted = [label if label in found else named.get(label, label) for label in wanted]
    chosen = [_class_named(label, found, name) for label in wanted]
    if len(found) < 2:
        raise GeneweftError(f"All samples have the same value of {name}, so there is nothing to compare.")
    if len(set(chosen or found)) != len(chosen or found) or len(chosen or found) > 2:
        raise GeneweftError(
            f"There are {counted(len(found), 'class', 'classes')} in {name}: {some_of(found, 12)}. Pick two "
            "with `contrast` A B, or one to compare with all the others."
        )
    first, *others = chosen if len(chosen) == 2 else [*chosen, *(c for c in found if c not in chosen)]
    values = np.where(np.isin(labels, [first, *others]), labels == first, np.nan).astype(np.float64)
    return Phenotype(values, (first, others[0] if len(others) == 1 else "the rest"), name)


def _class_named(wanted: str, found: list[str], name: str) -> str:
    alike = [label for label in found if label.lower() == wanted.lower()]
    if wanted not in found and len(alike) != 1:
        raise GeneweftError(f"There is no class {wanted!r} in {name}, which has {some_of(found, 12)}.")
    return wanted if wanted in found else alike[0]


def chosen_metric(
    metric: RankingMetric | None, phenotype: Phenotype, expression: Expression
) -> RankingMetric:
    """The metric to rank by, once it is checked against the phenotype and the values."""
    metric = metric or ("signal_to_noise" if phenotype.classes else "pearson")
    check_choice("metric", metric, RankingMetric)
    if metric in get_args(ClassMetric) and not phenotype.classes:
        raise GeneweftError(f"{metric} compares two classes, but {phenotype.name} is a number. Use pearson.")
    if "ratio" in metric and (expression.scale == "log" or (expression.values < 0).any()):
        raise GeneweftError(f"{metric} needs values that are not logs, and not negative. Use difference.")
    least = 3 if metric in ("signal_to_noise", "t") else 1
    for name, code in zip(phenotype.classes or (), (1, 0), strict=False):
        if (count := int((phenotype.values == code).sum())) < least:
            raise GeneweftError(
                f"{metric} needs 3 samples in each class, and {name} has {count}. Use `metric` difference "
                "with `permute` genes, or rank the genes with limma or DESeq2."
            )
    return metric


@dataclass(frozen=True, eq=False)
class Ranker:
    """Sums over each class, or against the phenotype, are matrix products. Make one with `ranker`."""

    metric: RankingMetric
    centred: np.ndarray  # samples by genes, with 0 where a value is missing
    squares: np.ndarray
    present: np.ndarray | None  # as 1 and 0, if any value is missing
    means: np.ndarray
    totals: tuple[np.ndarray, np.ndarray, np.ndarray]  # of present, centred and squares, for each gene
    least_mean: float

    def scores(self, phenotypes: np.ndarray) -> np.ndarray:
        """A row of gene scores for each row of `phenotypes`. A gene with too few values scores 0."""
        with np.errstate(divide="ignore", invalid="ignore"):
            if self.metric in get_args(ClassMetric):
                scores = self._contrasts(phenotypes)
            elif self.metric in get_args(Correlation):
                scores = self._correlations(phenotypes)
            else:
                scores = self._nearness(phenotypes)
        scores[~np.isfinite(scores)] = 1.0 if self.metric == "ratio" else 0.0
        return scores

    def _sum_over_present(self, phenotypes: np.ndarray) -> np.ndarray:
        return phenotypes.sum(axis=1, keepdims=True) if self.present is None else phenotypes @ self.present

    def _correlations(self, phenotypes: np.ndarray) -> np.ndarray:
        counts, _, squares = self.totals
        if self.metric == "uncentred":
            spread = self._sum_over_present(phenotypes**2)
        else:
            phenotypes = phenotypes - phenotypes.mean(axis=1, keepdims=True)
            spread = self._sum_over_present(phenotypes**2) - self._sum_over_present(phenotypes) ** 2 / counts
        usable = (counts > 2) & (spread > 1e-12 * (phenotypes[0] ** 2).sum())
        return usable * (phenotypes @ self.centred) / np.sqrt(spread * squares)

    def _nearness(self, phenotypes: np.ndarray) -> np.ndarray:
        """The median gene's distance from the phenotype less each gene's, as a mean over its samples."""
        counts, _, squares = self.totals
        if self.metric == "euclidean":
            sums = squares - 2 * phenotypes @ self.centred + self._sum_over_present(phenotypes**2)
            distances = np.sqrt(sums.clip(min=0) / counts)
        else:
            sums = np.zeros((len(phenotypes), len(squares)))
            for sample, values in enumerate(self.centred):
                gaps = np.abs(values - phenotypes[:, [sample]])
                sums += gaps if self.present is None else gaps * self.present[sample]
            distances = sums / counts
        return np.median(distances, axis=1, keepdims=True) - distances

    def _contrasts(self, in_first: np.ndarray) -> np.ndarray:
        counts, sums, squares = self.totals
        n1, sum1 = self._sum_over_present(in_first), in_first @ self.centred
        n2, sum2 = counts - n1, sums - sum1
        shift1, shift2 = sum1 / n1, sum2 / np.where(n2 > 0, n2, np.nan)
        if self.metric == "difference":
            return shift1 - shift2
        mean1, mean2 = shift1 + self.means, shift2 + self.means
        if "ratio" in self.metric:
            ratio = np.maximum(mean1, self.least_mean) / np.maximum(mean2, self.least_mean)
            return ratio if self.metric == "ratio" else np.log2(ratio)
        squares1 = in_first @ self.squares
        sd1 = _floored_sd(squares1 - sum1 * shift1, n1, mean1, squares)
        sd2 = _floored_sd(squares - squares1 - sum2 * shift2, n2, mean2, squares)
        noise = np.sqrt(sd1**2 / n1 + sd2**2 / n2) if self.metric == "t" else sd1 + sd2
        return (shift1 - shift2) / noise


def _floored_sd(deviations: np.ndarray, n: np.ndarray, mean: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """At least a fifth of the mean; and 0.2 for a class of zeros, which rounding leaves a little off 0."""
    sd = np.maximum(np.sqrt(np.abs(deviations) / np.where(n > 1, n - 1, np.nan)), _SD_FLOOR * np.abs(mean))
    sd[sd <= 1e-6 * np.sqrt(squares)] = _SD_FLOOR
    return sd


def ranker(values: np.ndarray, metric: RankingMetric) -> Ranker:
    """For genes by samples. With Spearman's correlation the phenotype must be given as ranks too."""
    values = pd.DataFrame(values).rank(axis=1).to_numpy() if metric == "spearman" else values
    present = ~np.isnan(values.T)
    counts = present.sum(axis=0)
    centred = np.where(present, values.T, 0.0)
    means = centred.sum(axis=0) / np.maximum(counts, 1)
    least_mean = centred.min(initial=1.0, where=centred > 0) / len(centred) if "ratio" in metric else 0.0
    if metric not in ("uncentred", *get_args(Distance)):
        centred = np.where(present, centred - means, 0.0)
        centred[:, np.abs(centred).max(axis=0) <= 1e-12 * np.abs(means)] = 0.0
    centred = np.ascontiguousarray(centred)
    complete = present.all()
    totals = (counts[:1] if complete else counts, centred.sum(axis=0), (squares := centred**2).sum(axis=0))
    return Ranker(metric, centred, squares, None if complete else present * 1.0, means, totals, least_mean)
