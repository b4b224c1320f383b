"""Values with the batches taken out."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from ...model.design import Column, Design, joint_codes
from ...model.expression import Data, Expression, as_expression
from ...runtime.blas import serial_blas
from ...runtime.errors import GeneweftError, check_choice, warn
from ...runtime.messages import muted
from ...runtime.parallel import on_threads
from ...stats.design_matrix import is_factor
from ..automatic import prepare
from ..roles import read_design
from ..row_statistics import row_tiles
from ..scales import scale_of
from .confounding import overlaps
from .empirical_bayes import combat_values
from .linear import apart_from, batch_effects, biology

Correction = Literal["guarded", "linear", "combat"]


@serial_blas()
def remove_batches(
    data: Data,
    *,
    batch: Sequence[str],
    condition: Sequence[str] = (),
    block: Sequence[str] = (),
    correction: Correction = "guarded",
) -> Expression:
    """Take batch effects out of log values, for clustering and pictures. Other values are prepared first.

    Do not test the corrected values: give the test the batch as a covariate. Gaps stay gaps.

    Parameters
    ----------
    batch
        The sample sheet's columns that say how the samples were handled.
    condition
        The columns whose effects must stay. "guarded" finds them in the sheet; the other corrections protect
        only those that are named.
    block
        The columns that name a donor, pair or cell line, whose effects must stay too.
    correction
        "guarded" is the correction of `run`: a linear one that protects a gene's response only as far as the
        gene has one, so that unbalanced batches make no groups out of noise. "linear" gives the values of
        limma's `removeBatchEffect`, and "combat" those of sva's `ComBat`, which also evens out the spread.

    References
    ----------
    Johnson, Li and Rabinovic (2007), Biostatistics 8:118.
    Nygaard, Rødland and Hovig (2016), Biostatistics 17:29.

    Examples
    --------
    >>> import geneweft as gw, pandas as pd
    >>> sheet = pd.DataFrame({"day": ["a", "a", "b", "b"]})
    >>> data = gw.Expression([[1, 2, 5, 6]], ["g"], list("wxyz"), sample_info=sheet, scale="log")
    >>> gw.remove_batches(data, batch="day").values.round(6).tolist()
    [[3.0, 4.0, 3.0, 4.0]]
    """
    check_choice("correction", correction, Correction)
    logs = as_expression(data)
    logs = (
        logs if scale_of(logs.take(slice(None, None, logs.shape[0] // 2000 + 1))) == "log" else prepare(logs)
    )
    if correction == "guarded":
        design = read_design(logs, batch=batch, condition=condition, block=block)
    else:
        with muted():
            design = read_design(
                logs,
                batch=batch,
                condition=condition or "none",
                time="none",
                block=block or "none",
                kind="cohort",
            )
    if not (batches := design.with_role("batch")):
        raise GeneweftError("Name the sample sheet's column of batches with `batch`.")
    named = design.with_role("block") if block else ()
    conditions = [*design.with_role("condition"), *named]
    for column in batches:
        _check_balance(column, design, guarded=correction == "guarded")
    if correction == "guarded":
        return without_batches(logs, design, named)
    if correction == "linear":
        return _corrected(logs, batches, conditions, "linear")
    if not all(map(is_factor, batches)):
        raise GeneweftError(
            "ComBat needs groups of samples as batches. For a measurement, use the linear correction."
        )
    codes = joint_codes(batches, len(logs.samples))
    protected = apart_from(biology(conditions, len(codes)), np.eye(codes.max() + 1)[codes])
    return logs.noting(
        _sentence(batches, conditions, "combat"), values=combat_values(logs.values, codes, protected)
    )


def _check_balance(batch: Column, design: Design, guarded: bool) -> None:
    for overlap in overlaps(batch, design):
        both = f"{batch.name} and {overlap.name}"
        if not guarded and overlap.columns[0].role != "condition":
            if overlap.is_strong:
                warn(f"{both} go together, so both effects are taken out. `condition` protects one.")
        elif overlap.total or (not guarded and overlap.strength == 1):
            raise GeneweftError(f"{both} are confounded: no correction can tell them apart.")
        elif not guarded and overlap.strength > 0.25:
            warn(
                f"{both} are unbalanced, so this correction can make the conditions stand out even in noise. "
                "`correction`='guarded' does not."
            )


@serial_blas()
def without_batches(logs: Expression, design: Design, blocks: Sequence[Column] = ()) -> Expression:
    """The guarded correction of the batches that can be told from the biology, or else `logs` itself."""
    batches, protected = [], dict.fromkeys([*design.with_role("condition", "time"), *blocks])
    for batch in removable(design):
        batches.append(batch)
        protected |= dict.fromkeys(
            column for overlap in overlaps(batch, design) for column in overlap.columns
        )
    return _corrected(logs, batches, list(protected), "guarded") if batches else logs


def removable(design: Design) -> list[Column]:
    """The batches that no condition or trait accounts for."""
    varied = [batch for batch in design.with_role("batch") if batch.codes.max() > 0]
    return [batch for batch in varied if not any(overlap.total for overlap in overlaps(batch, design))]


def _corrected(
    logs: Expression, batches: Sequence[Column], protected: Sequence[Column], correction: Correction
) -> Expression:
    effects = batch_effects(logs.values, batches, protected, guarded=correction == "guarded")
    values = np.empty(logs.shape)
    on_threads(
        lambda rows: np.subtract(logs.values[rows], effects(rows), values[rows]), row_tiles(logs.shape)
    )
    return logs.noting(_sentence(batches, protected, correction), values=values)


def _sentence(batches: Sequence[Column], protected: Sequence[Column], correction: Correction) -> str:
    removed, kept = (" and ".join(column.name for column in columns) for columns in (batches, protected))
    keeping = f", protecting {kept}{' in the genes that follow it' * (correction == 'guarded')}" * bool(kept)
    means = "ComBat" if correction == "combat" else "a linear model"
    return f"Took out the effect of {removed} by {means}{keeping}."
