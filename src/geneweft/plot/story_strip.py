"""The words and charts that the overview shares with the report's first screen."""

from ..runtime.errors import counted
from ..view.chart_colours import group_colours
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
_TALLEST = 3.9


class Headline:
    """The summary's first sentences, measured for a figure's width. Plain data have none."""

    def __init__(self, scene: Scene, width: float) -> None:
        story = story_of_scene(scene) if scene.kind else []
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
        groups = min(len(scene.samples.cards), _MOST_GROUPS + 1) * 3.3 * _LINE * self.has_groups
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

    def _draw_groups(self, sheet: Sheet, box: Box) -> None:
        cards, noun = self.scene.samples.cards, self.scene.samples.noun
        shown = cards[: min(_MOST_GROUPS, int(box.height / (3.3 * _LINE) + 0.01))]
        y, left, room = box.top + _LINE / 2, box.left + 0.16, box.width - 0.16
        for card in shown:
            sheet.boxes([Box(box.left, y - 0.05, box.left + 0.1, y + 0.05)], cluster_colour(card.number))
            sheet.text(
                left, y, fitted(self.scene.samples.title_of(card), room, 7.5, "bold"), 7.5, weight="bold"
            )
            facts = " · ".join([counted(card.size, noun), *card.cautions, *card.highlights])
            sheet.text(left, y + _LINE, fitted(facts, room, 7), 7)
            for line in gene_examples(self.scene, card.genes, room, 7):
                sheet.text(left, y + 2 * _LINE, line, 7, FAINT, style="italic")
            y += 3.3 * _LINE
        if len(shown) < len(cards):
            sheet.text(left, y - 0.04, f"and {len(cards) - len(shown):,} more", 7, FAINT)
