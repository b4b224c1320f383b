"""The figures of any result."""

from ..model.section import Section
from .canvas import Figure
from .chart_figures import chart


def figures_of(section: Section) -> dict[str, Figure]:
    return {drawn.name: chart(drawn) for drawn in section.charts()}
