"""Judge each sample: a technical failure, one that is merely unlike the others, or sound."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...model.design import Design, Role
from ...model.identifiers import id_order
from ...model.study import Study
from ...preprocessing.batches.linear import batch_effects
from ...preprocessing.counts import is_shallow
from ...runtime.blas import serial_blas
from .likeness import Neighbours, better_groups, counting_noise, neighbours, neighbours_wanted
from .measures import TOP_GENES, measure
from .sex import of_other_sex, sex_column

Remarks = Iterator[tuple[np.intp, str, str]]  # a sample's position, a verdict and its reason

# With fewer genes, a sample's likeness to the others is the finding, and no check of it.
_FEWEST_GENES = 200
_USABLE_DEPTH = 1_000_000
# In times the usual squared distance to the neighbours. Conditions without replicates are meant to differ.
FAR, _FAR_IF_UNREPLICATED, _NEAR_COPY, _COPY = 3.0, 8.0, 0.1, 1e-3


@serial_blas()
def judge(study: Study) -> pd.DataFrame:
    """A row for each sample, with its `id`, `verdict` and `reason`, and what was measured."""
    table, rows = measure(study)
    n_genes, n_samples = study.logs.shape
    remarks: list[tuple[np.intp, str, str]] = []
    cells = is_shallow(table["reads"].to_numpy(), lambda: 1 - table["genes_detected"].mean() / n_genes)
    if n_samples > 2 and n_genes >= _FEWEST_GENES and not cells:
        near = _add_likeness(study, table, rows)
        remarks += [*_failures(study, table), *_copies(study, near), *_strangers(study, table, rows)]
    if (sex := sex_column(study)) is not None and not cells:
        for sample in np.flatnonzero(of_other_sex(study.logs.values, sex.codes)):
            stated, other = sex.levels[sex.codes[sample]], sex.levels[1 - sex.codes[sample]]
            remarks.append(
                (sample, "unusual", f"its {sex.name} is given as {stated}, but its genes say {other}")
            )
    verdicts, reasons = ["ok"] * n_samples, [""] * n_samples
    for sample, verdict, reason in sorted(remarks, key=lambda remark: remark[1]):
        if verdicts[sample] in ("ok", verdict):
            verdicts[sample], reasons[sample] = verdict, "; ".join(filter(None, [reasons[sample], reason]))
    return pd.DataFrame({"id": study.logs.samples, "verdict": verdicts, "reason": reasons}).join(table)


def _add_likeness(study: Study, table: pd.DataFrame, rows: np.ndarray) -> Neighbours:
    """Add each sample's `nearest` other, and its `distance` from its neighbours in times the usual one."""
    design, wanted = study.design, neighbours_wanted(len(table))
    if design.kind == "experiment":
        wanted = min(wanted, max(1, int(np.median(_replicates(design)))))
    noise, order = counting_noise(study, rows), id_order(study.logs.samples)

    def search(values: np.ndarray) -> tuple[Neighbours, np.ndarray]:
        near = neighbours(values, wanted, order)
        usual = _usual(near.distance, design, np.fmax) + (noise - np.median(noise)).clip(0)
        return near, near.distance / np.where(usual > 1e-9, usual, np.nan)

    near, table["distance"] = search(values := study.logs.values[rows])
    # A sample may only lack a neighbour that shares both its condition and its batch or donor.
    if design.kind == "experiment" and design.with_role("block", "batch") and (table["distance"] > FAR).any():
        table["distance"] = np.fmin(table["distance"], search(_without(values, design, "block", "batch"))[1])
    table["nearest"] = study.logs.samples[near.nearest]
    return near


def _without(values: np.ndarray, design: Design, *roles: Role) -> np.ndarray:
    if not (nuisances := design.with_role(*roles)):
        return values
    return values - batch_effects(values, nuisances, design.with_role("condition", "time"), guarded=False)(
        slice(None)
    )


def _replicates(design: Design) -> np.ndarray:
    """How many others each sample's group has."""
    groups = design.groups
    return np.where(groups < 0, 0, np.bincount(groups + 1)[groups + 1] - 1)


def _usual(values: np.ndarray, design: Design, lenient: np.ufunc) -> np.ndarray:
    """The median of all samples, or of a sample's fellows in a batch or condition if that excuses it."""
    usual = np.full(len(values), np.median(values))
    fellowships = [column.codes for column in design.columns if column.technical and column.levels]
    if design.kind == "experiment":
        fellowships.append(design.groups)
    for codes in fellowships:
        for code in np.flatnonzero(np.bincount(codes + 1)[1:] > 1):
            members = np.flatnonzero(codes == code)
            members = members[np.argsort(values[members])]
            # A single fellow is just as far away, so it can excuse only what a sample shows by itself.
            if len(members) > 2 or lenient is np.fmin:
                usual[members] = lenient(usual[members], _middle_of_others(values[members], lenient))
    return usual


def _middle_of_others(ordered: np.ndarray, lenient: np.ufunc) -> np.ndarray:
    """For each value, the median of the others; of two middle ones, the less lenient."""
    n_others = len(ordered) - 1
    middle = n_others // 2 if lenient is np.fmin else (n_others - 1) // 2
    return ordered[middle + (np.arange(len(ordered)) <= middle)]


def _failures(study: Study, table: pd.DataFrame) -> Remarks:
    if study.logs.level != "absolute":
        return
    design, own = study.design, {name: table[name].to_numpy() for name in table}
    reads, genes, spread, correlation = (
        _usual(own[name], design, np.fmin) for name in ("reads", "genes_detected", "spread", "correlation")
    )
    top_share = _usual(own["top_share"], design, np.fmax)
    # Tissues differ in all of these, so a mild symptom counts only in a sample that is unlike its replicates.
    apart = (own["distance"] > FAR) & (design.kind == "experiment")
    for i in np.flatnonzero(own["reads"] < reads / 10):
        verdict = "failed" if own["reads"][i] < max(_USABLE_DEPTH, reads[i] / 40) else "unusual"
        yield i, verdict, f"it has {own['reads'][i]:,.0f} reads, where {reads[i]:,.0f} are usual"
    fewest = genes * np.select([apart, (own["distance"] > FAR) | (own["missing"] > 0.5)], [0.75, 0.5])
    for i in np.flatnonzero(own["genes_detected"] < fewest):
        yield i, "failed", f"it shows {own['genes_detected'][i]:,} genes, where {genes[i]:,.0f} are usual"
    swamped = (own["top_share"] > 0.5) & (1 - own["top_share"] < 0.6 * (1 - top_share))
    for i in np.flatnonzero(swamped & (design.kind == "experiment")):
        shares = f"{own['top_share'][i]:.0%} of its reads, where {top_share[i]:.0%} is usual"
        yield i, "failed" if apart[i] else "unusual", f"{TOP_GENES} genes take {shares}"
    times = own["spread"] / np.where(spread > 0, spread, np.nan)
    for i in np.flatnonzero((own["distance"] > FAR) & ((times < 0.5) | (times > 2))):
        yield i, "failed", f"its values spread {times[i]:.2g} times as widely as is usual"
    for i in np.flatnonzero((correlation > 0.7) & (own["correlation"] < correlation / 3)):
        figures = f"r = {own['correlation'][i]:.2f}, where {correlation[i]:.2f} is usual"
        yield i, "failed", f"it does not resemble the average sample ({figures})"


def _copies(study: Study, near: Neighbours) -> Remarks:
    """A column that was pasted twice would count as a perfect replicate, so the second goes."""
    design, samples, usual = study.design, study.logs.samples, np.median(near.to_nearest)
    groups, subjects, rank = design.groups, design.subjects, np.argsort(id_order(samples))
    usual = max(usual, np.quantile(near.to_nearest, 0.75) if len(samples) < 8 else 0)
    for i in np.flatnonzero(near.to_nearest < _NEAR_COPY * usual):
        twin, is_copy = near.nearest[i], near.to_nearest[i] < _COPY * usual
        if is_copy and groups[i] != groups[twin] and design.kind == "experiment":
            yield i, "unusual", f"it is a copy of {samples[twin]}, which has another condition"
        elif is_copy and rank[i] > rank[twin]:
            yield i, "failed", f"it is a copy of {samples[twin]}"
        elif not is_copy and design.kind == "cohort" and subjects[i] != subjects[twin]:
            yield i, "unusual", f"it is nearly the same as {samples[twin]}"


def _strangers(study: Study, table: pd.DataFrame, rows: np.ndarray) -> Remarks:
    design, distance = study.design, table["distance"].to_numpy()
    is_experiment = design.kind == "experiment"
    replicated = _replicates(design) > 0 if is_experiment else design.kind == "cohort"
    # Where samples differ widely in how near their neighbours are, it takes more to stand out.
    logs = np.log(np.nan_to_num(distance, nan=1).clip(1e-3))
    scatter = np.exp(3 * 1.48 * np.median(np.abs(logs - np.median(logs))))
    limit = np.where(replicated, np.clip(scatter, FAR, _FAR_IF_UNREPLICATED), _FAR_IF_UNREPLICATED)
    for i in np.flatnonzero(distance > limit):
        yield (
            i,
            "unusual",
            f"it differs from its nearest neighbours {distance[i]:.1f} times as much as is usual",
        )
    if is_experiment:
        factors, groups = design.with_role("condition", "time"), design.groups
        better = better_groups(study, _without(study.logs.values[rows], design, "batch"))
        for i in np.flatnonzero(better >= 0):
            member = np.argmax(groups == better[i])
            stated, other = (" ".join(factor.texts[sample] for factor in factors) for sample in (i, member))
            yield i, "unusual", f"it is given as {stated}, but sits among the replicates of {other}"
