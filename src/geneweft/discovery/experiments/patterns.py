"""The genes that respond, in as many patterns as the replicates can tell apart."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from ...model.charts import Chart
from ...model.expression import Data
from ...model.identifiers import id_order
from ...model.study import Study
from ...runtime.blas import serial_blas
from ...runtime.errors import check_count, counted, listed
from ...stats.corrections import benjamini_hochberg
from ..coexpression.eigengene_fit import Eigengenes, fit_eigengenes, place_genes
from ..coexpression.material import listed_genes
from ..coexpression.modules import GeneModules
from ..samples.intake import study_of
from .courses import Courses
from .gene_responses import MAX_FDR, plan_for, tested
from .gene_table import Differential
from .gene_tests import run_plan
from .layout import Layout
from .pattern_charts import course_table, pattern_chart
from .pattern_names import pattern_names
from .plans import Plan
from .shapes import Shapes, find_shapes

_MIN_SIZE = 5
_N_HUBS = 10
_LEAST_STABILITY = 0.5
_UNSTABLE = "the replicates barely support it"
_NOT_RESPONDING = "does not respond"
_UNTESTED = "has too few values to be tested"
_NOT_LISTED = "not among the genes given"
_SHIFTED = "moves only as the unchanged genes do after normalising"
_NO_PATTERN = "follows no pattern that enough genes share"


@dataclass(frozen=True, eq=False, repr=False)
class ResponsePatterns(GeneModules):
    """Modules that are shapes of response, each with its name in `names`.

    In `details`, a gene's `strength` is its log2 fold change along its `nearest` pattern, from the lowest
    group to the highest.

    Attributes
    ----------
    courses
        The median and quartiles of each pattern in each group, in log2 about the genes' means.
    layout
        The groups of replicates.
    """

    heading: ClassVar[str] = "Patterns of response"

    courses: pd.DataFrame = field(default_factory=pd.DataFrame)
    layout: Layout | None = None

    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables() | ({"pattern_courses": self.courses} if self.n_clusters else {})

    def methods_text(self) -> str:
        if not self.n_clusters:
            return ""
        rate = self.parameters["max_fdr"]
        genes = "The given genes" if rate is None else f"Genes that respond at FDR {rate:g}"
        return (
            f"{genes} were clustered by the shape of their group means, with blocks and batches taken out, "
            "by spherical k-means. Patterns were joined until independent halves of the data, made by the "
            "wild bootstrap of the replicates' residuals (Wu 1986), told them apart. Stability is the mean "
            "Jaccard index under that bootstrap."
        )

    def references(self) -> tuple[str, ...]:
        return ("Wu 1986, Ann Stat 14:1261",) if self.n_clusters else ()

    def charts(self) -> list[Chart]:
        if self.layout is None or not self.n_clusters:
            return []
        return [pattern_chart(self.courses, self.layout, self.names, self.sizes)]

    def __repr__(self) -> str:
        shown = self.table[["cluster", "size", "name", "stability"]].round(2).to_string(index=False)
        return f"ResponsePatterns: {self.notes[0]}" + f"\n{shown}" * bool(self.n_clusters)


def response_patterns(
    data: Data | Study,
    *,
    genes: Sequence[str] | None = None,
    max_fdr: float = MAX_FDR,
    min_size: int | None = None,
    seed: int = 0,
    **options: Any,
) -> ResponsePatterns:
    """Find the genes that respond in an experiment, and group them by the shape of their response.

    Genes are chosen by the first test of `differential`, and clustered on their group means with blocks and
    batches taken out. Size does not count, so two conditions give just up and down. Patterns that halves of
    the replicates confuse are joined, and one that may be half false discoveries is dropped.

    Parameters
    ----------
    genes
        Cluster these genes, whether or not they respond.
    max_fdr
        The false discovery rate up to which a gene is said to respond.
    min_size
        The fewest genes in a pattern: by default 5, or fewer in a small panel.
    seed
        Fixes the starts and the bootstrap.
    **options
        Those of `study_of`, among them the roles `condition`, `time`, `block` and `batch`.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> names = ["ctrl_1", "ctrl_2", "ctrl_3", "drug_1", "drug_2", "drug_3"]
    >>> logs = pd.DataFrame(np.random.default_rng(0).normal(8, 0.2, (100, 6)), columns=names)
    >>> logs.iloc[:30, 3:] += np.repeat([[2], [-2]], [20, 10], axis=0)
    >>> gw.response_patterns(logs).names
    {1: 'down in drug', 2: 'up in drug'}
    """
    study = study_of(data, **options)
    plan = plan_for(study.design)
    return patterns_of(study, plan, tested(study, plan, max_fdr, None, seed), genes, min_size, seed)


@serial_blas()
def patterns_of(
    study: Study,
    plan: Plan,
    tests: Differential,
    genes: Sequence[str] | None,
    min_size: int | None,
    seed: int,
) -> ResponsePatterns:
    assert plan.layout is not None
    ids, p = study.logs.genes, tests.p.to_numpy()[:, 0]
    chosen = tests.fdr.to_numpy()[:, 0] <= tests.max_fdr if genes is None else listed_genes(study, genes)
    if min_size is None:
        min_size = int(np.clip((len(ids) if genes is None else chosen.sum()) // 20, 1, _MIN_SIZE))
    check_count("min_size", min_size)
    order = id_order(ids, study.logs.values)
    courses = Courses(study, plan)
    shifted = np.zeros(len(ids), dtype=bool)
    if genes is None and chosen.any() and (shift := courses.common_shift(seed)) is not None:
        courses.values -= shift
        p = run_plan(study, plan, shift[plan.layout.of_samples] - shift[0])[0][plan.leading].p
        shifted = chosen & ~(benjamini_hochberg(p) <= tests.max_fdr)
    rows = order[(chosen & ~shifted)[order]]
    cut = tests.max_fdr * len(rows) / len(ids) if genes is None else None
    own = courses.values[rows].astype(np.float32)
    noise = courses.noise(rows, seed)
    shapes = find_shapes(own, noise, p[rows], cut, min_size, seed)
    shapes = _down_first(shapes, plan.layout)
    labels, confidence = np.zeros(len(ids), dtype=np.int64), np.full(len(ids), np.nan)
    labels[rows], confidence[rows] = shapes.labels, shapes.confidence
    eigengenes = fit_eigengenes(study.adjusted, labels) if labels.any() else None
    details = _places(study, courses.values, labels, shapes.centres, eigengenes)
    details["confidence"] = confidence
    left_out = np.where(np.isnan(p), _UNTESTED, _NOT_RESPONDING) if genes is None else _NOT_LISTED
    details["reason"] = np.select([labels > 0, shifted, chosen], ["", _SHIFTED, _NO_PATTERN], left_out)
    names = dict(enumerate(pattern_names(shapes.centres, plan.layout), 1))
    table = pd.DataFrame(
        {
            "cluster": np.arange(1, len(names) + 1),
            "size": np.bincount(labels)[1:],
            "pattern": np.arange(1, len(names) + 1),
            "stability": shapes.stability,
            "name": list(names.values()),
            "hubs": [_strongest(details, tests, order[labels[order] == cluster]) for cluster in names],
        }
    )
    return ResponsePatterns(
        pd.Series(labels, ids),
        "response_patterns",
        details,
        parameters={
            "max_fdr": tests.max_fdr if genes is None else None,
            "min_size": min_size,
            "n_draws": 2 * len(noise),
            "seed": seed,
        },
        names=names,
        table=table,
        notes=(_finding(table, int(chosen.sum()), tests, genes is not None), *_on_shift(shifted.sum())),
        eigengenes=eigengenes,
        courses=course_table(courses.values, labels, plan.layout),
        layout=plan.layout,
        doubts=dict.fromkeys(table["cluster"][table["stability"] < _LEAST_STABILITY].tolist(), _UNSTABLE),
    )


def _down_first(shapes: Shapes, layout: Layout) -> Shapes:
    """Of two patterns, the first is drawn in blue, as falling genes are, and the second in orange."""
    falling = [name.startswith(("down", "falls", "dips")) for name in pattern_names(shapes.centres, layout)]
    if falling != [False, True]:
        return shapes
    labels = np.array([0, 2, 1])[shapes.labels]
    return Shapes(labels, shapes.confidence, shapes.centres[::-1], shapes.stability[::-1])


def _places(
    study: Study, courses: np.ndarray, labels: np.ndarray, centres: np.ndarray, eigengenes: Eigengenes | None
) -> pd.DataFrame:
    places = {"pattern": labels, "nearest": labels, "membership": np.nan, "strength": np.nan}
    if eigengenes is not None:
        nearest, membership = place_genes(study.adjusted.values, labels, eigengenes)
        ranges = centres * np.ptp(centres, axis=1, keepdims=True)
        strength = np.einsum("ij,ij->i", courses, ranges[nearest - 1])
        places |= {"nearest": nearest, "membership": membership, "strength": strength}
    return pd.DataFrame(places, study.logs.genes)


def _strongest(details: pd.DataFrame, tests: Differential, members: np.ndarray) -> str:
    falling = np.argsort(-details["strength"].to_numpy()[members], kind="stable")
    return ", ".join(tests.names_of(members[falling[:_N_HUBS]]))


def _on_shift(n_genes: int) -> list[str]:
    genes = counted(n_genes, "called gene")
    sentence = f"Normalising left a small common shift. It alone explains {genes}, which no pattern holds."
    return [sentence] if n_genes else []


def _finding(table: pd.DataFrame, n_chosen: int, tests: Differential, given: bool) -> str:
    among, rate = counted(len(tests.genes), "gene"), f"(FDR {tests.max_fdr:g})"
    if not n_chosen:
        return f"No gene responds to {tests.subject}: none of {among} varies beyond its replicates {rate}."
    opening = f"{n_chosen:,} of {among} respond{'s' * (n_chosen == 1)} to {tests.subject} {rate}"
    if given:
        opening = f"Your list gave {counted(n_chosen, 'gene')} to cluster by {tests.subject}"
    if table.empty:
        return f"{opening}, but too few, or too weakly, to form a pattern."
    table, n_placed = table.sort_values("size", ascending=False, kind="stable"), int(table["size"].sum())
    sizes = [f"{size:,} {name}" for size, name in zip(table["size"], table["name"], strict=True)]
    if len(table) <= 2 and all(name.startswith(("up ", "down ")) for name in table["name"]):
        loose = [f"{n_chosen - n_placed:,} in no pattern"] * (n_placed < n_chosen)
        return f"{opening}: {listed([*sizes, *loose])}."
    who = "They" if n_placed == n_chosen else f"Of these, {n_placed:,}"
    largest = "; the largest is" if len(table) > 1 else ":"
    return f'{opening}. {who} follow {counted(len(table), "pattern")}{largest} "{table["name"].iloc[0]}".'
