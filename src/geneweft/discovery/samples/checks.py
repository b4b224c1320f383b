"""The verdict on each sample, as a result."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...model.charts import Chart, Layer, Panel
from ...model.section import Section
from ...runtime.errors import counted, some_of
from ...runtime.files import PathLike
from ...runtime.messages import muted
from .batches import Batches
from .measures import TOP_GENES
from .verdicts import FAR

_COLOURS: dict[str, int | None] = {"ok": 0, "unusual": 1, "failed": 4}
_MOST_TOLD = 10


@dataclass(frozen=True, eq=False, repr=False)
class SampleChecks(Section):
    """Whether each sample is sound.

    Attributes
    ----------
    table
        For each sample its `id`, `verdict` ("ok", "unusual" or "failed") and `reason`, and the measures.
    kept
        Whether the failed samples stayed in the analysis.
    alone
        Whether the checks were asked for by themselves, and so are drawn even if all is well.
    batches
        From `qc`: what the sheet's columns explain. It is saved beside this result.
    """

    kind = "qc"
    heading = "Sample checks"
    axis = "samples"

    table: pd.DataFrame
    kept: bool = False
    alone: bool = False
    batches: Batches | None = None

    @property
    def failed(self) -> list[str]:
        return self.table["id"][self.table["verdict"] == "failed"].tolist()

    @property
    def unusual(self) -> list[str]:
        return self.table["id"][self.table["verdict"] == "unusual"].tolist()

    def save(self, folder: PathLike, **drawing: Any) -> Path:
        saved = Section.save(replace(self, batches=None), folder, **drawing)
        with muted():  # the folder was just announced
            return saved if self.batches is None else self.batches.save(folder, **drawing)

    def sample_names(self) -> list[str]:
        return self.table["id"].tolist()

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"qc": self.table}

    def findings(self) -> tuple[str, ...]:
        named = self.table[self.table["verdict"] != "ok"].sort_values("verdict", kind="stable")
        if named.empty and "nearest" not in self.table:
            return ("The samples were not compared: that takes 3 bulk samples and 200 genes.",)
        if named.empty:
            return (f"All {counted(len(self.table), 'sample')} passed the checks.",)
        failed, unusual, parts = self.failed, self.unusual, []
        if failed:
            fate = "kept" if self.kept else "set aside"
            parts.append(f"{_listed(failed)} failed and {'was' if len(failed) == 1 else 'were'} {fate}")
        if unusual:
            fate = "is unusual, but was kept" if len(unusual) == 1 else "are unusual, but were kept"
            parts.append(f"{_listed(unusual)} {fate}")
        if len(named) == 1:
            sentences = [f"{parts[0]}: {named['reason'].iloc[0]}."]
        else:
            told = named.head(_MOST_TOLD)
            reasons = (f"{name}: {reason}." for name, reason in zip(told["id"], told["reason"], strict=True))
            sentences = [f"{'; '.join(parts)}.", *reasons]
        if failed and not self.kept:
            sentences.append("`keep_samples` keeps the samples that failed.")
        return tuple(sentences)

    def methods_text(self) -> str:
        failed = self.failed
        if not failed and "nearest" not in self.table:
            return ""
        outcome = "None was set aside."
        if failed and not self.kept:
            outcome = f"Set aside as technical failures, before normalising: {some_of(failed, 20)}."
        return (
            "Samples were checked for depth, genes detected, distribution and distance from their nearest "
            f"neighbours. {outcome}"
        )

    def charts(self) -> list[Chart]:
        table = self.table.sort_values("verdict", kind="stable", key=lambda verdicts: verdicts == "ok")
        table = table.assign(place=table.index + 1, millions=table.get("reads", np.nan) / 1e6)
        shown = {
            "millions": "Reads (millions)",
            "genes_detected": "Genes detected",
            "top_share": f"Share of the top {TOP_GENES} genes",
            "spread": "SD of the logs",
            "distance": "Distance from the neighbours",
        }
        panels = [_panel(table, name, title) for name, title in shown.items() if name in table]
        varied = tuple(panel for panel in panels if np.ptp(panel.layers[0].data["y"].tolist() or [0]) > 0)
        caption = (
            "Each dot is a sample, in the order of the table. The usual distance is 1. One that is named "
            "for its sex or its label may look ordinary here; the table has each reason."
        )
        troubled = bool((table["verdict"] != "ok").any())
        colours = {name: colour for name, colour in _COLOURS.items() if (table["verdict"] == name).any()}
        chart = Chart(
            "qc",
            self.heading,
            varied,
            caption,
            colours,
            in_folder=troubled or self.alone,
            leads=bool(self.failed),
        )
        return [chart] if varied else []


def _listed(names: list[str]) -> str:
    if len(names) == 1:
        return f"Sample {names[0]}"
    return f"{len(names):,} samples ({some_of(names, 3)})"


def _panel(table: pd.DataFrame, measure: str, title: str) -> Panel:
    table = table[table[measure].notna()]
    points = pd.DataFrame(
        {"x": table["place"], "y": table[measure], "group": table["verdict"], "sample": table["id"]}
    )
    points["label"] = table["id"].astype(str).where(table["verdict"] != "ok", "")
    guides = (FAR,) if measure == "distance" else ()
    top = float(max([*table[measure], *guides, 1e-3]))
    return Panel(
        (Layer("points", points),),
        title,
        "Sample",
        y_limits=(-0.06 * top, 1.1 * top),
        y_guides=guides,
    )
