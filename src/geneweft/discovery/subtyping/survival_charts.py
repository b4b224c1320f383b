"""Kaplan-Meier curves, and the modules' hazard ratios."""

import numpy as np
import pandas as pd

from ...model.charts import Chart, Layer, Panel, named_rows
from ...stats.survival import kaplan_meier

_MOST_CURVES, _MOST_MODULES = 12, 20


def curve_chart(patients: pd.DataFrame, subtypes: pd.DataFrame, axis: str, p: float, leads: bool) -> Chart:
    shown = subtypes.nlargest(_MOST_CURVES, "patients").sort_index()
    longest = float(patients["time"].max())
    ticks, keys = _round_times(longest), {}
    steps, censored, at_risk = [], [], []
    for number, name in zip(shown["cluster"].tolist(), shown["name"], strict=True):
        own = patients[patients["cluster"] == number]
        curve = kaplan_meier(own["time"].to_numpy(), own["event"].to_numpy())
        keys[key := f"{number}: {name.partition('; ')[0]}" if name else str(number)] = number
        line = pd.DataFrame({"x": np.r_[0, curve.times], "y": np.r_[1, curve.survival], "group": key})
        steps.append(line.assign(sample_cluster=number))
        left = line[1:][curve.censored > 0]
        censored.append(left.assign(x2=left["x"], y=left["y"] - 0.015, y2=left["y"] + 0.015))
        at_risk.append(pd.DataFrame({"group": key, "x": ticks, "label": curve.at_risk_at(ticks)}))
    lines, marks, counts = (pd.concat(parts, ignore_index=True) for parts in (steps, censored, at_risk))
    panel = Panel(
        (Layer("steps", lines), Layer("segments", marks)),
        f"Log-rank p = {p:.2g}",
        axis,
        "Share without the event",
        {float(tick): f"{tick:g}" for tick in ticks},
        y_limits=(0, 1.03),
        rows_below=counts,
    )
    caption = (
        "Kaplan-Meier curves. A tick is a patient whose follow-up ended. Below the axis: the numbers at risk."
    )
    if len(shown) < len(subtypes):
        caption += f" The {len(shown)} largest of {len(subtypes)} subtypes are drawn."
    return Chart("survival", "Survival by subtype", (panel,), caption, keys, leads=leads)


def hazard_chart(modules: pd.DataFrame, fdr: float) -> Chart:
    """`modules` come best first."""
    best = modules[:_MOST_MODULES].reset_index(drop=True)
    logs = np.log2(best[["hazard_ratio", "low", "high"]])
    verdicts = {"worse survival": 4, "better survival": 1, f"FDR above {fdr}": 0}
    group = np.array(list(verdicts))[np.where(best["fdr"] <= fdr, best["hazard_ratio"] < 1, 2)]
    rows = pd.DataFrame({"y": best.index, "group": group, "gene_cluster": best["subject"].astype(np.int64)})
    reach = int(np.ceil(2 * np.abs(logs.to_numpy()).max()))
    panel = Panel(
        (
            Layer("segments", rows.assign(x=logs["low"], x2=logs["high"], y2=rows["y"])),
            Layer("points", rows.assign(x=logs["hazard_ratio"], **best[["hazard_ratio", "fdr"]])),
        ),
        x_label="Hazard ratio for one standard deviation of the eigengene",
        x_ticks={step / 2: f"{2 ** (step / 2):.2g}" for step in range(-reach, reach + 1)},
        x_guides=(0,),
        **named_rows(f"module {number}" for number in best["subject"]),
    )
    return Chart(
        "module_survival",
        "Modules and survival",
        (panel,),
        f"The {len(best)} of {len(modules)} modules with the lowest p, each tested alone; 95% intervals.",
        {verdict: colour for verdict, colour in verdicts.items() if verdict in group},
        in_folder=False,
    )


def _round_times(longest: float) -> np.ndarray:
    """Up to seven, from 0."""
    steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(max(longest, 1e-9) / 6))
    step = steps[steps >= longest / 6][0]
    return step * np.arange(longest // step + 1)
