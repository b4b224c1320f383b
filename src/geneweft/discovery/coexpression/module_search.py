"""Modules of co-expressed genes, with no number to choose."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...model.expression import Data, Expression
from ...model.sample_groups import PerSample
from ...model.study import Study
from ...runtime.blas import serial_blas
from ...runtime.errors import check_count, counted, some_of
from ...runtime.messages import note
from ..samples.intake import study_of
from .core_search import LEAST_DRAWS, MIN_SIZE, Found, find_cores
from .eigengene_fit import Eigengenes, fit_eigengenes, place_genes
from .halves import FEWEST_SAMPLES
from .material import Material, material_of
from .members import largest_shares, lone_samples, renumbered
from .mixture_search import find_spheres
from .modules import STABLE, GeneModules
from .patterns import gather_patterns

_NOT_AGAIN = "in no group that holds together in halves of the samples"
_ALONE = "too few similar genes for a module"
_FEWEST_TO_TELL_A_LONE_SAMPLE = 6


@serial_blas()
def gene_modules(
    data: Data | Study,
    *,
    genes: Sequence[str] | None = None,
    min_size: int | None = None,
    replicates: PerSample | None = None,
    n_draws: int = 10,
    seed: int = 0,
    **options: Any,
) -> GeneModules:
    """Find the groups of co-expressed genes that new samples would show again, and place all other genes.

    From 16 independent samples on, modules are the groups of genes that stay each other's nearest neighbours
    in random halves of the samples; their number follows from the data. In time courses and smaller studies,
    the genes that resemble others more than noise would are joined by Ward's method, and settle as a mixture
    of Gaussian spheres. Rising and falling genes are kept apart. Modules are gathered into broad patterns.

    Parameters
    ----------
    genes
        Cluster only these genes.
    min_size
        The fewest genes in a module: by default 5. A higher number gives fewer and larger modules.
    replicates
        The sample sheet's column whose value replicates share, or a group for each sample. Genes that vary no
        more than their replicates then stay out, as they do by default in a small experiment; "none" uses no
        replicates.
    n_draws
        How many halves of the samples are drawn; a patient's stay together. A cohort takes 10 at least.
    seed
        The seed of the shuffles and draws.
    **options
        Those of `study_of`, among them the roles `block` and `batch`.

    Notes
    -----
    In a cohort, a module's stability estimates the chance that as many new samples would show it again; in a
    series it is the mean Jaccard index with its best match in the halves. Beyond 20,000 genes time is linear,
    as memory always is. At most 1,000 samples define the modules, and all get eigengenes.

    Examples
    --------
    >>> import geneweft as gw, numpy as np
    >>> trends = np.repeat([[1.0], [-1.0]], 20, axis=0) * np.linspace(-2, 2, 8)
    >>> noise = np.random.default_rng(0).normal(0, 0.2, trends.shape)
    >>> gw.gene_modules(trends + noise).sizes.tolist()
    [20, 20]
    """
    check_count("n_draws", n_draws, least=0)
    if min_size is not None:
        check_count("min_size", min_size, least=2)
    options = {"duplicates": "keep", "replicates": replicates, **options}
    study = study_of(data, **options)
    by_replicates = replicates is not None and not (
        isinstance(replicates, str) and replicates.lower() == "none"
    )
    material = material_of(study, genes, by_replicates, seed)
    min_size = min_size or min(MIN_SIZE, max(len(study.logs.genes if genes is None else genes) // 4, 1))
    modules = _modules_of(study, material, min_size, n_draws, seed)
    note(*modules.notes)
    return modules if isinstance(data, Study) else _for_all_input_rows(modules, study)


def _modules_of(study: Study, material: Material, min_size: int, n_draws: int, seed: int) -> GeneModules:
    logs, values, rows = study.adjusted, material.values, material.rows
    search = find_cores if material.is_large else find_spheres
    found = Found(np.zeros(0, dtype=np.int64), np.zeros(0), np.zeros(0))
    if len(rows):
        found = search(values, material.subjects, min_size, n_draws, seed)
    reasons = material.reasons.copy()
    reasons[rows] = np.where(found.labels > 0, "", _NOT_AGAIN if material.is_large else _ALONE)

    lone = _lone_samples(study, material, found.labels)
    # Where each sample is a condition of its own, the genes that mark one of them are a finding.
    kept = (lone == "") | (study.design.kind == "series")
    for module in np.flatnonzero(~kept):
        reasons[rows[found.labels == module + 1]] = f"stands out in one sample only, {lone[module]}"
    own = renumbered(found.labels, kept)
    order, patterns = gather_patterns(values, own)
    labels, confidence = np.zeros(len(logs.genes), dtype=np.int64), np.full(len(logs.genes), np.nan)
    labels[rows] = np.append(0, np.argsort(order) + 1)[own]
    confidence[rows] = np.where(own > 0, found.confidence, np.nan)

    fitted = fit_eigengenes(logs, labels)
    nearest, membership = place_genes(logs.values, labels, fitted)
    pattern = np.zeros_like(labels)
    pattern[rows] = np.append(0, patterns)[nearest[rows]]
    details = {"pattern": pattern, "nearest": nearest, "membership": membership, "confidence": confidence}
    table = pd.DataFrame(
        {
            "cluster": fitted.values.index,
            "size": np.bincount(labels)[1:],
            "pattern": patterns,
            "stability": np.where(lone == "", found.stability, 0)[kept][order],
            "explained": fitted.explained.to_numpy(),
            "hubs": [", ".join(names) for names in fitted.hubs().values()],
        }
    )
    parameters = {
        "search": "cores" if material.is_large else "spheres",
        "subjects": "samples" if material.subjects.max() + 1 == len(material.subjects) else "subjects",
        "n_clusters": len(table),
        "n_patterns": len(set(patterns)),
        "n_replicate_groups": material.n_replicate_groups,
        "min_size": min_size,
        "n_draws": max(n_draws, LEAST_DRAWS) if material.is_large else n_draws,
        "seed": seed,
    }
    return GeneModules(
        pd.Series(labels, logs.genes),
        "gene_modules",
        pd.DataFrame(details | {"reason": reasons}, logs.genes),
        parameters=parameters,
        table=table,
        notes=(_finding(table, logs, material.is_large), *_left_out(reasons, lone[~kept]), *material.notes),
        eigengenes=fitted if len(table) else None,
        doubts=(_swayed(fitted) if material.is_large else {})
        | {number: f"follows one sample, {name}" for number, name in enumerate(lone[kept][order], 1) if name},
    )


def _swayed(fitted: Eigengenes) -> dict[int, str]:
    """The modules that hold without some sample, but whose eigengene is mostly that one."""
    profiles = fitted.values
    shares, samples = largest_shares(profiles.to_numpy(), np.arange(profiles.shape[1]))
    return {
        number: f"one sample, {name}, makes {share:.0%} of its eigengene's variance"
        for number, name, share in zip(
            profiles.index.tolist(), profiles.columns[samples], shares, strict=True
        )
        if share > 0.5
    }


def _lone_samples(study: Study, material: Material, labels: np.ndarray) -> np.ndarray:
    """For each module the name of the one sample that it rests on, or "". A peak in time is no such thing."""
    names = np.array([*map(str, study.adjusted.samples[material.columns]), ""], dtype=object)
    if material.is_course or len(material.columns) < _FEWEST_TO_TELL_A_LONE_SAMPLE:
        return names[np.full(labels.max(initial=0), -1)]
    return names[lone_samples(material.values, labels, material.subjects)]


def _for_all_input_rows(modules: GeneModules, study: Study) -> GeneModules:
    rows = study.input_genes
    details = {
        name: rows.reasons(column.to_numpy(object))
        if name == "reason"
        else rows.spread(column.to_numpy(), np.nan if column.dtype.kind == "f" else 0)
        for name, column in modules.details.items()
    }
    labels = pd.Series(rows.spread(modules.labels.to_numpy(), 0), rows.ids)
    return replace(modules, labels=labels, details=pd.DataFrame(details, rows.ids))


def _finding(table: pd.DataFrame, logs: Expression, is_large: bool) -> str:
    if len(logs.samples) < FEWEST_SAMPLES:
        return "Found no module of genes: two samples cannot show that genes move together."
    if table.empty:
        why = "holds together in halves of the samples" if is_large else "stands out from noise"
        return f"Found no module of genes: no group {why}."
    found = f"{counted(table['size'].sum(), 'gene')} form {counted(len(table), 'module')}"
    if not is_large:
        return f"{found}, in {counted(table['pattern'].nunique(), 'broad pattern')}."
    n_stable = int((table["stability"] >= STABLE).sum())
    return f"{found}, of which {n_stable or 'none'} would probably be found again in new samples."


def _left_out(reasons: np.ndarray, lone: np.ndarray) -> list[str]:
    counts = Counter(reason.partition(",")[0] for reason in reasons.tolist() if reason)
    listed = "; ".join(f"{reason}: {count:,}" for reason, count in sorted(counts.items()))
    sentences = [f"Left {counted(counts.total(), 'gene')} outside the modules ({listed})."] if listed else []
    if len(lone):
        sentences.append(
            f"Groups of genes that rest on a single sample are not reported as modules: {len(lone):,}, of "
            f"{some_of(sorted(set(lone)))}."
        )
    return sentences
