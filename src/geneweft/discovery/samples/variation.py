"""Measure what each column of the sheet explains, and say what that means for the batches."""

import numpy as np
import pandas as pd

from ...clustering.reduction.sample_map import SampleMap, sample_map
from ...model.design import Column, Design
from ...model.expression import Expression
from ...model.identifiers import id_order
from ...model.study import Study
from ...preprocessing.batches.confounding import overlaps
from ...preprocessing.batches.correction import removable
from ...preprocessing.batches.linear import biology
from ...preprocessing.row_statistics import evenly, row_means
from ...runtime.blas import serial_blas
from ...runtime.errors import some_of
from ...stats.design_matrix import coded
from ...stats.linear_model import orthonormal
from .batches import Batches

_CELLS, _FEWEST_GENES = 500_000, 600
_FOLLOWS = 0.3
_MOST_LEVELS = 200
_STRONG_FACTOR = 0.2


@serial_blas()
def batch_checks(study: Study) -> Batches | None:
    """None if the sheet has no column that could explain anything."""
    design, (n_genes, n_samples) = study.design, study.logs.shape
    columns = [column for column in design.columns if _can_explain(column)]
    if not columns or n_samples < 4 or n_genes < 3:
        return None
    rows = evenly(id_order(study.logs.genes), max(_FEWEST_GENES, _CELLS // n_samples))
    logs = study.logs.take(rows)
    values, before = _centred(logs), sample_map(logs, min(5, n_samples - 1))
    table = pd.DataFrame({"column": [one.name for one in columns], "role": [one.role for one in columns]})
    bases = [_basis(column) for column in columns]
    table["variance"] = _explained(values, bases)
    after = None
    if study.adjusted is not study.logs:
        adjusted = study.adjusted.take(rows)
        table["after"], after = _explained(_centred(adjusted), bases), sample_map(adjusted, 2)
    shares = pd.DataFrame(
        {name: _explained(scores.to_numpy()[None], bases) for name, scores in before.scores.items()}
    )
    table["follows"] = [" ".join(shares.columns[row > _FOLLOWS]) for row in shares.to_numpy()]
    table = table.join(shares).sort_values("variance", ascending=False, kind="stable", ignore_index=True)

    troubles, others = _on_batches(design, table, before)
    troubles += _on_hidden_factor(study, values)
    sentences = (*troubles, *others, _on_shares(table))
    if len(troubles) + len(others) > 1:  # the first stands alone in a summary, and no trouble may be left out
        n_leading = len(troubles) + bool(others)
        sentences = (" ".join(sentences[:n_leading]), *sentences[n_leading:])
    return Batches(table, before, after, _colours(design, table, bool(troubles)), sentences, bool(troubles))


def _can_explain(column: Column) -> bool:
    n_known, n_distinct = int(np.count_nonzero(column.codes >= 0)), int(column.codes.max()) + 1
    few_levels = not column.levels or n_distinct <= min(0.8 * n_known, _MOST_LEVELS)
    return (
        column.type not in ("identifier", "censored_time") and n_distinct > 1 and n_known > 3 and few_levels
    )


def _centred(logs: Expression) -> np.ndarray:
    return np.nan_to_num(logs.values - row_means(logs.values)[:, None])


def _basis(column: Column) -> np.ndarray:
    """Orthonormal terms of a column, the constant first; 0 for the samples that it does not know."""
    known = column.codes >= 0
    terms = coded(column)[known]
    own = orthonormal(terms - terms.mean(axis=0))[0]
    basis = np.zeros((len(known), own.shape[1] + 1))
    basis[known] = np.column_stack([np.full(len(own), len(own) ** -0.5), own])
    return basis


def _explained(values: np.ndarray, bases: list[np.ndarray]) -> list[float]:
    """Each column's adjusted R squared over all rows, in the samples for which it has a value."""
    squares, shares = np.einsum("ij,ij->j", values, values), []
    for basis in bases:
        known, fitted = basis[:, 0] > 0, np.square(values @ basis).sum(axis=0)
        total, left = squares[known].sum() - fitted[0], squares[known].sum() - fitted.sum()
        chance = (known.sum() - 1) / max(known.sum() - basis.shape[1], 1)
        shares.append(round(max(0.0, 1 - chance * left / total), 4) if total > 1e-12 else 0.0)
    return shares


def _on_batches(design: Design, table: pd.DataFrame, before: SampleMap) -> tuple[list[str], list[str]]:
    """Sentences on the batches that are confounded, and on the others."""
    troubles, others, removed = [], [], removable(design)
    for row in table.itertuples():
        batch = design[str(row.column)]
        if not (batch.role == "batch" or batch.technical):
            continue
        followed = str(row.follows).split()[:1]
        component = "".join(
            f", follows {name} ({before.variance[int(name[2:]) - 1]:.0%})" for name in followed
        )
        size = f"explains {row.variance:.0%} of the variation{component}"
        strong = [overlap for overlap in overlaps(batch, design) if overlap.is_strong]
        names = " and ".join(overlap.name for overlap in strong[:2])
        subject = f"The batch ({batch.name})" if batch.name.lower() != "batch" else "The batch"
        if batch in removed and strong:
            troubles.append(
                f"{subject} is partly confounded with {names}. It {size}, and was taken out before "
                f"clustering; differences in {names} are less certain."
            )
        elif batch in removed:
            others.append(f"{subject} {size}, and was taken out before clustering.")
        elif any(overlap.strength == 1 for overlap in strong) and not removed:
            troubles.append(
                f"{subject} is confounded with {names}, so it cannot be taken out: differences in {names} "
                "may come from how the samples were handled."
            )
    return troubles[:2], troubles[2:] + others


def _on_hidden_factor(study: Study, values: np.ndarray) -> list[str]:
    """In a cohort such a factor is a subtype or a programme, and is found as one."""
    design = study.design
    usual = np.setdiff1d(np.arange(values.shape[1]), study.unusual)
    if design.kind != "experiment" or len(values) < 200 or len(usual) < 5:
        return []
    design, values = design.take(usual), values[:, usual] - values[:, usual].mean(axis=1, keepdims=True)
    model = [_basis(column) for column in design.with_role("block", "batch") if column.codes.max() > 0]
    model += [np.ones(len(usual)), biology(design.with_role("condition", "time"), len(usual))]
    basis = orthonormal(np.column_stack(model))[0]
    if (freedom := len(usual) - basis.shape[1]) < 3:
        return []
    left = values - (values @ basis) @ basis.T
    sizes, axes = np.linalg.eigh(left.T @ left if len(usual) <= len(left) else left @ left.T)
    axis = axes[:, -1] if len(usual) <= len(left) else left.T @ axes[:, -1]
    share, noise = sizes[-1] / np.square(values).sum(), sizes[:-1].sum() / (freedom - 1)
    others = [_basis(column) for column in design.with_role("trait", "none") if _can_explain(column)]
    if (
        share < _STRONG_FACTOR
        or sizes[-1] < 2 * noise
        or max(_explained(axis[None], others), default=0) > 0.5
    ):
        return []
    axis = axis * np.sign(axis[np.argmax(np.abs(axis).round(9))])
    apart = design.samples[np.argsort(-axis)[: np.count_nonzero(axis > axis.max() / 3)]]
    return [
        f"A hidden factor, which follows no column of the sheet, explains {share:.0%} of the variation. "
        f"It sets {some_of(apart, 4)} apart; if that is a batch, add it to the sheet."
    ]


def _on_shares(table: pd.DataFrame) -> str:
    top = table[table["variance"] >= 0.005].head(3)
    if top.empty:
        return "No column of the sheet explains more of the variation than chance would."
    first, *others = top.itertuples()
    rest = "".join(f", {row.column} {row.variance:.0%}" for row in others)
    return f"The column {first.column} explains {first.variance:.0%} of the variation{rest}."


def _colours(design: Design, table: pd.DataFrame, is_troubling: bool) -> pd.DataFrame:
    """The batch and the biology that explain the most; none without a batch or a trouble to show."""
    ranked = [design[name] for name in table["column"] if design[name].levels]
    batches = [one for one in ranked if one.role == "batch"] or [
        one for one in ranked if one.technical and is_troubling
    ]
    biological = sorted((one for one in ranked if not one.technical), key=lambda one: one.role == "block")
    shown = [*batches[:1], *biological[:1]] if batches or is_troubling else []
    return pd.DataFrame({one.name: pd.Series(one.texts).mask(one.codes < 0) for one in shown})
