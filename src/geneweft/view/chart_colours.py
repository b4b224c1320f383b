"""The key of a chart, the same in its figure and in the report."""

from itertools import count

from ..model.charts import Chart
from .colours import cluster_colour, level_colour


def group_colours(chart: Chart) -> dict[str, str]:
    """The colour of each group that is drawn, in the order of the key."""
    layers = [layer.data for panel in chart.panels for layer in panel.layers if "group" in layer.data]
    drawn = {str(group): None for data in layers for group in data["group"].unique()}
    groups = [name for name in dict(chart.groups) | drawn if name in drawn]
    places = count()
    return {
        name: level_colour(next(places))
        if (number := chart.groups.get(name)) is None
        else cluster_colour(number)
        for name in groups
    }
