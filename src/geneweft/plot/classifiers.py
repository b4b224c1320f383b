"""How well classes of genes or samples were learned."""

from typing import Any

from ..runtime.errors import check_count
from .canvas import Figure, Size
from .chart_figures import chart


def classifier_performance(result: Any, *, most: int = 25, size: Size | None = None) -> Figure:
    """Draw the held-out performance of `classify_genes` or `classify_samples`.

    For genes: each class's precision and recall, and its savings beside those of guilt by association.
    For samples: the confidence of each call, in cross-validation and in the new cohort.

    Parameters
    ----------
    most
        The most classes of genes to show, best first.
    size
        Width and height in inches.
    """
    check_count("most", most)
    return chart(result.performance_chart(most) if result.axis == "genes" else result.charts()[0], size=size)
