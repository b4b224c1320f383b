"""Logs, centring and scaling."""

from functools import partial
from typing import Literal

import numpy as np

from ..model.expression import Axis, Data, Expression, as_expression
from ..runtime.errors import GeneweftError, check_choice, counted, some_of
from .draft import Draft
from .row_statistics import is_flat, row_means, row_medians, z_scores
from .scales import lie_around_zero

Average = Literal["mean", "median"]


def clip(data: Data, *, floor: float | None = None, ceiling: float | None = None) -> Expression:
    """Raise values below `floor` and lower those above `ceiling`. Missing values stay missing.

    Parameters
    ----------
    floor, ceiling
        The least and the greatest value that count as measured, such as 100 and 16000.
    """
    draft = Draft(as_expression(data))
    keep_within(draft, floor, ceiling)
    return draft.expression()


def keep_within(draft: Draft, floor: float | None, ceiling: float | None) -> None:
    low, high = -np.inf if floor is None else floor, np.inf if ceiling is None else ceiling
    if not low < high:
        raise GeneweftError(f"floor ({floor}) must be below ceiling ({ceiling}).")
    changes = [
        f"{verb} {counted(draft.count(partial(beyond, limit)), 'value')} to {limit:,g}"
        for verb, beyond, limit in (("raised", np.greater, floor), ("lowered", np.less, ceiling))
        if limit is not None
    ]
    if changes:
        draft.note(f"{' and '.join(changes).capitalize()}.")
        draft.change(lambda values: values.clip(low, high))


def log2(data: Data, *, offset: float = 0) -> Expression:
    """Take log2(x + offset). What is not positive then becomes missing.

    Data known to be on a log scale, and values that lie around 0 as z-scores do, are returned as they are.

    Parameters
    ----------
    offset
        Added before the log, to keep zeros and to damp the noise of small values.

    Examples
    --------
    >>> import geneweft as gw
    >>> gw.log2([[0, 1, 7]], offset=1).values.tolist()
    [[0.0, 1.0, 3.0]]
    """
    expression = as_expression(data)
    if expression.scale == "log":
        return expression.noting("The values are logs already, and were not logged again.")
    if expression.scale == "unknown" and lie_around_zero(expression.values + offset):
        return expression.noting("The values lie around 0, as logs and z-scores do, and were not logged.")
    draft = Draft(expression)
    take_logs(draft, offset)
    return draft.expression()


def take_logs(draft: Draft, offset: float) -> None:
    n_lost = (
        draft.count(lambda values: values + offset <= 0) if (draft.summary.low + offset <= 0).any() else 0
    )
    what = f"Took log2(x + {offset:g})" if offset else "Took log2"
    gaps = f"; {counted(n_lost, 'value')} of 0 or less became missing" if n_lost else ""
    draft.note(f"{what}{gaps}.", scale="log", level="unknown")
    draft.change(lambda values: np.log2(np.where((raised := values + offset) > 0, raised, np.nan)))


def centre(data: Data, *, axis: Axis = "genes", average: Average = "mean") -> Expression:
    """Subtract from each gene, or each sample, its average over the measured values.

    Parameters
    ----------
    axis
        Whether each gene or each sample is centred.
    average
        Whether its mean or its median becomes 0.
    """
    check_choice("average", average, Average)
    expression = as_expression(data)
    rows = _along(expression, axis).values
    centred = rows - (row_means(rows) if average == "mean" else row_medians(rows))[:, None]
    return expression.noting(
        f"Centred each {axis[:-1]} on its {average}.",
        values=centred if axis == "genes" else centred.T,
        scale="log" if expression.scale == "log" else "unknown",
        level="relative",
    )


def standardise(data: Data, *, axis: Axis = "genes") -> Expression:
    """Give each gene, or each sample, mean 0 and SD 1: (x - mean) / SD.

    The SD has the divisor n - 1, over the measured values. A constant gene has no such form, and is refused
    by name: `filter_constant` removes those. The result counts as a log scale, so it is never logged.

    Parameters
    ----------
    axis
        Whether each gene or each sample is scaled.

    Examples
    --------
    >>> import geneweft as gw
    >>> gw.standardise([[2, 4, 6]]).values.tolist()
    [[-1.0, 0.0, 1.0]]
    """
    expression = as_expression(data)
    items = _along(expression, axis)
    if (flat := is_flat(items.values)).any():
        raise GeneweftError(
            f"Constant {axis} cannot be scaled to SD 1: {some_of(items.genes[flat])}. "
            "Remove them first, with filter_constant."
        )
    scores = z_scores(items.values)
    return expression.noting(
        f"Scaled each {axis[:-1]} to mean 0 and SD 1.",
        values=scores if axis == "genes" else scores.T,
        scale="log",
        level="relative",
    )


def _along(expression: Expression, axis: Axis) -> Expression:
    check_choice("axis", axis, Axis)
    return expression if axis == "genes" else expression.T
