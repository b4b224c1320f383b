"""How far each sample lies from its nearest neighbours, and from the replicates of each condition."""

from typing import NamedTuple

import numpy as np

from ...model.identifiers import id_order
from ...model.study import PRIOR_COUNT, Study
from ...preprocessing.row_statistics import evenly, row_means, row_medians, row_variances
from ...runtime.parallel import on_threads, spans

_MOST_NEIGHBOURS = 10
_MOST_REPLICATES = 20
_TELLING_GENES = 40
_LEAST_CHANGE = 1.0


class Neighbours(NamedTuple):
    """Distances are mean squared differences of logs. `distance` is the mean over the nearest few."""

    nearest: np.ndarray
    to_nearest: np.ndarray
    distance: np.ndarray


def neighbours(logs: np.ndarray, n_neighbours: int, order: np.ndarray) -> Neighbours:
    """`order` is that of the samples' names, and decides between equally near ones."""
    points = _points(logs)[order]

    def search(some: slice) -> tuple[np.ndarray, ...]:
        distances = _distances(points[some], points)
        distances[np.arange(len(distances)), np.arange(some.start, some.stop)] = np.inf
        nearest = distances.argmin(axis=1)
        distances.partition(n_neighbours - 1, axis=1)
        exact = np.square(points[some] - points[nearest]).sum(axis=1)
        return order[nearest], exact, distances[:, :n_neighbours].mean(axis=1)

    parts = zip(*on_threads(search, spans(len(points), 256)), strict=True)
    return Neighbours(*(np.concatenate(part)[np.argsort(order)] for part in parts))


def neighbours_wanted(n_samples: int) -> int:
    """Several, so that a few bad samples cannot vouch for each other."""
    return int(np.clip(n_samples // 10, 1, _MOST_NEIGHBOURS))


def counting_noise(study: Study, rows: np.ndarray) -> np.ndarray:
    """What each sample's depth alone adds to its distances."""
    if study.depths is None:
        return np.zeros(len(study.logs.samples))
    usual = np.exp2(row_means(study.logs.values[rows]))[:, None] / 1e6
    return (1 / (usual * study.depths + PRIOR_COUNT / 2)).mean(axis=0) / np.log(2) ** 2


def better_groups(study: Study, logs: np.ndarray) -> np.ndarray:
    """For each sample, the other group among whose replicates it plainly sits; else -1."""
    groups, subjects = study.design.groups, study.design.subjects
    centres = np.column_stack([row_medians(logs[:, groups == group]) for group in range(groups.max() + 1)])
    points, order = _points(logs[_telling_genes(logs, groups, centres)]), id_order(study.logs.samples)
    away = np.full((len(points), groups.max() + 1), np.inf)
    for group in range(groups.max() + 1):
        members = evenly(order[groups[order] == group], _MOST_REPLICATES)
        # Two samples of one donor are alike whatever their conditions.
        distances = np.where(
            subjects[:, None] == subjects[members], np.nan, _distances(points, points[members])
        )
        away[:, group] = np.nan_to_num(row_medians(distances), nan=np.inf) if len(members) > 1 else np.inf
    best, better = away.argmin(axis=1), np.full(len(points), -1)
    for sample in np.flatnonzero((groups >= 0) & (best != groups)):
        changes = np.abs(centres[:, groups[sample]] - centres[:, best[sample]])
        if np.count_nonzero(changes > _LEAST_CHANGE / 2) < _TELLING_GENES / 2:
            continue  # the two groups are too alike for any sample to have crossed
        others = order[subjects[order] != subjects[sample]]
        own, rival = (
            evenly(others[groups[others] == g], _MOST_REPLICATES) for g in (groups[sample], best[sample])
        )
        if min(len(own), len(rival)) > 1 and _has_crossed(logs[:, sample], logs[:, own], logs[:, rival]):
            better[sample] = best[sample]
    return better


def _has_crossed(sample: np.ndarray, own: np.ndarray, rival: np.ndarray) -> bool:
    """Whether a sample lies with the rival group in the genes that, without it, clearly part the two."""
    start, end = row_medians(own), row_medians(rival)
    change = np.abs(end - start)
    if np.count_nonzero(change > _LEAST_CHANGE) < min(_TELLING_GENES, len(change)) / 2:
        return False
    noise = np.fmax(
        *(row_medians(np.abs(logs - middle[:, None])) for logs, middle in ((own, start), (rival, end)))
    )
    telling = np.argsort(-np.nan_to_num(change / (noise + 2 * np.nanmedian(noise) + 1e-12)))[:_TELLING_GENES]
    if not np.median(change[telling]) > max(
        _LEAST_CHANGE, 5 * np.nanmedian(noise), 3 * np.median(noise[telling])
    ):
        return False
    return bool(row_medians(((sample - start)[telling] / (end - start)[telling])[None])[0] > 0.75)


def _telling_genes(logs: np.ndarray, groups: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Those that part the groups best. Medians let a misplaced sample have no say."""
    placed = groups >= 0
    within = row_medians(np.square(logs[:, placed] - centres[:, groups[placed]]))
    apart = row_variances(centres) / (within + 2 * np.nanmedian(within) + 1e-12)
    return np.argsort(-np.nan_to_num(apart).round(9), kind="stable")[:_TELLING_GENES]


def _points(logs: np.ndarray) -> np.ndarray:
    """A row for each sample, such that squared distances are means over the genes."""
    points = (logs - row_means(logs)[:, None]).T
    points = np.nan_to_num(points - row_means(points)[:, None])
    return np.ascontiguousarray(points / np.sqrt(len(logs)), dtype=np.float32)


def _distances(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    distances = (-2 * some) @ others.T
    distances += np.einsum("ij,ij->i", others, others)
    distances += np.einsum("ij,ij->i", some, some)[:, None]
    return distances
