"""Groups of samples and their number, or the finding that there are none."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ...model.expression import Data, as_expression
from ...model.partition import Partition, numbered_by_size
from ...model.time_points import find_time_series
from ...runtime.blas import serial_blas
from ...runtime.errors import check_count, counted, some_of
from ...runtime.messages import note
from ..intake import Placement, input_rows, on_log_scale, require_genes, without_sparse_rows
from .associations import associate, followed_columns, warn_of_batches
from .centring import centred_samples
from .markers import marker_genes
from .one_group import Verdict, judge_one_group
from .sample_search import most_variable, vote_on_groups


@dataclass(frozen=True, eq=False, repr=False)
class Subtypes(Partition):
    """Samples in groups. `details` holds each sample's `confidence`, or its `reason` for a 0.

    `parameters` holds the evidence: `p_one_group` with its `level`, `genes_correlate`, and in `by_count`
    each number of groups with its `bic` above the best, `leak`, `pair_leak` and share of `votes`.

    Attributes
    ----------
    markers
        The genes that lie highest in each `cluster`: `id`, `difference` of mean logs from the other samples,
        and `t`. The groups were drawn from the same data, so t ranks genes but is no test.
    associations
        For each `column` of the sample sheet, its `strength` from 0 to 1, `p`, `fdr`, and the `finding` in
        words. Like `markers`, it is empty for one group.
    notes
        What was found, in plain sentences.
    """

    markers: pd.DataFrame = field(default_factory=pd.DataFrame)
    associations: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return "\n  ".join([super().__repr__(), *self.notes])


@serial_blas()
def subtypes(
    data: Data, *, n_clusters: int | None = None, n_markers: int = 25, n_draws: int = 30, seed: int = 0
) -> Subtypes:
    """Find groups among the samples (the columns), with their number, marker genes and sample-sheet ties.

    Data that are not logs yet go through `prepare`. All samples form one cluster unless they are more lumpy
    than a single cloud with the same correlation between genes. Otherwise they are compared on the 300 genes
    (more, for few samples) that stand out most above their mean. Each draw takes half of these and fits
    groups with a shared covariance. It picks their number by BIC, or a higher one if samples then still
    have their nearest neighbours, found with the other half, in their own group. Samples that most draws
    put together form a group.

    Parameters
    ----------
    n_clusters
        The number of groups, if it is known. The test for one group is then reported but not obeyed.
    n_markers
        The most marker genes listed for each group.
    n_draws
        The number of draws. A sample's confidence is how often it was with the other members of its group.
    seed
        The seed of the draws and of the tests.

    Notes
    -----
    A missing value counts as the gene's mean. Samples that are nearly empty, or that go with no others,
    get the label 0. Up to 500 samples are clustered and any others join the nearest group, so that time and
    memory are linear in the size of the matrix. It takes four samples to find groups.

    Examples
    --------
    >>> import geneweft as gw, numpy as np
    >>> values = np.random.default_rng(0).normal(size=(200, 10))
    >>> gw.subtypes(values).n_clusters
    1
    >>> values[:50, :6] += 3
    >>> gw.subtypes(values).labels.tolist()
    [1, 1, 1, 1, 1, 1, 2, 2, 2, 2]
    """
    check_count("n_markers", n_markers, least=0)
    check_count("n_draws", n_draws)
    given = as_expression(data)
    logs = without_sparse_rows(on_log_scale(given).T).T
    if logs.gene_weights is not None:
        logs = require_genes(logs.drop(logs.gene_weights == 0, "a weight of 0"))
    if n_clusters is not None:
        check_count("n_clusters", n_clusters, most=len(logs.samples))
    measured = logs.by_id()
    centred = centred_samples(
        measured.values, None if logs.gene_weights is None else logs.gene_weights[measured.rows]
    )
    verdict = judge_one_group(most_variable(centred), seed)
    labels, confidence = np.ones(len(logs.samples), dtype=np.int64), np.full(len(logs.samples), np.nan)
    evidence: dict[str, Any] = {"p_one_group": verdict.p, "level": verdict.level, "by_count": []}
    if verdict.has_groups if n_clusters is None else n_clusters > 1:
        vote = vote_on_groups(centred, n_clusters, n_draws, seed)
        evidence["by_count"] = vote.by_count.to_dict("records")
        if len(np.unique(vote.groups[vote.groups >= 0])) > 1:
            labels, confidence = numbered_by_size(vote.groups), vote.confidence

    del centred  # as large as the data
    columns = Placement(given.samples, input_rows(logs.T)[measured.columns], logs.dropped_samples)
    sheet = given.sample_info.iloc[columns.positions]
    associations = associate(labels, sheet if labels.max() > 1 else sheet.iloc[:, :0], seed)
    notes = [_finding(labels, verdict, n_clusters is not None)]
    if followed := followed_columns(associations):
        notes.append(f"The sample groups follow {some_of(followed)}.")
    if labels.max() > 1 and 2 * sum(len(course.times) for course in find_time_series(given)) > len(labels):
        notes.append("The samples form time courses, so their groups may be stages rather than types.")
    for sentence in notes:
        note(sentence)
    warn_of_batches(associations)
    details = {
        "confidence": columns.spread(confidence, np.nan),
        "reason": columns.reasons(np.where(labels == 0, "goes with no group", "")),
    }
    options = {"n_clusters": int(labels.max()), "n_draws": n_draws, "seed": seed}
    return Subtypes(
        pd.Series(columns.spread(labels, 0), given.samples),
        "subtypes",
        pd.DataFrame(details, given.samples),
        parameters=options | {"genes_correlate": verdict.genes_correlate} | evidence,
        markers=marker_genes(measured.values, logs.genes[measured.rows], labels, n_markers),
        associations=associations,
        notes=tuple(notes),
    )


def _finding(labels: np.ndarray, verdict: Verdict, count_given: bool) -> str:
    test = f"p = {verdict.p:.2g} against one group with the same correlation between genes"
    verb = "Made" if count_given else "Found"
    if labels.max() > 1:
        sizes = some_of(np.bincount(labels)[1:], 20)
        return f"{verb} {labels.max()} groups of samples, of sizes {sizes} ({test})."
    if len(labels) < 4:
        return f"{counted(len(labels), 'sample')} are too few to find groups in: it takes 4."
    if not verdict.genes_correlate:
        return "Found no groups of samples: the genes vary independently of each other."
    if verdict.has_groups and not count_given:
        return f"The samples are uneven ({test}), but no grouping of them holds up."
    return f"{verb} no groups of samples ({test})."
