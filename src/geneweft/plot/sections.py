"""The figures of any result: its charts and, for a few kinds, pictures that charts cannot describe."""

from importlib import import_module

from ..model.section import Section
from .canvas import Figure
from .chart_figures import chart

# By the name of a result's class, the module whose function `figures` draws these.
_DRAWN_BY = {"Gsea": "enriched_terms", "Assessment": "stability_plots", "ClusterMotifs": "logos"}


def figures_of(section: Section, *, for_folder: bool = False) -> dict[str, Figure]:
    module = _DRAWN_BY.get(type(section).__name__)
    figures = import_module(f"{__package__}.{module}").figures(section) if module else {}
    charts = [drawn for drawn in section.charts() if drawn.in_folder or not for_folder]
    return figures | {drawn.name: chart(drawn) for drawn in charts if drawn.name not in figures}
