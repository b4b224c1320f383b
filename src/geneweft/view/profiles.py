"""A cluster's profile as a panel: across the design, against its trait, or sample by sample."""

import numpy as np
import pandas as pd

from ..model.charts import Layer, Panel
from .arrangement import Arrangement, runs
from .clusters import ClusterCard
from .sample_names import short_names
from .scene import Scene
from .shading import group_means, run_means
from .tracks import Track

OWN_COLOUR = "cluster"  # the group of marks that have the cluster's own colour
_MOST_CELLS = 2_000_000  # an even sample of a larger cluster has the same mean, to the eye
_MOST_NAMED_SAMPLES = 16


def profile_of(scene: Scene, card: ClusterCard, way: Arrangement) -> Panel:
    """The mean of the values shown. A band is one standard deviation between the genes."""
    members = scene.members(card.number)
    values = scene.shading.rows(members[:: 1 + len(members) * len(way.order) // _MOST_CELLS])
    if track := _track_of(scene, card):
        return _against(track, _mean(values))
    if way.kind == "design" and (course := scene.course):
        means = group_means(values, course.codes)
        names = [course.colours[line][0] for line in course.lines] if course.colours else OWN_COLOUR
        layers = _line_and_band(means, x=course.places, line=course.lines, group=names)
        return Panel(layers, x_label=course.label, x_ticks=dict(course.ticks), y_guides=(0,))
    groups, group_names = scene.sample_groups(way)
    groups, places = groups[way.order], np.arange(len(way.order))
    ticks = {
        (start + end - 1) / 2: group_names[own] for own, start, end in runs(groups) if own in group_names
    }
    if len(places) <= _MOST_NAMED_SAMPLES:
        ticks = dict(enumerate(short_names(scene.samples.names[sample] for sample in way.order)))
    layers = _line_and_band(values[:, way.order], x=places, line=groups, group=OWN_COLOUR)
    return Panel(layers, x_label="" if ticks else f"{scene.samples.noun}s", x_ticks=ticks, y_guides=(0,))


def _track_of(scene: Scene, card: ClusterCard) -> Track | None:
    """In a cohort: the trait that the cluster goes with, or else the subtypes."""
    tracks = scene.every_track if scene.kind == "cohort" else []
    chosen = [one for one in tracks if one.name == card.trait] + [
        one for one in tracks if one.kind == "cluster"
    ]
    return next(iter(chosen), None)


def _mean(values: np.ndarray) -> np.ndarray:
    return run_means(values, np.array([0]))[0]


def _line_and_band(values: np.ndarray, **columns: object) -> tuple[Layer, Layer]:
    mean = _mean(values)
    spread = np.sqrt(_mean((values - mean) ** 2) * len(values) / max(len(values) - 1, 1))
    line = pd.DataFrame({"y": mean, **columns})
    return Layer("band", line.assign(y=mean - spread, y2=mean + spread)), Layer("lines", line)


def _against(track: Track, means: np.ndarray) -> Panel:
    dots = pd.DataFrame({"x": track.values, "y": means, "group": OWN_COLOUR, "size": 0.3})
    if track.values is not None:
        return Panel((Layer("points", dots),), x_label=track.name, x_ticks={} if track.is_date else None)
    known = track.codes > 0
    dots = dots.assign(x=track.codes + (np.arange(len(means)) * 0.618034 % 1 - 0.5) / 2)[known]
    middles = dots["y"].groupby(track.codes[known]).mean()
    bars = pd.DataFrame({"x": middles.index - 0.33, "x2": middles.index + 0.33, "y": middles, "y2": middles})
    ticks = {code: str((track.numbers or track.levels)[code]) for code in middles.index}
    return Panel((Layer("points", dots), Layer("segments", bars)), x_label=track.name, x_ticks=ticks)
