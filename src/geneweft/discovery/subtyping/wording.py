"""What is said about groups of samples."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ...model.design import Design
from ...runtime.errors import counted, some_of
from .associations import followed_columns, related_columns
from .one_group import FEWEST_SAMPLES, Verdict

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
    planned = [column.name for column in design.with_role("condition", "time") if design.kind != "cohort"]
    if count == 1:
        return (_no_groups(len(labels), verdict, asked, bool(planned)),)
    sizes, followed, related = np.bincount(labels)[1:], followed_columns(ties), related_columns(ties)
    groups = f"{count} {'subtypes' if design.kind == 'cohort' else 'groups'}"
    partly = [name for name in related[:3] if name not in followed]
    verbs = {"follow": followed[:3], "go with": partly}
    follow = " and ".join(f"{verb} {some_of(names)}" for verb, names in verbs.items() if names)
    follow = follow and f", which {follow}"
    members = (
        f"They hold {some_of(sizes, 6) if count <= 6 else f'{sizes.min():,} to {sizes.max():,}'} samples."
    )
    if asked:
        return (
            f"As asked, the samples were cut into {groups}{follow}.",
            f"That number is untested ({test}).",
            members,
        )
    if not verdict.has_groups:
        test = "far apart, though the test for one group missed them"
    if planned and (met := [name for name in followed if name in planned]):
        sentences = [f"The samples group by {' and '.join(met)} ({groups}; {test}).", members]
    elif planned:
        how = "only partly" if set(planned) & set(related) else "not"
        follow = f", which follow {some_of(followed[:3])}" * bool(followed)
        sentences = [
            f"The samples group {how} by {' or '.join(planned)}: they form {groups} ({test}){follow}.",
            members,
        ]
    else:
        sentences = [f"The samples form {groups} ({test}){follow}.", members]
    if len(counts := levels.groupby("level").size()) > 1:
        default = levels.loc[levels["default"], "level"].iloc[0]
        sentences.append(f"The nested levels have {some_of(counts)} groups; level {default} is the default.")
        doubtful = levels[levels["default"] & (levels["p"] > 0.05) & (levels["level"] > 1)]
        for _, parts in doubtful.groupby("parent"):
            numbers, p = some_of(parts["group"], 10), p_text(parts["p"].iloc[0])
            sentences.append(f"Groups {numbers} would pass for one ({p}), so their borders are tentative.")
    if 2 * sum(len(course.times) for course in design.courses) > len(labels):
        sentences.append("The samples form time courses, so their groups may be stages rather than types.")
    return tuple(sentences)


def _no_groups(n_samples: int, verdict: Verdict, asked: bool, is_planned: bool) -> str:
    if n_samples < FEWEST_SAMPLES:
        return f"{counted(n_samples, 'sample')} are too few to find groups in: it takes {FEWEST_SAMPLES}."
    test = f"{p_text(verdict.p)} against one group"
    if asked:
        return f"The samples were left in one group, as asked ({test})."
    if verdict.genes_correlate:
        test += f", and it takes {verdict.level}" * (verdict.p <= 0.1)
    if is_planned:
        return f"Over all genes, the samples form no clear groups ({test}). Single genes can still respond."
    if not verdict.genes_correlate:
        return "Found no groups of samples: the genes vary independently of each other."
    return f"Found no groups of samples ({test})."


def methods(n_clusters: int, parameters: Mapping[str, Any], asked: bool, has_finer_levels: bool) -> str:
    text = (
        "Whether the samples form groups was tested by the fit of k-means on their principal axes, against "
        "random rotations that keep the correlation between genes."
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
        text += " Groups in which the same test found groups (FDR 0.05) were divided again, for finer levels."
    return text + " Markers were ranked by a moderated t statistic (Smyth 2004)."
