"""The answer that the report's first screen and the overview figure both give."""

from collections.abc import Sequence
from typing import NamedTuple

from ..model.charts import Chart
from ..model.section import Section
from .clusters import ClusterCard, most_notable_first
from .scene import Axis, Scene


class Point(NamedTuple):
    """A sentence of the summary, and the result that it comes from."""

    sentence: str
    result: Section | None


def story_of(
    summary: Sequence[str], results: Sequence[Section], leading: Sequence[Section] = ()
) -> list[Point]:
    """The summary, with the headline first, and then whether the samples are sound.

    The headline is what the `leading` results found, or else the first sentence.
    """
    source = {first: result for result in reversed(results) for first in result.findings()[:1]}
    points = [Point(sentence, source.get(sentence)) for sentence in summary]
    head = [point for result in leading for point in points if point.result is result] or points[:1]
    rest = sorted(
        (point for point in points if point not in head),
        key=lambda point: getattr(point.result, "kind", "") != "qc",
    )
    return [Point(" ".join(point.sentence for point in head), head[0].result), *rest] if head else []


def story_of_scene(scene: Scene) -> list[Point]:
    """In a cohort, what the subtypes or else the modules go with matters more than how many there are."""
    findings, leading = scene.findings, []
    if scene.kind == "cohort":
        axis = next(iter(answering_axes(scene)), "genes")
        leading = [result for result, _ in leading_charts(scene) if result.describes and result.axis == axis][
            :1
        ]
        if axis == "samples" and findings.sample_clusters is not None:
            leading.insert(0, findings.sample_clusters)
    return story_of(findings.summary, findings.results, leading)


def leading_charts(scene: Scene) -> list[tuple[Section, Chart]]:
    return [(result, chart) for result, charts in scene.charts.items() for chart in charts if chart.leads]


def answering_axes(scene: Scene) -> list[str]:
    """The axes whose clusters answer the study's question, the more telling first.

    Subtypes lead if they go with something. Clusters without evidence are better seen in the heat map.
    """
    genes = ["genes"] * any(card.score or card.terms or card.highlights for card in scene.genes.cards)
    if scene.kind != "cohort" or not scene.samples.cards:
        return genes
    return (
        ["samples", *genes] if any(card.highlights for card in scene.samples.cards) else [*genes, "samples"]
    )


def ranked_cards(scene: Scene, axis: Axis) -> list[ClusterCard]:
    """The most notable first. Patterns of response and groups of samples keep their own order."""
    if axis is scene.genes and scene.kind != "experiment":
        return most_notable_first(axis.cards)
    return sorted(axis.cards, key=lambda card: bool(card.cautions))
