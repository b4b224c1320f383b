"""The answer that the report's first screen and the overview figure both give."""

from collections.abc import Sequence
from typing import NamedTuple

from ..model.section import Section
from .clusters import ClusterCard, most_notable_first
from .scene import Axis, Scene


class Point(NamedTuple):
    """A sentence of the summary, and the result that it comes from."""

    sentence: str
    result: Section | None


def story_of(summary: Sequence[str], results: Sequence[Section]) -> list[Point]:
    """The summary, with the headline first, and then whether the samples are sound."""
    source = {first: result for result in reversed(results) for first in result.findings()[:1]}
    points = [Point(sentence, source.get(sentence)) for sentence in summary]
    return points[:1] + sorted(points[1:], key=lambda point: getattr(point.result, "kind", "") != "qc")


def answering_axes(scene: Scene) -> list[str]:
    """The axes whose clusters answer the study's question. Bare clusters are better seen in the heat map."""
    has_evidence = any(card.score or card.terms or card.highlights for card in scene.genes.cards)
    return ["samples"] * (scene.kind == "cohort" and bool(scene.samples.cards)) + ["genes"] * has_evidence


def ranked_cards(scene: Scene, axis: Axis) -> list[ClusterCard]:
    """The most notable first. Patterns of response and groups of samples keep their own order."""
    if axis is scene.genes and scene.kind != "experiment":
        return most_notable_first(axis.cards)
    return sorted(axis.cards, key=lambda card: bool(card.cautions))
