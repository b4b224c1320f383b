"""Methods side by side, over the numbers of clusters."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from .canvas import Figure, Size
from .chart_figures import chart

if TYPE_CHECKING:
    from ..discovery.evaluation.ranking import Comparison


def comparison(
    result: "Comparison", *, measures: Sequence[str] | None = None, size: Size | None = None
) -> Figure:
    """A panel for each measure, with a line for each method and a grey one for random clusters.

    Parameters
    ----------
    result
        From `gw.compare`.
    measures
        The columns of the result's table to draw, such as `["merit"]`. By default all.
    size
        Width and height in inches.
    """
    return chart(result.charts(measures)[0], size=size)
