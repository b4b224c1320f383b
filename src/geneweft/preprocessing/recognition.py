"""Settle what a table's values are: as the user says, else as the file says, else as the numbers show."""

from typing import Literal

import numpy as np

from ..model.expression import Expression
from ..runtime.errors import counted, warn
from .draft import Draft
from .scales import WHOLE_GENOME, recognised
from .units import Unit, find_unit

KnownScale = Literal["counts", "intensity", "ratio", "log"]

SCALE_NAMES = {"counts": "read counts", "intensity": "intensities", "ratio": "ratios", "log": "logs"}


def with_scale(expression: Expression, given: KnownScale | None) -> Expression:
    """The same values, with their scale settled."""
    draft = Draft(expression)
    settle_scale(draft, given, draft.probe(), into_reads=False)
    return draft.expression()


def settle_scale(draft: Draft, given: KnownScale | None, probe: np.ndarray, *, into_reads: bool) -> None:
    """Note the scale. Sequencing data in any unit become reads if `into_reads`, and false zeros gaps."""
    scale, sentence = _scale(draft, given, probe)
    unit = None
    if scale in ("counts", "intensity", "log") and given in (None, "intensity") and not is_prepared(draft):
        unit = find_unit(draft, probe, is_log=scale == "log")
    # Counts stay as they are, unless they prove to be coverage sums.
    if scale == "counts" and isinstance(unit, Unit) and np.median(unit.read_sizes) < 10:
        unit = None
    if unit == "gaps":
        n_zeros = draft.count(lambda values: values == 0)
        draft.change(lambda values: np.where(values == 0, np.nan, values))
        scale = "log" if scale == "log" else "intensity"
        sentence = (
            f"Recognised {'logs of ' * (scale == 'log')}intensities in which 0 stands for a missing value, "
            f"as in proteomics: {counted(n_zeros, 'value')} became missing."
        )
    elif unit is not None and into_reads and given is None:
        draft.change_by_row(unit.reads)
        scale, sentence = "counts", f"Recognised {unit}, and went back to numbers of reads."
    if sentence:
        advice = " `scale` overrides this." if sentence.startswith("Recognised") else ""
        draft.note(sentence + advice, scale=scale)


def is_prepared(draft: Draft) -> bool:
    return draft.genes.scale == "log" and draft.genes.level != "unknown"


def _scale(draft: Draft, given: KnownScale | None, probe: np.ndarray) -> tuple[str, str]:
    stated = draft.genes.scale
    if given == "log" or (given is None and (stated in ("counts", "ratio") or is_prepared(draft))):
        return given or stated, f"The values are {SCALE_NAMES[given or stated]}."
    found, evidence = recognised(draft, probe)
    if given is not None and not (stated == found == "log"):
        if found == "log":
            warn(f"The data look like logs already ({evidence}), but are logged as `scale` asks.")
        return given, f"The values are {SCALE_NAMES[given]}, as `scale` says."
    # Submitters mislabel logs and intensities, but a genome's worth of numbers leaves no doubt.
    refuted = {stated, found} == {"log", "intensity"} and draft.shape[0] >= WHOLE_GENOME
    if stated != "unknown" and not refuted:
        return stated, f"The values are {SCALE_NAMES[stated]}."
    if found == "unknown":
        warn(f"No log fits these data ({evidence}), so they are used as they are. `scale` overrides this.")
        return found, ""
    return (
        found,
        f"Recognised {SCALE_NAMES[found]} ({evidence}){'; they stay as they are' * (found == 'log')}.",
    )
