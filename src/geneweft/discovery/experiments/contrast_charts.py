"""Volcano and MA plots, and a map of the gene sets that move."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ...model.charts import DOWN, GREY, UP, Chart, Layer, Panel, named_rows
from ...model.gene_sets import readable_name

if TYPE_CHECKING:
    from .gene_table import Differential

_MOST_PANELS = 4
_N_LABELS, _LETTERS_IN_LABELS = 5, 45  # of each direction; long accessions would hide the points
_GRID = 120
_MOST_SETS = 25
_GROUPS = {"up": UP, "down": DOWN, "not called": GREY}


def gene_charts(result: "Differential") -> list[Chart]:
    """For the contrasts that call the most genes."""
    signed = result.summary[result.summary["up"].notna()]
    shown = signed.nlargest(_MOST_PANELS, "called").sort_index()["test"].tolist()
    if not shown:
        return []
    volcanoes, mas = [], []
    for test in shown:
        rows = result.ranked(test)[: result.p[test].count()]
        change, p, fdr = (
            part[test].to_numpy()[rows] for part in (result.log2_fold_change, result.p, result.fdr)
        )
        ways, height = np.sign(change).astype(int) * (fdr <= result.max_fdr), -np.log10(p.clip(1e-300))
        room = _LETTERS_IN_LABELS // max(map(len, result.names_of(rows[:_N_LABELS])), default=1)
        n_labels = np.clip(room, 1, _N_LABELS)
        best = np.concatenate([np.flatnonzero(ways == way)[:n_labels] for way in (1, -1)])
        points = _points(result, rows, ways, best, change, height)
        bar = tuple(height[ways != 0][-1:].tolist())
        volcanoes.append(Panel(points, test, "log2 fold change", "−log10 p", y_guides=bar))
        if len(best):  # labels in the crowd could not be read
            best = best[np.abs(change[best]) >= np.quantile(np.abs(change[ways != 0]), 0.98)]
        points = _points(result, rows, ways, best, result.genes["mean"].to_numpy()[rows], change)
        mas.append(Panel(points, test, "mean log2 expression", "log2 fold change", y_guides=(0,)))
    caption = f"Coloured genes are called at FDR {result.max_fdr:g}. Of genes that overlap, one is drawn."
    if len(signed) > len(shown):
        caption += f" These are the {len(shown)} of {len(signed)} contrasts that call the most."
    leads = shown == result.tests[:1] and len(result.responding) > 0
    charts = [
        Chart(
            "volcano", "Size and certainty of each change", tuple(volcanoes), caption, _GROUPS, leads=leads
        ),
        Chart("ma", "Change against expression", tuple(mas), caption, _GROUPS, in_folder=len(mas) == 1),
    ]
    return charts[:1] if result.of_ratios else charts  # ratios do not say how well a gene is expressed


def _points(
    result: "Differential",
    rows: np.ndarray,
    ways: np.ndarray,
    named: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
) -> tuple[Layer, ...]:
    """The best gene of each colour in each cell of a grid, as a page cannot hold them all.

    `ways` are 1 for the genes called up, -1 for those down, and else 0.
    """
    across, up = (((axis - axis.min()) * _GRID / (np.ptp(axis) or 1)).round() for axis in (x, y))
    kept = np.union1d(np.unique((across * (_GRID + 1) + up) * 3 + ways, return_index=True)[1], named)
    labels = np.full(len(rows), "", dtype=object)
    labels[named] = result.names_of(rows[named])

    def marks(some: np.ndarray) -> pd.DataFrame:
        groups = np.array(["not called", "up", "down"], dtype=object)[ways[some]]
        return pd.DataFrame({"gene": result.p.index[rows[some]], "group": groups, "x": x[some], "y": y[some]})

    called, others = kept[ways[kept] != 0], kept[ways[kept] == 0]
    layers = (
        Layer("points", marks(others), faint=True),
        Layer("points", marks(called).assign(label=labels[called])),
    )
    return tuple(layer for layer in layers if len(layer.data))


def set_charts(gsea: pd.DataFrame) -> list[Chart]:
    if gsea.empty or not (gsea["fdr"] <= 0.05).any():
        return []
    found = gsea[gsea["fdr"] <= 0.05]
    # Each contrast and direction in turn names its best sets.
    turn = found.groupby(["test", found["nes"] > 0], sort=False).cumcount()
    best = (
        found.assign(turn=turn)
        .sort_values(["turn", "p"], kind="stable")
        .drop_duplicates("term")
        .head(_MOST_SETS)
    )
    best = best.sort_values("nes", ascending=False, kind="stable")
    tests, cells = pd.Index(gsea["test"].unique()), gsea[gsea["term"].isin(best["term"])]
    marks = pd.DataFrame(
        {
            "x": tests.get_indexer(cells["test"]),
            "y": pd.Index(best["term"]).get_indexer(cells["term"]),
            "value": cells["nes"].to_numpy(),
            "label": np.where(cells["fdr"] <= 0.05, "•", ""),
            "fdr": cells["fdr"].to_numpy(),
        }
    )
    rows = named_rows(map(readable_name, best["name"]), margin=0)
    title = "Gene sets that move"
    caption = "The best sets of each contrast, by their normalised enrichment score (NES)."
    if len(tests) == 1:
        bars = marks[["y", "fdr"]].assign(x=marks["value"], group=np.where(marks["value"] > 0, "up", "down"))
        panel = Panel((Layer("bars", bars),), tests[0], "NES", **rows)
        return [Chart("contrast_gsea", title, (panel,), caption, {"up": UP, "down": DOWN})]
    panel = Panel((Layer("cells", marks, limit=3),), x_ticks=dict(enumerate(tests)), **rows)
    return [Chart("contrast_gsea", title, (panel,), f"{caption} A dot marks FDR 0.05.", value_label="NES")]
