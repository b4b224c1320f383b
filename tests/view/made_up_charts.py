"""A result of a kind that the report has never heard of, with a chart for every mark."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from geneweft.model.charts import Chart, Layer, Panel
from geneweft.model.section import Section


def layer(mark, faint=False, **columns):
    return Layer(mark, pd.DataFrame(columns), faint)


def volcano(genes):
    x = np.random.default_rng(0).normal(size=len(genes))
    y = x**2 + np.random.default_rng(1).exponential(size=len(genes))
    group = np.where(y < 3, "unchanged", np.where(x > 0, "up", "down"))
    label = np.where(y >= np.sort(y)[-8:][0], genes, "")
    points = layer("points", x=x, y=y, group=group, label=label, gene=genes, fdr=10**-y)
    panel = Panel((points,), x_label="log2 fold change", y_label="−log10 p", x_guides=(0,), y_guides=(3,))
    groups = {"up": 4, "down": 1, "unchanged": 0}
    return Chart("volcano", "Treated against control", (panel,), "Each point is a gene.", groups)


def survival():
    times, names = np.arange(0, 61, 5), ["T-cell", "B-cell with a rather long name"]
    curves = [
        pd.DataFrame({"x": times, "y": np.exp(-times / scale), "group": name, "sample_cluster": number})
        for number, (name, scale) in enumerate(zip(names, (20, 60), strict=True), 1)
    ]
    data = pd.concat(curves, ignore_index=True)
    at_risk = data[data["x"] % 20 == 0].assign(label=lambda rows: (100 * rows["y"]).round().astype(int))
    layers = (Layer("steps", data), layer("text", x=[50], y=[0.9], label=["log-rank p = 0.003"]))
    panel = Panel(layers, x_label="months", y_label="Share alive", y_limits=(0, 1), rows_below=at_risk)
    return Chart("survival", "Survival", (panel,), groups={names[0]: 1, names[1]: 2}, leads=True)


def courses(n_panels):
    times = np.tile([0, 15, 30, 60, 120, 180], 2)
    strain = np.repeat(["wild type", "mutant"], 6)
    panels = []
    for number in range(1, n_panels + 1):
        y = np.sin(times / (15 * number)) + 0.3 * (strain == "mutant")
        layers = (
            layer("band", x=times, y=y - 0.2, y2=y + 0.2, group=strain),
            layer("lines", x=times, y=y, group=strain),
            layer("points", x=times, y=y, group=strain),
        )
        title, ticks = f"{number}: peaks at 30 min in both strains (120 genes)", {t: str(t) for t in times}
        panels.append(Panel(layers, title, "minute", "z-score", ticks, gene_cluster=number))
    return Chart("courses", "Patterns", tuple(panels), "The line is the mean, and the band the middle half.")


def traits(n_clusters):
    names = ["weight_g", "length_cm", "abdominal fat", "other fat", "glucose", "insulin"]
    y, x = np.divmod(np.arange(n_clusters * len(names)), len(names))
    value = np.sin(x + 2.0 * y)
    value[1] = np.nan
    cells = layer(
        "cells", x=x, y=y, value=value, label=[f"{r:.2f}" * int(r > 0.5) for r in value], gene_cluster=y + 1
    )
    rows = {row: f"module {row + 1}" for row in range(n_clusters)}
    panel = Panel((cells,), x_ticks=dict(enumerate(names)), y_ticks=rows, y_limits=(n_clusters - 0.5, -0.5))
    return Chart("traits", "Modules and traits", (panel,), value_label="correlation")


def checks(samples):
    samples = list(samples[:12])
    places, verdicts = np.arange(len(samples)), np.resize(np.array(["ok", "ok", None], object), len(samples))
    bars = layer("bars", x=places + 1.0, y=places, group=verdicts, sample=samples, label=places + 1)
    edges = layer("segments", True, x=[0, 0], y=[0, 0], x2=[1, -1], y2=[1, 0.5])
    nodes = layer("points", x=[0, 1, -1], y=[0, 1, 0.5], size=[3, 1, 1], label=["hub", "a", "b"])
    panels = (
        Panel((bars,), "Depth", "million reads", y_ticks=dict(enumerate(samples))),
        Panel((edges, nodes), "Network", axes=False),
        Panel((layer("points", x=[], y=[]),), "Nothing"),
    )
    return Chart("checks", "Checks", panels)


@dataclass(frozen=True, eq=False, repr=False)
class MadeUp(Section):
    genes: pd.Index
    samples: pd.Index
    n_clusters: int = 6

    kind = "made_up"
    heading = "Made up"

    def tables(self):
        points = volcano(self.genes).panels[0].layers[0].data
        table = {
            "id": self.genes,
            "change": 777215.31 * points["x"],
            "fdr": points["fdr"],
            "up": points["x"] > 0,
        }
        return {"made_up": pd.DataFrame(table)}

    def findings(self):
        return ("Something was made up.", "And more of it.")

    def highlights(self):
        return {5: "rises with weight", 2: "falls with age", 3: "rises with glucose"}

    def cautions(self):
        return {2: "follows one sample"}

    def charts(self):
        return [
            volcano(self.genes),
            survival(),
            courses(self.n_clusters),
            traits(self.n_clusters),
            checks(self.samples),
        ]
