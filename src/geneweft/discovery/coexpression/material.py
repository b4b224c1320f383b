"""The genes and samples among which modules are sought."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...distance.centroids import cluster_means
from ...model.alignment import align_genes
from ...model.design import Design
from ...model.identifiers import id_order
from ...model.study import Study
from ...preprocessing.imputation import impute
from ...preprocessing.row_statistics import is_flat, row_means
from ...runtime.errors import GeneweftError, counted, some_of
from ...runtime.messages import muted, note
from ...runtime.seeds import random_stream
from .core_search import FEWEST_GENES
from .halves import FEWEST_SAMPLES
from .noise import random_batches, resembles_others

_NOT_LISTED = "not among the genes given"
_LIKE_REPLICATES = "varies no more than its replicates"
_LIKE_NOISE = "resembles no other genes more than noise would"
_TOO_FEW_SAMPLES = "too few samples"
_FEWEST_SUBJECTS = 16  # with fewer, a half cannot tell a gene's neighbours
_MOST_SAMPLES = 1000


class Material(NamedTuple):
    """A complete matrix in the order of the identifiers, and where it stands in the study."""

    values: np.ndarray
    rows: np.ndarray
    columns: np.ndarray
    subjects: np.ndarray  # of the columns, from 0
    reasons: np.ndarray  # for each gene of the study: why it stays out, or ""
    is_large: bool
    is_course: bool
    n_replicate_groups: int | None
    notes: tuple[str, ...]


def material_of(study: Study, genes: Sequence[str] | None, by_replicates: bool, seed: int) -> Material:
    logs, design, notes = study.adjusted, study.design, []
    is_course = bool(design.courses) and design.kind != "cohort"
    columns = id_order(logs.samples, logs.values.T)
    # In a time course an unusual sample is just another stage.
    if (
        not (is_course and design.kind == "series")
        and 0 < len(study.unusual) <= len(columns) - FEWEST_SAMPLES
    ):
        columns = columns[~np.isin(columns, study.unusual)]
        notes.append(
            f"Modules were sought without the unusual {some_of(sorted(logs.samples[study.unusual]))}."
        )
    if len(columns) > _MOST_SAMPLES:
        columns = columns[np.sort(random_stream(seed, 4).permutation(len(columns))[:_MOST_SAMPLES])]
    subjects = pd.factorize(_independent_units(design)[columns])[0]
    has_many = subjects.max() + 1 >= _FEWEST_SUBJECTS and not is_course

    reasons = np.full(
        len(logs.genes), "" if len(columns) >= FEWEST_SAMPLES else _TOO_FEW_SAMPLES, dtype=object
    )
    if genes is not None:
        reasons[~listed_genes(study, genes)] = _NOT_LISTED
    n_groups = None
    if genes is None and (by_replicates or (design.kind == "experiment" and not has_many)):
        reasons[~_responds(study)], n_groups = _LIKE_REPLICATES, int(design.groups.max()) + 1
        notes.append(f"Compared genes with the spread of replicates, in {counted(n_groups, 'group')}.")
    rows = id_order(logs.genes, logs.values)
    rows = rows[reasons[rows] == ""]
    values = logs.values[np.ix_(rows, columns)]
    is_large = has_many and len(rows) >= FEWEST_GENES
    fits = ~is_flat(values)
    if not is_large and n_groups is None:
        fits[fits] = _beyond_noise(values[fits], subjects, seed)
    if not fits.all():
        reasons[rows[~fits]] = _LIKE_NOISE
    # Values from similar genes would make a module look tighter in every half of the samples.
    values = _with_means(values) if is_large else _from_similar_genes(values, seed)
    if not fits.all():
        values, rows = values[fits], rows[fits]
    if logs.sample_weights is not None:
        weights = logs.sample_weights[columns]
        level = np.average(values, axis=1, weights=weights)[:, None]
        values = level + (values - level) * np.sqrt(weights / weights.mean())
    return Material(values, rows, columns, subjects, reasons, is_large, is_course, n_groups, tuple(notes))


def listed_genes(study: Study, genes: Sequence[str]) -> np.ndarray:
    """Whether each gene of the study is on a user's list."""
    listed = pd.Index(genes).unique()
    found = align_genes(listed, study.logs, fewest=0)
    if not len(found.rows):
        raise GeneweftError(
            f"None of the genes given ({some_of(listed[:3])}, ...) is among the expressed genes "
            f"({some_of(study.logs.genes[:3])}, ...). Name them in the same way."
        )
    if len(absent := listed[~found.found]):
        note(f"Of the genes given, {len(absent):,} are not among the expressed genes: {some_of(absent)}.")
    return np.isin(np.arange(len(study.logs.genes)), found.rows)


def _independent_units(design: Design) -> np.ndarray:
    """Patients; or in an experiment the conditions, where these are more."""
    subjects, groups = design.subjects, design.groups
    is_repeated = subjects.max() + 1 < len(subjects)
    if design.kind != "experiment":
        return subjects
    if groups.max() + 1 >= _FEWEST_SUBJECTS and (not is_repeated or groups.max() > subjects.max()):
        return groups
    return subjects if subjects.max() + 1 >= _FEWEST_SUBJECTS else np.arange(len(subjects))


def _beyond_noise(values: np.ndarray, subjects: np.ndarray, seed: int) -> np.ndarray:
    """A subject's samples share their noise, so genes are tested between subjects, and within them."""
    if (n_subjects := subjects.max() + 1) == len(subjects):
        return resembles_others(values, seed)
    values = _with_means(values)
    within = np.linalg.qr(np.eye(n_subjects)[subjects], mode="complete")[0][:, n_subjects:]
    parts = [
        part
        for part in (cluster_means(values.T, subjects).T, values @ within)
        if part.shape[1] >= FEWEST_SAMPLES
    ]
    return np.any([resembles_others(part, seed) for part in parts or [values]], axis=0)


def _responds(study: Study) -> np.ndarray:
    from ..experiments.gene_responses import MAX_FDR, plan_for, tested  # which builds on the modules

    return tested(study, plan_for(study.design), MAX_FDR, None, 0).fdr.to_numpy()[:, 0] <= MAX_FDR


def _with_means(values: np.ndarray) -> np.ndarray:
    if (gaps := np.isnan(values)).any():
        np.copyto(values, np.nan_to_num(row_means(values))[:, None], where=gaps)
    return values


def _from_similar_genes(values: np.ndarray, seed: int) -> np.ndarray:
    """Fill gaps, in place, from similar genes of the same batch."""
    if not (has_gaps := (gaps := np.isnan(values)).any(axis=1)).any():
        return values
    values[gaps.all(axis=1)] = 0
    for rows in map(np.sort, random_batches(len(values), random_stream(seed, 2))):
        if has_gaps[rows].any():
            batch = values[rows]
            batch[:, np.isnan(batch).all(axis=0)] = row_means(batch)[:, None]
            with muted():
                values[rows] = impute(batch).values
    return values
