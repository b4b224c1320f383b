"""The words and charts that the overview shares with the report's first screen."""

from typing import Any

from ..runtime.errors import counted
from ..view.chart_colours import group_colours
from ..view.clusters import ClusterCard
from ..view.colours import cluster_colour
from ..view.scene import Scene
from ..view.story import answering_axes, leading_charts, story_of_scene
from .callouts import gene_examples
from .canvas import FAINT
from .chart_figures import ChartDrawing
from .sheet import MARGIN, Box, Sheet, fitted, in_lines

_MOST_POINTS = 4
_MOST_CHARTS, _MOST_GROUPS = 2, 8
_GAP, _LINE, _HEADING = 0.3, 0.145, 0.25
_GROUP_GAP = 0.3  # lines
_TALLEST = 3.9


class Headline:
    """The summary's first sentences, measured for a figure's width. Plain data have none."""

    def __init__(self, scene: Scene, width: float, is_wanted: bool = True) -> None:
        story = story_of_scene(scene) if scene.kind and is_wanted else []
        self.lines = [
            (line, size, weight)
            for place, (sentence, _) in enumerate(story[: 1 + _MOST_POINTS])
            for size, weight in [(8.5, "normal") if place else (11, "bold")]
            for line in in_lines(sentence, width - 2 * MARGIN, size, weight, most=3)
        ]
        self.height = sum(size / 50 for _, size, _ in self.lines) + 0.12 * bool(self.lines)

    def draw(self, sheet: Sheet, top: float) -> None:
        for line, size, weight in self.lines:
            sheet.text(MARGIN, top + size / 100, line, size, weight=weight)
            top += size / 50


class Strip:
    """Side by side: the subtypes, if they lead the answer, and the charts that show a main finding."""

    def __init__(self, scene: Scene, width: float) -> None:
        self.scene, self.has_groups = scene, answering_axes(scene)[:1] == ["samples"]
        charts = [
            chart for _, chart in sorted(leading_charts(scene), key=lambda pair: pair[0].axis == "genes")
        ]
        if not scene.genes.cards:  # then there is no map, and room to show what was tried
            charts += [own[0] for own in scene.charts.values() if own and own[0] not in charts]
        charts = charts[:_MOST_CHARTS] if scene.kind else []
        self.width = (width - 2 * MARGIN + _GAP) / max(1, len(charts) + self.has_groups) - _GAP
        self.drawings = [ChartDrawing(one, group_colours(one, scene.keys), self.width, 2.0) for one in charts]
        self.groups = [self._lines_of(card) for card in scene.samples.cards[:_MOST_GROUPS] if self.has_groups]
        groups = sum(len(lines) + _GROUP_GAP for lines in self.groups) * _LINE + _LINE * self.has_groups
        tallest = min(_TALLEST, max([groups, *(drawing.height for drawing in self.drawings)]))
        self.height = tallest and tallest + _HEADING + 0.15

    def draw(self, sheet: Sheet, top: float) -> None:
        left = MARGIN
        for drawing in [None] * self.has_groups + self.drawings:
            title = (
                f"{self.scene.samples.cluster_noun}s".capitalize() if drawing is None else drawing.chart.title
            )
            sheet.text(left, top + 0.08, fitted(title, self.width, 9, "bold"), 9, weight="bold")
            box = Box(left, top + _HEADING, left + self.width, top + self.height - 0.15)
            if drawing is None:
                self._draw_groups(sheet, box)
            else:
                drawing.draw(sheet, box)
            left += self.width + _GAP

    def _lines_of(self, card: ClusterCard) -> list[tuple[str, dict[str, Any]]]:
        """Its title, facts and markers, each line with its style. Few groups leave room for more facts."""
        samples, room = self.scene.samples, self.width - 0.16
        facts = " · ".join([counted(card.size, samples.noun), *card.cautions, *card.highlights])
        most = max(1, int(_TALLEST / _LINE / len(samples.cards)) - 3)
        genes = gene_examples(self.scene, card.genes, room, 7)
        return [
            (fitted(samples.title_of(card), room, 7.5, "bold"), {"size": 7.5, "weight": "bold"}),
            *((line, {"size": 7}) for line in in_lines(facts, room, 7, most=most)),
            *((line, {"size": 7, "colour": FAINT, "style": "italic"}) for line in genes),
        ]

    def _draw_groups(self, sheet: Sheet, box: Box) -> None:
        cards, y, n_shown = self.scene.samples.cards, box.top + _LINE / 2, 0
        for card, lines in zip(cards, self.groups, strict=False):
            if y + (len(lines) - 1) * _LINE > box.bottom:
                break
            sheet.boxes([Box(box.left, y - 0.05, box.left + 0.1, y + 0.05)], cluster_colour(card.number))
            for row, (line, style) in enumerate(lines):
                sheet.text(box.left + 0.16, y + row * _LINE, line, **style)
            y, n_shown = y + (len(lines) + _GROUP_GAP) * _LINE, n_shown + 1
        if n_shown < len(cards):
            sheet.text(box.left + 0.16, y - 0.04, f"and {len(cards) - n_shown:,} more", 7, FAINT)
