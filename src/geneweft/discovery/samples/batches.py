"""The sources of variation among the samples, as a result."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...clustering.reduction.sample_map import SampleMap
from ...model.charts import Chart, Layer, Panel, named_rows
from ...model.section import Section

_MOST_SHOWN = 12


@dataclass(frozen=True, eq=False, repr=False)
class Batches(Section):
    """The sources of variation among the samples.

    Attributes
    ----------
    table
        For each `column` of the sheet: its `role`, the share of the `variance` that it explains beyond
        chance, that share `after` any correction, the components that it `follows`, and its share of each.
    before, after
        The samples' principal components; `after` is None if nothing was taken out.
    colours
        The samples' levels in the batch and in the main biological column.
    """

    kind = "batches"
    heading = "Batches and other variation"
    axis = "samples"

    table: pd.DataFrame
    before: SampleMap
    after: SampleMap | None
    colours: pd.DataFrame
    sentences: tuple[str, ...]
    is_troubling: bool = False

    def sample_names(self) -> list[str]:
        return self.before.scores.index.tolist()

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"variation": self.table}

    def findings(self) -> tuple[str, ...]:
        return self.sentences

    def methods_text(self) -> str:
        if self.after is None:
            return ""
        return (
            "Batch-corrected values served for clustering and figures only. Each gene's biological effects "
            "were protected in proportion to 1 - FDR, so that unbalanced batches make no groups (Nygaard et "
            "al. 2016)."
        )

    def references(self) -> tuple[str, ...]:
        return () if self.after is None else ("Nygaard et al. 2016, Biostatistics 17:29",)

    def charts(self) -> list[Chart]:
        charts = [self._shares()]
        maps = {"": self.before} if self.after is None else {"Before": self.before, "After": self.after}
        if self.before.scores.shape[1] < 2:
            return charts
        for place, (name, levels) in enumerate(self.colours.items()):
            panels = tuple(_scatter(found, levels, title) for title, found in maps.items())
            title = f"The samples by {name}{', before and after correction' * (self.after is not None)}"
            caption = "Each dot is a sample, on the first two principal components."
            first = place == 0
            stem = "batches" if first else "batches_biology"
            names = sorted(set(levels.dropna()), key=lambda level: (len(level), level))
            colours: dict[str, int | None] = {level: number for number, level in enumerate(names, 1)}
            charts.append(
                Chart(
                    stem, title, panels, caption, colours, in_folder=first, leads=first and self.is_troubling
                )
            )
        return charts

    def _shares(self) -> Chart:
        table = self.table.head(_MOST_SHOWN)
        places = np.arange(len(table), dtype=float)
        rows = named_rows(table["column"], margin=0)
        bars = pd.DataFrame(
            {"x": 100 * table["variance"].to_numpy(), "y": places, "column": table["column"].to_numpy()}
        )
        shares = table[list(self.before.scores)].to_numpy()
        y, x = np.indices(shares.shape).reshape(2, -1)
        cells = pd.DataFrame(
            {"x": x, "y": y, "value": shares.ravel(), "label": [f"{v:.2f}" for v in shares.flat]}
        )
        components = {float(i): f"PC{i + 1}, {share:.0%}" for i, share in enumerate(self.before.variance)}
        panels = (
            Panel((Layer("bars", bars),), "Of all variation", "% explained", **rows),
            Panel((Layer("cells", cells),), "Of each component", x_ticks=components, **rows),
        )
        caption = "What each column of the sheet explains by itself, beyond chance, before any correction."
        return Chart(
            "variation", "Sources of variation", panels, caption, value_label="share", in_folder=False
        )


def _scatter(found: SampleMap, levels: pd.Series, title: str) -> Panel:
    x, y = found.scores.to_numpy().T[:2]
    points = pd.DataFrame({"x": x, "y": y, "group": levels.to_numpy(), "sample": found.scores.index})
    if len(points) <= _MOST_SHOWN:
        points["label"] = found.scores.index.astype(str)
    x_label, y_label = (f"PC{i + 1} ({share:.0%})" for i, share in enumerate(found.variance[:2]))
    return Panel((Layer("points", points),), title, x_label, y_label)
