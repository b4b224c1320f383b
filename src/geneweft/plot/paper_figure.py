"""The figure for a paper: the answer, and the heat map with its clusters' profiles and terms beside it."""

from collections.abc import Sequence

import numpy as np

from ..model.charts import Panel
from ..model.expression import Data
from ..model.partition import Clusters
from ..runtime.errors import GeneweftError, check_count
from ..view.arrangement import Order, choose
from ..view.captions import what_was_clustered
from ..view.chart_scales import round_ticks, scales_of
from ..view.clusters import ClusterCard, chosen_clusters
from ..view.colours import Palette, cluster_colour, ramp_of
from ..view.findings import Findings
from ..view.profiles import OWN_COLOUR, profile_of
from ..view.scene import Scene, as_scene
from ..view.shading import Show, check_limits
from ..view.story import ranked_cards
from .callouts import cluster_spans, gene_examples, size_and_motif
from .canvas import FAINT, INK, RULE, Figure, Size, styled
from .chart_marks import Plane
from .chart_panel import with_room
from .heat_legend import Legend, draw_title
from .heat_panel import HeatPanel
from .sheet import MARGIN, Box, Sheet, fitted, on_two_lines, text_width, told_apart, wrapped
from .story_strip import Headline, Strip

_LEAST_WIDTH = 9.0
_ROW = 0.7  # the height that a cluster wants, and the least that it can do with
_LEAST_ROW = 0.52
_RIBBON = 0.55
_LINE = 0.135
_TYPE = 7
_MOST_CLUSTERS = 60


@styled()
def overview(
    data: Findings | Data,
    gene_clusters: Clusters = None,
    *,
    only: Sequence[int] | None = None,
    n_clusters: int = 10,
    sample_order: Order = "auto",
    show: Show = "auto",
    palette: Palette = "blue_red",
    limits: tuple[float, float] | None = None,
    title: str | None = None,
    size: Size | None = None,
) -> Figure:
    """Draw the heat map with the profile, evidence and genes of its main clusters side by side.

    The result of `gw.run` also gets the words and charts of its report's first screen. A profile is the mean
    of the values shown: across the conditions, with a band of one standard deviation between the genes; or,
    in a cohort, against the trait that the module goes with. In PDF and SVG, all text stays editable.

    Parameters
    ----------
    data
        The result of `gw.run`, or a matrix with genes as rows.
    gene_clusters
        The clusters, if `data` is a plain matrix.
    only
        The numbers of the clusters to describe.
    n_clusters
        How many to describe otherwise: those that go with a trait, then those with the strongest terms,
        each with a different best term, and then those that are most variable, stable and large.
    sample_order, show, palette, limits, title, size
        As for `heatmap`, except that "auto" puts conditions and time courses in order. An empty `title` also
        leaves out the findings in words, for a figure that will have its own legend.
    """
    ramp = ramp_of(palette)
    check_limits(limits)
    scene = as_scene(data, show, gene_clusters=gene_clusters)
    title = scene.findings.title if title is None else title
    if scene.kind and not scene.genes.cards and only is None:
        return _without_clusters(scene, title, size)
    cards = _described(scene, only, n_clusters)
    has_evidence = any(card.terms or card.highlights or card.cautions for card in cards)
    has_words = has_evidence or any(scene.short_names)
    rows = choose(scene.genes.arrangements, "auto", "gene_order")
    if only_clustered := scene.shows_only_clustered():
        rows = rows.only(scene.genes.labels > 0)
    by_design = sample_order == "auto" and scene.course and scene.kind != "cohort"
    columns = choose(scene.samples.arrangements, "design" if by_design else sample_order, "sample_order")

    width = 11.5 if has_evidence else _LEAST_WIDTH + has_words
    width = width if size is None else max(size[0], _LEAST_WIDTH)
    headline, strip = Headline(scene, width, is_wanted=bool(title)), Strip(scene, width)
    around = 2.9 + 0.25 * len(scene.samples.tracks) + headline.height + strip.height
    natural = (width, around + _ROW * max(len(cards), 4))
    sheet = Sheet(size or natural, (width, around + _LEAST_ROW * max(len(cards), 4)))
    caption = what_was_clustered(scene, only_clustered, (rows.joins is not None, columns.joins is not None))
    top = draw_title(sheet, title, caption)
    headline.draw(sheet, top)
    top += headline.height
    strip_leads = scene.kind == "cohort"  # whose map is too crowded to give the answer
    strip.draw(sheet, top if strip_leads else sheet.height - strip.height)
    top += strip.height * strip_leads
    legend = Legend(sheet, scene, sheet.height - strip.height * (not strip_leads))
    shares = (0.38, 0.68) if has_evidence else (0.43, 0.8) if has_words else (0.5, 0.97)
    map_end, profiles_end = (share * sheet.width for share in shares)
    panel = HeatPanel(sheet, scene, rows, columns, Box(MARGIN, top, map_end, legend.top - 0.2), 0.5)
    legend.draw(ramp, panel.draw(ramp, limits))
    _draw_clusters(panel, cards, profiles_end, has_words)
    if panel.squeezed:
        remark = f"The {panel.squeezed:,} unassigned genes, at the foot of the map, are not to scale."
        sheet.text(MARGIN, legend.top - 0.1, remark, 6.5, FAINT)
    return sheet.figure


def _without_clusters(scene: Scene, title: str, size: Size | None) -> Figure:
    """The words and charts alone: a heat map would suggest patterns that were not found."""
    width = _LEAST_WIDTH if size is None else max(size[0], _LEAST_WIDTH)
    headline, strip = Headline(scene, width), Strip(scene, width)
    natural = (width, 0.9 + headline.height + strip.height)
    sheet = Sheet(size or natural, natural)
    top = draw_title(sheet, title, what_was_clustered(scene, with_trees=(False, False)))
    headline.draw(sheet, top)
    strip.draw(sheet, top + headline.height)
    return sheet.figure


def _draw_clusters(panel: HeatPanel, cards: list[ClusterCard], right: float, has_words: bool) -> None:
    """A row for each: a ribbon from the map, its profile, and its evidence."""
    sheet, scene, spans = panel.sheet, panel.scene, cluster_spans(panel)
    cards = sorted(cards, key=lambda card: spans[card.number])
    profiles = [profile_of(scene, card, panel.columns) for card in cards]
    share_axis = len({profile.x_label for profile in profiles}) == 1
    edges = np.linspace(panel.cells.top, panel.cells.bottom, len(cards) + 1)
    left = panel.frame.right + _RIBBON + 0.45
    for card, profile, above, below in zip(cards, profiles, edges[:-1], edges[1:], strict=True):
        box = Box(left, above + 0.03, right, below - 0.03)
        _draw_ribbon(sheet, card, panel.frame.right + 0.02, spans[card.number], box)
        room = sheet.width - MARGIN - left + 0.33
        name = fitted(scene.genes.title_of(card), room, 7.5, "bold")
        sheet.text(left - 0.33, box.top + 0.05, name, 7.5, weight="bold")
        facts = size_and_motif(scene, card) + ([f"stability {card.score[1]:.2f}"] if card.score else [])
        taken = text_width(name, 7.5, "bold") + 0.1
        if text_width(facts[0], 6.5) <= room - taken:
            line = wrapped(facts, " · ", room - taken, 6.5)[0]
            sheet.text(left - 0.33 + taken, box.top + 0.05, line, 6.5, FAINT)
        plane = _draw_profile(
            sheet,
            scene,
            card,
            profile,
            box._replace(top=box.top + 0.14, bottom=box.bottom - 0.1 * (not share_axis)),
        )
        if not share_axis or card is cards[-1]:
            _draw_axis(plane, profile, panel.frame.bottom - box.bottom if share_axis else 0)
        if has_words:
            _draw_words(panel, card, Box(right + 0.15, box.top + 0.14, sheet.width - MARGIN, box.bottom))
    x, y = left + 0.05, edges[0] - 0.1
    lines = scene.course.colours if scene.course and panel.columns.kind == "design" else []
    for name, colour in [(f"Mean {scene.shading.label}", ""), *lines]:
        if colour:
            sheet.gradient(x, y, 0.1, [colour])
        sheet.text(x + 0.14 * bool(colour), y, name := fitted(name, 1.6, _TYPE), _TYPE, FAINT)
        x += text_width(name, _TYPE) + 0.25


def _described(scene: Scene, only: Sequence[int] | None, n_clusters: int) -> list[ClusterCard]:
    cards = {card.number: card for card in scene.genes.cards}
    if not cards:
        raise GeneweftError("This figure needs gene clusters. Give some, or draw gw.plot.heatmap instead.")
    if only is None:
        check_count("n_clusters", n_clusters, most=_MOST_CLUSTERS)
        return ranked_cards(scene, scene.genes)[:n_clusters]
    return [cards[number] for number in chosen_clusters(only, list(cards), _MOST_CLUSTERS)]


def _draw_ribbon(sheet: Sheet, card: ClusterCard, left: float, span: tuple[float, float], box: Box) -> None:
    """A band from the cluster's rows to its profile."""
    along = np.linspace(0, 1, 24)
    x, eased = left + along * _RIBBON, along**2 * (3 - 2 * along)
    least = max(0, 0.012 - (span[1] - span[0])) / 2
    upper = span[0] - least + eased * (box.top - span[0] + least)
    lower = span[1] + least + eased * (box.bottom - span[1] - least)
    outline = [*zip(x, upper, strict=True), *zip(x[::-1], lower[::-1], strict=True)]
    sheet.shapes([outline], cluster_colour(card.number), alpha=0.3)
    sheet.boxes([Box(x[-1], box.top, x[-1] + 0.04, box.bottom)], cluster_colour(card.number))


def _draw_profile(sheet: Sheet, scene: Scene, card: ClusterCard, profile: Panel, box: Box) -> Plane:
    x, y = scales_of(profile)
    plane, colours = Plane(sheet, box, x, y), dict(scene.course.colours if scene.course else ())
    rules = [[(box.left, box.top), (box.left, box.bottom)], plane.at(np.array([(x.start, 0), (x.end, 0)]))]
    sheet.lines(rules[: 1 + (y.start < 0 < y.end)], RULE, 0.5)
    for layer in profile.layers:
        plane.draw(layer, colours | {OWN_COLOUR: cluster_colour(card.number)})
    ticks = round_ticks(y.start, y.end)
    for value, text in (ticks[0], ticks[-1]):
        sheet.text(
            box.left - 0.03, plane.at(np.array([0, value]))[1], fitted(text, 0.3, 5.5), 5.5, FAINT, ha="right"
        )
    return plane


def _draw_axis(plane: Plane, profile: Panel, room_below: float) -> None:
    """Names stand upright if they are crowded and there is room below. Without room, the label is beside."""
    sheet, box, (scale, _) = plane.sheet, plane.box, scales_of(profile)
    places = [plane.at(np.array([at, 0]))[0] for at, _ in scale.ticks]
    names = [name for _, name in scale.ticks]
    kept = with_room(places, [text_width(name, 6) + 0.03 for name in names])
    if len(kept) < len(names) and room_below > 0.4 and max(map(len, names)) > 4:
        names = told_apart(names, room_below - 0.05, 6)
        for tick in with_room(places, [0.1] * len(names)):
            sheet.text(places[tick], box.bottom + 0.04, names[tick], 6, rotation=90, ha="right")
        return
    if not room_below:
        names = told_apart(names, box.width / max(len(names), 1) - 0.03, 6) if scale.named else names
        kept = with_room(places, [text_width(name, 6) + 0.03 for name in names])
        label = fitted(profile.x_label, 0.62, 6)
        sheet.text(box.left - 0.33, box.bottom + 0.075, label, 6)
        kept = [
            tick
            for tick in kept
            if places[tick] - text_width(names[tick], 6) / 2 > box.left - 0.3 + text_width(label, 6)
        ]
    else:
        sheet.text(
            (box.left + box.right) / 2,
            box.bottom + 0.2,
            fitted(profile.x_label, box.width, 6.5),
            6.5,
            ha="center",
        )
    for tick in kept:
        sheet.text(places[tick], box.bottom + 0.075, names[tick], 6, FAINT, ha="center")


def _draw_words(panel: HeatPanel, card: ClusterCard, box: Box) -> None:
    """As many whole phrases as fit: what it goes with, and its terms; and then its genes."""
    genes = gene_examples(panel.scene, card.genes, box.width, 6.5)
    remarks = [(text, "") for text in (*card.cautions, *card.highlights[:2])]
    terms = [(term["name"], f"FDR {term['fdr']:.1g}".replace("e-0", "e-")) for term in card.terms[:3]]
    phrases = [
        (on_two_lines(text, box.width - 0.65 * bool(figure), _TYPE), figure)
        for text, figure in [*remarks[:1], *terms[:1], *remarks[1:], *terms[1:]]
    ]
    while (
        len(phrases) > 1
        and (sum(len(lines) for lines, _ in phrases) + len(genes)) * _LINE > box.height + 0.06
    ):
        phrases.pop()
    y = box.top + _LINE / 2
    for lines, figure in sorted(phrases, key=lambda phrase: bool(phrase[1])):
        panel.sheet.text(box.left + text_width(lines[0], _TYPE) + 0.08, y, figure, 6, FAINT)
        for line in lines:
            panel.sheet.text(box.left, y, line, _TYPE, INK)
            y += _LINE
    for line in genes if y < box.bottom + 0.06 else ():
        panel.sheet.text(box.left, y, line, 6.5, FAINT, style="italic")
