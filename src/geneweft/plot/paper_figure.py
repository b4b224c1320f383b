"""The figure for a paper: the heat map, with its clusters' profiles and terms beside it."""

from collections.abc import Sequence

import numpy as np

from ..model.expression import Data
from ..model.partition import Clusters
from ..runtime.errors import GeneweftError, check_count, counted
from ..view.arrangement import Order, choose, runs
from ..view.clusters import ClusterCard, chosen_clusters, most_telling_first
from ..view.colours import Palette, cluster_colour, ramp_of
from ..view.findings import Findings
from ..view.scene import Scene, as_scene
from ..view.shading import Show, check_limits, run_means
from .callouts import cluster_spans, gene_examples
from .canvas import FAINT, RULE, Figure, Size, styled
from .heat_legend import Legend, draw_title
from .heat_panel import HeatPanel, label_size
from .sheet import MARGIN, Box, Sheet, fitted, on_two_lines, text_width, wrapped

_LEAST_WIDTH = 9.0
_ROW = 0.62  # the height that a cluster wants, and the least that it can do with
_LEAST_ROW = 0.48
_RIBBON = 0.55
_LINE = 0.135
_BAR = 0.5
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
    """Draw the heat map with the profile, best terms and motif of its main clusters side by side.

    A profile is the mean of the values shown, with a band of one standard deviation, over the samples
    in the heat map's order; missing values are left out. Saved as PDF or SVG, all text stays editable.

    Parameters
    ----------
    data
        The result of `gw.run`, or a matrix with genes as rows.
    gene_clusters
        The clusters, if `data` is a plain matrix.
    only
        The numbers of the clusters to describe.
    n_clusters
        How many to describe otherwise: those with the strongest terms, each with a different best term,
        and then those that are most variable, stable and large.
    sample_order, show, palette, limits, title, size
        As for `heatmap`, except that "auto" puts time courses in order of time.
    """
    ramp = ramp_of(palette)
    check_limits(limits)
    scene = as_scene(data, show, gene_clusters=gene_clusters)
    cards = _described(scene, only, n_clusters)
    has_terms = any(card.terms for card in cards)
    has_words = has_terms or any(scene.symbols)
    rows = choose(scene.genes.arrangements, "auto", "gene_order")
    in_time = sample_order == "auto" and scene.courses
    columns = choose(scene.samples.arrangements, "time" if in_time else sample_order, "sample_order")
    around = 2.9 + 0.25 * len(scene.samples.tracks)
    natural = (11.5 if has_terms else _LEAST_WIDTH + has_words, around + _ROW * max(len(cards), 5))
    sheet = Sheet(size or natural, (_LEAST_WIDTH, around + _LEAST_ROW * max(len(cards), 4)))
    top = draw_title(sheet, scene, scene.findings.title if title is None else title)
    legend = Legend(sheet, scene)
    shares = (0.38, 0.68) if has_terms else (0.43, 0.8) if has_words else (0.5, 0.97)
    map_end, profiles_end = (share * sheet.width for share in shares)
    panel = HeatPanel(sheet, scene, rows, columns, Box(MARGIN, top, map_end, legend.top - 0.2), 0.5)
    legend.draw(ramp, panel.draw(ramp, limits))

    spans = cluster_spans(panel)
    cards.sort(key=lambda card: spans[card.number])
    edges = np.linspace(panel.cells.top, panel.cells.bottom, len(cards) + 1)
    left = map_end + _RIBBON + 0.45
    strongest = max([1, *(_strength(term) for card in cards for term in card.terms[:3])])
    for card, above, below in zip(cards, edges[:-1], edges[1:], strict=True):
        box = Box(left, above + 0.03, profiles_end, below - 0.03)
        _draw_ribbon(sheet, card, map_end + 0.02, spans[card.number], box)
        _draw_profile(panel, card, box)
        if has_words:
            beside = box._replace(left=box.right + 0.15, right=sheet.width - MARGIN)
            _draw_words(panel, card, beside, strongest if has_terms else None)
    _name_groups(panel, left, profiles_end)
    if panel.squeezed:
        remark = f"The {panel.squeezed:,} unassigned genes, at the foot of the map, are not to scale."
        sheet.text(MARGIN, legend.top - 0.1, remark, 6.5, FAINT)
    sheet.text(left, edges[0] - 0.08, "Mean ± SD", _TYPE, FAINT)
    if has_terms:
        sheet.text(profiles_end + 0.15, edges[0] - 0.08, "−log10 FDR", _TYPE, FAINT)
        sheet.text(profiles_end + 0.47 + _BAR, edges[0] - 0.08, "Enriched terms", _TYPE, FAINT)
    elif has_words:
        sheet.text(profiles_end + 0.15, edges[0] - 0.08, "Most variable genes", _TYPE, FAINT)
    return sheet.figure


def _described(scene: Scene, only: Sequence[int] | None, n_clusters: int) -> list[ClusterCard]:
    cards = {card.number: card for card in scene.cards}
    if not cards:
        raise GeneweftError("This figure needs gene clusters. Give some, or draw gw.plot.heatmap instead.")
    if only is None:
        check_count("n_clusters", n_clusters, most=_MOST_CLUSTERS)
        return most_telling_first(scene.cards)[:n_clusters]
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


def _draw_profile(panel: HeatPanel, card: ClusterCard, box: Box) -> None:
    sheet, scene, colour = panel.sheet, panel.scene, cluster_colour(card.number)
    facts = [f"Cluster {card.name}", counted(card.size, "gene")]
    facts += [f"motif {motif['consensus']}" for motif in card.motifs[:1]]
    if card.stability is not None:
        facts.append(f"stability {card.stability:.2f}")
    sheet.text(box.left - 0.33, box.top + 0.05, wrapped(facts, " · ", box.width + 0.4, 6.5)[0], 6.5)

    members = scene.shading.rows(scene.members(card.number))[:, panel.columns.order]
    mean = run_means(members, np.array([0]))[0]
    spread = np.sqrt(run_means((members - mean) ** 2, np.array([0]))[0] * card.size / max(card.size - 1, 1))
    axes = sheet.axes(box._replace(top=box.top + 0.13), f"cluster {card.number}")
    places = np.arange(len(mean)) + 0.5
    for _, start, end in runs(scene.sample_groups(panel.columns)):
        x, y, half = places[start:end], mean[start:end], spread[start:end]
        axes.fill_between(x, y - half, y + half, color=colour, alpha=0.22, linewidth=0)
        axes.plot(x, y, color=colour, linewidth=1.1 * sheet.scale, marker="." if len(x) < 3 else "", ms=3)
    axes.set(xlim=(0, len(mean)), ymargin=0.02)
    low, high = axes.get_ylim()
    if low < 0 < high:
        axes.axhline(0, color=RULE, linewidth=0.5, zorder=0)
    sheet.lines([[(box.left, box.top + 0.13), (box.left, box.bottom)]], RULE, 0.5)
    for y, value in ((box.top + 0.17, high), (box.bottom - 0.04, low)):
        sheet.text(
            box.left - 0.03, y, fitted(f"{value:.2g}".replace("-", "−"), 0.34, 5), 5, FAINT, ha="right"
        )


def _name_groups(panel: HeatPanel, left: float, right: float) -> None:
    """Under the profiles, the time course or sample cluster of each stretch."""
    scene, y = panel.scene, panel.cells.bottom + 0.03
    blocks = runs(scene.sample_groups(panel.columns))
    x = np.linspace(left, right, len(panel.columns.order) + 1)
    panel.sheet.lines([[(x[a] + 0.01, y), (x[b] - 0.01, y)] for _, a, b in blocks], FAINT, 0.6)
    size = min(6.5, label_size(x[1] - x[0]))
    if len(blocks) == 1 and size and panel.sample_names:
        room = panel.frame.bottom - y - 0.04
        for place, name in panel.sample_names.items():
            panel.sheet.text(
                x[place : place + 2].mean(), y + 0.04, fitted(name, room, size), size, rotation=90, ha="right"
            )
        return
    for group, start, end in blocks:
        name = scene.group_name(panel.columns, group) or "samples" * (len(blocks) == 1)
        room = x[end] - x[start] - 0.04
        name = fitted(name if text_width(name, 6.5) <= room else name.removeprefix("group "), room, 6.5)
        if len(name) > 2 or not name.endswith("…"):
            panel.sheet.text((x[start] + x[end]) / 2, y + 0.08, name, 6.5, FAINT, ha="center")


def _strength(term: dict[str, float]) -> float:
    return float(-np.log10(np.clip(term["fdr"], 1e-300, 1)))


def _draw_words(panel: HeatPanel, card: ClusterCard, box: Box, strongest: float | None) -> None:
    """As many whole terms as fit, each with its bar, and the leading genes. `strongest` fills a bar."""
    sheet, left = panel.sheet, box.left + (_BAR + 0.32 if strongest else 0)
    genes = gene_examples(panel.scene, panel.scene.members(card.number), box.right - left, 6.5)
    names = [on_two_lines(term["name"], box.right - left, _TYPE) for term in card.terms[:3]]
    while len(names) > 1 and (sum(map(len, names)) + len(genes)) * _LINE > box.height:
        names.pop()
    y = (box.top + box.bottom - (sum(map(len, names)) + len(genes) - 1) * _LINE) / 2
    bars = []
    for term, lines in zip(card.terms, names, strict=False):
        bars.append(Box(box.left, y - 0.04, box.left + _BAR * _strength(term) / (strongest or 1), y + 0.04))
        sheet.text(bars[-1].right + 0.03, y, f"{_strength(term):.0f}", 5.5, FAINT)
        for line in lines:
            sheet.text(left, y, line, _TYPE)
            y += _LINE
    for line in genes:
        sheet.text(left, y, line, 6.5, FAINT, style="italic")
    sheet.boxes(bars, cluster_colour(card.number))
