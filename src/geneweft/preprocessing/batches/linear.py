"""Batch effects from a linear model in which the biology has its own terms."""

from collections.abc import Callable, Sequence

import numpy as np

from ...model.design import Column, joint_codes
from ...stats.contrasts import f_test
from ...stats.corrections import benjamini_hochberg
from ...stats.design_matrix import coded, indicators, is_factor
from ...stats.empirical_bayes import moderate
from ...stats.linear_model import fit_model, orthonormal


def batch_effects(
    logs: np.ndarray, batches: Sequence[Column], protected: Sequence[Column], *, guarded: bool
) -> Callable[[slice], np.ndarray]:
    """A function that gives the batches' part of some rows, as limma's `removeBatchEffect` finds it.

    With unbalanced batches, that puts each gene's error in the protected effect into the corrected values,
    and noise then clusters by condition (Nygaard et al. 2016). If `guarded`, a gene's effect is therefore
    protected only in the measure, 1 - FDR, that the gene has one.

    What cannot be told from a condition stays. What cannot be told from a mere trait goes with the batch.
    """
    n_samples = logs.shape[1]
    batch = np.column_stack([_around_zero(column, lone_samples=not guarded) for column in batches])
    conditions = [column for column in protected if column.role != "trait"]
    batch = apart_from(batch, biology(conditions, n_samples))
    wanted = apart_from(biology(protected, n_samples), batch)
    n_batch, n_wanted = batch.shape[1], wanted.shape[1]
    if not n_batch:
        return lambda rows: np.zeros((1, n_samples))
    fit = fit_model(logs, np.column_stack([np.ones(n_samples), batch, wanted]))
    effects = fit.effects[:, 1 : 1 + n_batch]
    if guarded and n_wanted and np.nanmax(fit.freedom) > 0:
        plain = fit_model(logs, np.column_stack([np.ones(n_samples), batch])).effects[:, 1:]
        noise = moderate(fit.variances, fit.freedom, trend=fit.means, robust=False)
        p = f_test(fit, noise, np.arange(n_wanted) + 1 + n_batch)[1]
        doubt = benjamini_hochberg(np.nan_to_num(p, nan=1))[:, None]
        effects = np.where(np.isnan(effects), plain, effects + doubt * (plain - effects))
    effects, pattern = np.nan_to_num(effects), np.nan_to_num(batch).T
    return lambda rows: effects[rows] @ pattern


def biology(columns: Sequence[Column], n_samples: int) -> np.ndarray:
    """Samples by terms: a mean for each combination of conditions, and each trait by itself."""
    factors = [column for column in columns if column.role != "trait" and is_factor(column)]
    groups = joint_codes(factors, n_samples)
    # Without replicates, such means would leave nothing from which to tell the batch.
    crossed = factors if np.bincount(groups + 1)[1:].max(initial=0) > 1 else []
    parts = [indicators(groups if crossed else np.zeros(n_samples, dtype=np.int64))]
    parts += [coded(column) for column in columns if column not in crossed]
    terms = np.column_stack(parts)
    unknown = np.isnan(terms)
    return np.column_stack([np.where(unknown, 0, terms), np.unique(unknown[:, unknown.any(axis=0)], axis=1)])


def apart_from(terms: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The combinations of some terms that can be told from the others, and from a constant."""
    known = ~np.isnan(np.column_stack([terms, others])).any(axis=1)
    if not terms.shape[1] or not known.any():
        return terms[:, :0]
    means = terms[known].mean(axis=0)
    basis, to_basis = orthonormal(terms[known] - means)
    taken = orthonormal(np.column_stack([np.ones(known.sum()), others[known]]))[0]
    _, sizes, directions = np.linalg.svd(basis - taken @ (taken.T @ basis), full_matrices=False)
    if (sizes > 1e-6).sum() == terms.shape[1]:
        return terms
    return (terms - means) @ to_basis @ directions[sizes > 1e-6].T


def _around_zero(batch: Column, lone_samples: bool) -> np.ndarray:
    """Terms under which the batches' effects sum to 0. A sample alone in its batch would lose all it has."""
    if not is_factor(batch):
        return coded(batch)
    codes = batch.codes
    used = np.flatnonzero(np.bincount(codes + 1)[1:] > (0 if lone_samples else 1))
    members = (codes[:, None] == used).astype(float)
    return np.where(members.any(axis=1, keepdims=True), members[:, 1:] - members[:, :1], np.nan)
