"""What the viewer draws of a scene, apart from the matrix itself and the results' own charts and tables."""

from dataclasses import replace
from typing import Any, get_args

import numpy as np
import pandas as pd

from ..view.captions import what_was_clustered
from ..view.clusters import ClusterCard
from ..view.colours import UNASSIGNED, cluster_colour
from ..view.findings import Findings
from ..view.sample_names import short_names
from ..view.scene import Axis, Scene
from ..view.shading import Show
from ..view.story import ranked_cards
from ..view.tracks import Track
from .packing import Texts, singles_if_they_fit

_CELLS_FOR_CONTRAST = 50_000
_WITHIN_PALETTE = 0.95  # less than in figures, as the averages of an overview are paler than single values
_MOST_COMPONENTS, _MOST_TRACKS = 4, 60
_MOST_CELLS, _FEWEST_SAMPLES = 20_000_000, 1000
_TERM_FIELDS = ("term", "name", "overlap", "term_size", "fdr")
_MOTIF_FIELDS = ("consensus", "pattern", "best_match", "with_motif", "p_corrected")
_CARD_FIELDS = ("number", "name", "size", "score", "highlights", "cautions", "genes", "pattern", "trait")


def content_of(scene: Scene) -> dict[str, Any]:
    tracks = scene.every_track[:_MOST_TRACKS]
    samples = _columns(scene, replace(scene.samples, tracks=tracks))
    for track, described in zip(tracks, samples["tracks"], strict=True):
        described["isShown"] = track in scene.samples.tracks
    course, conditions = scene.course, scene.conditions
    return {
        "kind": scene.kind,
        "caption": what_was_clustered(scene),
        "genes": _axis(scene, scene.genes) | {"startsClustered": scene.shows_only_clustered()},
        "samples": samples,
        "conditions": conditions
        and _columns(replace(scene, samples=conditions[1]), conditions[1]) | {"codes": conditions[0]},
        "course": course and course._asdict() | {"isTimed": course.is_timed},
        "shading": _shading(scene),
        "unassignedColour": UNASSIGNED,
        "pca": _pca(scene.findings),
    }


def empty_content() -> dict[str, Any]:
    """For results that have no matrix beside them."""
    return {
        f"{noun}s": {"noun": noun, "clusterNoun": "cluster", "names": [], "labels": [], "cards": []}
        for noun in ("gene", "sample")
    }


def samples_to_keep(scene: Scene) -> np.ndarray:
    """All or, of a very large matrix, an even share in the order on show, with some of each group."""
    n_genes, n_samples = scene.shading.values.shape
    order = next(iter(scene.samples.arrangements.values())).order
    n_kept = min(n_samples, max(_FEWEST_SAMPLES, _MOST_CELLS // n_genes))
    spread = order[np.linspace(0, n_samples - 1, n_kept).round().astype(int)]
    firsts = (
        np.unique(codes, return_index=True)[1][:n_kept]
        for codes in (scene.samples.labels, scene.design.groups)
    )
    return np.unique(np.concatenate([spread, *firsts]))


def _axis(scene: Scene, axis: Axis) -> dict[str, Any]:
    ranks = {card.number: rank for rank, card in enumerate(ranked_cards(scene, axis))}
    return {
        "noun": axis.noun,
        "clusterNoun": axis.cluster_noun,
        "names": Texts(axis.names),
        "symbols": axis.symbols and Texts(axis.symbols),
        "descriptions": axis.descriptions and Texts(axis.descriptions),
        "labels": axis.labels,
        "heights": None if axis.tree is None else singles_if_they_fit(axis.tree.heights),
        "arrangements": {
            kind: {"order": None if kind == "input" else way.order, "joins": way.joins}
            for kind, way in axis.arrangements.items()
        },
        "tracks": list(map(_track, axis.tracks)),
        "cards": [_card(card, scene.findings) | {"rank": ranks[card.number]} for card in axis.cards],
    }


def _columns(scene: Scene, axis: Axis) -> dict[str, Any]:
    content: dict[str, Any] = _axis(scene, axis) | {"shortNames": Texts(short_names(axis.names))}
    for kind, way in axis.arrangements.items():
        groups, names = scene.sample_groups(way)
        content["arrangements"][kind] |= {"groups": groups, "groupNames": names}
    return content


def _track(track: Track) -> dict[str, Any]:
    content = {
        name: getattr(track, name) for name in ("name", "kind", "codes", "levels", "colours", "numbers")
    }
    if (values := track.values) is None:
        return content
    ends = [(np.nanmin(values), track.levels[1]), (np.nanmax(values), track.levels[-1])]
    dates = (
        {"dates": Texts(pd.to_datetime(values, unit="D").strftime("%Y-%m-%d")), "ticks": ends}
        if track.is_date
        else {}
    )
    return content | {"values": values} | dates


def _shading(scene: Scene) -> dict[str, Any]:
    shading = scene.shading
    order = next(iter(scene.genes.arrangements.values())).order
    order = order[scene.genes.labels[order] > 0] if scene.shows_only_clustered() else order
    some_rows = order[:: min(len(order), max(1, len(order) * shading.values.shape[1] // _CELLS_FOR_CONTRAST))]
    ways = [replace(shading, show=show) for show in get_args(Show) if show != "auto"]
    return {
        "show": shading.show,
        "shows": {
            way.show: {
                "caption": way.caption,
                "label": way.label,
                "limits": way.colour_range(way.rows(some_rows), _WITHIN_PALETTE),
            }
            for way in ways
        },
        "logOffset": shading.log_offset,
        "means": singles_if_they_fit(shading.means),
        "spreads": singles_if_they_fit(shading.spreads),
        "hasMissing": shading.has_missing,
    }


def _card(card: ClusterCard, findings: Findings) -> dict[str, Any]:
    def some(row: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
        return {name: row[name] for name in names if pd.notna(row.get(name))}

    return {name: getattr(card, name) for name in _CARD_FIELDS} | {
        "genesLabel": card.genes_label,
        "colour": cluster_colour(card.number),
        "terms": [some(term, _TERM_FIELDS) for term in card.terms],
        "motifs": [
            some(motif, _MOTIF_FIELDS)
            | {"frequencies": np.round(findings.motif_matrices.get(motif["motif"], []), 3).tolist()}
            for motif in card.motifs
        ],
    }


def _pca(findings: Findings) -> dict[str, Any] | None:
    if findings.sample_pca is None or findings.sample_pca.shape[1] < 2:
        return None
    scores = findings.sample_pca.iloc[:, :_MOST_COMPONENTS]
    return {
        "scores": [singles_if_they_fit(column.to_numpy(float)) for _, column in scores.items()],
        "variance": np.nan_to_num(findings.pca_variance).tolist(),
    }
