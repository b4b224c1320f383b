"""Name the clusters beside a heat map, each with its best terms."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from ..runtime.errors import counted
from ..view.arrangement import patterns_of, runs
from ..view.clusters import ClusterCard, most_notable_first
from ..view.colours import UNASSIGNED, cluster_colour, pattern_colour
from ..view.scene import Scene
from .canvas import FAINT, INK
from .heat_panel import HeatPanel, label_size
from .sheet import Box, fitted, on_two_lines, text_width, wrapped

_TYPE, _SMALL_TYPE = 7.5, 6.5
_LINE, _SPACING = 0.125, 0.04
_LEADER = 0.3
_LONGEST_DETOUR = 0.7
_MOST_TRIED = 150
_FEW = 30
MOST_NAMED_GENES = 100  # beyond them, rows have no room for labels
_MOST_FILLED = 0.85  # of the height


class Callout(NamedTuple):
    """`top` and `bottom` are those of its rows. Its best term fills the `headlines`."""

    top: float
    bottom: float
    colour: str
    name: str
    headlines: list[str]
    remarks: list[str]

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def height(self) -> float:
        return (len(self.headlines) + len(self.remarks)) * _LINE + _SPACING


def callout_width(scene: Scene) -> float:
    cards = scene.genes.cards
    if not cards or any(card.name or card.highlights or card.terms or card.motifs for card in cards):
        return 3.2 * bool(cards)
    named = len(scene.short_names) > MOST_NAMED_GENES and any(scene.short_names)
    only_sizes = scene.genes.labels.all() and len(cards) <= _FEW and not named
    return _LEADER + min(1.5, _name_width(cards)) + (0.8 if only_sizes else 2.1 if named else 1.5)


def size_and_motif(scene: Scene, card: ClusterCard) -> list[str]:
    return [counted(card.size, scene.genes.noun), *(f"motif {one['consensus']}" for one in card.motifs[:1])]


def gene_examples(scene: Scene, rows: list[int], room: float, size: float) -> list[str]:
    """A line with as many of the genes as fit, or no line."""
    names = [scene.short_names[row] for row in rows]
    whole = [name for name in dict.fromkeys(names) if name and text_width(name, size) <= room]
    return wrapped(whole, ", ", room, size)[:1]


def cluster_spans(panel: HeatPanel) -> dict[int, tuple[float, float]]:
    """The top and bottom of each cluster's longest run of rows: all of it, unless a tree scatters it."""
    blocks = sorted(runs(panel.scene.genes.labels[panel.rows.order]), key=lambda run: run[2] - run[1])
    return {number: (panel.row_edges[start], panel.row_edges[end]) for number, start, end in blocks}


def draw_callouts(panel: HeatPanel, left: float, right: float) -> None:
    sheet, box, x = panel.sheet, panel.cells, left + _LEADER + 0.04
    name_room = min(_name_width(panel.scene.genes.cards), (right - x) / 2)
    past_names = x + name_room + 0.05
    callouts = _those_that_fit(_wanted(panel, right - past_names), box)
    brackets, leaders = [], []
    for callout, top in zip(callouts, _spread(callouts, box.top, box.bottom), strict=True):
        y = top + (_SPACING + _LINE) / 2
        inset = min(0.012, (callout.bottom - callout.top) / 4)
        start = np.clip(y, callout.top + inset, callout.bottom - inset)
        brackets.append([(left, callout.top + inset), (left, callout.bottom - inset)])
        leaders.append([(left, start), (left + 0.06, start), (left + _LEADER - 0.06, y), (left + _LEADER, y)])
        sheet.text(x, y, fitted(callout.name, name_room, _TYPE, "bold"), _TYPE, weight="bold")
        indent = past_names if callout.name else x
        for lines, size, ink in ((callout.headlines, _TYPE, INK), (callout.remarks, _SMALL_TYPE, FAINT)):
            for line in lines:
                sheet.text(indent, y, fitted(line, right - indent, size), size, ink)
                y += _LINE
    colours = [callout.colour for callout in callouts]
    sheet.lines(brackets, colours, 2.4, capstyle="butt")
    sheet.lines(leaders, colours, 0.7)


def _name_width(cards: list[ClusterCard]) -> float:
    return max(text_width(str(card.number), _TYPE, "bold") for card in cards)


def _wanted(panel: HeatPanel, room: float) -> list[Callout]:
    """The most notable first. Of many clusters, the explained and the prominent, or else their patterns."""
    cards = most_notable_first(panel.scene.genes.cards)[:_MOST_TRIED]
    n_explained = sum(bool(card.highlights or card.terms or card.motifs) for card in cards)
    if len(cards) <= _FEW:
        wanted = _cluster_callouts(panel, cards, room)
    elif n_explained:
        wanted = _cluster_callouts(panel, cards[: max(n_explained, _FEW // 2)], room)
    else:
        wanted = _pattern_callouts(panel, room) or _cluster_callouts(panel, cards[:_FEW], room)
    if panel.rows.kind == "clusters" and (
        n_unassigned := int((panel.scene.genes.labels[panel.rows.order] == 0).sum())
    ):
        words = f"{n_unassigned:,} unassigned" + " (not to scale)" * bool(panel.squeezed)
        wanted.insert(0, Callout(*cluster_spans(panel)[0], UNASSIGNED, "", [], [words]))
    return wanted


def _pattern_callouts(panel: HeatPanel, room: float) -> list[Callout]:
    patterns = patterns_of(panel.scene.findings.gene_clusters)
    if patterns is None or panel.rows.kind != "clusters":
        return []
    callouts = []
    for pattern, start, end in runs(patterns[panel.rows.order]):
        rows = panel.rows.order[start:end]
        cards = [card for card in panel.scene.genes.cards if card.number in panel.scene.genes.labels[rows]]
        leading = [row for card in most_notable_first(cards) for row in card.genes[:1]]
        size = f"{counted(end - start, 'gene')} in {counted(len(cards), panel.scene.genes.cluster_noun)}"
        top, bottom = panel.row_edges[[start, end]]
        if pattern and cards:
            lines = [f"Pattern {pattern}"], [size, *gene_examples(panel.scene, leading, room, _SMALL_TYPE)]
            callouts.append(Callout(top, bottom, pattern_colour(pattern), "", *lines))
    return callouts


def _cluster_callouts(panel: HeatPanel, cards: list[ClusterCard], room: float) -> list[Callout]:
    """In as much detail as the height allows. Each cluster keeps its best term whole, or else its size."""
    spans, scene = cluster_spans(panel), panel.scene
    labelled = label_size(panel.cells.height / len(panel.rows.order))
    full = []
    for card in cards:
        gist = [phrase.partition(" (")[0] for phrase in (*card.cautions, *card.highlights[:1])]
        names = [term["name"] for term in card.terms]
        phrases = [*filter(None, [card.name]), *names[:1], *gist, *names[1:]]
        terms = [on_two_lines(phrase, room, _SMALL_TYPE) for phrase in phrases[1:3]]
        facts = size_and_motif(scene, card)
        headlines = on_two_lines(phrases[0], room, _TYPE) if phrases else []
        if not labelled:
            rest = room - text_width(" · ".join([*facts, ""]), _SMALL_TYPE)
            facts += gene_examples(scene, card.genes, rest, _SMALL_TYPE)
        remarks = [*chain(*terms), " · ".join(facts)]
        colour = cluster_colour(card.number)
        full.append(Callout(*spans[card.number], colour, str(card.number), headlines, remarks))
    one_term = [one._replace(remarks=one.remarks[-1:]) for one in full]
    for callouts in (full, one_term):
        if sum(callout.height for callout in callouts) < _MOST_FILLED * panel.cells.height:
            return callouts
    return [one._replace(remarks=[]) if one.headlines else one for one in one_term]


def _those_that_fit(wanted: list[Callout], box: Box) -> list[Callout]:
    """In order from the top: all of a few, or as many as can lie near their rows."""
    if len(wanted) <= _FEW and sum(callout.height for callout in wanted) <= box.height:
        return sorted(wanted, key=lambda one: one.middle)
    chosen: list[Callout] = []
    for callout in wanted:
        trial = sorted([*chosen, callout], key=lambda one: one.middle)
        if sum(one.height for one in trial) <= _MOST_FILLED * box.height:
            tops = _spread(trial, box.top, box.bottom)
            detours = (abs(top + one.height / 2 - one.middle) for one, top in zip(trial, tops, strict=True))
            chosen = trial if max(detours) <= _LONGEST_DETOUR else chosen
    return chosen


def _spread(callouts: list[Callout], top: float, bottom: float) -> list[float]:
    """Tops as near to the wanted ones as they can be without overlap (pooling adjacent violators)."""
    heights = [callout.height for callout in callouts]
    above = np.cumsum([0, *heights]).tolist()
    pools: list[tuple[float, int]] = []
    for callout, taken in zip(callouts, above, strict=False):
        total, count = callout.middle - callout.height / 2 - taken, 1
        while pools and pools[-1][0] / pools[-1][1] > total / count:
            total, count = total + pools[-1][0], count + pools.pop()[1]
        pools.append((total, count))
    shifts = [
        min(max(total / count, top), bottom - above[-1]) for total, count in pools for _ in range(count)
    ]
    return [shift + taken for shift, taken in zip(shifts, above, strict=False)]
