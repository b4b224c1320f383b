"""The profiles of clusters, in a panel each."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..distance.metrics import DIFFERENCES
from ..model.expression import Data
from ..model.partition import Clusters, Partition
from ..model.time_points import find_time_series
from ..preprocessing.row_statistics import row_means, z_scores
from ..runtime.errors import GeneweftError
from ..runtime.messages import note
from ..view.clusters import chosen_clusters
from ..view.findings import Findings
from ..view.sample_axis import Stretch, stretches_of
from ..view.scene import as_findings, design_of
from .canvas import FAINT, Figure, Size, styled
from .profile_panels import LINE, LONGEST_NAME, TYPE, Panels, Summary
from .sheet import MARGIN, Box, Sheet, fitted, text_width

Times = str | Sequence[float] | None

_MOST_PANELS = 300
_FEW_PANELS = 100
_MOST_MEMBER_LINES = 60
_MEMBER_POINTS = 120_000  # in the whole figure
_BAND = (0.1, 0.9)


@styled()
def profiles(
    data: Findings | Data,
    clusters: Clusters = None,
    *,
    only: Sequence[int] | None = None,
    standardise: bool | None = None,
    time: Times = None,
    series: str | None = None,
    size: Size | None = None,
) -> Figure:
    """Plot each cluster's mean profile, over a band that holds 80% of its members and a sample of them.

    All panels share one scale. Time points are put in numeric order, with replicates averaged and each time
    course apart. Of more than 300 clusters, the largest are shown.

    Parameters
    ----------
    data
        A matrix with its `clusters`, or the result of `gw.run` or `gw.cluster`.
    only
        The numbers of the clusters to show, in this order.
    standardise
        Show each row with a mean of 0 and a standard deviation of 1. By default, unless the clusters were
        made on a distance such as the Euclidean, to which level and amplitude matter.
    time
        The sample sheet's column of times, or a time for each sample. By default they are looked for in the
        sheet and in the samples' names.
    series
        The sheet's column that tells time courses apart.
    size
        The width and height in inches.
    """
    findings = as_findings(data, gene_clusters=clusters)
    if (partition := findings.gene_clusters) is None:
        raise GeneweftError("Give clusters, as in plot.profiles(data, gw.kmeans(data, n_clusters=8)).")
    rows = _Rows.of(findings, partition, standardise, time, series)
    numbers, sizes = np.unique(rows.labels[rows.labels > 0], return_counts=True)
    if not len(numbers):
        raise GeneweftError("No row is in a cluster, so there are no profiles.")
    shown = np.sort(numbers[np.argsort(-sizes, kind="stable")[:_MOST_PANELS]])
    remark = f"The {len(shown)} largest of {len(numbers):,} clusters. " if len(shown) < len(numbers) else ""
    if only is not None:
        shown, remark = np.array(chosen_clusters(only, numbers.tolist(), _MOST_PANELS)), ""
    if remark:
        note(f"The profile plot shows the {len(shown)} largest of the {len(numbers):,} clusters.")
    across = (
        len(shown)
        if len(shown) <= 3 and rows.aspect < 2
        else math.ceil(math.sqrt(len(shown) * 1.4 / rows.aspect))
    )
    return _draw(rows, partition, shown.tolist(), across, remark, size)


@styled()
def som_grid(
    data: Data,
    som: Partition,
    *,
    standardise: bool | None = None,
    time: Times = None,
    series: str | None = None,
    size: Size | None = None,
) -> Figure:
    """Plot the profile of each node of a self-organising map at its place on the grid, as `profiles` does.

    Parameters
    ----------
    som
        The result of `gw.som`.
    standardise, time, series, size
        As in `profiles`.
    """
    if not isinstance(som, Partition) or "grid" not in som.parameters:
        raise GeneweftError("A grid needs the result of gw.som; for other clusters, use plot.profiles.")
    down, across = som.parameters["grid"]
    rows = _Rows.of(as_findings(data), som, standardise, time, series)
    return _draw(rows, som, list(range(1, down * across + 1)), across, "", size)


class _Rows(NamedTuple):
    """The values to draw, and the columns that make each point of the stretches."""

    values: np.ndarray
    labels: np.ndarray
    stretches: list[Stretch]
    points: list[np.ndarray]
    standardise: bool

    @classmethod
    def of(
        cls,
        findings: Findings,
        clusters: Partition,
        standardise: bool | None,
        time: Times,
        series: str | None,
    ) -> "_Rows":
        data = findings.data
        if standardise is None:
            standardise = clusters.parameters.get("metric") not in DIFFERENCES and len(data.samples) > 2
        stretches = stretches_of(
            data.samples,
            find_time_series(data, time=time, series=series)
            if time is not None or series is not None
            else design_of(findings).courses,
        )
        points = [columns for stretch in stretches for columns in stretch.columns]
        return cls(data.values, clusters.labels_for(data.genes), stretches, points, standardise)

    def members(self, number: int) -> np.ndarray:
        """One cluster's rows, with a column for each point."""
        values = self.values[self.labels == number]
        values = z_scores(values) if self.standardise and len(values) else values
        shown = values[:, [columns[0] for columns in self.points]]
        for place, columns in enumerate(self.points):
            if len(columns) > 1:
                shown[:, place] = row_means(values[:, columns])
        return shown

    @property
    def aspect(self) -> float:
        """A panel's width over its height."""
        return 2.3 if len(self.points) > 40 or len(self.stretches) > 2 else 1.45


def _summarise(values: np.ndarray, n_lines: int) -> Summary:
    ordered, last = np.sort(values, axis=0), np.maximum((~np.isnan(values)).sum(axis=0) - 1, 0)
    band = np.take_along_axis(ordered, np.outer(_BAND, last).round().astype(int), axis=0)
    chosen = np.linspace(0, len(values) - 1, min(n_lines, len(values))).astype(int)
    return Summary(len(values), row_means(values.T), band, values[chosen])


def _draw(
    rows: _Rows, clusters: Partition, numbers: list[int], across: int, remark: str, size: Size | None
) -> Figure:
    down = math.ceil(len(numbers) / across)
    height = float(np.clip(4.6 / len(numbers) ** 0.36, 0.62, 2.3))
    named = rows.stretches[0].unit is None
    names = max(text_width(label, TYPE) for label in rows.stretches[0].labels[:: 1 + len(rows.points) // 200])
    foot = MARGIN + 0.1 + LINE + (min(names, LONGEST_NAME) if named else 2 * LINE)
    left, natural = MARGIN + 0.65, (across * height * rows.aspect, down * height)
    whole = (max(natural[0], 4.6) + left + MARGIN, natural[1] + MARGIN + foot)
    least = (max(min(whole[0], across * 0.9 + left), 5.6), min(whole[1], down * 0.55 + foot + MARGIN + 0.8))
    shrink = min(1, 40 / max(whole))
    sheet = Sheet(size or (max(whole[0] * shrink, 1), max(whole[1] * shrink, 1)), least)
    area = Box(left, MARGIN, sheet.width - MARGIN, sheet.height - foot)
    step_x, step_y = area.width / across, area.height / down
    titles = {
        n: f"{n}: {name}" if (name := clusters.names.get(n, str(n))) != str(n) else name for n in numbers
    }
    title_lines = 1 + (step_y > 1 and max(text_width(name, TYPE) for name in titles.values()) > step_x - 0.6)
    boxes = [
        Box(x, y + title_lines * LINE + 0.03, x + step_x - min(0.08 * step_x, 0.16), y + step_y - 0.05)
        for row, column in (divmod(place, across) for place in range(len(numbers)))
        for x, y in [(area.left + column * step_x, area.top + row * step_y)]
    ]
    n_lines = min(_MEMBER_POINTS // (len(numbers) * len(rows.points)), _MOST_MEMBER_LINES)
    n_lines = n_lines if len(numbers) <= _FEW_PANELS else 0
    members = ((number, rows.members(number)) for number in numbers)
    summaries = {number: _summarise(values, n_lines) for number, values in members if len(values)}
    panels = Panels(sheet, rows.stretches, _limits(list(summaries.values())), title_lines)
    for place, (number, box) in enumerate(zip(numbers, boxes, strict=True)):
        panels.add(box, number, titles[number], summaries.get(number))
        if place % across == 0:
            panels.label_values(box)
    for box in boxes[-across:]:
        panels.label_samples(box)
    panels.finish()
    quantity = "Standardised expression" if rows.standardise else "Expression"
    sheet.text(MARGIN + 0.05, (area.top + area.bottom) / 2, quantity, 8.5, ha="center", rotation=90)
    unassigned = np.count_nonzero(rows.labels == 0)
    key = f"{remark}Mean and middle 80% of members." + (
        f" {unassigned:,} in no cluster." if unassigned else ""
    )
    sheet.text(area.left, sheet.height - MARGIN, fitted(key, area.width, TYPE), TYPE, FAINT)
    return sheet.figure


def _limits(summaries: list[Summary]) -> tuple[float, float]:
    """Wide enough for nearly all of the bands. Among many clusters, spikes must not flatten the rest."""
    bands = np.concatenate([one.band.ravel() for one in summaries])
    if np.isnan(bands).all():
        return -1, 1
    low, high = np.nanquantile(bands, [0.002, 0.998])
    means = np.concatenate([one.mean for one in summaries])
    if len(summaries) <= _FEW_PANELS:
        low, high = min(low, np.nanmin(means)), max(high, np.nanmax(means))
    else:  # but no cluster may lie off the scale as a whole
        levels = [np.nanmedian(one.mean) for one in summaries if not np.isnan(one.mean).all()]
        low, high = min(low, *levels), max(high, *levels)
    room = 0.12 * (high - low) or 1
    return float(low - room), float(high + room)
