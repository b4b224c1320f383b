"""Say in plain words what shape a course has."""

import re
from collections import Counter

import numpy as np

from ...model.sheets.levels import has_control
from ...runtime.errors import listed
from .layout import Layout, preposition

# Levels and columns that do not say what was done.
_JUST_TREATED = re.compile(r"treated|treat|trt|treatment|yes|y|true|1|\+|plus|pos", re.IGNORECASE)
_VAGUE_COLUMN = re.compile(r"condition|group|class|status|type|sample|name", re.IGNORECASE)
_TREATMENT = re.compile(r"treat|trt", re.IGNORECASE)
_MOST_LISTED = 3
_SLIGHT = 0.2  # a share of a shape's variance that goes unmentioned


def pattern_names(shapes: np.ndarray, layout: Layout) -> list[str]:
    """A different name for each row of patterns by groups. Those that would share one say more."""
    names = [_name(shape, layout, False) for shape in shapes]
    shared = Counter(names)
    names = [
        _name(s, layout, True) if shared[name] > 1 else name for s, name in zip(shapes, names, strict=True)
    ]
    shared = Counter(names)
    return [
        f"{name} ({names[: place + 1].count(name)})" if shared[name] > 1 else name
        for place, name in enumerate(names)
    ]


def _name(shape: np.ndarray, layout: Layout, exact: bool) -> str:
    if layout.course is None:
        return _across_factors(shape, layout, exact)
    factor, series = layout.course, layout.courses()
    names = [layout.name(groups[-1], without=factor) for groups in series]
    means = np.array([shape[groups].mean() for groups in series])
    sizes = np.array([np.square(shape[groups] - shape[groups].mean()).sum() for groups in series])
    if sizes.sum() < (_SLIGHT / 2 if exact else _SLIGHT):
        return _across_levels(means, names, exact) + " throughout"
    moving = np.flatnonzero(sizes >= sizes.max() / 5)
    words = [_over_time(shape, series[i], layout, exact) for i in moving]
    if len(series) == 1:
        return words[0]
    common = _level_means(shape, layout, factor, np.concatenate([series[i] for i in moving]))
    courses = [(shape[series[i]], common[series[i]]) for i in moving]
    if all(
        np.ptp(own) and np.ptp(shared) and np.corrcoef(own, shared)[0, 1] > 0.75 for own, shared in courses
    ):
        name = _over_time(common, max((series[i] for i in moving), key=len), layout, exact)
        name += (
            everywhere(layout)
            if len(moving) == len(series)
            else f" in {_few([names[i] for i in moving])} only"
        )
    else:
        name = "; ".join(f"{words[i]} in {names[moving[i]]}" for i in np.sort(np.argsort(-sizes[moving])[:2]))
    if len(moving) == len(series) and 1 - sizes.sum() > (_SLIGHT / 2 if exact else _SLIGHT):
        name += f", higher in {names[means.argmax()]}"
    return name


def _over_time(shape: np.ndarray, groups: np.ndarray, layout: Layout, exact: bool) -> str:
    """Against the first step: where the course gets furthest, and whether it comes back."""
    factor = layout.course
    assert factor is not None
    steps = [layout.level(factor, code) for code in layout.groups[groups, factor]]
    change = shape[groups] - shape[groups[0]]
    furthest = int(np.abs(change).argmax())
    rises, share = change[furthest] > 0, change / (change[furthest] or 1)
    far = np.flatnonzero(share >= 0.5)
    if not len(far):
        return "is level"
    if len(waves := np.split(far, np.flatnonzero(np.diff(far) > 1) + 1)) == 2:
        first, second = (steps[wave[share[wave].argmax()]] for wave in waves)
        return f"{'peaks' if rises else 'dips'} at {first} and again at {second}"
    if share[-1] >= 0.7:
        name = "rises" if rises else "falls"
        steady = np.abs(share - np.linspace(0, 1, len(share))).max() < 0.2
        # "Rises by 1 nM" would read as the size of the rise.
        step = f" {'by' if layout.factors[factor].role == 'time' else 'at'} {steps[far[0]]}"
        stays = f" and stays {'up' if rises else 'down'}" * bool(far[0] < len(steps) - 1)
        name += " steadily" if steady else step + stays
    else:
        span = exact and len(far) > 1
        name = "peaks" if rises else "dips"
        name += f" from {steps[far[0]]} to {steps[far[-1]]}" if span else f" at {steps[furthest]}"
    if share.min() < -0.5:
        turn = f"{'dips' if rises else 'peaks'} at {steps[share.argmin()]}"
        name = name.partition(" and stays")[0]
        name = f"{turn}, then {name}" if share.argmin() < furthest else f"{name}, then {turn}"
    return name


def _across_factors(shape: np.ndarray, layout: Layout, exact: bool) -> str:
    everything = np.arange(len(shape))
    effects = [_level_means(shape, layout, factor, everything) for factor in range(len(layout.factors))]
    main = [factor for factor, effect in enumerate(effects) if effect @ effect > _SLIGHT / 2]
    if not main or np.square(shape - sum(effects[factor] for factor in main)).sum() > _SLIGHT / (1 + exact):
        return _across_levels(
            shape, [layout.name(group).replace(",", "") for group in range(len(shape))], exact
        )
    words = []
    for factor in main:
        column = layout.factors[factor]
        codes, first = np.unique(layout.groups[:, factor], return_index=True)
        means, levels = effects[factor][first], [layout.level(factor, code) for code in codes]
        plain = len(codes) == 2 and _JUST_TREATED.fullmatch(column.levels[codes[1]])
        # A level that says "treated" itself is clearer than a heading that says the same.
        is_vague = _VAGUE_COLUMN.search(column.name) or all(
            map(_TREATMENT.search, (column.name, column.levels[-1]))
        )
        if plain and not is_vague:
            words.append(f"{'up' if means[1] > means[0] else 'down'} with {column.name}")
        else:
            words.append(_across_levels(means, levels, exact, preposition(column)))
    return ", ".join(words)


def _across_levels(means: np.ndarray, levels: list[str], exact: bool, at: str = "in") -> str:
    """The levels that the widest gap parts from the control, or else from most of them."""
    order = np.argsort(means)
    high = np.argsort(order) > np.diff(means[order]).argmax()
    steps = np.where(high, means[high].mean(), means[~high].mean())
    if np.var(steps) < np.var(means) / 2:
        return f"highest {at} {levels[order[-1]]}, lowest {at} {levels[order[0]]}"
    apart = high != high[0]
    if apart.sum() > max(_MOST_LISTED * has_control(levels), len(means) / 2):
        apart = ~apart
    up = high[apart][0]
    named = order[::-1] if up else order
    furthest, opposite = named[0], named[-1]
    named = np.flatnonzero(apart) if apart.sum() <= _MOST_LISTED else named[: apart.sum()]
    name = f"{'up' if up else 'down'} {at} {_few([levels[i] for i in named])}"
    if exact and apart.sum() > 1:
        name += f", most {at} {levels[furthest]}"
    if exact and (~apart).sum() > 1:
        name += f", {'lowest' if up else 'highest'} {at} {levels[opposite]}"
    return name


def _level_means(shape: np.ndarray, layout: Layout, factor: int, among: np.ndarray) -> np.ndarray:
    """For each group, the mean of those `among` that share its level."""
    codes = layout.groups[:, factor]
    sums, counts = (np.bincount(codes[among], w, codes.max() + 1) for w in (shape[among], None))
    return (sums / np.maximum(counts, 1))[codes]


def _few(words: list[str]) -> str:
    more = len(words) - _MOST_LISTED + 1
    return listed(words if more <= 1 else [*words[: _MOST_LISTED - 1], f"{more} more"])


def everywhere(layout: Layout) -> str:
    """As in " in both strains"."""
    assert layout.course is not None
    names = [factor.name for i, factor in enumerate(layout.factors) if i != layout.course]
    countable = len(names) == 1 and re.fullmatch(
        r"strain|diet|genotype|tissue|line|group|treatment", names[0].lower()
    )
    noun = names[0].lower() if countable else "condition"
    return f" in {'both' if len(layout.courses()) == 2 else 'all'} {noun}s"
