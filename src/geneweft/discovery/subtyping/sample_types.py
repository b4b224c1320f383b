"""Groups of samples and their number, or the finding that there are none."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...model.design import Column, Design
from ...model.expression import Data
from ...model.identifiers import id_order
from ...model.partition import numbered_by_size
from ...model.study import Placement, Study
from ...runtime.blas import serial_blas
from ...runtime.errors import GeneweftError, check_count
from ...runtime.messages import note
from ...runtime.seeds import random_stream
from ..samples.intake import study_of
from . import wording
from .associations import associate, related_columns
from .consensus import FEW_SAMPLES
from .markers import leading_genes, marker_genes
from .model import fit_model
from .naming import group_names, matched_levels
from .nesting import MOST_LEVELS, Nesting, nest
from .one_group import LEVEL
from .profiles import sample_profiles, working_genes
from .result import Subtypes

_MARKERS_FOR_NAMES = 5
_MOST_REPEATS = 4  # with more samples on average, as of single cells, they are not a patient's visits


@serial_blas()
def subtypes(
    data: Data | Study,
    *,
    n_clusters: int | None = None,
    n_levels: int = 3,
    n_markers: int = 25,
    n_draws: int = 18,
    seed: int = 0,
) -> Subtypes:
    """Find groups among the samples (the columns), with their nested levels, markers and names.

    Data go through `study_of`. All samples form one cluster unless they are more lumpy than a single cloud
    with the same correlation between genes. Groups with empty space between them are taken as they are.
    Otherwise, on each of many draws of genes, a graph of neighbours proposes groups and a mixture settles
    them; the tree of how often samples went together is cut where it suits graph and mixture best. Groups
    that are lumpy in turn are divided again, on their own genes.

    Parameters
    ----------
    n_clusters
        The number of groups, if it is known. There is then one level, and the test is not obeyed.
    n_levels
        The most nested levels, from 1 to 3.
    n_markers
        The most marker genes listed for each group.
    n_draws
        The number of draws. A sample's confidence is the share of them in which it went with its group.
    seed
        The seed of the draws and of the tests.

    Notes
    -----
    A missing value counts as the gene's mean, and samples that failed get the label 0. It takes four samples
    to find groups. Unusual samples, and all but one of a patient's, join the nearest group afterwards,
    without a confidence. So do all but 450 or fewer in a large cohort, so that time and memory are linear in
    the size of the matrix.

    Examples
    --------
    >>> import geneweft as gw, numpy as np
    >>> values = np.random.default_rng(0).normal(size=(200, 10))
    >>> gw.subtypes(values).n_clusters
    1
    >>> values[:50, :6] += 3
    >>> gw.subtypes(values).labels.tolist()
    [1, 1, 1, 1, 1, 1, 2, 2, 2, 2]
    """
    check_count("n_markers", n_markers, least=0)
    check_count("n_draws", n_draws)
    check_count("n_levels", n_levels, most=MOST_LEVELS)
    study = study_of(data, duplicates="keep")
    logs, design = study.adjusted, study.design
    if n_clusters is not None:
        check_count("n_clusters", n_clusters, most=len(logs.samples))
    if not len(genes := working_genes(logs)):
        raise GeneweftError("No gene is left to group the samples by: all are flat, or have a weight of 0.")
    order = id_order(logs.samples, logs.values.T)
    profiles, back = sample_profiles(logs, genes, order), np.argsort(order)
    repeats = _repeats(design, order, seed)
    nesting = nest(profiles, np.isin(order, study.unusual) | repeats, n_clusters, n_levels, n_draws, seed)
    numbered = np.array([numbered_by_size(level) for level in nesting.levels])
    labels, has_groups = numbered[nesting.default, back], bool(nesting.levels[0].any())

    markers = marker_genes(logs, labels, max(n_markers, _MARKERS_FOR_NAMES))
    columns = [column.take(order) for column in design.columns if has_groups]
    associations = associate(np.where(repeats, 0, labels[order]), columns, seed)
    related = related_columns(associations)
    telling = [column for column in design.columns if column.name in related and not column.technical]
    model = fit_model(logs, genes, profiles, numbered, nesting.default) if has_groups else None
    leading = [
        markers
        if level == nesting.default or model is None
        else leading_genes(logs, genes, model.level(level), _MARKERS_FOR_NAMES)
        for level in range(len(numbered))
    ]
    levels = _level_table(numbered[:, back], nesting.tests[:, back], nesting.default, leading, telling)
    notes = wording.findings(labels, nesting.verdict, levels, associations, design, n_clusters is not None)
    note(*notes)

    everyone = study.input_samples
    if isinstance(data, Study):
        everyone = Placement(logs.samples, np.arange(len(labels)), logs.dropped_samples.iloc[:0])
    details = {
        "confidence": everyone.spread(nesting.confidence[back], np.nan),
        "reason": everyone.reasons(np.full(len(labels), "")),
    } | {f"level_{number}": everyone.spread(level[back], 0) for number, level in enumerate(numbered, 1)}
    chosen = levels[levels["default"]]
    return Subtypes(
        pd.Series(everyone.spread(labels, 0), everyone.ids),
        "subtypes",
        pd.DataFrame(details, everyone.ids),
        parameters={"n_clusters": int(labels.max()), "n_draws": n_draws, "seed": seed} | _evidence(nesting),
        names=dict(zip(chosen["group"].tolist(), chosen["name"], strict=True)),
        count_reason="" if n_clusters is None else "as asked",
        markers=markers.groupby("cluster").head(n_markers).reset_index(drop=True),
        associations=associations,
        notes=notes,
        levels=levels,
        remarks={group: match.remark for group, match in matched_levels(labels, telling).items()},
        model=model,
    )


def _repeats(design: Design, order: np.ndarray, seed: int) -> np.ndarray:
    """All samples of each patient but one, lest patients pass for subtypes.

    That one is drawn at random, as the first by name might be the normal tissue of every patient.
    """
    shuffled, repeats = random_stream(seed, 7).permutation(len(order)), np.ones(len(order), dtype=bool)
    repeats[shuffled[np.unique(design.subjects[order[shuffled]], return_index=True)[1]]] = False
    n_patients = len(order) - repeats.sum()
    return repeats & (design.kind == "cohort" and n_patients >= max(len(order) / _MOST_REPEATS, FEW_SAMPLES))


def _evidence(nesting: Nesting) -> dict[str, object]:
    return {
        "default_level": nesting.default + 1,
        "genes_correlate": nesting.verdict.genes_correlate,
        "p_one_group": nesting.verdict.p,
        "level": LEVEL,
        "by_count": nesting.by_count.to_dict("records"),
    }


def _level_table(
    levels: np.ndarray,
    tests: np.ndarray,
    default: int,
    markers: list[pd.DataFrame],
    columns: Sequence[Column],
) -> pd.DataFrame:
    """A group that stands in several levels has one name: that of the default level, if it is in that."""
    tables: dict[int, pd.DataFrame] = {}
    names: dict[tuple[int, int], str] = {}
    for level in sorted(range(len(levels)), key=lambda level: level != default):
        groups, first, sizes = np.unique(levels[level], return_index=True, return_counts=True)
        own = group_names(levels[level], markers[level], columns)
        parents = levels[level - 1, first] if level else np.zeros_like(first)
        table = pd.DataFrame({"level": level + 1, "group": groups, "parent": parents, "size": sizes})
        table["name"] = [
            names.setdefault((member, size), own.get(group, f"group {group}"))
            for group, member, size in zip(groups, first, sizes, strict=True)
        ]
        p = np.where(np.bincount(parents)[parents] > 1, tests[level, first], np.nan)
        tables[level] = table.assign(default=level == default, p=p)
    table = pd.concat([tables[level] for level in sorted(tables)], ignore_index=True)
    return table if levels.max() > 1 else table.iloc[:0]
