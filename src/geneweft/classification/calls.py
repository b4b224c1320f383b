"""The result of `classify_samples`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ..model.charts import Chart, Layer, Panel, named_rows
from ..model.classes import NO_CALL, class_names
from ..model.expression import Data, as_expression
from ..model.partition import Partition
from ..model.sample_groups import PerSample
from ..model.section import Section
from ..runtime.errors import counted, some_of
from .classifier import Classifier
from .cohorts import describe_scaling

_OUTCOMES = {"right": 1, "called": 3, "no call": 0, "wrong": 4}  # with their colours


@dataclass(frozen=True, eq=False, repr=False)
class SampleClasses(Section):
    """The calls on new samples, and how well such calls did in cross-validation. `predict` calls more.

    Attributes
    ----------
    predictions
        A row for each new or unlabelled sample, in order: `id`, `call` (a class, or "no call"), `predicted`
        (the best class, however doubtful), `score`, `confidence`, the `reason` for no call, and the `actual`
        class where it was given.
    cross_validation
        The same for each training sample, from the `fold` that left it out.
    table
        For each class (`name`), from the cross-validation's `predicted`: `size`, `tp`, `fp`, `fn`,
        `precision` and `recall`.
    genes
        The `weight` of each gene (`id`) in the rule for each class (`name`).
    classifier
        All that was learned.
    notes
        How the folds were made.
    parameters
        The options used.
    """

    kind, command, heading, axis = "sample_classes", "classify", "Classes of samples", "samples"

    predictions: pd.DataFrame
    cross_validation: pd.DataFrame
    table: pd.DataFrame
    genes: pd.DataFrame
    classifier: Classifier
    notes: tuple[str, ...] = ()
    parameters: Mapping[str, Any] = field(default_factory=dict)

    @property
    def accuracy(self) -> float:
        """The share of held-out training samples whose best class is right."""
        return float(self.table["tp"].sum() / self.table["size"].sum())

    @property
    def baseline_accuracy(self) -> float:
        """The accuracy of always naming the largest class."""
        return float(self.table["size"].max() / self.table["size"].sum())

    @property
    def summary(self) -> str:
        return " ".join(self.findings())

    def predict(
        self, new: Data, *, new_classes: PerSample | Partition | None = None, centre_cohorts: bool = False
    ) -> "SampleClasses":
        """The same result with the `predictions` for another cohort, without training again.

        Parameters
        ----------
        new
            The cohort, as it was measured. It may lack genes, or name them in another way.
        new_classes
            Its true classes, used only to count the right calls.
        centre_cohorts
            Move each gene's mean to that in training: for another platform, with classes about as common.
        """
        cohort = as_expression(new)
        actual, values = class_names(cohort, new_classes), self.classifier.values_of(cohort, centre_cohorts)
        predictions = self.classifier.predict(cohort.samples, values, actual)
        return replace(
            self, predictions=predictions, parameters={**self.parameters, "centre_cohorts": centre_cohorts}
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"classes": self.table, "cross_validation": self.cross_validation, "signature": self.genes}
        return {"predictions": self.predictions} | tables if len(self.predictions) else tables

    def findings(self) -> tuple[str, ...]:
        tested = (
            f"Cross-validation: accuracy {self.accuracy:.0%}, against {self.baseline_accuracy:.0%} for "
            f"always naming the largest class; {_outcomes(self.cross_validation)}."
        )
        if self.predictions.empty:
            return (tested,)
        tally = self.predictions["call"].value_counts().sort_index()
        listed = some_of([f"{name}: {count:,}" for name, count in tally.items()], 10)
        known = self.predictions[self.predictions["actual"] != ""]
        checked = f"; {_outcomes(known)}" if len(known) else ""
        return tested, f"Predicted {counted(len(self.predictions), 'sample')} ({listed}){checked}."

    def methods_text(self) -> str:
        options, classifier = self.parameters, self.classifier
        rule = (
            "weighted voting (Golub et al. 1999) of the {} genes with the best signal-to-noise ratio"
            if options["method"] == "voting"
            else "a linear support vector machine on the {} genes that differed most for their spread"
        ).format(len(classifier.signatures[0].genes))
        return (
            f"Each class was told from the rest by {rule}, using {describe_scaling(classifier.scaling)} of "
            f"{counted(len(classifier.genes), 'gene')}. Genes were chosen anew in each of "
            f"{self.cross_validation['fold'].nunique()} folds (Ambroise and McLachlan 2002). "
            f"{' '.join([*self.notes, 'Confidence'])} is a probability fitted to the held-out scores; "
            f"samples under {classifier.min_confidence:g} got no call."
        )

    def references(self) -> tuple[str, ...]:
        golub = ("Golub et al. 1999, Science 286:531",) * (self.parameters["method"] == "voting")
        return (*golub, "Ambroise and McLachlan 2002, PNAS 99:6562")

    def charts(self) -> list[Chart]:
        names = self.classifier.names
        parts = {"Cross-validation": self.cross_validation, "Predictions": self.predictions}
        panels = tuple(
            Panel(
                (Layer("points", _points(calls, names)),),
                title,
                "Confidence",
                "Best class",
                x_limits=(1 / len(names) - 0.02, 1.02),
                x_guides=(self.classifier.min_confidence,),
                **named_rows(names),
            )
            for title, calls in parts.items()
            if len(calls)
        )
        seen = {group for panel in panels for group in panel.layers[0].data["group"]}
        groups = {name: colour for name, colour in _OUTCOMES.items() if name in seen}
        caption = "Each point is a sample. Left of the dashed line it gets no call."
        return [Chart("classes", self.heading, panels, caption, groups, leads=True)]

    def __repr__(self) -> str:
        rows = self.table.to_string(index=False, float_format="{:.2f}".format)
        return f"SampleClasses: {self.summary}\n{rows}"


def _points(calls: pd.DataFrame, names: pd.Index) -> pd.DataFrame:
    # Multiples of the golden ratio spread the points evenly across each row.
    rows = names.get_indexer(calls["predicted"]) + (np.arange(len(calls)) * 0.618 % 1 - 0.5) * 0.6
    cases = [calls["reason"] != "", calls["actual"] == "", calls["call"] == calls["actual"]]
    groups = np.select(cases, ["no call", "called", "right"], "wrong")
    return pd.DataFrame({"x": calls["confidence"], "y": rows, "group": groups, "sample": calls["id"]})


def _outcomes(calls: pd.DataFrame) -> str:
    right, none = (calls["call"] == calls["actual"]).sum(), (calls["call"] == NO_CALL).sum()
    return f"{right:,} called right, {len(calls) - right - none:,} wrong and {none:,} not called"
