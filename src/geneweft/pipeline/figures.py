"""The figures of a result folder."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from .. import plot
from ..plot.canvas import Figure
from ..view.colours import Palette
from ..view.shading import Show
from .folder import Draft

if TYPE_CHECKING:
    from .analysis import Analysis


def draw_figures(
    analysis: "Analysis", draft: Draft, formats: Sequence[str], palette: Palette, show: Show
) -> None:
    for name, figure in _figures(analysis, palette, show):
        for suffix in dict.fromkeys(formats):
            figure.savefig(draft / f"{name}.{suffix}")


def _figures(analysis: "Analysis", palette: Palette, show: Show) -> Iterator[tuple[str, Figure]]:
    yield "heatmap", plot.heatmap(analysis, palette=palette, show=show)
    for section in analysis.sections:
        yield from section.figures().items()
    genes = analysis.gene_clusters
    if analysis.options.get("axis") == "samples" or genes is None or not genes.n_clusters:
        return
    if hasattr(genes, "grid"):
        yield "profiles", plot.som_grid(analysis.data, genes)
    elif "pattern" in genes.details:
        yield "overview", plot.overview(analysis, palette=palette, show=show)
    elif genes.method != "adaptive" or analysis.options.get("method") == "adaptive":
        # The default cut's hundred or so clusters are better read from the report's cards.
        yield "profiles", plot.profiles(analysis.data, genes)
