"""What is said about groups of samples."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...model.design import Design
from ...runtime.errors import counted, listed
from .associations import followed_columns, related_columns
from .one_group import FEWEST_SAMPLES, LEVEL, Verdict

REFERENCES = (
    "Ng, Jordan and Weiss 2001, Adv Neural Inf Process Syst 14:849",
    "Celeux and Govaert 1992, Comput Stat Data Anal 14:315",
    "Smyth 2004, Stat Appl Genet Mol Biol 3:3",
)
_LEAST_P = 0.001  # smaller ones are extrapolated


def p_text(p: float) -> str:
    return f"p < {_LEAST_P}" if p < _LEAST_P else f"p = {p:.2g}"


def findings(
    labels: np.ndarray,
    verdict: Verdict,
    levels: pd.DataFrame,
    ties: pd.DataFrame,
    design: Design,
    asked: bool,
) -> tuple[str, ...]:
    """`ties` are the associations. Of an experiment, it asks only whether samples group by condition."""
    test, count = f"{p_text(verdict.p)} against one group", int(labels.max())
    planned = design.with_role("condition", "time") if design.kind != "cohort" else ()
    if count == 1:
        return (_no_groups(len(labels), verdict, asked, bool(planned)),)
    sizes, followed, related = np.bincount(labels)[1:], followed_columns(ties), related_columns(ties)
    groups = f"{count} {'subtypes' if design.kind == 'cohort' else 'groups'}"
    verbs = {"follow": followed[:3], "go with": [name for name in related[:3] if name not in followed]}
    follow = ", and ".join(f"{verb} {_columns(names)}" for verb, names in verbs.items() if names)
    follow = follow and f", which {follow}"
    if asked:
        return f"As asked, the samples were cut into {groups}{follow}.", f"That number is untested ({test})."
    test = p_text(verdict.p) if verdict.has_groups else "far apart, though the test for one group missed them"
    sentences = [f"The samples form {groups} ({_sizes(sizes)}; {test}){follow}."]
    names = [column.name for column in planned]
    if met := [column.name for column in planned if column.name in followed and len(column.levels) == count]:
        sentences = [f"The samples group by {listed(_worded(met))}."]
    elif design.kind != "experiment" and 2 * sum(len(run.times) for run in design.courses) > len(labels):
        sentences = [
            f"The samples fall into {groups}, which may be stages of a time course rather than types."
        ]
    elif planned and not set(names) & set(related):
        how = f"group by {listed(followed[:3])} rather than" if followed else f"form {groups}, but not"
        sentences = [f"The samples {how} by {' or '.join(_worded(names))}."]
    if len(counts := levels.groupby("level").size()) > 1:
        default = levels.loc[levels["default"], "level"].iloc[0]
        sentences.append(
            f"The nested levels have {listed(counts.tolist())} groups; level {default} is the default."
        )
        doubtful = levels[levels["default"] & (levels["p"] > LEVEL) & (levels["level"] > 1)]
        for _, parts in doubtful.groupby("parent"):
            numbers, p = listed(parts["group"].tolist()), p_text(parts["p"].iloc[0])
            sentences.append(f"Groups {numbers} would pass for one ({p}), so their borders are tentative.")
    return tuple(sentences)


def _sizes(sizes: np.ndarray) -> str:
    least, most = sizes.min(), sizes.max()
    if least == most:
        return f"{least:,} in each"
    return f"sizes {listed(sizes.tolist())}" if len(sizes) <= 4 else f"sizes {least:,} to {most:,}"


def _columns(names: Sequence[str]) -> str:
    """Said to be the sheet's, as one of them may well be called "subtype"."""
    return f"the sheet's {listed(names)}" if any("type" in name.lower() for name in names) else listed(names)


def _worded(names: Sequence[str]) -> list[str]:
    return ["condition" if name == "group" else name for name in names]


def _no_groups(n_samples: int, verdict: Verdict, asked: bool, is_planned: bool) -> str:
    if n_samples < FEWEST_SAMPLES:
        return f"{counted(n_samples, 'sample')} are too few to find groups in: it takes {FEWEST_SAMPLES}."
    test = f"{p_text(verdict.p)} against one group"
    if asked:
        return f"The samples were left in one group, as asked ({test})."
    if verdict.genes_correlate:
        test += f", and it takes {LEVEL}" * (verdict.p <= 0.1)
    if is_planned:
        return "Over all genes, the samples form no clear groups. Single genes can still respond."
    if not verdict.genes_correlate:
        return "Found no groups of samples: the genes vary independently of each other."
    return f"Found no groups of samples ({test})."


def methods(n_clusters: int, parameters: Mapping[str, Any], asked: bool, has_finer_levels: bool) -> str:
    text = (
        "Whether the samples form groups was tested by the distances between neighbours on their principal "
        "axes, against random rotations that keep the correlation between genes."
    )
    if n_clusters < 2:
        return text
    if (by_count := parameters.get("by_count")) or asked:
        merit = "silhouette" if by_count and "silhouette" in by_count[0] else "likelihood plus modularity"
        text += (
            f" On each of {parameters.get('n_draws')} draws of genes, spectral clustering (Ng, Jordan and "
            "Weiss 2001) started a Gaussian mixture with a shared covariance (Celeux and Govaert 1992). The "
            f"draws' consensus was cut into {n_clusters} groups, {'as asked' if asked else f'by {merit}'}."
        )
    else:
        text += f" The {n_clusters} groups stand far apart under a Gaussian mixture with a shared covariance."
    if has_finer_levels:
        text += (
            f" Groups in which the same test found groups (FDR {LEVEL}) were divided again, for finer levels."
        )
    return text + " Markers were ranked by a moderated t statistic (Smyth 2004)."
