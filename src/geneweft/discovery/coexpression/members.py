"""Which genes belong to a module, and whether it is more than chance or one sample would give."""

import numpy as np
from scipy.special import betaln, ndtri, stdtr

from ...distance.transforms import unit_rows
from ...runtime.parallel import on_threads, spans
from .links import indicator

_SHARED_RESPONSE, _UNEQUAL_RESPONSE = 0.25, 2.0
_LEVEL = 0.01
_SAME_PROFILE = 0.95
_STRAYS_PER_MEMBER = 0.01
_MOST_FOR_BACKGROUND = 5000
_SUSPECT_SHARE = 0.2  # a subject with less of a profile cannot make half of its genes' correlation


def renumbered(labels: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """Labels from 1 for the modules 1, 2, … that are kept, and 0 for all others."""
    return np.append(0, np.cumsum(kept) * kept)[labels]


def pruned(values: np.ndarray, labels: np.ndarray, n_subjects: int) -> np.ndarray:
    """Without the members that do not correlate with the rest of their module."""
    if not len(members := np.flatnonzero(labels)):
        return labels
    own, shapes, freedom = labels[members], unit_rows(values[members]), n_subjects - 2
    r = np.vecdot(shapes, unit_rows((indicator(own).T @ shapes)[own] - shapes))
    labels = labels.copy()
    labels[members[stdtr(freedom, -r * np.sqrt(freedom / np.maximum(1 - r**2, 1e-12))) > _LEVEL]] = 0
    return labels


def beyond_chance(values: np.ndarray, labels: np.ndarray, n_subjects: int) -> np.ndarray:
    """Whether each module is tighter than the best of all sets of its size would be in noise.

    The likelihood ratio of its mean correlation must exceed the number of such sets. Noise genes resemble
    each other where some samples are brighter or noisier than others, so both are evened out first.
    """
    if not len(members := np.flatnonzero(labels)):
        return np.zeros(0, dtype=bool)
    typical = unit_rows(_some_rows(values))
    common = typical.mean(axis=0) * (not share_a_response(values))
    spreads = np.sqrt(np.square(typical - common).mean(axis=0))
    shapes = unit_rows((unit_rows(values[members]) - common) / np.maximum(spreads, np.median(spreads)))
    sizes = np.bincount(labels)[1:]
    r = _mean_correlations(shapes, labels[members]).clip(0, 1 - 1e-12)
    log_ratio = -(n_subjects - 1) / 2 * (np.log1p((sizes - 1) * r) + (sizes - 1) * np.log1p(-r))
    log_sets = -betaln(len(labels) - sizes + 1, sizes + 1) - np.log(len(labels) + 1)
    return log_ratio > log_sets - np.log(_LEVEL)


def share_a_response(values: np.ndarray) -> bool:
    """Whether the genes' mean profile is more than a matter of normalisation, which shifts all genes alike.

    It is if it holds a quarter of their variance, or if some genes follow it far more than others.
    """
    shapes = np.nan_to_num(unit_rows(_some_rows(values)))
    common = shapes.mean(axis=0)
    if_alike = np.square(common) @ shapes.var(axis=0)
    return bool(common @ common >= _SHARED_RESPONSE or (shapes @ common).var() > _UNEQUAL_RESPONSE * if_alike)


def _some_rows(values: np.ndarray) -> np.ndarray:
    return values[:: 1 + len(values) // _MOST_FOR_BACKGROUND]


def _mean_correlations(shapes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Between the unit rows of each of the modules 1, 2, …."""
    sums, sizes = (indicator(labels).T @ shapes)[1:], np.bincount(labels)[1:]
    own = np.bincount(labels, np.vecdot(shapes, shapes))[1:]
    return (np.vecdot(sums, sums) - own) / np.maximum(sizes * (sizes - 1), 1)


def grown(points: np.ndarray, labels: np.ndarray, n_subjects: int) -> np.ndarray:
    """With the genes that lie closer to a module than the scatter of unassigned genes accounts for."""
    free, n_axes = np.flatnonzero(labels == 0), points.shape[1]
    if not labels.any() or len(free) < 2 * n_axes or n_axes < 3:
        return labels
    directions = unit_rows(points, centre=False)
    # Whitening by those genes makes a cosine mean the same towards every module.
    background = directions[_some_rows(free)]
    variances, axes = np.linalg.eigh(background.T @ background)
    directions = unit_rows(directions @ (axes / np.sqrt(variances.clip(1e-6 * variances[-1]))), centre=False)
    centres = unit_rows((indicator(labels).T @ directions)[1:], centre=False)
    shares = _STRAYS_PER_MEMBER * np.bincount(labels)[1:] / len(labels)
    least = np.tanh(-ndtri(shares) / np.sqrt(min(n_axes, n_subjects - 1) - 2))

    def joins(band: slice) -> np.ndarray:
        cosines = directions[free[band]] @ centres.T
        nearest = cosines.argmax(axis=1)
        return np.where(cosines.max(axis=1) > least[nearest], nearest + 1, 0)

    labels = labels.copy()
    labels[free] = np.concatenate(on_threads(joins, spans(len(free), 4096)))
    return labels


def reunited(values: np.ndarray, labels: np.ndarray, n_earlier: int) -> tuple[np.ndarray, np.ndarray]:
    """Let later modules join an earlier one of the same profile. Also gives whether each module remains."""
    members, sizes = np.flatnonzero(labels), np.bincount(labels)[1:]
    own, shapes = labels[members], unit_rows(values[members])
    # Scaled by the correlation within each, so that noise does not make two halves of a module differ.
    centres = (indicator(own).T @ shapes)[1:] / (sizes * np.sqrt(_mean_correlations(shapes, own)))[:, None]
    alike = centres @ centres[:n_earlier].T
    remains = (np.arange(len(sizes)) < n_earlier) | (alike.max(axis=1) < _SAME_PROFILE)
    numbers = np.where(remains, np.cumsum(remains), alike.argmax(axis=1) + 1)
    return np.append(0, numbers)[labels], remains


def mean_shapes(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The profiles of the modules 1, 2, …, in no particular unit."""
    if not len(members := np.flatnonzero(labels)):
        return values[:0]
    return indicator(labels[members] - 1).T @ unit_rows(values[members])


def largest_shares(profiles: np.ndarray, subjects: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The largest share that one subject has of each centred profile's variance, and its farthest sample."""
    squares = np.square(np.nan_to_num(profiles))
    by_subject = squares @ indicator(subjects)
    own = subjects == by_subject.argmax(axis=1)[:, None]
    return by_subject.max(axis=1) / squares.sum(axis=1).clip(1e-300), (squares * own).argmax(axis=1)


def lone_samples(values: np.ndarray, labels: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """For each module, the sample without whose subject its genes lose half their correlation; or -1."""
    shares, extreme = largest_shares(mean_shapes(values, labels), subjects)
    suspect = shares > _SUSPECT_SHARE
    if len(members := np.flatnonzero(own := renumbered(labels, suspect))):
        shapes, left_out = unit_rows(values[members]), subjects[extreme[labels[members] - 1], None]
        others = np.nan_to_num(unit_rows(np.where(subjects == left_out, np.nan, shapes)))
        suspect[suspect] = 2 * _mean_correlations(others, own[members]) < _mean_correlations(
            shapes, own[members]
        )
    return np.where(suspect, extreme, -1)
